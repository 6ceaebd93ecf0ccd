//! What is known of a tournament's games to come, from its events.

use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};

use anyhow::Result;
use tokio::sync::watch;

use super::Organiser;
use crate::api::pb::CorrectionKind::{Abort, Disqualification, Replay, Withdrawal};
use crate::api::pb::stream_tournament_response::Item;
use crate::api::pb::tournament_event::Kind;
use crate::api::{Backoff, call, pb};
use crate::tournament::{Format, Plan};

/// Of the pairings to come. Those further on begin early only if `bot_concurrency` holds all of these up.
const PAIRINGS_LOOKED_AT: usize = 1024;

/// By a bot's name.
pub(super) type Counts = HashMap<String, usize>;

#[derive(Default)]
pub(super) struct Outlook {
    /// By number: the bots of each running game.
    running: HashMap<u32, Vec<String>>,
    /// By number: the bots of each pairing, and how many of its games have yet to begin.
    waiting: BTreeMap<u32, (Vec<String>, u32)>,
    /// By the number of the game that is to be played again: its bots.
    replays: BTreeMap<u32, Vec<String>>,
    withdrawn: HashSet<String>,
    round: u32,
    /// Those who may be paired in the next round.
    in_round: HashSet<String>,
}

impl Outlook {
    /// `pairings` are those that the event adds.
    fn apply(&mut self, event: Kind, pairings: Vec<pb::Pairing>) {
        match event {
            Kind::RoundPaired(paired) => {
                if std::mem::replace(&mut self.round, paired.round) != paired.round {
                    self.in_round.clear();
                }
                self.in_round.extend(paired.byes);
                for pairing in pairings {
                    self.in_round.extend(pairing.bots.iter().cloned());
                    if self.can_play(&pairing.bots) {
                        self.waiting.insert(pairing.number, (pairing.bots, pairing.games));
                    }
                }
            }
            Kind::GameStarted(game) => {
                match self.waiting.get_mut(&game.pairing) {
                    _ if game.replay_of > 0 => drop(self.replays.remove(&game.replay_of)),
                    Some((_, left @ 2..)) => *left -= 1,
                    _ => drop(self.waiting.remove(&game.pairing)),
                }
                self.running.insert(game.number, game.bots);
            }
            Kind::GameFinished(game) | Kind::GameAborted(game) => drop(self.running.remove(&game.number)),
            Kind::Corrected(correction) if matches!(correction.kind(), Withdrawal | Disqualification) => {
                self.waiting.retain(|_, (bots, _)| !bots.contains(&correction.bot));
                self.withdrawn.insert(correction.bot);
            }
            _ => {}
        }
    }

    fn can_play(&self, bots: &[String]) -> bool {
        !bots.iter().any(|bot| self.withdrawn.contains(bot))
    }

    /// The bots of the next games, in the order in which the director would begin them on empty tables.
    fn next_games(&self, plan: &Plan, count: usize) -> Vec<&[String]> {
        let replays = self.replays.values().filter(|bots| self.can_play(bots)).map(|bots| (bots, 1));
        let waiting = replays.chain(self.waiting.values().map(|(bots, left)| (bots, *left)));
        let mut waiting: Vec<_> = waiting.take(PAIRINGS_LOOKED_AT).collect();
        let mut games = Vec::new();
        loop {
            let (before, mut busy) = (games.len(), HashMap::<&str, u32>::new());
            let most = count.min(before + plan.concurrency as usize);
            for (bots, left) in &mut waiting {
                while *left > 0
                    && games.len() < most
                    && bots.iter().all(|bot| busy.get(&**bot).is_none_or(|&busy| busy < plan.bot_concurrency))
                {
                    bots.iter().for_each(|bot| *busy.entry(bot).or_default() += 1);
                    games.push(&bots[..]);
                    *left -= 1;
                }
            }
            if games.len() == before {
                return games;
            }
        }
    }

    /// In how many each bot sits, of the running games and this many more.
    pub fn seats(&self, plan: &Plan, more: usize) -> Counts {
        let mut seats = Counts::new();
        for bot in self.running.values().map(Vec::as_slice).chain(self.next_games(plan, more)).flatten() {
            *seats.entry(bot.clone()).or_default() += 1;
        }
        seats
    }

