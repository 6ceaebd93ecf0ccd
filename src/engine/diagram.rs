use super::notation::push_square;
use super::{Player, Position, Topology};

impl Position {
    /// The board drawn for people, a line each, with row and column numbers. The layout may change.
    ///
    /// ```
    /// let position: chain_reaction::Position = "2x3 1A../.2B.".parse()?;
    /// assert_eq!(position.diagram(), [
    ///     "     0   1   2",
    ///     " 0  1A   .   .",
    ///     " 1   .  2B   .",
    ///     "A (player 1) to move",
    /// ]);
    /// # Ok::<(), chain_reaction::NotationError>(())
    /// ```
    pub fn diagram(&self) -> Vec<String> {
        let cols = self.board.cols() as usize;
        let new_line = || String::with_capacity(4 * cols + 4);
        let mut lines = Vec::with_capacity(self.board.rows() as usize + 2);

        let mut header = new_line();
        for col in 0..cols {
            header.push_str(if col == 0 { "    " } else { "  " });
            push_two_digits(&mut header, col);
        }
        lines.push(header);

        let mut squares = self.squares();
        for (row, masses) in self.board.masses().chunks(cols).enumerate() {
            let mut line = new_line();
            push_two_digits(&mut line, row);
            if self.board.topology() == Topology::Hex && row % 2 == 1 {
                line.push_str("  ");
            }
            for (&mass, square) in masses.iter().zip(&mut squares) {
                let padding = 1 + usize::from(square.0 < 10) + usize::from(square.0 == 0);
                line.extend(std::iter::repeat_n(' ', padding));
                push_square(&mut line, mass, square);
            }
            lines.push(line);
        }

        let player = Player::from_index(self.state.mover);
        let role = if self.state.is_over() { "has won" } else { "to move" };
        lines.push(format!("{} ({player}) {role}", player.letter()));
        lines
    }
}

/// Right-aligned. Every reply to a move has a diagram, and `write!` would be a good part of its cost.
fn push_two_digits(line: &mut String, number: usize) {
    line.push(if number < 10 { ' ' } else { char::from(b'0' + (number / 10) as u8) });
    line.push(char::from(b'0' + (number % 10) as u8));
}
