//! An organiser's corrections. Each is one more entry in the log, which names the games that stop counting.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::plan::{MAX_CONCURRENCY, at_most};
use super::{Action, BotIndex, Command, Concurrency, Departure, Format, Refusal, SprtState, Status, Tournament};
use crate::game::{GameId, InvalidField};

/// Replaying one takes a pass over the tournament.
const MAX_CORRECTIONS: usize = 1000;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Change {
    Withdraw(BotIndex),
    Disqualify(BotIndex),
    Replay,
    Abort,
    /// With its new version.
    Replace(BotIndex, String),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Correction {
    pub change: Change,
    /// These count for nobody from now on.
    pub games: Vec<u32>,
    pub reason: String,
}

#[derive(Clone, Debug)]
pub(crate) enum Selection {
    /// Each is a number from 1, or an id.
    Named(Vec<String>),
    BeganMs(Range<u64>),
}

/// What an organiser asks for.
#[derive(Clone, Debug)]
pub(crate) enum Amendment {
    Remove(BotIndex, Departure),
    Replay(Selection),
    Abort(Selection),
    /// Cancels the tournament, and aborts its running games.
    CancelNow,
    /// A limit of 0 or `None` stays as it is.
    Update(Concurrency, Vec<(BotIndex, String)>),
}

impl Tournament {
    /// With the time when it was made.
    pub fn correction(&self, number: u32) -> Option<(&Correction, u64)> {
        let (entry, _) = self.log.get(*self.corrections.get(number as usize)?)?;
        if let Action::Corrected(correction) = &entry.action { Some((correction, entry.at_ms)) } else { None }
    }

    /// How many corrections there are among the first entries.
    pub fn corrections_within(&self, entries: usize) -> u32 {
        self.corrections.partition_point(|&at| at < entries) as u32
    }

    /// No action if it has been done already. A finished tournament that then has more to play goes back to `reopened`.
    pub fn decide_amendment(
        &self,
        amendment: &Amendment,
        reason: &str,
        reopened: Status,
    ) -> Result<Vec<Action>, Refusal> {
        let corrected =
            |change, games| Action::Corrected(Box::new(Correction { change, games, reason: reason.into() }));
        let of_games = |change, games: Vec<u32>| Vec::from_iter((!games.is_empty()).then(|| corrected(change, games)));
        let counts = |&game: &u32| !self.games[game as usize].is_aborted;
        let mut actions = match amendment {
            &Amendment::Remove(bot, departure) if self.scores.tallies[bot].departure >= Some(departure) => Vec::new(),
            &Amendment::Remove(bot, Departure::Withdrawn) => {
                if self.progress.is_over() {
                    return Err(Refusal::Over);
                }
                let running = self.games_of(bot).iter().copied().filter(|game| self.running.contains(game));
                vec![corrected(Change::Withdraw(bot), running.filter(counts).collect())]
            }
            &Amendment::Remove(bot, Departure::Disqualified) => {
                vec![corrected(Change::Disqualify(bot), self.games_of(bot).iter().copied().filter(counts).collect())]
            }
            Amendment::Replay(selection) => of_games(Change::Replay, self.games_to_replay(selection)?),
            Amendment::Abort(selection) => {
                let games = self.select(selection)?.into_iter();
                of_games(Change::Abort, games.filter(|game| counts(game) || self.to_replay.contains(game)).collect())
            }
            Amendment::CancelNow => {
                let running = self.running.iter().copied().filter(counts).collect();
                [self.decide(Command::Cancel)?, of_games(Change::Abort, running)].concat()
            }
            Amendment::Update(limits, versions) => {
                let new = versions.iter().filter(|(bot, version)| self.version(*bot, u32::MAX) != version);
                let new = new.map(|(bot, version)| corrected(Change::Replace(*bot, version.clone()), Vec::new()));
                self.decide_concurrency(*limits)?.into_iter().chain(new).collect()
            }
        };
        let added = actions.iter().filter(|action| matches!(action, Action::Corrected(_))).count();
        if self.corrections.len() + added > MAX_CORRECTIONS {
            return Err(Refusal::TooManyCorrections(MAX_CORRECTIONS));
        } else if added > 0 {
            actions.extend(self.with(&actions).consequences(reopened));
        }
        Ok(actions)
    }

    /// What follows from a correction at once, since a tournament that is over has no director.
    fn consequences(mut self, reopened: Status) -> Vec<Action> {
        let mut actions = Vec::from_iter(self.sprt.as_ref().and_then(SprtState::new_verdict).map(Action::Concluded));
        if !actions.is_empty() {
            self = self.with(&actions);
        }
        if self.progress.status == Status::Finished && (self.has_games_to_start() || !self.next_rounds().is_empty()) {
            actions.push(Action::Status(reopened));
        }
        actions
    }

    fn decide_concurrency(&self, asked: Concurrency) -> Result<Option<Action>, InvalidField> {
        at_most("concurrency", asked.in_all, MAX_CONCURRENCY)?;
        at_most("bot_concurrency", asked.of_a_bot(), MAX_CONCURRENCY)?;
        let now = self.concurrency;
        let in_all = if asked.in_all == 0 { now.in_all } else { asked.in_all };
        let new = Concurrency { in_all, for_a_bot: asked.for_a_bot.or(now.for_a_bot) };
        Ok((new != now).then_some(Action::Concurrency(new)))
    }

    fn games_to_replay(&self, selection: &Selection) -> Result<Vec<u32>, Refusal> {
        let mut games = Vec::new();
        for game in self.select(selection)? {
            let fixture = &self.games[game as usize];
            let pairing = &self.pairings[fixture.pairing as usize];
            let has_bots = pairing.bots.iter().all(|&bot| self.scores.is_playing(bot));
            let is_replayed = fixture.replayed_as.is_some() || self.to_replay.contains(&game);
            if is_replayed || !has_bots && matches!(selection, Selection::BeganMs(_)) {
                continue;
            } else if self.progress.status == Status::Cancelled {
                return Err(Refusal::Over);
            } else if !has_bots {
                return Err(Refusal::Withdrawn(game + 1));
            } else if self.plan().format == Format::Knockout && pairing.round < self.round {
                return Err(Refusal::RoundClosed(game + 1));
            }
            games.push(game);
        }
        Ok(games)
    }

    fn select(&self, selection: &Selection) -> Result<BTreeSet<u32>, InvalidField> {
        let all = 0..self.games.len() as u32;
        let names = match selection {
            Selection::Named(names) => names,
            Selection::BeganMs(span) => {
                return Ok(all.filter(|&game| span.contains(&self.games[game as usize].started_ms)).collect());
            }
        };
        let has_ids = names.iter().any(|name| GameId::parse(name).is_some());
        let by_id: HashMap<_, _> = all.clone().filter(|_| has_ids).map(|game| (self.game_id(game), game)).collect();
        let find = |(at, name): (usize, &String)| {
            let game = match GameId::parse(name) {
                Some(id) => by_id.get(&id).copied(),
                None => name.parse::<u32>().ok().and_then(|number| number.checked_sub(1)).filter(|it| all.contains(it)),
            };
            let problem = format!("is not the number or the id of one of the {} games that have begun", all.end);
            game.ok_or_else(|| InvalidField::new(format!("selection.games[{at}]"), problem))
        };
        names.iter().enumerate().map(find).collect()
    }

    pub(super) fn correct(&mut self, correction: &Correction) -> Option<()> {
        for &game in &correction.games {
            let fixture = self.games.get_mut(game as usize)?;
            fixture.correction = Some(self.corrections.len() as u32);
            if matches!(correction.change, Change::Withdraw(_) | Change::Disqualify(_)) {
                self.pairings[fixture.pairing as usize].is_cut_short = true;
            }
            if !std::mem::replace(&mut fixture.is_aborted, true) {
                self.score(game, -1);
            }
            self.to_replay.remove(&game);
        }
        match correction.change {
            Change::Withdraw(bot) => self.remove(bot, Departure::Withdrawn)?,
            Change::Disqualify(bot) => self.remove(bot, Departure::Disqualified)?,
            Change::Replay => self.to_replay.extend(&correction.games),
            Change::Abort => {}
            Change::Replace(bot, ref version) => {
                self.versions.get_mut(bot)?.push((self.games.len() as u32, version.clone()))
            }
        }
        self.corrections.push(self.log.len());
        let counted_legs = self.sprt.as_ref().map_or(0, |sprt| 2 * sprt.next_pair());
        if correction.games.iter().any(|&game| self.games[game as usize].leg < counted_legs) {
            self.restart_sprt();
        }
        self.count_pairs();
        Some(())
    }

    fn remove(&mut self, bot: BotIndex, departure: Departure) -> Option<()> {
        let tally = self.scores.tallies.get_mut(bot)?;
        tally.departure = Some(departure);
        if departure == Departure::Disqualified {
            tally.byes = 0;
        }
        for pairing in self.pairings.iter_mut().filter(|pairing| pairing.bots.contains(&bot)) {
            let replays = pairing.legs.iter().filter(|game| self.to_replay.remove(game)).count();
            pairing.is_cut_short |= replays > 0 || pairing.started() < pairing.games;
            pairing.games = pairing.started();
        }
        Some(())
    }

    /// A verdict may have rested on the games that were struck.
    fn restart_sprt(&mut self) {
        let (Some(test), games) = (self.plan().sprt, self.plan().games) else { return };
        self.sprt = Some(SprtState::new(test));
        if let Some(pairing) = self.pairings.first_mut().filter(|_| self.scores.playing().count() == 2) {
            (pairing.games, self.first_open) = (games, 0);
        }
    }
}
