//! Seeds, and how they are written.

use std::fmt;
use std::str::FromStr;

use unicode_normalization::UnicodeNormalization;

use crate::typed;

/// The 64 bits that, with a world file, decide every block.
///
/// Parsing takes an integer from −2⁶³ to 2⁶⁴ − 1, `0x` and hex digits, or any other text, which gives the first eight
/// bytes of its BLAKE3 hash, little-endian. Text that looks the same gives the same seed: a typographic minus is a
/// minus, accents are composed (Unicode NFC), every space is the keyboard's, and invisible marks are left out.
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
    /// The text could be a number with separators between its thousands, or a word.
    #[error("the seed can be read in two ways: write {digits} for the number, or {as_text} for what it gives as text")]
    #[non_exhaustive]
    Grouped {
        /// The number without separators.
        digits: String,
        /// The seed that the text stands for.
        as_text: Seed,
    },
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

    fn of_word(text: &str) -> Result<Self, SeedError> {
        let plain_space = |character: char| if typed::on_keyboard(character) == ' ' { ' ' } else { character };
        let word = String::from_iter(text.chars().filter(|&it| !typed::is_invisible(it)).map(plain_space).nfc());
        let hash = blake3::hash(Some(word.trim()).filter(|word| !word.is_empty()).ok_or(SeedError::Empty)?.as_bytes());
        Ok(Self(u64::from_le_bytes(std::array::from_fn(|n| hash.as_bytes()[n]))))
    }
}

impl FromStr for Seed {
    type Err = SeedError;

    fn from_str(text: &str) -> Result<Self, SeedError> {
        let (word, text) = (Self::of_word(text), &*typed::tidy(text));
        let all = |digits: &str, radix| !digits.is_empty() && digits.chars().all(|c| c.is_digit(radix));
        let bits = match text.strip_prefix("0x").or(text.strip_prefix("0X")) {
            Some(hex) if all(hex, 16) => u64::from_str_radix(hex, 16),
            _ if all(text.strip_prefix(['-', '+']).unwrap_or(text), 10) => {
                text.parse().or_else(|_| text.parse().map(i64::cast_unsigned))
            }
            _ => match typed::ungrouped(text) {
                Some(digits) => return Err(SeedError::Grouped { digits, as_text: word? }),
                None => return word,
            },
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
            ("−5", -5_i64 as u64),
            ("–5\u{a0}", -5_i64 as u64),
            ("\u{200e}４２\u{200b}", 42),
            ("“42”", 42),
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

    #[test]
    fn words_that_look_the_same_give_the_same_seed() {
        for [typed, pasted] in [["café", "cafe\u{301}"], ["Misty Isles", "\u{feff}Misty\u{a0}Isles "]] {
            assert_eq!(
                pasted.parse(),
                Ok(Seed(u64::from_le_bytes(blake3::hash(typed.as_bytes()).as_bytes()[..8].try_into().unwrap())))
            );
        }
    }

    #[test]
    fn a_number_with_separators_is_refused_with_both_of_its_meanings() {
        for text in ["-1,234,567", "-1.234.567", "−1\u{202f}234\u{202f}567", "-1_234_567"] {
            assert!(text.parse::<Seed>().unwrap_err().to_string().contains("write -1234567 for the number"), "{text}");
        }
        assert!(["1.21", "3.14159", "0.125", "12,34"].iter().all(|word| word.parse::<Seed>().is_ok()));
    }
}
