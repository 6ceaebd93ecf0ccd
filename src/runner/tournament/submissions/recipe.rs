//! Telling from a submission's files how to build and run it.

use std::path::Path;

use super::contents::Contents;
use super::ending_of;

/// The names that mark the file to run, best first.
const MAIN_NAMES: [&str; 4] = ["run", "bot", "main", "index"];
const INTERPRETERS: [(&str, &[&str]); 7] = [
    ("py", &["python3"]),
    ("js", &["node"]),
    ("mjs", &["node"]),
    ("cjs", &["node"]),
    ("rb", &["ruby"]),
    ("sh", &["bash"]),
    ("jar", &["java", "-jar"]),
];
pub(super) const JAVAC: [&str; 5] = ["javac", "-encoding", "UTF-8", "-d", "."];
const C_PLUS_PLUS: [&str; 3] = ["cpp", "cc", "cxx"];

#[derive(Debug, PartialEq)]
pub(super) struct Recipe {
    pub build: Option<Vec<String>>,
    pub command: Vec<String>,
}

fn words(fixed: &[&str], files: &[&Path]) -> Vec<String> {
    // So that no file's name is taken for an option.
    let files = files.iter().map(|file| format!("./{}", file.display()));
    fixed.iter().map(|word| word.to_string()).chain(files).collect()
}

pub(super) fn is_executable(bytes: &[u8]) -> bool {
    bytes.starts_with(b"#!") || bytes.starts_with(b"\x7fELF")
}

fn rank(path: &Path) -> Option<usize> {
    MAIN_NAMES.iter().position(|name| path.file_stem().is_some_and(|stem| stem.eq_ignore_ascii_case(name)))
}

/// The only one, or the only one with the best name, or the only one that `is_main`.
fn main_of<'a>(files: &[&'a Path], is_main: impl Fn(&Path) -> bool) -> Result<&'a Path, String> {
    let best = files.iter().filter_map(|file| rank(file)).min();
    let named: Vec<_> = files.iter().copied().filter(|file| rank(file) == best).collect();
    let marked: Vec<_> = named.iter().copied().filter(|file| is_main(file)).collect();
    match (&*named, &*marked) {
        ([only], _) | (_, [only]) => Ok(only),
        _ => {
            let names: Vec<_> = named.iter().take(5).map(|file| format!("{file:?}")).collect();
            Err(format!("any of {} could be the program: call just one of them bot, or add a run.sh", names.join(", ")))
        }
    }
}

/// The words of Java source, without its comments.
fn java_words(source: &str) -> Vec<String> {
    let mut blocks = source.split("/*");
    let first = blocks.next().into_iter();
    let code = first.chain(blocks.filter_map(|block| Some(block.split_once("*/")?.1)));
    let lines = code.flat_map(str::lines).filter_map(|line| line.split("//").next());
    let words = lines.flat_map(|line| line.split(|letter: char| !letter.is_alphanumeric() && !"_$.".contains(letter)));
    words.filter(|word| !word.is_empty()).map(Into::into).collect()
}

fn has_java_main(source: &str) -> bool {
    java_words(source).windows(2).any(|pair| pair == ["void", "main"])
}

/// The class that a file has to be named after: its first public one, or else its first.
pub(super) fn java_class(source: &str) -> Option<String> {
    let mut words = java_words(source);
    words.retain(|word| word != "final" && word != "static" && !word.contains('.'));
    let public = words.windows(3).find(|run| run[..2] == ["public", "class"]).map(|run| &run[2]);
    public.or_else(|| words.windows(2).find(|run| run[0] == "class").map(|run| &run[1])).cloned()
}

