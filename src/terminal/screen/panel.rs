//! How each player stands, and what has happened lately.

use std::collections::VecDeque;

use crossterm::style::Stylize;

use super::canvas::{Line, alarming, colour_of, faint, normal};
use crate::terminal::board::Board;
use crate::terminal::clocks::{self, LITTLE_TIME};
use crate::terminal::view::{News, View};
use crate::terminal::words::{counted, symbol};

pub(super) const WIDTH: usize = 35;
/// For a symbol without its name.
const SHORT_WIDTH: usize = 19;
const MAX_STRIP_LINES: usize = 4;

pub(super) struct Panel<'a> {
    pub view: &'a View,
    /// The view's, or the cascade's.
    pub board: &'a Board,
    /// The player whom the arrow points at.
    pub active: Option<u32>,
    /// Oldest first.
    pub news: &'a VecDeque<News>,
}

impl Panel<'_> {
    /// For beside the board.
    pub fn column(&self, height: usize) -> Vec<Line> {
        let players = self.view.players().map(|player| self.entry(player, self.view.title(player), WIDTH)).collect();
        let mut lines = around(players, self.active.map_or(0, |player| player as usize - 1), height);
        let legend =
            Line::of("  ", normal()).and(" * ", faint().reverse()).and(" about to burst  ( ) last move", faint());
        if lines.len() + 2 <= height {
            lines.insert(0, Line::default());
            lines.push(Line::default());
        }
        let room = height.saturating_sub(lines.len());
        let shown = self.news.len().min(room.saturating_sub(2));
        lines.extend(self.news.iter().skip(self.news.len() - shown).map(|News { player, text }| {
            let name = Line::of(format!("  {}", self.view.title(*player)), colour_of(*player));
            name.clipped(WIDTH.saturating_sub(text.len())).and(text, faint())
        }));
        if room > 0 {
            lines.resize(height - 1, Line::default());
            lines.push(legend);
        }
        lines
    }

    /// For under the board, where there is no room beside it.
    pub fn strip(&self, width: usize) -> Vec<Line> {
        let (mut lines, mut active_line) = (Vec::<Line>::new(), 0);
        let has_few_players = self.view.players().count() <= MAX_STRIP_LINES;
        for player in self.view.players() {
            let entry = match has_few_players {
                true => self.entry(player, self.view.title(player), WIDTH.min(width)),
                false => self.entry(player, symbol(player).into(), SHORT_WIDTH),
            };
            let line = lines.pop_if(|line| line.width() + entry.width() < width).unwrap_or_default();
            let gap = if line.width() == 0 { "" } else { " " };
            lines.push(line.and(gap, normal()).then(entry));
            if self.active == Some(player) {
                active_line = lines.len() - 1;
            }
        }
        around(lines, active_line, MAX_STRIP_LINES)
    }

    fn entry(&self, player: u32, name: String, width: usize) -> Line {
        let standing = self.standing(player);
        // The arrow and the symbol are never cut.
        let room = width.saturating_sub(standing.width() + 1).max(3);
        self.name(player, name).clipped(room).padded(room + 1).then(standing)
    }

    fn name(&self, player: u32, name: String) -> Line {
        match self.view.why_out(player) {
            _ if self.active == Some(player) => Line::of(format!("> {name}"), colour_of(player).bold()),
            Some(_) => Line::of("  ", normal()).and(name, colour_of(player).crossed_out()),
            None => Line::of(format!("  {name}"), colour_of(player)),
        }
    }

    fn standing(&self, player: u32) -> Line {
        let orbs = self.board.orbs_of(player);
        match (self.view.why_out(player), self.view.clocks.left(player)) {
            (Some(why), _) => Line::of(why, faint()),
            _ if self.view.winner == Some(player) => Line::of("winner", colour_of(player).bold()),
            _ if self.view.is_vacant(player) => Line::of("vacant", faint()),
            (_, None) => Line::of(counted(orbs, "orb"), normal()),
            (_, Some(left)) => {
                let style = if left < LITTLE_TIME { alarming() } else { normal() };
                Line::of(counted(orbs, "orb"), normal()).and(format!(" {:>6}", clocks::spell(left)), style)
            }
        }
    }
}

/// As many as there is room for, with the line at `index` among them.
fn around(lines: Vec<Line>, index: usize, room: usize) -> Vec<Line> {
    lines.into_iter().skip((index + 1).saturating_sub(room)).take(room).collect()
}
