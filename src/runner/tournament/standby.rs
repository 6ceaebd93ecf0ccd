//! Keeping processes only for the games that are running or about to begin, when there are too many bots for all to
//! have theirs.

use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use tokio::sync::watch;

use super::Organiser;
use crate::api::pb::stream_tournament_response::Item;
use crate::api::pb::tournament_event::Kind;
use crate::api::{Backoff, call, pb};
use crate::runner::bot::{Holds, Pool};
use crate::tournament::{Format, Plan};

/// Processes also come and go without any event.
const REVIEW_INTERVAL: Duration = Duration::from_millis(100);
/// Of the pairings to come. Those further on begin early only if `bot_concurrency` holds all of these up.
const PAIRINGS_LOOKED_AT: usize = 1024;

/// By a bot's name.
type Counts = HashMap<String, usize>;

/// What is known of the games to come, from a tournament's events.
#[derive(Default)]
struct Outlook {
    /// By number: the bots of each running game.
    running: HashMap<u32, Vec<String>>,
    /// By number: the bots of each pairing, and how many of its games have yet to begin.
    waiting: BTreeMap<u32, (Vec<String>, u32)>,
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
                    self.waiting.insert(pairing.number, (pairing.bots, pairing.games));
                }
            }
            Kind::GameStarted(game) => {
                match self.waiting.get_mut(&game.pairing) {
                    Some((_, left @ 2..)) => *left -= 1,
                    _ => drop(self.waiting.remove(&game.pairing)),
                }
                self.running.insert(game.number, game.bots);
            }
            Kind::GameFinished(game) | Kind::GameAborted(game) => drop(self.running.remove(&game.number)),
            _ => {}
        }
    }

    /// The bots of the next games, in the order in which the director would begin them on empty tables.
    fn next_games(&self, plan: &Plan, count: usize) -> Vec<&[String]> {
        let mut waiting: Vec<_> = self.waiting.values().take(PAIRINGS_LOOKED_AT).map(|(bots, n)| (bots, *n)).collect();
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
    fn seats(&self, plan: &Plan, more: usize) -> Counts {
        let mut seats = Counts::new();
        for bot in self.running.values().map(Vec::as_slice).chain(self.next_games(plan, more)).flatten() {
            *seats.entry(bot.clone()).or_default() += 1;
        }
        seats
    }

    /// Whether the bot may soon be in a game that nobody can foresee, because it is paired by results.
    fn may_be_paired(&self, plan: &Plan, bot: &str) -> bool {
        let has_more_rounds =
            plan.format == Format::Knockout || plan.format == Format::Swiss && self.round < plan.rounds;
        let games_left: u32 = self.waiting.values().take(plan.concurrency as usize).map(|(_, left)| left).sum();
        self.round == 0 || has_more_rounds && games_left < plan.concurrency && self.in_round.contains(bot)
    }
}

pub(super) struct Standby {
    plan: Plan,
    /// How many processes there may be beyond one for each seat of the running games.
    pub idle: usize,
}

impl Standby {
    /// `None` if the processes of this many bots all fit.
    pub fn new(plan: &Plan, bots: usize, idle: Option<u32>) -> Option<Self> {
        let seats = plan.concurrency as usize * plan.players();
        let standby = Self { plan: plan.clone(), idle: idle.map_or(2 * seats, |idle| idle as usize) };
        (bots * standby.most_for_a_bot() > standby.most()).then_some(standby)
    }

    fn most(&self) -> usize {
        self.plan.concurrency as usize * self.plan.players() + self.idle
    }

    fn most_for_a_bot(&self) -> usize {
        self.plan.bot_concurrency.min(self.plan.concurrency) as usize
    }

    /// How many processes a bot has to have ready for games that come without notice. It is none for a bot whose start
    /// would hardly show on its clock.
    pub fn reserve(&self, name: &str, pool: &Pool) -> usize {
        match pool.start_time().div_duration_f64(first_move_time(&self.plan, name)) {
            ..=0.02 => 0,
            ..=0.25 => 1,
            _ => self.most_for_a_bot().min(self.plan.games as usize),
        }
    }

