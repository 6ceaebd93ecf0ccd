//! Where a file's newest entries wait. `entries` is ordered by game, so a commit would write a page of it for each
//! game that has moved. `tail` is ordered by arrival, so a commit writes one or two, and its rows move over in bulk.

use std::collections::HashSet;
use std::num::NonZero;
use std::sync::atomic::{AtomicBool, AtomicI64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError};

use lru::LruCache;
use rusqlite::{Connection, Result};

use super::rows::{Json, try_insert};
use super::worker::Worker;
use crate::game::{Entry, GameId};
use crate::server::store::{GameKey, StoreError, StoreResult};

/// The tail has no index, so every read of a game scans all of it.
const MAX_ROWS: i64 = 1024;
/// More than a server keeps in memory on 9x6.
const REMEMBERED_GAMES: NonZero<usize> = NonZero::new(16_384).unwrap();

pub(super) struct Tail {
    /// No stored sequence of a game is above this one. After a rollback it may be too high.
    highest: Mutex<LruCache<GameKey, u32>>,
    /// Of the newest row, and of the newest that the last flush left behind. Row ids start again in an empty table.
    last_row_id: AtomicI64,
    flushed_row_id: AtomicI64,
    /// The games whose part of `entries` is damaged. Their rows stay here.
    stuck: tokio::sync::Mutex<HashSet<i64>>,
    is_flushing: AtomicBool,
}

impl Tail {
    pub fn new() -> Self {
        Self {
            highest: Mutex::new(LruCache::sparse(REMEMBERED_GAMES)),
            last_row_id: AtomicI64::new(0),
            flushed_row_id: AtomicI64::new(0),
            stuck: Default::default(),
            is_flushing: AtomicBool::new(false),
        }
    }

    /// `false` if the game is gone, or its log has reached that sequence.
    pub fn push(&self, db: &Connection, key: GameKey, entry: &Entry) -> Result<bool> {
        let mut highest = self.highest.lock().unwrap_or_else(PoisonError::into_inner);
        let is_surely_new = highest.peek(&key).is_some_and(|&highest| highest < entry.sequence);
        if !is_surely_new && has_reached(db, key, entry.sequence)? {
            return Ok(false);
        }
        if !try_insert(db, "INSERT INTO tail VALUES (?, ?, ?, ?, ?, ?)", key, entry)? {
            return Ok(false);
        }
        highest.put(key, entry.sequence);
        self.last_row_id.store(db.last_insert_rowid(), Relaxed);
        Ok(true)
    }

    /// A flush is a job of its own, so that no move fails with it.
    pub fn flush_if_full(self: &Arc<Self>, writer: &Worker) {
        let is_full = self.last_row_id.load(Relaxed) - self.flushed_row_id.load(Relaxed) >= MAX_ROWS;
        if is_full && !self.is_flushing.swap(true, Relaxed) {
            let (tail, writer) = (self.clone(), writer.clone());
            tokio::spawn(async move {
                // The writer has logged any failure, and the next move tries again.
                let _ = tail.flush(&writer).await;
                tail.is_flushing.store(false, Relaxed);
            });
        }
    }

    async fn flush(self: &Arc<Self>, writer: &Worker) -> StoreResult<()> {
        let mut stuck = self.stuck.lock().await;
        if stuck.is_empty() {
            match self.flush_games(writer, None).await {
                Err(StoreError::Unreadable(_)) => {}
                flushed => return flushed,
            }
        }
        // Halving the games that fail finds the damaged ones in a few transactions.
        let games =
            |db: &Connection| db.prepare("SELECT DISTINCT game FROM tail")?.query_map([], |row| row.get(0))?.collect();
        let mut games: Vec<i64> = writer.run(games).await?;
        games.retain(|game| !stuck.contains(game));
        games.sort_unstable();
        let mut groups = vec![games];
        while let Some(games) = groups.pop() {
            match (self.flush_games(writer, Some(games.clone())).await, &games[..]) {
                (Err(StoreError::Unreadable(error)), &[key]) => {
                    // Not `id_of`: a job that passes over damage leaves the writes after it to fail in its place.
                    let find = "SELECT id FROM games WHERE key = ?";
                    let id = writer.run(move |db| db.query_one(find, [key], |row| row.get::<_, GameId>(0))).await.ok();
                    tracing::error!(
                        game = id.as_ref().map(|id| id.as_str()),
                        error,
                        "a game is on a damaged page, or next to one"
                    );
                    stuck.insert(key);
                }
                (Err(StoreError::Unreadable(_)), [_, _, ..]) => {
                    groups.extend(games.chunks(games.len() / 2).map(Vec::from))
                }
                (flushed, _) => flushed?,
            }
        }
        Ok(())
    }

