use crate::{Board, Topology};

/// A named board that reproduces a well-known version of the game.
///
/// ```
/// # use chain_reaction_engine as chain_reaction;
/// let board = chain_reaction::Preset::named("gazette").unwrap().board();
/// assert_eq!((board.rows(), board.cols()), (5, 6));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Preset {
    name: &'static str,
    rows: u32,
    cols: u32,
}

impl Preset {
    /// The common phone game, and the default: 9 rows by 6 columns.
    pub const CLASSIC: Self = Self { name: "classic", rows: 9, cols: 6 };

    /// Every preset.
    pub const ALL: &[Self] = &[
        Self::CLASSIC,
        Self { name: "gazette", rows: 5, cols: 6 },
        Self { name: "console", rows: 10, cols: 10 },
        Self { name: "gnucleon", rows: 10, cols: 12 },
        Self { name: "contest", rows: 5, cols: 5 },
    ];

    /// The preset with this name, in any letter case.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|preset| preset.name.eq_ignore_ascii_case(name))
    }

    /// Its name, in lower case.
    pub fn name(self) -> &'static str {
        self.name
    }

    /// Its board.
    pub fn board(self) -> Board {
        Board::new(self.rows, self.cols, Topology::Grid, &[]).expect("presets are valid boards")
    }

    /// All the names, for error messages.
    #[doc(hidden)]
    pub fn names() -> String {
        Self::ALL.iter().map(|preset| preset.name).collect::<Vec<_>>().join(", ")
    }
}
