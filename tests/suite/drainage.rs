//! `[drainage]`: rivers, their valleys and lakes.

use std::collections::BTreeSet;
use std::mem;
use std::ops::{ControlFlow, Range};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use terrane::{BlockPos, COORDINATE_LIMIT, ColumnPos, Generator, Grid};

use crate::support::{Blocks, chunks, generator, refusal, sample, square};

/// Rough land, none of which is far from the sea. So it has no closed basins.
const COASTS: &str = "
min_y = 0
max_y = 191
noise.n = { wavelength = 1700, octaves = 6 }
drainage.height = '82 + 120 * n(x, z)'
fields.density = 'river_ground - y'
";

/// A square of columns, x fastest.
struct Survey {
    side: usize,
    ground: Vec<f32>,
    level: Vec<f32>,
    in_channel: Vec<bool>,
}

impl Survey {
    fn new(generator: &Generator, [x, z]: [i32; 2], side: u32) -> Self {
        let field = |name| sample(generator, name, [x, 0, z], [side, 1, side]);
        let in_channel = field("river_falls").into_iter().map(|it| it > 0.0).collect();
        Self { side: side as usize, ground: field("river_ground"), level: field("river_level"), in_channel }
    }

    fn is_wet(&self, column: usize) -> bool {
        self.ground[column] <= self.level[column]
    }

    /// It is `None` at the edge.
    fn beside(&self, column: usize) -> Option<[usize; 4]> {
        let is_inner = [column % self.side, column / self.side].iter().all(|at| (1..self.side - 1).contains(at));
        is_inner.then(|| [column - 1, column + 1, column - self.side, column + self.side])
    }

    /// The water that has one level and a river in it, and from which no way leads down. Each is its level and size.
    fn dead_ends(&self) -> Vec<(f32, usize)> {
        let (mut is_met, mut dead_ends) = (vec![false; self.level.len()], Vec::new());
        for start in (0..self.level.len()).filter(|&it| self.in_channel[it] && self.level[it] > 63.0) {
            let (level, mut open, mut size, mut goes_on) = (self.level[start], vec![start], 0, false);
            while let Some(column) = open.pop() {
                if mem::replace(&mut is_met[column], true) {
                    continue;
                }
                size += 1;
                goes_on |= self.beside(column).is_none();
                for other in self.beside(column).into_iter().flatten().filter(|&it| self.is_wet(it)) {
                    goes_on |= self.level[other] < level || self.beside(other).is_none();
                    open.extend((self.level[other] == level).then_some(other));
                }
            }
            dead_ends.extend((size > 0 && !goes_on).then_some((level, size)));
        }
        dead_ends
    }
}

/// Each lies across the borders of provinces and districts.
fn surveys() -> impl Iterator<Item = (u64, Survey)> {
    let corners = [[-700, -700], [COORDINATE_LIMIT - 1400, -COORDINATE_LIMIT]];
    let seeds = (1..=8u64).map(|n| n.wrapping_mul(0x9e37_79b9_7f4a_7c15));
    let with_lakes = COASTS.replace("octaves = 6", "octaves = 6, gain = 0.6") + "drainage.erosion = 0.4";
    seeds
        .zip(corners.into_iter().cycle())
        .map(move |(seed, at)| (seed, Survey::new(&generator(&with_lakes, seed), at, 1400)))
}

#[test]
fn every_river_runs_down_to_the_sea_between_banks_and_lakes_are_level() {
    let (mut river, mut lake, mut falls) = (0, 0, BTreeSet::new());
    for (seed, it) in surveys() {
        assert_eq!(it.dead_ends(), [], "seed {seed}");
        for column in (0..it.level.len()).filter(|&column| it.is_wet(column) && it.level[column] > 63.0) {
            *(if it.in_channel[column] { &mut river } else { &mut lake }) += 1;
            let is_open = |&other: &usize| it.ground[other] <= it.level[column] && it.level[other] < it.level[column];
            for other in it.beside(column).into_iter().flatten().filter(is_open) {
                assert!(it.in_channel[column] && it.in_channel[other], "seed {seed} spills at column {column}");
                falls.insert((it.level[column] - it.level[other]) as i32);
            }
        }
        assert!((0..it.level.len()).all(|column| !it.in_channel[column] || it.is_wet(column)), "seed {seed}");
    }
    assert!(river > 50_000 && lake > 10_000 && falls.contains(&4), "{river}, {lake}, {falls:?}");
}

