//! How many calls were answered, and how quickly.

use std::fmt;
use std::time::Duration;

#[derive(Default)]
pub(super) struct Calls {
    pub latencies: Vec<Duration>,
    pub time: Duration,
}

/// In milliseconds.
#[derive(serde::Serialize)]
pub(super) struct Percentiles {
    p50: f64,
    p90: f64,
    p99: f64,
    max: f64,
}

impl Calls {
    pub fn per_second(&self) -> f64 {
        self.latencies.len() as f64 / self.time.as_secs_f64()
    }

    /// By nearest rank. `None` without calls.
    pub fn percentiles(&mut self) -> Option<Percentiles> {
        self.latencies.sort_unstable();
        let at = |percent: usize| {
            let rank = (self.latencies.len() * percent).div_ceil(100).checked_sub(1)?;
            Some(self.latencies[rank].as_micros() as f64 / 1000.0)
        };
        Some(Percentiles { p50: at(50)?, p90: at(90)?, p99: at(99)?, max: at(100)? })
    }
}

impl fmt::Display for Percentiles {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { p50, p90, p99, max } = self;
        write!(out, "p50 {p50:.2} ms, p90 {p90:.2} ms, p99 {p99:.2} ms, max {max:.2} ms")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn percentiles_are_by_nearest_rank() {
        let shown = |count| {
            let latencies = (1..=count).rev().map(Duration::from_millis).collect();
            Calls { latencies, time: Duration::ZERO }.percentiles().map(|percentiles| percentiles.to_string())
        };
        assert_eq!(shown(200).unwrap(), "p50 100.00 ms, p90 180.00 ms, p99 198.00 ms, max 200.00 ms");
        assert_eq!(shown(3).unwrap(), "p50 2.00 ms, p90 3.00 ms, p99 3.00 ms, max 3.00 ms");
        assert_eq!(shown(0), None);
    }
}