impl Recipe {
    pub fn find(Contents(files): &Contents) -> Result<Self, String> {
        let text = |path: &Path| String::from_utf8_lossy(&files[path]);
        let all = || files.keys().map(|path| &**path);
        let ending_in =
            |endings: &[&str]| all().filter(|path| endings.contains(&&*ending_of(path))).collect::<Vec<_>>();
        let has = |name: &str| files.contains_key(Path::new(name));
        let own_build = if has("build.sh") {
            Some(words(&["bash", "./build.sh"], &[]))
        } else {
            (has("Makefile") || has("makefile")).then(|| words(&["make"], &[]))
        };
        let run = |path: &Path| match INTERPRETERS.iter().find(|(ending, _)| *ending == ending_of(path)) {
            Some((_, interpreter)) => Some(words(interpreter, &[path])),
            None => is_executable(&files[path]).then(|| words(&[], &[path])),
        };
        if let Some(command) =
            ["run.sh", "run"].into_iter().filter(|name| has(name)).find_map(|name| run(name.as_ref()))
        {
            return Ok(Self { build: own_build, command });
        }

        let is_runnable = |path: &&Path| path.iter().count() == 1 && *path != "build.sh" && run(path).is_some();
        let runnable: Vec<_> = all().filter(is_runnable).collect();
        // Source comes before a binary or a jar, which may be stale or for another machine, and before a helper script.
        let is_main_script = |path: &&Path| rank(path).is_some() && !["", "jar"].contains(&&*ending_of(path));
        let (c, c_plus_plus, java) = (ending_in(&["c"]), ending_in(&C_PLUS_PLUS), ending_in(&["java"]));
        let is_compiled = !runnable.iter().any(is_main_script);
        if is_compiled && !java.is_empty() {
            let mains: Vec<_> = java.iter().copied().filter(|path| has_java_main(&text(path))).collect();
            if mains.is_empty() {
                return Err("none of its Java files has a main method".into());
            }
            let main = main_of(&mains, |_| false)?;
            let source = java_words(&text(main));
            let package = if source[0] == "package" { format!("{}.", source[1]) } else { String::new() };
            let class = format!("{package}{}", main.file_stem().unwrap_or_default().display());
            if class.starts_with(['-', '@']) {
                return Err(format!("{main:?} is not named after a class"));
            }
            let build = words(&JAVAC, &java);
            Ok(Self { build: Some(build), command: words(&["java", "-cp", ".", &class], &[]) })
        } else if is_compiled && (c.len() + c_plus_plus.len() > 0 || has("build.sh") && runnable.is_empty()) {
            let compiler = if c_plus_plus.is_empty() { "cc" } else { "c++" };
            let mut build = words(&[compiler, "-O2", "-pthread", "-o", "bot"], &[c, c_plus_plus].concat());
            build.push("-lm".into());
            Ok(Self { build: own_build.or(Some(build)), command: words(&["./bot"], &[]) })
        } else {
            let is_in_src = |path: &&Path| path.parent() == Some("src".as_ref()) && run(path).is_some();
            let runnable = if runnable.is_empty() { all().filter(is_in_src).collect() } else { runnable };
            if runnable.is_empty() {
                return Err(match all().filter(|path| run(path).is_some()).min_by_key(|path| path.iter().count()) {
                    Some(deeper) => {
                        format!("it has no program at its top or in src: move {deeper:?} up, or add a run.sh")
                    }
                    None => "it has no program: no run.sh, and no Python, JavaScript, Java, C, C++ or Ruby".into(),
                });
            }
            let main = main_of(&runnable, |path| text(path).contains("__main__"))?;
            Ok(Self { build: own_build.filter(|_| has("build.sh")), command: run(main).unwrap_or_default() })
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each file is `name` or `name=text`.
    fn found(files: &[&str]) -> String {
        let files = files.iter().map(|file| file.split_once('=').unwrap_or((file, "")));
        match Recipe::find(&Contents(files.map(|(name, text)| (name.into(), text.into())).collect())) {
            Ok(Recipe { build, command }) => format!("{} | {}", build.unwrap_or_default().join(" "), command.join(" ")),
            Err(problem) => problem,
        }
    }

    #[test]
    fn the_program_is_found_as_students_lay_it_out() {
        let java = "src/ai/Player.java=/* class Old */ package ai; class Player { static void main (String[] a) {} }";
        for (files, recipe) in [
            (&["-c.py", "notes.txt"][..], " | python3 ./-c.py"),
            (&["Main.py", "board.py", "fast.c", "Makefile"], " | python3 ./Main.py"),
            (&["player.py=if __name__ == '__main__':", "board.py"], " | python3 ./player.py"),
            (&["index.js", "node_modules/x/bot.js"], " | node ./index.js"),
            (&["bot=\x7fELF", "ai.c", "plot.py"], "cc -O2 -pthread -o bot ./ai.c -lm | ./bot"),
            (&["README.md", "src/bot.py", "src/board.py", "tests/main.py"], " | python3 ./src/bot.py"),
            (&["a.cpp", "Makefile"], "make | ./bot"),
            (&["run.sh", "build.sh", "bot.py"], "bash ./build.sh | bash ./run.sh"),
            (&["main.go", "build.sh"], "bash ./build.sh | ./bot"),
            (&[java], "javac -encoding UTF-8 -d . ./src/ai/Player.java | java -cp . ai.Player"),
        ] {
            assert_eq!(found(files), recipe);
        }
        assert!(found(&["a.py", "b.py"]).starts_with("any of \"a.py\", \"b.py\""));
        assert!(found(&["bot.py", "bot.js"]).starts_with("any of"));
        assert!(found(&["report.pdf"]).starts_with("it has no program"));
        assert!(found(&["README.md", "code/bot.py"]).contains("move \"code/bot.py\" up"));
        assert!(found(&["A.java=// void main"]).contains("main method"));
    }

    #[test]
    fn a_lone_java_file_is_named_after_its_class() {
        let source = "// my class project\nclass Board {}\npublic final class Ada { public static class Inner {} }";
        assert_eq!(java_class(source).as_deref(), Some("Ada"));
    }
}
