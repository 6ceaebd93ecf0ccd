mod baseline;
mod playouts;

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Play uniformly random whole games on one thread
    Playouts(playouts::Arguments),
}

pub(super) fn run(command: Command) -> anyhow::Result<()> {
    match command {
        Command::Playouts(arguments) => playouts::run(&arguments),
    }
}
