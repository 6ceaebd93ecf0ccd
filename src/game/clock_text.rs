//! Times and clocks as people type them.

use crate::engine::text::quote;
use crate::game::TimeControl;

/// A number alone is refused: some would mean minutes by it, and some seconds.
pub(crate) fn milliseconds(text: &str) -> Result<u32, String> {
    let time = humantime::parse_duration(text.trim().to_lowercase().as_str()).ok();
    let time = time
        .filter(|time| time.subsec_nanos().is_multiple_of(1_000_000))
        .and_then(|time| time.as_millis().try_into().ok());
    time.ok_or_else(|| {
        format!("needs a time with its unit, such as \"500ms\", \"20s\" or \"5m\", not {}", quote(text.trim()))
    })
}

/// "20s+500ms", "5m" or "500ms/move".
pub(crate) fn clock(text: &str) -> Result<TimeControl, String> {
    let none = TimeControl { initial_ms: 0, increment_ms: 0, move_ms: 0, lag_ms: TimeControl::DEFAULT_LAG_MS };
    let control = match (text.split_once('/'), text.split_once('+')) {
        (Some((time, per)), _) if per.trim().eq_ignore_ascii_case("move") => {
            TimeControl { move_ms: milliseconds(time)?, ..none }
        }
        (_, Some((initial, increment))) => {
            TimeControl { initial_ms: milliseconds(initial)?, increment_ms: milliseconds(increment)?, ..none }
        }
        _ => TimeControl { initial_ms: milliseconds(text)?, ..none },
    };
    if control.initial_ms + control.move_ms == 0 { Err("needs some time to start with".into()) } else { Ok(control) }
}

pub(crate) fn spell_milliseconds(ms: u32) -> String {
    humantime::format_duration(std::time::Duration::from_millis(ms.into())).to_string()
}

pub(crate) fn spell_clock(control: TimeControl) -> String {
    match control {
        TimeControl { move_ms: 1.., .. } => format!("{}/move", spell_milliseconds(control.move_ms)),
        _ => format!("{}+{}", spell_milliseconds(control.initial_ms), spell_milliseconds(control.increment_ms)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn clocks_are_read_as_people_type_them() {
        for (typed, read) in [
            ("20s+500ms", "20s+500ms"),
            (" 20 S + 0.5s ", "20s+500ms"),
            ("5M", "5m+0s"),
            ("1min 30sec+0", "1m 30s+0s"),
            ("250ms / Move", "250ms/move"),
        ] {
            assert_eq!(clock(typed).map(spell_clock).as_deref(), Ok(read));
        }
        for typed in ["", "5+3", "0s+1s", "-1s", "1s+1s+1s", "1s/game", "1us", "1000years"] {
            assert!(clock(typed).is_err(), "{typed}");
        }
    }
}
