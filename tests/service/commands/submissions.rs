//! A folder of submissions, later stages, and what is kept for each bot.

use super::*;

pub(super) const PYTHON: &str = r#"
import sys
for line in sys.stdin:
    word, *rest = line.split()
    if word == "chainreaction": print("ready", flush=True)
    elif word == "legal": move = rest[:2]
    elif word == "go": print("move", *move, flush=True)
"#;

const CHECK: [&str; 4] = ["tournament", "check", "t.toml", "--json"];

fn names(rows: &Value) -> Vec<&str> {
    let mut names: Vec<_> = rows.as_array().unwrap().iter().map(|row| row["name"].as_str().unwrap()).collect();
    names.sort();
    names
}

fn row<'a>(checked: &'a Value, name: &str) -> &'a Value {
    checked["bots"].as_array().unwrap().iter().find(|row| row["name"] == name).unwrap()
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn four_languages_are_built_and_play_in_the_sandbox() {
    const C: &str = r#"
#include <stdio.h>
int main(void) {
  char line[4096]; int row, col;
  while (fgets(line, sizeof line, stdin)) {
    sscanf(line, "legal %d %d", &row, &col);
    if (line[0] == 'c' && line[1] == 'h') puts("ready");
    if (line[0] == 'g' && line[1] == 'o') printf("move %d %d\n", row, col);
    fflush(stdout);
  }
}"#;
    // It makes several times its limit in garbage.
    const JAVA: &str = r#"
public class Player {
  static byte[] garbage;
  public static void main(String[] arguments) {
    for (int at = 0; at < 4000; at++) garbage = new byte[100000];
    String move = "";
    for (var in = new java.util.Scanner(System.in); in.hasNextLine();) {
      var words = in.nextLine().split(" ");
      if (words[0].equals("chainreaction")) System.out.println("ready");
      if (words[0].equals("legal")) move = words[1] + " " + words[2];
      if (words[0].equals("go")) System.out.println("move " + move);
    }
  }
}"#;
    const NODE: &str = r#"
let move;
require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const [word, row, col] = line.split(" ");
  if (word == "chainreaction") console.log("ready");
  if (word == "legal") move = `move ${row} ${col}`;
  if (word == "go") console.log(move);
});"#;
    let settings = "format = 'gauntlet'\ngames = 1\nclock = '1h'\nsandbox = true\nmemory = '128MB'\nsubmissions = 'in'";
    let folder = Folder::with(file(settings, &[]));
    for (name, text) in [("ada.py", PYTHON), ("bob/hw/ai.c", C), ("di/index.js", NODE)] {
        folder.write(&format!("in/{name}"), text);
    }
    folder.write("in/cy.java", [b"\xef\xbb\xbf// Zo\xeb\x92s", JAVA.as_bytes()].concat());
    folder.write("in/thief.c", format!("#include {:?}", folder.path("in/bob/hw/ai.c")));

    let ended = folder.start_with_tools(&RUN, &[]).end().await;

    assert!(ended.is_success && ended.stderr.contains("thief is left out: the build failed"), "{ended:?}");
    let results = serde_json::from_str(&ended.stdout).unwrap();
    assert_eq!(["ada", "bob", "cy", "di"].map(|name| tally(&results, name)), [(1, 0); 4], "{ended:?}");
}

