//! Esri's ASCII grids: some lines of a key and a number, and then the heights, row by row from the north.

use std::io::Read;

use super::picture::{Elevation, Numbers, Picture, Stream};

const KEYS: [&str; 10] =
    ["ncols", "nrows", "xllcorner", "yllcorner", "xllcenter", "yllcenter", "cellsize", "dx", "dy", "nodata_value"];

const LONGEST_HEADER: u64 = 4096;

struct Header {
    size: [usize; 2],
    no_data: Option<f32>,
    words: usize,
}

fn words(bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes).split(u8::is_ascii_whitespace).filter(|word| !word.is_empty())
}

fn key(word: &[u8]) -> Option<&'static str> {
    KEYS.into_iter().find(|key| word.eq_ignore_ascii_case(key.as_bytes()))
}

/// Programs that are set to a European language write a decimal comma.
#[inline]
fn number(word: &[u8]) -> Result<f32, String> {
    fast_float2::parse(word).or_else(|_| {
        let text = String::from_utf8_lossy(&word[..word.len().min(40)]);
        text.replacen(',', ".", 1).parse().map_err(|_| format!("`{}` is not a number", text.escape_debug()))
    })
}

pub fn is_grid(start: &[u8]) -> bool {
    words(start).next().and_then(key).is_some()
}

fn header(bytes: &[u8]) -> Result<Header, String> {
    let (mut header, mut words) = (Header { size: [0; 2], no_data: None, words: 0 }, words(bytes));
    while let Some((key, value)) = words.next().and_then(key).zip(words.next()) {
        match key {
            "ncols" => header.size[0] = number(value)? as usize,
            "nrows" => header.size[1] = number(value)? as usize,
            "nodata_value" => header.no_data = Some(number(value)?),
            _ => {}
        }
        header.words += 2;
    }
    if header.size.contains(&0) { Err("its header needs `ncols` and `nrows`".into()) } else { Ok(header) }
}

pub fn size(file: Stream<'_>) -> Result<[usize; 2], String> {
    let mut start = Vec::new();
    file.take(LONGEST_HEADER).read_to_end(&mut start).map_err(|error| error.to_string())?;
    Ok(header(&start)?.size)
}

pub fn decode(bytes: &[u8]) -> Result<Picture, String> {
    let Header { size, no_data, words: skipped } = header(&bytes[..bytes.len().min(LONGEST_HEADER as usize)])?;
    let expected = size[0] * size[1];
    let mut heights = Vec::with_capacity(expected.min(bytes.len() / 2));
    for word in words(bytes).skip(skipped).take(expected + 1) {
        heights.push(number(word).map_err(|why| format!("in row {}, {why}", heights.len() / size[0] + 1))?);
    }
    if heights.len() < expected {
        return Err(format!("it is cut short, at {} heights of {expected}", heights.len()));
    }
    Picture::new(size, 1, Numbers::F32(heights), Some(Elevation { no_data, ..Elevation::METRES }))
}
