//! One pool of threads for the whole process.

use rayon::{ThreadPoolBuildError, ThreadPoolBuilder};

/// Gives rayon's global pool `threads` threads, and keeps each Candle operation on the thread that calls it.
///
/// Candle would otherwise start a second, spinning pool of its own, and count the machine's cores for every matrix
/// product. It is configured only through the environment, so call this first in `main`, before any thread starts.
#[allow(unsafe_code)]
pub fn start_threads(threads: usize) -> Result<(), ThreadPoolBuildError> {
    for variable in ["RAYON_NUM_THREADS", "CANDLE_NUM_THREADS"] {
        // SAFETY: Rust's own readers of the environment take the same lock as this does, and at the start of `main`
        // no other thread exists that could read it through C.
        unsafe { std::env::set_var(variable, "1") };
    }
    ThreadPoolBuilder::new().num_threads(threads).build_global()
}