#[tokio::test]
async fn those_that_fail_are_left_out_with_the_reason_and_litter_is_ignored() {
    let folder = Folder::with(file("submissions = 'in'", &[("fixed", "command = ['sh', 'lines.sh']")]));
    let failures = [
        ("crash.sh", "echo oh no >&2; exit 3", "crash", "exit status: 3"),
        ("wrong/run.sh", &*LINES_BOT.replace("$row $col", "9 9"), "wrong", "illegal move"),
        ("essay/report.pdf", "", "essay", "it has no program"),
        ("late.zip", "", "late", "it is an archive"),
        ("unbuilt/build.sh", "exit 2", "unbuilt", "the build failed"),
        ("other/build.sh", "touch player", "other", "no program called bot"),
        ("heavy/hw/bot.sh", LINES_BOT, "heavy", "are in \"hw/venv/\""),
        ("House.sh", LINES_BOT, "House", "too like that of the [[bot]]"),
    ];
    failures.iter().for_each(|(path, text, ..)| folder.write(&format!("in/{path}"), text));
    (0..2000).for_each(|at| folder.write(&format!("in/heavy/hw/venv/lib/{at}"), ""));
    for litter in ["__MACOSX/ada/._bot.sh", ".DS_Store", "ada.zip", "fixed.sh"] {
        folder.write(&format!("in/{litter}"), "exit 1");
    }
    folder.write("in/ada/ada/bot.sh", LINES_BOT.replace('\n', "\r\n"));
    folder.write("in/Zoe\u{308} B_42_assignsubmission_file/play.sh", LINES_BOT);

    let checked = folder.start(&CHECK).results().await;

    for (_, _, name, reason) in failures {
        let row = row(&checked, name);
        assert!(row["entered"] == false && row["reason"].as_str().unwrap().contains(reason), "{row}");
    }
    assert!(row(&checked, "crash")["details"].as_str().unwrap().contains("oh no"));
    assert_eq!((names(&checked["bots"]).len(), &checked["games"]), (12, &12.into()));
    assert_eq!(names(&folder.results(&[]).await["standings"]), ["Zoë B", "ada", "fixed", "house"]);

    let version = async || row(&folder.start(&CHECK).results().await, "ada")["version"].clone();
    folder.write("in/ada/ada/.DS_Store", "litter");
    assert_eq!(version().await, row(&checked, "ada")["version"]);
    folder.write("in/ada/ada/book.txt", "0 0");
    assert_ne!(version().await, row(&checked, "ada")["version"]);
}

#[tokio::test]
async fn a_tournament_that_has_begun_keeps_its_entrants() {
    let folder = Folder::with(file("clock = '1h'\nsubmissions = 'in'", &[]));
    // The check's games have ids of their own, and are not held up.
    let waits = "case $row in check*) ;; *) echo >> $HOME/moves; while [ -e $HOME/hold ]; do sleep 0.01; done ;; esac";
    folder.write("in/ada.sh", LINES_BOT.replace("    legal)", &format!("    game) {waits} ;;\n    legal)")));
    folder.write("in/bob.sh", "exit 1");
    folder.write("hold", "");
    let running = folder.start_tournament(&[]);
    folder.is_written("moves").await;
    drop(running);
    fs::remove_file(folder.path("hold")).unwrap();
    folder.write("in/ada.sh", "exit 1");
    folder.write("in/bob.sh", LINES_BOT);

    folder.start_tournament(&[]).fails_with("ada has games left, and its submission now fails").await;
    fs::rename(folder.path("in"), folder.path("away")).unwrap();
    let running = folder.start_tournament(&[]);

    running.says("ada plays on as it last passed").await;
    let results = running.results().await;
    assert_eq!((names(&results["standings"]), tally(&results, "ada")), (vec!["ada", "house"], (2, 0)));
    fs::remove_dir_all(folder.path("t.builds")).unwrap();
    assert_eq!(folder.results(&[]).await["standings"], results["standings"]);
}

#[tokio::test]
async fn a_failing_submission_without_games_holds_nobody_up_and_a_renamed_one_plays_on() {
    let folder = Folder::with(file("clock = '1h'\nsubmissions = 'in'", &[]));
    ["ada", "nod"].iter().for_each(|name| folder.write(&format!("in/{name}.sh"), LINES_BOT));
    let first = folder.results(&["--handouts", "out"]).await;
    let is_without_ada = |game: &&Value| !names(&game["seats"]).contains(&"ada");
    let game = first["game_list"].as_array().unwrap().iter().find(is_without_ada).unwrap();
    folder.tournament(&format!("replay t.toml {}", game["number"]), &[]).succeeds().await;
    folder.succeeds(&["admin", "rename", "nod", "team-8", "--db", "t.db"]).await;
    fs::rename(folder.path("in/nod.sh"), folder.path("in/team-8.sh")).unwrap();
    folder.write("in/ada.sh", "exit 1");
    ["3-nod", "3-notes"].iter().for_each(|name| folder.write(&format!("out/{name}/mark.txt"), "A"));

    folder
        .start_tournament(&[])
        .fails_with("take it back with `chain-reaction tournament reset-token t.toml team-8`")
        .await;
    folder.tournament("reset-token t.toml team-8", &[]).succeeds().await;

    assert_eq!(tally(&folder.results(&["--handouts", "out"]).await, "team-8"), (4, 0));
    assert_eq!(folder.list("out"), ["2-ada", "3-notes", "3-team_8"]);
    assert_eq!(folder.read("out/3-team_8/mark.txt"), "A");
}

