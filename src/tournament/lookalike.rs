//! Telling whether two names look the same.

use std::collections::HashMap;
use std::iter::repeat;

use unicode_normalization::UnicodeNormalization;
use unicode_security::general_security_profile::IdentifierType;
use unicode_security::{GeneralSecurityProfile, skeleton};

use super::Entrant;
use crate::engine::text::quote;
use crate::game::InvalidField;

const RIGHT_TO_LEFT_OVERRIDE: char = '\u{202e}';
const END_OF_OVERRIDE: char = '\u{202c}';

/// Two names look alike if they share one of these: their skeletons as UTS #39 defines them, without letter case,
/// invisible characters or the width of spaces. There are several because `I` is the capital of `i` and also looks like
/// `l`, while `i` and `l` do not look alike; and because an unusual blank may be drawn as a space or as nothing.
pub(crate) fn skeletons(name: &str) -> Vec<String> {
    // A dotless i with a dot on it has an i with a second dot as its skeleton.
    let folded =
        |text: &str| skeleton(&text.to_lowercase()).collect::<String>().to_lowercase().replace("i\u{307}", "i");
    let mut skeletons = Vec::new();
    for blank in [" ", ""] {
        let spaced = as_displayed(name).replace(is_unusual_blank, blank);
        let visible: String = spaced.chars().filter(|&letter| !is_invisible(letter)).nfkc().collect();
        let plain = visible.split_whitespace().collect::<Vec<_>>().join(" ");
        skeletons.extend([folded(&plain), folded(&skeleton(&plain).collect::<String>())]);
    }
    skeletons.sort();
    skeletons.dedup();
    skeletons
}

fn as_displayed(name: &str) -> String {
    let Some((before, rest)) = name.split_once(RIGHT_TO_LEFT_OVERRIDE) else { return name.into() };
    let (reversed, after) = rest.split_once(END_OF_OVERRIDE).unwrap_or((rest, ""));
    format!("{before}{}{}", String::from_iter(reversed.chars().rev()), as_displayed(after))
}

/// Hangul's fillers, and the blanks of Braille and of music, are not spaces to Unicode.
fn is_unusual_blank(letter: char) -> bool {
    letter != ' ' && letter.is_whitespace() || "\u{115f}\u{1160}\u{3164}\u{ffa0}\u{2800}\u{1d159}".contains(letter)
}

/// The two ranges are the controls for annotations and for hieroglyphs.
fn is_invisible(letter: char) -> bool {
    letter.identifier_type() == Some(IdentifierType::Default_Ignorable)
        || matches!(letter, '\u{fff9}'..='\u{fffc}' | '\u{13430}'..='\u{13440}')
}

pub(crate) fn is_blank(name: &str) -> bool {
    skeletons(name).iter().all(String::is_empty)
}

/// An organiser names the built-in entrants, and none of them may pass for a registered one.
pub(crate) fn check_built_in_names(entrants: &[Entrant]) -> Result<(), InvalidField> {
    let registered = entrants.iter().filter(|entrant| entrant.level.is_none());
    let taken: HashMap<_, _> = registered.flat_map(|bot| skeletons(&bot.name).into_iter().zip(repeat(bot))).collect();
    for (at, built_in) in entrants.iter().enumerate().filter(|(_, entrant)| entrant.level.is_some()) {
        if let Some(bot) = skeletons(&built_in.name).iter().find_map(|skeleton| taken.get(skeleton)) {
            return Err(InvalidField::new(format!("bots[{at}].name"), format!("looks like {}", quote(&bot.name))));
        }
    }
    Ok(())
}

pub(crate) fn look_alike(one: &str, other: &str) -> bool {
    let others = skeletons(other);
    skeletons(one).iter().any(|skeleton| others.contains(skeleton))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_look_alike_across_case_scripts_widths_and_invisible_characters() {
        for (one, other) in [
            ("ada", "Ada"),
            ("ada", "\u{430}da"),
            ("ada", "a\u{200b}da"),
            ("ada", "ad\u{ad}a\u{fe0f}"),
            ("ada", "\u{202e}ada\u{3164}"),
            ("ada", "ａｄａ"),
            ("ada", "𝐚𝐝𝐚"),
            ("Bob", "\u{412}ob"),
            ("Zoë", "Zoe\u{308}"),
            ("Al", "AI"),
            ("Ida", "ida"),
            ("deep blue", "deep\u{a0} blue\u{2800}"),
            ("alice", "\u{202e}ecila"),
            ("alice", "a\u{202e}cil\u{202c}e"),
            ("alice", "al\u{131}\u{307}ce"),
            ("deep blue", "deep\u{3164}blue"),
            ("ada", "a\u{200a}d\u{fff9}\u{13430}\u{1d159}a"),
            ("robot", "r0b0t"),
        ] {
            assert!(look_alike(one, other) && look_alike(other, one), "{one:?} and {other:?}");
        }
    }

    #[test]
    fn names_that_people_tell_apart_do_not() {
        for (one, other) in
            [("ada", "adam"), ("bot 1", "bot 2"), ("ali", "all"), ("Zoë", "Zoe"), ("李", "季"), ("a b", "ab")]
        {
            assert!(!look_alike(one, other), "{one:?} and {other:?}");
        }
    }
}
