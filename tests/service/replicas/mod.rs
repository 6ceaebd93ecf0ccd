//! Several servers on one PostgreSQL database.

#![cfg(unix)]

mod certificates;
mod connecting;
mod faults;
mod games;
mod outages;
mod parameters;
mod poolers;
mod schema;
mod tournaments;
