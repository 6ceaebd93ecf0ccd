//! The search, held against exhaustive minimax and against itself.

use std::collections::HashMap;

use fastrand::Rng;

use crate::eval_cache::EvalCache;
use crate::net::Network;
use crate::score::Score;
use crate::score::WIN;
use crate::table::TranspositionTable;
use crate::threads::Search;
use crate::train::{Recipe, Trainer};
use crate::*;
use chain_reaction_engine::cpu::InstructionSet;
use chain_reaction_engine::{Cell, Level, Player, Position};

fn nodes(nodes: u64) -> Limits {
    Limits::nodes(nodes)
}

fn level(number: u32, seed: u64) -> Limits {
    Limits::level(Level::try_from(number).unwrap()).with_seed(seed)
}

fn search(position: &Position, limits: Limits) -> Analysis {
    Searcher::default().search(position, &limits).unwrap()
}

fn after(position: &Position, cell: Cell) -> Position {
    position.after(cell).unwrap()
}

/// Every running position of a random game.
fn random_game(notation: &str, rng: &mut Rng) -> Vec<Position> {
    let next = |position: &Position| Some(after(position, rng.choice(position.legal_moves().collect::<Vec<_>>())?));
    std::iter::successors(notation.parse().ok(), next).filter(|position| position.winner().is_none()).collect()
}

fn random_games(boards: &[&str], rng: &mut Rng) -> Vec<Position> {
    boards.iter().flat_map(|board| random_game(board, rng)).collect()
}

/// Exact scores for one player against all the others.
#[derive(Default)]
struct Minimax(HashMap<(String, Player), Score>);

impl Minimax {
    fn of_move(&mut self, position: &Position, cell: Cell, player: Player) -> Score {
        let child = after(position, cell);
        let score = match child.winner() {
            _ if !child.is_in(player) => -WIN,
            Some(_) => WIN,
            None => self.of_position(&child, player),
        };
        score - score.signum()
    }

    fn of_position(&mut self, position: &Position, player: Player) -> Score {
        let key = (position.to_string(), player);
        if !self.0.contains_key(&key) {
            let scores = position.legal_moves().map(|cell| self.of_move(position, cell, player));
            let best = if position.to_move() == Some(player) { scores.max() } else { scores.min() };
            self.0.insert(key.clone(), best.unwrap());
        }
        self.0[&key]
    }
}

#[test]
fn it_takes_the_shortest_win_and_holds_out_longest() {
    let (rng, mut minimax) = (&mut Rng::with_seed(1), Minimax::default());
    for position in random_games(&["2x2", "2x3", "2x4", "3x3 .../.#./..."].repeat(4), rng) {
        let (analysis, mover) = (search(&position, nodes(300_000)), position.running().unwrap());
        let exact = minimax.of_position(&position, mover);
        assert_eq!(analysis.best_line().score, exact, "{position}");
        assert_eq!(minimax.of_move(&position, analysis.best_move(), mover), exact, "{position}");
    }
}

#[test]
fn it_keeps_every_win_on_the_largest_boards_of_up_to_ten_cells() {
    let rng = &mut Rng::with_seed(2);
    for board in ["3x3", "2x5", "5x2"] {
        let solver = Solver::new(&board.parse().unwrap(), 16).unwrap();
        for position in (0..3).flat_map(|_| random_game(board, rng)) {
            let child = after(&position, search(&position, nodes(100_000)).best_move());
            let keeps_a_win = child.winner().is_some() || !solver.mover_wins(&child, 1, &mut |_| ());
            assert_eq!(keeps_a_win, solver.mover_wins(&position, 1, &mut |_| ()), "{position}");
        }
    }
}

