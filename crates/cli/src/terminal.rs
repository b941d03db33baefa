//! Standard error, progress and Ctrl-C.

use std::fmt::Display;
use std::io::{self, ErrorKind, IsTerminal, Write};
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use anyhow::Result;
use indicatif::{ProgressBar, ProgressStyle};

/// The exit code of a process that Ctrl-C ended.
pub const INTERRUPTED: u8 = 130;
/// How often progress is written where standard error is a file.
const LOG_EVERY: Duration = Duration::from_secs(30);

/// When the work was first asked to stop.
static STOP: OnceLock<Instant> = OnceLock::new();

/// Text with its control characters escaped, since a file's names could otherwise drive the terminal.
pub fn printable(text: impl Display) -> String {
    let escape = |c: char| if c.is_control() && c != '\n' { c.escape_default().collect() } else { c.to_string() };
    text.to_string().chars().map(escape).collect()
}

/// Writes a line to standard error. If that is closed, there is nobody to tell.
pub fn tell(message: impl Display) {
    let _ = writeln!(io::stderr(), "{}", printable(message));
}

/// Whether the reader of standard output has left, as `head` does.
pub fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == ErrorKind::BrokenPipe)
}

/// From now on, Ctrl-C or a termination signal asks the work to stop cleanly. A later one ends the process.
pub fn catch_interrupts() -> Result<()> {
    Ok(ctrlc::set_handler(|| {
        // `timeout` sends its one signal twice, to the process and to its group.
        if STOP.get_or_init(Instant::now).elapsed() > Duration::from_millis(200) {
            std::process::exit(INTERRUPTED.into());
        }
    })?)
}

/// Whether the work has been asked to stop.
pub fn interrupted() -> bool {
    STOP.get().is_some()
}

/// A bar on a terminal, and a line now and then in a log.
pub struct Progress {
    bar: ProgressBar,
    unit: &'static str,
    logged: Instant,
}

impl Progress {
    /// Shows nothing until it is first advanced.
    pub fn new(unit: &'static str) -> Self {
        Self { bar: ProgressBar::no_length(), unit, logged: Instant::now() }
    }

    /// Records that `done` units are done, of `total` if that is known.
    pub fn advance(&mut self, done: usize, total: Option<usize>) {
        let text = || format!("{done}{} {}", total.map(|total| format!(" of {total}")).unwrap_or_default(), self.unit);
        if self.bar.message().is_empty() {
            let template =
                if total.is_some() { "{wide_bar} {msg}, {eta} left" } else { "{spinner} {msg} in {elapsed}" };
            self.bar.set_style(ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar()));
            self.bar = self.bar.clone().with_position(done as u64);
            self.bar.reset_eta();
        }
        total.inspect(|&total| self.bar.set_length(total as u64));
        self.bar.set_message(text());
        self.bar.set_position(done as u64);
        if !io::stderr().is_terminal() && self.logged.elapsed() > LOG_EVERY {
            tell(text());
            self.logged = Instant::now();
        }
    }

    /// Writes a line above the bar.
    pub fn tell(&self, message: impl Display) {
        self.bar.suspend(|| tell(message));
    }

    /// Removes the bar for good.
    pub fn clear(&self) {
        self.bar.finish_and_clear();
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.clear();
    }
}
