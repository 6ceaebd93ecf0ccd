//! The `tournament`, `bot` and `bench` commands. Their bots are shell scripts.

#![cfg(unix)]

mod access;
mod admin;
mod benchmarks;
mod changing;
mod corrections;
mod engine;
mod files;
mod guide;
mod idle;
mod listings;
mod offers;
mod programs;
mod reports;
mod restarts;
mod resuming;
mod sandbox;
mod shortages;
mod stopping;
mod submissions;

use std::fs::{self, File};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};

use futures_util::future::join_all;
use rustix::process::{Pid, Signal, kill_process, test_kill_process};
use serde_json::{Value, json};

use crate::harness::*;

/// Plays the first legal move. `$1` is run before each answer.
const LINES_BOT: &str = r#"
while read -r word row col rest; do
  case $word in
    chainreaction) echo ready ;;
    legal) move="move $row $col" ;;
    go) eval "$1"; echo "$move" ;;
  esac
done"#;

/// Plays the first cell that is empty or its own, on a board of three rows. `$1` is how it prints that.
const CONTEST_BOT: &str = r#"
read -r a; read -r b; read -r c; read -r me; read -r more && exit 9
at=0
for cell in $a $b $c; do
  case $cell in 00|$me?) printf "${1:-%s %s\n}" $((at / 3)) $((at % 3)); exit ;; esac
  at=$((at + 1))
done"#;

/// Leaves a line in `moves` for each move, and waits while the file `hold` exists.
const COUNTED: &str = "command = ['sh', 'lines.sh', 'echo >> moves; while [ -e hold ]; do sleep 0.01; done']";

const RUN: [&str; 4] = ["tournament", "run", "t.toml", "--json"];

/// A tournament file on 3x3 that begins with a built-in bot.
fn file(settings: &str, bots: &[(&str, &str)]) -> String {
    let bots: String = bots.iter().map(|(name, keys)| format!("[[bot]]\nname = '{name}'\n{keys}\n")).collect();
    format!("board = '3x3'\n{settings}\n[[bot]]\nname = 'house'\nlevel = 1\n{bots}")
}

/// The working directory and home of the commands.
struct Folder(tempfile::TempDir);

struct Running {
    child: Child,
    stdout: PathBuf,
    stderr: PathBuf,
}

#[derive(Debug)]
struct Ended {
    is_success: bool,
    stdout: String,
    stderr: String,
}

