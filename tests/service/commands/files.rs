//! Reading the tournament file and its openings.

use std::os::unix::fs::PermissionsExt;

use super::*;

const CHECK: [&str; 3] = ["tournament", "check", "t.toml"];

#[tokio::test]
async fn a_file_reads_the_same_however_it_was_saved() {
    let plain = file(
        "format = 'round-robin'\nclock = '20s+500ms'\nopenings = 'o.txt'",
        &[("Zoë 猫", "command = ['sh', 'contest.sh']\nprotocol = 'contest'")],
    );
    let folder = Folder::with(&plain);
    folder.write("o.txt", "0,0 2,2\n1,1\n");
    let read = folder.succeeds(&CHECK).await;
    assert!(
        read.contains("clock: 20s+500ms\n") && read.contains("openings: 2 ") && read.contains("bot \"Zoë 猫\""),
        "{read}"
    );

    folder.write("o.txt", "\u{feff}# two\r\n\r\n(0, 0) (2, 2) \r\n1,1");
    let shouted = plain
        .replace("round-robin", "Round Robin")
        .replace("'contest'", "'CONTEST'")
        .replace("3x3", "3X3")
        .replace("20s", "20S ");
    let utf16: Vec<_> = format!("\u{feff}{plain}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for saved in [
        format!("\u{feff}{}", plain.replace('\n', "\r\n\r\n")).into(),
        plain.replace('\n', "\r").into(),
        shouted.into(),
        utf16,
    ] {
        folder.write("t.toml", saved);
        assert_eq!(folder.succeeds(&CHECK).await, read);
    }
}

#[tokio::test]
async fn a_mistake_is_refused_with_its_line_before_anything_is_played() {
    let with = |settings| file(settings, &[("b", "level = 1")]);
    let bot = |name, keys| file("", &[(name, keys)]);
    for (text, problem) in [
        (with("gmaes = 2"), "t.toml, line 2: unknown key `gmaes`"),
        (with("games = 0"), "line 2: games must be at least 1"),
        (with("games = '6'"), "line 2: invalid type: string \"6\", expected a whole number"),
        (with("format = 'league'"), "line 2: format must be one of round-robin, gauntlet"),
        (with("clock = '5+3'"), "line 2: clock needs a time with its unit"),
        (with("players = 17"), "line 2: players cannot be used"),
        (with("rounds = 3"), "line 2: rounds is only for a Swiss"),
        (with("games = 2\n[sprt]\nelo0 = 5\nelo1 = 0"), "line 5: elo1 must be above elo0"),
        (with("openings = 'nowhere.txt'"), "line 2: openings cannot be used"),
        (with("openings = 'o.txt'"), "o.txt, line 3: the opening is illegal at move 2"),
        (file("", &[]), "[[bot]] entries must be 2 to 256"),
        (bot("House", "level = 2"), "line 7: name \"House\" is given twice"),
        (bot("b", "levle = 2"), "line 8: unknown key `levle`"),
        (bot("b", "level = 11"), "line 8: level must be 1 to 10"),
        (bot("b", ""), "line 7: name \"b\" needs exactly one of"),
        (bot("b", "command = ['no-such-program']"), "line 8: command of \"b\" cannot be run: there is no program"),
        (bot("b", "command = ['sh', 'missing.sh']"), "there is no file \"missing.sh\""),
        (bot("b", "command = ['./lines.sh']"), "is not executable"),
        (bot("b", "command = ['./crlf']"), "the #! line of \"./crlf\" ends in CRLF"),
        (with("name = “cup”"), "curly quotes"),
        (bot("b", "command = 'sh lines.sh'"), "line 8: invalid type: string \"sh lines.sh\", expected a list"),
        (bot("b", "command = ['sh']\nprotocol = 'uci'"), "line 9: protocol must be lines or contest"),
    ] {
        let folder = Folder::with(text);
        folder.write("o.txt", "0,0 1,1\n\n0,0 0,0\n");
        folder.write("crlf", "#!/bin/sh\r\necho ready\r\n");
        fs::set_permissions(folder.path("crlf"), fs::Permissions::from_mode(0o755)).unwrap();
        folder.start_tournament(&[]).fails_with(problem).await;
        assert!(!folder.path("t.db").exists());
    }
    Folder::with(b"games = 2\nname = 'Zo\xeb'").start(&CHECK).fails_with("line 2: this is not UTF-8").await;
}

#[tokio::test]
async fn listed_openings_are_played_from_both_sides() {
    let folder = Folder::with(file("games = 4\nopenings = 'o.txt'", &[("b", "level = 1")]));
    folder.write("o.txt", "0,1 2,2\n1,1 1,0\n");
    folder.results(&["--records", "records"]).await;

    for (game, first, opening) in
        [(1, "house", "1. 0,1\n2. 2,2"), (2, "b", "1. 0,1\n2. 2,2"), (4, "b", "1. 1,1\n2. 1,0")]
    {
        let record = folder.read(&format!("records/{}", folder.list("records")[game - 1]));
        assert!(record.contains(&format!("name A \"{first}\"")) && record.contains(opening), "{record}");
    }
}
