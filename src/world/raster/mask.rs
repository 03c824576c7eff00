//! Painted masks: which of some listed colours each pixel has.

use glam::Vec3;

use super::picture::Picture;
use crate::rules::Color;

/// What a pixel is that is more than half transparent. No listed colour has this place.
pub const UNPAINTED: u8 = u8::MAX;

/// A pixel this near to a listed colour was painted with it, and has only been through a lossy format.
const CLOSE: f32 = 48.0;

/// How far from a blended pixel the two colours that it lies between are looked for.
const EDGE_WIDTH: usize = 2;

/// More colours than this meet at a pixel only in a photograph, where trying every pair would take minutes.
const MOST_SIDES: usize = 4;

/// The place among `colors` of each pixel's.
pub fn classify(picture: &Picture, colors: &[Color]) -> Vec<u8> {
    let colors = Vec::from_iter(colors.iter().map(|color| Vec3::from(color.map(f32::from))));
    let color_of = |pixel: usize| {
        let [red, green, blue, opacity] =
            picture.pixel(pixel).map(|it| f32::from((it * 255.0 / picture.numbers.white() + 0.5) as u8));
        (opacity > 127.0).then_some(Vec3::new(red, green, blue))
    };
    let nearest = |color: Vec3| {
        let distances = colors.iter().map(|listed| listed.distance_squared(color)).zip(0..=u8::MAX);
        distances.min_by(|a, b| a.0.total_cmp(&b.0)).expect("a colour is listed").1
    };
    // For each colour of 24 bits that has been met, one more than its nearest one's place.
    let mut known = vec![0; 1 << 24];
    let mut remembered = |color: Vec3| {
        let known = &mut known[color.to_array().iter().fold(0, |index, &channel| index << 8 | channel as usize)];
        if *known == 0 {
            *known = nearest(color) + 1;
        }
        *known - 1
    };
    let first = Vec::from_iter((0..picture.pixels()).map(|pixel| color_of(pixel).map_or(UNPAINTED, &mut remembered)));

    let ([width, height], mut around) = (picture.size, Vec::new());
    let miss = |pixel: usize| Some(color_of(pixel)?.distance(colors[usize::from(first[pixel])]));
    let span = |middle: usize, size: usize| middle.saturating_sub(EDGE_WIDTH)..size.min(middle + EDGE_WIDTH + 1);
    let settle = |pixel: usize| {
        let Some((color, own_miss)) = color_of(pixel).zip(miss(pixel)).filter(|&(_, miss)| miss > 0.0) else {
            return first[pixel];
        };
        // Between red and blue lies purple. If that is listed too, an antialiased edge would be a stripe of it.
        let near = span(pixel / width, height).flat_map(|z| span(pixel % width, width).map(move |x| z * width + x));
        around.clear();
        for other in near.filter(|&other| first[other] != first[pixel]) {
            if around.len() < MOST_SIDES
                && !around.contains(&first[other])
                && miss(other).is_some_and(|miss| miss < CLOSE)
            {
                around.push(first[other]);
            }
        }
        let pairs = around.iter().enumerate().flat_map(|(n, &a)| around[..n].iter().map(move |&b| [a, b]));
        let blends = pairs.map(|pair| {
            let [a, b] = pair.map(|place| colors[usize::from(place)]);
            let share = ((color - a).dot(b - a) / a.distance_squared(b)).clamp(0.0, 1.0);
            (color.distance(a + (b - a) * share), pair[usize::from(share > 0.5)])
        });
        let best = blends.filter(|blend| 2.0 * blend.0 < own_miss).min_by(|a, b| a.0.total_cmp(&b.0));
        best.map_or(first[pixel], |blend| blend.1)
    };
    (0..picture.pixels()).map(settle).collect()
}
