//! A thread that owns a connection. Whatever queues up while it waits for the disk shares the next commit, which is
//! what makes durable writes fast.

use std::sync::{Arc, Mutex, PoisonError, Weak};

use rusqlite::{Connection, TransactionBehavior};
use tokio::runtime::Handle;
use tokio::sync::{mpsc, oneshot};

use crate::store::{StoreError, StoreResult};

/// Callers past this many wait their turn.
const QUEUE: usize = 1024;

/// What makes a group of jobs happen together or not at all.
#[derive(Clone, Copy)]
pub(super) enum Grouping {
    Read,
    Commit,
    /// For a connection that is in a transaction already.
    Savepoint,
}

trait Job: Send {
    /// An error spoils the whole group.
    fn run(&mut self, db: &Connection) -> StoreResult<()>;
    fn answer(self: Box<Self>, commit: StoreResult<()>);
}

struct Call<F, T> {
    work: F,
    result: StoreResult<T>,
    reply: oneshot::Sender<StoreResult<T>>,
}

impl<F: Fn(&Connection) -> rusqlite::Result<T> + Send, T: Send> Job for Call<F, T> {
    fn run(&mut self, db: &Connection) -> StoreResult<()> {
        self.result = (self.work)(db).map_err(StoreError::from);
        match &self.result {
            // One bad row is no reason to fail other callers.
            Ok(_) | Err(StoreError::Unreadable(_)) => Ok(()),
            Err(error) => Err(error.clone()),
        }
    }

    fn answer(self: Box<Self>, commit: StoreResult<()>) {
        let _ = self.reply.send(commit.and(self.result));
    }
}

enum Message {
    Job(Box<dyn Job>),
    Close(oneshot::Sender<()>),
}

impl From<rusqlite::Error> for StoreError {
    fn from(error: rusqlite::Error) -> Self {
        match error {
            rusqlite::Error::FromSqlConversionFailure(..) => Self::Unreadable(error.to_string()),
            _ => Self::Unavailable(error.to_string()),
        }
    }
}

#[derive(Clone)]
pub(super) struct Worker {
    queue: mpsc::Sender<Message>,
    db: Weak<Mutex<Connection>>,
}

impl Worker {
    pub fn spawn(name: &str, db: Connection, grouping: Grouping) -> std::io::Result<Self> {
        db.set_prepared_statement_cache_capacity(64);
        let ((queue, inbox), db) = (mpsc::channel(QUEUE), Arc::new(Mutex::new(db)));
        let worker = Self { queue, db: Arc::downgrade(&db) };
        let runtime = Handle::current();
        std::thread::Builder::new().name(name.into()).spawn(move || serve(runtime, db, grouping, inbox))?;
        Ok(worker)
    }

    /// Runs `work` in a transaction, and returns once that has committed.
    pub async fn run<T: Send + 'static>(
        &self,
        work: impl Fn(&Connection) -> rusqlite::Result<T> + Send + 'static,
    ) -> StoreResult<T> {
        let (reply, answer) = oneshot::channel();
        let call = Call { work, result: Err(StoreError::Unavailable(String::new())), reply };
        self.queue.send(Message::Job(Box::new(call))).await.map_err(|_| StoreError::closed())?;
        answer.await.map_err(|_| StoreError::closed())?
    }

    /// Runs one statement on the caller's thread, unless the connection is busy. Only for a database in memory, where
    /// that takes less time than handing it over.
    pub fn try_here<T>(&self, work: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Option<StoreResult<T>> {
        let db = self.db.upgrade()?;
        let db = db.try_lock().ok().filter(|db| !has_lost_everything(db))?;
        Some(work(&db).map_err(StoreError::from))
    }

    pub async fn close(&self) {
        let (reply, done) = oneshot::channel();
        if self.queue.send(Message::Close(reply)).await.is_ok() {
            let _ = done.await;
        }
    }
}

fn serve(runtime: Handle, db: Arc<Mutex<Connection>>, grouping: Grouping, mut inbox: mpsc::Receiver<Message>) {
    let (mut messages, mut closers) = (Vec::new(), Vec::new());
    while closers.is_empty() && inbox.blocking_recv_many(&mut messages, QUEUE) > 0 {
        let mut jobs = Vec::with_capacity(messages.len());
        for message in messages.drain(..) {
            match message {
                Message::Job(job) => jobs.push(job),
                Message::Close(reply) => closers.push(reply),
            }
        }
        let commit = run_group(&mut db.lock().unwrap_or_else(PoisonError::into_inner), grouping, &mut jobs);
        if let Err(error) = &commit {
            tracing::error!(%error, calls = jobs.len());
        }
        // Waking the runtime once costs this thread less than waking each caller.
        runtime.spawn(async move { jobs.into_iter().for_each(|job| job.answer(commit.clone())) });
    }
    // Dropping `closers` answers them, so the connection has to go first.
    drop(db);
}

/// A database in memory stays in one transaction, which SQLite may roll back when memory runs out.
fn has_lost_everything(in_memory: &Connection) -> bool {
    in_memory.is_autocommit()
}

fn run_group(db: &mut Connection, grouping: Grouping, jobs: &mut [Box<dyn Job>]) -> StoreResult<()> {
    let mut run = |db: &Connection| jobs.iter_mut().try_for_each(|job| job.run(db));
    let behavior = match grouping {
        Grouping::Read => TransactionBehavior::Deferred,
        Grouping::Commit => TransactionBehavior::Immediate,
        // Going on would give new games the keys of cached ones.
        Grouping::Savepoint if has_lost_everything(db) => {
            return Err(StoreError::Unavailable("it ran out of memory and lost its games: restart the server".into()));
        }
        Grouping::Savepoint => {
            let savepoint = db.savepoint()?;
            run(&savepoint)?;
            return Ok(savepoint.commit()?);
        }
    };
    let transaction = db.transaction_with_behavior(behavior)?;
    run(&transaction)?;
    Ok(transaction.commit()?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn in_memory_a_failed_group_undoes_itself_and_nothing_before_it() {
        let worker = Worker::spawn("test", super::super::open::in_memory().unwrap(), Grouping::Savepoint).unwrap();
        let add = |db: &Connection, ms: i64| db.execute("UPDATE play_clock SET clock_ms = clock_ms + ?", [ms]);
        worker.run(move |db| add(db, 1)).await.unwrap();
        worker.try_here(|db| add(db, 10)).unwrap().unwrap();

        worker.run(move |db| add(db, 100).and_then(|_| db.execute("DELETE FROM nowhere", []))).await.unwrap_err();

        let read = |db: &Connection| db.query_one("SELECT clock_ms FROM play_clock", [], |row| row.get::<_, i64>(0));
        assert_eq!(worker.run(read).await.unwrap(), 11);
    }

    #[tokio::test]
    async fn in_memory_nothing_more_is_done_once_everything_has_been_rolled_back() {
        let worker = Worker::spawn("test", super::super::open::in_memory().unwrap(), Grouping::Savepoint).unwrap();

        worker.try_here(|db| db.execute_batch("ROLLBACK")).unwrap().unwrap();

        assert!(worker.try_here(|_| Ok(())).is_none());
        assert!(worker.run(|_| Ok(())).await.unwrap_err().to_string().contains("restart the server"));
    }
}
