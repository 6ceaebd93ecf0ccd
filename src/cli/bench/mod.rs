mod baseline;
mod contestant;
mod matches;
mod playouts;
mod tournament;

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Play uniformly random whole games on one thread
    Playouts(playouts::Arguments),
    /// Play a round robin of built-in bots, with every move synced to disk
    Tournament(tournament::Arguments),
    /// Play one player against another in every other seat
    Match(Box<matches::Arguments>),
}

pub(super) fn run(command: Command) -> anyhow::Result<()> {
    match command {
        Command::Playouts(arguments) => playouts::run(&arguments),
        Command::Tournament(arguments) => tournament::run(&arguments),
        Command::Match(arguments) => matches::run(&arguments),
    }
}
