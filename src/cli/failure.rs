//! How a command ends badly: with 2 if what was typed or written is at fault, and otherwise with 1.

use std::fmt::Display;
use std::io::{self, Write};

use terrane::{DeviceError, GenerateError, JobError, PluginError, RangeError, StoreError, UnknownField, WorldError};

pub type Outcome<T = ()> = Result<T, Failure>;

pub struct Failure {
    message: String,
    code: u8,
}

impl Failure {
    pub fn new(message: impl Display) -> Self {
        Self { message: message.to_string(), code: 1 }
    }

    pub fn usage(message: impl Display) -> Self {
        Self { code: 2, ..Self::new(message) }
    }

    pub fn help(self, help: &str) -> Self {
        Self { message: format!("{}\nhelp: {help}", self.message), ..self }
    }

    /// Returns the exit code.
    pub fn report(self) -> u8 {
        let _ = writeln!(io::stderr(), "error: {}", self.message);
        self.code
    }
}

macro_rules! failures {
    ($($error:ty => $convert:expr;)*) => {$(
        impl From<$error> for Failure {
            fn from(error: $error) -> Self {
                $convert(error)
            }
        }
    )*};
}

/// What to do about a damaged region.
pub const REGENERATE: &str =
    "a region file can always be made again: delete it, and run `terrane generate` on its world";

failures! {
    WorldError => Self::usage;
    RangeError => Self::usage;
    UnknownField => Self::usage;
    PluginError => Self::new;
    DeviceError => |error| match error {
        DeviceError::Unknown { .. } => Self::usage(error),
        _ => Self::new(error).help("`--device cpu` needs no OpenCL and makes the same world"),
    };
    StoreError => |error| match &error {
        StoreError::DamagedFile { path, .. } | StoreError::DamagedChunk { path, .. }
            if path.extension().is_some_and(|extension| extension == "region") => Self::new(error).help(REGENERATE),
        _ => Self::new(error),
    };
    GenerateError => |error| match error {
        GenerateError::Device(error) => error.into(),
        _ => Self::usage(error),
    };
    JobError => |error| match error {
        JobError::Device(error) => error.into(),
        JobError::Store(error) => error.into(),
        JobError::Range(error) => error.into(),
        _ => Self::new(error),
    };

}