    /// Whether the bot may soon be in a game that nobody can foresee, because it is paired by results.
    pub fn may_be_paired(&self, plan: &Plan, bot: &str) -> bool {
        let has_more_rounds =
            plan.format == Format::Knockout || plan.format == Format::Swiss && self.round < plan.rounds;
        let games_left: u32 = self.waiting.values().take(plan.concurrency as usize).map(|(_, left)| left).sum();
        self.round == 0 || has_more_rounds && games_left < plan.concurrency && self.in_round.contains(bot)
    }
}

/// Reads a list of pairings that grows.
#[derive(Default)]
struct Pairings {
    /// Of the last page that was read, which may have more by now.
    page_token: String,
    last_number: u32,
    unread: VecDeque<pb::Pairing>,
}

impl Pairings {
    async fn next(&mut self, organiser: &Organiser<'_>, count: usize) -> Result<Vec<pb::Pairing>> {
        let (connection, tournament_id) = (&organiser.server.connection, &organiser.id);
        while self.unread.len() < count {
            let (tournament_id, page_token) = (tournament_id.clone(), self.page_token.clone());
            let request = pb::ListPairingsRequest { tournament_id, page_size: u32::MAX, page_token };
            let page = call!(connection.tournaments().list_pairings(request)).await?;
            self.unread.extend(page.pairings.into_iter().filter(|pairing| pairing.number > self.last_number));
            self.last_number = self.unread.back().map_or(self.last_number, |pairing| pairing.number);
            if page.next_page_token.is_empty() {
                break;
            }
            self.page_token = page.next_page_token;
        }
        Ok(self.unread.drain(..count.min(self.unread.len())).collect())
    }
}

/// The bots of the games that these corrections have struck, and that have yet to be played again.
async fn due_replays(organiser: &Organiser<'_>, corrections: &HashSet<u32>) -> Result<BTreeMap<u32, Vec<String>>> {
    let (connection, tournament_id, mut due) = (&organiser.server.connection, organiser.id.clone(), BTreeMap::new());
    let mut request = pb::ListTournamentGamesRequest { tournament_id, page_size: u32::MAX, ..Default::default() };
    loop {
        let page = call!(connection.tournaments().list_tournament_games(request)).await?;
        let games =
            page.games.into_iter().filter(|game| corrections.contains(&game.correction) && game.replayed_as == 0);
        due.extend(games.map(|game| (game.number, game.bots)));
        if page.next_page_token.is_empty() {
            return Ok(due);
        }
        request.page_token = page.next_page_token;
    }
}

/// Tells of no change until it has caught up.
pub(super) async fn follow(organiser: &Organiser<'_>, outlook: watch::Sender<Outlook>) -> Result<()> {
    let (connection, tournament_id) = (&organiser.server.connection, organiser.id.clone());
    let request = pb::GetTournamentRequest { tournament_id: tournament_id.clone() };
    let present = call!(connection.tournaments().get_tournament(request)).await?.tournament.unwrap_or_default();
    let (mut request, mut backoff) =
        (pb::StreamTournamentRequest { tournament_id, after_sequence: 0 }, Backoff::default());
    let (mut pairings, mut replayed) = (Pairings::default(), HashSet::new());
    loop {
        let mut stream = call!(connection.tournaments().stream_tournament(request)).await?;
        while let Ok(Some(message)) = stream.message().await {
            if let Some(Item::Event(pb::TournamentEvent { sequence, kind, .. })) = message.item {
                request.after_sequence = sequence;
                let added = if let Some(Kind::RoundPaired(round)) = &kind { round.pairings } else { 0 };
                let added = pairings.next(organiser, added as usize).await?;
                let changes_replays = match &kind {
                    Some(Kind::Corrected(correction)) if correction.kind() == Replay => {
                        replayed.insert(correction.number)
                    }
                    Some(Kind::Corrected(correction)) => {
                        correction.kind() == Abort && !outlook.borrow().replays.is_empty()
                    }
                    _ => false,
                };
                let replays = if changes_replays { Some(due_replays(organiser, &replayed).await?) } else { None };
                outlook.send_if_modified(|outlook| {
                    if let Some(replays) = replays {
                        outlook.replays = replays;
                    }
                    if let Some(kind) = kind {
                        outlook.apply(kind, added);
                    }
                    sequence >= present.last_sequence
                });
            }
        }
        backoff.wait().await;
    }
}
