//! `terrane export`

use std::path::PathBuf;

use indicatif::{DecimalBytes, HumanCount};
use serde_json::json;
use terrane::export::{
    Edge, Export, ExportOptions, Mapping, SaveFormat, StructureFormat, write_blocks_npy_with, write_structure_with,
};
use terrane::{Area, Block, ChunkSource, JobError, SavedWorld, StoreError};

use crate::area::describe;
use crate::console::{CHUNK_FIGURES, count};
use crate::failure::{Failure, Outcome};
use crate::interrupt;
use crate::opened::Opened;
use crate::options::Options;
use crate::subject::BoxFlags;
use crate::world::WorldArgument;

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// A save for Minecraft Java 1.21.1 or later
    #[value(aliases = ["minecraft", "java"])]
    Anvil,
    /// A .mcworld file for Minecraft Bedrock 1.21 or later
    #[value(alias = "mcworld")]
    Bedrock,
    /// A world for Luanti, with Minetest Game
    Luanti,
    /// A world for Luanti, with VoxeLibre
    Voxelibre,
    /// A world for Luanti, with Mineclonia
    Mineclonia,
    /// A NumPy array of 16-bit block ids in the shape (y, z, x)
    Npy,
    /// A box as a Sponge schematic, for WorldEdit
    Schem,
    /// A box as a schematic for Luanti
    Mts,
    /// A box as a scene for MagicaVoxel
    Vox,
}

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    world: WorldArgument,
    /// What to write
    #[arg(long)]
    format: Format,
    /// The game's folder to make, to resume or to grow, or the file of a Bedrock world, an array or a box
    #[arg(long, value_name = "PATH")]
    out: PathBuf,
    #[command(flatten)]
    place: BoxFlags,
    /// A file with more counterparts for blocks, biomes and items, in the [export] tables of a world file
    #[arg(long, value_name = "F.toml")]
    mapping: Option<PathBuf>,
    /// What lies beyond a game's save [default: Minecraft's own land if the sea is at 62 or 63, and otherwise a border]
    #[arg(long, value_parser = ["land", "border"])]
    edge: Option<String>,
    /// Check a game's export and show its size, and write nothing
    #[arg(long)]
    dry_run: bool,
}

pub fn run(arguments: &Arguments, options: &Options) -> Outcome {
    let opened = arguments.world.open(options)?;
    if arguments.edge.is_some() && matches!(arguments.format, Format::Npy | Format::Schem | Format::Mts | Format::Vox) {
        return Err(Failure::usage("`--edge` is for a game's save"));
    }
    match arguments.format {
        Format::Anvil => write_save(SaveFormat::Anvil, opened, arguments, options),
        Format::Bedrock => write_save(SaveFormat::Bedrock, opened, arguments, options),
        Format::Luanti => write_save(SaveFormat::Luanti, opened, arguments, options),
        Format::Voxelibre => write_save(SaveFormat::VoxeLibre, opened, arguments, options),
        Format::Mineclonia => write_save(SaveFormat::Mineclonia, opened, arguments, options),
        Format::Npy => write_array(&opened, arguments, options),
        Format::Schem => write_box(StructureFormat::Schem, "schem", &opened, arguments, options),
        Format::Mts => write_box(StructureFormat::Mts, "mts", &opened, arguments, options),
        Format::Vox => write_box(StructureFormat::Vox, "vox", &opened, arguments, options),
    }
}

impl Arguments {
    fn choices(&self) -> Outcome<ExportOptions> {
        let mut choices = ExportOptions::default();
        choices.mapping = self.mapping.as_ref().map_or(Ok(Mapping::default()), Mapping::load)?;
        choices.edge = self.edge.as_deref().map(|edge| if edge == "land" { Edge::Land } else { Edge::Border });
        Ok(choices)
    }
}

