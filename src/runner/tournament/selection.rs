//! Choosing some of a tournament's games: by number or id, or by when they began and who played.

use std::time::SystemTime;

use anyhow::{Result, bail, ensure};

use super::Organiser;
use super::stored::departed;
use crate::api::pb;
use crate::engine::text::quote;
use crate::game::GameId;
use crate::runner::time;

/// As many as the server takes by name.
const MAX_GAMES: usize = 10_000;

/// Numbers or ids.
#[derive(Clone)]
pub(crate) struct Named(Vec<String>);

/// `12`, `12-20`, an id, or the name of a record's file.
pub(crate) fn named(text: &str) -> Result<Named, String> {
    let text = text.trim().trim_start_matches('#').to_lowercase();
    let number = |text: &str| text.trim().parse::<u32>().ok().filter(|&number| number > 0);
    let text = text.strip_prefix("game-").and_then(|file| file.strip_suffix(".txt")).unwrap_or(&text);
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    if let Some(id) = text.rsplit(|letter: char| !letter.is_ascii_alphanumeric()).find_map(GameId::parse) {
        return Ok(Named(vec![id.to_string()]));
    }
    match number(first).zip(number(last)).filter(|(first, last)| first <= last) {
        None => Err("a game is a number from 1, a range such as 12-20, or an id of 24 letters and digits".into()),
        Some((first, last)) if (last - first) as usize >= MAX_GAMES => Err(format!("that is over {MAX_GAMES} games")),
        Some((first, last)) => Ok(Named((first..=last).map(|number| number.to_string()).collect())),
    }
}

/// Either `games`, or whichever meet all the rest.
#[derive(Default)]
pub(crate) struct Selection {
    pub games: Vec<Named>,
    pub since: Option<SystemTime>,
    pub until: Option<SystemTime>,
    pub bot: Option<String>,
}

impl Selection {
    fn names(&self) -> impl Iterator<Item = &String> {
        self.games.iter().flat_map(|Named(names)| names)
    }

    pub(super) fn check(&self) -> Result<()> {
        ensure!(self.names().count() <= MAX_GAMES, "at most {MAX_GAMES} games can be named at once");
        if let Some(since) = self.since {
            let spelled = time::spell(Some(since.into())).unwrap_or_default();
            ensure!(since <= SystemTime::now(), "--since is {spelled}, which is still to come: give its day too");
            ensure!(
                self.until.is_none_or(|until| since < until),
                "--until has to be after --since, which is {spelled}"
            );
        }
        Ok(())
    }

    /// By number.
    pub(super) async fn read(&self, organiser: &Organiser<'_>, of: &pb::Tournament) -> Result<Vec<pb::TournamentGame>> {
        let bot = self.bot.as_deref().map(|bot| entrant(of, bot)).transpose()?;
        let mut games = organiser.games(bot.unwrap_or_default()).await?;
        if !self.games.is_empty() {
            let find = |name: &String| match name.parse::<usize>() {
                Ok(number) => Some(number - 1).filter(|&at| at < games.len()),
                Err(_) => games.iter().position(|game| game.game_id == *name),
            };
            let mut chosen = std::collections::BTreeSet::new();
            for name in self.names() {
                let Some(at) = find(name) else {
                    bail!("there is no game {name} among the {} that have begun", games.len())
                };
                chosen.insert(at);
            }
            return Ok(chosen.into_iter().map(|at| games[at].clone()).collect());
        }
        games.retain(|game| {
            let began = game.start_time.and_then(|time| SystemTime::try_from(time).ok());
            began >= self.since && (self.until.is_none() || began < self.until)
        });
        Ok(games)
    }

    /// The games that still count and that a replay passes over, because one of their bots has left.
    pub(super) async fn passed_over(
        &self,
        organiser: &Organiser<'_>,
        of: &pb::Tournament,
    ) -> Result<Vec<pb::TournamentGame>> {
        let left = departed(of);
        if left.is_empty() || !self.games.is_empty() {
            return Ok(Vec::new());
        }
        let mut games = self.read(organiser, of).await?;
        games.retain(|game| !game.aborted && game.bots.iter().any(|bot| left.contains(&bot.as_str())));
        Ok(games)
    }

    /// `None` if it is empty. With `only_playing`, a bot's games against those who have left are passed over.
    pub(super) async fn message(
        &self,
        organiser: &Organiser<'_>,
        of: &pb::Tournament,
        only_playing: bool,
    ) -> Result<Option<pb::GameSelection>> {
        if self.games.is_empty() && self.bot.is_none() {
            // With an end that has passed, a retry does not take in the replays.
            let end = self.until.into_iter().fold(SystemTime::now(), SystemTime::min);
            let (start_time, end_time) = (self.since.map(Into::into), Some(end.into()));
            return Ok(Some(pb::GameSelection { games: Vec::new(), start_time, end_time }));
        }
        let mut games = self.read(organiser, of).await?;
        if only_playing && self.bot.is_some() {
            let left = departed(of);
            games.retain(|game| game.bots.iter().all(|bot| !left.contains(&bot.as_str())));
        }
        ensure!(games.len() <= MAX_GAMES, "that is over {MAX_GAMES} games: take them in spans of time");
        let games: Vec<_> = games.iter().map(|game| game.number.to_string()).collect();
        Ok((!games.is_empty()).then(|| pb::GameSelection { games, ..Default::default() }))
    }
}

/// A bot's name as the tournament has it. No two differ only in letter case.
pub(super) fn entrant<'a>(tournament: &'a pb::Tournament, typed: &str) -> Result<&'a str> {
    let names = || tournament.settings.iter().flat_map(|settings| &settings.bots).map(|bot| bot.name.as_str());
    match names().find(|name| name.to_lowercase() == typed.trim().to_lowercase()) {
        Some(name) => Ok(name),
        None => bail!("the tournament has no bot named {}; `tournament report` lists its bots", quote(typed)),
    }
}
