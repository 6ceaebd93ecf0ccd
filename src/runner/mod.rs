//! Hosting bots that are programs, and running a tournament from a file. Both are clients of the API.

pub(crate) mod bot;
pub(crate) mod tournament;
