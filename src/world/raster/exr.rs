//! OpenEXR files.

use exr::meta::MetaData;
use exr::prelude::{FlatSamples, ReadChannels, ReadLayers, read};

use super::picture::{Elevation, Numbers, Picture, Stream, stream};

/// Every channel is decoded, so a render with dozens of passes would take too much memory.
const MOST_CHANNELS: usize = 8;

fn not_exr(error: exr::error::Error) -> String {
    match error {
        exr::error::Error::NotSupported(what) => format!("this kind of EXR file is not supported ({what})"),
        error => format!("it is not a whole EXR file ({error})"),
    }
}

pub fn size(file: Stream<'_>) -> Result<[usize; 2], String> {
    match &MetaData::read_from_buffered(file, false).map_err(not_exr)?.headers[..] {
        [only] if only.channels.list.len() <= MOST_CHANNELS => Ok([only.layer_size.0, only.layer_size.1]),
        _ => Err(format!("it has several parts, or over {MOST_CHANNELS} channels; save the heights alone")),
    }
}

pub fn decode(bytes: &[u8]) -> Result<Picture, String> {
    let reader = read().no_deep_data().largest_resolution_level().all_channels().first_valid_layer().all_attributes();
    let layer = reader.from_buffered(stream(bytes)).map_err(not_exr)?.layer_data;
    let (mut names, mut channels) = (Vec::new(), Vec::new());
    for channel in layer.channel_data.list.into_iter().filter(|channel| !channel.name.eq("A")) {
        names.push(channel.name.to_string());
        channels.push(match channel.sample_data {
            FlatSamples::F32(all) => all,
            other => other.values_as_f32().collect(),
        });
    }
    // Channels are sorted by their names.
    let (count, numbers) = match (&names[..], &channels[..]) {
        ([_], _) => (1, channels.swap_remove(0)),
        (_, [blue, green, red]) if names == ["B", "G", "R"] => {
            let is_height = |other: &Vec<f32>| other == red || other.iter().all(|&value| value == 0.0);
            if is_height(green) && is_height(blue) {
                (1, channels.swap_remove(2))
            } else {
                (3, red.iter().zip(green).zip(blue).flat_map(|((&red, &green), &blue)| [red, green, blue]).collect())
            }
        }
        _ => return Err(format!("it has the channels {}; save the heights alone", names.join(", "))),
    };
    Picture::new([layer.size.0, layer.size.1], count, Numbers::F32(numbers), Some(Elevation::METRES))
}
