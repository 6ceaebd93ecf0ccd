//! The store that replicas share.

mod batch;
mod bots;
mod check;
mod columns;
mod connector;
mod entries;
mod games;
mod notifier;
mod pool;
mod pooler;
mod ratings;
mod results;
mod schema;
mod session;
mod tls;
mod tournaments;
mod url;

use async_trait::async_trait;
use tokio::sync::{broadcast, mpsc, watch};
use tokio_util::task::AbortOnDropHandle;

use super::{
    Change, Due, Expired, Expiry, GameIndex, GameKey, Listed, LiveGameCounts, NewGame, OutageRule, ResultKey, Sharing,
    Store, StoreResult, StoredGame, Tick,
};
use crate::engine::Player;
use crate::game::GameFilter;
use crate::game::{Digest, Entry, GameId, Standing};
use crate::server::paging::Cursor;
use batch::Batcher;
pub(super) use check::Inspector;
use columns::{count, expect, game_id, json, time};
use connector::Connector;
use entries::{Append, Tail};
use notifier::{Notifier, Outbox};
use pool::Pool;
pub(super) use schema::prepare;
pub(crate) use url::PostgresUrl;

/// The time is read once the row is locked, so that ticks follow one another. A tick does not wait for the disk: any
/// move that is stamped by it will, and that takes the tick along.
const TICK: &str = "
    WITH held AS MATERIALIZED (SELECT FROM play_clock FOR UPDATE),
    now AS MATERIALIZED (
        SELECT (extract(epoch FROM clock_timestamp()) * 1000)::bigint AS ms,
               set_config('synchronous_commit', 'off', true)
        FROM held
    )
    UPDATE play_clock SET beat_ms = ms,
        clock_ms = clock_ms +
            CASE WHEN ms - beat_ms BETWEEN 0 AND $1::bigint - 1 THEN greatest(ms - beat_ms - pause_ms, 0) ELSE 0 END,
        pause_ms = greatest(
            pause_ms - greatest(ms - beat_ms, 0),
            CASE WHEN ms - beat_ms BETWEEN 0 AND $1::bigint - 1 THEN 0 ELSE least(greatest(ms - beat_ms, $2), $3) END
        )
    FROM now RETURNING clock_ms, pause_ms";

/// Moves, reads of logs and the play clock each have a connection of their own, so that no listing can hold them up.
pub(crate) struct PostgresStore {
    appends: Batcher<Append, bool>,
    tails: Batcher<(GameKey, u32), Tail>,
    clock: Pool,
    pool: Pool,
    outbox: Outbox,
    sharing: Sharing,
    notifier: AbortOnDropHandle<()>,
}

impl PostgresStore {
    /// The connections that are not in the pool: those three, and the notifier.
    pub const OWN_CONNECTIONS: u16 = 4;

    /// Creates or migrates the tables. It opens at most `connections`, which must be more than its own.
    pub async fn open(url: &PostgresUrl, connections: u16) -> anyhow::Result<Self> {
        let connector = Connector::new(url);
        schema::migrate(&mut schema::connect(&connector).await?).await?;
        let (reachability, is_reachable) = watch::channel(true);
        let pool = |size: u16| Pool::new(&connector, size.into(), is_reachable.clone());
        let (writer, reader, clock, pool) = (pool(1)?, pool(1)?, pool(1)?, pool(connections - Self::OWN_CONNECTIONS)?);
        let (changes, (outbox, unsent)) = (broadcast::Sender::new(notifier::BACKLOG), mpsc::channel(notifier::BACKLOG));
        let pools = vec![writer.clone(), reader.clone(), clock.clone(), pool.clone()];
        let notifier =
            Notifier { connector, outbox: unsent, received: changes.clone(), is_reachable: reachability, pools };
        let outbox = Outbox(outbox);
        Ok(Self {
            outbox: outbox.clone(),
            appends: Batcher::spawn(move |batch| entries::append(writer.clone(), outbox.clone(), batch)),
            tails: Batcher::spawn(move |batch| entries::read(reader.clone(), batch)),
            clock,
            pool,
            sharing: Sharing { changes, is_reachable },
            notifier: AbortOnDropHandle::new(tokio::spawn(notifier.run())),
        })
    }
}

#[async_trait]
impl Store for PostgresStore {
    fn sharing(&self) -> Option<&Sharing> {
        Some(&self.sharing)
    }

    async fn create(&self, game: NewGame) -> StoreResult<Option<GameKey>> {
        self.pool.run(|client| Box::pin(async move { games::create(client, &game, None).await })).await
    }

    async fn append(
        &self,
        key: GameKey,
        entry: Entry,
        standing: Option<Standing>,
        due: Option<Due>,
    ) -> StoreResult<bool> {
        self.appends.ask(Append { key, entry, standing, due }).await
    }

