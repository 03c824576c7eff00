//! The flags that say which field a texture, mesh or volume shows, and over which box.

use terrane::{BlockPos, Grid, Shape, World};

use crate::area::{AreaFlags, bounds};
use crate::failure::{Failure, Outcome};
use crate::opened::Opened;
use crate::options::Options;
use crate::values::{coordinates, sizes};
use crate::world::WorldArgument;

#[derive(clap::Args)]
pub struct FieldFlags {
    #[command(flatten)]
    world: WorldArgument,
    /// One of the world's fields, or an expression such as 'height + 20 * hills(x, z)'
    #[arg(long, value_name = "EXPR", allow_hyphen_values = true)]
    pub field: Option<String>,
    /// Instead of a world, one noise called `noise`, with keys such as 'wavelength = 200, octaves = 6'
    #[arg(long, value_name = "KEYS", conflicts_with = "world")]
    pub noise: Option<String>,
}

impl FieldFlags {
    pub fn open(&self, options: &Options) -> Outcome<Opened> {
        let Some(keys) = &self.noise else { return self.world.open(options) };
        let world = World::parse(&format!("noise.noise = {{ {keys} }}\nfields.density = 0")).map_err(|error| {
            let usage = "write keys such as 'wavelength = 200, octaves = 6, kind = \"perlin\"'";
            Failure::usage(format!("in `--noise`: {}", error.message())).help(error.help().unwrap_or(usage))
        });
        Ok(world?.into())
    }

    /// `--field`, or else this call of the noise, or the first of these `names` that the world has.
    pub fn expression<'a>(&'a self, world: &World, call: &'a str, names: &[&'a str]) -> Outcome<&'a str> {
        let named = || names.iter().copied().find(|&name| world.fields().any(|field| field == name));
        self.field.as_deref().or(self.noise.as_ref().map(|_| call)).or_else(named).ok_or_else(|| {
            Failure::usage(format!("the world has no field called `{}`", names[0]))
                .help(&format!("choose one with `--field`: {}", Vec::from_iter(world.fields()).join(", ")))
        })
    }
}

#[derive(clap::Args)]
pub struct BoxFlags {
    #[command(flatten)]
    pub area: AreaFlags,
    /// The lowest corner of a box to use instead of an area, in blocks
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = coordinates::<3>)]
    #[arg(requires = "size", conflicts_with = "area")]
    pub from: Option<[i32; 3]>,
    /// Its cells along each axis. A cell is a block, or `--step` blocks where that is given
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = sizes::<3>, requires = "from")]
    size: Option<[u32; 3]>,
}

impl BoxFlags {
    /// The box of `--from` and `--size`, or else the area's chunks from floor to ceiling, in cells of `step` blocks.
    pub fn grid(&self, opened: &Opened, step: u32) -> Outcome<Grid> {
        if let (Some([x, y, z]), Some(size)) = (self.from, self.size) {
            return Ok(Grid::with_step(BlockPos::new(x, y, z), size, step)?);
        }
        let area = self.area.area_of(opened)?;
        if area.shape() != Shape::Square {
            return Err(Failure::usage("this makes a box, so its area must be a square"));
        }
        let ([first, last], (min_y, max_y)) = (bounds(area), opened.world.heights().into_inner());
        let size = [last.x.abs_diff(first.x), max_y.abs_diff(min_y), last.z.abs_diff(first.z)].map(|span| span + 1);
        Ok(Grid::with_step(first.at(min_y), size.map(|side| side.div_ceil(step)), step)?)
    }
}
