//! A server on a free loopback port, with its games on disk.

use super::user::Running;
use super::{User, word_after};

pub struct Server {
    pub address: String,
    running: Option<Running>,
    operator: User,
    flags: &'static [&'static str],
}

impl Server {
    pub fn new() -> Self {
        Self::of(User::new(), &[])
    }

    pub fn of(operator: User, flags: &'static [&'static str]) -> Self {
        let mut server = Self { address: "127.0.0.1:0".into(), running: None, operator, flags };
        server.start();
        server
    }

    /// After the first time, on the same port.
    pub fn start(&mut self) {
        let serve = ["serve", "--listen", &self.address, "--db", "games.db", "--search-threads", "1"];
        let running = self.operator.start(&[&serve, self.flags].concat());
        self.address = word_after(&running.prints("keeping games"), "listening on ");
        self.running = Some(running);
    }

    /// With SIGKILL.
    pub fn kill(&mut self) {
        self.running = None;
    }

    pub fn lose_its_games(&mut self) {
        self.kill();
        self.operator = User::new();
        self.start();
    }

    /// Somebody whose commands go to this server unless they say otherwise.
    pub fn user(&self) -> User {
        User::new().with("CHAIN_REACTION_SERVER", &self.address)
    }

    /// Gives the game's id.
    pub fn import(&self, lines: &str) -> String {
        self.user().runs(&["games", "import"], format!("chain-reaction record 1\n{lines}")).stdout.trim().into()
    }
}
