//! Training a network, and saving its weights.

use std::io::{Write, stderr};
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::Context;

use super::thinker::read_weights;
use crate::search::train::{Recipe, Trainer};
use crate::search::{Network, NetworkKind};

pub(crate) struct Options {
    pub network: NetworkKind,
    pub out: PathBuf,
    pub rounds: Option<u32>,
    pub nodes: u64,
    pub seed: u64,
    pub from: Option<PathBuf>,
    pub threads: u8,
}

pub(crate) fn run(options: &Options) -> anyhow::Result<()> {
    let kind = options.network;
    let custom = |rounds| Recipe { kind, rounds, nodes: options.nodes, seed: options.seed };
    let mut network = options.from.as_ref().map(|path| read_weights(path, kind)).transpose()?;
    if kind == NetworkKind::Melee && options.rounds.is_none() {
        network = Some(Network::decode(NetworkKind::Duel.built_in_file(), NetworkKind::Duel)?);
    }
    let recipe = options.rounds.map_or_else(|| Recipe::built_in(kind), custom);
    let mut trainer = match network {
        Some(network) => Trainer::resume(recipe, &network)
            .context("--from is not a weights file of this network: grids and hex boards cannot share weights")?,
        None => Trainer::new(recipe),
    };
    let cannot_write = || format!("cannot write {}", options.out.display());
    check_writable(&options.out).with_context(cannot_write)?;
    train(&mut trainer, recipe.rounds, options.threads.into());
    std::fs::write(&options.out, trainer.weights()).with_context(cannot_write)
}

/// So that a bad path does not waste the run. It leaves the path as it was, in case the run is interrupted.
fn check_writable(path: &Path) -> std::io::Result<()> {
    let is_new = path.symlink_metadata().is_err();
    std::fs::File::options().create(true).append(true).open(path)?;
    if is_new { std::fs::remove_file(path) } else { Ok(()) }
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
