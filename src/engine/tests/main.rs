//! The rules, through the library's public API.

mod allocation;
mod children;
mod games;
mod notation;
mod playouts;
mod properties;
mod random;
mod record;
mod reference;
mod rules;
mod validity;

use chain_reaction_engine::{Cell, Player, Position};

fn position(notation: &str) -> Position {
    notation.parse().unwrap_or_else(|error| panic!("{notation}: {error}"))
}

fn player(number: u32) -> Player {
    Player::new(number).unwrap()
}

fn after(notation: &str, moves: &[(u8, u8)]) -> Position {
    let mut position = position(notation);
    moves.iter().for_each(|&cell| position.play(Cell::from(cell)).unwrap());
    position
}
