//! Errors repeat the argument that they are about, and that may be a database's URL in the wrong place.

use clap::error::{ContextKind, ContextValue};

pub(super) fn hide_in_usage(mut error: clap::Error) -> clap::Error {
    for kind in [ContextKind::InvalidArg, ContextKind::InvalidSubcommand, ContextKind::InvalidValue] {
        if let Some(ContextValue::String(text)) = error.get(kind)
            && let Some((start, rest)) = text.split_once("://")
            // A space in the password cuts a URL short of its @.
            && (start.contains("postgres") || password_start(rest).is_some())
        {
            error.insert(kind, ContextValue::String(format!("{start}://...")));
        }
    }
    error
}

pub(super) fn hide_in_failure(error: &anyhow::Error) -> String {
    let mut message = format!("{error:#}");
    for argument in std::env::args_os() {
        if let Some((_, rest)) = argument.to_string_lossy().split_once("://")
            && let Some(start) = password_start(rest)
        {
            // A message may cut the argument short.
            for shown in (start + 1..=rest.len()).rev().filter_map(|end| rest.get(..end)) {
                message = message.replace(&format!("://{shown}"), "://...");
            }
        }
    }
    message
}

fn password_start(after_scheme: &str) -> Option<usize> {
    let after_user = after_scheme.rsplit_once('@').and_then(|(credentials, _)| credentials.find(':'));
    after_user.or_else(|| after_scheme.find("password"))
}
