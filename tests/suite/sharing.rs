//! Fields in a renderer's memory. The test driver takes a file for that memory, and sockets for semaphores.

#![allow(unsafe_code, reason = "importing memory is")]

use std::fs::File;
use std::io::{Read, Write};
use std::os::fd::AsRawFd;
use std::os::unix::fs::FileExt;
use std::os::unix::net::UnixStream;
use std::process::Command;
use std::{env, thread};

use terrane::{BlockPos, Device, DeviceError, Fields, Generator, Grid, Seed, SharedFields, VulkanMemory, World};

use crate::drivers::FAULTY_DRIVER;

const GPU: [u8; 16] = [7; 16];

fn fields_on(device: Device) -> Fields {
    let generator = Generator::new(&World::parse("fields.density = 'x + 1000 * z - y / 8'").unwrap(), Seed::new(0));
    generator.unwrap().on(device).fields(&["density", "x * z"]).unwrap()
}

fn share(fields: &Fields, memory: VulkanMemory) -> Result<SharedFields, DeviceError> {
    // SAFETY: each file is open, and is as long as it is said to be.
    unsafe { fields.share_with(memory) }
}

fn memory_of(floats: usize) -> File {
    let file = tempfile::tempfile().unwrap();
    file.set_len(4 * floats as u64).map(|()| file).unwrap()
}

/// A process keeps the first driver that it loads, so the test is run again in one that has the test driver.
fn with_driver(fault: &str, test: fn()) {
    if env::var_os("FAULT").is_some() {
        test();
    } else {
        let mut again = Command::new(env::current_exe().unwrap());
        again.args([thread::current().name().unwrap(), "--exact", "--ignored"]).env("FAULT", fault);
        let output = again.env("TERRANE_OPENCL_LIBRARY", &*FAULTY_DRIVER).env("MEBIBYTES", "24").output().unwrap();
        let report = String::from_utf8_lossy(&output.stdout);
        assert!(report.contains("ok. 1 passed"), "{report}");
    }
}

#[test]
#[ignore = "needs PoCL as the only OpenCL driver"]
fn shared_memory_gets_the_hosts_bits_in_parts_or_whole_and_each_semaphore_is_used_once() {
    with_driver("imports", || {
        let (on_gpu, on_cpu) = (fields_on(Device::gpu().unwrap()), fields_on(Device::cpu()));
        // The last two are more than a launch has room for, and so is one layer of the last.
        for size @ [width, height, depth] in [[5, 3, 2], [100, 37, 100], [700, 2, 401]] {
            let floats = 2 * (width * height * depth) as usize;
            let (buffer, image) = (memory_of(floats), memory_of(floats));
            for (file, memory) in [
                (&buffer, VulkanMemory::buffer(GPU, buffer.as_raw_fd(), floats)),
                (&image, VulkanMemory::image(GPU, image.as_raw_fd(), [width, 2 * height * depth])),
            ] {
                let [(mut free, theirs_free), (mut filled, theirs_filled)] =
                    [(); 2].map(|()| UnixStream::pair().unwrap());
                theirs_free.set_nonblocking(true).unwrap();
                let memory = memory.with_semaphores(theirs_free.as_raw_fd(), theirs_filled.as_raw_fd());
                let mut shared = share(&on_gpu, memory).unwrap();
                drop((theirs_free, theirs_filled));
                for x in [-40, 9] {
                    let grid = Grid::with_step(BlockPos::new(x, 3, -7), size, 2).unwrap();
                    free.write_all(&[1]).unwrap();
                    shared.sample(grid).unwrap();
                    let (mut found, mut expected) = (vec![0; 4 * floats], vec![0.0; floats]);
                    file.read_exact_at(&mut found, 0).unwrap();
                    on_cpu.sample(grid, &mut expected).unwrap();
                    assert!(found == bytemuck::cast_slice::<_, u8>(&expected), "{memory:?} at {x}");
                }
                drop(shared);
                assert!(free.write_all(&[1]).is_err(), "a file descriptor has leaked");
                assert_eq!(filled.read_to_end(&mut Vec::new()).unwrap(), 2);
            }
        }
    });
}

#[test]
#[ignore = "needs PoCL as the only OpenCL driver"]
fn memory_of_another_gpu_and_grids_that_do_not_fit_are_refused_and_the_gpu_goes_on() {
    with_driver("imports", || {
        let (fields, file) = (fields_on(Device::gpu().unwrap()), memory_of(24));
        let refusal = |memory| share(&fields, memory).unwrap_err().to_string();
        assert!(refusal(VulkanMemory::buffer([1; 16], file.as_raw_fd(), 24)).contains("another device's"));
        assert!(refusal(VulkanMemory::buffer(GPU, -1, 24)).contains("-1 is not a file descriptor"));
        let mut shared = share(&fields, VulkanMemory::image(GPU, file.as_raw_fd(), [4, 6])).unwrap();
        let mut sample =
            |size| shared.sample(Grid::new(BlockPos::new(0, 0, 0), size).unwrap()).map_err(|it| it.to_string());
        assert_eq!(sample([4, 1, 4]), Err("the buffer holds 24 values, but 32 are needed".into()));
        assert_eq!(sample([3, 1, 4]), Err("the grid needs 4 positions along x, since the image is that wide".into()));
        assert_eq!(sample([4, 1, 3]), Ok(()));
    });
}

#[test]
#[ignore = "needs PoCL as the only OpenCL driver"]
fn without_a_driver_that_imports_memory_the_error_says_what_to_do_instead() {
    with_driver("none", || {
        let file = memory_of(1);
        for (device, reason) in
            [(Device::cpu(), "has no GPU"), (Device::gpu().unwrap(), "lacks cl_khr_external_memory")]
        {
            let error = share(&fields_on(device), VulkanMemory::buffer(GPU, file.as_raw_fd(), 1)).unwrap_err();
            assert!(matches!(&error, DeviceError::CannotShare(why) if why.contains(reason)), "{error}");
            assert!(error.to_string().contains("sample into a mapped buffer"));
        }
    });
}

#[test]
#[ignore = "needs PoCL as the only OpenCL driver"]
fn a_driver_that_would_scramble_an_image_is_given_only_buffers() {
    with_driver("imports, linear", || {
        let (fields, file) = (fields_on(Device::gpu().unwrap()), memory_of(4));
        let error = share(&fields, VulkanMemory::image(GPU, file.as_raw_fd(), [2, 2])).unwrap_err();
        assert!(error.to_string().contains("optimal tiling"), "{error}");
        share(&fields, VulkanMemory::buffer(GPU, file.as_raw_fd(), 4)).unwrap();
    });
}
