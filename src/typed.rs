//! Text as people type and paste it. The command line and the live map read it alike, so this is public, but it is no
//! part of the API.

/// What word processors and web pages put in the place of the keyboard's hyphen.
const DASHES: [char; 7] = ['\u{2010}', '\u{2011}', '\u{2012}', '–', '—', '−', '\u{fe63}'];

/// Marks that come along with copied text, and show nothing.
pub fn is_invisible(character: char) -> bool {
    matches!(character, '\u{ad}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}' | '\u{2066}'..='\u{2069}' | '\u{feff}')
}

/// The character of the keyboard that this one looks like.
pub fn on_keyboard(character: char) -> char {
    const FULL_WIDTH_OFFSET: u32 = '！' as u32 - '!' as u32;
    match character {
        '！'..='～' => char::from((character as u32 - FULL_WIDTH_OFFSET) as u8),
        '“' | '”' | '„' => '"',
        '‘' | '’' | '‚' => '\'',
        _ if DASHES.contains(&character) => '-',
        _ if character.is_whitespace() && !character.is_ascii() => ' ',
        _ => character,
    }
}

/// What to do about a character that is not the one that it looks like, or looks like none.
pub fn advice(character: char) -> Option<String> {
    let code = character as u32;
    match on_keyboard(character) {
        _ if is_invisible(character) => Some(format!("delete the invisible character U+{code:04X}")),
        same if same == character => None,
        ' ' => Some(format!("replace the no-break or other special space U+{code:04X} with the keyboard's")),
        '-' => Some(format!("write the keyboard's minus, `-`, instead of `{character}`")),
        plain => Some(format!("write the keyboard's `{plain}` instead of `{character}`")),
    }
}

/// Text that is meant as numbers, in the keyboard's characters, and without quotes or brackets around it.
pub fn tidy(text: &str) -> String {
    let text = String::from_iter(text.chars().filter(|&character| !is_invisible(character)).map(on_keyboard));
    text.trim_matches(|character: char| character.is_whitespace() || "\"'()[]".contains(character)).into()
}

/// The digits of a whole number that has separators between its thousands, such as `-1,000` or `2.000.000`.
pub fn ungrouped(text: &str) -> Option<String> {
    let is_digits = |group: &str| group.bytes().all(|byte| byte.is_ascii_digit());
    let separator = text.chars().find(|&character| ",. _'".contains(character))?;
    let (first, rest) = text.strip_prefix(['-', '+']).unwrap_or(text).split_once(separator)?;
    let is_grouped = (1..=3).contains(&first.len())
        && is_digits(first)
        && !first.starts_with('0')
        && rest.split(separator).all(|group| group.len() == 3 && is_digits(group));
    is_grouped.then(|| text.replace(separator, ""))
}

/// Why `text`, which may be these `digits`, is not taken for them.
pub fn grouping_refusal(text: &str, digits: &str) -> String {
    let otherwise = match text {
        _ if text.contains(',') => ", or else put spaces between the numbers and start none with 0",
        _ if text.contains('.') => ", or else leave out the decimals",
        _ => "",
    };
    format!("`{text}` can be read in two ways: write {digits} without a separator between its thousands{otherwise}")
}

/// The numbers of a list, with commas, semicolons, slashes or spaces between them. It refuses one such as `10,000`,
/// whose separators may stand between thousands instead.
pub fn list(text: &str) -> Result<Vec<String>, String> {
    let text = tidy(text);
    let words = Vec::from_iter(
        text.split([' ', '\t', ';', '/']).map(|word| word.trim_matches(',')).filter(|it| !it.is_empty()),
    );
    let numbers = Vec::from_iter(words.iter().flat_map(|word| word.split(',')).map(String::from));
    let in_word = words.iter().filter(|word| words.len() > 1 && word.contains(',')).map(|word| word.to_string());
    let before_zero = numbers.windows(2).filter(|pair| pair[1].starts_with('0')).map(|pair| pair.join(","));
    match in_word.chain(before_zero).find_map(|suspect| ungrouped(&suspect)) {
        Some(digits) => Err(grouping_refusal(&text, &digits)),
        None => Ok(numbers),
    }
}

/// The flag that `word` is meant as, if it starts with a dash instead of hyphens.
pub fn pasted_flag(word: &str) -> Option<String> {
    let name = word.trim_start_matches(|character| character == '-' || DASHES.contains(&character));
    let has_dash = word[..word.len() - name.len()].contains(DASHES);
    (has_dash && name.starts_with(|first: char| first.is_ascii_alphabetic())).then(|| format!("--{name}"))
}

/// A path or name as one word of a shell command, which no program takes for a flag.
#[cfg(feature = "view")]
pub fn shell_word(path: &str) -> String {
    let path = if path.starts_with('-') { format!("./{path}") } else { path.into() };
    shlex::try_quote(&path).unwrap_or_default().into()
}
