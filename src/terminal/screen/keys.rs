//! What each key does.

use std::mem::take;

use anyhow::{Result, anyhow, ensure};
use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use tokio::time::Instant;

use super::canvas::{Canvas, faint};
use super::{Answer, Screen, SearchRequest};
use crate::terminal::board::Cell;
use crate::terminal::typed;

const MAX_TYPED_CHARS: usize = 12;
/// Further requests are refused until the server has answered some.
const MAX_CALLS: usize = 4;

impl<'a> Screen<'a> {
    pub(super) fn press(&mut self, key: KeyEvent) {
        let code = match (key.code, key.modifiers.contains(KeyModifiers::CONTROL)) {
            (KeyCode::Char('c' | 'd'), true) => return self.has_quit = true,
            (KeyCode::Char('l'), true) => return self.canvas = Canvas::default(),
            // What some terminals send for these two.
            (KeyCode::Char('j'), true) => KeyCode::Enter,
            (KeyCode::Char('h'), true) => KeyCode::Backspace,
            (_, true) => return,
            (KeyCode::Char(letter), _) => KeyCode::Char(typed::narrowed(letter).to_ascii_lowercase()),
            (code, _) => code,
        };
        self.notice = Default::default();
        let done = match self.question.take() {
            Some(question) => self.answer(question, code),
            None => self.obey(code),
        };
        if let Err(error) = done {
            self.complain(&error);
        }
    }

    fn answer(&mut self, question: SearchRequest, code: KeyCode) -> Result<()> {
        let session = self.session;
        match (question, code) {
            (SearchRequest::Resign(player), KeyCode::Char('y')) => {
                self.call(async move { Answer::Resigned(session.resign(player).await) })?;
            }
            (SearchRequest::Quit, KeyCode::Char('y' | 'q')) => self.has_quit = true,
            (SearchRequest::Quit, KeyCode::Char('s')) => self.save(true)?,
            _ => {}
        }
        Ok(())
    }

    fn obey(&mut self, code: KeyCode) -> Result<()> {
        let (was_animating, is_playing) = (self.skip(), !self.session.own_players(self.view).is_empty());
        let Cell { row, col } = self.cursor;
        let page = self.window.rows.len();
        match code {
            KeyCode::Up => self.point_at(row.saturating_sub(1), col),
            KeyCode::Down => self.point_at(row + 1, col),
            KeyCode::Left => self.point_at(row, col.saturating_sub(1)),
            KeyCode::Right => self.point_at(row, col + 1),
            KeyCode::PageUp => self.point_at(row.saturating_sub(page), col),
            KeyCode::PageDown => self.point_at(row + page, col),
            KeyCode::Home => self.point_at(row, 0),
            KeyCode::End => self.point_at(row, usize::MAX),
            KeyCode::Char('q') => self.quit(),
            KeyCode::Char('s') => self.save(false)?,
            KeyCode::Char(' ') if !is_playing => self.pause_or_go_on(),
            KeyCode::Enter if !is_playing => self.may_step = self.is_paused,
            _ if !is_playing => {}
            KeyCode::Char('h') => self.ask_for_hint()?,
            KeyCode::Char('r') => self.question = Some(SearchRequest::Resign(self.session.resigner(self.view)?)),
            // Nobody means to move on a board that they have not seen yet.
            KeyCode::Enter | KeyCode::Char(' ') if was_animating && self.typed.is_empty() => {}
            KeyCode::Enter => self.play()?,
            KeyCode::Char(' ') if self.typed.is_empty() => self.play()?,
            KeyCode::Char(letter @ ('0'..='9' | ' ' | ',' | ';' | '.' | '-' | '(' | ')')) => self.edit(Some(letter)),
            KeyCode::Backspace => self.edit(None),
            KeyCode::Esc => self.typed.clear(),
            _ => {}
        }
        Ok(())
    }

    fn pause_or_go_on(&mut self) {
        self.is_paused = !self.is_paused && self.view.winner.is_none();
        // A move whose cascade was cut short may have eliminated somebody, or won.
        self.may_step = self.is_paused && self.view.mover().is_none();
    }

    fn point_at(&mut self, row: usize, col: usize) {
        self.typed.clear();
        self.is_looking_around = self.session.own_players(self.view).is_empty();
        self.cursor = Cell { row: row.min(self.view.board.rows - 1), col: col.min(self.view.board.cols - 1) };
    }

    /// Adds a character or takes one back. The cursor shows where the move would go.
    fn edit(&mut self, letter: Option<char>) {
        match letter {
            Some(letter) if self.typed.len() < MAX_TYPED_CHARS => self.typed.push(letter),
            Some(_) => {}
            None => _ = self.typed.pop(),
        }
        if let Some(cell) = typed::cell(&self.typed).ok().filter(|&cell| self.view.board.index(cell).is_some()) {
            self.cursor = cell;
        }
    }

    fn require_turn(&self) -> Result<u32> {
        self.own_turn().ok_or_else(|| anyhow!("It is not your turn."))
    }

    fn play(&mut self) -> Result<()> {
        let typed = take(&mut self.typed);
        let cell =
            if typed.is_empty() { self.cursor } else { typed::cell(&typed).map_err(|problem| anyhow!(problem))? };
        let playing = self.session.play(self.view, self.require_turn()?, cell);
        self.call(async { Answer::Moved(playing.await) })?;
        self.moving_since = Some(Instant::now());
        Ok(())
    }

    fn ask_for_hint(&mut self) -> Result<()> {
        self.require_turn()?;
        let (session, sequence) = (self.session, self.view.sequence);
        if !self.is_hinting {
            self.call(async move { Answer::Hint(session.hint(sequence).await) })?;
        }
        (self.is_hinting, self.notice) = (true, ("Thinking...".into(), faint()));
        Ok(())
    }

    fn save(&mut self, then_quit: bool) -> Result<()> {
        let (session, sequence) = (self.session, self.view.sequence);
        self.call(async move { Answer::Saved { result: session.save(None).await, sequence, then_quit } })
    }

    fn quit(&mut self) {
        let is_safe = self.session.is_kept || self.session.save_to.is_some() || self.saved_at == self.view.sequence;
        if is_safe || self.session.own_players(self.view).is_empty() {
            self.has_quit = true;
        } else {
            self.question = Some(SearchRequest::Quit);
        }
    }

    fn call(&mut self, call: impl Future<Output = Answer> + 'a) -> Result<()> {
        ensure!(self.calls.len() < MAX_CALLS, "The server has not answered yet.");
        self.calls.push(Box::pin(call));
        Ok(())
    }
}
