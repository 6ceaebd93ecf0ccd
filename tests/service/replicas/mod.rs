//! Several servers on one PostgreSQL database.

#![cfg(unix)]

mod connecting;
mod faults;
mod games;
mod outages;
mod tournaments;
