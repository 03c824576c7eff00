//! Seeds, and how they are written.

use std::fmt;
use std::str::FromStr;

/// The 64 bits that, with a world file, decide every block.
///
/// Parsing takes an integer from −2⁶³ to 2⁶⁴ − 1, `0x` and hex digits, or any other text, which gives the first eight
/// bytes of its BLAKE3 hash, little-endian.
///
/// ```
/// # use terrane::Seed;
/// assert_eq!("-1".parse(), Ok(Seed::new(u64::MAX)));
/// assert_eq!("0xff".parse(), Ok(Seed::new(255)));
/// assert_ne!("Misty Isles".parse::<Seed>(), "misty isles".parse());
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Seed(u64);

/// Text that was surely meant as a number, or as something, but is no seed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SeedError {
    /// The text is blank.
    #[error("the seed is empty")]
    Empty,
    /// The number needs more than 64 bits.
    #[error("the seed does not fit 64 bits: a number must be from -9223372036854775808 to 18446744073709551615")]
    TooLarge,
}

impl Seed {
    /// The seed with these bits.
    pub const fn new(bits: u64) -> Self {
        Self(bits)
    }

    /// The seed's bits.
    pub const fn bits(self) -> u64 {
        self.0
    }
}

impl FromStr for Seed {
    type Err = SeedError;

    fn from_str(text: &str) -> Result<Self, SeedError> {
        let text = text.trim();
        let all = |digits: &str, radix| !digits.is_empty() && digits.chars().all(|c| c.is_digit(radix));
        let bits = match text.strip_prefix("0x").or(text.strip_prefix("0X")) {
            _ if text.is_empty() => return Err(SeedError::Empty),
            Some(hex) if all(hex, 16) => u64::from_str_radix(hex, 16),
            _ if all(text.strip_prefix(['-', '+']).unwrap_or(text), 10) => {
                text.parse().or_else(|_| text.parse().map(i64::cast_unsigned))
            }
            _ => Ok(u64::from_le_bytes(std::array::from_fn(|n| blake3::hash(text.as_bytes()).as_bytes()[n]))),
        };
        bits.map(Self).map_err(|_| SeedError::TooLarge)
    }
}

/// Unsigned decimal.
impl fmt::Display for Seed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_way_of_writing_a_number_gives_its_bits() {
        for (text, bits) in [
            ("0", 0),
            (" +42 ", 42),
            ("-9223372036854775808", 1 << 63),
            ("18446744073709551615", u64::MAX),
            ("0XFFffFFffFFffFFff", u64::MAX),
        ] {
            assert_eq!(text.parse(), Ok(Seed(bits)), "{text}");
        }
    }

    #[test]
    fn a_number_that_does_not_fit_is_refused_and_not_hashed() {
        for text in ["18446744073709551616", "-9223372036854775809", "0x10000000000000000"] {
            assert_eq!(text.parse::<Seed>(), Err(SeedError::TooLarge));
        }
        assert_eq!(" ".parse::<Seed>(), Err(SeedError::Empty));
    }

    #[test]
    fn text_gives_the_start_of_its_blake3_hash() {
        // The hash of "abc" starts 6437b3ac38465133.
        assert_eq!("abc".parse(), Ok(Seed(0x3351_4638_acb3_3764)));
    }
}
