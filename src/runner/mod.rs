//! Hosting bots that are programs, running a tournament from a file, and administering. All are clients of the API.

pub(crate) mod admin;
pub(crate) mod bot;
pub(crate) mod ladder;
mod pages;
mod table;
pub(crate) mod time;
pub(crate) mod tournament;
