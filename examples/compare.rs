//! A test for a game's own suite: its world is the same on an OpenCL device as on the CPU.
//!
//! ```sh
//! cargo test --example compare -- --ignored
//! cargo run --release --example compare
//! ```

use std::error::Error;

use terrane::{Area, ColumnPos, Device, Generator, Seed, World, compare};

fn main() -> Result<(), Box<dyn Error>> {
    let generator = Generator::new(&World::preset("archipelago")?, Seed::new(42))?;
    // This is a GPU wherever there is one. On a machine without, PoCL can stand in for it.
    let (cpu, opencl) = (Device::cpu(), Device::opencl()?);
    for center in [ColumnPos::new(0, 0), ColumnPos::new(29_999_000, -29_999_000)] {
        let comparison = compare(&generator, Area::square(center, 64)?, [&cpu, &opencl])?;
        if let Some(mismatch) = comparison.mismatch {
            return Err(mismatch.to_string().into());
        }
        println!("{} chunks around {center} are the same on {} and {}", comparison.chunks, cpu.name(), opencl.name());
    }
    Ok(())
}

#[test]
#[ignore = "needs an OpenCL device"]
fn the_world_is_the_same_on_opencl_as_on_the_cpu() -> Result<(), Box<dyn Error>> {
    main()
}
