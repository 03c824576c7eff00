//! Writes a program as OpenCL C, around the sources in `kernels/`.
//!
//! Nothing that a user typed reaches the text: values are named by their place on the tape, and numbers are written as
//! bit patterns, which no compiler can round.

use super::plan::{self, Header, Tap};
use super::table::{self, Workload};
use crate::chunk::BlockId;
use crate::field::{Id, Lookup, Op, Program, Tape};
use crate::noise::{Basis, FRACTION_BITS, Fractal, Measure, Octave, cellular, erosion, lattice, perlin, simplex};
use crate::terrain::fast::{RecordLayout, WHOLE_ZERO};

const LIBRARY: [&str; 10] = [
    include_str!("../../../kernels/op.cl"),
    include_str!("../../../kernels/lattice.cl"),
    include_str!("../../../kernels/simplex.cl"),
    include_str!("../../../kernels/perlin.cl"),
    include_str!("../../../kernels/cellular.cl"),
    include_str!("../../../kernels/erosion.cl"),
    include_str!("../../../kernels/fractal.cl"),
    include_str!("../../../kernels/stage.cl"),
    include_str!("../../../kernels/record.cl"),
    include_str!("../../../kernels/column.cl"),
];

/// The library's constants come from their Rust twins, so the two cannot drift apart.
const WORDS: [(&str, u32); 9] = [
    ("STRIDE_X", lattice::STRIDES[0]),
    ("STRIDE_Y", lattice::STRIDES[1]),
    ("STRIDE_Z", lattice::STRIDES[2]),
    ("HASH_MULTIPLIER", lattice::HASH_MULTIPLIER),
    ("FRACTION_BITS", FRACTION_BITS),
    ("WHOLE_ZERO", WHOLE_ZERO.to_bits()),
    ("AIR", BlockId::AIR.0 as u32),
    ("STONE", BlockId::STONE.0 as u32),
    ("WATER", BlockId::WATER.0 as u32),
];
const FLOATS: [(&str, f32); 14] = [
    ("QUANTUM", 1.0 / (1 << FRACTION_BITS) as f32),
    ("ROW_SPACING", simplex::ROW_SPACING),
    ("SIXTH", 1.0 / 6.0),
    ("EIGHTEENTH", 1.0 / 18.0),
    ("SIMPLEX_REACH_2D", simplex::REACH_2D),
    ("SIMPLEX_REACH_3D", simplex::REACH_3D),
    ("SIMPLEX_SCALE_2D", simplex::SCALE_2D),
    ("SIMPLEX_SCALE_3D", simplex::SCALE_3D),
    ("PERLIN_SCALE_2D", perlin::SCALE_2D),
    ("PERLIN_SCALE_3D", perlin::SCALE_3D),
    ("SCATTER", cellular::SCATTER),
    ("DAMPING_SCALE", erosion::DAMPING_SCALE),
    ("PATCH_REACH", erosion::PATCH_REACH),
    ("LEAST_SLOPE", erosion::LEAST_SLOPE),
];

pub struct Source {
    pub text: String,
    /// The kernels' names, in the order in which they run.
    pub kernels: Vec<String>,
}

pub fn generate(workload @ Workload { program, columns }: &Workload) -> Source {
    let RecordLayout { values, masks, run_words, .. } = workload.layout(0);
    let layout =
        format!("enum {{ RECORD_VALUES = {values}, RECORD_MASKS = {masks}, RECORD_RUN_WORDS = {run_words} }};\n");
    let types = typedefs(&[Octave::typedef, Header::typedef, Tap::typedef]) + &typedefs(&table::TYPEDEFS);
    let text = [defines(&WORDS, &FLOATS), layout, types, LIBRARY.concat()].concat();
    let mut source = Source { text, kernels: Vec::new() };
    let stage = source.add_stage(program, &program.tape, masks);
    if columns.is_some() {
        source.add_kernel("build".into(), stage, ["build_column(at, plan, scratch);".into()].into_iter());
    }
    source
}

fn typedefs(twins: &[fn() -> String]) -> String {
    twins.iter().map(|typedef| typedef()).collect()
}

