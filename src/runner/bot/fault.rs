//! The ways in which a bot's program can fail.

use std::process::ExitStatus;

use super::watchdog::Overrun;
use crate::engine::IllegalMove;

/// For each answer.
pub(super) const MAX_OUTPUT_BYTES: u64 = 1 << 20;

/// Each reads on from "the bot".
#[derive(Debug, thiserror::Error)]
pub(crate) enum Fault {
    #[error("could not be started: {0}")]
    CannotStart(std::io::Error),
    #[error("ended without answering ({0})")]
    Exited(ExitStatus),
    #[error(transparent)]
    Overrun(Overrun),
    #[error("closed its output without answering")]
    ClosedOutput,
    #[error("did not answer \"chainreaction 1\" with \"ready\" in time")]
    NotReady,
    #[error("did not answer within {0} ms, in a game without a clock")]
    TooSlow(u32),
    #[error("speaks the contest protocol, which is only for two players on a grid without holes")]
    UnfitGame,
    #[error("wrote {MAX_OUTPUT_BYTES} bytes without answering")]
    Flood,
    #[error("answered {0}, which is not a row and a column, such as \"0 3\"")]
    Unreadable(String),
    #[error("chose an illegal move: {0}")]
    Illegal(#[from] IllegalMove),
}

impl Fault {
    pub(super) fn is_bad_answer(&self) -> bool {
        matches!(self, Self::Flood | Self::Unreadable(_) | Self::Illegal(_))
    }

    /// A script that cannot start a child may end with any status, or leave a gap in its answer.
    pub(super) fn may_come_of_shortage(&self) -> bool {
        matches!(self, Self::Exited(_) | Self::ClosedOutput | Self::Unreadable(_))
    }

    /// It ended on a signal that asks a program to stop.
    pub(super) fn was_stopped(&self) -> bool {
        #[cfg(unix)]
        if let Self::Exited(status) = self {
            use rustix::process::Signal;
            let signal = std::os::unix::process::ExitStatusExt::signal(status);
            return [Signal::TERM, Signal::INT, Signal::HUP].iter().any(|stop| signal == Some(stop.as_raw()));
        }
        false
    }
}