#[test]
fn a_claim_of_a_forced_end_is_true_however_short_the_search() {
    let (rng, mut minimax, mut claims) = (&mut Rng::with_seed(3), Minimax::default(), 0);
    let boards = ["2x4", "2x3 hex", "2x3 players=3", "2x3 players=4", "2x3 hex players=3"];
    for position in random_games(&boards.repeat(12), rng) {
        let limits = Limits { lines: rng.usize(1..4), threads: rng.usize(1..3), ..nodes(rng.u64(1..600)) };
        for line in search(&position, limits).lines.iter().filter(|line| line.forced_end().is_some()) {
            let exact = minimax.of_move(&position, line.cell(), position.running().unwrap());
            assert!(exact.signum() == line.score.signum() && exact.abs() >= line.score.abs(), "{position}: {line:?}");
            claims += 1;
        }
    }
    assert!(claims > 300, "{claims}");
}

#[test]
fn no_level_and_no_limit_misses_a_win_in_one() {
    let (rng, searcher, mut chances) = (&mut Rng::with_seed(4), &mut Searcher::default(), 0);
    for position in random_games(&["9x6", "4x4", "5x5 hex", "5x5 players=4", "12x12"].repeat(8), rng) {
        if position.legal_moves().any(|cell| after(&position, cell).winner().is_some()) {
            let stopped = searcher.search_under(&position, &nodes(1), Control::until(&|| true)).unwrap();
            let handicapped = searcher.search(&position, &level(rng.u32(1..=5), rng.u64(..))).unwrap();
            for analysis in [stopped, handicapped] {
                assert!(after(&position, analysis.best_move()).winner().is_some(), "{position}");
                assert_eq!(analysis.best_line().forced_end(), Some(1));
            }
            chances += 1;
        }
    }
    assert!(chances > 100, "{chances}");
}

#[test]
fn a_search_asks_whether_to_stop_after_every_long_cascade() {
    // A full hall, and a winding corridor that leads to the other player.
    let hall = |edge: &str, inside: &str, last: &str| format!("{edge}{}{last}/", inside.repeat(18));
    let (wall, open) = ("#".repeat(19), ".".repeat(20));
    let rows = hall("1A", "2A", "1A") + &hall("2A", "3A", "2A").repeat(9) + &hall("1A", "2A", "2A");
    let corridor = format!("{wall}./{open}/.{wall}/{open}/").repeat(2);
    let position: Position = format!("20x20 {rows}{corridor}{}.1B", "#".repeat(18)).parse().unwrap();
    let asked = std::sync::atomic::AtomicU32::new(0);
    let stop = || asked.fetch_add(1, std::sync::atomic::Ordering::Relaxed) >= 3;

    let analysis = Searcher::new().search_under(&position, &Limits::depth(9), Control::until(&stop)).unwrap();

    assert!(!position.is_quick_move(Cell::new(5, 10)));
    assert_eq!((analysis.nodes(), asked.into_inner()), (0, 4));
}

fn middlegames(rng: &mut Rng) -> Vec<Position> {
    let holes = "4x5 ...../.#.../...#./.....";
    let boards = ["9x6", "7x7 hex", "10x12", "13x17", "2x40 hex", "8x8 players=5", "6x6 hex players=3", holes];
    boards.iter().map(|board| random_game(board, rng)).map(|mut game| game.swap_remove(game.len() * 2 / 3)).collect()
}

#[test]
fn lines_are_distinct_legal_and_best_first() {
    for position in middlegames(&mut Rng::with_seed(5)) {
        let lines = search(&position, Limits { lines: 4, depth: 3, ..Limits::NONE }).lines;
        assert_eq!(lines.iter().map(Line::cell).collect::<std::collections::HashSet<_>>().len(), 4);
        assert!(lines.is_sorted_by(|a, b| a.win_probability() >= b.win_probability()));
        assert!(lines[0].moves.len() > 1 || lines[0].forced_end().is_some(), "{position}");
        for line in lines {
            line.moves.iter().fold(position.clone(), |position, &cell| after(&position, cell));
        }
    }
}

