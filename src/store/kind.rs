//! The two kinds of region file.

use crate::chunk::RegionPos;

#[derive(Clone, Copy)]
pub(crate) enum RegionKind {
    /// Chunks that a game has changed. They cannot be made again.
    Edits,
    /// Chunks as they were generated.
    Generated,
}

impl RegionKind {
    /// In the order in which a reader looks.
    pub const ALL: [Self; 2] = [Self::Edits, Self::Generated];

    /// Whether its files end in a copy of their index, so that one bad byte cannot cost a whole region.
    pub(super) fn has_spare_index(self) -> bool {
        matches!(self, Self::Edits)
    }

    pub(super) fn folder(self) -> &'static str {
        match self {
            Self::Edits => "edits",
            Self::Generated => "regions",
        }
    }

    pub(super) fn file_name(self, RegionPos { x, z }: RegionPos) -> String {
        match self {
            Self::Edits => format!("{x}.{z}.edits"),
            Self::Generated => format!("{x}.{z}.region"),
        }
    }

    /// The region whose file has this name.
    pub(super) fn region_of(self, name: &str) -> Option<RegionPos> {
        let mut numbers = name.split('.').map(|part| part.parse().ok());
        Some(RegionPos::new(numbers.next()??, numbers.next()??)).filter(|&it| it.exists() && self.file_name(it) == name)
    }
}
