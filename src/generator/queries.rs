//! Questions about a world that need no chunks. They are answered on the CPU, which starts at once.

use super::handle::Generator;
use crate::backend::{NEVER_FAILS, Sampler, host_sampler, on_cpu};
use crate::chunk::{BiomeId, BlockPos, COORDINATE_LIMIT, ColumnPos, Grid, RangeError};
use crate::terrain::Surface;

/// Searches look at squares that double from the first of these radii to the last.
const SEARCH_RADII: std::ops::RangeInclusive<u32> = 7..=17;

/// Columns along the side of each square, when looking for a biome and for a spawn.
const BIOME_SEARCH: u32 = 256;
const SPAWN_SEARCH: u32 = 32;

/// The columns of each square that are built, when looking for a cave.
const CAVE_SEARCH: usize = 500;

/// A wide square only shows where a biome is likely. So many of its best columns are looked at closely.
const CLOSE_LOOKS: usize = 64;

/// A river is looked for in so many squares, of which the last reaches 8,192 blocks.
const RIVER_SQUARES: usize = 7;

/// How many blocks inside a biome or a coast a find should lie.
const INSET: u32 = 24;

/// Squares of `side` columns around `center`, each twice as wide as the last, with their radii.
fn widening(center: ColumnPos, side: u32) -> impl Iterator<Item = (Grid, i32)> {
    SEARCH_RADII.map(move |power| {
        let radius = 1 << power;
        let [x, z] = [center.x, center.z]
            .map(|middle| (middle - radius).clamp(-COORDINATE_LIMIT, COORDINATE_LIMIT - 2 * radius));
        let grid = Grid::with_step(BlockPos::new(x, 0, z), [side, 1, side], 2 * radius as u32 / side);
        (grid.expect("it was moved within the limit"), radius)
    })
}

fn squared_distance(a: ColumnPos, b: ColumnPos) -> i64 {
    i64::from(a.x - b.x).pow(2) + i64::from(a.z - b.z).pow(2)
}

/// The columns of a square `grid` that are `wanted`, best first: those with wanted columns [`INSET`] away on all sides,
/// and then the nearer to `center`. Each says whether it is of the first sort.
fn ranked(grid: Grid, wanted: &[bool], center: ColumnPos) -> Vec<(ColumnPos, bool)> {
    let (side, inset) = (grid.size()[0] as usize, INSET.div_ceil(grid.step()) as usize);
    let is_inner = |index: usize| {
        [index % side, index / side].iter().all(|at| (inset..side - inset).contains(at))
            && [inset, inset * side].iter().all(|offset| wanted[index - offset] && wanted[index + offset])
    };
    let mut found: Vec<_> =
        (0..wanted.len()).filter(|&n| wanted[n]).map(|n| (grid.position_of(n).column(), is_inner(n))).collect();
    found.sort_by_key(|&(column, inner)| (!inner, squared_distance(column, center)));
    found
}

fn values_over(sampler: &dyn Sampler, grid: Grid) -> Vec<f32> {
    let ([xs, ys, zs], mut values) = (grid.coordinates(), vec![0.0; grid.count() as usize]);
    sampler.values([&xs, &ys, &zs], &mut values).expect(NEVER_FAILS);
    values
}

