//! Typed values, for what a block entity holds beyond its common parts.

use std::collections::BTreeMap;

/// Values by name.
pub type ValueMap = BTreeMap<String, Value>;

/// How deep lists and maps may lie within each other.
pub(crate) const DEEPEST: usize = 48;

/// The bytes that NBT allows a text. It takes up to twice as many for a character as UTF-8 does.
const LONGEST_TEXT: usize = u16::MAX as usize;

/// The memory of a map's node, which it takes for its first entry and then for about every sixth.
pub(crate) const NODE_BYTES: usize = 640;

/// A value of a game's own. The types are those of Minecraft's NBT, so that nothing is lost on the way in or out.
///
/// The items of a list must all be of one type, and no number may be NaN.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs, reason = "each variant is named for what it holds")]
pub enum Value {
    Byte(i8),
    Short(i16),
    Int(i32),
    Long(i64),
    Float(f32),
    Double(f64),
    Text(String),
    Bytes(Vec<i8>),
    Ints(Vec<i32>),
    Longs(Vec<i64>),
    List(Vec<Value>),
    Map(ValueMap),
}

/// No chunk holds a NaN.
impl Eq for Value {}

macro_rules! from {
    ($($source:ty => $variant:ident),*) => {$(
        impl From<$source> for Value {
            fn from(value: $source) -> Self {
                Self::$variant(value.into())
            }
        }
    )*};
}
from!(bool => Byte, i8 => Byte, i16 => Short, i32 => Int, i64 => Long, f32 => Float, f64 => Double);
from!(&str => Text, String => Text, Vec<Value> => List, ValueMap => Map);

impl Value {
    /// A whole number of any width.
    pub fn as_integer(&self) -> Option<i64> {
        match *self {
            Self::Byte(number) => Some(number.into()),
            Self::Short(number) => Some(number.into()),
            Self::Int(number) => Some(number.into()),
            Self::Long(number) => Some(number),
            _ => None,
        }
    }

    /// The text, if it is one.
    pub fn as_text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    /// A map with these entries.
    pub fn map<'a>(entries: impl IntoIterator<Item = (&'a str, Self)>) -> Self {
        Self::Map(entries.into_iter().map(|(key, value)| (key.into(), value)).collect())
    }

    /// Its entries, or none if it is not a map.
    pub(crate) fn into_map(self) -> ValueMap {
        if let Self::Map(entries) = self { entries } else { ValueMap::new() }
    }

    /// Its items, or none if it is not a list.
    pub(crate) fn into_list(self) -> Vec<Self> {
        if let Self::List(items) = self { items } else { Vec::new() }
    }

    pub(crate) fn into_text(self) -> Option<String> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    /// About the memory that it takes, which is more than its bytes in a file.
    fn bytes(&self) -> usize {
        size_of::<Self>()
            + match self {
                Self::Text(text) => 2 * text.len(),
                Self::Bytes(numbers) => numbers.len(),
                Self::Ints(numbers) => 4 * numbers.len(),
                Self::Longs(numbers) => 8 * numbers.len(),
                Self::List(items) => items.iter().map(Self::bytes).sum(),
                Self::Map(entries) => map_bytes(entries),
                _ => 0,
            }
    }

    fn check(&self, depth: usize) -> Result<(), String> {
        let same_type = |[a, b]: &[Self; 2]| std::mem::discriminant(a) == std::mem::discriminant(b);
        match self {
            _ if depth > DEEPEST => Err(format!("its lists and maps are more than {DEEPEST} deep")),
            Self::Float(number) if number.is_nan() => Err("a number is NaN".into()),
            Self::Double(number) if number.is_nan() => Err("a number is NaN".into()),
            Self::Text(text) => check_text(text),
            Self::List(items) if !items.array_windows().all(same_type) => {
                Err("the items of a list are not all of one type".into())
            }
            Self::List(items) => items.iter().try_for_each(|item| item.check(depth + 1)),
            Self::Map(entries) => check_map(entries, depth),
            _ => Ok(()),
        }
    }
}

pub(super) fn map_bytes(entries: &ValueMap) -> usize {
    NODE_BYTES * entries.len().div_ceil(6)
        + entries.iter().map(|(key, value)| 2 * key.len() + value.bytes()).sum::<usize>()
}

pub(super) fn check_map(entries: &ValueMap, depth: usize) -> Result<(), String> {
    entries.iter().try_for_each(|(key, value)| {
        // The writer of NBT takes these keys for marks of its own.
        if key.starts_with("__fastnbt") {
            return Err(format!("the key `{key}` is reserved"));
        }
        check_text(key).and_then(|()| value.check(depth + 1))
    })
}

fn check_text(text: &str) -> Result<(), String> {
    match cesu8::to_java_cesu8(text).len() {
        ..=LONGEST_TEXT => Ok(()),
        _ => Err(format!("a text is longer than {LONGEST_TEXT} bytes")),
    }
}
