//! Passing a process's stderr to its log, as part of the game that it was last asked about.

use std::future::poll_fn;
use std::pin::Pin;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::{Context, Poll, ready};

use tokio::io::{AsyncRead, ReadBuf};
use tokio::process::ChildStderr;

use super::Log;

const CHUNK_BYTES: usize = 8192;

#[derive(Clone)]
pub(super) struct Stderr(Arc<Mutex<State>>);

struct State {
    pipe: ChildStderr,
    log: Log,
    game_id: Option<String>,
}

impl Stderr {
    /// It is read until its end, even after this is dropped.
    pub fn keep(pipe: ChildStderr, log: Log, game_id: Option<&str>) -> Self {
        let stderr = Self(Arc::new(Mutex::new(State { pipe, log, game_id: game_id.map(Into::into) })));
        let reader = stderr.clone();
        tokio::spawn(async move { while poll_fn(|context| reader.state().pass_on(context)).await {} });
        stderr
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// What has been written so far still belongs to the game before.
    pub fn switch_to(&self, game_id: &str) {
        if self.state().game_id.as_deref() != Some(game_id) {
            self.catch_up();
            self.state().game_id = Some(game_id.into());
        }
    }

    /// Passes on what is waiting, up to what a pipe holds.
    pub fn catch_up(&self) {
        #[cfg(unix)]
        {
            const PIPE_BYTES: usize = 64 << 10;
            let (state, mut buffer) = (self.state(), [0; CHUNK_BYTES]);
            for _ in 0..PIPE_BYTES / CHUNK_BYTES {
                let Ok(length @ 1..) = rustix::io::read(&state.pipe, &mut buffer) else { break };
                state.log.write(state.game_id.as_deref(), &buffer[..length]);
            }
        }
    }
}

impl State {
    /// Says whether more may come.
    fn pass_on(&mut self, context: &mut Context) -> Poll<bool> {
        let mut buffer = [0; CHUNK_BYTES];
        let mut buffer = ReadBuf::new(&mut buffer);
        let has_read = ready!(Pin::new(&mut self.pipe).poll_read(context, &mut buffer)).is_ok();
        let has_read = has_read && !buffer.filled().is_empty();
        if has_read {
            self.log.write(self.game_id.as_deref(), buffer.filled());
        }
        Poll::Ready(has_read)
    }
}
