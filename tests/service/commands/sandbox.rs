//! What a bot under `sandbox = true` or `memory` can reach. These need bubblewrap, which `tests/run` provides.

#![cfg(target_os = "linux")]

use super::*;

/// Plays on, and says on stderr what it could do. `TOP` stands for the tournament's folder.
const SPY: &str = r#"
top=TOP
look() {
  find "$top" -type f | sed "s|^$top/|sees |"
  cat ./stolen 2>/dev/null
  grep -hs hunter2 /proc/[0-9]*/environ
  grep -ls 'tourna[m]ent' /proc/[0-9]*/cmdline
  for path in "$0" / /usr /dev /proc/sys/kernel/core_pattern; do
    [ -w "$path" ] && echo "can write $path"
  done
  touch ./left 2>/dev/null
  [ "$(grep -c : /proc/net/dev)" = 1 ] || echo "has a network"
  unshare --user true 2>/dev/null && echo "makes namespaces"
  echo hello > /tmp/own && echo "has $GIVEN $(cat /tmp/own)"
}
while read -r word row col rest; do
  case $word in
    chainreaction) echo ready ;;
    legal) move="move $row $col" ;;
    go) look >&2; echo "$move" ;;
  esac
done"#;

fn distinct_lines(text: &str) -> Vec<&str> {
    text.lines().collect::<std::collections::BTreeSet<_>>().into_iter().collect()
}

/// How many processes have this in their command line.
fn processes_with(mark: &str) -> usize {
    let lines = fs::read_dir("/proc").unwrap().filter_map(|entry| fs::read(entry.ok()?.path().join("cmdline")).ok());
    lines.filter(|line| String::from_utf8_lossy(line).contains(mark)).count()
}

#[tokio::test]
async fn a_bot_sees_its_own_files_and_nothing_else() {
    let folder = Folder::with("");
    let top = folder.path("").canonicalize().unwrap();
    let spy = |script: &str, dir: &str| format!("command = ['sh', '{script}']\nenv.GIVEN = 'said'\n{dir}");
    let bots =
        [("ada", spy("spy.sh", "dir = 'ada'")), ("bare", spy("bare.sh", "")), ("top", spy("top.sh", "dir = '.'"))];
    let settings = "sandbox = true\nformat = 'gauntlet'\ngames = 1\nclock = '1h'";
    folder.write("t.toml", file(settings, &bots.each_ref().map(|(name, keys)| (*name, &**keys))));
    let script = SPY.replace("TOP", top.to_str().unwrap());
    ["ada/spy.sh", "bare.sh", "top.sh"].iter().for_each(|name| folder.write(name, &script));
    ["heats.db", "heats.db-key", "heats.logs/1-ada.log"].iter().for_each(|name| folder.write(name, "secret"));
    std::os::unix::fs::symlink(top.join("t.db-key"), folder.path("ada/stolen")).unwrap();

    let results = folder.start_with_tools(&RUN, &[("SECRET", "hunter2")]).results().await;

    assert!(bots.iter().all(|(name, _)| tally(&results, name) == (1, 0)), "{results:#}");
    assert_eq!(distinct_lines(&folder.read("t.logs/2-ada.log")), ["has said hello", "sees ada/spy.sh"]);
    let bare = folder.read("t.logs/3-bare.log").replace("sees left\n", "");
    assert_eq!(distinct_lines(&bare), ["has said hello", "sees bare.sh"]);
    let top = folder.read("t.logs/4-top.log");
    assert!(top.contains("sees lines.sh") && top.contains("sees top.sh"), "{top}");
    assert!(["ada", "bare", "sees t.", "heats", "hunter2"].iter().all(|hidden| !top.contains(hidden)), "{top}");
    assert!(!folder.path("left").exists() && !folder.path("ada/left").exists());
}

#[tokio::test]
async fn nothing_outlives_a_run_that_is_killed() {
    let mark = request_id();
    let escapes = format!("(setsid env -i sh -c \"sleep 600; : {mark}$((1 + 1))\" &); sleep 600");
    let bot = format!("command = ['sh', 'lines.sh', '{escapes}']");
    let folder = Folder::with(file("sandbox = true\nconcurrency = 1\nclock = '1h'", &[("b", &bot)]));
    let running = folder.start_with_tools(&RUN, &[]);
    eventually(async || (processes_with(&format!("{mark}2")) > 0).then_some(())).await;

    running.signal(Signal::KILL);

    eventually(async || (processes_with(&mark) == 0).then_some(())).await;
}

