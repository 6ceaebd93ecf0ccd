//! Showing how far a tournament has come, on stderr.

use std::collections::HashMap;
use std::io::{IsTerminal, Write, stderr};
use std::time::{Duration, Instant};

use crate::api::enum_names::reason_name;
use crate::api::pb;
use crate::system::{printable, say};

const REDRAW_INTERVAL: Duration = Duration::from_millis(100);
/// For a file or a pipe, which gets a new line each time.
const LINE_INTERVAL: Duration = Duration::from_secs(5);
const NARROW_TERMINAL: usize = 80;
/// For each bot. The table counts them all.
const FORFEITS_SHOWN: u32 = 3;
const ABORTS_SHOWN: u32 = 10;

pub(super) struct Display {
    is_terminal: bool,
    began: Instant,
    finished_before: u32,
    /// When the last line was shown, and whether the tournament was still being played then.
    shown: Option<(Instant, bool)>,
    forfeits: HashMap<String, u32>,
    aborted: u32,
    /// The game that was counted last.
    latest: Option<String>,
}

impl Display {
    pub fn new(progress: &pb::TournamentProgress) -> Self {
        let (is_terminal, finished_before) = (stderr().is_terminal(), progress.games_finished());
        let mut display = Self {
            is_terminal,
            began: Instant::now(),
            finished_before,
            shown: None,
            forfeits: HashMap::new(),
            aborted: 0,
            latest: None,
        };
        display.update(progress);
        display
    }

    pub fn update(&mut self, progress: &pb::TournamentProgress) {
        let interval = if self.is_terminal { REDRAW_INTERVAL } else { LINE_INTERVAL };
        // A pause is not news: there is a short one whenever a bot restarts.
        let is_playing = !matches!(progress.status(), pb::TournamentStatus::Finished | pb::TournamentStatus::Cancelled);
        if self.shown.is_some_and(|(at, was_playing)| was_playing == is_playing && at.elapsed() < interval) {
            return;
        }
        self.shown = Some((Instant::now(), is_playing));
        // A correction takes games away.
        self.finished_before = self.finished_before.min(progress.games_finished());
        let mut line = line(progress, progress.games_finished() - self.finished_before, self.began.elapsed());
        // A line that wraps could not be drawn over.
        let fits = |latest: &&String| !self.is_terminal || line.len() + latest.len() < NARROW_TERMINAL;
        line += self.latest.as_ref().filter(fits).map_or("", String::as_str);
        self.clear();
        let _ = write!(stderr(), "{line}{}", if self.is_terminal { "" } else { "\n" });
    }

    pub fn note_aborted(&mut self, game: &pb::TournamentGame) {
        self.aborted += 1;
        if self.aborted <= ABORTS_SHOWN {
            let last = if self.aborted == ABORTS_SHOWN { " (further ones are not shown)" } else { "" };
            self.note(&format!("{} is aborted: {}{last}", title(game), game.bots.join(", ")));
        }
    }

    pub fn note_result(&mut self, game: &pb::TournamentGame) {
        use pb::OutReason::{Absent, Crashed, IllegalMove, Timeout};
        self.latest = Some(format!("; last: {}", title(game)));
        for (bot, reason) in game.bots.iter().zip(game.out_reasons()) {
            if matches!(reason, Timeout | Absent | Crashed | IllegalMove) {
                let count = *self.forfeits.entry(bot.clone()).and_modify(|count| *count += 1).or_insert(1);
                if count <= FORFEITS_SHOWN {
                    let last = if count == FORFEITS_SHOWN { " (further ones are not shown)" } else { "" };
                    self.note(&format!("{bot} forfeits {}: {}{last}", title(game), reason_name(reason)));
                }
            }
        }
    }

    pub fn note(&mut self, text: &str) {
        self.clear();
        say!("{}", printable(text));
        self.shown = self.shown.filter(|_| !self.is_terminal);
    }

    fn clear(&self) {
        if self.is_terminal {
            let _ = write!(stderr(), "\r\x1b[K");
        }
    }
}

impl Drop for Display {
    fn drop(&mut self) {
        self.clear();
    }
}

fn title(game: &pb::TournamentGame) -> String {
    printable(&format!("game {} ({})", game.number, game.game_id))
}

/// `played` games have taken `elapsed`.
fn line(progress: &pb::TournamentProgress, played: u32, elapsed: Duration) -> String {
    let (finished, total) = (progress.games_finished(), progress.games_total());
    let outlook = match progress.status() {
        pb::TournamentStatus::Paused => ", paused".into(),
        pb::TournamentStatus::Cancelled => ", cancelled".into(),
        pb::TournamentStatus::Running if played > 0 => {
            let seconds = elapsed.as_secs_f64() * f64::from(total.saturating_sub(finished)) / f64::from(played);
            format!(", about {} left", humantime::format_duration(Duration::from_secs(seconds.ceil() as u64)))
        }
        _ => String::new(),
    };
    format!("{finished} of {total} games{outlook}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_time_left_follows_from_the_pace_of_this_run() {
        let status = pb::TournamentStatus::Running.into();
        let progress =
            pb::TournamentProgress { status, games_running: None, games_finished: Some(60), games_total: Some(100) };
        assert_eq!(line(&progress, 10, Duration::from_secs(20)), "60 of 100 games, about 1m 20s left");
        assert_eq!(line(&progress, 0, Duration::from_secs(20)), "60 of 100 games");
    }
}
