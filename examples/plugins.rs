//! A game's own parts of a world: a column builder that cuts paths, and a feature that raises stone circles.
//!
//! ```sh
//! cargo run --release --example plugins -- [PICTURE.png]
//! ```

use std::env;
use std::error::Error;

use terrane::picture::Camera;
use terrane::{BlockId, BlockPos, Column, ColumnBuilder, Feature, Generator, Plugins, Seed, Site, World};

/// The world file says where each plug-in runs, and computes the fields that it reads.
const WORLD: &str = r##"
noise.hills = { wavelength = 220, octaves = 4 }
noise.paths = { wavelength = 140 }

[fields]
density = "76 + 18 * hills(x, z) - y"
from_path = "abs(paths(x, z))"

[blocks]
grass = "#6a9a43"
gravel = "#b9a888"
menhir = "#5d6470"

[builders.turf]
everywhere = true
layers = [{ block = "grass" }]

[builders.paths]
kind = "plugin"
everywhere = true
fields = ["from_path"]

[features.circle]
kind = "plugin"
spacing = 56
where = "from_path > 0.2"
"##;

/// A builder sees one column at a time.
struct Paths {
    gravel: BlockId,
}

impl ColumnBuilder for Paths {
    fn build(&self, column: &mut Column<'_>) {
        let top = column.runs().rfind(|run| run.block != BlockId::AIR).filter(|run| run.block != BlockId::WATER);
        if let Some(top) = top
            && column.field("from_path").is_some_and(|distance| distance < 0.04)
        {
            column.fill(top.y.end - 1..top.y.end, BlockId::AIR);
            column.fill(top.y.end - 2..top.y.end - 1, self.gravel);
        }
    }
}

/// A feature can cross the borders of chunks, as long as it uses only what its site shows it.
struct Circle {
    menhir: BlockId,
}

impl Feature for Circle {
    fn reach(&self) -> u32 {
        7
    }

    fn sight(&self) -> u32 {
        7
    }

    fn place(&self, site: &mut Site<'_>) {
        for [a, b] in [[7, 0], [6, 4], [4, 6]] {
            for offset in [[a, b], [-b, a], [-a, -b], [b, -a]] {
                let height = site.dice().between(4..=7);
                let top = site.terrain(offset).into_iter().rfind(|run| run.block != BlockId::AIR);
                if let Some(ground) = top.filter(|run| run.block != BlockId::WATER) {
                    site.fill(offset, ground.y.end..ground.y.end + height, self.menhir);
                }
            }
        }
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let world = World::parse(WORLD)?;
    let block = |name| world.block_id(name).ok_or("the world file lacks a block");
    // A saved world records these versions, and refuses to be extended by others.
    let plugins = Plugins::new().builder("paths", "1", Paths { gravel: block("gravel")? }).feature(
        "circle",
        "1",
        Circle { menhir: block("menhir")? },
    );
    let generator = Generator::with_plugins(&world, Seed::new(7), &plugins)?;

    let path = env::args().nth(1).unwrap_or("plugins.png".into());
    let camera = Camera::at(BlockPos::new(0, 125, 0)).facing(40.0, -22.0).with_distance(400).with_size([1280, 720]);
    camera.render(&generator.into())?.save_png(&path)?;
    println!("Wrote {path}");
    Ok(())
}
