//! Seeded random fields that use the whole language.

use rand_pcg::Pcg32;
use rand_pcg::rand_core::Rng;

/// Every kind and fractal of noise, and whether it has a 3D form.
pub const NOISES: [(&str, bool); 17] = [
    ("kind = 'simplex'", true),
    ("fractal = 'ridged', gain = 0.7", true),
    ("fractal = 'billow', weights = [1, 0, 2, 0.5, 3], lacunarity = 1.7", true),
    ("kind = 'perlin'", true),
    ("kind = 'cellular'", true),
    ("kind = 'cellular', measure = 'border'", true),
    ("kind = 'cellular', measure = 'value'", true),
    ("fractal = 'damped', strength = 1.5", false),
    ("kind = 'gullies', follows = 'c'", false),
    ("kind = 'cellular', measure = 'offset_x'", true),
    ("kind = 'cellular', measure = 'offset_y'", true),
    ("kind = 'cellular', measure = 'offset_z', period = 100", true),
    ("period = [256, 33, 65536]", true),
    ("kind = 'perlin', period = 77", true),
    ("kind = 'cellular', measure = 'value', period = 1", true),
    ("fractal = 'damped', period = 512", false),
    ("kind = 'gullies', follows = 'c', period = 300", false),
];

struct Writer {
    dice: Pcg32,
    /// How many fields there are to use so far.
    earlier: usize,
}

/// The settings of some noises, and `count` expressions for the fields `f0` and on.
pub fn fields(seed: u64, count: usize) -> (String, Vec<String>) {
    let mut writer = Writer { dice: Pcg32::new(seed, 0), earlier: 0 };
    let (solid, flat) = (NOISES[writer.below(4)].0, NOISES[writer.below(NOISES.len())].0);
    let settings = format!(
        "noise.solid = {{ wavelength = [90, 30, 60], octaves = 5, {solid} }}
         noise.flat = {{ wavelength = 50, octaves = 5, {flat} }}"
    );
    let expressions = (0..count).map(|earlier| {
        writer.earlier = earlier;
        writer.expression(4, 2)
    });
    (settings, expressions.collect())
}

/// The settings of a simplex and a Perlin noise, and grids to sample them on.
pub fn grids(seed: u64) -> (String, [[Vec<i32>; 3]; 3]) {
    let mut writer = Writer { dice: Pcg32::new(seed, 1), earlier: 0 };
    let wavelength = [(); 3].map(|()| writer.pick(&["9", "16", "31.7", "64", "150", "4000"])).join(", ");
    let fractal = writer.pick(&["fbm", "fbm", "ridged", "billow"]);
    let noise = |kind| {
        format!(
            "noise.{kind} = {{ kind = '{kind}', wavelength = [{wavelength}], octaves = 3, fractal = '{fractal}' }}\n"
        )
    };
    let mut axis = |counts: &[i32]| {
        let (count, step) = (counts[writer.below(counts.len())], [1, 1, 1, 2, 5][writer.below(5)]);
        super::line(writer.below(1_999_000_000) as i32 - 1_000_000_000, count, step)
    };
    let grids = [(); 3].map(|()| [axis(&[3, 8, 16, 33, 100]), axis(&[1, 8, 17, 70]), axis(&[1, 4, 9, 16])]);
    (noise("simplex") + &noise("perlin"), grids)
}

impl Writer {
    fn below(&mut self, bound: usize) -> usize {
        self.dice.next_u32() as usize % bound
    }

    fn pick(&mut self, choices: &[&str]) -> String {
        choices[self.below(choices.len())].into()
    }

    /// `lattices` is how many more may nest here.
    fn expression(&mut self, depth: u32, lattices: u32) -> String {
        if depth == 0 {
            return match self.below(8) {
                0 if self.earlier > 0 && lattices == 2 => format!("f{}", self.below(self.earlier)),
                0..=2 => self.pick(&["0", "1", "0.3", "-0.5", "2", "40", "1e-30"]),
                3 => self.pick(&["y", "y / 50", "x / 100", "z / 100", "a"]),
                _ => self.pick(&["flat(x, z)", "solid(x, y, z)", "solid(x + 5, 3, z)", "solid(0, y, 0)"]),
            };
        }
        let form = match self.below(10) {
            0..=3 => self.pick(&["(@ + @)", "(@ - @)", "(@ * @)", "(@ / @)", "min(@, @)", "max(@, @)"]),
            4 => self.pick(&["(@ < @)", "(@ >= @)", "(@ == @)", "(@ != @)", "(@ and @)", "(@ or @)", "(not @)"]),
            5 => self.pick(&["-@", "abs(@)", "floor(@)", "sqrt(@)", "terrace(@, 0.25, 0.4)"]),
            6 => self.pick(&["if(@, @, @)", "if(y < 20, @, @)", "clamp(@, -0.2, @)", "lerp(@, @, @)"]),
            7 => self.pick(&[
                "smoothstep(-1, 30, @)",
                "spline(@, -1: @, 0: 0.5, 0.4: @, 9: 2)",
                "solid(x + (@ + 0 * y), y, z - (a + @))",
            ]),
            _ if lattices == 0 => "@".into(),
            _ => self.pick(&[
                "interpolate(#, 4, 8)",
                "interpolate(#, 2)",
                "interpolate(#, 1, 16)",
                "slope(#)",
                "slope(#, 4)",
            ]),
        };
        let parts = form.chars().map(|part| match part {
            '@' => self.expression(depth - 1, lattices),
            '#' => self.expression(depth - 1, lattices - 1),
            other => other.into(),
        });
        parts.collect()
    }
}
