//! Ores and boulders.

use super::blob::Blob;
use super::plots::Bounds;
use super::{Feature, Site};
use crate::world::{Boulder, Ore};

/// The most that a blob of ore is stretched along one axis.
const STRETCH: f32 = 1.35;

pub struct Vein {
    ore: Ore,
    /// That of a ball with the ore's size.
    radius: f32,
}

impl Vein {
    pub fn new(ore: &Ore) -> Self {
        // Newton's method, since the standard library's cube root differs between platforms.
        let cube = ore.size as f32 * (0.75 / std::f32::consts::PI);
        let radius = (0..24).fold(16.0, |root: f32, _| (2.0 * root + cube / (root * root)) / 3.0);
        Self { ore: ore.clone(), radius }
    }
}

impl Feature for Vein {
    fn reach(&self) -> u32 {
        (self.radius * STRETCH + 0.5) as u32
    }

    fn place(&self, site: &mut Site<'_>) {
        let dice = site.dice();
        // The mean of two throws is likeliest in the middle of the range.
        let y = (dice.between(self.ore.y.clone()) + dice.between(self.ore.y.clone())) as f32 / 2.0;
        let middle = [dice.real(-0.5, 0.5), dice.real(-0.5, 0.5)];
        let stretch = [dice.real(1.0 / STRETCH, STRETCH), dice.real(1.0 / STRETCH, STRETCH)];
        let half_height = self.radius / (stretch[0] * stretch[1]);
        let radius = stretch.map(|stretch| self.radius * stretch);
        let blob =
            Blob { middle, y: y + dice.real(-0.25, 0.25), radius, up: half_height, down: half_height, roughness: 0.0 };
        blob.paint(site, self.ore.block, |old| self.ore.replaces.accepts(old));
    }
}

impl Feature for Boulder {
    fn reach(&self) -> u32 {
        *self.radius.end() as u32 + 1
    }

    fn place(&self, site: &mut Site<'_>) {
        let Some(ground) = site.footing(&self.on) else { return };
        let size = site.dice().between(self.radius.clone());
        if site.trespasses(&Bounds::around(site.root(), size + 1, ground.y - size..ground.y + size + 2)) {
            return;
        }
        for _ in 0..2 {
            let dice = site.dice();
            let middle = [dice.real(-0.7, 0.7), dice.real(-0.7, 0.7)];
            let lump =
                Blob::ball(middle, ground.y as f32 + dice.real(0.0, 0.8), size as f32 + dice.real(0.1, 0.7), 0.3);
            lump.paint(site, self.block, site.yielding());
        }
    }
}
