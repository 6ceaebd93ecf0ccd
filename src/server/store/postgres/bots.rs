//! The SQL for bots. Whatever changes several locks them in order of name, against deadlocks.

use async_trait::async_trait;
use deadpool_postgres::{Object, Transaction};
use tokio_postgres::Row;

use super::columns::{array, count, game_id, json, optional_time, time, to_json};
use super::pool::{Pool, Values, query};
use super::{PostgresStore, games, ratings};
use crate::game::{Caller, Digest, GameId};
use crate::server::paging::{Page, PageRequest};
use crate::server::store::bots::BOT_COLUMNS;
use crate::server::store::{
    BotChange, BotCounts, BotNews, BotStore, Challenged, Change, GameKey, LastSeen, NewBot, NewGame, Offer,
    RatingChange, StoreResult, StoredBot,
};
use crate::tournament::ladder::Skill;
use crate::tournament::lookalike::skeletons;
use crate::tournament::matchmaking::Failures;

const LOOKALIKE: &str = "SELECT bot FROM bot_skeletons WHERE skeleton = ANY($1) AND bot IS DISTINCT FROM $2 LIMIT 1";

fn digest(row: &Row, column: usize) -> Option<Digest> {
    row.get::<_, Option<&[u8]>>(column).and_then(|bytes| bytes.try_into().ok()).map(Digest)
}

fn bot(row: &Row) -> StoreResult<StoredBot> {
    let seen =
        |column| Some(LastSeen { at_ms: optional_time(row, column)?, clock_ms: optional_time(row, column + 1)? });
    Ok(StoredBot {
        name: row.get(0),
        token: digest(row, 1),
        skill: Skill { mean: row.get(2), deviation: row.get(3) },
        games: count(row, 4),
        seen: seen(5),
        first_token: digest(row, 7),
        new_name: row.get(8),
        creator: row.get::<_, Option<String>>(9).unwrap_or_default().into(),
        is_hidden: row.get(10),
        is_banned: row.get(11),
        offer: seen(13).map(|seen| json(row, 12).map(|offer| (offer, seen))).transpose()?,
        last_pair: row.get(15),
        opponents: json(row, 16)?,
        failures: Failures { in_a_row: count(row, 17), last_ms: time(row, 18) },
    })
}

async fn select(pool: &Pool, clauses: &str, values: Values<'_>) -> StoreResult<Vec<StoredBot>> {
    pool.query(&format!("SELECT {BOT_COLUMNS} FROM bots {clauses}"), values).await?.iter().map(bot).collect()
}

pub(super) async fn lock(db: &Transaction<'_>, names: &[&str]) -> StoreResult<()> {
    query(db, "SELECT FROM bots WHERE name = ANY($1) ORDER BY name FOR NO KEY UPDATE", &[&names]).await.map(drop)
}

/// Each is a bot and one of its names.
async fn add_skeletons(db: &Transaction<'_>, names: &[(&str, &str)]) -> StoreResult<()> {
    let rows = names.iter().flat_map(|&(bot, name)| skeletons(name).into_iter().map(move |skeleton| (bot, skeleton)));
    let (bots, skeletons): (Vec<_>, Vec<_>) = rows.unzip();
    let sql = "INSERT INTO bot_skeletons SELECT * FROM unnest($1::text[], $2::text[]) ON CONFLICT DO NOTHING";
    query(db, sql, &[&bots, &skeletons]).await.map(drop)
}

/// Whether a name looks like no other bot's. Bots from earlier formats get their skeletons here.
async fn is_free(db: &Transaction<'_>, name: &str, own: Option<&str>) -> StoreResult<bool> {
    // Callers take turns, or two names that look alike could both pass the check.
    db.batch_execute("LOCK bot_skeletons IN EXCLUSIVE MODE").await?;
    let sql = "SELECT name FROM bots WHERE creator IS NULL AND NOT EXISTS (SELECT FROM bot_skeletons WHERE bot = name)";
    add_skeletons(db, &array(&query(db, sql, &[]).await?, |row| (row.get(0), row.get(0)))).await?;
    Ok(query(db, LOOKALIKE, &[&skeletons(name), &own]).await?.is_empty())
}

async fn register(client: &mut Object, bot: NewBot) -> StoreResult<()> {
    let (db, Skill { mean, deviation }) = (client.transaction().await?, Skill::default());
    let sql = "INSERT INTO bots (name, token, first_token, mean, deviation, games, creator) VALUES ($1, $2, $2, $3, $4, 0, $5)
               ON CONFLICT DO NOTHING RETURNING name";
    let row: Values<'_> = &[&bot.name, &bot.token.0.as_slice(), &mean, &deviation, &bot.creator.as_str()];
    if is_free(&db, &bot.name, None).await? && !query(&db, sql, row).await?.is_empty() {
        add_skeletons(&db, &[(&bot.name, &bot.name)]).await?;
    }
    Ok(db.commit().await?)
}

