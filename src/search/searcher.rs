//! Running a search: its memory, its time limit, and how a caller stops and follows it.

use std::sync::Arc;
use std::time::{Duration, Instant};

use chain_reaction_engine::cpu::InstructionSet;
use chain_reaction_engine::{IllegalMove, Position};

use crate::eval_cache::EvalCache;
use crate::level::Handicap;
use crate::net::{Network, NetworkKind};
use crate::table::TranspositionTable;
use crate::threads::Search;
use crate::{Analysis, Limits};

/// Says whether to give up. It is asked often, and once it says yes the search answers with what it has.
pub type Stop<'a> = &'a (dyn Fn() -> bool + Sync);

/// How a caller stops a running search, and follows its progress.
pub struct Control<'a> {
    /// Ends the search early.
    pub stop: Stop<'a>,
    /// Told of each finished depth.
    pub progress: Option<&'a mut dyn FnMut(&Analysis)>,
}

impl<'a> Control<'a> {
    /// With no reports of progress.
    pub fn until(stop: Stop<'a>) -> Self {
        Self { stop, progress: None }
    }
}

/// The engine. Keep one from move to move, because it holds the search's memory: up to 32 MiB, and 5 MiB a thread.
/// While it searches among three or more players it takes up to 25 MiB more.
///
/// ```
/// # mod chain_reaction { pub use {chain_reaction_engine::*, chain_reaction_search::*}; }
/// use chain_reaction::{Limits, Position, Searcher};
///
/// let position: Position = "3x3 1A1B./.../...".parse()?;
/// let analysis = Searcher::new().search(&position, &Limits::nodes(1000).with_lines(3))?;
/// assert_eq!(analysis.best_move(), (0, 0).into());
/// assert_eq!(analysis.best_line().forced_end(), Some(1));
/// assert_eq!(analysis.lines().len(), 3);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Default)]
pub struct Searcher {
    table: TranspositionTable,
    /// One for each thread.
    eval_caches: Vec<EvalCache>,
    /// For a search so short that setting up the usual memory would take longer.
    is_small: bool,
    /// In place of the built-in ones of their kinds.
    networks: Vec<Arc<Network>>,
    /// In place of the best that the processor has.
    instructions: Option<InstructionSet>,
}

impl Searcher {
    /// A stack that is enough for the deepest search on the largest board.
    #[doc(hidden)]
    pub const STACK_BYTES: usize = 8 << 20;

    /// It allocates nothing until its first search.
    pub fn new() -> Self {
        Self::default()
    }

    /// A searcher whose tables stay small, whatever the limits.
    #[doc(hidden)]
    pub fn small() -> Self {
        Self { is_small: true, ..Self::default() }
    }

    /// A searcher that evaluates with these networks, in the games that they are for.
    #[doc(hidden)]
    pub fn with_networks(networks: Vec<Arc<Network>>) -> Self {
        Self { networks, ..Self::default() }
    }

    /// Uses these instructions. That changes no result.
    #[doc(hidden)]
    pub fn on(self, instructions: InstructionSet) -> Self {
        Self { instructions: Some(instructions), ..self }
    }

    /// Finds the best moves for the player to move. It fails only if the game is over.
    pub fn search(&mut self, position: &Position, limits: &Limits) -> Result<Analysis, IllegalMove> {
        self.search_under(position, limits, Control::until(&|| false))
    }

    /// Like [`search`](Self::search), with a way to stop it and to follow it.
    #[doc(hidden)]
    pub fn search_under(
        &mut self,
        position: &Position,
        limits: &Limits,
        control: Control<'_>,
    ) -> Result<Analysis, IllegalMove> {
        position.running()?;
        let kind = NetworkKind::of(position);
        let given = self.networks.iter().find(|network| network.kind() == kind).cloned();
        let network = given
            .as_deref()
            .unwrap_or_else(|| if limits.is_anchored() { Network::anchor(kind) } else { Network::built_in(kind) });
        Ok(match limits.level.map(Handicap::of) {
            None => self.search_with(network, position, limits, control),
            Some(handicap) => {
                handicap.choose(self.search_with(network, position, &handicap.narrow(limits), control), limits.seed)
            }
        })
    }

    /// For a running game. Cached evaluations are not keyed by the weights, so use one network of each kind with a searcher.
    pub(crate) fn search_with(
        &mut self,
        network: &Network,
        position: &Position,
        limits: &Limits,
        Control { stop, mut progress }: Control<'_>,
    ) -> Analysis {
        let time = limits.time.map(|budget| (Instant::now(), budget.limit_in(position)));
        self.prepare(&limits.with_threads(limits.threads_in(position)), time.map(|(_, time)| time.hard));
        let stop = || stop() || time.is_some_and(|(began, time)| began.elapsed() >= time.hard);
        let mut carry_on = |analysis: &dyn Fn() -> Analysis| {
            progress.iter_mut().for_each(|progress| progress(&analysis()));
            time.is_none_or(|(began, time)| began.elapsed() < time.soft)
        };
        let search = Search {
            position,
            network,
            table: &self.table,
            limits,
            instructions: self.instructions.unwrap_or_else(InstructionSet::best),
        };
        search.run(&mut self.eval_caches, &stop, &mut carry_on)
    }

    /// Sizes the memory for the number of nodes that the search is likely to visit.
    fn prepare(&mut self, limits: &Limits, time: Option<Duration>) {
        const NODES_PER_MILLISECOND: u64 = 2000;
        // A search that only time ends depends on the machine anyway, so it may use what earlier searches found.
        let time = time.filter(|_| limits.nodes == u64::MAX && limits.depth == Limits::MAX_DEPTH);
        let rate = NODES_PER_MILLISECOND * limits.threads as u64;
        let by_time = time.map_or(u64::MAX, |time| (time.as_millis() as u64).saturating_mul(rate));
        let by_depth = 100u64.saturating_mul(3u64.saturating_pow(limits.depth));
        let nodes = limits.nodes.min(by_time).min(by_depth).min(if self.is_small { 1000 } else { u64::MAX });
        self.table.prepare(nodes, time.is_some());
        self.eval_caches.resize_with(limits.threads, EvalCache::default);
        self.eval_caches.iter_mut().for_each(|cache| cache.prepare(nodes));
    }
}
