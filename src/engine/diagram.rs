use crate::notation::spell_square;
use crate::{Player, Position, Topology};

impl Position {
    /// The board drawn for people, a line each, with row and column numbers. The layout may change.
    ///
    /// ```
    /// # use chain_reaction_engine as chain_reaction;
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
        let mut lines = Vec::with_capacity(self.board.rows() as usize + 2);
        lines.push(line(*b"  ", false, (0..cols).map(two_digits).map(|[tens, ones]| [b' ', b' ', tens, ones])));

        let (squares, is_hex) = (self.packed_squares(), self.board.topology() == Topology::Hex);
        for (row, (masses, squares)) in self.board.masses().chunks(cols).zip(squares.chunks(cols)).enumerate() {
            let columns = masses.iter().zip(squares).map(|(&mass, &square)| spell_square(mass, square));
            lines.push(line(two_digits(row), is_hex && row % 2 == 1, columns));
        }

        let player = Player::from_index(self.state.mover);
        let role = if self.state.is_over() { "has won" } else { "to move" };
        lines.push(format!("{} ({player}) {role}", player.letter()));
        lines
    }
}

/// Every reply to a move has a diagram, and `write!` would be a good part of its cost.
fn line(margin: [u8; 2], is_shifted: bool, columns: impl ExactSizeIterator<Item = [u8; 4]>) -> String {
    let mut line = Vec::with_capacity(4 * columns.len() + 4);
    line.extend_from_slice(&margin);
    if is_shifted {
        line.extend_from_slice(b"  ");
    }
    columns.for_each(|column| line.extend_from_slice(&column));
    String::from_utf8(line).expect("a diagram is ASCII")
}

fn two_digits(number: usize) -> [u8; 2] {
    [if number < 10 { b' ' } else { b'0' + (number / 10) as u8 }, b'0' + (number % 10) as u8]
}
