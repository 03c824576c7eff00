//! `terrane texture`

use std::ffi::OsStr;
use std::path::PathBuf;

use serde_json::json;
use terrane::picture::{ChannelDepth, Engine, Ramp, Texture, TextureOutput, TextureReport};
use terrane::{BlockPos, Grid, RangeError, World};

use crate::console::count;
use crate::failure::{Failure, Outcome};
use crate::options::Options;
use crate::subject::FieldFlags;
use crate::values::{column, number, numbers, pixels};

/// Each file name's ending, and the depth that it always has.
const FORMATS: [(&str, Option<ChannelDepth>); 5] = [
    ("png", None),
    ("raw", None),
    ("r16", Some(ChannelDepth::U16)),
    ("r32", Some(ChannelDepth::F32)),
    ("f32", Some(ChannelDepth::F32)),
];

#[derive(Clone, Copy, clap::ValueEnum)]
enum EngineName {
    Unity,
    Unreal,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Gray,
    Normal,
    Color,
}

/// A file, and the field for it alone.
#[derive(Clone)]
struct Target {
    path: PathBuf,
    field: Option<String>,
}

#[derive(clap::Args)]
#[command(group(clap::ArgGroup::new("files").required(true).multiple(true)))]
#[command(mut_arg("field", |field| field.help(FIELD)), after_help = FILES)]
pub struct Arguments {
    #[command(flatten)]
    field: FieldFlags,
    /// A grey image to write
    #[arg(long, value_name = "FILE[=EXPR]", group = "files", value_parser = target)]
    out: Vec<Target>,
    /// A normal map to write, for the field as a height in blocks
    #[arg(long, value_name = "FILE[=EXPR]", group = "files", value_parser = target)]
    normal: Vec<Target>,
    /// A colour image to write
    #[arg(long, value_name = "FILE[=EXPR]", group = "files", value_parser = target)]
    color: Vec<Target>,
    /// Its colours, such as '#036, #fff' or '60: #036, 200: #fff' [default: an atlas's for `height`]
    #[arg(long, allow_hyphen_values = true, requires = "color")]
    ramp: Option<Ramp>,
    /// The values of `--field` for black and white [default: its least and greatest]
    #[arg(long, value_name = "LOW,HIGH", allow_hyphen_values = true, value_parser = numbers::<2>)]
    range: Option<[f32; 2]>,
    /// The bits of each channel in .png and .raw files [default: 16 for grey, and 8 for the others]
    #[arg(long, value_parser = ["8", "16"])]
    bits: Option<String>,
    /// The pixels of each file [default: 1024, or the engine's nearest]
    #[arg(long, value_name = "N|WxH", value_parser = pixels)]
    size: Option<[u32; 2]>,
    /// The blocks from one pixel to the next
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = number::<u32>)]
    step: u32,
    /// The middle of the texture, in blocks. Without it, a world that was saved elsewhere is read there [default: 0,0]
    #[arg(long, value_name = "X,Z", allow_hyphen_values = true, value_parser = column)]
    center: Option<[i32; 2]>,
    /// Its north-west pixel instead
    #[arg(long, value_name = "X,Z", allow_hyphen_values = true, value_parser = column)]
    #[arg(conflicts_with = "center")]
    from: Option<[i32; 2]>,
    /// The height at which 3D fields are cut [default: sea level]
    #[arg(long, allow_negative_numbers = true, value_parser = number::<i32>)]
    y: Option<i32>,
    /// Cut the texture into this many files each way, all with one scale
    #[arg(long, value_name = "N|WxH", default_value = "1", value_parser = pixels)]
    tiles: [u32; 2],
    /// Make a height map that this engine imports, with tiles as it wants them
    #[arg(long, conflicts_with = "bits")]
    engine: Option<EngineName>,
}

const FIELD: &str = "One of the world's fields, or an expression such as 'height + 9 * hills(x, z)' [default: height]";

const FILES: &str = "A FILE ends in .png, in .raw or .r16 for bare little-endian numbers, or in .r32 or .f32 for \
                     floats. It shows `--field`, or its own EXPR: --out height.png --out rain.png=humidity";