impl Folder {
    fn with(tournament: impl AsRef<[u8]>) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        folder.write("t.toml", tournament);
        folder.write("lines.sh", LINES_BOT);
        folder.write("contest.sh", CONTEST_BOT);
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_default()
    }

    fn start(&self, arguments: &[&str]) -> Running {
        self.start_with(arguments, &[])
    }

    fn start_with(&self, arguments: &[&str], variables: &[(&str, &str)]) -> Running {
        self.spawn(Command::new(env!("CARGO_BIN_EXE_chain-reaction")).args(arguments), variables)
    }

    /// With bubblewrap, the compilers and the interpreters, wherever they are installed.
    #[cfg(target_os = "linux")]
    fn start_with_tools(&self, arguments: &[&str], variables: &[(&str, &str)]) -> Running {
        let path = std::env::var("PATH").unwrap();
        self.start_with(arguments, &[variables, &[("PATH", &path)]].concat())
    }

    /// `setup` is a line for the shell that then becomes the command.
    fn start_after(&self, setup: &str, arguments: &[&str]) -> Running {
        let script = format!("{setup}; exec \"$0\" \"$@\"");
        self.spawn(Command::new("sh").args(["-c", &script, env!("CARGO_BIN_EXE_chain-reaction")]).args(arguments), &[])
    }

    fn spawn(&self, command: &mut Command, variables: &[(&str, &str)]) -> Running {
        let [stdout, stderr] = [request_id(), request_id()].map(|name| self.path(&name));
        command.current_dir(self.0.path()).env_clear();
        command.env("HOME", self.0.path()).env("PATH", "/usr/bin:/bin").envs(variables.iter().copied());
        command.stdin(Stdio::null()).stdout(File::create(&stdout).unwrap()).stderr(File::create(&stderr).unwrap());
        Running { child: command.spawn().unwrap(), stdout, stderr }
    }

    fn start_tournament(&self, flags: &[&str]) -> Running {
        self.start(&[&RUN, flags].concat())
    }

    async fn succeeds(&self, arguments: &[&str]) -> String {
        self.start(arguments).succeeds().await
    }

    async fn results(&self, flags: &[&str]) -> Value {
        self.start_tournament(flags).results().await
    }

    /// `arguments` are split at spaces, and then followed by `more`.
    fn tournament(&self, arguments: &str, more: &[&str]) -> Running {
        self.start(&[&["tournament"], &arguments.split(' ').collect::<Vec<_>>()[..], more].concat())
    }

    /// The names of the files in a folder, in order.
    fn list(&self, folder: &str) -> Vec<String> {
        let names = fs::read_dir(self.path(folder)).unwrap().map(|entry| entry.unwrap().file_name().into_string());
        names.map(Result::unwrap).collect::<std::collections::BTreeSet<_>>().into_iter().collect()
    }

    /// Waits until this file has a line.
    async fn is_written(&self, name: &str) {
        eventually(async || self.read(name).contains('\n').then_some(())).await;
    }

    /// What the bot of this name forfeited each of its games for, by the records in `records`.
    fn forfeits(&self, bot: &str) -> Vec<String> {
        let records =
            fs::read_dir(self.path("records")).unwrap().map(|entry| fs::read_to_string(entry.unwrap().path()));
        let records: Vec<chain_reaction::Record> = records.map(|text| text.unwrap().parse().unwrap()).collect();
        let forfeit = |record: &chain_reaction::Record| match *record.steps().last()? {
            chain_reaction::Step::Forfeit(player, why) if record.name(player) == Some(bot) => Some(why.to_string()),
            _ => None,
        };
        records.iter().filter_map(forfeit).collect()
    }

    /// Waits until every process whose id is in the file `pids` is dead.
    async fn assert_no_process_is_left(&self) {
        let pids = self.read("pids");
        assert_ne!(pids, "");
        for pid in pids.split_whitespace() {
            // An orphan stays a zombie where nothing reaps it.
            let is_zombie = || fs::read_to_string(format!("/proc/{pid}/stat")).is_ok_and(|stat| stat.contains(") Z "));
            let is_gone = || test_kill_process(Pid::from_raw(pid.parse().unwrap()).unwrap()).is_err();
            eventually(async || (is_gone() || is_zombie()).then_some(())).await;
        }
    }
}

impl Running {
    fn interrupt(&self) {
        self.signal(Signal::INT);
    }

    fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.child), signal).unwrap();
    }

    /// The address and the token that the organiser is shown for a remote bot.
    async fn invitation(&self, bot: &str) -> [String; 2] {
        let line = self.says(&format!("{bot} dials in at")).await;
        let words: Vec<_> = line.split([' ', ';']).collect();
        [words[4].into(), words[words.len() - 1].into()]
    }

    async fn results(self) -> Value {
        serde_json::from_str(&self.succeeds().await).unwrap()
    }

    /// Waits for a line on stderr that has this in it.
    async fn says(&self, text: &str) -> String {
        let find = || {
            Some(
                fs::read_to_string(&self.stderr)
                    .ok()?
                    .split_inclusive('\n')
                    .find(|line| line.contains(text))?
                    .strip_suffix('\n')?
                    .to_owned(),
            )
        };
        eventually(async || find()).await
    }

    async fn end(mut self) -> Ended {
        let is_success = eventually(async || self.child.try_wait().unwrap()).await.success();
        let [stdout, stderr] = [&self.stdout, &self.stderr].map(|path| fs::read_to_string(path).unwrap());
        Ended { is_success, stdout, stderr }
    }

    async fn succeeds(self) -> String {
        let ended = self.end().await;
        assert!(ended.is_success, "{ended:?}");
        ended.stdout
    }

    async fn fails_with(self, text: &str) -> String {
        let ended = self.end().await;
        assert!(!ended.is_success && ended.stderr.contains(text), "{text:?} is not in {ended:?}");
        ended.stderr
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

fn row<'a>(results: &'a Value, name: &str) -> &'a Value {
    results["standings"].as_array().unwrap().iter().find(|row| row["name"] == name).unwrap()
}

/// One key of each object in a list.
fn column(list: &Value, key: &str) -> Value {
    list.as_array().unwrap().iter().map(|item| item[key].clone()).collect()
}

/// Each bot's games and forfeits.
fn tally(results: &Value, name: &str) -> (u64, u64) {
    let row = row(results, name);
    (row["games"].as_u64().unwrap(), row["forfeits"].as_u64().unwrap())
}
