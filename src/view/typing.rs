//! Reads what is typed into the page's boxes, as the command line would.

use axum::extract::Query;
use axum::response::Response;
use serde::Deserialize;
use serde_json::json;

use super::questions::data;
use crate::typed;
use crate::world::Seed;

const USAGE: &str = "Write a position such as 100, -200, or spawn, or the name of a biome";

#[derive(Deserialize)]
pub struct Typed {
    text: String,
}

pub async fn seed(Query(Typed { text }): Query<Typed>) -> Response {
    data(match text.parse::<Seed>() {
        Ok(seed) => json!({ "seed": seed.to_string() }),
        Err(error) => json!({ "error": error.to_string() }),
    })
}

pub async fn place(Query(Typed { text }): Query<Typed>) -> Response {
    data(column(&text).map_or_else(|error| json!({ "error": error }), |[x, z]| json!({ "found": { "x": x, "z": z } })))
}

/// The x and z of two or three numbers. Minecraft shows a position with three decimals, and slashes between them.
fn column(text: &str) -> Result<[f64; 2], String> {
    let words = typed::list(text)?;
    let round_thousands = words.iter().filter(|word| word.ends_with("00") && !text.contains('/'));
    if let Some((word, digits)) = round_thousands.filter_map(|word| Some((word, typed::ungrouped(word)?))).next() {
        return Err(typed::grouping_refusal(word, &digits));
    }
    let numbers: Option<Vec<f64>> =
        words.iter().map(|word| word.parse().ok().filter(|it: &f64| it.is_finite())).collect();
    match numbers.as_deref() {
        Some(&[x, z] | &[x, _, z]) => Ok([x, z]),
        _ => Err(USAGE.into()),
    }
}
