//! A server's games as a table, or as JSON.

use std::io::{Write, stdout};

use anyhow::Result;
use serde_json::json;

use super::summary::{heading, line, object};
use crate::api::Target;
use crate::api::call;
use crate::api::in_time;
use crate::api::pb;
use crate::system::say;
use crate::system::{print_document, printable};

pub(crate) struct Options {
    pub status: pb::GameStatus,
    pub labels: Vec<(String, String)>,
    pub player: Option<String>,
    pub order: pb::GameOrder,
    pub limit: u32,
    pub page_token: Option<String>,
    pub json: bool,
    pub server: Target,
}

pub(crate) async fn run(options: Options) -> Result<()> {
    let pb::ListGamesResponse { games, next_page_token } = fetch(&options).await?;
    let next_page_token = Some(next_page_token).filter(|token| !token.is_empty());
    if options.json {
        let list = json!({ "games": games.iter().map(object).collect::<Vec<_>>(), "next_page_token": next_page_token });
        return Ok(print_document(&format!("{list:#}\n"))?);
    }
    if games.is_empty() {
        say!("No games.");
        return Ok(());
    }
    [heading()].into_iter().chain(games.iter().map(line)).try_for_each(|line| writeln!(stdout(), "{line}"))?;
    if let Some(token) = next_page_token {
        say!("There are more: raise --limit, or go on with --page-token {}", printable(&token));
    }
    Ok(())
}

/// As many of the server's pages as it takes.
async fn fetch(options: &Options) -> Result<pb::ListGamesResponse> {
    let connection = options.server.connect().await?;
    let mut request = pb::ListGamesRequest {
        page_size: options.limit,
        page_token: options.page_token.clone().unwrap_or_default(),
        status: options.status.into(),
        labels: options.labels.iter().cloned().collect(),
        player: options.player.clone().unwrap_or_default(),
        order: options.order.into(),
    };
    let mut games = Vec::new();
    loop {
        let page = in_time(call!(connection.games().list_games(request))).await?;
        request.page_size = request.page_size.saturating_sub(page.games.len() as u32);
        games.extend(page.games);
        if request.page_size == 0 || page.next_page_token.is_empty() {
            return Ok(pb::ListGamesResponse { games, next_page_token: page.next_page_token });
        }
        request.page_token = page.next_page_token;
    }
}