#[tokio::test]
async fn a_later_stage_is_seeded_by_an_earlier_one() {
    let folder = Folder::with(file("games = 1\nsubmissions = 'in'", &[]));
    ["ada", "bob", "cy"].iter().for_each(|name| folder.write(&format!("in/{name}.sh"), LINES_BOT));
    let mut heats = folder.results(&[]).await;
    heats["standings"][0]["disqualified"] = true.into();
    folder.write("heats.json", heats.to_string());
    folder.write("t.toml", file("name = 'final'\nsubmissions = 'in'\nseeding = { from = 'heats.json', top = 2 }", &[]));

    let checked = folder.start(&CHECK).results().await;

    let order = |rows: &Value| rows.as_array().unwrap().iter().map(|row| row["name"].clone()).collect::<Vec<_>>();
    assert_eq!(order(&checked["bots"]), order(&heats["standings"])[1..3]);
    assert_eq!(names(&folder.results(&[]).await["standings"]), names(&checked["bots"]));
    for (pointer, value, problem) in
        [("/standings/1/name", "eve", "is seeded, but"), ("/status", "paused", "not finished")]
    {
        *heats.pointer_mut(pointer).unwrap() = value.into();
        folder.write("heats.json", heats.to_string());
        folder.start(&CHECK).fails_with(problem).await;
    }
}

#[tokio::test]
async fn a_version_outlasts_a_move_and_a_tournament_of_the_last_release_keeps_its_own() {
    let bot = |keys: &str| file("", &[("a", keys)]);
    // What release 57a433b gave this command.
    let folder = Folder::with(bot("command = ['sh', 'old/lines.sh']\nversion = '67b361bc271e'"));
    ["old", "new"].iter().for_each(|name| folder.write(&format!("{name}/lines.sh"), LINES_BOT));
    let results = folder.results(&[]).await;
    let version = async |keys: &str| {
        folder.write("t.toml", bot(keys));
        row(&folder.start(&CHECK).results().await, "a")["version"].clone()
    };

    let moved = version("command = ['sh', 'new/lines.sh']").await;
    assert_eq!(version("command = ['sh', 'lines.sh']\ndir = 'new'").await, moved);
    assert_ne!(version("command = ['sh', 'lines.sh']\nenv.DEPTH = '2'").await, moved);
    assert_eq!(version("command = ['sh', 'old/lines.sh']").await, moved);
    assert_eq!(folder.results(&[]).await, results);
}

#[tokio::test]
async fn each_game_has_its_own_part_of_a_bots_stderr() {
    let folder = Folder::with(file("games = 8\nclock = '1h'", &[("a", "command = ['sh', 'says.sh']")]));
    folder.write("says.sh", LINES_BOT.replace("    legal)", "    game) echo \"$row\" >&2 ;;\n    legal)"));

    folder.results(&[]).await;

    let games: Vec<_> = fs::read_dir(folder.path("t.logs/2-a")).unwrap().map(|entry| entry.unwrap().path()).collect();
    let mut lines = 0;
    for path in &games {
        let log = fs::read_to_string(path).unwrap();
        assert!(log.lines().all(|line| path.file_stem().unwrap() == line), "{path:?}: {log}");
        lines += log.lines().count();
    }
    assert_eq!((games.len(), lines), (8, folder.read("t.logs/2-a.log").lines().count()));
}
