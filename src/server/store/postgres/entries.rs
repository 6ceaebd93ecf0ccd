//! The SQL for games' logs. Each statement serves a whole batch of callers.

use tokio_postgres::Row;

use super::columns::{array, count, game_id, json, optional_time, time, to_json};
use super::notifier::Outbox;
use super::pool::Pool;
use crate::game::{Entry, Standing, StoredAction};
use crate::server::store::{Change, Due, GameKey, StoreResult, renamed_seat, status_name};

/// Games are locked first, in order of their keys, so that batches cannot deadlock and a deletion cannot come between.
const APPEND: &str = "
    WITH held AS MATERIALIZED (
        SELECT key, id, listed FROM games WHERE key = ANY($1) ORDER BY key FOR NO KEY UPDATE
    ), wanted AS MATERIALIZED (
        SELECT DISTINCT ON (game, sequence) w.*, held.id, held.listed
        FROM unnest($1::bigint[], $2::integer[], $3::integer[], $4::bigint[], $5::bigint[], $6::text[],
                    $7::text[], $8::text[], $9::boolean[], $10::bigint[], $11::integer[], $12::text[])
            WITH ORDINALITY
            w (game, sequence, ply, at_ms, clock_ms, action, status, standing, engine_turn, flag_ms, seat, name, place)
        JOIN held ON key = game
    ), inserted AS (
        INSERT INTO entries SELECT game, sequence, ply, at_ms, clock_ms, action FROM wanted
        ON CONFLICT DO NOTHING RETURNING game, sequence
    ), landed AS (
        SELECT * FROM wanted JOIN inserted USING (game, sequence)
    ), headers AS (
        UPDATE games g SET
            status = coalesce(l.status, g.status),
            standing = coalesce(l.standing, g.standing),
            engine_turn = coalesce(l.engine_turn, g.engine_turn),
            flag_ms = CASE WHEN l.engine_turn IS NULL THEN g.flag_ms ELSE l.flag_ms END
        FROM landed l WHERE key = game AND key = ANY($1) AND (l.status IS NOT NULL OR l.engine_turn IS NOT NULL)
    ), finished AS (
        DELETE FROM live_games WHERE game = ANY(ARRAY(SELECT game FROM landed WHERE status = 'finished'))
    ), finished_challenges AS (
        DELETE FROM bot_games WHERE game = ANY(ARRAY(SELECT game FROM landed WHERE status = 'finished')) AND challenge
    ), ended AS (
        INSERT INTO new_results (game) SELECT game FROM landed WHERE status = 'finished' AND listed ORDER BY at_ms
    ), unnamed AS (
        DELETE FROM seat_names s USING landed l WHERE s.game = ANY($1) AND (s.game, player) = (l.game, seat) AND l.name = ''
    ), named AS (
        INSERT INTO seat_names SELECT game, seat, name FROM landed WHERE name <> '' AND listed
        ON CONFLICT (game, player) DO UPDATE SET name = excluded.name
    )
    SELECT place, id FROM landed";

/// A game that has nothing new gives one row of nulls, and one that is gone gives none.
const READ: &str = "
    SELECT place, e.* FROM unnest($1::bigint[], $2::integer[]) WITH ORDINALITY w (game, after, place)
    CROSS JOIN LATERAL (SELECT FROM games WHERE key = w.game LIMIT 1) g
    LEFT JOIN LATERAL (
        SELECT sequence, ply, at_ms, clock_ms, action FROM entries WHERE game = w.game AND sequence > after ORDER BY 1
    ) e ON true
    ORDER BY place, sequence";

pub(super) struct Append {
    pub key: GameKey,
    pub entry: Entry,
    pub standing: Option<Standing>,
    pub due: Option<Due>,
}

impl Append {
    fn renamed_seat(&self) -> Option<(i32, &str)> {
        renamed_seat(&self.entry, self.standing.as_ref()?)
    }
}

/// One bad row is no reason to fail the other callers.
pub(super) type Tail = Option<StoreResult<Vec<Entry>>>;

/// Which caller a row is for.
fn place(row: &Row) -> usize {
    row.get::<_, i64>(0) as usize - 1
}

pub(super) async fn append(pool: Pool, outbox: Outbox, batch: Vec<Append>) -> StoreResult<Vec<bool>> {
    let rows = pool
        .query(
            APPEND,
            &[
                &array(&batch, |it| it.key.0),
                &array(&batch, |it| it.entry.sequence.cast_signed()),
                &array(&batch, |it| it.entry.ply.cast_signed()),
                &array(&batch, |it| it.entry.at_ms.cast_signed()),
                &array(&batch, |it| it.entry.clock_ms.map(u64::cast_signed)),
                &array(&batch, |it| to_json(&it.entry.stored_action())),
                &array(&batch, |it| it.standing.as_ref().map(|standing| status_name(standing.status))),
                &array(&batch, |it| it.standing.as_ref().map(to_json)),
                &array(&batch, |it| it.due.map(|due| due.engine_turn)),
                &array(&batch, |it| it.due.and_then(|due| due.deadline_ms).map(u64::cast_signed)),
                &array(&batch, |it| it.renamed_seat().map(|(player, _)| player)),
                &array(&batch, |it| it.renamed_seat().map(|(_, name)| name)),
            ],
        )
        .await?;
    let mut landed = vec![false; batch.len()];
    for row in &rows {
        landed[place(row)] = true;
        outbox.announce(Change::Game(game_id(row, 1)?));
    }
    Ok(landed)
}

pub(super) async fn read(pool: Pool, batch: Vec<(GameKey, u32)>) -> StoreResult<Vec<Tail>> {
    let (keys, afters) = (array(&batch, |(key, _)| key.0), array(&batch, |(_, after)| after.cast_signed()));
    let mut tails = vec![None; batch.len()];
    for rows in pool.query(READ, &[&keys, &afters]).await?.chunk_by(|a, b| place(a) == place(b)) {
        let entries = rows.iter().filter(|row| row.get::<_, Option<i32>>(1).is_some()).map(entry);
        tails[place(&rows[0])] = Some(entries.collect());
    }
    Ok(tails)
}

pub(super) fn entry(row: &Row) -> StoreResult<Entry> {
    let (at_ms, clock_ms) = (time(row, 3), optional_time(row, 4));
    let StoredAction { action, credit_ms } = json(row, 5)?;
    Ok(Entry { sequence: count(row, 1), ply: count(row, 2), at_ms, clock_ms, credit_ms, action })
}
