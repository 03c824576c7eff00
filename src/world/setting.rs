//! The types that a setting in a world file can have.

use super::spec::{Data, Node};
use crate::field::{Expression, Mistake, Spanned};
use crate::rules::{Color, State};

/// A value of a world file, with what an error has to say about it.
pub struct Value<'a> {
    pub node: &'a Node,
    pub key: &'a str,
    /// The whole file.
    pub text: &'a str,
}

impl Value<'_> {
    pub fn as_str(&self) -> Option<&str> {
        if let Data::Text(text) = &self.node.value { Some(text) } else { None }
    }

    pub fn expected(&self, what: &str) -> Mistake {
        Mistake::new(&self.node.span, format!("`{}` must be {what}", self.key))
    }
}

pub trait Setting: Sized {
    fn read(value: &Value<'_>) -> Result<Self, Mistake>;

    /// A text that is the same for all the ways of writing this value.
    fn canonical(&self) -> String;
}

impl Setting for f64 {
    fn read(value: &Value<'_>) -> Result<Self, Mistake> {
        match value.node.value {
            // Adding 0 turns −0 into 0.
            Data::Number(number) if number.is_finite() => Ok(number + 0.0),
            Data::Text(_) => Err(value.expected("a number, without quotes")),
            _ => Err(value.expected("a number")),
        }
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
        if let Data::Bool(truth) = value.node.value { Ok(truth) } else { Err(value.expected("`true` or `false`")) }
    }

    fn canonical(&self) -> String {
        self.to_string()
    }
}

impl Setting for String {
    fn read(value: &Value<'_>) -> Result<Self, Mistake> {
        value.as_str().map(String::from).ok_or_else(|| value.expected("text in quotes"))
    }

    fn canonical(&self) -> String {
        self.clone()
    }
}

/// A block, with any properties.
impl Setting for State {
    fn read(value: &Value<'_>) -> Result<Self, Mistake> {
        read_state(&Spanned::read(value)?).map(|state| state.value)
    }

    fn canonical(&self) -> String {
        self.to_string()
    }
}

pub fn read_state(Spanned { value: text, span }: &Spanned<String>) -> Result<Spanned<State>, Mistake> {
    let refusal = |why| Mistake::new(span, format!("`{}` cannot name a block: {why}", text.escape_debug()));
    Ok(Spanned { value: State::parse(text).map_err(refusal)?, span: span.clone() })
}

/// The three or four channels of a colour with one or two hex digits for each.
pub fn hex_channels(digits: &str) -> Option<Vec<u8>> {
    let nibbles: Vec<u8> = digits.chars().map(|digit| Some(digit.to_digit(16)? as u8)).collect::<Option<_>>()?;
    match nibbles.len() {
        3 | 4 => Some(nibbles.iter().map(|nibble| nibble * 17).collect()),
        6 | 8 => Some(nibbles.chunks(2).map(|pair| pair[0] * 16 + pair[1]).collect()),
        _ => None,
    }
}

impl Setting for Color {
    fn read(value: &Value<'_>) -> Result<Self, Mistake> {
        let channels = value.as_str().and_then(|text| hex_channels(text.strip_prefix('#')?)?.try_into().ok());
        channels.ok_or_else(|| value.expected("a colour such as \"#6a9f3f\""))
    }

    fn canonical(&self) -> String {
        format!("{self:?}")
    }
}

/// An expression in quotes, or a bare number.
impl Setting for Expression {
    fn read(value: &Value<'_>) -> Result<Self, Mistake> {
        let Some(text) = value.as_str() else {
            let number = f64::read(value).map_err(|_| value.expected("an expression in quotes, or a number"))?;
            return Self::parse(&number.to_string(), |_| value.node.span.clone());
        };
        // With escapes in it, the text does not stand in the file as it is, and errors point at all of it.
        let start = value.text[value.node.span.clone()].find(text).map(|quotes| value.node.span.start + quotes);
        Self::parse(text, |span| start.map_or(value.node.span.clone(), |start| start + span.start..start + span.end))
    }

    fn canonical(&self) -> String {
        self.canonical.clone()
    }
}

impl<T: Setting> Setting for Spanned<T> {
    fn read(value: &Value<'_>) -> Result<Self, Mistake> {
        Ok(Self { value: T::read(value)?, span: value.node.span.clone() })
    }

    fn canonical(&self) -> String {
        self.value.canonical()
    }
}

/// A list. One item may stand without brackets.
impl<T: Setting> Setting for Vec<T> {
    fn read(value: &Value<'_>) -> Result<Self, Mistake> {
        match &value.node.value {
            Data::List(items) => items.iter().map(|node| T::read(&Value { node, ..*value })).collect(),
            _ => Ok(vec![T::read(value)?]),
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
        if !matches!(value.node.value, Data::List(_)) {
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
