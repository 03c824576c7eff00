//! What a provider tells its game.

use std::sync::Arc;

use super::ProviderError;
use crate::chunk::{Chunk, ChunkPos};

/// News from [`Provider::poll`](super::Provider::poll). A game that applies each in turn has exactly the chunks that
/// its viewers and requests hold, as they are now.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum ProviderEvent {
    /// A chunk that is held has arrived.
    Loaded(Arc<Chunk>),
    /// A chunk that was loaded has been edited, once or more. [`Chunk::changes_since`] and
    /// [`Chunk::entity_changes_since`] say how.
    Changed(Arc<Chunk>),
    /// A chunk that was loaded is no longer held.
    Unloaded(ChunkPos),
    /// A chunk that is held cannot be had. It is tried again by [`retry`](super::Provider::retry), by any call that
    /// would wait for it, and when it is held anew after everyone has let go of it.
    Failed(ChunkPos, ProviderError),
    /// Saving has failed. The edits stay in memory, and saving is tried again.
    SaveFailed(ProviderError),
}

/// A provider's state, for monitoring and for loading screens.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ProviderStatus {
    /// The chunks in memory.
    pub chunks: usize,
    /// The memory that they take, which is what the budget counts.
    pub bytes: usize,
    /// The chunks that are held, and have neither arrived nor failed yet.
    pub waiting: usize,
    /// The chunks with edits that are not yet on disk.
    pub unsaved: usize,
    /// How many chunks have been generated so far.
    pub generated: u64,
    /// How many have been read from the folder.
    pub read: u64,
}
