//! Finding a tournament's game by its number.

use anyhow::{Context, Result, ensure};

use crate::api::{Connection, call, in_time, pb};
use crate::game::{GameId, TOURNAMENT_LABEL};

pub(super) const NUMBER_LABEL: &str = "game";

/// `game` is an id or, with a tournament, a number.
pub(crate) async fn game_id(connection: &Connection, game: &str, tournament: Option<&str>) -> Result<String> {
    let Some(number) = game.parse::<u32>().ok().filter(|_| GameId::parse(game).is_none()) else {
        return Ok(game.into());
    };
    let tournament = tournament.with_context(|| format!("game {number} of which tournament? Add --tournament ID"))?;
    let labels = [(TOURNAMENT_LABEL.into(), tournament.into()), (NUMBER_LABEL.into(), number.to_string())].into();
    let mut request = pb::ListGamesRequest { labels, ..Default::default() };
    loop {
        let page = in_time(call!(connection.games().list_games(request))).await?;
        if let Some(game) = page.games.into_iter().find(|game| game.tournament_id == tournament) {
            return Ok(game.id);
        }
        ensure!(!page.next_page_token.is_empty(), "the server has no game {number} of a tournament {tournament}");
        request.page_token = page.next_page_token;
    }
}
