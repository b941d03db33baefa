//! A stream of bits, the most significant of each byte first.

pub(super) struct Bits<'a> {
    bytes: &'a [u8],
    /// Its lowest `held` bits come next.
    window: u64,
    held: u32,
}

impl<'a> Bits<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, window: 0, held: 0 }
    }

    /// The next `count` bits, at most 56; `None` past the end.
    pub fn take(&mut self, count: u32) -> Option<u64> {
        while self.held < count {
            self.window = self.window << 8 | u64::from(*self.bytes.split_off_first()?);
            self.held += 8;
        }
        self.held -= count;
        Some(self.window >> self.held & ((1 << count) - 1))
    }

    /// Three digits with these radices, stored as one number of `count` bits with its lowest byte first.
    pub fn take_digits(&mut self, count: u32, [_, second, third]: [u64; 3]) -> Option<[u64; 3]> {
        let mut number = 0_u128;
        for shift in (0..count).step_by(8) {
            number |= u128::from(self.take((count - shift).min(8))?) << shift;
        }
        // Radices have at most 24 bits, so the first division brings any number within 64.
        let (upper, last) = match u64::try_from(number) {
            Ok(number) => (number / third, number % third),
            Err(_) => ((number / u128::from(third)) as u64, (number % u128::from(third)) as u64),
        };
        Some([upper / second, upper % second, last])
    }

    /// Whether every byte has been drawn on.
    pub fn is_spent(&self) -> bool {
        self.bytes.is_empty()
    }
}
