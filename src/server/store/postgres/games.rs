//! The SQL for creating, listing and expiring games.

use deadpool_postgres::{GenericClient, Object};
use tokio_postgres::Row;

use super::columns::{array, game_id, json, optional_time, to_json};
use super::pool::{Pool, query};
use super::results::STRUCK_REASON;
use crate::game::{GameFilter, GameId, GameSummary, TOURNAMENT_LABEL};
use crate::server::paging::Cursor;
use crate::server::store::{
    Expired, Expiry, GameIndex, GameKey, Header, Listed, LiveGameCounts, NewGame, StoreResult, TournamentKey,
    status_name, with_creator,
};

const CREATE: &str = "
    WITH game AS (
        INSERT INTO games VALUES (DEFAULT, $1, $2, $3, $4, $5, $6, $7, $8, $9) ON CONFLICT DO NOTHING RETURNING key
    ), new_labels AS (
        INSERT INTO labels SELECT * FROM game, unnest($10::text[], $11::text[])
    ), new_join_codes AS (
        INSERT INTO join_codes SELECT * FROM game, unnest($12::integer[], $13::bytea[])
    ), live AS (
        INSERT INTO live_games SELECT key, $19 FROM game WHERE $19::text IS NOT NULL
    ), new_seat_names AS (
        INSERT INTO seat_names SELECT * FROM game, unnest($20::integer[], $21::text[])
    ), new_result AS (
        INSERT INTO new_results (game) SELECT key FROM game WHERE $22
    ), new_entries AS (
        INSERT INTO entries
        SELECT * FROM game, unnest($14::integer[], $15::integer[], $16::bigint[], $17::bigint[], $18::text[])
    )
    SELECT key FROM game";

pub(super) async fn create(
    db: &impl GenericClient,
    game: &NewGame,
    tournament: Option<TournamentKey>,
) -> StoreResult<Option<GameKey>> {
    let NewGame { id, setup, header: Header { standing, due }, log, join_codes } = game;
    let (names, values): (Vec<_>, Vec<_>) = setup.plan.labels.iter().unzip();
    let (players, seat_names): (Vec<_>, Vec<_>) = game.seat_names().unzip();
    let created = query(
        db,
        CREATE,
        &[
            &id.as_str(),
            &setup.created_ms.cast_signed(),
            &!setup.plan.unlisted,
            &tournament.map(|key| key.0),
            &status_name(standing.status),
            &due.engine_turn,
            &due.deadline_ms.map(u64::cast_signed),
            &to_json(standing),
            &to_json(setup),
            &names,
            &values,
            &array(join_codes, |(player, _)| player.number().cast_signed()),
            &array(join_codes, |(_, digest)| digest.0.as_slice()),
            &array(log, |entry| entry.sequence.cast_signed()),
            &array(log, |entry| entry.ply.cast_signed()),
            &array(log, |entry| entry.at_ms.cast_signed()),
            &array(log, |entry| entry.clock_ms.map(u64::cast_signed)),
            &array(log, |entry| to_json(&entry.stored_action())),
            &game.live_creator(),
            &players,
            &seat_names,
            &game.has_listed_result(),
        ],
    )
    .await?;
    Ok(created.first().map(|row| GameKey(row.get(0))))
}

/// The game's id, unless it was gone already. `None` if it has an entry after `last_sequence`.
pub(super) async fn delete(
    client: &mut Object,
    key: GameKey,
    last_sequence: Option<u32>,
) -> StoreResult<Option<Vec<GameId>>> {
    let db = client.transaction().await?;
    if let Some(last) = last_sequence {
        query(&db, "SELECT FROM games WHERE key = $1 FOR UPDATE", &[&key.0]).await?;
        // A statement of its own, so that it sees every entry that was written before the lock.
        let newer = "SELECT FROM entries WHERE game = $1 AND sequence > $2 LIMIT 1";
        if !query(&db, newer, &[&key.0, &last.cast_signed()]).await?.is_empty() {
            return Ok(None);
        }
    }
    let deleted = query(&db, "DELETE FROM games WHERE key = $1 RETURNING id", &[&key.0]).await?;
    db.commit().await?;
    deleted.iter().map(|row| game_id(row, 0)).collect::<StoreResult<_>>().map(Some)
}

pub(super) async fn keys(pool: &Pool, index: &GameIndex, before: Cursor, limit: u32) -> StoreResult<Vec<Cursor>> {
    let limit = i64::from(limit);
    let rows = match index {
        GameIndex::Listed => {
            let sql = "SELECT key FROM games WHERE listed AND key < $1 ORDER BY key DESC LIMIT $2";
            pool.query(sql, &[&before, &limit]).await?
        }
        GameIndex::Status(status) => {
            // Comparing rows leaves the planner no other index to walk.
            let sql = "SELECT key FROM games WHERE status = $1 AND listed AND (status, listed, key) < ($1, true, $2)
                       ORDER BY status DESC, listed DESC, key DESC LIMIT $3";
            pool.query(sql, &[&status_name(*status), &before, &limit]).await?
        }
        GameIndex::Label(name, value) => {
            let sql = "SELECT game FROM labels WHERE name = $1 AND value = $2 AND (name, value, game) < ($1, $2, $3)
                       ORDER BY game DESC LIMIT $4";
            pool.query(sql, &[name, value, &before, &limit]).await?
        }
        GameIndex::Player([name, other]) => {
            let sql = "SELECT DISTINCT game FROM (VALUES ($1::text), ($2)) w (wanted) CROSS JOIN LATERAL (
                           SELECT DISTINCT name, game FROM seat_names WHERE name = wanted AND (name, game) < (wanted, $3)
                           ORDER BY name DESC, game DESC LIMIT $4
                       ) s ORDER BY game DESC LIMIT $4";
            pool.query(sql, &[name, other, &before, &limit]).await?
        }
    };
    Ok(array(&rows, |row| row.get(0)))
}

