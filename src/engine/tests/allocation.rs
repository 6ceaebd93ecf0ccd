//! What a search written against the library relies on for its speed.

use crate::position;

#[test]
fn copying_a_position_of_up_to_128_cells_and_playing_a_move_allocate_nothing() {
    for (notation, is_small) in [("9x6", true), ("8x16", true), ("10x12 hex players=5", true), ("13x10", false)] {
        let mut position = position(notation);
        let allocations = allocation_counter::measure(|| {
            while position.winner().is_none() {
                position = position.after(position.legal_moves().last().unwrap()).unwrap();
            }
        });
        assert_eq!(allocations.count_total == 0, is_small, "{notation}");
    }
}
