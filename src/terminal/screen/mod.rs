//! A game on the whole screen.

mod canvas;
mod cascade;
mod grid;
mod keys;
mod layout;
mod panel;
mod takeover;

use std::collections::VecDeque;
use std::time::Duration;

use anyhow::Result;
use crossterm::event::{Event, KeyEventKind};
use crossterm::style::ContentStyle;
use futures_util::StreamExt;
use futures_util::future::LocalBoxFuture;
use futures_util::stream::FuturesUnordered;
use tokio::time::{Instant, sleep_until};

use super::board::Cell;
use super::feed::{Feed, Update};
use super::session::{Hint, Session};
use super::view::{News, View};
use super::words::RULES;
use crate::api::pb;
use crate::api::pb::event::Kind;
use canvas::{Canvas, alarming, faint, normal};
use cascade::Cascade;
use grid::{Size, Window};
use takeover::Takeover;

const CLOCK_TICK: Duration = Duration::from_millis(100);
const SLOW_MOVE: Duration = Duration::from_secs(2);
const MAX_NEWS: usize = 64;
/// On coming to a game late, this many of its past events are listed.
const PAST_EVENTS: u32 = 16;
/// A move stays in sight for as long as this many waves, before the next is shown.
const REST_WAVES: u32 = 2;
/// With many players, rests are shorter, so that those of a round add up to this many waves at most.
const MAX_ROUND_WAVES: u32 = 8;
/// For a terminal that does not know its size.
const USUAL_SIZE: Size = Size { width: 80, height: 24 };

#[derive(Clone, Copy)]
enum SearchRequest {
    Resign(u32),
    Quit,
}

enum Answer {
    Moved(Result<u32>),
    Resigned(Result<u32>),
    Hint(Result<Hint>),
    Saved { result: Result<String>, sequence: u32, then_quit: bool },
}

struct Screen<'a> {
    session: &'a Session,
    view: &'a mut View,
    feed: Feed,
    calls: FuturesUnordered<LocalBoxFuture<'a, Answer>>,

    size: Size,
    canvas: Canvas,
    window: Window,
    cursor: Cell,
    typed: String,
    question: Option<SearchRequest>,
    notice: (String, ContentStyle),
    news: VecDeque<News>,

    wave_time: Duration,
    cascade: Option<Cascade>,
    /// The next event waits until then.
    rest_until: Option<Instant>,
    /// How many of the coming updates are not animated, because they had arrived when a key was pressed.
    to_skip: usize,
    is_paused: bool,
    may_step: bool,

    /// The sequence of the newest move made here. Nobody here moves until that has been shown.
    awaited: u32,
    /// The sequence up to which nothing would be lost by leaving.
    saved_at: u32,
    moving_since: Option<Instant>,
    /// A watcher has moved the cursor, so it no longer follows the moves.
    is_looking_around: bool,
    is_hinting: bool,
    is_lost: bool,
    has_quit: bool,
}

pub(super) async fn run(session: &Session, view: &mut View, wave_time: Duration) -> Result<()> {
    let terminal = Takeover::begin()?;
    let (mut input, mut screen) = (terminal.input()?, Screen::new(session, view, wave_time));
    screen.resize(crossterm::terminal::size().unwrap_or_default());
    while !screen.has_quit {
        // Drawing every one of a burst of updates would only delay the last.
        if screen.to_skip == 0 {
            let lines = screen.lines();
            terminal.write(&screen.canvas.paint(lines)?)?;
        }
        let (alarm, wants_update) = (screen.next_alarm(), screen.wants_update());
        tokio::select! {
            biased;
            Some(event) = input.recv(), if screen.to_skip == 0 => match event? {
                Event::Key(key) if key.kind != KeyEventKind::Release => screen.press(key),
                Event::Resize(width, height) => screen.resize((width, height)),
                _ => {}
            },
            Some(answer) = screen.calls.next() => screen.hear(answer),
            () = sleep_until(alarm.unwrap_or_else(Instant::now)), if alarm.is_some() => screen.tick(),
            update = screen.feed.next(), if wants_update => screen.take(update?),
        }
    }
    Ok(())
}

impl<'a> Screen<'a> {
    fn new(session: &'a Session, view: &'a mut View, wave_time: Duration) -> Self {
        let is_new_player = !session.tokens.is_empty() && view.ply == 0;
        Self {
            session,
            feed: session.feed(view.sequence.saturating_sub(PAST_EVENTS), !wave_time.is_zero()),
            calls: FuturesUnordered::new(),
            size: USUAL_SIZE,
            canvas: Canvas::default(),
            window: Window::default(),
            cursor: Cell::default(),
            typed: String::new(),
            question: None,
            notice: (if is_new_player { RULES } else { "" }.into(), faint()),
            news: VecDeque::new(),
            wave_time,
            cascade: None,
            rest_until: None,
            to_skip: 0,
            is_paused: false,
            may_step: false,
            awaited: 0,
            saved_at: view.sequence,
            moving_since: None,
            is_looking_around: false,
            is_hinting: false,
            is_lost: false,
            has_quit: false,
            view,
        }
    }

