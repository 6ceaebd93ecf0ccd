//! Running the binary on a pseudo-terminal, whose screen an emulator keeps.

use std::io::{Read, Write};

use pty_process::Size;
use pty_process::blocking::{Command, Pty};
use rustix::termios::{LocalModes, tcgetattr};

use super::user::{BINARY, Process};
use super::{User, containing, eventually};

pub const DOWN: &str = "\x1b[B";
pub const RIGHT: &str = "\x1b[C";

pub struct Terminal {
    pub process: Process,
    /// All that has been written to it.
    pub bytes: Vec<u8>,
    pty: Pty,
    emulator: vt100::Parser,
}

impl Terminal {
    /// Of 24 rows by 80 columns.
    pub fn open(user: &User, arguments: &[&str]) -> Self {
        let (pty, pts) = pty_process::blocking::open().unwrap();
        pty.resize(Size::new(24, 80)).unwrap();
        rustix::io::ioctl_fionbio(&pty, true).unwrap();
        let command = Command::new(BINARY).args(arguments).env_clear().envs(user.variables());
        let process = Process(command.current_dir(user.path("")).spawn(pts).unwrap());
        Self { process, bytes: Vec::new(), pty, emulator: vt100::Parser::new(24, 80, 0) }
    }

    pub fn press(&mut self, keys: &str) -> &mut Self {
        self.pty.write_all(keys.as_bytes()).unwrap();
        self
    }

    pub fn resize(&mut self, rows: u16, cols: u16) {
        self.emulator.screen_mut().set_size(rows, cols);
        self.pty.resize(Size::new(rows, cols)).unwrap();
    }

    /// Waits for a whole frame that has the text, and gives it.
    #[track_caller]
    pub fn shows(&mut self, text: &str) -> String {
        eventually(|| {
            let contents = self.contents();
            let is_in_mid_frame = self.is_full_screen() && !self.bytes.ends_with(b"\x1b[?2026l");
            if is_in_mid_frame { Err(contents) } else { containing(contents, text) }
        })
    }

    /// The first character of the text, where that first appears.
    #[track_caller]
    pub fn look_of(&mut self, text: &str) -> vt100::Cell {
        let contents = self.shows(text);
        let found = contents.lines().enumerate().find_map(|(row, line)| Some((row, line.split_once(text)?.0)));
        let (row, before) = found.unwrap();
        self.emulator.screen().cell(row as u16, before.chars().count() as u16).unwrap().clone()
    }

    pub fn is_full_screen(&self) -> bool {
        self.emulator.screen().alternate_screen()
    }

    pub fn is_restored(&self) -> bool {
        let screen = self.emulator.screen();
        let modes = tcgetattr(&self.pty).unwrap().local_modes;
        let is_cooked = modes.contains(LocalModes::ICANON | LocalModes::ECHO | LocalModes::ISIG);
        is_cooked && !self.is_full_screen() && !screen.hide_cursor() && screen.fgcolor() == vt100::Color::Default
    }

    /// Waits for the command to end with the terminal restored, and gives what it leaves on the screen.
    #[track_caller]
    pub fn ends(&mut self, is_success: bool) -> String {
        let outcome = eventually(|| {
            let contents = self.contents();
            self.process.outcome().ok_or(contents)
        });
        let contents = self.contents();
        assert_eq!((outcome, self.is_restored()), (is_success, true), "{contents}");
        contents
    }

    /// Closes the window.
    pub fn hang_up(self) -> Process {
        self.process
    }

    fn contents(&mut self) -> String {
        let known = self.bytes.len();
        // It stops with an error when there is no more for now.
        let _ = self.pty.read_to_end(&mut self.bytes);
        self.emulator.process(&self.bytes[known..]);
        self.emulator.screen().contents().lines().map(|line| format!("{}\n", line.trim_end())).collect()
    }
}
