mod baseline;
mod brief_move;
mod child_server;
mod contestant;
mod history;
mod latency;
mod load;
mod matches;
mod memory;
mod playouts;
mod random_player;
mod relay;
mod streams;
mod tournament;

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Play uniformly random whole games on one thread
    Playouts(playouts::Arguments),
    /// Play a round robin of built-in bots, with every move synced to disk
    Tournament(tournament::Arguments),
    /// Time a move on one replica until a watcher on another sees it
    Relay(relay::Arguments),
    /// Play one player against another in every other seat
    Match(Box<matches::Arguments>),
    /// Play random games on a running server, and compare moves with calls that do nothing
    Load(load::Arguments),
    /// Measure a server's memory for each idle event stream
    Streams(streams::Arguments),
    /// Measure a server's memory, start-up and listing as finished games pile up
    History(history::Arguments),
}

pub(super) fn run(command: Command) -> anyhow::Result<()> {
    match command {
        Command::Playouts(arguments) => playouts::run(&arguments),
        Command::Tournament(arguments) => tournament::run(&arguments),
        Command::Relay(arguments) => relay::run(&arguments),
        Command::Match(arguments) => matches::run(&arguments),
        Command::Load(arguments) => load::run(&arguments),
        Command::Streams(arguments) => streams::run(&arguments),
        Command::History(arguments) => history::run(&arguments),
    }
}
