//! Starting a search, on one thread or several.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use chain_reaction_engine::Position;
use chain_reaction_engine::cpu::InstructionSet;

use crate::claims::Claims;
use crate::eval_cache::EvalCache;
use crate::net::{Evaluator, Network};
use crate::root::{CarryOn, Root};
use crate::table::{TranspositionTable, mix};
use crate::tree::Context;
use crate::{Analysis, Limits, Searcher, Stop, melee};

/// What the threads of one search share.
#[derive(Clone, Copy)]
pub(crate) struct Search<'a> {
    pub position: &'a Position,
    pub network: &'a Network,
    pub table: &'a TranspositionTable,
    pub limits: &'a Limits,
    pub instructions: InstructionSet,
}

impl<'a> Search<'a> {
    /// Searches with a thread for each cache.
    pub fn run(self, eval_caches: &mut [EvalCache], stop: Stop<'_>, carry_on: CarryOn<'_>) -> Analysis {
        let (is_finished, claims) = (AtomicBool::new(false), (eval_caches.len() > 1).then(Claims::new));
        let (helper_stop, claims) = (&|| is_finished.load(Relaxed), claims.as_ref());
        let (eval_cache, helper_caches) = eval_caches.split_first_mut().expect("a search has a thread");
        let mut main = self.root(eval_cache, claims, stop);
        if main.find_win_in_one(self.instructions, stop).is_err() || (main.has_won() && self.limits.lines == 1) {
            return main.analysis();
        }
        if self.limits.is_monte_carlo_in(self.position) {
            return melee::search(main, carry_on);
        }
        std::thread::scope(|scope| {
            // Every thread searches the whole tree. Claims keep them apart, and the table brings their work together.
            let start = |eval_cache| {
                let help = move || {
                    let mut helper = self.root(eval_cache, claims, helper_stop);
                    helper.deepen(&mut |_| true);
                    helper
                };
                std::thread::Builder::new().stack_size(Searcher::STACK_BYTES).spawn_scoped(scope, help).ok()
            };
            let helpers: Vec<_> = helper_caches.iter_mut().filter_map(start).collect();
            main.deepen(&mut |root| carry_on(&|| root.analysis()));
            is_finished.store(true, Relaxed);
            let helpers: Vec<_> = helpers.into_iter().filter_map(|helper| helper.join().ok()).collect();
            let nodes = helpers.iter().chain([&main]).map(Root::nodes).sum();
            // A helper that was stopped in the middle of a depth may have ranked only some of several lines.
            let is_further = |helper: &&Root| self.limits.lines == 1 && helper.authority() > main.authority();
            let best = helpers.iter().filter(is_further).max_by_key(|helper| helper.authority()).unwrap_or(&main);
            let analysis = best.analysis();
            Analysis { nodes, depth: analysis.depth.max(main.depth as u32), ..analysis }
        })
    }

    fn root(self, eval_cache: &'a mut EvalCache, claims: Option<&'a Claims>, stop: Stop<'a>) -> Root<'a> {
        let Self { position, network, table, limits, instructions } = self;
        let (board, geometry) = (position.board(), position.board().geometry());
        // These choose the network.
        let kind = u64::from(position.players_left() > 2) | u64::from(limits.is_anchored()) << 1;
        let first = mix(geometry.cols.into(), u64::from(geometry.hex) | kind << 1);
        let salt = geometry.masks.iter().fold(first, |salt, masks| mix(salt, masks.cells));
        let (evaluator, has_holes) = (Evaluator::new(network, board, instructions), !board.holes().is_empty());
        let (tuning, max_nodes) = (limits.tuning, limits.nodes);
        let context =
            Context { geometry, evaluator, table, claims, eval_cache, salt, has_holes, tuning, max_nodes, stop };
        Root::new(position, limits, context, instructions)
    }
}
