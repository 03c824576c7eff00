//! Slips of typing and pasting in a world file: what to say of those that make a mistake, and those that would not.

use toml::de::{DeTable, DeValue};

use crate::field::{Mistake, check_grouping};
use crate::typed;

/// The keys that are values at the top of a file. After the first `[section]`, TOML takes them for that section's.
const TOP_KEYS: [&str; 6] = ["description", "min_y", "max_y", "sea_level", "seal_caves", "drop_lone_blocks"];

/// The keys that count blocks, and can well be in the thousands.
const LENGTHS: [&str; 11] =
    ["wavelength", "spacing", "min_y", "max_y", "sea_level", "size", "y", "center", "level", "from", "to"];

/// The keys whose text is no expression.
const NOT_EXPRESSIONS: [&str; 3] = ["description", "file", "layers"];

/// The line that a mistake starts on, and all the text before that line.
fn line_of<'a>(text: &'a str, mistake: &Mistake) -> (&'a str, &'a str) {
    let start = text[..text.floor_char_boundary(mistake.span.start)].rfind('\n').map_or(0, |newline| newline + 1);
    (text[start..].lines().next().unwrap_or_default(), &text[..start])
}

/// Helps with a key that stands below the top of the file, where it belongs.
pub fn misplaced(text: &str, mistake: Mistake) -> Mistake {
    let (line, before) = line_of(text, &mistake);
    let key = line.split('=').next().unwrap_or_default().trim();
    if TOP_KEYS.contains(&key) && before.lines().any(|line| line.trim_start().starts_with('[')) {
        return mistake.help(format!("`{key}` belongs at the top of the file, before any `[section]`"));
    }
    mistake
}

/// A mistake in the TOML itself, with its likely cause.
pub fn not_toml(text: &str, error: &toml::de::Error) -> Mistake {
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

/// Refuses numbers that are valid, but may well be meant otherwise: `2.000` as a length, and `10,000` in an expression.
/// A saved world is not asked, since it has been made with the one meaning.
pub fn check_numbers(text: &str, table: &DeTable<'_>) -> Result<(), Mistake> {
    table.iter().try_for_each(|(key, value)| check_value(text, key.get_ref(), value))
}

fn check_value(text: &str, key: &str, value: &toml::Spanned<DeValue<'_>>) -> Result<(), Mistake> {
    let written = &text[value.span()];
    match value.get_ref() {
        DeValue::Table(table) if key != "export" => check_numbers(text, table),
        DeValue::Array(items) => items.iter().try_for_each(|item| check_value(text, key, item)),
        DeValue::String(expression) if !NOT_EXPRESSIONS.contains(&key) => {
            check_grouping(expression).map_err(|mistake| Mistake { span: value.span(), ..mistake })
        }
        // Round thousands up to 99,900 are what people write. Other decimals are surely meant as such.
        DeValue::Float(_) if LENGTHS.contains(&key) && written.ends_with("00") => {
            let digits = typed::ungrouped(written).filter(|digits| digits.trim_start_matches(['-', '+']).len() <= 5);
            digits.map_or(Ok(()), |digits| {
                let decimal = written.trim_end_matches('0').trim_end_matches('.');
                let message = format!("`{written}` can be read in two ways");
                Err(Mistake::new(&value.span(), message).help(format!("write {digits} or {decimal}")))
            })
        }
        _ => Ok(()),
    }
}
