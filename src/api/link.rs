//! Naming a game or an open seat: by its id or code, or by the browser's link, which also names the server.

const MAX_ID_CHARS: usize = 64;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Reference {
    pub server: Option<String>,
    /// A game's id or a join code.
    pub name: String,
}

pub(crate) fn game(text: &str) -> Result<Reference, String> {
    let Reference { server, name } = read(text, "games").ok_or("a game's link is http://HOST:PORT/#/games/ID")?;
    if !is_game_id(&name) {
        return Err("a game's id is letters and digits, as `chain-reaction games list` shows".into());
    }
    Ok(Reference { server, name: name.to_ascii_lowercase() })
}

pub(crate) fn invitation(text: &str) -> Result<Reference, String> {
    read(text, "join").ok_or_else(|| "an invitation is a join code, or http://HOST:PORT/#/join/CODE".into())
}

pub(crate) fn to_game(server: &str, id: &str) -> String {
    format!("{}/#/games/{id}", origin(server))
}

pub(crate) fn to_invitation(server: &str, code: &str) -> String {
    format!("{}/#/join/{code}", origin(server))
}

/// Such an id is safe to print, and to name a file after.
pub(crate) fn is_game_id(text: &str) -> bool {
    (1..=MAX_ID_CHARS).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_alphanumeric())
}

/// An address with its scheme.
pub(crate) fn origin(server: &str) -> String {
    format!("{}{}", if server.contains("://") { "" } else { "http://" }, server.trim_end_matches('/'))
}

fn read(text: &str, page: &str) -> Option<Reference> {
    // Mail and chat programs put links in angle brackets.
    let text = text.trim().trim_matches(['<', '>']);
    if !text.contains('/') {
        return Some(Reference { server: None, name: text.into() });
    }
    let (site, fragment) = text.split_once("#/")?;
    let site: http::Uri = site.parse().ok()?;
    let scheme = site.scheme_str().filter(|scheme| matches!(*scheme, "http" | "https"))?;
    let name = fragment.strip_prefix(page)?.strip_prefix('/')?.split(['?', '/']).next()?;
    let server = Some(format!("{scheme}://{}", site.authority()?));
    (!name.is_empty()).then(|| Reference { server, name: name.into() })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_link_names_its_server() {
        let on = |server: &str, name: &str| Ok(Reference { server: Some(server.into()), name: name.into() });

        assert_eq!(game(" <https://[::1]:8/#/games/AB12/> "), on("https://[::1]:8", "ab12"));
        assert_eq!(invitation("http://host/?from=chat#/join/7GQ2-M4XA?game=x"), on("http://host", "7GQ2-M4XA"));
        assert_eq!(invitation(&to_invitation("host:1", "7GQ2")), on("http://host:1", "7GQ2"));
        assert_eq!(invitation("7gq2 m4xa"), Ok(Reference { server: None, name: "7gq2 m4xa".into() }));
    }

    #[test]
    fn anything_else_is_refused() {
        for text in
            ["", "..", "../x", "http://host", "http://host/#/join/A", "ftp://host/#/games/a", "http://h/#/games/"]
        {
            assert!(game(text).is_err(), "{text}");
        }
    }
}
