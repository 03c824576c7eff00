//! The values that flags take: lengths, and lists of numbers.

use std::str::FromStr;

use terrane::COORDINATE_LIMIT;

/// A number of blocks, or of chunks, regions or thousands with a suffix.
pub fn length(text: &str) -> Result<u32, String> {
    let text = text.trim().to_lowercase();
    let units = [('c', 16.0), ('r', 512.0), ('k', 1000.0)];
    let (number, unit) =
        units.iter().find_map(|&(suffix, unit)| Some((text.strip_suffix(suffix)?, unit))).unwrap_or((&text, 1.0));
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

pub fn sizes<const N: usize>(text: &str) -> Result<[u32; N], String> {
    list(text, "whole numbers above 0")
}

/// A width and a height, or one number for both.
pub fn pixels(text: &str) -> Result<[u32; 2], String> {
    let both = sizes(text).map(|[side]| [side; 2]).or_else(|_| sizes(&text.replace(['x', 'X', '×'], ",")));
    both.map_err(|_| "write one whole number, or a width and a height such as 1280x720".into())
}

pub fn numbers<const N: usize>(text: &str) -> Result<[f32; N], String> {
    list(text, "numbers")
}

fn list<T: FromStr, const N: usize>(text: &str, what: &str) -> Result<[T; N], String> {
    let numbers: Option<Vec<T>> = text.split(',').map(|number| number.trim().parse().ok()).collect();
    numbers
        .and_then(|numbers| numbers.try_into().ok())
        .ok_or_else(|| format!("write {N} {what} with commas between them"))
}