#[test]
fn earlier_searches_and_the_instruction_set_change_nothing() {
    let (used, limits) = (&mut Searcher::default(), Limits { lines: 2, seed: 7, ..nodes(3000) });
    for position in middlegames(&mut Rng::with_seed(6)) {
        used.search(&position, &Limits::time(std::time::Duration::from_millis(5))).unwrap();
        used.search(&position, &limits).unwrap();
        used.search(&position, &level(6, 7)).unwrap();
        let fresh = search(&position, limits);
        assert_eq!(used.search(&position, &limits).unwrap(), fresh);

        let network = Network::built_in(NetworkKind::of(&position));
        for instructions in InstructionSet::available() {
            let (table, eval_caches) = (&mut TranspositionTable::default(), &mut [EvalCache::default()]);
            table.prepare(limits.nodes, false);
            eval_caches[0].prepare(0);
            let search = Search { position: &position, network, table, limits: &limits, instructions };
            assert_eq!(search.run(eval_caches, &|| false, &mut |_| true), fresh, "{}", instructions.name());
        }
    }
}

#[test]
fn a_mirrored_position_has_the_same_estimate() {
    let estimate = |notation: &str| search(&notation.parse().unwrap(), nodes(0)).best_line().score;
    let original = estimate("3x4 1A2B../.3A1B./1B..1A");
    assert_eq!(estimate("3x4 ..2B1A/.1B3A./1A..1B"), original);
    assert_eq!(estimate("4x3 1B.1A/2A3B./.1A./..1B turn=B"), estimate("4x3 1A.1B/2B3A./.1B./..1A"));
    assert_ne!(estimate("3x4 1A2B../.3A1B./1B..1A turn=B"), original);
}

#[test]
fn higher_levels_win() {
    let (searcher, mut wins) = (&mut Searcher::default(), 0);
    for game in 0..20 {
        let (mut position, stronger): (Position, _) = ("5x6".parse().unwrap(), Player::new(1 + game % 2));
        while position.winner().is_none() {
            let number = if position.to_move() == stronger { 4 } else { 1 };
            let seed = u64::from(game) << 16 | position.legal_moves().count() as u64;
            position = after(&position, searcher.search(&position, &level(number, seed)).unwrap().best_move());
        }
        wins += u32::from(position.winner() == stronger);
    }
    assert!(wins >= 18, "{wins}");
}

#[test]
fn the_solver_agrees_with_minimax_on_the_smallest_table() {
    let (rng, mut minimax) = (&mut Rng::with_seed(7), Minimax::default());
    for board in ["2x4", "3x3 .../.#./...", "3x3 #../.../..#"] {
        let solver = Solver::new(&board.parse().unwrap(), 0).unwrap();
        for (number, position) in (0..20).flat_map(|_| random_game(board, rng)).enumerate() {
            let exact = minimax.of_position(&position, position.running().unwrap());
            assert_eq!(solver.mover_wins(&position, 1 + number % 3, &mut |_| ()), exact > 0, "{position}");
        }
    }
}

/// Wins out of 60 on 5x5, with both networks searching 30 nodes a move.
fn wins_against(weights: &[u8], rival: &[u8]) -> usize {
    let mut sides = [weights, rival].map(|file| (Network::decode(file, NetworkKind::Duel).unwrap(), Searcher::new()));
    let wins = |&game: &usize| {
        let mut position = random_game("5x5", &mut Rng::with_seed(game as u64 / 2)).swap_remove(2);
        while let Some(mover) = position.to_move() {
            let (network, searcher) = &mut sides[(mover.index() + game) % 2];
            let analysis = searcher.search_with(network, &position, &nodes(30), Control::until(&|| false));
            position = after(&position, analysis.best_move());
        }
        position.winner().unwrap().index() == game % 2
    };
    (0..60).filter(wins).count()
}