/// A folder's name and an expression can both have `=` in them, so the one that counts follows a known ending.
fn target(text: &str) -> Result<Target, String> {
    let ends_name = |&at: &usize| {
        FORMATS.iter().any(|format| text[..at].trim().to_lowercase().ends_with(&format!(".{}", format.0)))
    };
    Ok(match text.match_indices('=').map(|found| found.0).find(ends_name) {
        Some(at) => Target { path: text[..at].trim_end().into(), field: Some(text[at + 1..].into()) },
        None => Target { path: text.into(), field: None },
    })
}

struct Planned<'a> {
    path: &'a PathBuf,
    field: &'a str,
    kind: Kind,
    output: TextureOutput,
}

pub fn run(arguments: &Arguments, options: &Options) -> Outcome {
    let opened = arguments.field.open(options)?;
    let kinds = [(Kind::Gray, &arguments.out), (Kind::Normal, &arguments.normal), (Kind::Color, &arguments.color)];
    let mut planned = Vec::new();
    for (kind, target) in kinds.into_iter().flat_map(|(kind, targets)| targets.iter().map(move |it| (kind, it))) {
        opened.check_output(&target.path, &FORMATS.map(|format| format.0))?;
        let tile_names = format!("{}_x", target.path.file_stem().unwrap_or_default().display());
        let is_tile =
            |image: &&PathBuf| image.file_name().is_some_and(|it| it.to_string_lossy().starts_with(&tile_names));
        if let Some(image) = opened.files.iter().find(is_tile).filter(|_| arguments.tiles != [1, 1]) {
            return Err(Failure::usage(format!("a tile could replace {}; choose another name", image.display())));
        }
        planned.push(arguments.plan(kind, target, &opened.world)?);
    }
    let grid = arguments.grid(&opened.world, opened.center(arguments.center)?)?;
    let (report, seed) = options.with_generator(&opened, |generator| {
        let texture = Texture::new(generator, grid, planned.iter().map(|planned| planned.output.clone()))?;
        let texture =
            arguments.engine().into_iter().try_fold(texture.with_tiles(arguments.tiles), Texture::for_engine)?;
        let paths = Vec::from_iter(planned.iter().map(|planned| planned.path));
        let report = options.console.follow(|progress| texture.save_with(&paths, progress))?;
        Ok((report, generator.seed()))
    })?;

    if arguments.range.is_some() && !report.ranges.contains(&arguments.range) {
        options
            .console
            .notice("`--range` had no effect: it is for grey and placeless ramps of `--field`, and not floats");
    }
    let ([width, _, height], mut outputs) = (grid.size(), Vec::new());
    let tiles =
        if report.tiles.len() > 1 { format!("{} of ", count(report.tiles.len() as u64, "tile")) } else { "".into() };
    let step = count(grid.step().into(), "block");
    let mut text = format!("Wrote {tiles}{width} by {height} pixels, {step} apart, from {}", grid.corner().column());
    for (n, Planned { field, kind, .. }) in planned.iter().enumerate() {
        let (files, range) = (files_of(&report, n), report.ranges[n]);
        let names = if let [first, .., last] = &files[..] { format!("{first} to {last}") } else { files[0].clone() };
        text += &format!("\n  {names}: {}`{field}`", if *kind == Kind::Normal { "the normals of " } else { "" });
        if let Some([low, high]) = range {
            text += &format!(" from {low} to {high}");
            text.extend(
                arguments.engine().filter(|_| *kind == Kind::Gray && n == 0).map(|it| import(it, grid, low, high)),
            );
            if low == high {
                options.console.notice(format_args!("`{field}` has one value or none here, so {names} is blank"));
            }
        }
        outputs.push(json!({ "field": field, "files": files, "range": range }));
    }
    let json = json!({
        "seed": seed.to_string(),
        "size": [width, height],
        "step": grid.step(),
    "from": [grid.corner().x, grid.corner().z],
        "tiles": Vec::from_iter(report.tiles.iter().map(|tile| [tile.corner.x, tile.corner.z])),
        "outputs": outputs,
    });
    options.console.result(json, text)
}

