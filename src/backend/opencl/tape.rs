//! Writes a tape as the bodies of its kernels. The value of operation 7 is `v7`.

use std::cmp::Reverse;
use std::ops::Range;

use super::plan::Kernel;
use super::pruning;
use crate::field::{Id, Lookup, Op, Program, Tape};
use crate::noise::{Basis, Fractal, Measure};

/// Each noise that is summed octave by octave takes long to build, and keeps a section's sums in registers.
const MOST_PARTIALS: usize = 3;

pub struct TapeWriter<'a> {
    pub program: &'a Program,
    pub tape: &'a Tape,
    /// The stage number of each of the tape's lattices.
    pub lattices: Vec<usize>,
    /// How many of its last outputs are masks.
    pub masks: usize,
}

pub fn float(value: f32) -> String {
    format!("as_float({:#010x}u)", value.to_bits())
}

impl TapeWriter<'_> {
    pub fn body(&self, kernel: Kernel) -> Vec<String> {
        match kernel {
            Kernel::Columns => self.columns(),
            Kernel::Blocks => self.blocks(),
            Kernel::Flat => {
                self.ops(0..self.tape.per_column.end).chain(self.values("{0, at.stage->size[1]}")).collect()
            }
        }
    }

    fn columns(&self) -> Vec<String> {
        let store = |(n, id): (usize, Id)| format!("*kept(at, scratch, {n}) = as_uint(v{});", id.0);
        self.ops(0..self.tape.per_column.end)
            .chain(self.tape.kept_per_column().into_iter().enumerate().map(store))
            .collect()
    }

    fn blocks(&self) -> Vec<String> {
        let load = |(n, id): (usize, Id)| format!("float v{} = as_float(*kept(at, scratch, {n}));", id.0);
        let mut lines = Vec::from_iter(self.ops(0..self.tape.per_column.start));
        lines.extend(self.tape.kept_per_column().into_iter().enumerate().map(load));
        let lookups = self.tape.per_block.clone().filter(|&index| matches!(self.tape.ops[index], Op::Lookup(_)));
        lines.extend(lookups.map(|index| format!("Rungs rungs{index} = NO_RUNGS;")));
        lines.extend(if self.masks == 0 {
            self.values("section_from(at, SECTION * get_global_id(1))")
        } else {
            self.record()
        });
        lines
    }

    /// A work item computes this `section` of a column.
    fn values(&self, section: &str) -> Vec<String> {
        let store = |(n, id): (usize, &Id)| format!("*output(at, scratch, {n}) = as_uint(v{});", id.0);
        let mut lines = vec![format!("Section section = {section};"), "EACH_LAYER_OF(section) {".into()];
        lines.extend(self.ops(self.tape.per_block.clone()).chain(self.tape.outputs.iter().enumerate().map(store)));
        lines.push("}".into());
        lines
    }

    /// A work item computes one word of each mask, a section at a time. It bounds the operations there, and adds octaves
    /// to noises until the bounds decide the masks or can get no closer. Only then does it go through the layers.
    fn record(&self) -> Vec<String> {
        let (tape, (values, masks)) = (self.tape, self.tape.outputs.split_at(self.tape.outputs.len() - self.masks));
        let each_mask = |line: fn(usize, u32) -> String| masks.iter().enumerate().map(move |(n, id)| line(n, id.0));
        let partials = self.partials();
        let refine = |&index: &usize| {
            let Op::Noise { call, .. } = tape.ops[index] else { unreachable!("only noises are partial") };
            format!(
                "is_closer |= needs{index} && refine(&partial{index}, {}, at, plan, section);",
                self.noise_arguments(call, false)
            )
        };
        let guarded = |index: usize| match tape.ops[index] {
            // Any value within the bounds gives the same masks.
            _ if partials.contains(&index) => {
                format!("float v{index} = needs{index} ? partial_value(&partial{index}, at) : b{index}.lo;")
            }
            Op::Noise { .. } | Op::Lookup(_) => {
                format!("float v{index} = needs{index} ? {} : b{index}.lo;", self.op(index))
            }
            _ => format!("float v{index} = {};", self.op(index)),
        };
        let is_any_open = Vec::from_iter(each_mask(|_, id| format!("is_open(b{id})"))).join(" || ");

        let mut lines = Vec::from_iter(each_mask(|n, _| format!("uint bits{n} = 0;")));
        lines.push("EACH_SECTION_OF_WORD {".into());
        lines.extend(partials.iter().map(|index| format!("Partial partial{index} = NO_OCTAVES;")));
        lines.push("for (bool is_closer = true; is_closer;) {".into());
        lines.extend(pruning::bounds(tape, masks, &partials, float).chain(pruning::needs(tape, masks)));
        lines.push("is_closer = false;".into());
        lines.extend(partials.iter().map(refine).chain(["if (is_closer) continue;".into()]));
        lines.extend(each_mask(|n, id| format!("bits{n} |= mask_bits(section, b{id});")));
        lines.push(format!("if ({is_any_open}) EACH_LAYER_OF(section) {{"));
        lines.extend(
            tape.per_block.clone().map(guarded).chain(each_mask(|n, id| format!("bits{n} |= mask_bit(at, v{id});"))),
        );
        lines.push("}}}".into());
        lines.extend(each_mask(|n, _| format!("store_mask(at, scratch, {n}, bits{n});")));
        lines.extend(values.iter().enumerate().map(|(n, id)| format!("store_value(at, scratch, {n}, v{});", id.0)));
        lines
    }

    /// The noises that are summed octave by octave, for a whole section: those with most, of the ones that can be.
    fn partials(&self) -> Vec<usize> {
        let octaves = |index: usize| {
            let Op::Noise { call, warp: [None, None, None], .. } = self.tape.ops[index] else { return None };
            let Fractal { basis, octaves, .. } = &self.program.fractals[call];
            (self.masks > 0 && matches!(basis, Basis::Simplex3d | Basis::Perlin3d)).then_some(octaves.len())
        };
        let mut noises = Vec::from_iter(self.tape.per_block.clone().filter(|&index| octaves(index).is_some()));
        noises.sort_by_key(|&index| Reverse(octaves(index)));
        noises.truncate(MOST_PARTIALS);
        noises
    }

    /// A noise's `Basis`, its `Fractal` and its octaves.
    fn noise_arguments(&self, call: usize, warped: bool) -> String {
        let first: usize = self.program.fractals[..call].iter().map(|fractal| fractal.octaves.len()).sum();
        format!("{}, octaves + {first}", describe(&self.program.fractals[call], warped))
    }

    fn ops(&self, range: Range<usize>) -> impl Iterator<Item = String> {
        range.map(|index| format!("float v{index} = {};", self.op(index)))
    }

    fn op(&self, index: usize) -> String {
        match self.tape.ops[index] {
            Op::Constant(bits) => float(f32::from_bits(bits)),
            Op::Axis(axis) => format!("(float)at.block.s{axis}"),
            Op::Wrapped { axis, period } => format!("op_wrapped(at.block.s{axis}, {period})"),
            Op::Unary(op, a) => format!("op_{op:?}(v{})", a.0).to_lowercase(),
            Op::Binary(op, a, b) => format!("op_{op:?}(v{}, v{})", a.0, b.0).to_lowercase(),
            Op::If(condition, yes, no) => format!("op_if(v{}, v{}, v{})", condition.0, yes.0, no.0),
            Op::Noise { call, warp, slope } => {
                let value = |id: Option<Id>| id.map_or("0.0f".into(), |id| format!("v{}", id.0));
                let arguments = self.noise_arguments(call, warp.iter().any(Option::is_some));
                let (warp, slope) =
                    (warp.map(value).join(", "), slope.map_or([None; 2], |ids| ids.map(Some)).map(value).join(", "));
                format!("sum_octaves({arguments}, at.block, (float3)({warp}), (float2)({slope}))")
            }
            Op::Input(input) => {
                format!("input(at, plan, {})", self.tape.inputs().take_while(|&n| n != input).count())
            }
            Op::Lookup(Lookup { lattice, output, offset: [x, z] }) => {
                let (stage, lattice) = (self.lattices[lattice], &self.tape.lattices[lattice]);
                let (across, up) = (lattice.cell.across > 1, lattice.cell.up > 1);
                let arguments = format!("at, plan, scratch, {stage}, {output}, (int2)({x}, {z}), {across}");
                if lattice.solid {
                    format!("climb({arguments}, {up}, &rungs{index})")
                } else {
                    format!("spread({arguments}, 0)")
                }
            }
        }
    }
}