    /// `None` is all of them.
    async fn flush_games(self: &Arc<Self>, writer: &Worker, games: Option<Vec<i64>>) -> StoreResult<()> {
        let tail = self.clone();
        let flush = move |db: &Connection| {
            let left = move_to_entries(db, games.as_deref())?;
            tail.last_row_id.store(left, Relaxed);
            tail.flushed_row_id.store(left, Relaxed);
            Ok(())
        };
        writer.run(flush).await
    }
}

fn has_reached(db: &Connection, key: GameKey, sequence: u32) -> Result<bool> {
    db.prepare_cached("SELECT 1 FROM log WHERE game = ? AND sequence >= ?")?.exists((key.0, sequence))
}

/// Returns the highest row id that is left.
fn move_to_entries(db: &Connection, games: Option<&[i64]>) -> Result<i64> {
    let chosen = "game IN (SELECT value FROM json_each(?1))";
    // An edit by hand can leave an entry in both tables, or without its game. That must not stop every other game.
    let copy = format!(
        "INSERT OR IGNORE INTO entries SELECT * FROM tail t
         WHERE (?1 IS NULL OR {chosen}) AND EXISTS (SELECT 1 FROM games WHERE key = t.game) ORDER BY game, sequence"
    );
    db.prepare_cached(&copy)?.execute([games.map(Json)])?;
    match games {
        None => db.prepare_cached("DELETE FROM tail")?.execute([])?,
        Some(games) => db.prepare_cached(&format!("DELETE FROM tail WHERE {chosen}"))?.execute([Json(games)])?,
    };
    db.prepare_cached("SELECT ifnull(max(rowid), 0) FROM tail")?.query_one([], |row| row.get(0))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::Player;
    use crate::game::Action;

    fn with_one_game() -> Connection {
        let db = super::super::open::in_memory().unwrap();
        db.execute("INSERT INTO games VALUES (1, 'id', 0, 1, NULL, 'running', 0, NULL, '', '')", []).unwrap();
        db
    }

    fn push(tail: &Tail, db: &Connection, sequence: u32) -> bool {
        let action = Action::Resign(Player::from_index(0));
        tail.push(db, GameKey(1), &Entry { sequence, ply: 0, at_ms: 0, clock_ms: None, credit_ms: 0, action }).unwrap()
    }

    fn rows(db: &Connection) -> [i64; 2] {
        ["entries", "tail"].map(|of| db.query_one(&format!("SELECT count(*) FROM {of}"), [], |row| row.get(0)).unwrap())
    }

    #[test]
    fn it_refuses_a_sequence_in_either_table_after_a_restart() {
        let (db, tail, last) = (with_one_game(), Tail::new(), 2 * MAX_ROWS as u32 + 1);
        assert!((1..last).all(|sequence| push(&tail, &db, sequence)));
        move_to_entries(&db, Some(&[1])).unwrap();
        assert_eq!(rows(&db), [2 * MAX_ROWS, 0]);

        assert!(!push(&Tail::new(), &db, last - 1));
        assert!(push(&Tail::new(), &db, last));
        assert!(!push(&Tail::new(), &db, last));

        assert_eq!(rows(&db), [2 * MAX_ROWS, 1]);
    }

    #[test]
    fn a_rollback_frees_its_sequences_and_no_others_even_if_it_emptied_the_tail() {
        let (mut db, tail) = (with_one_game(), Tail::new());
        assert!(push(&tail, &db, 1));
        let failing = db.savepoint().unwrap();
        assert!((2..=MAX_ROWS as u32).all(|sequence| push(&tail, &failing, sequence)));
        move_to_entries(&failing, None).unwrap();
        assert_eq!(rows(&failing), [MAX_ROWS, 0]);

        drop(failing);

        assert_eq!([1, 2, 2].map(|sequence| push(&tail, &db, sequence)), [false, true, false]);
        assert_eq!(rows(&db), [0, 2]);
    }

    #[test]
    fn it_empties_past_a_doubled_entry_and_one_without_a_game() {
        let db = with_one_game();
        db.execute_batch(
            "COMMIT; PRAGMA foreign_keys = OFF;
             INSERT INTO tail VALUES (1, 2, 1, 0, NULL, ''), (1, 2, 1, 0, NULL, ''), (9, 2, 1, 0, NULL, '');
             PRAGMA foreign_keys = ON",
        )
        .unwrap();

        move_to_entries(&db, None).unwrap();

        assert_eq!(rows(&db), [1, 0]);
    }

    #[test]
    fn a_deleted_game_leaves_nothing_in_it_and_gains_nothing() {
        let (db, tail) = (with_one_game(), Tail::new());
        assert!(push(&tail, &db, 1));

        super::super::games::delete(&db, GameKey(1), None).unwrap();

        assert!(!push(&tail, &db, 2));
        assert_eq!(rows(&db), [0, 0]);
    }
}
