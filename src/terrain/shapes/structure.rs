//! Where a structure stands, and the strokes that it has in each column.

use std::ops::Range;

use super::bounds::Bounds;
use super::furnishings::Furnishings;
use super::levelling::{FURTHEST_MOVE, level};
use super::loot::filled;
use super::scatter::Try;
use crate::chunk::{BlockId, BlockPos, ColumnPos};
use crate::rules::{
    BlockSet, Cell, Choice, DEEPEST_UNDERPINNING, Habitat, Layout, Pin, Rules, Stamp, Stroke, Template, Turn,
};
use crate::terrain::dice::Dice;
use crate::terrain::plugins::Land;
use crate::terrain::surface::Surface;

/// The ground that is left over a structure that is buried.
const COVER: i32 = 3;

/// The waterline of a structure that is not in water.
const DRY: i32 = i32::MIN;

/// One structure of a template.
pub struct Placed<'a> {
    template: &'a Template,
    stamp: &'a Stamp,
    turn: Turn,
    /// Where the layout's first column is.
    origin: ColumnPos,
    /// The height of its lowest layer.
    base: i32,
    /// The height of the first block above the water that it stands in.
    waterline: i32,
    missing_layers: Vec<i32>,
    /// What each block's own dice are seeded with, beside its position.
    key: u64,
    /// The box around its blocks.
    pub bounds: Bounds,
    /// The same with any foundation and levelled ground.
    pub plot: Bounds,
}

impl Template {
    /// How many columns from its root it can change.
    pub(super) fn reach(&self) -> i32 {
        let furthest = |Layout { size, filled, .. }: &Layout| {
            [0, 2].map(|n| (size[n] / 2 - filled[n].start).max(filled[n].end - 1 - size[n] / 2)).into_iter().max()
        };
        let own = self
            .pin
            .map_or_else(|| self.stamps.all().filter_map(|it| furthest(&it.layout)).max(), |_| Some(self.widest() / 2));
        own.unwrap_or(0).max(0) + self.soft_edge.unwrap_or(0)
    }

    /// Where its one try is, if it is pinned.
    pub(super) fn pinned_root(&self) -> Option<ColumnPos> {
        self.pin.map(|Pin { corner, .. }| ColumnPos::new(corner.x + self.widest() / 2, corner.z + self.widest() / 2))
    }

    /// The structure of a try that goes ahead, if the ground there suits it. `key` stands for the seed and the feature.
    pub fn place(&self, mut it: Try, key: u64, land: &mut impl Land, rules: &Rules) -> Option<Placed<'_>> {
        let quarters = self.turns.quarters.unwrap_or_else(|| it.dice.between(0..=3) as u8);
        let turn = Turn { quarters, is_mirrored: self.turns.is_mirrored.unwrap_or_else(|| it.dice.chance(0.5)) };
        let stamp = self.stamps.draw(|| it.dice.unit());
        let Layout { size: [width, _, depth], filled, layer_chances, .. } = &*stamp.layout;
        let missing_layers =
            layer_chances.iter().filter(|layer| !it.dice.chance(layer.1)).map(|layer| layer.0).collect();

        let (middle, far_corner) = (turn.apply([width / 2, depth / 2]), turn.apply([width - 1, depth - 1]));
        let origin = match self.pin {
            Some(Pin { corner, .. }) => {
                ColumnPos::new(corner.x - far_corner[0].min(0), corner.z - far_corner[1].min(0))
            }
            None => ColumnPos::new(it.root.x - middle[0], it.root.z - middle[1]),
        };
        let ends =
            [[filled[0].start, filled[2].start], [filled[0].end - 1, filled[2].end - 1]].map(|end| turn.apply(end));
        let [x, z] = [(0, origin.x), (1, origin.z)]
            .map(|(n, from)| from + ends[0][n].min(ends[1][n])..from + ends[0][n].max(ends[1][n]) + 1);

