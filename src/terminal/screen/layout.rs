//! Fitting everything onto a screen of any size.

use crossterm::style::Stylize;

use super::canvas::{Line, alarming, colour_of, faint, normal, wrapped};
use super::grid::{Grid, Scale, Size};
use super::panel::{self, Panel};
use super::{SLOW_MOVE, Screen, SearchRequest};
use crate::terminal::words::{CONNECTION_LOST, HOW_TO_JOIN};

/// Between the board and the panel.
const GAP: usize = 2;
/// On a narrower screen, a board that must scroll gets the whole width.
const MIN_WIDTH_TO_SCROLL_BESIDE_PANEL: usize = 100;
const MAX_NOTICE_LINES: usize = 3;
/// The panel is as tall as the board, or this if there is room.
const MIN_PANEL_HEIGHT: usize = 8;

impl Screen<'_> {
    /// One line for each row of the screen.
    pub(super) fn lines(&mut self) -> Vec<Line> {
        let Size { width, height } = self.size;
        let mut notice = self.notice_lines();
        notice.truncate(MAX_NOTICE_LINES);
        // The title, the status, the help, and one line of the notice.
        let room = Size { width, height: height.saturating_sub(4) };
        let mut body =
            if self.session.open_invitations(self.view).is_empty() { self.table(room) } else { self.lobby(room) };
        // A long notice covers the end of the board, which would jump about if it were laid out again.
        body.truncate(height.saturating_sub(3 + notice.len()));
        let mut lines = [vec![self.title()], body, vec![self.status()], notice, vec![self.help()]].concat();
        lines.resize(height, Line::default());
        lines.into_iter().map(|line| line.clipped(width)).collect()
    }

    /// The board and the players.
    fn table(&mut self, room: Size) -> Vec<Line> {
        let board = self.cascade.as_ref().map_or(&self.view.board, |cascade| &cascade.board);
        let active = self.cascade.as_ref().map(|cascade| cascade.player).or(self.view.mover()).or(self.view.winner);
        let panel = Panel { view: self.view, board, active: active.filter(|&player| player > 0), news: &self.news };
        let strip = panel.strip(room.width);
        let beside_panel = Size { width: room.width.saturating_sub(panel::WIDTH + GAP), ..room };
        let above_strip = Size { height: room.height.saturating_sub(strip.len()), ..room };

        let choices = [(Scale::Boxes, true), (Scale::Compact, true), (Scale::Boxes, false), (Scale::Compact, false)];
        let room_for_board = |has_panel| if has_panel { beside_panel } else { above_strip };
        let whole = choices.into_iter().find(|&(scale, has_panel)| scale.fits(board, room_for_board(has_panel)));
        let (scale, has_panel) = whole.unwrap_or((Scale::Compact, room.width >= MIN_WIDTH_TO_SCROLL_BESIDE_PANEL));
        self.window.follow(self.cursor, board, scale, room_for_board(has_panel));

        let shows_cursor = whole.is_none() || !self.session.own_players(self.view).is_empty();
        let (cursor, last_move) = (shows_cursor.then_some(self.cursor), self.view.last_move);
        let grid =
            Grid { board, cascade: self.cascade.as_ref(), cursor, last_move, scale, window: &self.window }.lines();
        if !has_panel {
            return [grid, strip].concat();
        }
        let height = grid.len().max(MIN_PANEL_HEIGHT).max(self.view.players().count() + 3).min(room.height);
        let width = grid.iter().map(Line::width).max().unwrap_or(0) + GAP;
        let (mut left, mut right) = (grid.into_iter(), panel.column(height).into_iter());
        (0..height)
            .map(|_| left.next().unwrap_or_default().padded(width).then(right.next().unwrap_or_default()))
            .collect()
    }

    /// Nobody can move until the invitations have been taken up, so they stand in for the board.
    fn lobby(&self, room: Size) -> Vec<Line> {
        let mut lines = vec![Line::default()];
        lines.extend(wrapped(HOW_TO_JOIN, normal(), self.size.width));
        lines.push(Line::default());
        for (player, link) in self.session.open_invitations(self.view) {
            lines.extend(wrapped(&format!("{}  {link}", self.view.title(player)), colour_of(player), self.size.width));
        }
        if lines.len() + MAX_NOTICE_LINES > room.height + 1 {
            lines[0] = Line::of("More below: q prints all, and --resume returns", alarming());
        }
        lines.push(Line::default());
        lines
    }

    fn title(&self) -> Line {
        let mut about = format!("  {} · move {}", self.view.board_name, self.view.ply);
        let (rows, cols) = (&self.window.rows, &self.window.cols);
        if !rows.is_empty() && !self.window.is_whole(&self.view.board) {
            about += &format!(" · showing {},{} to {},{}", rows.start, cols.start, rows.end - 1, cols.end - 1);
        }
        Line::of("Chain Reaction", normal().bold()).and(about, faint())
    }

    fn status(&self) -> Line {
        let view = &*self.view;
        if let Some(cascade) = &self.cascade {
            let wave = format!(": wave {} of {}", cascade.wave_number, cascade.wave_count);
            return Line::of(view.title(cascade.player), colour_of(cascade.player).bold()).and(wave, normal());
        }
        let line = match (view.winner, self.own_turn(), view.mover()) {
            (Some(0), ..) => Line::of(format!(" {} ", view.state()), normal().bold().reverse()),
            (Some(winner), ..) => Line::of(format!(" {} ", view.state()), colour_of(winner).bold().reverse()),
            (_, Some(player), _) => Line::of(format!("Your move, {}", view.title(player)), colour_of(player).bold()),
            (.., Some(mover)) => Line::of(view.state(), colour_of(mover)),
            _ => Line::of(view.state(), normal()),
        };
        match self.typed.as_str() {
            "" if self.is_paused => line.and("  (paused)", normal()),
            "" => line,
            typed => line.and(format!("> {typed}"), normal()).and(" ", normal().reverse()),
        }
    }

    fn notice_lines(&self) -> Vec<Line> {
        let (text, style) = match self.question {
            Some(SearchRequest::Resign(player)) => (format!("Resign for {}? y/n", self.view.title(player)), alarming()),
            Some(SearchRequest::Quit) => ("Quit and lose this game? y/n, or s to save it".into(), alarming()),
            None if self.is_lost => (CONNECTION_LOST.into(), alarming()),
            None if self.moving_since.is_some_and(|since| since.elapsed() >= SLOW_MOVE) => {
                ("The server has not taken the move yet. Still trying...".into(), alarming())
            }
            None => self.notice.clone(),
        };
        wrapped(&text, style, self.size.width)
    }

    /// The keys that matter now. A narrow screen loses the first, which are the easiest to guess.
    fn help(&self) -> Line {
        let keys: &[_] = if self.cascade.is_some() && !self.is_paused {
            &[("any key", "skip"), ("q", "quit")]
        } else if self.view.winner.is_some() || self.view.vacancies() > 0 {
            &[("s", "save"), ("q", "quit")]
        } else if self.session.own_players(self.view).is_empty() {
            &[("Space", "pause"), ("Enter", "step"), ("s", "save"), ("q", "quit")]
        } else {
            &[
                ("arrows or row,col", "choose"),
                ("Enter", "play"),
                ("h", "hint"),
                ("r", "resign"),
                ("s", "save"),
                ("q", "quit"),
            ]
        };
        let line = |keys: &[(&str, &str)]| {
            let entry = |line: Line, (key, deed): &(&str, &str)| {
                line.and(key, normal().bold()).and(format!(" {deed}  "), faint())
            };
            keys.iter().fold(Line::default(), entry)
        };
        (0..keys.len()).map(|from| line(&keys[from..])).find(|line| line.width() <= self.size.width).unwrap_or_default()
    }
}
