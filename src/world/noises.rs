//! `[noise.NAME]`

use super::setting::{Each, Setting};
use super::table::{Name, Table};
use crate::field::{Mistake, Scope};
use crate::noise::{Basis, Fold, Measure, Noise};

const MOST_NOISES: usize = 4096;
const MOST_OCTAVES: i32 = 32;
const SHORTEST_WAVELENGTH: f64 = 0.5;
const LONGEST_WAVELENGTH: f64 = 10_000_000.0;

/// A block's place within the period is a float, which up to this keeps eight bits for a warp's fraction.
const LONGEST_PERIOD: i32 = 65_536;

const MEASURES: [(&str, Measure); 6] = [
    ("distance", Measure::Distance),
    ("border", Measure::Border),
    ("value", Measure::Value),
    ("offset_x", Measure::OffsetX),
    ("offset_y", Measure::OffsetY),
    ("offset_z", Measure::OffsetZ),
];

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Simplex,
    Perlin,
    Cellular,
    Gullies,
}

pub fn read(root: &Table<'_>, scope: &mut Scope) -> Result<(), Mistake> {
    let sections = root.sections("noise", "noise", MOST_NOISES)?;
    let (sharers, others): (Vec<_>, Vec<_>) = sections.into_iter().partition(|(_, it)| it.value("cells").is_some());
    for (name, table) in others.into_iter().chain(sharers) {
        if name.value == "spline" {
            return Err(Mistake::new(&name.span, "`spline` has a syntax of its own, so it cannot name a noise"));
        }
        let noise = match table.optional("cells")? {
            Some(owner) => sharer(name, &table, &owner, &scope.graph.noises)?,
            None => noise(name, &table)?,
        };
        let follows = match noise.flat {
            Basis::Gullies => Some(table.required("follows")?),
            _ => table.forbid("follows", "is for `kind = \"gullies\"`").map(|()| None)?,
        };
        scope.add_noise(noise, follows);
    }
    Ok(())
}

/// A noise that measures something else about the cells of its `owner`.
fn sharer(name: Name, table: &Table<'_>, owner: &Name, known: &[Noise]) -> Result<Noise, Mistake> {
    let owners = || known.iter().filter(|it| matches!(it.flat, Basis::Cellular2d(_)) && it.pattern == it.name);
    let owner = owners().find(|it| it.name == owner.value).ok_or_else(|| {
        let kind = "cellular noise with cells of its own:";
        Mistake::unknown(&owner.span, kind, &owner.value, owners().map(|it| it.name.as_str()))
    })?;
    table.choice("kind", &[("cellular", ())])?;
    if table.unnoted::<Each<f64, 3>>("wavelength")?.is_some_and(|Each(own)| own != owner.wavelength) {
        return Err(table.mistake("wavelength", format!("the cells of `{}` have another wavelength", owner.name)));
    }
    table.allow(&["cells", "measure", "kind", "wavelength"])?;
    let measure = table.choice("measure", &MEASURES)?;
    let (flat, solid) = (Basis::Cellular2d(measure), Some(Basis::Cellular3d(measure)));
    Ok(Noise { name: name.value, flat, solid, fold: Fold::None, ..owner.clone() })
}