    fn resize(&mut self, (width, height): (u16, u16)) {
        let is_known = width > 0 && height > 0;
        self.size = if is_known { Size { width: width.into(), height: height.into() } } else { USUAL_SIZE };
        self.canvas = Canvas::default();
    }

    fn own_turn(&self) -> Option<u32> {
        self.session.own_turn(self.view).filter(|_| self.moving_since.is_none() && self.view.sequence >= self.awaited)
    }

    /// Whether every move is shown at leisure. Engines alone finish a game long before anybody has seen it.
    fn is_replay(&self) -> bool {
        self.session.is_replay || self.view.players().all(|player| self.view.is_engine(player))
    }

    fn wants_update(&self) -> bool {
        self.to_skip > 0 || self.cascade.is_none() && self.rest_until.is_none() && (!self.is_paused || self.may_step)
    }

    fn next_alarm(&self) -> Option<Instant> {
        let clock =
            (self.view.clocks.are_ticking() || self.moving_since.is_some()).then(|| Instant::now() + CLOCK_TICK);
        [self.cascade.as_ref().map(|cascade| cascade.next_wave_at), self.rest_until, clock].into_iter().flatten().min()
    }

    fn tick(&mut self) {
        let now = Instant::now();
        self.rest_until.take_if(|until| *until <= now);
        if let Some(cascade) = self.cascade.take() {
            self.cascade = cascade.advanced(now);
            if self.cascade.is_none() {
                self.rest();
            }
        }
    }

    /// Leaves a move in sight for a moment, unless that could cost somebody here time on their clock.
    fn rest(&mut self) {
        let is_pressed = self.view.clocks.are_ticking() && !self.session.own_players(self.view).is_empty();
        let waits_for_other = self.view.mover().is_some() && self.session.own_turn(self.view).is_none();
        let share = self.wave_time * MAX_ROUND_WAVES / self.view.players().count().max(1) as u32;
        let rest = share.min(self.wave_time * REST_WAVES);
        self.rest_until = (waits_for_other && !is_pressed).then(|| Instant::now() + rest);
    }

    /// Ends any animation, and unless this is a replay catches up with the game. Says whether there was any.
    fn skip(&mut self) -> bool {
        let was_animating = self.cascade.take().is_some() | self.rest_until.take().is_some();
        if was_animating && !self.is_replay() && !self.is_paused {
            self.to_skip = self.feed.backlog();
        }
        was_animating
    }

    fn take(&mut self, update: Update) {
        let is_skipped = self.to_skip > 0;
        self.to_skip = self.to_skip.saturating_sub(1);
        match update {
            Update::Event(event, arrived) => self.show(&event, arrived, is_skipped),
            Update::Connected(clocks) => {
                self.is_lost = false;
                if !self.is_replay() {
                    self.view.clocks = clocks;
                }
            }
            Update::Lost => self.is_lost = true,
        }
    }

    fn show(&mut self, event: &pb::Event, arrived: Instant, is_skipped: bool) {
        let is_late = self.feed.is_far_behind() && !self.is_replay() && !self.is_paused;
        let played = match &event.kind {
            Some(Kind::MovePlayed(played)) if event.sequence > self.view.sequence => Some(played),
            _ => None,
        };
        let animated = played.filter(|_| !is_skipped && !is_late && !self.wave_time.is_zero());
        self.cascade = animated.and_then(|played| Cascade::of(played, &self.view.board, self.wave_time));
        self.news.extend(self.view.apply(event, arrived));
        self.news.drain(..self.news.len().saturating_sub(MAX_NEWS));
        if self.is_replay() {
            self.view.clocks.running = None;
        }
        if animated.is_some() && self.cascade.is_none() {
            self.rest();
        }
        if played.is_some() {
            self.notice = Default::default();
        }
        // What follows from a move, such as the end of the game, is part of the same step.
        self.may_step &= self.view.mover().is_none();
        if self.session.own_players(self.view).is_empty() {
            self.question = None;
            self.typed.clear();
            let last_move = self.view.last_move.filter(|&cell| self.view.board.index(cell).is_some());
            self.cursor = if self.is_looking_around { self.cursor } else { last_move.unwrap_or_default() };
        }
        self.is_paused &= self.view.winner.is_none();
    }

    fn hear(&mut self, answer: Answer) {
        let result = match answer {
            Answer::Moved(result) => {
                self.moving_since = None;
                result.map(|sequence| self.awaited = self.awaited.max(sequence))
            }
            Answer::Resigned(result) => result.map(|sequence| self.awaited = self.awaited.max(sequence)),
            Answer::Hint(result) => {
                self.is_hinting = false;
                result.map(|hint| self.point_out(hint))
            }
            Answer::Saved { result, sequence, then_quit } => result.map(|saved| {
                (self.notice, self.saved_at, self.has_quit) = ((saved, normal()), sequence, then_quit);
            }),
        };
        if let Err(error) = result {
            self.complain(&error);
        }
    }

    fn point_out(&mut self, hint: Hint) {
        if hint.sequence == self.view.sequence && self.view.board.index(hint.cell).is_some() {
            self.typed.clear();
            (self.cursor, self.notice) = (hint.cell, (hint.text, normal()));
        }
    }

    fn complain(&mut self, error: &anyhow::Error) {
        self.notice = (format!("{error:#}"), alarming());
    }
}
