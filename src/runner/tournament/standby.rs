//! Keeping processes only for the games that are running or about to begin, when there are too many bots for all to
//! have theirs.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use tokio::sync::watch;

use super::Organiser;
use super::outlook::{Counts, Outlook, follow};
use crate::runner::bot::{Holds, Pool};
use crate::tournament::Plan;

/// Processes also come and go without any event.
const REVIEW_INTERVAL: Duration = Duration::from_millis(100);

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

pub(super) fn first_move_time(plan: &Plan, bot: &str) -> Duration {
    let own = plan.entrants.iter().find(|entrant| entrant.name == bot).and_then(|entrant| entrant.clock);
    let clock = own.unwrap_or(plan.clock);
    Duration::from_millis(clock.initial_ms.max(clock.move_ms).into())
}