#[test]
fn streams_join_and_widen_with_their_catchment() {
    // A gutter along z = 1000, which falls to the sea in the west.
    let generator = generator("drainage.height = '60 + 0.02 * x + 0.1 * abs(z - 1000)'\nfields.density = '-y'", 3);
    let across = |x| {
        let field = |name| sample(&generator, name, [x, 0, 900], [1, 1, 200]).into_iter();
        (field("river_flow").fold(0.0, f32::max), field("river_distance").filter(|&it| it == 0.0).count())
    };
    let sum = |xs: Range<i32>| xs.step_by(20).map(across).fold((0.0, 0), |a, b| (a.0 + b.0, a.1 + b.1));
    let (lower, upper) = (sum(300..700), sum(1700..2100));
    assert!(upper.0 > 0.0 && lower.0 > 2.0 * upper.0 && lower.1 > upper.1, "{lower:?}, {upper:?}");
}

#[test]
fn water_meets_air_only_at_a_fall_and_any_order_gives_the_same_chunks() {
    let with_caves = format!("{COASTS}noise.c.wavelength = 24\nfields.caves = 'c(x, y, z) - 0.3'");
    let [first, second] = [(); 2].map(|()| generator(&with_caves, 5));
    let river = first.locate_river(300_000.0, ColumnPos::new(2048, 2048)).unwrap().unwrap();
    let at = |name| sample(&first, name, [river.x, 0, river.z], [1; 3])[0];
    assert!(at("river_flow") >= 300_000.0 && at("river_distance") == 0.0);

    let area = square(river.x, river.z, 96);
    for (position, chunk) in chunks(&first, area).into_iter().rev() {
        assert!(second.chunk(position).unwrap() == chunk);
    }
    let blocks = Blocks::of(&first, area);
    assert!(blocks.of_name("water").count() > 1000);
    for water in blocks.of_name("water") {
        for [dx, dz] in [[1, 0], [-1, 0], [0, 1], [0, -1]] {
            let mut down =
                (0..).map(|depth| blocks.name_at(water, [dx, -depth, dz])).skip_while(|&it| it == Some("air"));
            let is_open = blocks.name_at(water, [dx, 0, dz]) == Some("air");
            assert!(!is_open || down.next() == Some(Some("water")), "water at {water} runs onto dry land");
        }
    }
}

#[test]
#[cfg(feature = "cli")]
#[ignore = "needs Luanti's server"]
fn in_luanti_waterfalls_run_and_no_water_leaves_its_bed() {
    use std::fs;

    use crate::shell::Shell;

    let text = format!("{COASTS}drainage.width = 2");
    let generator = generator(&text, 5);
    let (survey, flows) =
        (Survey::new(&generator, [0, 0], 1024), sample(&generator, "river_flow", [0; 3], [1024, 1, 1024]));
    let falls = (1..flows.len())
        .filter(|&it| survey.in_channel[it] && survey.in_channel[it - 1] && survey.level[it] != survey.level[it - 1]);
    let widest = falls.clone().max_by_key(|&it| flows[it] as u32).unwrap();
    let highest = falls.max_by_key(|&it| (survey.level[it] - survey.level[it - 1]).abs() as u32).unwrap();
    for fall in [widest, highest] {
        let (shell, place) =
            (Shell::new(), format!("w.toml --seed 5 --center {},{} --radius 48", fall % 1024, fall / 1024));
        fs::write(shell.path("w.toml"), &text).unwrap();
        shell.json(&format!("export {place} --format luanti --out save"));
        let grid = shell.json(&format!("export {place} --format npy --out blocks.npy"));
        fs::write(shell.path("expected.json"), grid.to_string()).unwrap();
        let found = shell.reader("stir_luanti.py");
        assert!(found["running"].as_f64() > Some(0.0) && found["astray"] == 0.0, "{place}: {found}");
    }
}

