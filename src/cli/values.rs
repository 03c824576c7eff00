//! The values that flags take: lengths, and lists of numbers.

use std::fmt::Display;
use std::str::FromStr;

use terrane::{COORDINATE_LIMIT, Shard, typed};

/// A number of blocks, or of chunks, regions or thousands with a suffix.
pub fn length(text: &str) -> Result<u32, String> {
    let text = typed::tidy(text).to_lowercase();
    let units = [('c', 16.0), ('r', 512.0), ('k', 1000.0)];
    let (number, unit) =
        units.iter().find_map(|&(suffix, unit)| Some((text.strip_suffix(suffix)?, unit))).unwrap_or((&text, 1.0));
    // With a unit, 1.500 is surely one and a half.
    if let Some(digits) = typed::ungrouped(number.trim()).filter(|_| unit == 1.0 || !number.contains('.')) {
        return Err(typed::grouping_refusal(number.trim(), &digits));
    }
    let blocks =
        number.trim().parse::<f64>().map_err(|_| "write a number of blocks such as 1024, or 64c, 2r or 1.5k")? * unit;
    if !(1.0..=2.0 * f64::from(COORDINATE_LIMIT)).contains(&blocks) {
        Err("it must be at least 1 block, and within the limit of ±1,000,000,000".into())
    } else if (blocks - blocks.round()).abs() > 1e-6 {
        Err("it must be a whole number of blocks".into())
    } else {
        Ok(blocks.round() as u32)
    }
}

pub fn coordinates<const N: usize>(text: &str) -> Result<[i32; N], String> {
    let within =
        |block: i128| i32::try_from(block).ok().filter(|block| block.unsigned_abs() <= COORDINATE_LIMIT as u32);
    let blocks = list::<i128, N>(text, "whole numbers")?.map(within);
    if blocks.contains(&None) {
        Err("it is past the limit of ±1,000,000,000".into())
    } else {
        Ok(blocks.map(Option::unwrap_or_default))
    }
}

/// Three numbers may be a block as `locate` prints it, or two with a comma between thousands.
pub fn column(text: &str) -> Result<[i32; 2], String> {
    match coordinates(text) {
        Ok([x, _, z]) => Err(format!("write only x and z; if that is a block's position, they are {x},{z}")),
        Err(_) => coordinates(text),
    }
}

pub fn sizes<const N: usize>(text: &str) -> Result<[u32; N], String> {
    list(text, "whole numbers above 0")
}

/// A width and a height, or one number for both.
pub fn pixels(text: &str) -> Result<[u32; 2], String> {
    match typed::list(&text.replace(['x', 'X', '×'], " "))?.len() {
        1 => sizes(text).map(|[side]| [side; 2]),
        2 => sizes(&text.replace(['x', 'X', '×'], " ")),
        _ => Err("write one whole number, or a width and a height such as 1280x720".into()),
    }
}

/// One number of any type.
pub fn number<T: FromStr<Err: Display>>(text: &str) -> Result<T, String> {
    let text = typed::tidy(text);
    text.parse().map_err(|error: T::Err| match typed::ungrouped(&text) {
        Some(digits) => typed::grouping_refusal(&text, &digits),
        None => error.to_string(),
    })
}

/// A whole number from 1 to `MOST`.
pub fn count_to<const MOST: u32>(text: &str) -> Result<u32, String> {
    number(text).and_then(|count| {
        Some(count).filter(|it| (1..=MOST).contains(it)).ok_or(format!("it must be from 1 to {MOST}"))
    })
}

pub fn numbers<const N: usize>(text: &str) -> Result<[f32; N], String> {
    list(text, "numbers")
}

fn list<T: FromStr, const N: usize>(text: &str, what: &str) -> Result<[T; N], String> {
    let words = typed::list(text)?;
    let refusal = |word: &String| typed::ungrouped(word).map(|digits| typed::grouping_refusal(word, &digits));
    let numbers: Option<Vec<T>> = words.iter().map(|word| word.parse().ok()).collect();
    let usage = || words.iter().find_map(refusal).unwrap_or(format!("write {N} {what} with commas between them"));
    numbers.and_then(|numbers| numbers.try_into().ok()).ok_or_else(usage)
}

pub fn shard(text: &str) -> Result<Shard, String> {
    let numbers = typed::tidy(text)
        .split_once('/')
        .and_then(|(index, count)| index.trim().parse().ok().zip(count.trim().parse().ok()));
    let (index, count) = numbers.ok_or("write two numbers such as 0/8, for the first of eight")?;
    Shard::new(index, count).map_err(|error| error.to_string())
}
