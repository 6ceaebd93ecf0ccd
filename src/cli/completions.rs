//! Shell completions.

use std::io::{Write, stdout};

use clap::CommandFactory;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// The shell that will read the script
    #[arg(ignore_case = true)]
    shell: clap_complete::Shell,
}

pub(super) fn run(arguments: &Arguments) -> anyhow::Result<()> {
    // Not straight to stdout, because the generator panics if a write fails.
    let mut script = Vec::new();
    clap_complete::generate(arguments.shell, &mut super::Arguments::command(), "chain-reaction", &mut script);
    Ok(stdout().write_all(&script)?)
}
