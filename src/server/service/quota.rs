//! Limits on what all callers have together, such as unfinished games.

use std::fmt;

use super::{Error, Result, Service};

#[derive(Clone, Copy, Debug)]
pub(crate) enum Quota {
    LiveGames,
    Bots,
    Tournaments,
}

#[derive(Debug)]
pub(crate) struct QuotaExceeded {
    pub quota: Quota,
    pub limit: u32,
    /// How many the caller has, if it is their share that is used up and not the whole.
    own: Option<i64>,
}

impl fmt::Display for QuotaExceeded {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (what, advice) = match self.quota {
            Quota::LiveGames => ("games are unfinished", "finish or delete some, or wait"),
            Quota::Bots => ("bots are on the ladder", "use a name that you have, or ask the operator"),
            Quota::Tournaments => ("tournaments are being played", "pause one, or wait"),
        };
        match self.own {
            None => write!(f, "{} {what}, which is the most: {advice}", self.limit),
            Some(own) => write!(f, "{own} of your {what}, which is your share of {}: {advice}", self.limit),
        }
    }
}

impl Service {
    /// Whether a caller who has `own` of the `total` may have one more. On a shared server they may only while they have
    /// fewer than are still free. So one caller can take half, the next a quarter, and there is room for whoever comes.
    pub(super) fn check_quota(&self, quota: Quota, total: i64, own: i64) -> Result<()> {
        let limit = match quota {
            Quota::LiveGames => self.config.games.max_live,
            Quota::Bots => self.config.max_bots,
            Quota::Tournaments => self.config.max_tournaments,
        };
        let free = i64::from(limit) - total;
        if free > 0 && (own < free || !self.config.is_shared) {
            return Ok(());
        }
        Err(Error::QuotaExceeded(QuotaExceeded { quota, limit, own: (free > 0).then_some(own) }))
    }
}