#[test]
fn a_stream_goes_down_a_cliff_in_many_falls() {
    let cliff = "drainage.height = '60 + 0.01 * x + clamp(3 * (x - 600), 0, 120) + 0.1 * abs(z - 1000)'";
    let it = Survey::new(&generator(&format!("{cliff}\nfields.density = '-y'"), 3), [500, 800], 400);
    let pairs = (1..it.level.len()).filter(|&n| n % it.side > 0 && it.in_channel[n] && it.in_channel[n - 1]);
    assert_eq!(pairs.map(|n| (it.level[n] - it.level[n - 1]).abs() as i32).max(), Some(9));
}

#[test]
fn land_without_a_sea_drains_to_closed_lakes() {
    let bowl = COASTS.replace("82 + 120", "100 + 0.03 * (abs(x - 1000) + abs(z - 1000)) + 10");
    let ends = Survey::new(&generator(&bowl, 4), [500, 500], 1000).dead_ends();
    assert!(!ends.is_empty() && ends.iter().all(|&(_, size)| size > 900), "{ends:?}");
}

#[test]
fn a_height_that_is_flat_or_no_number_does_no_harm() {
    for (height, top) in [("80", 78..=80), ("10", 9..=9), ("sqrt(-1)", -1..=-1), ("1e30 * x", 127..=127)] {
        let text = format!("min_y = 0\nmax_y = 127\ndrainage.height = '{height}'\nfields.density = 'river_ground - y'");
        let found = generator(&text, 1).height(ColumnPos::new(1500, 1500)).unwrap();
        assert!(top.contains(&found.unwrap_or(-1)), "{height} gives {found:?}");
    }
}

#[test]
fn rain_decides_where_streams_rise() {
    let wet_columns = |rain: &str| {
        let survey = Survey::new(&generator(&format!("{COASTS}drainage.rain = '{rain}'"), 1), [0, 0], 1024);
        survey.in_channel.into_iter().filter(|&it| it).count()
    };
    let counts = ["0", "1", "4"].map(wet_columns);
    assert!(counts[0] == 0 && 0 < counts[1] && 2 * counts[1] < counts[2], "{counts:?}");
}

#[test]
fn rivers_cannot_decide_their_own_land() {
    for (text, message) in [
        ("drainage.height = 'h'\nfields.h = 'river_level + 1'", "cycle: h → river_level → h"),
        ("drainage = { height = 70, rain = 'slope(river_ground)' }", "`rain` decides the rivers"),
        ("drainage.height = 'y'", "cannot depend on `y`"),
        ("drainage.height = 70\nfields.river_flow = 1", "`river_flow` is a field that `[drainage]` gives"),
        ("drainage.rain = 1", "height"),
    ] {
        let refused = refusal(&format!("{text}\nfields.density = '-y'"));
        assert!(refused.contains(message), "{refused}");
    }
}

/// The planner keeps only so many districts, and would plan each anew for every plane of a part that was wider.
#[test]
fn a_sparse_grid_is_sampled_in_narrow_parts_with_the_values_of_its_columns() {
    let (generator, parts) = (generator(COASTS, 1), AtomicUsize::new(0));
    let (grid, mut values) = (Grid::with_step(BlockPos::new(-5000, 0, 0), [10, 1, 5], 1024).unwrap(), [0.0; 50]);
    let count = |_| {
        parts.fetch_add(1, Relaxed);
        ControlFlow::Continue(())
    };
    generator.fields(&["river_ground"]).unwrap().sample_with(grid, &mut values, count).unwrap();
    assert_eq!(parts.into_inner(), 3 * 2);
    for (n, value) in (0..).zip(values) {
        assert_eq!(sample(&generator, "river_ground", [n % 10 * 1024 - 5000, 0, n / 10 * 1024], [1; 3]), [value]);
    }
}
