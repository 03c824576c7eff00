//! Fields.

use std::ffi::c_char;
use std::mem::MaybeUninit;

use crate::boundary::{Status, answer, buffer, free, given, guard, text};
use crate::generator::Generator;
use crate::space::Grid;

/// A number for each position, ready to be sampled on a generator's devices.
pub struct Field(pub terrane::Fields);

/// `expression` is the name of one of the world's fields, such as "height", or any expression that its file could have.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn terrane_field_new(
    generator: Option<&Generator>,
    expression: *const c_char,
    out: Option<&mut MaybeUninit<Box<Field>>>,
) -> Status {
    // SAFETY: the header's rules.
    answer(out, || Ok(Field(given(generator)?.0.fields(&[unsafe { text(expression) }?])?).into()))
}

/// The field whose value is the id of each column's biome.
#[unsafe(no_mangle)]
pub extern "C" fn terrane_field_of_biomes(
    generator: Option<&Generator>,
    out: Option<&mut MaybeUninit<Box<Field>>>,
) -> Status {
    answer(out, || Ok(Field(given(generator)?.0.biome_field()).into()))
}

/// Frees it, with its kernels.
#[unsafe(no_mangle)]
pub extern "C" fn terrane_field_free(field: Option<Box<Field>>) {
    free(field);
}

/// Writes its value at each position of `grid`, with x fastest, then z, then y. `out` may be a mapped buffer of Vulkan's or
/// OpenGL's.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn terrane_field_sample(
    field: Option<&Field>,
    grid: Grid,
    out: *mut f32,
    length: usize,
) -> Status {
    guard(|| {
        let (field, grid) = (given(field)?, grid.checked()?);
        // SAFETY: the header's rules.
        Ok(field.0.sample(grid, unsafe { buffer(out, length, grid.count()) }?)?)
    })
}