        it.root = ColumnPos::new(origin.x + middle[0], origin.z + middle[1]);
        let (base, waterline) = self.stand(stamp, [&x, &z], &mut it, land, rules).filter(|_| !filled[1].is_empty())?;
        let bounds = Bounds { x, y: base + filled[1].start..base + filled[1].end, z };
        let plot = self.plot(&bounds, base, base + stamp.sink);
        Some(Placed { template: self, stamp, turn, origin, base, waterline, missing_layers, key, bounds, plot })
    }

    /// The height of the lowest layer of a structure that has these x and z, and its waterline.
    fn stand(
        &self,
        stamp: &Stamp,
        [xs, zs]: [&Range<i32>; 2],
        it: &mut Try,
        land: &mut impl Land,
        rules: &Rules,
    ) -> Option<(i32, i32)> {
        let (footing, height) = (&self.footing, stamp.layout.filled[1].end);
        let waterline = if footing.habitat == Habitat::Water { land.water_level(it.root) + 1 } else { DRY };
        let corners = [xs.start, xs.end - 1].map(|x| [zs.start, zs.end - 1].map(|z| ColumnPos::new(x, z)));
        let mut corners = corners.into_iter().flatten();
        let ground = match (self.pin, footing.habitat) {
            (Some(pin), _) => {
                let ground = land.surface(it.root);
                let base = pin.y.or(ground.map(|ground| ground.y + 1 - stamp.sink))?;
                let is_in_water = ground.is_some_and(|bed| bed.cover == BlockId::WATER && base + height > bed.y + 1);
                return Some((base, if is_in_water { waterline } else { DRY }));
            }
            (None, Habitat::Buried) => {
                let lowest = corners.chain([it.root]).map(|column| Some(land.surface(column)?.y)).min()??;
                let heights =
                    (rules.min_y + 1).max(*footing.y.start())..=(lowest + 1 - COVER - height).min(*footing.y.end());
                let y = (!heights.is_empty()).then(|| it.dice.between(heights))?;
                return footing.suits(it.root.at(y), lowest, land).then_some((y, DRY));
            }
            (None, Habitat::Water) => land.surface(it.root).filter(|bed| {
                let is_covered = bed.cover == BlockId::WATER && bed.y + 1 - stamp.sink + height <= waterline;
                is_covered && self.on.accepts(bed.block) && footing.suits(it.root.at(bed.y + 1), bed.y, land)
            })?,
            (None, _) => footing.ground(it, land, rules).filter(|(ground, _)| ground.bears(&self.on))?.0,
        };
        let is_like = |corner: Surface, most| corner.cover == ground.cover && (corner.y - ground.y).abs() <= most;
        let is_even =
            self.uneven.is_none_or(|most| corners.all(|at| land.surface(at).is_some_and(|it| is_like(it, most))));
        is_even.then_some((ground.y + 1 - stamp.sink, waterline))
    }

    /// `floor` is the height of the first layer above the ground.
    fn plot(&self, Bounds { x, y, z }: &Bounds, base: i32, floor: i32) -> Bounds {
        let y = base - self.foundation.map_or(0, |_| DEEPEST_UNDERPINNING)..y.end;
        let Some(edge) = self.soft_edge else { return Bounds { x: x.clone(), y, z: z.clone() } };
        let [x, z] = [x, z].map(|span| span.start - edge..span.end + edge);
        Bounds { x, y: y.start.min(floor - FURTHEST_MOVE)..y.end.max(floor + FURTHEST_MOVE + 1), z }
    }
}

impl Placed<'_> {
    /// The strokes that level a column, if the structure does so. They come before its own, and have no offset.
    pub fn levelling(&self, column: ColumnPos, land: &mut impl Land, strokes: &mut Vec<Stroke<'_>>) {
        if let Some(edge) = self.template.soft_edge {
            level(column, &self.bounds, edge, self.base + self.stamp.sink - 1, land, strokes);
        }
    }

    /// Adds its strokes in a column, which have no offset, and the entities of the blocks that they paint.
    pub fn strokes(
        &self,
        column: ColumnPos,
        rules: &Rules,
        strokes: &mut Vec<Stroke<'_>>,
        furnishings: &mut Furnishings,
    ) {
        let (layout, own @ [x, z]) =
            (&self.stamp.layout, self.turn.undo([column.x - self.origin.x, column.z - self.origin.z]));
        let pieces = layout.column(own);
        for piece in pieces {
            let (cell, layers) =
                (&self.stamp.cells[usize::from(piece.entry)], piece.layers.start.into()..piece.layers.end.into());
            let over = if cell.yields { BlockSet::Soft } else { BlockSet::Any };
            let holds_things = cell.entity.is_some()
                || cell.loot.is_some()
                || layout.entities.range([x, z, layers.start]..[x, z, layers.end]).next().is_some();
            // Blocks that are all alike are painted together.
            let step = if holds_things || cell.choices.all().len() > 1 { 1 } else { layers.len() };
            for layer in layers.step_by(step) {
                let y = self.height(layer)..self.height(layer + step as i32);
                let at = column.at(y.start);
                let Some(choice) = self.choice(cell, at).filter(|_| !y.is_empty()) else { continue };
                let (shore, [wet, dry]) =
                    (self.waterline.clamp(y.start, y.end), [choice.wet, choice.dry].map(|it| it[self.turn.index()]));
                let parts = [(y.start..shore, wet), (shore..y.end, dry)].into_iter().filter(|part| !part.0.is_empty());
                strokes.extend(parts.map(|(y, block)| Stroke::Span { offset: [0, 0], y, block, over }));
                if !cell.yields {
                    furnishings.clear_out(column, y);
                }
                if holds_things && choice.keeps_entity {
                    let entity = layout.entities.get(&[x, z, layer]).or(cell.entity.as_ref());
                    let entity = filled(entity, cell.loot.as_ref(), &rules.loot, self.dice(at, !self.key));
                    entity
                        .into_iter()
                        .for_each(|entity| furnishings.add(at, if at.y < shore { wet } else { dry }, entity));
                }
            }
        }
        let is_borne = pieces
            .first()
            .is_some_and(|it| it.layers.start == 0 && self.stamp.cells[usize::from(it.entry)].needs_foundation);
        strokes.extend(self.template.foundation.filter(|_| is_borne).map(|block| Stroke::Underpin {
            offset: [0, 0],
            y: self.base,
            block,
        }));
    }

    /// Where a layer is, or would be if it were not left out.
    fn height(&self, layer: i32) -> i32 {
        self.base + layer - self.missing_layers.partition_point(|&missing| missing < layer) as i32
    }

    fn dice(&self, BlockPos { x, y, z }: BlockPos, key: u64) -> Dice {
        Dice::new(key ^ Dice::new(key, [y, 0]).long(), [x, z])
    }

    fn choice<'a>(&self, cell: &'a Cell, at: BlockPos) -> Option<&'a Choice> {
        let ([dx, dz], dy) = (self.turn.apply([cell.partner[0], cell.partner[2]]), cell.partner[1]);
        cell.choices.draw(|| self.dice(BlockPos::new(at.x + dx, at.y + dy, at.z + dz), self.key).unit()).as_ref()
    }
}
