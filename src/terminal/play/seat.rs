//! Who plays for a player, as `--seat` says it.

use std::str::FromStr;

use crate::api::pb;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Occupant {
    Human,
    /// Without a level of its own, it has that of `--level`.
    Engine(Option<u32>),
    Open,
    /// The registered bot of the seat's name.
    Bot,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Seat {
    pub occupant: Occupant,
    pub name: String,
}

impl Seat {
    pub fn unnamed(occupant: Occupant) -> Self {
        Self { occupant, name: String::new() }
    }

    pub fn message(self, usual_level: u32) -> pb::Seat {
        let (kind, level) = match self.occupant {
            Occupant::Human => (pb::SeatKind::Host, 0),
            Occupant::Engine(level) => (pb::SeatKind::Engine, level.unwrap_or(usual_level)),
            Occupant::Open => (pb::SeatKind::Open, 0),
            Occupant::Bot => (pb::SeatKind::Bot, 0),
        };
        pb::Seat { name: self.name, kind: kind.into(), level, ..Default::default() }
    }
}

impl FromStr for Seat {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (kind, rest) = first_field(text);
        let (occupant, name) = match (kind.to_lowercase().as_str(), first_field(rest)) {
            ("human", _) => (Occupant::Human, rest),
            ("open", _) => (Occupant::Open, rest),
            ("bot", _) if !rest.is_empty() => (Occupant::Bot, rest),
            ("engine", ("", name)) => (Occupant::Engine(None), name),
            ("engine", (number, name)) => (Occupant::Engine(Some(level(number)?)), name),
            _ => {
                return Err(
                    "a seat is human[:NAME], engine[:LEVEL[:NAME]], open[:NAME] or bot:NAME; give --seat once for each",
                );
            }
        };
        Ok(Self { occupant, name: name.into() })
    }
}

pub(crate) fn level(text: &str) -> Result<u32, &'static str> {
    text.parse().ok().filter(|level| (1..=10).contains(level)).ok_or("the engine's level is 1 to 10")
}

fn first_field(text: &str) -> (&str, &str) {
    let (first, rest) = text.split_once(':').unwrap_or((text, ""));
    (first.trim(), rest.trim())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_seat_is_a_kind_with_a_level_and_a_name() {
        for (text, occupant, name) in [
            ("Human", Occupant::Human, ""),
            ("human: Ada: the first", Occupant::Human, "Ada: the first"),
            ("open:7", Occupant::Open, "7"),
            ("bot: ada", Occupant::Bot, "ada"),
            ("engine", Occupant::Engine(None), ""),
            ("engine:10:Hal", Occupant::Engine(Some(10)), "Hal"),
        ] {
            assert_eq!(text.parse(), Ok(Seat { occupant, name: name.into() }));
        }
        for text in ["", "Ada", "human,open", "bot", "engine:0", "engine:11", "engine:Hal"] {
            assert!(text.parse::<Seat>().is_err(), "{text}");
        }
    }
}
