//! The SQL for the order in which listed games have ended.

use deadpool_postgres::Object;

use super::columns::array;
use super::pool::{Pool, Values, query};
use crate::server::paging::Cursor;
use crate::server::store::{GameIndex, ResultKey, StoreResult};

/// Of the game `g`.
pub(super) const STRUCK_REASON: &str = "(
    SELECT struck FROM results WHERE game = g.key AND struck IS NOT NULL UNION ALL
    SELECT struck FROM new_results WHERE game = g.key AND struck IS NOT NULL LIMIT 1)";

const NUMBERED_AT_ONCE: i64 = 4096;

/// Returns how many it has numbered.
async fn number_some(client: &mut Object) -> StoreResult<i64> {
    // Their games are held first, as a deletion does it, so that the two cannot deadlock.
    let sql = "
        WITH waiting AS MATERIALIZED (SELECT key, game FROM new_results ORDER BY key LIMIT $1),
        held AS MATERIALIZED (SELECT key FROM games WHERE key = ANY(ARRAY(SELECT game FROM waiting)) FOR KEY SHARE SKIP LOCKED),
        moved AS (
            DELETE FROM new_results WHERE key = ANY(ARRAY(SELECT w.key FROM waiting w JOIN held h ON h.key = game)) RETURNING *
        ), numbered AS (INSERT INTO results (game, struck) SELECT game, struck FROM moved ORDER BY key RETURNING *),
        labelled AS (
            INSERT INTO result_labels SELECT key, l.* FROM numbered n CROSS JOIN LATERAL (
                SELECT name, value FROM labels WHERE game = n.game UNION SELECT '', name FROM seat_names WHERE game = n.game
            ) l WHERE struck IS NULL
        )
        UPDATE last_result SET key = greatest(key, (SELECT max(key) FROM numbered)) RETURNING (SELECT count(*) FROM moved)";
    let db = client.transaction().await?;
    query(&db, "SELECT FROM last_result FOR UPDATE", &[]).await?;
    let count = query(&db, sql, &[&NUMBERED_AT_ONCE]).await?[0].get(0);
    db.commit().await?;
    Ok(count)
}

pub(super) async fn last(pool: &Pool) -> StoreResult<Cursor> {
    let sql = "SELECT (SELECT min(key) FROM new_results) IS NOT NULL, key FROM last_result";
    let mut state = pool.query(sql, &[]).await?;
    if state[0].get(0) {
        while pool.run(|client| Box::pin(number_some(client))).await? == NUMBERED_AT_ONCE {}
        state = pool.query(sql, &[]).await?;
    }
    Ok(state[0].get(1))
}

async fn keys(pool: &Pool, sql: &str, values: Values<'_>) -> StoreResult<Vec<ResultKey>> {
    Ok(array(&pool.query(sql, values).await?, |row| ResultKey { sequence: row.get(0), game: row.get(1) }))
}

pub(super) async fn after(pool: &Pool, after: Cursor, limit: u32) -> StoreResult<Vec<ResultKey>> {
    keys(pool, "SELECT key, game FROM results WHERE key > $1 ORDER BY key LIMIT $2", &[&after, &i64::from(limit)]).await
}

pub(super) async fn ends_before(
    pool: &Pool,
    index: &GameIndex,
    before: Cursor,
    limit: u32,
) -> StoreResult<Vec<ResultKey>> {
    let labelled = "
        SELECT result, (SELECT game FROM results WHERE key = result) FROM (
            SELECT DISTINCT result FROM (VALUES ($4::text), ($5)) w (wanted) CROSS JOIN LATERAL (
                SELECT result FROM result_labels WHERE name = $3 AND value = wanted AND (name, value, result) < ($3, wanted, $1)
                ORDER BY name DESC, value DESC, result DESC LIMIT $2
            ) l ORDER BY result DESC LIMIT $2
        ) found ORDER BY result DESC";
    let limit = i64::from(limit);
    match index {
        GameIndex::Listed | GameIndex::Status(_) => {
            let sql = "SELECT key, game FROM results WHERE key < $1 AND struck IS NULL ORDER BY key DESC LIMIT $2";
            keys(pool, sql, &[&before, &limit]).await
        }
        GameIndex::Label(name, value) => keys(pool, labelled, &[&before, &limit, name, value, value]).await,
        GameIndex::Player([name, other]) => keys(pool, labelled, &[&before, &limit, &"", name, other]).await,
    }
}
