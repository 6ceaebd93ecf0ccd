//! The files and the commands of docs/contest.md, in its order.

#![cfg(target_os = "linux")]

use std::path::Path;

use super::*;

const GUIDE: &str = include_str!("../../../docs/contest.md");

/// Signs its stderr. With `STUCK`, it never moves on the contest's clock, which is longer than the check's.
const STUDENT: &str = r#"
while read -r word row col rest; do
  case $word in
    chainreaction) echo ready ;;
    legal) move="move $row $col" ;;
    clock) left=$row ;;
    go) echo "secret of $NAME" >&2; [ -n "$STUCK" ] && [ "$left" -gt 10000 ] || echo "$move" ;;
  esac
done"#;

fn blocks(language: &str) -> impl Iterator<Item = &'static str> {
    GUIDE.split("```").filter_map(move |block| block.strip_prefix(language)?.strip_prefix('\n'))
}

#[tokio::test]
async fn the_guide_leads_from_submissions_to_published_results() {
    let folder = Folder::with("");
    for (path, settings) in [
        ("handins/ada", "NAME=ada"),
        ("handins/bob", "NAME=bob"),
        ("handins/cat", "NAME=cat"),
        ("handins/dan", "NAME=dan STUCK=yes"),
        ("handins/eve", "exit 1"),
        ("late/bob", "NAME='bob again'"),
    ] {
        folder.write(&format!("{path}/run.sh"), format!("{settings}{STUDENT}"));
    }
    blocks("toml").for_each(|file| folder.write(&format!("{}.toml", file.split('"').nth(1).unwrap()), file));
    let programs = Path::new(env!("CARGO_BIN_EXE_chain-reaction")).parent().unwrap().display();
    let path = format!("{programs}:{}", std::env::var("PATH").unwrap());
    let start = |line: &str| {
        folder.spawn(
            Command::new("sh").args(["-c", &format!("exec {line}").replace("exec rm", "rm")]),
            &[("PATH", &path)],
        )
    };
    let mut lines = blocks("sh").flat_map(str::lines).map(start);

    assert!(lines.next().unwrap().succeeds().await.contains("eve is left out"));
    let first_terminal = lines.next().unwrap();
    eventually(async || folder.read("heats.logs/4-dan.log").contains("secret").then_some(())).await;
    assert!(lines.next().unwrap().succeeds().await.contains("dan withdrawn"));
    assert!(first_terminal.succeeds().await.starts_with("heats: 6 games\n"));
    let mut told = String::new();
    for line in lines {
        let ended = line.end().await;
        assert!(ended.is_success, "{ended:?}");
        told += &ended.stderr;
    }

    assert!(told.contains("bob is replaced"), "{told}");
    let heats: Value = serde_json::from_str(&folder.read("heats.json")).unwrap();
    assert_eq!(column(&heats["corrections"], "kind"), json!(["withdrawal", "replay", "replay", "replacement"]));
    assert_eq!(["ada", "bob", "cat", "dan"].map(|name| tally(&heats, name)), [(4, 0), (4, 0), (4, 0), (0, 0)]);
    assert_eq!([&row(&heats, "dan")["withdrawn"], &row(&heats, "dan")["disqualified"]], [true, false]);
    let page = folder.read("site/heats.html");
    for reason in column(&heats["corrections"], "reason").as_array().unwrap() {
        assert!(GUIDE.contains(&format!("--reason {reason}")) && page.contains(reason.as_str().unwrap()), "{reason}");
    }
    assert_eq!(folder.list("site/heats").len(), 6 + 1);
    assert!(folder.read("site/final.html").contains("<h3>semi-finals</h3>"));

    assert_eq!(folder.list("handouts"), ["1-ada", "2-bob", "3-cat", "4-dan"]);
    for (at, name) in (1..).zip(["ada", "bob", "cat"]) {
        let own = format!("handouts/{at}-{name}");
        let all: String = folder.list(&own).iter().map(|file| folder.read(&format!("{own}/{file}"))).collect();
        assert_eq!(all.matches("secret of").count(), all.matches(&format!("secret of {name}")).count());
        for game in heats["game_list"].as_array().unwrap() {
            let stem = format!("{own}/game-{:02}-{}", game["number"].as_u64().unwrap(), game["id"].as_str().unwrap());
            let seat = game["seats"].as_array().unwrap().iter().find(|seat| seat["name"] == name);
            assert_eq!(folder.path(&format!("{stem}.txt")).exists(), seat.is_some(), "{stem}");
            if let Some(seat) = seat.filter(|_| game["status"] == "finished") {
                let secret = format!("secret of {name}{}\n", if name == "bob" { " again" } else { "" });
                assert!(folder.read(&format!("{stem}.stderr.txt")).starts_with(&secret), "{stem}");
                assert_eq!(seat["version"], row(&heats, name)["version"]);
            }
        }
    }
}
