//! The SQL for bots.

use async_trait::async_trait;
use rusqlite::{Connection, OptionalExtension, Params, Result, Row};

use super::rows::{Json, id_of, json};
use super::{SqliteStore, games, ratings};
use crate::game::{Caller, Digest, GameId};
use crate::server::paging::{Page, PageRequest};
use crate::server::store::bots::BOT_COLUMNS;
use crate::server::store::{
    BotChange, BotCounts, BotNews, BotStore, Challenged, GameKey, LastSeen, NewBot, NewGame, Offer, RatingChange,
    StoreResult, StoredBot,
};
use crate::tournament::ladder::Skill;
use crate::tournament::lookalike::skeletons;
use crate::tournament::matchmaking::Failures;

fn digest(row: &Row<'_>, column: usize) -> Result<Option<Digest>> {
    Ok(row.get::<_, Option<Vec<u8>>>(column)?.and_then(|bytes| bytes.try_into().ok()).map(Digest))
}

fn bot(row: &Row<'_>) -> Result<StoredBot> {
    let time = |column| row.get::<_, Option<i64>>(column).map(|time| time.map(i64::cast_unsigned));
    let seen = |column| {
        Result::<_>::Ok(time(column)?.zip(time(column + 1)?).map(|(at_ms, clock_ms)| LastSeen { at_ms, clock_ms }))
    };
    Ok(StoredBot {
        name: row.get(0)?,
        token: digest(row, 1)?,
        skill: Skill { mean: row.get(2)?, deviation: row.get(3)? },
        games: row.get(4)?,
        seen: seen(5)?,
        first_token: digest(row, 7)?,
        new_name: row.get(8)?,
        creator: row.get::<_, Option<String>>(9)?.unwrap_or_default().into(),
        is_hidden: row.get(10)?,
        is_banned: row.get(11)?,
        offer: row.get::<_, Option<Json<Offer>>>(12)?.map(|Json(offer)| offer).zip(seen(13)?),
        last_pair: row.get(15)?,
        opponents: json(row, 16)?,
        failures: Failures { in_a_row: row.get(17)?, last_ms: time(18)?.unwrap_or(0) },
    })
}

fn select(db: &Connection, clauses: &str, values: impl Params) -> Result<Vec<StoredBot>> {
    db.prepare_cached(&format!("SELECT {BOT_COLUMNS} FROM bots {clauses}"))?.query_map(values, bot)?.collect()
}

fn add_skeletons(db: &Connection, bot: &str, name: &str) -> Result<()> {
    let mut add = db.prepare_cached("INSERT OR IGNORE INTO bot_skeletons VALUES (?, ?)")?;
    skeletons(name).iter().try_for_each(|skeleton| add.execute((bot, skeleton)).map(drop))
}

/// Whether a name looks like no other bot's. Bots from earlier formats get their skeletons here.
fn is_free(db: &Connection, name: &str, own: Option<&str>) -> Result<bool> {
    let sql =
        "SELECT name FROM bots WHERE creator IS NULL AND NOT EXISTS (SELECT 1 FROM bot_skeletons WHERE bot = name)";
    let older: Vec<String> = db.prepare_cached(sql)?.query_map([], |row| row.get(0))?.collect::<Result<_>>()?;
    older.iter().try_for_each(|name| add_skeletons(db, name, name))?;
    Ok(find_lookalike(db, name, own)?.is_none())
}

fn find_lookalike(db: &Connection, name: &str, except: Option<&str>) -> Result<Option<String>> {
    let sql =
        "SELECT bot FROM bot_skeletons WHERE skeleton IN (SELECT value FROM json_each(?)) AND bot IS NOT ? LIMIT 1";
    db.prepare_cached(sql)?.query_one((Json(skeletons(name)), except), |row| row.get(0)).optional()
}

fn register(db: &Connection, bot: &NewBot) -> Result<()> {
    let sql = "INSERT INTO bots (name, token, first_token, mean, deviation, games, creator) VALUES (?1, ?2, ?2, ?3, ?4, 0, ?5)
               ON CONFLICT DO NOTHING";
    let Skill { mean, deviation } = Skill::default();
    let row = (&bot.name, bot.token.0, mean, deviation, bot.creator.as_str());
    if is_free(db, &bot.name, None)? && db.prepare_cached(sql)?.execute(row)? > 0 {
        add_skeletons(db, &bot.name, &bot.name)?;
    }
    Ok(())
}