async fn change(client: &mut Object, name: String, change: BotChange) -> StoreResult<bool> {
    let (db, token) = (client.transaction().await?, change.token.map(|token| token.0.to_vec()));
    // A late retry of an earlier reset must not bring its token back.
    let sql = "SELECT FROM bots WHERE token = $1 AND name <> $2 OR name = $2 AND token <> $1 AND $1 IN (first_token, previous_token)";
    if !query(&db, sql, &[&token, &name]).await?.is_empty() {
        return Ok(false);
    }
    if let Some(new_name) = &change.new_name {
        if !is_free(&db, new_name, Some(&name)).await? {
            return Ok(false);
        }
        add_skeletons(&db, &[(&name, new_name)]).await?;
    }
    let sql = "UPDATE bots SET new_name = nullif(coalesce($2, new_name), name), token = coalesce($3, token),
               previous_token = CASE WHEN $3 <> token THEN token ELSE previous_token END,
               hidden = coalesce($4, hidden), banned = coalesce($5, banned) WHERE name = $1";
    query(&db, sql, &[&name, &change.new_name, &token, &change.is_hidden, &change.is_banned]).await?;
    db.commit().await?;
    Ok(true)
}

async fn create_challenge(client: &mut Object, game: NewGame, bots: Vec<(String, u32)>) -> StoreResult<Challenged> {
    let (db, names) = (client.transaction().await?, array(&bots, |(name, _)| name.as_str()));
    lock(&db, &names).await?;
    let sql = "SELECT name FROM unnest($1::text[], $2::bigint[]) b (name, most)
               WHERE (SELECT count(*) FROM bot_games WHERE bot = name AND challenge) >= most";
    if let Some(busy) = query(&db, sql, &[&names, &array(&bots, |(_, most)| i64::from(*most))]).await?.first() {
        return Ok(Challenged::Busy(busy.get(0)));
    }
    let Some(key) = games::create(&db, &game, None).await? else { return Ok(Challenged::Created(None)) };
    query(&db, "INSERT INTO bot_games (game, bot, challenge) SELECT $1, unnest($2::text[]), true", &[&key.0, &names])
        .await?;
    db.commit().await?;
    Ok(Challenged::Created(Some(key)))
}

#[async_trait]
impl BotStore for PostgresStore {
    async fn register_bot(&self, bot: NewBot) -> StoreResult<()> {
        self.pool.run(|client| Box::pin(register(client, bot))).await
    }

    async fn change_bot(&self, name: String, asked: BotChange) -> StoreResult<bool> {
        let changed = self.pool.run(|client| Box::pin(change(client, name, asked))).await;
        changed.inspect(|_| self.outbox.announce(Change::Bots))
    }

    async fn find_lookalike(&self, name: String) -> StoreResult<Option<String>> {
        Ok(self.pool.query(LOOKALIKE, &[&skeletons(&name), &None::<&str>]).await?.first().map(|row| row.get(0)))
    }

    async fn count_bots(&self, creator: Caller) -> StoreResult<BotCounts> {
        let sql = "SELECT count(*), count(*) FILTER (WHERE creator = $1) FROM bots";
        let rows = self.pool.query(sql, &[&creator.as_str()]).await?;
        Ok(BotCounts { total: rows[0].get(0), own: rows[0].get(1) })
    }

    async fn bot_named(&self, name: String) -> StoreResult<Option<StoredBot>> {
        // No name has one, and PostgreSQL would take it for a fault.
        if name.contains('\0') {
            return Ok(None);
        }
        Ok(select(&self.pool, "WHERE name = $1", &[&name]).await?.pop())
    }

    async fn bot_with_token(&self, token: Digest) -> StoreResult<Option<StoredBot>> {
        Ok(select(&self.pool, "WHERE token = $1", &[&token.0.as_slice()]).await?.pop())
    }

    async fn new_names(&self) -> StoreResult<Vec<(String, String)>> {
        let rows = self.pool.query("SELECT name, new_name FROM bots WHERE new_name IS NOT NULL", &[]).await?;
        Ok(array(&rows, |row| (row.get(0), row.get(1))))
    }

