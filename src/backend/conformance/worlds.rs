//! Random worlds that use every builder and feature, as strategies that can shrink.
//!
//! Each takes its settings from the same few fields, which some unused builders list first. So all compile to one of two
//! programs, and OpenCL need not build kernels for every world.

use std::fmt;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{select, subsequence};

use crate::{BlockId, ChunkPos, Column, Feature, Plugins, Site};

const COMMON: &str = "
[blocks]
grass = {}
dirt = {}
sand = {}
log = {}
lava.kind = 'liquid'
leaves.kind = 'leaves'
reed.kind = 'plant'
[noise]
n.wavelength = 19
grit.wavelength = 1.3
[fields]
a = 'n(x, z)'
b = 'n(x + 99, z)'
less = 'a < b'
thin = '6 * a'
thick = '9 * b + 4'
broken = 'sqrt(a)'
huge = '1e30 * b'
low = '30 * a'
high = 'if(a > 0.2, 70, 25)'
tilted = '55 + 40 * b'
density = '45 + 25 * a + 60 * n(x, y, z) * (b > 0) + 30 * grit(x, y, z) * (a > 0.5) - y'
";
const CAVES: &str = "caves = 'n(x + 500, y, z) - 0.15 + grit(x, y, z) * (b > 0.4)'";
const UNUSED: &str = "
[builders]
a = { where = 'a', kind = 'plugin', fields = ['a', 'b'] }
b = { where = 'b', layers = [{ block = 'sand', depth = 'thin' }, { block = 'sand', depth = 'thick' }] }
c = { where = 'less', kind = 'bands', from = 'low', to = 'high', bands = [{ block = 'sand', depth = 'broken' }] }
d = { kind = 'bands', from = 'tilted', to = 'huge', bands = [{ block = 'sand' }] }";

const CONDITIONS: &[&str] = &["1", "1", "a", "b", "less"];
const DEPTHS: &[&str] = &["1", "3", "0", "2.5", "thin", "thick", "broken", "huge"];
const HEIGHTS: &[&str] = &["-99", "5", "40", "63", "999", "low", "high", "tilted"];
const SOILS: &[&str] = &["stone", "dirt", "grass", "sand"];
const BLOCKS: &[&str] = &["dirt", "grass", "sand", "stone", "log", "leaves", "reed", "air", "water"];

/// The floor, the ceiling and the sea. They put the edges of words, and of the world, among the caves and the sea.
const LEVELS: &[[i32; 3]] =
    &[[0, 95, 30], [-20, 107, 43], [-30, 80, 33], [0, 63, 200], [3, 47, -9], [-9, 60, 60], [40, 40, 0]];

pub struct Case {
    pub text: String,
    pub seed: u64,
    pub batch: [ChunkPos; 2],
}

impl fmt::Debug for Case {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} with seed {} of\n{}", self.batch, self.seed, self.text)
    }
}

/// A key with some of these `names`, or nothing.
fn list(key: &'static str, names: &'static [&str]) -> impl Strategy<Value = String> + use<> {
    prop_oneof![
        Just(String::new()),
        subsequence(names, 1..=names.len()).prop_map(move |some| format!(", {key} = {some:?}"))
    ]
}

fn layers() -> impl Strategy<Value = String> {
    let layer = (select(&BLOCKS[..6]), select(DEPTHS))
        .prop_map(|(block, depth)| format!("{{ block = '{block}', depth = '{depth}' }}"));
    vec(layer, 1..4).prop_map(|layers| layers.join(", "))
}

fn builder() -> impl Strategy<Value = String> {
    let work = prop_oneof![
        3 => (select(&["any", "air", "water"][..]), layers()).prop_map(|(under, layers)| format!("under = '{under}', layers = [{layers}]")),
        3 => (select(HEIGHTS), select(HEIGHTS), layers()).prop_map(|(from, to, bands)| format!("kind = 'bands', from = '{from}', to = '{to}', bands = [{bands}]")),
        1 => select(SOILS).prop_map(|block| format!("kind = 'ice', block = '{block}'")),
    ];
    (select(CONDITIONS), work).prop_map(|(condition, work)| format!("where = '{condition}', {work}"))
}

fn lake() -> impl Strategy<Value = String> {
    (select(&["lava", "water", "lava", "sand"][..]), select(HEIGHTS))
        .prop_map(|(block, level)| format!("block = '{block}', level = '{level}'"))
}

fn tree() -> impl Strategy<Value = String> {
    let shapes = &["round", "slender", "branching", "conifer", "flat", "palm", "weeping", "giant"][..];
    (select(shapes), 2..12, 1..4, select(&BLOCKS[2..5]), list("on", SOILS)).prop_map(|(shape, height, radius, trunk, on)| {
        format!("kind = 'tree', shape = '{shape}', height = [2, {height}], radius = [1, {radius}], trunk = '{trunk}', leaves = 'leaves', spacing = 7{on}")
    })
}

fn plant() -> impl Strategy<Value = String> {
    let habitat = select(&["land", "water", "cave_floor", "cave_roof"][..]);
    let neighbours =
        prop_oneof![2 => Just(String::new()), 1 => list("beside", BLOCKS), 1 => list("only_beside", BLOCKS)];
    (habitat, select(&["reed", "sand", "log"][..]), 1..9, list("on", SOILS), neighbours).prop_map(|(habitat, block, height, on, neighbours)| {
        format!("kind = 'plant', habitat = '{habitat}', block = ['reed', '{block}'], height = [1, {height}], spacing = 3{on}{neighbours}")
    })
}

