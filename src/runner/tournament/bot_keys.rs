//! The keys of a tournament file that say what its bots are: `[[bot]]` and `submissions`.

use std::fmt;
use std::path::PathBuf;

use anyhow::Result;
use serde::de::value::MapAccessDeserializer;
use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::json;

use super::file::Source;
use crate::engine::text::quote;
use crate::engine::{Level, Position};
use crate::game::{Digest, TimeControl, clock_text};
use crate::runner::bot::{Memory, Program, Protocol, Variables, check_variables};
use crate::tournament::Entrant;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct BotKeys {
    name: String,
    level: Option<u32>,
    command: Option<Vec<String>>,
    protocol: Option<String>,
    #[serde(default)]
    remote: bool,
    dir: Option<String>,
    env: Option<Variables>,
    memory: Option<String>,
    version: Option<String>,
    clock: Option<String>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct SubmissionKeys {
    dir: String,
    protocol: Option<String>,
    pub command: Option<Vec<String>>,
    pub build: Option<Vec<String>>,
    #[serde(default)]
    pub env: Variables,
    memory: Option<String>,
}

/// The table, or its `dir` alone.
pub(super) fn submission_keys<'de, D: Deserializer<'de>>(value: D) -> Result<Option<SubmissionKeys>, D::Error> {
    struct Either;
    impl<'de> Visitor<'de> for Either {
        type Value = SubmissionKeys;

        fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
            out.write_str("a folder's name, or a table with dir")
        }

        fn visit_str<E>(self, dir: &str) -> Result<SubmissionKeys, E> {
            Ok(SubmissionKeys { dir: dir.into(), ..SubmissionKeys::default() })
        }

        fn visit_map<A: MapAccess<'de>>(self, table: A) -> Result<SubmissionKeys, A::Error> {
            SubmissionKeys::deserialize(MapAccessDeserializer::new(table))
        }
    }
    value.deserialize_any(Either).map(Some)
}

/// How a program is run, wherever it is.
#[derive(Clone)]
pub(super) struct Hosting {
    protocol: Protocol,
    variables: Variables,
    memory: Option<Memory>,
}

impl Hosting {
    pub fn program(&self, words: &[String], folder: &std::path::Path) -> Result<Program, String> {
        Program::find(words.into(), self.protocol, folder)?
            .with_variables(self.variables.clone())
            .with_memory(self.memory)
    }
}

/// A `[[bot]]`.
pub(super) struct Listed {
    pub entrant: Entrant,
    pub command: Option<ListedCommand>,
}

pub(super) struct ListedCommand {
    pub words: Vec<String>,
    pub dir: Option<PathBuf>,
    pub hosting: Hosting,
    /// The default that release 57a433b gave it, if that was another. A tournament that has it keeps it.
    pub former_version: Option<String>,
}

pub(super) struct Submissions {
    pub folder: PathBuf,
    pub keys: SubmissionKeys,
    pub hosting: Hosting,
}

/// The server gets only this of a command: enough to notice a change, and nothing that it could run.
pub(super) fn checksum(of: serde_json::Value) -> String {
    String::from(Digest::of(&of.to_string()))[..12].into()
}

/// A path counts by its last part, so that moving a bot does not make it another.
fn default_version(words: &[String], Hosting { protocol, variables, .. }: &Hosting) -> String {
    fn without_folders(word: &str) -> &str {
        let is_path = word.starts_with(['/', '.']) || !word.contains(char::is_whitespace);
        let is_path = is_path && !word.contains('=') && word.contains(char::is_alphabetic);
        if is_path { word.trim_end_matches('/').rsplit(['/', '\\']).next().unwrap_or(word) } else { word }
    }
    let words: Vec<_> = words.iter().map(|word| without_folders(word)).collect();
    let values: Vec<_> = variables.keys().zip(variables.values().map(|word| without_folders(word))).collect();
    checksum(if values.is_empty() { json!([protocol.name(), words]) } else { json!([protocol.name(), words, values]) })
}

/// What a table's keys are read against.
pub(super) struct Defaults<'a> {
    pub start: &'a Position,
    pub lag_ms: u32,
    pub memory: Option<Memory>,
}