fn change(db: &Connection, name: &str, change: &BotChange) -> Result<bool> {
    let token = change.token.map(|token| token.0);
    // A late retry of an earlier reset must not bring its token back.
    let sql = "SELECT 1 FROM bots WHERE token = ?1 AND name <> ?2 OR name = ?2 AND token <> ?1 AND ?1 IN (first_token, previous_token)";
    if db.prepare_cached(sql)?.exists((token, name))? {
        return Ok(false);
    }
    if let Some(new_name) = &change.new_name {
        if !is_free(db, new_name, Some(name))? {
            return Ok(false);
        }
        add_skeletons(db, name, new_name)?;
    }
    let sql = "UPDATE bots SET new_name = nullif(ifnull(?2, new_name), name), token = ifnull(?3, token),
               previous_token = iif(?3 <> token, token, previous_token),
               hidden = ifnull(?4, hidden), banned = ifnull(?5, banned) WHERE name = ?1";
    db.prepare_cached(sql)?.execute((name, &change.new_name, token, change.is_hidden, change.is_banned)).map(|_| true)
}

fn mark_seen(db: &Connection, bots: &[(String, Option<Offer>)], seen: LastSeen) -> Result<()> {
    let mut update = db.prepare_cached(
        "UPDATE bots SET seen_ms = ?1, seen_clock_ms = ?2, offer = ifnull(?4, offer),
         offer_ms = iif(?4 IS NULL, offer_ms, ?1), offer_clock_ms = iif(?4 IS NULL, offer_clock_ms, ?2) WHERE name = ?3",
    )?;
    let (at_ms, clock_ms) = (seen.at_ms.cast_signed(), seen.clock_ms.cast_signed());
    bots.iter()
        .try_for_each(|(name, offer)| update.execute((at_ms, clock_ms, name, offer.as_ref().map(Json))).map(drop))
}

fn news(db: &Connection, names: &[String]) -> Result<Vec<(String, BotNews)>> {
    let sql = "SELECT name, iif(banned, NULL, token), (SELECT ifnull(sum(game), 0) FROM bot_games WHERE bot = name AND challenge)
               FROM bots WHERE name IN (SELECT value FROM json_each(?))";
    let news = |row: &Row<'_>| Ok((row.get(0)?, BotNews { token: digest(row, 1)?, challenges: row.get(2)? }));
    db.prepare_cached(sql)?.query_map([Json(names)], news)?.collect()
}

fn offering(db: &Connection, since_ms: u64) -> Result<Vec<(StoredBot, bool)>> {
    let sql = format!(
        "SELECT {BOT_COLUMNS}, EXISTS (SELECT 1 FROM bot_games WHERE bot = bots.name AND NOT challenge)
             OR EXISTS (SELECT 1 FROM tournaments WHERE key = last_pair AND active) AS busy
         FROM bots WHERE offer_ms >= ? AND NOT banned"
    );
    db.prepare_cached(&sql)?.query_map([since_ms.cast_signed()], |row| Ok((bot(row)?, row.get("busy")?)))?.collect()
}

fn game_ids(db: &Connection, sql: &str, values: impl Params) -> Result<Vec<GameId>> {
    let mut find = db.prepare_cached(sql)?;
    find.query_map(values, |row| id_of(db, row.get(0)?))?.filter_map(Result::transpose).collect()
}

fn create_challenge(db: &Connection, game: &NewGame, bots: &[(String, u32)]) -> Result<Challenged> {
    for (bot, most) in bots {
        let mut count = db.prepare_cached("SELECT count(*) FROM bot_games WHERE bot = ? AND challenge")?;
        if count.query_one([bot], |row| row.get::<_, u32>(0))? >= *most {
            return Ok(Challenged::Busy(bot.clone()));
        }
    }
    let Some(key) = games::create(db, game, None)? else { return Ok(Challenged::Created(None)) };
    for (bot, _) in bots {
        db.prepare_cached("INSERT INTO bot_games (game, bot, challenge) VALUES (?, ?, 1)")?.execute((key.0, bot))?;
    }
    Ok(Challenged::Created(Some(key)))
}