fn write_save(format: SaveFormat, opened: Opened, arguments: &Arguments, options: &Options) -> Outcome {
    if arguments.place.from.is_some() {
        return Err(Failure::usage("a game's save holds whole chunks, so give it `--center` and `--radius`"));
    }
    let choices = arguments.choices()?;
    let asked = opened.saved.as_ref().map_or(Ok(Vec::new()), SavedWorld::areas)?;
    let largest = asked.into_iter().max_by_key(Area::chunk_count).filter(|_| !arguments.place.area.are_given());
    let area = largest.map_or_else(|| arguments.place.area.area_of(&opened), Ok)?;
    let seed = opened.seed.or(Export::unfinished_seed(&arguments.out)).or(Export::finished_seed(&arguments.out));
    let (opened, console) = (Opened { seed, ..opened }, options.console);
    options.with_chunks(&opened, |source| {
        let plan = Export::plan_with_options(source, format, &arguments.out, area, &choices).map_err(|error| match error {
            JobError::Store(StoreError::Taken { .. }) if format == SaveFormat::Bedrock => {
                Failure::from(error).help("a Bedrock world cannot grow, so export the whole area to a new file")
            }
            _ => error.into(),
        })?;
        let to_do = format!("{}, about {}", count(plan.missing(), "chunk"), DecimalBytes(plan.estimated_bytes()));
        console.notice(format_args!("The area is {}", describe(area)));
        console.notice(format_args!("{} in all; to export: {to_do}", count(area.chunk_count(), "chunk")));
        plan.warnings().iter().for_each(|warning| console.notice(format_args!("warning: {warning}")));
        if plan.edge() == Edge::Land && arguments.edge.is_none() && Export::finished_seed(&arguments.out).is_none() {
            console.notice("Minecraft's own land will lie beyond it. For a map that is to grow, give `--edge border` now");
        }
        plan.check_room()?;
        interrupt::watch(console.is_quiet(), "Stopping");
        let run = || console.with_bar(CHUNK_FIGURES, |_, progress| plan.run_with(progress));
        let report = (!arguments.dry_run).then(run).transpose().map_err(|error| match error {
            JobError::Stopped => Failure::from(error).help("run the same command again to resume"),
            _ => error.into(),
        })?;
        let (spawn, seconds) = (plan.spawn(), report.as_ref().map_or(0.0, |report| report.elapsed.as_secs_f64()));
        let text = report.as_ref().map_or(format!("Would export {to_do}"), |report| {
            let (chunks, rate) =
                (count(report.exported, "chunk"), HumanCount((report.exported as f64 / seconds) as u64));
            let (seed, size, path) = (source.seed(), DecimalBytes(report.bytes), arguments.out.display());
            format!(
                "Exported {chunks} with seed {seed} in {seconds:.2} s: {rate} a second, {size}\n{path} is ready to play, and its spawn is at {spawn}"
            )
        });
        let left = format!("\nThe game's own land stays in {} of the area", count(plan.left(), "chunk"));
        let text = if plan.left() > 0 { text + &left } else { text };
        let json = json!({
            "seed": source.seed().to_string(),
            "edge": plan.edge().to_string(),
            "left": plan.left(),
            "blocks": block_names(source),
            "chunks": area.chunk_count(),
            "exported": report.as_ref().map_or(0, |report| report.exported),
            "estimated_bytes": plan.estimated_bytes(),
            "bytes": report.as_ref().map_or(0, |report| report.bytes),
            "seconds": seconds,
            "spawn": [spawn.x, spawn.y, spawn.z],
        });
        console.result(json, text)
    })
}

fn block_names(source: &ChunkSource) -> Vec<&str> {
    source.world().blocks().map(Block::name).collect()
}

fn write_array(opened: &Opened, arguments: &Arguments, options: &Options) -> Outcome {
    if arguments.mapping.is_some() || arguments.dry_run {
        return Err(Failure::usage("`--mapping` and `--dry-run` are for the formats of games"));
    }
    opened.check_output(&arguments.out, &["npy"])?;
    let grid = arguments.place.grid(opened, 1)?;
    options.with_chunks(opened, |source| {
        options.console.follow(|progress| write_blocks_npy_with(source, grid, &arguments.out, progress))?;
        let (from, [width, height, depth], blocks) = (grid.corner(), grid.size(), block_names(source));
        let (path, shape) = (arguments.out.display(), [height, depth, width]);
        let ids = Vec::from_iter(blocks.iter().enumerate().map(|(id, name)| format!("{id} {name}"))).join(", ");
        let seed = source.seed().to_string();
        let json = json!({ "seed": seed, "blocks": blocks, "from": [from.x, from.y, from.z], "shape": shape });
        let text = format!("Wrote {path} with the shape {shape:?}: y, z, x from block {from}\nIds: {ids}");
        options.console.result(json, text)
    })
}

fn write_box(
    format: StructureFormat,
    ending: &str,
    opened: &Opened,
    arguments: &Arguments,
    options: &Options,
) -> Outcome {
    if arguments.dry_run {
        return Err(Failure::usage("`--dry-run` is for a game's save"));
    }
    opened.check_output(&arguments.out, &[ending])?;
    let (grid, choices, console) = (arguments.place.grid(opened, 1)?, arguments.choices()?, options.console);
    options.with_chunks(opened, |source| {
        let warnings = console
            .follow(|progress| write_structure_with(source, grid, format, &arguments.out, &choices, progress))?;
        warnings.iter().for_each(|warning| console.notice(format_args!("warning: {warning}")));
        let (from, size @ [x, y, z], path) = (grid.corner(), grid.size(), arguments.out.display());
        let json = json!({ "seed": source.seed().to_string(), "from": [from.x, from.y, from.z], "size": size });
        console.result(json, format_args!("Wrote {path} with {x} by {y} by {z} blocks from {from}"))
    })
}
