//! Splits an expression into numbers, names and symbols.

use std::fmt;

use unicode_ident::{is_xid_continue, is_xid_start};

use super::{Mistake, Spanned};
use crate::typed;

/// Longer symbols come before those that they start with.
const SYMBOLS: [&str; 14] = ["<=", ">=", "==", "!=", "<", ">", "+", "-", "*", "/", "(", ")", ",", ":"];
const KEYWORDS: [&str; 3] = ["and", "or", "not"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Token<'a> {
    Number(f64),
    Name(&'a str),
    /// Punctuation or a keyword.
    Symbol(&'a str),
}

impl fmt::Display for Token<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(f),
            Self::Name(text) | Self::Symbol(text) => text.fmt(f),
        }
    }
}

fn starts_name(c: char) -> bool {
    c == '_' || is_xid_start(c)
}

/// Whether an expression can refer to `text`.
pub fn is_name(text: &str) -> bool {
    text.starts_with(starts_name) && text.chars().all(is_xid_continue) && !KEYWORDS.contains(&text)
}

/// The length of the number at the start of `text`, with any letters stuck to it, so that `2x` is one mistake.
fn number_length(text: &str) -> usize {
    let in_exponent = |at: usize, c: char| matches!(c, '+' | '-') && text[..at].ends_with(['e', 'E']);
    let end = text.char_indices().find(|&(at, c)| !(is_xid_continue(c) || c == '.' || in_exponent(at, c)));
    end.map_or(text.len(), |(at, _)| at)
}

/// Spans count from the start of `text`.
pub fn tokens(text: &str) -> Result<Vec<Spanned<Token<'_>>>, Mistake> {
    let mut tokens = Vec::new();
    let mut rest = text.trim_start();
    while let Some(first) = rest.chars().next() {
        let start = text.len() - rest.len();
        let (token, length) = if first == '#' {
            (None, rest.find('\n').unwrap_or(rest.len()))
        } else if first.is_ascii_digit() || first == '.' {
            let digits = &rest[..number_length(rest)];
            (Some(number(digits, start)?), digits.len())
        } else if starts_name(first) {
            let word = &rest[..rest.find(|c| !is_xid_continue(c)).unwrap_or(rest.len())];
            (Some(if KEYWORDS.contains(&word) { Token::Symbol(word) } else { Token::Name(word) }), word.len())
        } else if rest.starts_with("**") {
            return Err(Mistake::new(&(start..start + 2), "there is no `**`").help("write `pow(a, b)`"));
        } else {
            let symbol = SYMBOLS.iter().find(|symbol| rest.starts_with(**symbol)).ok_or_else(|| stray(first, start))?;
            (Some(Token::Symbol(symbol)), symbol.len())
        };
        tokens.extend(token.map(|value| Spanned { value, span: start..start + length }));
        rest = rest[length..].trim_start();
    }
    Ok(tokens)
}

/// Refuses a number such as `10,000`, which a function would take for two arguments.
pub fn check_grouping(text: &str) -> Result<(), Mistake> {
    let tokens = tokens(text).unwrap_or_default();
    let suspects = tokens.windows(3).filter(|three| text[three[2].span.clone()].starts_with('0'));
    suspects.map(|three| three[0].span.start..three[2].span.end).try_for_each(|span| {
        let number = &text[span.clone()];
        typed::ungrouped(number)
            .map_or(Ok(()), |digits| Err(Mistake::new(&span, typed::grouping_refusal(number, &digits))))
    })
}

fn number(digits: &str, start: usize) -> Result<Token<'static>, Mistake> {
    let span = start..start + digits.len();
    match digits.replace('_', "").parse::<f64>() {
        Ok(number) if (number as f32).is_finite() => Ok(Token::Number(number)),
        Ok(_) => Err(Mistake::new(&span, format!("`{digits}` is too large; the greatest number is 3.4e38"))),
        Err(_) => Err(Mistake::new(&span, format!("`{digits}` is not a number"))
            .help("numbers look like `2`, `0.5` or `1e-3`, and a product needs its `*`")),
    }
}

fn stray(character: char, start: usize) -> Mistake {
    let span = start..start + character.len_utf8();
    let mistake = Mistake::new(&span, format!("unexpected character `{}`", character.escape_debug()));
    match character {
        '&' => mistake.help("write `and`"),
        '|' => mistake.help("write `or`, or `abs(a)` for a magnitude"),
        '!' => mistake.help("write `not`"),
        '=' => mistake.help("write `==` to compare"),
        '^' => mistake.help("write `pow(a, b)`"),
        '%' => mistake.help("write `mod(a, b)`"),
        '?' => mistake.help("write `if(condition, a, b)`"),
        '×' | '·' => mistake.help("write `*`"),
        '÷' => mistake.help("write `/`"),
        _ => Mistake { help: typed::advice(character), ..mistake },
    }
}
