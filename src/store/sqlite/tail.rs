//! Where a file's newest entries wait. `entries` is ordered by game, so a commit would write a page of it for each
//! game that has moved. `tail` is ordered by arrival, so a commit writes one or two, and its rows move over in bulk.

use std::num::NonZero;
use std::sync::{Mutex, PoisonError};

use lru::LruCache;
use rusqlite::{Connection, Result};

use super::games::try_insert;
use crate::game::Entry;
use crate::store::GameKey;

/// The tail has no index, so every read of a game scans all of it.
const MAX_ROWS: i64 = 1024;
/// More than a server keeps in memory on 9x6.
const REMEMBERED_GAMES: NonZero<usize> = NonZero::new(16_384).unwrap();

pub(super) struct Tail {
    /// No stored sequence of a game is above this one. After a rollback it may be too high.
    highest: Mutex<LruCache<GameKey, u32>>,
}

impl Tail {
    pub fn new() -> Self {
        Self { highest: Mutex::new(LruCache::sparse(REMEMBERED_GAMES)) }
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
        // Row ids start again once the table is empty.
        if db.last_insert_rowid() >= MAX_ROWS {
            empty(db)?;
        }
        Ok(true)
    }
}

fn has_reached(db: &Connection, key: GameKey, sequence: u32) -> Result<bool> {
    db.prepare_cached("SELECT 1 FROM log WHERE game = ? AND sequence >= ?")?.exists((key.0, sequence))
}

/// Moves every row to `entries`.
pub(super) fn empty(db: &Connection) -> Result<()> {
    // An edit by hand can leave an entry in both tables, or without its game. That must not stop every other game.
    let copy = "INSERT OR IGNORE INTO entries SELECT * FROM tail t
                WHERE EXISTS (SELECT 1 FROM games WHERE key = t.game) ORDER BY game, sequence";
    db.prepare_cached(copy)?.execute([])?;
    db.prepare_cached("DELETE FROM tail")?.execute([]).map(drop)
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
        tail.push(db, GameKey(1), &Entry { sequence, ply: 0, at_ms: 0, clock_ms: None, action }).unwrap()
    }

    fn rows(db: &Connection) -> [i64; 2] {
        ["entries", "tail"].map(|of| db.query_one(&format!("SELECT count(*) FROM {of}"), [], |row| row.get(0)).unwrap())
    }

    #[test]
    fn it_empties_whenever_it_is_full_and_refuses_a_sequence_in_either_table_after_a_restart() {
        let (db, tail, last) = (with_one_game(), Tail::new(), 2 * MAX_ROWS as u32 + 1);
        assert!((1..last).all(|sequence| push(&tail, &db, sequence)));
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

        empty(&db).unwrap();

        assert_eq!(rows(&db), [1, 0]);
    }

    #[test]
    fn a_deleted_game_leaves_nothing_in_it_and_gains_nothing() {
        let (db, tail) = (with_one_game(), Tail::new());
        assert!(push(&tail, &db, 1));

        super::super::games::delete(&db, GameKey(1)).unwrap();

        assert!(!push(&tail, &db, 2));
        assert_eq!(rows(&db), [0, 0]);
    }
}