#[async_trait]
impl BotStore for SqliteStore {
    async fn register_bot(&self, bot: NewBot) -> StoreResult<()> {
        self.writer.run(move |db| register(db, &bot)).await
    }

    async fn change_bot(&self, name: String, asked: BotChange) -> StoreResult<bool> {
        self.writer.run(move |db| change(db, &name, &asked)).await
    }

    async fn find_lookalike(&self, name: String) -> StoreResult<Option<String>> {
        self.reader.run(move |db| find_lookalike(db, &name, None)).await
    }

    async fn count_bots(&self, creator: Caller) -> StoreResult<BotCounts> {
        let sql = "SELECT count(*), count(*) FILTER (WHERE creator = ?) FROM bots";
        let counts = |row: &Row<'_>| Ok(BotCounts { total: row.get(0)?, own: row.get(1)? });
        self.lister.run(move |db| db.prepare_cached(sql)?.query_one([creator.as_str()], counts)).await
    }

    async fn bot_named(&self, name: String) -> StoreResult<Option<StoredBot>> {
        self.reader.run(move |db| Ok(select(db, "WHERE name = ?", [&name])?.pop())).await
    }

    async fn bot_with_token(&self, token: Digest) -> StoreResult<Option<StoredBot>> {
        self.reader.run(move |db| Ok(select(db, "WHERE token = ?", [token.0])?.pop())).await
    }

    async fn new_names(&self) -> StoreResult<Vec<(String, String)>> {
        let sql = "SELECT name, new_name FROM bots WHERE new_name IS NOT NULL";
        self.reader.run(move |db| db.prepare_cached(sql)?.query_map([], |row| row.try_into())?.collect()).await
    }

    async fn ladder(&self, skip: u32, limit: u32, with_hidden: bool) -> StoreResult<Vec<StoredBot>> {
        let clauses = "WHERE ? OR NOT (hidden OR banned) ORDER BY mean - 1.96 * deviation DESC, name LIMIT ? OFFSET ?";
        self.lister.run(move |db| select(db, clauses, (with_hidden, limit, skip))).await
    }

    async fn mark_seen(&self, bots: Vec<(String, Option<Offer>)>, seen: LastSeen) -> StoreResult<()> {
        self.writer.run(move |db| mark_seen(db, &bots, seen)).await
    }

    async fn bot_news(&self, names: Vec<String>) -> StoreResult<Vec<(String, BotNews)>> {
        self.lister.run(move |db| news(db, &names)).await
    }

    async fn offering_bots(&self, since_ms: u64) -> StoreResult<Vec<(StoredBot, bool)>> {
        self.lister.run(move |db| offering(db, since_ms)).await
    }

    async fn games_of_bot(&self, name: String) -> StoreResult<Vec<GameId>> {
        self.reader.run(move |db| game_ids(db, "SELECT game FROM bot_games WHERE bot = ? ORDER BY game", [&name])).await
    }

    async fn count_illegal_move(&self, game: GameKey, name: String, sequence: u32) -> StoreResult<u32> {
        let sql = "UPDATE bot_games
                   SET illegal_moves = iif(illegal_sequence = ?3, illegal_moves + 1, 1), illegal_sequence = ?3
                   WHERE game = ?1 AND bot = ?2 AND illegal_sequence <= ?3 RETURNING illegal_moves";
        let count =
            move |db: &Connection| db.prepare_cached(sql)?.query_one((game.0, &name, sequence), |row| row.get(0));
        self.writer.run(move |db| Ok(count(db).optional()?.unwrap_or(0))).await
    }

    async fn create_challenge(&self, game: NewGame, bots: Vec<(String, u32)>) -> StoreResult<Challenged> {
        self.writer.run(move |db| create_challenge(db, &game, &bots)).await
    }

    async fn unfinished_challenges(&self) -> StoreResult<Vec<GameId>> {
        self.lister.run(|db| game_ids(db, "SELECT DISTINCT game FROM bot_games WHERE challenge", [])).await
    }

    async fn rating_history(&self, name: String, page: PageRequest) -> StoreResult<Page<RatingChange>> {
        self.lister.run(move |db| ratings::history(db, &name, page)).await
    }

    async fn rerate(&self) -> StoreResult<bool> {
        Ok(self.lister.run(ratings::stale_number).await?.is_none() || self.writer.run(ratings::rerate).await?)
    }
}
