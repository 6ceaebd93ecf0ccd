use std::io::{Write, stderr};
use std::path::PathBuf;
use std::time::Instant;

use anyhow::Context;
use clap::value_parser;

use crate::search::Kind;
use crate::search::train::{Recipe, Trainer};

#[derive(Clone, Copy, clap::ValueEnum)]
enum Network {
    /// Two players on a grid
    Duel,
    /// Three or more on a grid
    Melee,
    /// Any number on a hex board
    Hex,
}

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// Which network to train. With no other flags, the result is the built-in one
    network: Network,
    /// Where to write the weights
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Instead of the built-in recipe: play this many rounds of 100 games
    #[arg(long, value_parser = value_parser!(u32).range(1..))]
    rounds: Option<u32>,
    /// How many positions to search for each move
    #[arg(long, requires = "rounds", default_value_t = 200, value_parser = value_parser!(u64).range(1..))]
    nodes: u64,
    /// Another seed gives other weights
    #[arg(long, requires = "rounds", default_value_t = 1)]
    seed: u64,
    /// Start from these weights instead of from nothing
    #[arg(long, requires = "rounds", value_name = "FILE")]
    from: Option<PathBuf>,
    /// How many threads play games. It does not change the result
    #[arg(long, default_value_t = 1, value_parser = value_parser!(u8).range(1..))]
    threads: u8,
}

pub(super) fn run(arguments: &Arguments) -> anyhow::Result<()> {
    let kind = match arguments.network {
        Network::Duel => Kind::Duel,
        Network::Melee => Kind::Melee,
        Network::Hex => Kind::Hex,
    };
    let custom = |rounds| vec![Recipe { kind, rounds, nodes: arguments.nodes, seed: arguments.seed }];
    let read = |path: &PathBuf| std::fs::read(path).with_context(|| format!("cannot read {}", path.display()));
    let mut weights = arguments.from.as_ref().map(read).transpose()?;
    if kind == Kind::Melee && arguments.rounds.is_none() {
        weights = Some(Kind::Duel.built_in_file().into());
    }
    // Opened first, so that a bad path does not waste the run, and without truncating what is there.
    let cannot_write = || format!("cannot write {}", arguments.out.display());
    std::fs::File::options().create(true).append(true).open(&arguments.out).with_context(cannot_write)?;
    for recipe in arguments.rounds.map_or_else(|| Recipe::built_in(kind), custom) {
        let mut trainer = match weights.take() {
            Some(file) => Trainer::resume(recipe, &file).context("--from is not a weights file of this network")?,
            None => Trainer::new(recipe),
        };
        train(&mut trainer, recipe.rounds, arguments.threads.into());
        std::fs::write(&arguments.out, weights.insert(trainer.weights())).with_context(cannot_write)?;
    }
    Ok(())
}

fn train(trainer: &mut Trainer, rounds: u32, threads: usize) {
    let began = Instant::now();
    for (round, loss) in (1u32..).zip(std::iter::from_fn(|| trainer.round(threads))) {
        if round.is_multiple_of(rounds.div_ceil(100)) {
            let [value, policy] = [loss.value, loss.policy].map(|sum| sum / loss.samples as f32);
            let seconds = began.elapsed().as_secs();
            let _ = writeln!(
                stderr(),
                "round {round} of {rounds}, {seconds} s: value loss {value:.4}, move loss {policy:.3}"
            );
        }
    }
}
