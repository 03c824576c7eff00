//! Loads, edits and saves a few chunks in the folder that it is given, and prints their digest.
//! `.ci/outside` builds it as a package of its own.

use std::error::Error;
use std::time::Duration;

use terrane::{BlockId, BlockPos, DeviceSelection, Digest, Generator, Provider, ProviderEvent, Seed, World};

fn main() -> Result<(), Box<dyn Error>> {
    let generator = Generator::new(&World::preset("overworld")?, Seed::new(42))?.on(DeviceSelection::auto());
    let provider = Provider::open(&generator, std::env::args_os().nth(1).ok_or("name a folder")?)?;
    let position = BlockPos::new(-5, 300, 9);
    provider.set_block(position, BlockId::STONE)?;
    let (_viewer, mut digests) = (provider.viewer(position.column(), 1)?, Vec::new());
    while digests.len() < 9 {
        std::thread::sleep(Duration::from_millis(50));
        for event in provider.poll(64) {
            let ProviderEvent::Loaded(chunk) = event else { return Err(format!("{event:?}").into()) };
            digests.push(Digest::of(provider.world(), &chunk));
        }
    }
    #[cfg(feature = "own-opencl")]
    use_opencl_beside(&generator)?;
    println!("{}", digests.into_iter().sum::<Digest>());
    Ok(provider.flush()?)
}

/// Terrane and the game each run a kernel.
#[cfg(feature = "own-opencl")]
fn use_opencl_beside(generator: &Generator) -> Result<(), Box<dyn Error>> {
    let source = "kernel void square(global int *out) { int n = get_global_id(0); out[n] = n * n; }";
    let queue = ocl::ProQue::builder().src(source).dims(4).build()?;
    let (buffer, mut squares) = (queue.create_buffer::<i32>()?, vec![0; 4]);

    let position = terrane::ChunkPos::new(0, 0);
    assert_eq!(generator.on(terrane::Device::opencl()?).chunk(position)?, generator.chunk(position)?);

    let kernel = queue.kernel_builder("square").arg(&buffer).build()?;
    // SAFETY: it writes one element for each of the buffer's.
    unsafe { kernel.enq()? };
    buffer.read(&mut squares).enq()?;
    assert_eq!(squares, [0, 1, 4, 9]);
    Ok(())
}
