//! Taking a URL apart. No error repeats a value, which may be a piece of a password.

use anyhow::{Context, Result, ensure};
use percent_encoding::percent_decode_str;

use super::parameters::is_known;

/// A parameter's name and value. A password need not be UTF-8.
pub(super) type Pair = (String, Vec<u8>);

/// Gives every part of the URL under its parameter's name. Of two with the same name, the later one counts.
pub(super) fn parse(text: &str) -> Result<Vec<Pair>> {
    let rest = ["postgres://", "postgresql://"].iter().find_map(|scheme| text.strip_prefix(scheme));
    let rest = rest.context("it must begin with postgres://")?;
    let (credentials, rest) = split_credentials(rest);
    // Otherwise a part of the password would be taken for a host or an option, and be printed as one.
    ensure!(!credentials.contains(['@', '/', '?']), "write @, / and ? in a name or password as %40, %2F and %3F");
    let (user, password) = split(credentials, ':');
    let (rest, query) = split(rest, '?');
    let (authority, database) = split(rest, '/');
    let (hosts, ports): (Vec<_>, Vec<_>) = authority.split(',').map(host_and_port).collect::<Result<_>>()?;
    let (hosts, ports) = (hosts.join(","), ports.join(","));

    let parts = [("user", user), ("password", password), ("dbname", database), ("host", &hosts), ("port", &ports)];
    // For now an empty port stays, to keep each port beside its host.
    let parts = parts.into_iter().filter(|&(name, value)| !value.is_empty() || name == "port" && !hosts.is_empty());
    let mut pairs: Vec<Pair> = parts.map(|(name, value)| (name.into(), percent_decode_str(value).collect())).collect();
    for parameter in query.split('&').filter(|parameter| !parameter.is_empty()) {
        let pair = parameter.split_once('=').context("write each parameter as NAME=VALUE, and & in a value as %26")?;
        pairs.push((percent_decode_str(pair.0).decode_utf8_lossy().into(), percent_decode_str(pair.1).collect()));
    }
    join_repeated_hosts(&mut pairs);
    pairs.retain(|(name, value)| name != "port" || !value.is_empty());
    Ok(pairs)
}

/// An @ in the query is a part of a value. But a ? that no parameter follows may be a part of the password.
fn split_credentials(text: &str) -> (&str, &str) {
    let (front, query) = split(text, '?');
    let has_query = query.split_once('=').is_some_and(|(name, _)| is_known(name));
    let at = if has_query { front } else { text }.rfind('@');
    at.map_or(("", text), |at| (&text[..at], &text[at + 1..]))
}

fn split(text: &str, separator: char) -> (&str, &str) {
    text.split_once(separator).unwrap_or((text, ""))
}

fn host_and_port(text: &str) -> Result<(&str, &str)> {
    let Some(bracketed) = text.strip_prefix('[') else { return Ok(split(text, ':')) };
    let parts = bracketed.split_once("]:").or_else(|| Some((bracketed.strip_suffix(']')?, "")));
    parts.context("write an IPv6 host as [ADDRESS] or [ADDRESS]:PORT")
}

/// libpq keeps only the last `host`, but URLs that are in use rely on our trying them all.
fn join_repeated_hosts(pairs: &mut Vec<Pair>) {
    let values = |wanted| pairs.iter().filter(|(name, _)| name == wanted).map(|(_, value)| value.clone()).collect();
    let names = ["host", "port", "hostaddr"];
    let lists: [Vec<Vec<u8>>; 3] = names.map(values);
    let [hosts, ports, addresses] =
        lists.each_ref().map(|list| list.iter().flat_map(|value| value.split(|&byte| byte == b',')).count());
    if lists[0].len() > 1 && (ports <= 1 || ports == hosts) && (addresses == 0 || addresses == hosts) {
        let given = names.into_iter().zip(lists).filter(|(_, list)| !list.is_empty());
        pairs.extend(given.map(|(name, list)| (name.into(), list.join(&b','))));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_at_sign_in_the_query_belongs_to_its_value() {
        for front in ["ada:pw@db/games", "db/games", "ada@db", ""] {
            let mut expected = parse(&format!("postgres://{front}?ssl=true")).unwrap();
            expected.push(("application_name".into(), "me@host".into()));
            assert_eq!(parse(&format!("postgres://{front}?ssl=true&application_name=me@host")).unwrap(), expected);
        }
    }

    #[test]
    fn a_password_is_not_taken_for_a_query() {
        for password in ["a?b", "1/a?b=c", "a@b?c=d"] {
            let refusal = parse(&format!("postgres://ada:{password}@db/games?port=1")).unwrap_err();
            assert!(refusal.to_string().contains("%3F"), "{password}");
        }
    }
}
