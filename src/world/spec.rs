//! A world file as it is written: a tree of values, each with its place in the text. Only this file knows TOML.

use indexmap::IndexMap;
use toml::de::{DeTable, DeValue};

use crate::field::{Mistake, Span, Spanned};
use crate::typed;

/// The parser takes over a kilobyte for each table, and two bytes of a dotted key can make one.
const MOST_TABLES: usize = 120_000;

pub struct Spec<'a> {
    /// What the spans point into: the texts of a world's files, one after another.
    pub text: &'a str,
    pub root: Entries,
}

/// A table's keys, in the order of the file.
pub type Entries = IndexMap<String, Entry>;

pub struct Entry {
    pub key_span: Span,
    pub node: Node,
}

pub type Node = Spanned<Data>;

pub enum Data {
    Table(Entries),
    List(Vec<Node>),
    Text(String),
    /// NaN for a date, or for an integer that needs more than 64 bits.
    Number(f64),
    Bool(bool),
}

/// Parses a file whose `text` begins at `start` among the texts of a world's files.
pub fn parse(text: &str, start: usize) -> Result<Entries, Mistake> {
    let document = check_table_count(text).and_then(|()| DeTable::parse(text).map_err(|error| not_toml(text, &error)));
    let document = document.map_err(|mistake| Mistake { span: moved(mistake.span.clone(), start), ..mistake })?;
    Ok(entries(document.into_inner(), start))
}

pub fn quoted(text: &str) -> String {
    toml::Value::from(text).to_string()
}

fn moved(span: Span, by: usize) -> Span {
    span.start + by..span.end + by
}

fn entries(table: DeTable<'_>, start: usize) -> Entries {
    let entry = |(key, value): (toml::Spanned<_>, _)| {
        let key_span = moved(key.span(), start);
        (String::from(key.into_inner()), Entry { key_span, node: node(value, start) })
    };
    let mut entries = Entries::from_iter(table.into_iter().map(entry));
    entries.sort_by_key(|_, entry| entry.key_span.start);
    entries
}

fn node(value: toml::Spanned<DeValue<'_>>, start: usize) -> Node {
    let span = moved(value.span(), start);
    let value = match value.into_inner() {
        DeValue::Table(table) => Data::Table(entries(table, start)),
        DeValue::Array(items) => Data::List(items.into_iter().map(|item| node(item, start)).collect()),
        DeValue::String(text) => Data::Text(text.into()),
        DeValue::Integer(it) => {
            Data::Number(i64::from_str_radix(it.as_str(), it.radix()).map_or(f64::NAN, |n| n as f64))
        }
        DeValue::Float(it) => Data::Number(it.as_str().parse().unwrap_or(f64::NAN)),
        DeValue::Datetime(_) => Data::Number(f64::NAN),
        DeValue::Boolean(truth) => Data::Bool(truth),
    };
    Node { value, span }
}

impl Entry {
    pub fn table(&mut self) -> Option<&mut Entries> {
        if let Data::Table(entries) = &mut self.node.value { Some(entries) } else { None }
    }
}

pub fn check_table_count(text: &str) -> Result<(), Mistake> {
    use toml_parser::lexer::TokenKind::{Dot, LeftCurlyBracket, LeftSquareBracket};
    let tokens = toml_parser::Source::new(text).lex();
    let excess =
        tokens.filter(|token| matches!(token.kind(), Dot | LeftCurlyBracket | LeftSquareBracket)).nth(MOST_TABLES);
    excess.map_or(Ok(()), |token| {
        let message = format!("a world file can have at most {MOST_TABLES} of `[`, `{{` and `.` outside its quotes");
        Err(Mistake::new(&(token.span().start()..token.span().end()), message))
    })
}

/// The line that a mistake starts on, and all the text before that line.
pub fn line_of<'a>(text: &'a str, mistake: &Mistake) -> (&'a str, &'a str) {
    let start = text[..text.floor_char_boundary(mistake.span.start)].rfind('\n').map_or(0, |newline| newline + 1);
    (text[start..].lines().next().unwrap_or_default(), &text[..start])
}

/// A mistake in the TOML itself, with its likely cause.
fn not_toml(text: &str, error: &toml::de::Error) -> Mistake {
    let mistake = Mistake::new(&error.span().unwrap_or(0..0), error.message());
    let line = line_of(text, &mistake).0;
    let code = line.split(" #").next().unwrap_or(line);
    let grouped =
        || code.split(['=', '[', ']', '{', '}']).find_map(|it| typed::ungrouped(it.trim().trim_end_matches(',')));
    let help = code.chars().find_map(typed::advice).or_else(|| match error.message() {
        _ if code.contains('\\') => Some("a backslash starts an escape in TOML, so write a path with `/`".into()),
        message if message.starts_with("invalid unquoted key") => {
            Some("for a name in another script, put it in quotes".into())
        }
        _ => grouped().map(|digits| format!("write {digits}, without separators between thousands")),
    });
    Mistake { help, ..mistake }
}