pub(super) async fn summaries(
    pool: &Pool,
    keys: &[Cursor],
    filter: &GameFilter,
    limit: u32,
) -> StoreResult<Vec<Listed>> {
    // A game from an earlier release may have a tournament's label without being one of its games.
    let sql = format!(
        "
        SELECT key, id, setup, standing, ply, at_ms, tournament IS NOT NULL, {STRUCK_REASON} FROM (
            SELECT g.* FROM unnest($1::bigint[]) wanted
            CROSS JOIN LATERAL (SELECT * FROM games WHERE key = wanted OFFSET 0) g
            WHERE listed AND ($2::text IS NULL OR status = $2)
            AND NOT EXISTS (
                SELECT FROM unnest($3::text[], $4::text[]) w (name, value)
                WHERE w.value IS DISTINCT FROM (SELECT value FROM labels WHERE game = key AND name = w.name)
            )
            AND (tournament IS NOT NULL OR NOT EXISTS (SELECT FROM tournaments t WHERE t.id = $5))
            AND ($7::text[] IS NULL OR EXISTS (SELECT FROM seat_names WHERE game = key AND name = ANY($7) OFFSET 0))
            ORDER BY key DESC LIMIT $6
        ) g
        LEFT JOIN LATERAL (SELECT ply, at_ms FROM entries WHERE game = key ORDER BY sequence DESC LIMIT 1) e ON true
        ORDER BY key DESC"
    );
    let (names, values): (Vec<_>, Vec<_>) = filter.labels.iter().unzip();
    let (status, tournament) = (filter.status.map(status_name), filter.labels.get(TOURNAMENT_LABEL));
    let rows = pool
        .query(
            &sql,
            &[
                &keys,
                &status,
                &names,
                &values,
                &tournament,
                &i64::from(limit),
                &filter.player.as_ref().map(|names| &names[..]),
            ],
        )
        .await?;
    Ok(array(&rows, |row| Listed { key: row.get(0), id: game_id(row, 1).ok(), summary: summary(row) }))
}

fn summary(row: &Row) -> StoreResult<GameSummary> {
    let setup = with_creator(json(row, 2)?, row.get(6));
    Ok(GameSummary {
        id: game_id(row, 1)?,
        standing: json(row, 3)?,
        ply: row.get::<_, Option<i32>>(4).map_or(0, i32::cast_unsigned),
        updated_ms: optional_time(row, 5).unwrap_or(setup.created_ms),
        struck: row.get(7),
        setup,
    })
}

pub(super) async fn count_live(pool: &Pool) -> StoreResult<LiveGameCounts> {
    let total = pool.query("SELECT count(*) FROM games WHERE status IN ('waiting', 'running')", &[]).await?[0].get(0);
    let rows = pool.query("SELECT creator, count(*) FROM live_games GROUP BY creator", &[]).await?;
    Ok(LiveGameCounts {
        total,
        by_creator: rows.iter().map(|row| (row.get::<_, String>(0).into(), row.get(1))).collect(),
    })
}

pub(super) async fn expire(client: &mut Object, expiry: Expiry) -> StoreResult<Expired> {
    let page = "
        (SELECT key, created_ms FROM games WHERE status = $1 AND NOT listed AND key > $2 ORDER BY key LIMIT $3)
        UNION ALL
        (SELECT key, created_ms FROM games WHERE status = $1 AND listed AND key > $2 ORDER BY key LIMIT $3)
        ORDER BY key LIMIT $3";
    // A game that is locked is being played, or another replica is deleting it.
    let hold = "
        SELECT key FROM games WHERE key = ANY($1) AND flag_ms IS NULL AND NOT engine_turn
        AND (tournament IS NULL OR (SELECT creator = 'ladder' AND NOT active FROM tournaments t WHERE t.key = tournament))
        FOR UPDATE SKIP LOCKED";
    // A statement of its own, so that it sees every entry that was written before the lock.
    let delete = "
        DELETE FROM games WHERE key = ANY($1)
        AND NOT EXISTS (SELECT FROM entries WHERE game = key AND at_ms >= $2 OFFSET 0) RETURNING id";
    let db = client.transaction().await?;
    let (status, after) = (status_name(expiry.status), expiry.after.map_or(0, |key| key.0));
    let page = query(&db, page, &[&status, &after, &i64::from(expiry.limit)]).await?;
    let (old, next) = expiry.old_enough(&array(&page, |row| (row.get(0), row.get(1))));
    let held: Vec<i64> = array(&query(&db, hold, &[&old]).await?, |row| row.get(0));
    let deleted = query(&db, delete, &[&held, &expiry.idle_since_ms.cast_signed()]).await?;
    db.commit().await?;
    Ok(Expired { games: deleted.iter().map(|row| game_id(row, 0)).collect::<StoreResult<_>>()?, next })
}
