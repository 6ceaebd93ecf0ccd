//! A thread that owns a connection. Whatever queues up while it waits for the disk shares the next commit, which is
//! what makes durable writes fast.

use std::sync::{Arc, Mutex, PoisonError, Weak};

use rusqlite::{Connection, TransactionBehavior};
use tokio::runtime::Handle;
use tokio::sync::{mpsc, oneshot};

use super::rows::is_damage;
use crate::server::logging::throttled;
use crate::server::store::{StoreError, StoreResult};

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
    /// It may be run again, if another job has spoiled its transaction.
    fn run(&mut self, db: &Connection) -> StoreResult<()>;
    fn answer(self: Box<Self>, commit: StoreResult<()>);
    fn is_abandoned(&self) -> bool;
}

struct Call<F, T> {
    work: F,
    result: StoreResult<T>,
    reply: oneshot::Sender<StoreResult<T>>,
}

impl<F: Fn(&Connection) -> rusqlite::Result<T> + Send, T: Send> Job for Call<F, T> {
    fn run(&mut self, db: &Connection) -> StoreResult<()> {
        self.result = (self.work)(db).map_err(StoreError::from);
        self.result.as_ref().map(drop).map_err(Clone::clone)
    }

    fn answer(self: Box<Self>, commit: StoreResult<()>) {
        let _ = self.reply.send(commit.and(self.result));
    }

    fn is_abandoned(&self) -> bool {
        self.reply.is_closed()
    }
}

enum Message {
    Job(Box<dyn Job>),
    Close(oneshot::Sender<()>),
}

impl From<rusqlite::Error> for StoreError {
    fn from(error: rusqlite::Error) -> Self {
        if is_damage(&error) { Self::Unreadable(error.to_string()) } else { Self::Unavailable(error.to_string()) }
    }
}

#[derive(Clone)]
pub(super) struct Worker {
    queue: mpsc::Sender<Message>,
    db: Weak<Mutex<Connection>>,
}

impl Worker {
    pub fn spawn(name: &str, db: Connection, grouping: Grouping) -> std::io::Result<Self> {
        db.set_prepared_statement_cache_capacity(96);
        let ((queue, inbox), db) = (mpsc::channel(QUEUE), Arc::new(Mutex::new(db)));
        let worker = Self { queue, db: Arc::downgrade(&db) };
        let runtime = Handle::current();
        std::thread::Builder::new().name(name.into()).spawn(move || serve(runtime, db, grouping, inbox))?;
        Ok(worker)
    }

    /// Runs `work` in a transaction, and returns once that has committed. If the caller leaves first, it may not run.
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
        let commit = loop {
            let mut failed = None;
            match (
                run_group(&mut db.lock().unwrap_or_else(PoisonError::into_inner), grouping, &mut jobs, &mut failed),
                failed,
            ) {
                // SQLite takes no more writes in a transaction that has met damage, so the others start again.
                (damage @ Err(StoreError::Unreadable(_)), Some(at)) => jobs.remove(at).answer(damage),
                (commit, _) => break commit,
            }
        };
        if let Err(error) = &commit {
            throttled!(tracing::error!(%error, calls = jobs.len()));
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

/// `failed` gets the place of the job that spoiled the group, if one did.
fn run_group(
    db: &mut Connection,
    grouping: Grouping,
    jobs: &mut [Box<dyn Job>],
    failed: &mut Option<usize>,
) -> StoreResult<()> {
    let mut run = |db: &Connection| {
        let mut wanted = jobs.iter_mut().enumerate().filter(|(_, job)| !job.is_abandoned());
        wanted.try_for_each(|(at, job)| job.run(db).inspect_err(|_| *failed = Some(at)))
    };
    match grouping {
        // Rolled back, since SQLite refuses to commit once a job has met damage, even one that passed over it.
        Grouping::Read => run(&*db.transaction()?),
        Grouping::Commit => {
            let transaction = db.transaction_with_behavior(TransactionBehavior::Immediate)?;
            run(&transaction)?;
            Ok(transaction.commit()?)
        }
        // Going on would give new games the keys of cached ones.
        Grouping::Savepoint if has_lost_everything(db) => {
            Err(StoreError::Unavailable("it ran out of memory and lost its games: restart the server".into()))
        }
        Grouping::Savepoint => {
            let savepoint = db.savepoint()?;
            run(&savepoint)?;
            Ok(savepoint.commit()?)
        }
    }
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
    async fn a_job_whose_caller_has_left_is_not_run() {
        use futures_util::FutureExt;
        let worker = Worker::spawn("test", super::super::open::in_memory().unwrap(), Grouping::Savepoint).unwrap();
        let db = worker.db.upgrade().unwrap();
        {
            let _busy = db.lock().unwrap();
            assert!(worker.run(|db| db.execute("DELETE FROM play_clock", [])).now_or_never().is_none());
        }

        assert!(worker.run(|db| db.prepare("SELECT * FROM play_clock")?.exists([])).await.unwrap());
    }

    #[tokio::test]
    async fn in_memory_nothing_more_is_done_once_everything_has_been_rolled_back() {
        let worker = Worker::spawn("test", super::super::open::in_memory().unwrap(), Grouping::Savepoint).unwrap();

        worker.try_here(|db| db.execute_batch("ROLLBACK")).unwrap().unwrap();

        assert!(worker.try_here(|_| Ok(())).is_none());
        assert!(worker.run(|_| Ok(())).await.unwrap_err().to_string().contains("restart the server"));
    }
}