fn defines(words: &[(&str, u32)], floats: &[(&str, f32)]) -> String {
    let words = words.iter().map(|(name, value)| format!("#define {name} {value:#x}u\n"));
    words.chain(floats.iter().map(|(name, value)| format!("#define {name} {}\n", float(*value)))).collect()
}

fn float(value: f32) -> String {
    format!("as_float({:#010x}u)", value.to_bits())
}

impl Source {
    /// The `kernels` in `text`, which has these constants and types, the operations and hashes, and `kernels/brick.cl`.
    pub fn for_bricks(
        words: &[(&str, u32)],
        floats: &[(&str, f32)],
        twins: &[fn() -> String],
        text: &str,
        kernels: &[&str],
    ) -> Self {
        let ([operations, hashes, ..], brick) = (LIBRARY, include_str!("../../../kernels/brick.cl"));
        let text = [&defines(&WORDS, &[]), &defines(words, floats), &typedefs(twins), operations, hashes, brick, text]
            .concat();
        Self { text, kernels: kernels.iter().map(|&name| name.into()).collect() }
    }

    /// Adds the kernels of a tape's lattices and then its own, and returns its stage's number.
    fn add_stage(&mut self, program: &Program, tape: &Tape, masks: usize) -> usize {
        let lattices = tape.lattices.iter().map(|lattice| self.add_stage(program, &lattice.tape, 0)).collect();
        let (stage, number) = (TapeWriter { program, tape, lattices, has_masks: masks > 0 }, self.kernels.len() / 2);
        let kept = tape.kept_per_column();
        let stores = kept.iter().enumerate().map(|(n, id)| format!("*kept(at, scratch, {n}) = as_uint(v{});", id.0));
        let loads =
            kept.iter().enumerate().map(|(n, id)| format!("float v{} = as_float(*kept(at, scratch, {n}));", id.0));
        let columns: Vec<_> = stage.ops(tape.per_column.clone()).chain(stores).collect();
        let blocks = loads.chain(if masks == 0 { stage.write_values() } else { stage.write_record(masks) }).collect();
        for (name, body) in [(format!("columns_{number}"), columns), (format!("blocks_{number}"), blocks)] {
            self.add_kernel(name, number, stage.ops(0..tape.per_column.start).chain(body));
        }
        number
    }

    /// Adds a kernel whose work items each have a column of a stage.
    fn add_kernel(&mut self, name: String, stage: usize, body: impl Iterator<Item = String>) {
        let start = ["Place at;".into(), format!("if (!find_column(&at, plan, {stage})) return;")];
        let lines: Vec<_> = start.into_iter().chain(body).collect();
        self.text += &format!("\nkernel void {name}(PARAMETERS) {{\n    {}\n}}\n", lines.join("\n    "));
        self.kernels.push(name);
    }
}

struct TapeWriter<'a> {
    program: &'a Program,
    tape: &'a Tape,
    /// The stage number of each of the tape's lattices.
    lattices: Vec<usize>,
    has_masks: bool,
}

