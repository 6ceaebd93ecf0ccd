//! `play`, `watch`, `games` and `completions`: the real binary, on pipes and on a pseudo-terminal.

#![cfg(all(unix, feature = "server"))]

mod endings;
mod games;
mod harness;
mod manual;
mod piped;
mod remote;
mod restoring;
mod saving;
mod screen;
