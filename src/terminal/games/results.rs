//! Following the result of every game, through outages and restarts.

use std::io::{Write, stdout};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use futures_util::FutureExt;

use super::summary;
use crate::api::pb::stream_results_response::Item;
use crate::api::{Backoff, Refused, Target, call, pb};
use crate::system::{AtomicFile, exit_signal, input, print_document};

pub(crate) struct Options {
    pub after: Option<u64>,
    pub cursor: Option<PathBuf>,
    pub limit: Option<u64>,
    pub json: bool,
    pub server: Target,
}

/// The sequence of the last result that was printed, and the file that keeps it.
struct Cursor<'a> {
    path: Option<&'a Path>,
    printed: u64,
    saved: Option<u64>,
}

impl<'a> Cursor<'a> {
    fn open(options: &'a Options) -> Result<Self> {
        let path = options.cursor.as_deref();
        let read = |path: &Path| {
            let text = input::read_file(path)?;
            text.trim().parse().ok().with_context(|| format!("{} is not a cursor, which is one number", path.display()))
        };
        let saved = path.filter(|path| path.exists()).map(read).transpose()?;
        let mut cursor = Self { path, printed: saved.or(options.after).unwrap_or(0), saved };
        cursor.save().map(|()| cursor)
    }

    fn save(&mut self) -> Result<()> {
        if let Some(path) = self.path.filter(|_| self.saved != Some(self.printed)) {
            let write = || AtomicFile::beside(path)?.with(format!("{}\n", self.printed))?.replace(path);
            write().with_context(|| format!("cannot write {}", path.display()))?;
            self.saved = Some(self.printed);
        }
        Ok(())
    }
}

pub(crate) async fn run(options: Options) -> Result<()> {
    let (signal, mut cursor) = (exit_signal()?, Cursor::open(&options)?);
    let followed = tokio::select! {
        followed = follow(&options, &mut cursor) => followed,
        () = signal => Ok(()),
    };
    cursor.save().and(followed)
}

async fn follow(options: &Options, cursor: &mut Cursor<'_>) -> Result<()> {
    let (connection, mut backoff, mut count) = (options.server.connect().await?, Backoff::default(), 0);
    loop {
        let request = pb::StreamResultsRequest { after_sequence: cursor.printed };
        let mut stream = call!(connection.games().stream_results(request)).await?;
        loop {
            // Only when idle, or a backlog would wait for the disk at every line.
            let message = match stream.message().now_or_never() {
                Some(message) => message,
                None => {
                    cursor.save()?;
                    stream.message().await
                }
            };
            match message.map(|message| message.map(|message| message.item)).map_err(Refused) {
                Ok(Some(Some(Item::Result(result)))) => {
                    cursor.printed = print(result, options.json)?;
                    count += 1;
                    if options.limit == Some(count) {
                        return Ok(());
                    }
                }
                Ok(Some(_)) => {}
                Err(refused) if !refused.is_transient() => return Err(refused.into()),
                _ => break,
            }
        }
        backoff.wait().await;
    }
}

/// Returns its sequence.
fn print(pb::GameResult { sequence, game }: pb::GameResult, is_json: bool) -> Result<u64> {
    let game = game.unwrap_or_default();
    if is_json {
        let mut object = summary::object(&game);
        object["sequence"] = sequence.into();
        print_document(&format!("{object}\n"))?;
    } else {
        writeln!(stdout(), "{sequence:>6}  {}", summary::line(&game))?;
    }
    Ok(sequence)
}
