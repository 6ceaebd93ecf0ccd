//! Moments as people type them, and as reports print them.

use std::time::SystemTime;

use jiff::civil::{Date, Time};
use jiff::{Timestamp, ZonedDateTime};

use crate::engine::text::quote;

/// In UTC, to the second.
pub(super) fn spell(time: Option<prost_types::Timestamp>) -> Option<String> {
    Timestamp::from_second(time?.seconds).ok().map(|time| time.to_string())
}

/// A time without an offset is on this machine's clock.
pub(crate) fn moment(text: &str) -> Result<SystemTime, String> {
    read(text, &ZonedDateTime::now())
        .filter(|time| time.as_second() >= 0)
        .and_then(|time| time.try_into().ok())
        .ok_or_else(|| {
            let forms = "14:30, \"yesterday 2:30pm\", \"2026-03-01 14:30\", 2026-03-01T14:30:00Z or \"20m ago\"";
            format!("needs a time such as {forms}, not {}", quote(text.trim()))
        })
}

fn read(text: &str, now: &ZonedDateTime) -> Option<Timestamp> {
    if let Ok(exact) = text.trim().parse() {
        return Some(exact);
    }
    let text = text.trim().to_lowercase();
    if text == "now" {
        return Some(now.timestamp());
    } else if let Some(time) = text.strip_suffix("ago") {
        return now.timestamp().checked_sub(humantime::parse_duration(time.trim()).ok()?).ok();
    }
    let (date, rest) = if let Some(rest) = text.strip_prefix("yesterday") {
        (now.date().yesterday().ok()?, rest)
    } else if let Some(rest) = text.strip_prefix("today") {
        (now.date(), rest)
    } else if let Some((date, rest)) = text.split_at_checked("2026-03-01".len()).filter(|(date, _)| date.contains('-'))
    {
        (date.parse::<Date>().ok()?, rest.strip_prefix('t').unwrap_or(rest))
    } else {
        (now.date(), Some(&*text).filter(|text| !text.is_empty())?)
    };
    let time = if rest.is_empty() { Time::midnight() } else { time_of_day(rest.trim())? };
    Some(date.to_datetime(time).to_zoned_datetime(now.time_zone().clone()).ok()?.timestamp())
}

/// A number alone is refused: it may be an hour, or minutes ago, or a game.
fn time_of_day(text: &str) -> Option<Time> {
    let half = [("am", 0), ("pm", 12)].into_iter().find_map(|(word, hours)| Some((text.strip_suffix(word)?, hours)));
    let parts = half.map_or(text, |(digits, _)| digits).trim().split(':');
    let parts: Vec<i8> = parts.map(|part| part.parse().ok()).collect::<Option<_>>()?;
    let hour = match (half, parts.len()) {
        (Some((_, hours)), 1..=3) if (1..=12).contains(&parts[0]) => parts[0] % 12 + hours,
        (None, 2..=3) => parts[0],
        _ => return None,
    };
    let part = |at: usize| parts.get(at).copied().unwrap_or(0);
    Time::new(hour, part(1), part(2), 0).ok()
}

#[cfg(test)]
mod tests {
    use jiff::tz::TimeZone;

    use super::*;

    #[test]
    fn moments_are_read_on_the_local_clock_unless_they_have_an_offset() {
        // The morning after the clocks went forward.
        let zone = TimeZone::posix("CET-1CEST,M3.5.0,M10.5.0/3").unwrap();
        let now = "2026-03-29T10:00:00Z".parse::<Timestamp>().unwrap().to_zoned_datetime(zone);
        for (typed, meant) in [
            (" Now ", "2026-03-29T10:00:00Z"),
            ("1h 20min ago", "2026-03-29T08:40:00Z"),
            ("9:05", "2026-03-29T07:05:00Z"),
            ("today 12am", "2026-03-28T23:00:00Z"),
            ("Yesterday 2:30 PM", "2026-03-28T13:30:00Z"),
            ("2026-03-01", "2026-02-28T23:00:00Z"),
            ("2026-03-01 14:30", "2026-03-01T13:30:00Z"),
            ("2026-03-01T14:30:05", "2026-03-01T13:30:05Z"),
            ("2026-03-01T14:30:05Z", "2026-03-01T14:30:05Z"),
            ("2026-03-01 14:30-05:00", "2026-03-01T19:30:00Z"),
        ] {
            assert_eq!(read(typed, &now).map(|time| time.to_string()).as_deref(), Some(meant), "{typed}");
        }
        for typed in ["", "14", "20m", "24:00", "13pm", "1:2:3:4", "01/03/2026", "2026-02-30", "ago", "99999years ago"]
        {
            assert_eq!(read(typed, &now), None, "{typed}");
        }
    }
}