fn files_of(report: &TextureReport, output: usize) -> Vec<String> {
    report.tiles.iter().map(|tile| tile.paths[output].display().to_string()).collect()
}

fn imports(engine: Engine, ending: &OsStr) -> bool {
    let is = |known: &str| ending.eq_ignore_ascii_case(known);
    is("raw") || is("r16") || (is("png") && engine == Engine::Unreal)
}

/// The settings that make a block one metre.
fn import(engine: Engine, grid: Grid, low: f32, high: f32) -> String {
    let (step, side) = (u64::from(grid.step()), u64::from(grid.size()[0]));
    match engine {
        Engine::Unity => {
            let across = (side - 1) * step;
            format!(
                "\n    In Unity: terrain size {across}, {}, {across} at y = {low}, and byte order Windows",
                high - low
            )
        }
        _ => {
            let (across, up, middle) = (100 * step, (high - low) * 100.0 / 512.0, (low + high) * 50.0);
            format!("\n    In Unreal: scale {across}, {across}, {up} at Z = {middle}")
        }
    }
}

impl Arguments {
    fn engine(&self) -> Option<Engine> {
        self.engine.map(|name| match name {
            EngineName::Unity => Engine::Unity,
            EngineName::Unreal => Engine::Unreal,
        })
    }

    fn plan<'a>(&'a self, kind: Kind, Target { path, field: own }: &'a Target, world: &World) -> Outcome<Planned<'a>> {
        let field = own.as_deref().map_or_else(|| self.field.expression(world, "noise(x, z)", &["height"]), Ok)?.trim();
        let usual_ramp = || if field == "height" { Ramp::land(world.sea_level()) } else { Ramp::default() };
        let output = match kind {
            Kind::Gray => TextureOutput::gray(field),
            Kind::Normal => TextureOutput::normals(field),
            Kind::Color => TextureOutput::colors(field, self.ramp.clone().unwrap_or_else(usual_ramp)),
        };
        let ending = path.extension().unwrap_or_default();
        let fixed = FORMATS.iter().find(|format| ending.eq_ignore_ascii_case(format.0)).map(|format| format.1);
        let fixed = fixed.ok_or_else(|| Failure::usage(format!("{} needs an ending such as .png", path.display())))?;
        if kind == Kind::Gray && self.engine().is_some_and(|engine| !imports(engine, ending)) {
            return Err(Failure::usage("Unity imports heights from .raw or .r16 files, and Unreal also from .png"));
        }
        let depth =
            fixed.or(self.bits.as_ref().map(|bits| if bits == "8" { ChannelDepth::U8 } else { ChannelDepth::U16 }));
        let output = depth.into_iter().fold(output, TextureOutput::with_depth);
        let output = self.range.filter(|_| own.is_none()).into_iter().fold(output, TextureOutput::with_range);
        Ok(Planned { path, field, kind, output })
    }

    /// The first tile's.
    fn grid(&self, world: &World, center: [i32; 2]) -> Outcome<Grid> {
        let nearest = |engine: Engine| engine.sides().iter().copied().min_by_key(|side| side.abs_diff(1024));
        let size = self.size.unwrap_or([self.engine().and_then(nearest).unwrap_or(1024); 2]);
        let start = |axis: usize| {
            let pitch = size[axis].saturating_sub(self.engine().map_or(0, Engine::overlap));
            let half = i128::from(pitch) * i128::from(self.tiles[axis]) / 2 * i128::from(self.step);
            let start = i128::from(center[axis]) - half;
            i32::try_from(start).map_err(|_| RangeError::PastLimit(start.max(i64::MIN.into()) as i64))
        };
        let [x, z] = self.from.map_or_else(|| Ok::<_, RangeError>([start(0)?, start(1)?]), Ok)?;
        Ok(Grid::with_step(BlockPos::new(x, self.y.unwrap_or(world.sea_level()), z), [size[0], 1, size[1]], self.step)?)
    }
}
