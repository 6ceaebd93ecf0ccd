//! What the tests share. A test module needs only `use crate::harness::*`.

mod server;
mod terminal;
mod user;

use std::time::{Duration, Instant};

pub use rustix::process::Signal;
pub use server::Server;
pub use terminal::{DOWN, RIGHT, Terminal};
pub use user::{Ended, User};

/// Only guards against hanging: no test expects anything to be fast.
const PATIENCE: Duration = Duration::from_secs(60);

/// Two people at one keyboard.
pub const HOT_SEAT: [&str; 5] = ["play", "--seat", "human:Ada", "--seat", "human:Bob"];
/// Ada wins with 0,0.
pub const NEARLY_WON: &str = "3x3 1A2B./.../...";

pub fn hot_seat<'a>(flags: &[&'a str]) -> Vec<&'a str> {
    [&HOT_SEAT, flags].concat()
}

/// Tries until there is a result. An error is what there was to see instead.
#[track_caller]
pub fn eventually<T>(mut attempt: impl FnMut() -> Result<T, String>) -> T {
    let began = Instant::now();
    loop {
        match attempt() {
            Ok(result) => return result,
            Err(seen) => assert!(began.elapsed() < PATIENCE, "gave up waiting:\n{seen}"),
        }
        std::thread::sleep(Duration::from_millis(10));
    }
}

pub fn containing(text: String, wanted: &str) -> Result<String, String> {
    if text.contains(wanted) { Ok(text) } else { Err(format!("{wanted:?} is not in:\n{text}")) }
}

#[track_caller]
pub fn assert_in_order(text: &str, parts: &[&str]) {
    let mut rest = text;
    for part in parts {
        let Some((_, after)) = rest.split_once(part) else { panic!("{part:?} is not in its place in:\n{text}") };
        rest = after;
    }
}

#[track_caller]
pub fn word_after(text: &str, before: &str) -> String {
    let Some((_, after)) = text.split_once(before) else { panic!("{before:?} is not in:\n{text}") };
    after.split_whitespace().next().unwrap().into()
}