impl Generator {
    /// A column's highest ground, with its builders and caves but without features. It is `None` over a void.
    ///
    /// ```
    /// use terrane::{BlockId, ColumnPos, Generator, Seed, World};
    ///
    /// let generator = Generator::new(&World::parse("fields.density = '50 - y'")?, Seed::new(0))?;
    /// let seabed = generator.surface(ColumnPos::new(3, 4))?.unwrap();
    /// assert_eq!((seabed.y, seabed.cover), (49, BlockId::WATER));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn surface(&self, column: ColumnPos) -> Result<Option<Surface>, RangeError> {
        column.check()?;
        Ok(self.compiled.surface(column))
    }

    /// The height of a column's [`surface`](Self::surface).
    pub fn height(&self, column: ColumnPos) -> Result<Option<i32>, RangeError> {
        Ok(self.surface(column)?.map(|surface| surface.y))
    }

    /// A column's biome.
    pub fn biome(&self, column: ColumnPos) -> Result<BiomeId, RangeError> {
        let sampler = self.answers.biome.get_or_init(|| on_cpu(self.compiled.biome_program(1)));
        Ok(BiomeId(values_over(&**sampler, Grid::new(column.at(0), [1; 3])?)[0] as u8))
    }

    /// The biome at a block: a cave biome if one is there, and otherwise its column's.
    pub fn biome_at(&self, block: BlockPos) -> Result<BiomeId, RangeError> {
        block.column().check()?;
        Ok(self.compiled.biome_at(block))
    }

    /// The height up to which a column has water where it has no rock. It is the sea's unless the world sets another.
    pub fn water_level(&self, column: ColumnPos) -> Result<i32, RangeError> {
        column.check()?;
        Ok(self.compiled.water_level(column))
    }

    /// A block of the cave biome `biome` near `center`: if the search meets one, the air on the floor of a cave, and
    /// otherwise any. It is `None` if there is none, and for a biome of the surface.
    pub fn locate_underground(&self, biome: BiomeId, center: ColumnPos) -> Result<Option<BlockPos>, RangeError> {
        center.check()?;
        let rules = &self.compiled.rules;
        let Some(rule) = rules.cave_biomes.iter().find(|rule| rule.biome == biome) else { return Ok(None) };
        let mut any = None;
        for (grid, _) in widening(center, BIOME_SEARCH) {
            let sampler =
                on_cpu(self.compiled.terrain.rough_program(&rules.graph, &[rule.condition], &[], grid.step()));
            let wanted = Vec::from_iter(values_over(&*sampler, grid).into_iter().map(|value| value > 0.0));
            let columns = ranked(grid, &wanted, center);
            // Columns that are side by side are mostly alike.
            for (column, _) in columns.iter().step_by(columns.len().div_ceil(CAVE_SEARCH).max(1)) {
                match self.compiled.find_underground(*column, biome) {
                    Some((y, true)) => return Ok(Some(column.at(y))),
                    found => any = any.or(found.map(|(y, _)| column.at(y))),
                }
            }
        }
        Ok(any)
    }

    /// A column of `biome` near `center`, or `None` if the search, which thins as it widens to 131,072 blocks, meets
    /// none. It prefers the inside of a patch to its fringe.
    pub fn locate(&self, biome: BiomeId, center: ColumnPos) -> Result<Option<ColumnPos>, RangeError> {
        center.check()?;
        if biome.index() >= self.compiled.rules.biome_rules.len() {
            return Ok(self.locate_underground(biome, center)?.map(BlockPos::column));
        }
        let mut fringe = None;
        for (grid, radius) in widening(center, BIOME_SEARCH) {
            let seen = values_over(&*on_cpu(self.compiled.biome_program(grid.step())), grid);
            let wanted = Vec::from_iter(seen.into_iter().map(|id| id == f32::from(biome.0)));
            let likely = ranked(grid, &wanted, center);
            match likely.iter().take(CLOSE_LOOKS).find(|(column, _)| self.biome(*column) == Ok(biome)) {
                // A column in a corner of the square may be further off than one just outside it.
                Some(&(column, true)) if squared_distance(column, center) <= i64::from(radius).pow(2) => {
                    return Ok(Some(column));
                }
                // A thin biome such as a river has no inside at this spacing, nor at any wider one.
                Some(_) if fringe.is_some_and(|(_, seen_at)| radius >= 4 * seen_at) => break,
                Some(&(column, _)) => fringe = fringe.or(Some((column, radius))),
                None => {}
            }
        }
        Ok(fringe.map(|(column, _)| column))
    }

    /// A column in one of the rivers of the world's `[drainage]`, near `center`, that drains at least `flow` columns. It is
    /// `None` if the search, which thins as it widens to 8,192 blocks, meets none.
    pub fn locate_river(&self, flow: f32, center: ColumnPos) -> Result<Option<ColumnPos>, RangeError> {
        center.check()?;
        let rules = &self.compiled.rules;
        let Some(drainage) = &rules.drainage else { return Ok(None) };
        let sampler = on_cpu(self.compiled.terrain.program(&rules.graph, &[drainage.channel_flow], &[]));
        Ok(widening(center, BIOME_SEARCH).take(RIVER_SQUARES).find_map(|(grid, _)| {
            let flows = values_over(&*sampler, grid).into_iter().enumerate();
            let rivers = flows.filter(|&(_, own)| own > 0.0 && own >= flow).map(|(n, _)| grid.position_of(n).column());
            rivers.min_by_key(|&column| squared_distance(column, center))
        }))
    }

    /// A place near the origin for a player's feet: on dry ground, with nothing but air above, and if possible neither
    /// on a coast nor in a cave's mouth. It is `None` if the search, which thins as it widens to 131,072 blocks, finds
    /// no such place.
    pub fn spawn(&self) -> Option<BlockPos> {
        *self.answers.spawn.get_or_init(|| self.find_spawn(ColumnPos::new(0, 0)))
    }

    pub(crate) fn find_spawn(&self, origin: ColumnPos) -> Option<BlockPos> {
        let far = host_sampler(self.compiled.far_program(1));
        let (heights, mut fringe, mut in_mouth) = (self.compiled.heights(), None, None);
        for (grid, _) in widening(origin, SPAWN_SEARCH) {
            let [xs, _, zs] = grid.coordinates();
            let dry = self.compiled.far_columns(&far([&xs, &heights, &zs]), |column| column.dry_land().is_some());
            let columns = ranked(grid, &dry, origin);
            let stand = |&(column, inland): &(ColumnPos, bool)| {
                Some((column.at(self.compiled.open_ground(column)?.y + 1), inland))
            };
            match columns.iter().filter(|(column, _)| !self.is_cave_mouth(*column)).find_map(stand) {
                Some((feet, true)) => return Some(feet),
                Some((feet, false)) => fringe = fringe.or(Some(feet)),
                None => in_mouth = in_mouth.or_else(|| Some(columns.iter().find_map(stand)?.0)),
            }
        }
        fringe.or(in_mouth)
    }

    fn is_cave_mouth(&self, column: ColumnPos) -> bool {
        self.compiled.surface(column).is_some_and(|top| self.compiled.carved_heights(column).contains(&(top.y + 1)))
    }
}
