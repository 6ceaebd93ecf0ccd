//! The SQL for creating, listing and expiring games.

use deadpool_postgres::{GenericClient, Object};
use tokio_postgres::Row;
use tokio_postgres::types::ToSql;

use super::columns::{array, game_id, json, optional_time, to_json};
use super::pool::{Pool, query};
use crate::game::{Setup, Status};
use crate::store::{
    Expired, Expiry, GameKey, GameQuery, Header, NewGame, StoreResult, Summary, TournamentKey, status_name,
};

const CREATE: &str = "
    WITH game AS (
        INSERT INTO games VALUES (DEFAULT, $1, $2, $3, $4, $5, $6, $7, $8, $9) ON CONFLICT DO NOTHING RETURNING key
    ), new_labels AS (
        INSERT INTO labels SELECT * FROM game, unnest($10::text[], $11::text[])
    ), new_join_codes AS (
        INSERT INTO join_codes SELECT * FROM game, unnest($12::integer[], $13::bytea[])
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
            &due.flag_ms.map(u64::cast_signed),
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
            &array(log, |entry| to_json(&entry.action)),
        ],
    )
    .await?;
    Ok(created.first().map(|row| GameKey(row.get(0))))
}

pub(super) async fn list(pool: &Pool, query: &GameQuery) -> StoreResult<Vec<Summary>> {
    let (before, limit) = (query.before.map_or(i64::MAX, |key| key.0), i64::from(query.limit));
    let mut values: Vec<&(dyn ToSql + Sync)> = vec![&before, &limit];
    let mut conditions =
        query.status.map_or(String::new(), |status| format!(" AND status = '{}'", status_name(status)));

    // Walk the index that has fewest games to skip: finished games pile up, and the others do not.
    let is_by_label = !query.labels.is_empty() && query.status.is_none_or(|status| status == Status::Finished);
    let (source, order) =
        if is_by_label { ("labels l JOIN games ON key = l.game", "l.game") } else { ("games", "key") };
    for (at, (name, value)) in query.labels.iter().enumerate() {
        values.extend([name as &(dyn ToSql + Sync), value]);
        let has_label = format!("name = ${} AND value = ${}", values.len() - 1, values.len());
        conditions += &match at {
            0 if is_by_label => format!(" AND {has_label}"),
            // OFFSET keeps each a look-up. As joins, sixteen of them would take long to plan.
            _ => format!(" AND EXISTS (SELECT FROM labels WHERE game = key AND {has_label} OFFSET 0)"),
        };
    }
    let sql = format!(
        "SELECT key, id, setup, standing, ply, at_ms FROM {source}
         LEFT JOIN LATERAL (SELECT ply, at_ms FROM entries WHERE game = key ORDER BY sequence DESC LIMIT 1) e ON true
         WHERE listed AND {order} < $1 {conditions} ORDER BY {order} DESC LIMIT $2"
    );
    pool.query(&sql, &values).await?.iter().map(summary).collect()
}

fn summary(row: &Row) -> StoreResult<Summary> {
    let setup: Setup = json(row, 2)?;
    Ok(Summary {
        key: GameKey(row.get(0)),
        id: game_id(row, 1)?,
        standing: json(row, 3)?,
        ply: row.get::<_, Option<i32>>(4).map_or(0, i32::cast_unsigned),
        updated_ms: optional_time(row, 5).unwrap_or(setup.created_ms),
        setup,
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
        SELECT key FROM games WHERE key = ANY($1) AND tournament IS NULL AND flag_ms IS NULL AND NOT engine_turn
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