/// A `Basis` and a `Fractal` of `kernels/fractal.cl`.
fn describe(fractal: &Fractal, warped: bool) -> String {
    let (basis, measure) = match fractal.basis {
        Basis::Simplex2d => ("SIMPLEX_2D", None),
        Basis::Simplex3d => ("SIMPLEX_3D", None),
        Basis::Perlin2d => ("PERLIN_2D", None),
        Basis::Perlin3d => ("PERLIN_3D", None),
        Basis::Cellular2d(measure) => ("CELLULAR_2D", Some(measure)),
        Basis::Cellular3d(measure) => ("CELLULAR_3D", Some(measure)),
        Basis::Damped => ("DAMPED", None),
        Basis::Gullies => ("GULLIES", None),
    };
    let kind = format!("{:?}, {:?}", measure.unwrap_or(Measure::Distance), fractal.fold).to_uppercase();
    let kind = kind.replace("OFFSET", "OFFSET_");
    let periods = fractal.basis.periods();
    let lengths = periods.map(|period| float(period.length)).join(", ");
    let strides = periods.map(|period| format!("{:#x}u", period.stride)).join(", ");
    format!(
        "{basis}, (Fractal){{{kind}, {}, {}, {warped}, {}, {{{lengths}}}, {{{strides}}}}}",
        float(fractal.strength),
        fractal.octaves.len(),
        fractal.repeats
    )
}
