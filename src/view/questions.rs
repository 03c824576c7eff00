//! What the page can ask about one world and seed.

use axum::Json;
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use serde::Deserialize;
use serde_json::{Value, json};

use super::atlas::{Atlas, TilePos};
use super::commands;
use crate::chunk::{Area, BlockPos, ColumnPos};
use crate::job::JobError;
use crate::picture::{Picture, Tint};

pub type Answer = Result<Response, JobError>;

fn png(picture: &Picture) -> Response {
    ([(CONTENT_TYPE, "image/png")], picture.to_png()).into_response()
}

pub fn data(value: Value) -> Response {
    Json(value).into_response()
}

#[derive(Deserialize)]
pub struct TileQuestion {
    level: u32,
    x: i32,
    z: i32,
    layer: MapLayer,
    field: Option<String>,
    y: Option<i32>,
    low: Option<f32>,
    high: Option<f32>,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum MapLayer {
    Relief,
    Biomes,
    Field,
}

pub fn tile(atlas: &Atlas, TileQuestion { level, x, z, layer, field, y, low, high }: TileQuestion) -> Answer {
    let tile = TilePos { level, x, z };
    Ok(png(&match (layer, field, y, low.zip(high)) {
        (MapLayer::Relief, ..) => atlas.map_tile(tile, Tint::Ground)?,
        (MapLayer::Biomes, ..) => atlas.map_tile(tile, Tint::Biome)?,
        (MapLayer::Field, Some(field), Some(y), Some((low, high))) if low <= high => {
            atlas.field_tile(tile, &field, y, [low, high])?
        }
        _ => return Err(JobError::Refused("a field's tile needs `field`, `y`, and `low` up to `high`".into())),
    }))
}

#[derive(Deserialize)]
pub struct RangeQuestion {
    field: String,
    x: i32,
    y: i32,
    z: i32,
    radius: u32,
}

pub fn range(atlas: &Atlas, RangeQuestion { field, x, y, z, radius }: RangeQuestion) -> Answer {
    Ok(data(json!(atlas.range(&field, BlockPos::new(x, y, z), radius)?)))
}

#[derive(Deserialize)]
pub struct Block {
    x: i32,
    y: i32,
    z: i32,
}

pub fn probe(atlas: &Atlas, Block { x, y, z }: Block) -> Answer {
    atlas.probe(BlockPos::new(x, y, z)).map(data)
}

pub fn block(atlas: &Atlas, Block { x, y, z }: Block) -> Answer {
    Ok(data(json!(atlas.source.world().block(atlas.source.block(BlockPos::new(x, y, z))?).name())))
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Line {
    x: i32,
    z: i32,
    to_x: i32,
    to_z: i32,
}

pub fn slice(atlas: &Atlas, Line { x, z, to_x, to_z }: Line) -> Answer {
    Ok(png(&atlas.slice(ColumnPos::new(x, z), ColumnPos::new(to_x, to_z))?))
}

#[derive(Deserialize)]
pub struct Outlook {
    x: i32,
    z: i32,
    heading: f32,
}

pub fn render(atlas: &Atlas, Outlook { x, z, heading }: Outlook) -> Answer {
    Ok(png(&atlas.render(ColumnPos::new(x, z), heading)?))
}

#[derive(Deserialize)]
pub struct Search {
    x: i32,
    z: i32,
    biome: Option<String>,
}

pub fn locate(atlas: &Atlas, Search { x, z, biome }: Search) -> Answer {
    let found = atlas.locate(biome.as_deref(), ColumnPos::new(x, z))?;
    Ok(data(json!({ "found": found.map(|column| json!({ "x": column.x, "z": column.z })) })))
}

#[derive(Deserialize)]
pub struct Square {
    x: i32,
    z: i32,
    radius: u32,
}

pub fn area(atlas: &Atlas, Square { x, z, radius }: Square) -> Answer {
    commands::for_area(atlas, Area::square(ColumnPos::new(x, z), radius)?).map(data)
}
