//! Taking over the terminal, and giving it back on every way out: a return, an error, a cancellation or a panic.

use std::io::{self, Write, stdout};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use crossterm::event::{self, Event};
use crossterm::style::ResetColor;
use crossterm::terminal::{self, DisableLineWrap, EnableLineWrap, EnterAlternateScreen, LeaveAlternateScreen};
use crossterm::{cursor, execute};
use tokio::sync::mpsc;

/// Further keys wait in the terminal.
const MAX_QUEUED_KEYS: usize = 64;

/// `Some` while the terminal is taken. It is global because the panic hook must reach it.
static TAKEN: Mutex<Option<Silence>> = Mutex::new(None);

pub(super) struct Takeover(());

impl Takeover {
    pub fn begin() -> io::Result<Self> {
        let report = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            give_back();
            report(panic);
        }));
        *taken() = Some(Silence::begin()?);
        let takeover = Self(());
        terminal::enable_raw_mode()?;
        execute!(stdout(), EnterAlternateScreen, DisableLineWrap, cursor::Hide)?;
        Ok(takeover)
    }

    pub fn write(&self, bytes: &[u8]) -> io::Result<()> {
        let taken = taken();
        if taken.is_none() {
            return Err(io::Error::other("another thread has panicked"));
        }
        stdout().write_all(bytes)?;
        stdout().flush()
    }

    /// Keys and resizes. A thread reads them, because crossterm never returns from reading a terminal that has hung up.
    pub fn input(&self) -> io::Result<mpsc::Receiver<io::Result<Event>>> {
        // The first poll starts listening for resizes, which must come before the size is read.
        event::poll(Duration::ZERO)?;
        let (sender, input) = mpsc::channel(MAX_QUEUED_KEYS);
        std::thread::spawn(move || while sender.blocking_send(event::read()).is_ok() {});
        Ok(input)
    }
}

impl Drop for Takeover {
    fn drop(&mut self) {
        give_back();
    }
}

fn taken() -> MutexGuard<'static, Option<Silence>> {
    TAKEN.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Its errors are ignored: the terminal may be gone.
fn give_back() {
    if let Some(silence) = taken().take() {
        let _ = execute!(stdout(), ResetColor, cursor::Show, EnableLineWrap, LeaveAlternateScreen);
        let _ = terminal::disable_raw_mode();
        silence.end();
    }
}

/// Keeps the log of a server in this process off the screen. A log that is redirected goes on.
struct Silence {
    #[cfg(unix)]
    stderr: Option<std::os::fd::OwnedFd>,
}

#[cfg(unix)]
impl Silence {
    fn begin() -> io::Result<Self> {
        use std::io::IsTerminal;
        use std::os::fd::AsFd;

        let stderr = io::stderr().is_terminal().then(|| io::stderr().as_fd().try_clone_to_owned()).transpose()?;
        if stderr.is_some() {
            rustix::stdio::dup2_stderr(std::fs::File::options().write(true).open("/dev/null")?)?;
        }
        Ok(Self { stderr })
    }

    fn end(self) {
        let _ = self.stderr.map(rustix::stdio::dup2_stderr);
    }
}

#[cfg(not(unix))]
impl Silence {
    fn begin() -> io::Result<Self> {
        Ok(Self {})
    }

    fn end(self) {}
}

#[cfg(all(test, unix))]
mod tests {
    use std::io::Read;

    use rustix::termios::{LocalModes, tcgetattr};

    use super::*;

    const IS_ON_A_TERMINAL: &str = "TAKEOVER_TEST_CHILD";

    /// It runs itself again on a pseudo-terminal, to panic there.
    #[test]
    fn a_panic_gives_the_terminal_back_and_can_be_read() {
        if std::env::var_os(IS_ON_A_TERMINAL).is_some() {
            // Without its `drop`, only the panic hook can give it back.
            std::mem::forget(Takeover::begin().unwrap());
            panic!("something broke");
        }
        let (mut pty, pts) = pty_process::blocking::open().unwrap();
        pty.resize(pty_process::Size::new(100, 200)).unwrap();
        let mut child = pty_process::blocking::Command::new(std::env::current_exe().unwrap())
            .args(["--exact", std::thread::current().name().unwrap(), "--nocapture"])
            .envs([(IS_ON_A_TERMINAL, "1"), ("RUST_BACKTRACE", "0")])
            .spawn(pts)
            .unwrap();

        let mut written = Vec::new();
        // It ends with an error when the child does.
        let _ = pty.read_to_end(&mut written);
        child.wait().unwrap();

        let mut emulator = vt100::Parser::new(100, 200, 0);
        emulator.process(&written);
        let screen = emulator.screen();
        assert!(screen.contents().contains("something broke"), "{}", screen.contents());
        assert!(!screen.alternate_screen() && !screen.hide_cursor());
        assert!(tcgetattr(&pty).unwrap().local_modes.contains(LocalModes::ICANON | LocalModes::ECHO));
    }
}