    /// Returns only if the server refuses to tell of the tournament.
    pub async fn keep(&self, organiser: &Organiser<'_>, pools: &[(String, Arc<Pool>)], holds: &Holds) -> Result<()> {
        let (sender, outlook) = watch::channel(Outlook::default());
        tokio::select! {
            refused = follow(organiser, sender) => refused,
            () = self.adjust(outlook, pools, holds) => Ok(()),
        }
    }

    async fn adjust(&self, mut outlook: watch::Receiver<Outlook>, pools: &[(String, Arc<Pool>)], holds: &Holds) {
        let (mut starts, mut starting, mut hold) = (FuturesUnordered::new(), HashSet::new(), None);
        // Nothing is known until the events so far have been read.
        let _ = outlook.changed().await;
        loop {
            let needs = self.needs(&outlook.borrow_and_update(), pools);
            let is_late = pools.iter().zip(&needs).any(|((_, pool), need)| pool.ready_processes() < need.now);
            hold = if is_late { hold.or_else(|| Some(holds.take())) } else { None };

            let after: usize = pools.iter().zip(&needs).map(|((_, pool), need)| pool.processes().max(need.soon)).sum();
            let mut surplus = after.saturating_sub(self.most());
            for (at, ((_, pool), need)) in pools.iter().zip(&needs).enumerate() {
                surplus -= pool.stop_idle(surplus.min(pool.processes().saturating_sub(need.soon)));
                if pool.processes() < need.soon && starting.insert(at) {
                    starts.push(async move {
                        if let Err(fault) = pool.warm_up(1).await {
                            pool.log.note(format_args!("on being started for its next game, the bot {fault}"));
                        }
                        at
                    });
                }
            }
            tokio::select! {
                Some(at) = starts.next() => drop(starting.remove(&at)),
                _ = outlook.changed() => {}
                () = tokio::time::sleep(REVIEW_INTERVAL) => {}
            }
        }
    }

    fn needs(&self, outlook: &Outlook, pools: &[(String, Arc<Pool>)]) -> Vec<Need> {
        let plan = &self.plan;
        let [now, soon] = [plan.concurrency as usize, self.idle / plan.players()].map(|more| outlook.seats(plan, more));
        let need = |(name, pool): &(String, Arc<Pool>)| {
            if !pool.can_start_ahead() {
                return Need { now: 0, soon: 0 };
            }
            let least = if outlook.may_be_paired(plan, name) { self.reserve(name, pool) } else { 0 };
            let count = |seats: &Counts| seats.get(name).map_or(0, |&n| n).min(self.most_for_a_bot()).max(least);
            Need { now: count(&now), soon: count(&soon) }
        };
        pools.iter().map(need).collect()
    }
}

/// A number of a bot's processes.
struct Need {
    /// No game begins until it has these.
    now: usize,
    soon: usize,
}

pub(super) fn first_move_time(plan: &Plan, _name: &str) -> Duration {
    Duration::from_millis(plan.clock.initial_ms.max(plan.clock.move_ms).into())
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

/// Tells of no change until it has caught up.
async fn follow(organiser: &Organiser<'_>, outlook: watch::Sender<Outlook>) -> Result<()> {
    let (connection, tournament_id) = (&organiser.server.connection, organiser.id.clone());
    let request = pb::GetTournamentRequest { tournament_id: tournament_id.clone() };
    let present = call!(connection.tournaments().get_tournament(request)).await?.tournament.unwrap_or_default();
    let (mut request, mut backoff) =
        (pb::StreamTournamentRequest { tournament_id, after_sequence: 0 }, Backoff::default());
    let mut pairings = Pairings::default();
    loop {
        let mut stream = call!(connection.tournaments().stream_tournament(request)).await?;
        while let Ok(Some(message)) = stream.message().await {
            if let Some(Item::Event(pb::TournamentEvent { sequence, kind, .. })) = message.item {
                request.after_sequence = sequence;
                let added = if let Some(Kind::RoundPaired(round)) = &kind { round.pairings } else { 0 };
                let added = pairings.next(organiser, added as usize).await?;
                outlook.send_if_modified(|outlook| {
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
