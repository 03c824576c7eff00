//! The flags that give an area.

use terrane::{Area, CHUNK_SIDE, COORDINATE_LIMIT, ColumnPos, Shape};

use crate::failure::Outcome;
use crate::opened::Opened;
use crate::values::{column, length};

const DEFAULT_RADIUS: u32 = 256;

#[derive(Clone, clap::Args)]
#[group(id = "area")]
pub struct AreaFlags {
    /// The middle of the area, in blocks. Without it, a world that was saved elsewhere is read there [default: 0,0]
    #[arg(long, value_name = "X,Z", allow_hyphen_values = true, value_parser = column)]
    center: Option<[i32; 2]>,
    /// How far the area reaches from there, in blocks; 8c is in chunks, 2r in regions, 5k in thousands [default: 256]
    #[arg(long, value_name = "R", allow_negative_numbers = true, value_parser = length)]
    radius: Option<u32>,
    /// The area's outline [default: square]
    #[arg(long, value_parser = ["square", "circle"])]
    shape: Option<String>,
}

impl AreaFlags {
    pub fn are_given(&self) -> bool {
        self.center.is_some() || self.radius.is_some() || self.shape.is_some()
    }

    /// The area of a world that is only read, whose own middle counts.
    pub fn area_of(&self, opened: &Opened) -> Outcome<Area> {
        Self { center: Some(opened.center(self.center)?), ..self.clone() }.area()
    }

    pub fn area(&self) -> Outcome<Area> {
        let shape = if self.shape.as_deref() == Some("circle") { Shape::Circle } else { Shape::Square };
        let [x, z] = self.center.unwrap_or_default();
        Ok(Area::new(shape, ColumnPos::new(x, z), self.radius.unwrap_or(DEFAULT_RADIUS))?)
    }
}

/// The first and last columns of the chunks around `area`.
pub fn bounds(area: Area) -> [ColumnPos; 2] {
    let [first, last] = area.corners().map(|chunk| chunk.origin());
    let end = |start: i32| (start + CHUNK_SIDE as i32 - 1).min(COORDINATE_LIMIT);
    [first, ColumnPos::new(end(last.x), end(last.z))]
}

pub fn describe(area: Area) -> String {
    let [first, last] = bounds(area);
    format!("a {} over blocks x {} to {} and z {} to {}", area.shape(), first.x, last.x, first.z, last.z)
}
