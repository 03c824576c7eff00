//! Lets the crate link without OpenCL, and run without optimisation.

use std::path::PathBuf;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    let is = |variable, value| env::var(variable).is_ok_and(|found| found == value);

    // Unoptimised, each inlined call keeps stack of its own, and all the noises in one frame would take 7 MB.
    println!("cargo::rustc-check-cfg=cfg(optimised)");
    if !is("OPT_LEVEL", "0") {
        println!("cargo::rustc-cfg=optimised");
    }

    // `ocl` asks the linker for the OpenCL library, which most machines lack. This answers with an empty archive, and
    // `src/backend/opencl/forwarders.rs` supplies the symbols. macOS always has the library, as a system framework.
    if is("CARGO_FEATURE_OPENCL", "1") && !is("CARGO_CFG_TARGET_OS", "macos") {
        let folder = PathBuf::from(env::var_os("OUT_DIR").expect("Cargo sets OUT_DIR"));
        let name = if is("CARGO_CFG_TARGET_ENV", "msvc") { "OpenCL.lib" } else { "libOpenCL.a" };
        fs::write(folder.join(name), "!<arch>\n")?;
        println!("cargo::rustc-link-search=native={}", folder.display());
    }
    Ok(())
}