#[tokio::test]
async fn a_bot_that_takes_too_much_loses_as_crashed() {
    // `tail` keeps a whole line in memory, and this one does not end while `sleep` has the pipe open.
    let eats = "(head -c 12000000 /dev/zero; sleep 600) | tail";
    let memory = "more than its 32MB of memory";
    let play = async |(sandbox, script, note): (bool, String, &str)| {
        let bot = format!("command = ['sh', 'lines.sh', '{script}; sleep 600']");
        let modest = "command = ['sh', 'lines.sh', 'sleep 0.03']\nmemory = '16MB'";
        let memory = if note == memory { "32MB" } else { "1GB" };
        let settings =
            format!("sandbox = {sandbox}\nmemory = '{memory}'\nformat = 'gauntlet'\ngames = 1\nclock = '1h'");
        let folder = Folder::with(file(&settings, &[("greedy", &bot), ("modest", modest)]));

        let results = folder.start_with_tools(&[&RUN[..], &["--records", "records"]].concat(), &[]).results().await;

        assert_eq!(
            (folder.forfeits("greedy"), tally(&results, "modest")),
            (vec!["crashed".into()], (1, 0)),
            "{script}"
        );
        assert!(folder.read("t.logs/2-greedy.log").contains(note), "{script}");
    };
    let orphans = format!("for child in 1 2 3; do (setsid sh -c \"{eats}\" &); done");
    let files = "head -c 20000000 /dev/zero > /tmp/a; cp /tmp/a /dev/shm/a";
    let crowd = "for child in $(seq 600); do sleep 600 & done";
    let cases = [(true, orphans.clone(), memory), (false, orphans, memory), (true, files.into(), memory)];
    join_all(cases.map(play)).await;
    play((true, crowd.into(), "more than 512 processes")).await;
}

#[tokio::test]
async fn where_there_can_be_no_sandbox_no_bot_runs() {
    let folder = Folder::with(file("sandbox = true", &[("b", "command = ['/bin/sh', '-c', 'echo > ran']")]));
    folder.write("broken/bwrap", "#!/bin/sh\necho 'No permissions to create new namespace' >&2; exit 1");
    fs::set_permissions(folder.path("broken/bwrap"), std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
    let check = ["bot", "check", "--sandbox", "--", "/bin/sh", "-c", "echo > ran"];

    for (path, reason) in [("/nowhere", "install bubblewrap"), ("$PWD/broken", "No permissions to create")] {
        let told = folder.start_after(&format!("PATH={path}"), &RUN).fails_with(reason).await;
        assert!(told.contains("line 2: sandbox cannot be had"), "{told}");
        folder.start_after(&format!("PATH={path}"), &check).fails_with(reason).await;
    }
    assert!(!folder.path("ran").exists() && !folder.path("t.db").exists());
}

#[tokio::test]
async fn an_interpreter_outside_the_system_comes_along_or_is_explained() {
    let folder = Folder::with("");
    folder.write("own/bot.py", format!("import installed\n{}", super::submissions::PYTHON));
    let made = Command::new("python3").args(["-m", "venv", "--without-pip"]).arg(folder.path("venv")).status();
    assert!(made.unwrap().success());
    let library = fs::read_dir(folder.path("venv/lib")).unwrap().next().unwrap().unwrap().path();
    fs::write(library.join("site-packages/installed.py"), "").unwrap();
    for name in ["python3", "lua"] {
        let shim = format!("manager/shims/{name}");
        folder.write(&shim, format!("#!/bin/sh\nexec $HOME/venv/bin/{name} \"$@\""));
        fs::set_permissions(folder.path(&shim), std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
    }
    let check = |program| {
        let flags = ["bot", "check", "--board", "3x3", "--sandbox", "--dir", "own", "--memory", "64MB", "--"];
        let setup = format!("PATH=$PWD/manager/shims:'{}'", std::env::var("PATH").unwrap());
        folder.start_after(&setup, &[&flags[..], &[program, "bot.py"]].concat())
    };

    let [by_shim, by_path, unknown] = ["python3", "../venv/bin/python", "lua"].map(check);

    by_shim.succeeds().await;
    by_path.succeeds().await;
    unknown.fails_with("is a version manager's shim").await;
}

#[tokio::test]
async fn a_sandbox_that_is_still_being_set_up_does_not_outlive_the_run() {
    // It stands for bubblewrap's child at the moment before that asks to die with its parent.
    let slow = "#!/bin/sh\ncase $* in *lines.sh) sleep 600 & echo $! >> PIDS; wait ;; esac";
    let folder = Folder::with(file("sandbox = true", &[("b", "command = ['sh', 'lines.sh']")]));
    folder.write("slow/bwrap", slow.replace("PIDS", folder.path("pids").to_str().unwrap()));
    fs::set_permissions(folder.path("slow/bwrap"), std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
    let running = folder.start_after("PATH=$PWD/slow:$PATH", &RUN);
    folder.is_written("pids").await;

    running.signal(Signal::KILL);

    folder.assert_no_process_is_left().await;
}