    async fn delete(&self, key: GameKey, last_sequence: Option<u32>) -> StoreResult<bool> {
        let deleted = self.pool.run(|client| Box::pin(games::delete(client, key, last_sequence))).await?;
        deleted.iter().flatten().for_each(|id| self.outbox.announce(Change::Game(id.clone())));
        Ok(deleted.is_some())
    }

    /// A damaged page is PostgreSQL's own to report, and counts here as the store failing.
    async fn takes_new_games(&self) -> StoreResult<bool> {
        Ok(true)
    }

    async fn load(&self, id: GameId) -> StoreResult<Option<StoredGame>> {
        let found = self
            .pool
            .query("SELECT key, setup, tournament IS NOT NULL FROM games WHERE id = $1", &[&id.as_str()])
            .await?
            .pop();
        let Some(row) = found else { return Ok(None) };
        let (key, setup) = (GameKey(row.get(0)), json(&row, 1)?);
        Ok(self.entries(key, 0).await?.map(|log| StoredGame::new(key, setup, log, row.get(2))))
    }

    async fn entries(&self, key: GameKey, after: u32) -> StoreResult<Option<Vec<Entry>>> {
        self.tails.ask((key, after)).await?.transpose()
    }

    async fn expire(&self, expiry: Expiry) -> StoreResult<Expired> {
        let expired = self.pool.run(|client| Box::pin(games::expire(client, expiry))).await?;
        expired.games.iter().for_each(|id| self.outbox.announce(Change::Game(id.clone())));
        Ok(expired)
    }

    async fn count_live_games(&self) -> StoreResult<LiveGameCounts> {
        games::count_live(&self.pool).await
    }

    async fn game_keys(&self, index: GameIndex, before: Cursor, limit: u32) -> StoreResult<Vec<Cursor>> {
        games::keys(&self.pool, &index, before, limit).await
    }

    async fn summaries(&self, keys: Vec<Cursor>, filter: GameFilter, limit: u32) -> StoreResult<Vec<Listed>> {
        games::summaries(&self.pool, &keys, &filter, limit).await
    }

    async fn last_result(&self) -> StoreResult<Cursor> {
        results::last(&self.pool).await
    }

    async fn results_after(&self, after: Cursor, limit: u32) -> StoreResult<Vec<ResultKey>> {
        results::after(&self.pool, after, limit).await
    }

    async fn ends_before(&self, index: GameIndex, before: Cursor, limit: u32) -> StoreResult<Vec<ResultKey>> {
        results::ends_before(&self.pool, &index, before, limit).await
    }

    async fn struck_reason(&self, id: GameId) -> StoreResult<Option<String>> {
        let sql = format!("SELECT {} FROM games g WHERE id = $1", results::STRUCK_REASON);
        Ok(self.pool.query(&sql, &[&id.as_str()]).await?.first().and_then(|row| row.get(0)))
    }

    async fn find_seat(&self, join_code: Digest) -> StoreResult<Option<(GameKey, GameId, Player)>> {
        let sql = "SELECT key, id, player FROM join_codes JOIN games ON key = game WHERE digest = $1";
        let Some(row) = self.pool.query(sql, &[&join_code.0.as_slice()]).await?.pop() else { return Ok(None) };
        Ok(Some((GameKey(row.get(0)), game_id(&row, 1)?, expect(Player::new(count(&row, 2)), "a player")?)))
    }

    async fn engine_turns(&self, after: Option<GameKey>, limit: u32) -> StoreResult<Vec<(GameKey, GameId)>> {
        let sql = "SELECT key, id FROM games WHERE engine_turn AND key > $1 ORDER BY key LIMIT $2";
        let rows = self.pool.query(sql, &[&after.map_or(0, |key| key.0), &i64::from(limit)]).await?;
        rows.iter().map(|row| Ok((GameKey(row.get(0)), game_id(row, 1)?))).collect()
    }

    async fn next_deadlines(&self, limit: u32) -> StoreResult<Vec<(GameId, u64)>> {
        let sql = "SELECT id, flag_ms FROM games WHERE flag_ms IS NOT NULL ORDER BY flag_ms LIMIT $1";
        let rows = self.clock.query(sql, &[&i64::from(limit)]).await?;
        rows.iter().map(|row| Ok((game_id(row, 0)?, time(row, 1)))).collect()
    }

    async fn tick(&self, _: u64, rule: OutageRule) -> StoreResult<Tick> {
        let [gap, least, most] = [rule.gap_ms, rule.least_pause_ms, rule.most_pause_ms].map(i64::from);
        let rows = self.clock.query(TICK, &[&gap, &least, &most]).await?;
        let row = expect(rows.first(), "a play clock")?;
        Ok(Tick { clock_ms: time(row, 0), pause_ms: time(row, 1) })
    }

    async fn close(&self) {
        self.notifier.abort();
    }
}