impl TapeWriter<'_> {
    /// A work item computes one block.
    fn write_values(&self) -> Vec<String> {
        let stores = self
            .tape
            .outputs
            .iter()
            .enumerate()
            .map(|(n, id)| format!("*output(at, scratch, {n}) = as_uint(v{});", id.0));
        let start = "find_layer(&at, plan, get_global_id(1));".into();
        [start].into_iter().chain(self.ops(self.tape.per_block.clone())).chain(stores).collect()
    }

    /// A work item computes one word of each mask. `kernels/record.cl` knows where that goes.
    fn write_record(&self, masks: usize) -> Vec<String> {
        let (values, masks) = self.tape.outputs.split_at(self.tape.outputs.len() - masks);
        let mut lines = vec!["uint bits[RECORD_MASKS] = {0};".into()];
        for (index, call) in self.tape.per_block.clone().filter_map(|index| Some((index, self.by_word(index)?))) {
            lines.push(format!("float word_of_v{index}[32];"));
            lines.push(format!("sum_word({}, HEIGHTS_OF_WORD, word_of_v{index});", self.noise_arguments(call, false)));
        }
        lines.push("EACH_LAYER_OF_WORD {".into());
        lines.extend(self.ops(self.tape.per_block.clone()));
        lines.extend(masks.iter().enumerate().map(|(n, id)| format!("bits[{n}] |= mask_bit(at, v{});", id.0)));
        lines.extend(["}".into(), "store_masks(at, scratch, bits);".into()]);
        lines.extend(values.iter().enumerate().map(|(n, id)| format!("store_value(at, scratch, {n}, v{});", id.0)));
        lines
    }

    /// The call, if an operation is a noise that is computed for a whole word of layers before they are gone through.
    fn by_word(&self, index: usize) -> Option<usize> {
        let Op::Noise { call, warp: [None, None, None], .. } = self.tape.ops[index] else { return None };
        let is_short = matches!(self.program.fractals[call].basis, Basis::Simplex3d | Basis::Perlin3d);
        (self.has_masks && is_short && self.tape.per_block.contains(&index)).then_some(call)
    }

    /// The arguments that `sum_octaves` and `sum_word` start with.
    fn noise_arguments(&self, call: usize, warped: bool) -> String {
        let first: usize = self.program.fractals[..call].iter().map(|fractal| fractal.octaves.len()).sum();
        format!("{}, octaves + {first}, at.block", describe(&self.program.fractals[call], warped))
    }

    fn ops(&self, range: std::ops::Range<usize>) -> impl Iterator<Item = String> {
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
            Op::Noise { .. } if self.by_word(index).is_some() => format!("word_of_v{index}[at.index.y & 31]"),
            Op::Noise { call, warp, slope } => {
                let value = |id: Option<Id>| id.map_or("0.0f".into(), |id| format!("v{}", id.0));
                let arguments = self.noise_arguments(call, warp.iter().any(Option::is_some));
                let (warp, slope) =
                    (warp.map(value).join(", "), slope.map_or([None; 2], |ids| ids.map(Some)).map(value).join(", "));
                format!("sum_octaves({arguments}, (float3)({warp}), (float2)({slope}))")
            }
            Op::Input(input) => {
                format!("input(at, plan, {})", plan::inputs(self.tape).take_while(|&n| n != input).count())
            }
            Op::Lookup(Lookup { lattice, output, offset: [x, z] }) => {
                let (stage, lattice) = (self.lattices[lattice], &self.tape.lattices[lattice]);
                let (layer, across, up) =
                    (if lattice.solid { "at.index.y" } else { "0" }, lattice.cell.across > 1, lattice.cell.up > 1);
                format!("look_up(at, plan, scratch, {stage}, {output}, (int2)({x}, {z}), {layer}, {across}, {up})")
            }
        }
    }
}

/// A `Fractal` of `kernels/fractal.cl`.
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
    let kind = format!("{basis}, {:?}, {:?}", measure.unwrap_or(Measure::Distance), fractal.fold).to_uppercase();
    let kind = kind.replace("OFFSET", "OFFSET_");
    let periods = fractal.basis.periods();
    let lengths = periods.map(|period| float(period.length)).join(", ");
    let strides = periods.map(|period| format!("{:#x}u", period.stride)).join(", ");
    format!(
        "(Fractal){{{kind}, {}, {}, {warped}, {}, {{{lengths}}}, {{{strides}}}}}",
        float(fractal.strength),
        fractal.octaves.len(),
        fractal.repeats
    )
}

#[cfg(test)]
mod tests {
    use crate::{Generator, Seed, World};

    #[test]
    fn no_name_comment_or_text_of_a_world_file_reaches_a_kernel() {
        let source = |word: &str| {
            let text = format!(
                "description = '{word} */ }} #define float'
                noise.n{word}.wavelength = 9
                fields = {{ f{word} = 'n{word}(x, z)', density = 'f{word} - y # {word}' }}
                blocks.b{word} = '#123'
                builders.t{word} = {{ layers = [{{ block = 'b{word}', depth = 'f{word}' }}] }}
                biomes.m{word}.builders = ['t{word}']"
            );
            let generator = Generator::new(&World::parse(&text).unwrap(), Seed::new(0)).unwrap();
            super::generate(&super::Workload::of_terrain(&generator.compiled)).text
        };
        assert_eq!(source("one"), source("get_global_id"));
    }
}
