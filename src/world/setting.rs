//! The types that a setting in a world file can have.

use toml::de::DeValue;

use super::blocks::{Color, hex_channels};
use crate::field::{Expression, Mistake, Span, Spanned};

/// A TOML value in its place.
pub struct Value<'a> {
    pub toml: &'a DeValue<'a>,
    pub span: Span,
    pub key: &'a str,
    /// The whole file.
    pub text: &'a str,
}

impl Value<'_> {
    pub fn expected(&self, what: &str) -> Mistake {
        Mistake::new(&self.span, format!("`{}` must be {what}", self.key))
    }
}

pub trait Setting: Sized {
    fn read(value: &Value<'_>) -> Result<Self, Mistake>;

    /// A text that is the same for all the ways of writing this value.
    fn canonical(&self) -> String;
}

impl Setting for f64 {
    fn read(value: &Value<'_>) -> Result<Self, Mistake> {
        let number = match value.toml {
            DeValue::Integer(integer) => i64::from_str_radix(integer.as_str(), integer.radix()).ok().map(|n| n as f64),
            DeValue::Float(float) => float.as_str().parse().ok(),
            DeValue::String(_) => return Err(value.expected("a number, without quotes")),
            _ => None,
        };
        // Adding 0 turns −0 into 0.
        number.filter(|number| number.is_finite()).map(|number| number + 0.0).ok_or_else(|| value.expected("a number"))
    }

    fn canonical(&self) -> String {
        self.to_string()
    }
}

impl Setting for i32 {
    fn read(value: &Value<'_>) -> Result<Self, Mistake> {
        match f64::read(value)? {
            number if f64::from(number as i32) == number => Ok(number as i32),
            number if number.fract() == 0.0 => Err(value.expected("a smaller number")),
            _ => Err(value.expected("a whole number")),
        }
    }

    fn canonical(&self) -> String {
        self.to_string()
    }
}

impl Setting for bool {
    fn read(value: &Value<'_>) -> Result<Self, Mistake> {
        value.toml.as_bool().ok_or_else(|| value.expected("`true` or `false`"))
    }

    fn canonical(&self) -> String {
        self.to_string()
    }
}

impl Setting for String {
    fn read(value: &Value<'_>) -> Result<Self, Mistake> {
        value.toml.as_str().map(String::from).ok_or_else(|| value.expected("text in quotes"))
    }

    fn canonical(&self) -> String {
        self.clone()
    }
}

impl Setting for Color {
    fn read(value: &Value<'_>) -> Result<Self, Mistake> {
        let channels = value.toml.as_str().and_then(|text| hex_channels(text.strip_prefix('#')?)?.try_into().ok());
        channels.ok_or_else(|| value.expected("a colour such as \"#6a9f3f\""))
    }

    fn canonical(&self) -> String {
        format!("{self:?}")
    }
}

/// An expression in quotes, or a bare number.
impl Setting for Expression {
    fn read(value: &Value<'_>) -> Result<Self, Mistake> {
        let Some(text) = value.toml.as_str() else {
            let number = f64::read(value).map_err(|_| value.expected("an expression in quotes, or a number"))?;
            return Self::parse(&number.to_string(), |_| value.span.clone());
        };
        // With escapes in it, the text does not stand in the file as it is, and errors point at all of it.
        let start = value.text[value.span.clone()].find(text).map(|quotes| value.span.start + quotes);
        Self::parse(text, |span| start.map_or(value.span.clone(), |start| start + span.start..start + span.end))
    }

    fn canonical(&self) -> String {
        self.canonical.clone()
    }
}

impl<T: Setting> Setting for Spanned<T> {
    fn read(value: &Value<'_>) -> Result<Self, Mistake> {
        Ok(Self { value: T::read(value)?, span: value.span.clone() })
    }

    fn canonical(&self) -> String {
        self.value.canonical()
    }
}

/// A list. One item may stand without brackets.
impl<T: Setting> Setting for Vec<T> {
    fn read(value: &Value<'_>) -> Result<Self, Mistake> {
        match value.toml.as_array() {
            Some(items) => {
                items.iter().map(|item| T::read(&Value { toml: item.get_ref(), span: item.span(), ..*value })).collect()
            }
            None => Ok(vec![T::read(value)?]),
        }
    }

    fn canonical(&self) -> String {
        format!("[{}]", self.iter().map(T::canonical).collect::<Vec<_>>().join(", "))
    }
}

/// `N` values, or one that stands for them all.
#[derive(Clone, Copy, Debug)]
pub struct Each<T, const N: usize>(pub [T; N]);

impl<T: Setting + Copy + PartialEq, const N: usize> Setting for Each<T, N> {
    fn read(value: &Value<'_>) -> Result<Self, Mistake> {
        if !value.toml.is_array() {
            return Ok(Self([T::read(value)?; N]));
        }
        Vec::<T>::read(value)?
            .try_into()
            .map(Self)
            .map_err(|_| value.expected(&format!("one number, or a list of {N}")))
    }

    fn canonical(&self) -> String {
        if self.0 == [self.0[0]; N] { self.0[0].canonical() } else { self.0.to_vec().canonical() }
    }
}
