//! Sending a game's events a little at a time, so that a stream which nobody reads holds next to nothing.
//!
//! The events of a long cascade can be megabytes. They are kept in one cache for all streams, and a stream holds only
//! its place in them. They come out the same every time, so any that the cache drops are simply made again.

use std::sync::{Arc, LazyLock, Mutex};

use futures_util::stream::{self, Stream};
use lru::LruCache;
use prost::bytes::Bytes;
use tokio::sync::Semaphore;
use tonic::Status;

use super::encoded::{frame, guarded};
use super::render::{self, EventOptions};
use super::{parse, pb};
use crate::api::pb::stream_events_response::Item;
use crate::game::{Caller, GameState};
use crate::server::service::{Lane, Result, Step, StepKey, Update, Watcher, lock};

const CHUNK_BYTES: usize = 32 << 10;
/// How many chunks of one stream the transport may hold unsent.
const CHUNKS_IN_FLIGHT: usize = 2;
const MAX_CACHED_BYTES: usize = 32 << 20;

static CACHE: LazyLock<Mutex<Cache>> = LazyLock::new(|| Mutex::new(Cache { steps: LruCache::unbounded(), bytes: 0 }));

type Key = (StepKey, EventOptions);

/// A step's events as gRPC frames, and the game after them.
struct Encoded {
    frames: Vec<u8>,
    state: GameState,
}

impl Encoded {
    fn bytes(&self) -> usize {
        // The state keeps the game's setup alive, which long labels can make this large.
        self.frames.len() + (32 << 10)
    }
}

struct Cache {
    steps: LruCache<Key, Arc<Encoded>>,
    bytes: usize,
}

fn cached(key: &Key) -> Option<Arc<Encoded>> {
    lock(&CACHE).steps.get(key).cloned()
}

fn encode_into_cache(key: Key, step: Step) -> Result<Arc<Encoded>> {
    let mut frames = Vec::new();
    let state = encode(step, key.1, &mut frames)?;
    frames.shrink_to_fit();
    let (encoded, mut cache) = (Arc::new(Encoded { frames, state }), lock(&CACHE));
    cache.bytes += encoded.bytes();
    cache.bytes -= cache.steps.put(key, encoded.clone()).map_or(0, |replaced| replaced.bytes());
    while cache.bytes > MAX_CACHED_BYTES
        && let Some((_, oldest)) = cache.steps.pop_lru()
    {
        cache.bytes -= oldest.bytes();
    }
    Ok(encoded)
}

fn encode(step: Step, options: EventOptions, out: &mut Vec<u8>) -> Result<GameState> {
    let (events, state) = step.narrate(parse::wave_detail(options.wave_effects))?;
    for event in events {
        frame(&pb::StreamEventsResponse { item: Some(Item::Event(render::event(event, options))) }, out);
    }
    Ok(state)
}

struct Sender {
    watcher: Watcher,
    caller: Caller,
    options: EventOptions,
    /// A long step that is part of the way out, and how many of its bytes are.
    sending: Option<(Box<Step>, usize)>,
    in_flight: Arc<Semaphore>,
}

pub(super) fn frames(
    watcher: Watcher,
    caller: Caller,
    options: EventOptions,
) -> impl Stream<Item = Result<Bytes, Status>> {
    let in_flight = Arc::new(Semaphore::new(CHUNKS_IN_FLIGHT));
    stream::try_unfold(Box::new(Sender { watcher, caller, options, sending: None, in_flight }), |mut sender| async {
        let permit = sender.in_flight.clone().acquire_owned().await;
        Ok(sender.next_chunk().await?.map(|chunk| (guarded(chunk, permit), sender)))
    })
}

impl Sender {
    async fn next_chunk(&mut self) -> Result<Option<Vec<u8>>> {
        // Boxed, to keep an idle stream small.
        if let Some((step, sent)) = self.sending.take() {
            return Box::pin(self.chunk_of_long_step(step, sent)).await.map(Some);
        }
        let mut chunk = Vec::new();
        match self.watcher.next().await? {
            None => return Ok(None),
            Some(Update::Heartbeat) => {
                frame(&pb::StreamEventsResponse { item: Some(Item::Heartbeat(pb::Heartbeat {})) }, &mut chunk)
            }
            Some(Update::Event(step)) if step.is_quick() => self.add_quick_steps(step, &mut chunk)?,
            Some(Update::Event(step)) => chunk = Box::pin(self.chunk_of_long_step(step, 0)).await?,
        }
        Ok(Some(chunk))
    }

    /// Adds this step, and as many after it as are ready and fill half a chunk.
    fn add_quick_steps(&mut self, first: Box<Step>, chunk: &mut Vec<u8>) -> Result<()> {
        let mut next = Some(first);
        while let Some(step) = next {
            self.watcher.advance(encode(*step, self.options, chunk)?);
            // An error will still be there for the next chunk.
            next = self
                .watcher
                .ready_step()
                .ok()
                .flatten()
                .filter(|step| chunk.len() < CHUNK_BYTES / 2 && step.is_quick());
        }
        Ok(())
    }

    async fn chunk_of_long_step(&mut self, step: Box<Step>, sent: usize) -> Result<Vec<u8>> {
        let key = (step.key(), self.options);
        let encoded = match cached(&key) {
            Some(encoded) => encoded,
            None => {
                // Another stream may make it while this one waits its turn.
                let step = Step::clone(&step);
                Lane::Events
                    .run(&self.caller, |_| cached(&key).map_or_else(|| encode_into_cache(key, step), Ok))
                    .await??
            }
        };
        let end = encoded.frames.len().min(sent + CHUNK_BYTES);
        if end < encoded.frames.len() {
            self.sending = Some((step, end));
        } else {
            self.watcher.advance(encoded.state.clone());
        }
        Ok(encoded.frames[sent..end].to_vec())
    }
}
