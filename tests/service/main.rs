//! The service as its callers see it: each test starts the real binary and talks gRPC to it.

#![cfg(feature = "server")]

mod harness;

/// The generated messages look for prost here. The tests take it as it is, so they check the server's quicker one.
mod api {
    pub use prost as wire;
}

mod admin;
mod analysis;
mod backups;
mod bad_input;
mod bots;
mod browsers;
mod cascades;
mod challenges;
mod clocks;
mod commands;
mod corrections;
mod damage;
mod deleting;
mod deploy;
mod engine_seats;
mod engine_service;
mod format;
mod keys;
mod ladder;
mod limits;
mod listing;
mod neighbours;
mod new_game;
mod observing;
mod open_seats;
mod ownership;
mod playing;
mod protocol;
mod records;
mod refusals;
mod rematches;
mod replicas;
mod results;
mod retention;
mod retries;
mod scripts;
mod secrets;
mod shutdown;
mod startup;
mod store;
mod streams;
mod suggestions;
mod tls;
mod tournaments;
mod wire;
