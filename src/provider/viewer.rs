//! Viewers, which keep the chunks around them loaded.

use std::fmt;
use std::sync::Arc;

use super::rectangle::Rectangle;
use super::shared::Shared;
use super::tracker::Ticket;
use crate::chunk::{ChunkPos, ColumnPos, RangeError};

/// A player or camera, from [`Provider::viewer`](super::Provider::viewer). It holds the square of chunks around it
/// until it is dropped, and they are loaded nearest first.
///
/// As it moves, the square's trailing edges lag by up to two chunks. So pacing over a border causes no work. No method
/// waits.
#[must_use = "a viewer holds its chunks only until it is dropped"]
pub struct Viewer {
    shared: Arc<Shared>,
    ticket: Ticket,
    center: ChunkPos,
    distance: u32,
    held: Rectangle,
}

impl Viewer {
    /// The greatest distance, in chunks. A viewer then holds 66,049 of them.
    pub const MOST_DISTANCE: u32 = 128;

    pub(super) fn new(shared: Arc<Shared>, position: ColumnPos, distance: u32) -> Result<Self, RangeError> {
        position.check()?;
        check_distance(distance)?;
        let center = position.chunk();
        let ticket = shared.want(|tracker| tracker.add(center, distance, 0));
        Ok(Self { shared, ticket, center, distance, held: Rectangle::around(center, distance) })
    }

    /// Moves it, by a step or across the world. Work for chunks that it leaves behind is dropped. Within one chunk
    /// this does nothing, so it can be called on every tick. After an error the viewer stays where it was.
    pub fn move_to(&mut self, position: ColumnPos) -> Result<(), RangeError> {
        position.check()?;
        self.relocate(position.chunk(), self.distance);
        Ok(())
    }

    /// Changes how many chunks it sees in each direction, from 0 to [`MOST_DISTANCE`](Self::MOST_DISTANCE).
    pub fn set_distance(&mut self, distance: u32) -> Result<(), RangeError> {
        check_distance(distance)?;
        self.relocate(self.center, distance);
        Ok(())
    }

    /// The chunk that it is in.
    pub fn center_chunk(&self) -> ChunkPos {
        self.center
    }

    /// How many chunks it sees in each direction.
    pub fn distance(&self) -> u32 {
        self.distance
    }

    /// The chunks that it holds, whether or not they have arrived. Events do not name viewers, so this is how a server
    /// knows which players to send a chunk to.
    pub fn chunks(&self) -> impl Iterator<Item = ChunkPos> + use<> {
        self.held.chunks()
    }

    /// Whether `chunk` is among those.
    pub fn holds(&self, chunk: ChunkPos) -> bool {
        self.held.contains(chunk)
    }

    fn relocate(&mut self, center: ChunkPos, distance: u32) {
        if (center, distance) != (self.center, self.distance) {
            (self.center, self.distance) = (center, distance);
            self.held = self.shared.want(|tracker| {
                tracker.relocate(self.ticket, center, distance);
                tracker.held(self.ticket)
            });
        }
    }
}

fn check_distance(distance: u32) -> Result<(), RangeError> {
    RangeError::check("distance in chunks", distance, 0..=Viewer::MOST_DISTANCE.into())
}

impl Drop for Viewer {
    fn drop(&mut self) {
        self.shared.lock().remove(self.ticket);
    }
}

impl fmt::Debug for Viewer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Viewer").field("center", &self.center).field("distance", &self.distance).finish_non_exhaustive()
    }
}
