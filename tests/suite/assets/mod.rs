//! Textures, meshes and volumes.

#[cfg(feature = "cli")]
mod commands;
#[cfg(feature = "mesh")]
mod meshes;
mod textures;
mod volumes;

use terrane::{BlockPos, Generator, Grid};

fn generator() -> Generator {
    crate::support::generator("noise = { n.wavelength = 23, rough.wavelength = 1.3 }\nfields.density = 0", 1)
}

fn grid([x, y, z]: [i32; 3], size: [u32; 3], step: u32) -> Grid {
    Grid::with_step(BlockPos::new(x, y, z), size, step).unwrap()
}