impl Source {
    pub fn memory(&self, key: &str, text: &Option<String>) -> Result<Option<Memory>> {
        text.as_deref().map(str::parse).transpose().map_err(|problem: String| self.refuse(key, problem))
    }

    fn hosting(
        &self,
        table: &str,
        protocol: &Option<String>,
        variables: Variables,
        memory: &Option<String>,
        defaults: &Defaults,
    ) -> Result<Hosting> {
        let refuse = |key: &str, problem: String| self.refuse(&format!("{table}.{key}"), problem);
        let protocol = match protocol {
            Some(name) => Protocol::named(name.trim())
                .ok_or_else(|| refuse("protocol", format!("must be lines or contest, not {}", quote(name))))?,
            None => Protocol::default(),
        };
        if !protocol.suits(defaults.start) {
            return Err(refuse("protocol", "contest is only for two players on a grid without holes".into()));
        }
        check_variables(&variables).map_err(|problem| refuse("env", problem))?;
        Ok(Hosting {
            protocol,
            variables,
            memory: self.memory(&format!("{table}.memory"), memory)?.or(defaults.memory),
        })
    }

    pub fn submissions(&self, keys: &SubmissionKeys, defaults: &Defaults) -> Result<Submissions> {
        let hosting = self.hosting("submissions", &keys.protocol, keys.env.clone(), &keys.memory, defaults)?;
        for (key, words) in [("submissions.command", &keys.command), ("submissions.build", &keys.build)] {
            if words.as_ref().is_some_and(Vec::is_empty) {
                return Err(self.refuse(key, "is empty"));
            }
        }
        Ok(Submissions { folder: self.folder().join(&keys.dir), keys: keys.clone(), hosting })
    }

    pub fn bot(&self, at: usize, bot: &BotKeys, defaults: &Defaults) -> Result<Listed> {
        let table = format!("bot[{at}]");
        let refuse = |key: &str, problem: String| self.refuse(&format!("{table}.{key}"), problem);
        if [bot.level.is_some(), bot.command.is_some(), bot.remote].iter().filter(|&&given| given).count() != 1 {
            let problem = format!("{} needs exactly one of level, command and remote = true", quote(&bot.name));
            return Err(refuse("name", problem));
        }
        let level = bot.level.map(Level::try_from).transpose().map_err(|error| refuse("level", error.to_string()))?;
        let version = bot.version.as_deref().map(str::trim);
        if version.is_some() && level.is_some() {
            return Err(refuse("version", "is not for a built-in bot".into()));
        } else if version == Some("") {
            return Err(refuse("version", "is empty".into()));
        }
        let clock = |text: &String| {
            let clock = TimeControl { lag_ms: defaults.lag_ms, ..clock_text::clock(text)? };
            clock.checked().map_err(|_| "has times of 30 days at most".to_owned())
        };
        let clock = bot.clock.as_ref().map(clock).transpose().map_err(|problem| refuse("clock", problem))?;
        let mut entrant =
            Entrant { name: bot.name.trim().into(), level, version: version.unwrap_or_default().into(), clock };
        let Some(words) = &bot.command else {
            let given = [bot.protocol.is_some(), bot.dir.is_some(), bot.env.is_some(), bot.memory.is_some()];
            return match ["protocol", "dir", "env", "memory"].into_iter().zip(given).find(|(_, is_given)| *is_given) {
                Some((key, _)) => Err(refuse(key, "is only for a bot with a command".into())),
                None => Ok(Listed { entrant, command: None }),
            };
        };
        let hosting =
            self.hosting(&table, &bot.protocol, bot.env.clone().unwrap_or_default(), &bot.memory, defaults)?;
        let mut former_version = None;
        if version.is_none() {
            entrant.version = default_version(words, &hosting);
            let former = checksum(json!([hosting.protocol.name(), words]));
            former_version = Some(former).filter(|former| *former != entrant.version && hosting.variables.is_empty());
        }
        let dir = bot.dir.as_ref().map(|dir| self.folder().join(dir));
        Ok(Listed { entrant, command: Some(ListedCommand { words: words.clone(), dir, hosting, former_version }) })
    }
}
