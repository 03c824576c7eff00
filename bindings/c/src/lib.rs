//! Terrane as a C library. The comments here become those of `include/terrane.h`, which begins with the rules for all calls.

#![allow(clippy::missing_safety_doc, reason = "the header states once what every pointer must be")]

mod boundary;
mod fields;
mod generator;
mod provider;
mod shared_fields;
mod space;
mod viewer;
mod world;

#[cfg(test)]
mod tests {
    use std::{env, fs};

    #[test]
    fn the_header_is_what_cbindgen_makes_of_the_source() {
        let config = cbindgen::Config::from_file("cbindgen.toml").unwrap();
        let mut header = Vec::new();
        cbindgen::Builder::new().with_src("src/lib.rs").with_config(config).generate().unwrap().write(&mut header);
        if env::var_os("TERRANE_RECORD").is_some() {
            fs::write("include/terrane.h", &header).unwrap();
        }
        assert!(fs::read("include/terrane.h").unwrap() == header, "run this with TERRANE_RECORD=1");
    }
}