    async fn ladder(&self, skip: u32, limit: u32, with_hidden: bool) -> StoreResult<Vec<StoredBot>> {
        let clauses =
            "WHERE $3 OR NOT (hidden OR banned) ORDER BY mean - 1.96 * deviation DESC, name OFFSET $1 LIMIT $2";
        select(&self.pool, clauses, &[&i64::from(skip), &i64::from(limit), &with_hidden]).await
    }

    async fn mark_seen(&self, bots: Vec<(String, Option<Offer>)>, seen: LastSeen) -> StoreResult<()> {
        let sql = "UPDATE bots b SET seen_ms = $3, seen_clock_ms = greatest(seen_clock_ms, $4), offer = coalesce(s.offer, b.offer),
                       offer_ms = CASE WHEN s.offer IS NULL THEN offer_ms ELSE $3 END,
                       offer_clock_ms = CASE WHEN s.offer IS NULL THEN offer_clock_ms ELSE greatest(offer_clock_ms, $4) END
                   FROM unnest($1::text[], $2::text[]) s (name, offer) WHERE b.name = s.name
                   AND b.name = ANY(ARRAY(SELECT name FROM bots WHERE name = ANY($1) ORDER BY name FOR NO KEY UPDATE))";
        let (names, offers) = (array(&bots, |(name, _)| name), array(&bots, |(_, offer)| offer.as_ref().map(to_json)));
        self.pool
            .query(sql, &[&names, &offers, &seen.at_ms.cast_signed(), &seen.clock_ms.cast_signed()])
            .await
            .map(drop)
    }

    async fn bot_news(&self, names: Vec<String>) -> StoreResult<Vec<(String, BotNews)>> {
        let sql = "SELECT name, CASE WHEN NOT banned THEN token END,
                          (SELECT coalesce(sum(game), 0)::bigint FROM bot_games WHERE bot = name AND challenge)
                   FROM bots WHERE name = ANY($1)";
        let news = |row: &Row| (row.get(0), BotNews { token: digest(row, 1), challenges: row.get(2) });
        Ok(array(&self.pool.query(sql, &[&names]).await?, news))
    }

    async fn offering_bots(&self, since_ms: u64) -> StoreResult<Vec<(StoredBot, bool)>> {
        let sql = format!(
            "SELECT {BOT_COLUMNS}, EXISTS (SELECT FROM bot_games WHERE bot = b.name AND NOT challenge OFFSET 0)
                 OR coalesce((SELECT active FROM tournaments WHERE key = last_pair), false) AS busy
             FROM bots b WHERE offer_ms >= $1 AND NOT banned"
        );
        let rows = self.pool.query(&sql, &[&since_ms.cast_signed()]).await?;
        rows.iter().map(|row| Ok((bot(row)?, row.get("busy")))).collect()
    }

    async fn games_of_bot(&self, name: String) -> StoreResult<Vec<GameId>> {
        let sql = "SELECT (SELECT id FROM games WHERE key = game) FROM bot_games WHERE bot = $1 ORDER BY game";
        self.pool.query(sql, &[&name]).await?.iter().map(|row| game_id(row, 0)).collect()
    }

    async fn count_illegal_move(&self, game: GameKey, name: String, sequence: u32) -> StoreResult<u32> {
        let sql = "UPDATE bot_games
                   SET illegal_moves = CASE illegal_sequence WHEN $3 THEN illegal_moves + 1 ELSE 1 END,
                       illegal_sequence = $3
                   WHERE game = $1 AND bot = $2 AND illegal_sequence <= $3 RETURNING illegal_moves";
        let rows = self.pool.query(sql, &[&game.0, &name, &sequence.cast_signed()]).await?;
        Ok(rows.first().map_or(0, |row| count(row, 0)))
    }

    async fn create_challenge(&self, game: NewGame, bots: Vec<(String, u32)>) -> StoreResult<Challenged> {
        let created = self.pool.run(|client| Box::pin(create_challenge(client, game, bots))).await?;
        if let Challenged::Created(_) = created {
            self.outbox.announce(Change::Bots);
        }
        Ok(created)
    }

    async fn unfinished_challenges(&self) -> StoreResult<Vec<GameId>> {
        let sql = "SELECT DISTINCT (SELECT id FROM games WHERE key = game) FROM bot_games WHERE challenge";
        self.pool.query(sql, &[]).await?.iter().map(|row| game_id(row, 0)).collect()
    }

    async fn rating_history(&self, name: String, page: PageRequest) -> StoreResult<Page<RatingChange>> {
        ratings::history(&self.pool, &name, page).await
    }

    async fn rerate(&self) -> StoreResult<bool> {
        self.pool.run(|client| Box::pin(ratings::rerate(client))).await
    }
}