#[test]
fn training_makes_a_stronger_player_and_does_not_depend_on_the_number_of_threads() {
    let recipe = Recipe { kind: NetworkKind::Duel, rounds: 4, nodes: 20, seed: 1 };
    let train = |threads| {
        let mut trainer = Trainer::new(recipe);
        let losses: Vec<_> = std::iter::from_fn(|| trainer.round(threads)).collect();
        let [first, last] =
            [losses[0], losses[3]].map(|loss| [loss.value, loss.policy].map(|sum| sum / loss.samples as f32));
        assert!(last[0] < first[0] && last[1] < first[1] - 0.2, "{first:?} to {last:?}");
        trainer.weights()
    };

    let trained = train(1);

    assert!(trained == train(3));
    let wins = wins_against(&trained, &Trainer::new(recipe).weights());
    assert!(wins >= 42, "{wins}");
}

#[test]
fn among_three_a_loss_that_needs_the_others_to_conspire_leaves_a_chance() {
    let positions = random_games(&["3x3 players=3"; 20], &mut Rng::with_seed(8));
    let crowded = positions.iter().filter(|position| position.players_left() == 3);
    let lines = crowded.flat_map(|position| search(position, nodes(2000)).lines);
    let chances: Vec<_> =
        lines.filter(|line| line.score <= -score::PROVEN).map(|line| line.win_probability()).collect();
    assert!(chances.len() > 20 && chances.iter().all(|&chance| 0.0 < chance && chance < 1.0), "{chances:?}");
    assert!((0.05..0.5).contains(&(chances.iter().sum::<f32>() / chances.len() as f32)), "{chances:?}");
}

#[test]
fn among_three_expecting_each_to_play_for_themselves_beats_expecting_the_worst() {
    let rng = &mut Rng::with_seed(9);
    let wary = nodes(400).with_tuning(Tuning { opponents: OpponentModel::Paranoid, ..Tuning::PLAY });
    let (searcher, mut wins) = (&mut Searcher::new(), 0);
    for game in 0..90 {
        let (mut position, seat) = (random_game("5x5 players=3", rng).swap_remove(3), Player::new(1 + game % 3));
        while let Some(mover) = position.to_move() {
            let limits = if Some(mover) == seat { nodes(400) } else { wary };
            position = after(&position, searcher.search(&position, &limits).unwrap().best_move());
        }
        wins += u32::from(position.winner() == seat);
    }
    assert!(wins >= 36, "{wins}");
}

#[test]
fn among_three_a_search_with_no_budget_ends_once_the_result_is_proven() {
    for position in random_games(&["2x2 players=3", "2x3 players=3"].repeat(4), &mut Rng::with_seed(10)) {
        assert!(search(&position, Limits::depth(100)).best_line().forced_end().is_some(), "{position}");
    }
}

#[test]
fn among_many_a_short_search_still_ranks_every_move_and_finishes_a_depth() {
    let position = random_game("6x6 players=12", &mut Rng::with_seed(11)).swap_remove(14);
    assert_eq!(search(&position, Limits::depth(1).with_lines(64)).lines.len(), position.legal_moves().count());
    assert!(search(&"4x4 players=3".parse().unwrap(), nodes(200)).depth >= 1);
}

#[test]
fn threads_never_take_back_a_proof_that_has_been_reported() {
    let mut proofs = 0;
    for position in random_games(&["3x4", "4x4"].repeat(6), &mut Rng::with_seed(12)) {
        let mut reported = None;
        let progress = &mut |so_far: &Analysis| reported = so_far.best_line().forced_end();
        let control = Control { stop: &|| false, progress: Some(progress) };
        let answer = Searcher::new().search_under(&position, &nodes(1500).with_threads(3), control).unwrap();
        if let Some(moves) = reported {
            assert_eq!(answer.best_line().forced_end().map(i32::signum), Some(moves.signum()), "{position}");
            proofs += 1;
        }
    }
    assert!(proofs > 50, "{proofs}");
}