fn noise(name: Name, table: &Table<'_>) -> Result<Noise, Mistake> {
    table.allow(&[
        "wavelength",
        "octaves",
        "kind",
        "fractal",
        "gain",
        "lacunarity",
        "weights",
        "measure",
        "follows",
        "strength",
        "period",
        "cells",
    ])?;
    let Each(wavelength) = table.required::<Each<f64, 3>>("wavelength")?;
    for length in &wavelength {
        table.check("wavelength", length, &(SHORTEST_WAVELENGTH..=LONGEST_WAVELENGTH))?;
    }
    let (flat, solid, fold) = basis(table)?;
    if !flat.tracks_slope() {
        table.forbid("strength", "is for `kind = \"gullies\"` and `fractal = \"damped\"`")?;
    }
    let period = table.optional::<Each<i32, 3>>("period")?.map(|Each(period)| period);
    period.iter().flatten().try_for_each(|blocks| table.check("period", blocks, &(1..=LONGEST_PERIOD)))?;
    let noise = Noise {
        pattern: name.value.clone(),
        name: name.value,
        period,
        flat,
        solid,
        fold,
        strength: table.number("strength", 0.0..=100.0, Some(1.0))? as f32,
        wavelength,
        lacunarity: table.number("lacunarity", 1.0..=16.0, Some(2.0))?,
        weights: weights(table)?,
    };
    let shortest = noise.shortest_wavelength();
    if shortest < SHORTEST_WAVELENGTH {
        let message =
            format!("the last octave's wavelength would be {shortest:.3}; the least is {SHORTEST_WAVELENGTH}");
        return Err(table.mistake("octaves", message).help("use fewer octaves or a longer wavelength"));
    }
    Ok(noise)
}

/// The 2D basis, the 3D one, and the fold.
fn basis(table: &Table<'_>) -> Result<(Basis, Option<Basis>, Fold), Mistake> {
    use Kind::*;
    let kind = table
        .choice("kind", &[("simplex", Simplex), ("perlin", Perlin), ("cellular", Cellular), ("gullies", Gullies)])?;
    let folds =
        [("fbm", Some(Fold::None)), ("ridged", Some(Fold::Ridged)), ("billow", Some(Fold::Billow)), ("damped", None)];
    if kind != Cellular {
        table.forbid("measure", "is for `kind = \"cellular\"`")?;
    }
    let measure = table.choice("measure", &MEASURES)?;
    match (kind, table.choice("fractal", &folds)?) {
        (Simplex, None) => Ok((Basis::Damped, None, Fold::None)),
        (_, None) => Err(table.mistake("fractal", "only simplex noise can be damped")),
        (Simplex, Some(fold)) => Ok((Basis::Simplex2d, Some(Basis::Simplex3d), fold)),
        (Perlin, Some(fold)) => Ok((Basis::Perlin2d, Some(Basis::Perlin3d), fold)),
        (Cellular, Some(fold)) => Ok((Basis::Cellular2d(measure), Some(Basis::Cellular3d(measure)), fold)),
        (Gullies, Some(fold)) => Ok((Basis::Gullies, None, fold)),
    }
}

/// Each octave's weight: `gain` times the last one's, times its entry in `weights`.
fn weights(table: &Table<'_>) -> Result<Vec<f64>, Mistake> {
    let given: Option<Vec<f64>> = table.unnoted("weights")?;
    let listed = given.as_ref().map(|weights| weights.len().min(i32::MAX as usize) as i32);
    if listed.is_some_and(|count| !(1..=MOST_OCTAVES).contains(&count)) {
        return Err(table.mistake("weights", format!("`weights` must list from 1 to {MOST_OCTAVES} numbers")));
    }
    let octaves = table.unnoted("octaves")?.or(listed).unwrap_or(1);
    table.check("octaves", &octaves, &(1..=MOST_OCTAVES))?;
    // Either key can imply the other, so what they come to is noted rather than how it was said.
    table.note("octaves", octaves.to_string());
    given
        .iter()
        .filter(|weights| weights.iter().any(|&weight| weight != 1.0))
        .for_each(|weights| table.note("weights", weights.canonical()));
    let octaves = octaves as usize;
    let mut weights = given.unwrap_or(vec![1.0; octaves]);
    if weights.len() != octaves {
        return Err(table.mistake("weights", format!("there are {} weights for {octaves} octaves", weights.len())));
    }
    let (gain, mut scale) = (table.number("gain", 0.001..=4.0, Some(0.5))?, 1.0);
    for weight in &mut weights {
        table.check("weights", weight, &(0.0..=1_000_000.0))?;
        *weight *= scale;
        scale *= gain;
    }
    if weights.iter().all(|&weight| weight == 0.0) {
        return Err(table.mistake("weights", "at least one weight must be above 0"));
    }
    Ok(weights)
}