fn template() -> impl Strategy<Value = String> {
    let layer = vec(select(&['a', 'b', '.'][..]), 6)
        .prop_map(|marks| format!("{} {}", String::from_iter(&marks[..3]), String::from_iter(&marks[3..])));
    let keys = subsequence(&[", sink = 2", ", foundation = 'log'", ", keep_clear = false"][..], 0..=2);
    (vec(layer, 1..5), select(BLOCKS), keys, 4..12).prop_map(|(layers, block, keys, spacing)| {
        format!(
            "kind = 'template', layers = {layers:?}, legend = {{ a = 'log', b = '{block}' }}, spacing = {spacing}{}",
            keys.concat()
        )
    })
}

fn feature() -> impl Strategy<Value = String> {
    let ore = (select(BLOCKS), 1..90, list("replaces", BLOCKS)).prop_map(|(block, size, replaces)| {
        format!("kind = 'ore', block = '{block}', size = {size}, y = [-30, 90], spacing = 5{replaces}")
    });
    let boulder = (select(SOILS), 1..4).prop_map(|(block, radius)| {
        format!("kind = 'boulder', block = '{block}', radius = [1, {radius}], spacing = 8")
    });
    let place = (select(CONDITIONS), select(&["1", "0.5", "a"][..]), list("biomes", &["first", "second", "last"]));
    (prop_oneof![ore, boulder, tree(), plant(), plant(), template()], place).prop_map(
        |(form, (condition, chance, biomes))| format!("{form}, where = '{condition}', chance = '{chance}'{biomes}"),
    )
}

fn sections(prefix: &str, all: &[String]) -> String {
    all.iter().enumerate().map(|(n, keys)| format!("{prefix}{n} = {{ {keys} }}\n")).collect()
}

pub fn case() -> impl Strategy<Value = Case> {
    let switches = [0.8, 0.7, 0.5, 0.15].map(proptest::bool::weighted);
    let parts = (vec(lake(), 0..=4), vec(builder(), 0..6), vec(feature(), 0..5));
    (select(LEVELS), switches, parts, 0..1000_u64, [-9999..9999, -9999..9999]).prop_map(
        |(levels, switches, parts, seed, [x, z])| {
            let ([min_y, max_y, sea], [has_caves, seals, drops, has_plugins], (lakes, builders, features)) =
                (levels, switches, parts);
            // The biomes have the builders in order, in reverse, and every second one.
            let first =
                Vec::from_iter((0..builders.len()).map(|n| format!("b{n}")).chain(has_plugins.then(|| "a".into())));
            let (second, last) = (Vec::from_iter(first.iter().rev()), Vec::from_iter(first.iter().step_by(2)));
            let [caves, plugin] =
                [(has_caves, CAVES), (has_plugins, "wall = { kind = 'plugin', spacing = 6, fields = ['b'] }")]
                    .map(|(is_wanted, text)| if is_wanted { text } else { "" });
            let [lakes, builders, features] =
                [("l", lakes), ("b", builders), ("f", features)].map(|(prefix, all)| sections(prefix, &all));
            let text = format!(
                "min_y = {min_y}\nmax_y = {max_y}\nsea_level = {sea}\nseal_caves = {seals}\ndrop_lone_blocks = {drops}\
             {COMMON}{caves}{UNUSED}\n{builders}[lakes]\n{lakes}[features]\n{plugin}\n{features}[biomes]\n\
             first = {{ where = 'a > 0.2', builders = {first:?} }}\nsecond = {{ where = 'b', builders = {second:?} }}\n\
             last.builders = {last:?}\n"
            );
            Case { text, seed, batch: [ChunkPos::new(x, z), ChunkPos::new(x + 1, z)] }
        },
    )
}

/// It uses all that a plug-in can see.
struct Wall;

impl Feature for Wall {
    fn reach(&self) -> u32 {
        2
    }

    fn sight(&self) -> u32 {
        1
    }

    fn place(&self, site: &mut Site<'_>) {
        let Some(ground) = site.surface() else { return };
        let height = site.terrain([1, -1]).len() as i32 + site.biome().index() as i32 + site.dice().between(0..=2);
        for dx in -3..=3 {
            site.replace([dx, 0], ground.y..ground.y + height, BlockId::STONE, |old| old != BlockId::WATER);
        }
        let depth = (9.0 * site.field("b").unwrap()) as i32;
        site.change([0, 2], |column| {
            let y = ground.y - depth + (9.0 * column.field("b").unwrap()) as i32 - column.biome().index() as i32;
            column.fill(y - 2..y, BlockId::AIR);
        });
    }
}

pub fn plugins() -> Plugins {
    let hollow = |column: &mut Column<'_>| {
        let y = column.runs().last().unwrap().y.start - (9.0 * column.field("a").unwrap()) as i32;
        column.fill(y - 3 - column.position().x.rem_euclid(2)..y - 2, BlockId::AIR);
    };
    Plugins::new().builder("a", "1", hollow).feature("wall", "1", Wall)
}
