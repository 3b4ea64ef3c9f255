//! What was written against a release keeps working.
//!
//! `tests/released` has a folder for each release, named after its commit. Nothing in one is ever
//! edited.
//!
//! | file | holds |
//! |---|---|
//! | `NAME-LEVEL.ir`, `NAME-LEVEL.json` | IR as the release wrote it |
//! | `NAME.out` | what that IR prints |
//! | `interface.txt` | lines of `COMMAND: exit status N`, and of `COMMAND: .KEY.KEY` for its JSON |
//! | `examples/` | the files that those commands name, as they were then |

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::support::{
    Run, assert_has, command, files_in, finish, for_each, on_file, project_path, read, same,
};

/// The word that reading adds to some slots of the first release.
const MIGRATED: &str = " uncleared";

fn stored(extensions: &[&str]) -> Vec<PathBuf> {
    files_in("tests/released", extensions)
}

/// Runs a command on stored IR. JSON comes in as the output of an external pass.
fn on_stored(words: &str, file: &Path) -> Run {
    if file.extension().is_some_and(|extension| extension == "ir") {
        return on_file(&format!("{words} --passes none"), file);
    }
    let name = file.file_name().unwrap().display();
    let pass = format!("stored=python3 -c 'print(open(\"{name}\").read())'");
    let mut command = command(words);
    command.args(["--passes", "stored", "--external-pass", &pass, "-"]);
    finish(command.current_dir(file.parent().unwrap()), b"int main(void) { return 1; }")
}

fn expected_output(file: &Path) -> Result<String, String> {
    let stem = file.file_stem().unwrap().to_string_lossy();
    let (name, _level) = stem.rsplit_once('-').ok_or("expected NAME-LEVEL")?;
    read(&file.with_file_name(format!("{name}.out")))
}

#[test]
fn stored_ir_runs_in_both_engines() {
    for_each(stored(&["ir", "json"]), |file| {
        let expected = expected_output(file)?;
        let runs = |words| same(words, &expected, &on_stored(words, file).success()?);
        ["run", "run --interpret"].into_iter().try_for_each(runs)
    });
}

#[test]
fn stored_ir_goes_through_the_passes_of_today() {
    for_each(stored(&["ir"]), |file| {
        same("-O2", &expected_output(file)?, &on_file("run -O2", file).success()?)
    });
}

#[test]
fn stored_text_prints_back_whole() {
    for_each(stored(&["ir"]), |file| {
        let printed = on_stored("emit ir", file).success()?;
        same("the text", &read(file)?.replace(MIGRATED, ""), &printed.replace(MIGRATED, ""))
    });
}

#[test]
fn stored_json_prints_back_whole() {
    let indented = |text: String| {
        let mut module: Value = serde_json::from_str(&text).unwrap();
        for function in module["functions"].as_array_mut().unwrap() {
            for slot in function["slots"].as_array_mut().unwrap() {
                slot.as_object_mut().unwrap().remove(MIGRATED.trim());
            }
        }
        format!("{module:#}")
    };
    for_each(stored(&["json"]), |file| {
        let printed = on_stored("emit ir --format json", file).success()?;
        same("the JSON", &indented(read(file)?), &indented(printed))
    });
}

#[test]
fn stored_tables_are_not_cleared() {
    let text = on_stored("emit ir", &project_path("tests/released/5a06058/tabulate-O2.ir")).text();
    let slots: Vec<_> = text.lines().filter(|line| line.contains("slot %table.")).collect();
    assert_eq!(slots.len(), 9);
    assert!(slots.iter().all(|slot| slot.contains(MIGRATED)), "{slots:?}");
    let other = on_stored("emit ir", &project_path("tests/released/5a06058/reductions-O2.ir"));
    assert!(!other.text().contains(MIGRATED));
}

/// Whether the keys lead somewhere in `value`, through any element of each array on the way.
fn has_keys(value: &Value, keys: &[&str]) -> bool {
    match (value, keys) {
        (_, []) => true,
        (Value::Array(elements), _) => elements.iter().any(|element| has_keys(element, keys)),
        (_, [key, rest @ ..]) => value.get(key).is_some_and(|inner| has_keys(inner, rest)),
    }
}

/// Runs one command of `interface.txt` in `folder`, and describes each promise that it breaks.
fn broken_promises(folder: &Path, words: &str, promises: &[&str]) -> Vec<String> {
    let arguments = shlex::split(words).unwrap();
    let run =
        |more: &[&str]| finish(command("").args(&arguments).args(more).current_dir(folder), b"");
    let (paths, statuses): (Vec<&str>, Vec<&str>) =
        promises.iter().partition(|promise| promise.starts_with('.'));
    let mut broken = Vec::new();
    for promised in statuses {
        let Run { status, errors, .. } = run(&[]);
        if status.is_none_or(|status| promised != format!("exit status {status}")) {
            broken.push(format!("`{words}` has {status:?} for its {promised}\n{errors}"));
        }
    }
    if !paths.is_empty() {
        let json = serde_json::from_str(&run(&["--format", "json"]).output).unwrap_or_default();
        let is_lost = |path: &&str| !has_keys(&json, &Vec::from_iter(path.split('.').skip(1)));
        let lost = paths.into_iter().filter(is_lost);
        broken.extend(lost.map(|path| format!("`{words}` has no key {path}")));
    }
    broken
}

#[test]
fn exit_statuses_and_json_keys_stay() {
    for_each(stored(&["txt"]), |file| {
        let (interface, mut commands) = (read(file)?, BTreeMap::<_, Vec<_>>::new());
        for line in interface.lines() {
            let (words, promise) = line.rsplit_once(": ").ok_or(line)?;
            commands.entry(words).or_default().push(promise);
        }
        let folder = file.parent().unwrap();
        let broken = commands.iter().flat_map(|(words, all)| broken_promises(folder, words, all));
        let broken: Vec<_> = broken.collect();
        if broken.is_empty() { Ok(()) } else { Err(broken.join("\n")) }
    });
}

#[test]
fn a_broken_promise_is_noticed() {
    let promises = ["exit status 0", "exit status 1", ".remarks.pass", ".remarks.colour", ".pass"];
    let broken = broken_promises(&project_path("examples"), "explain ssa.c", &promises);
    assert_eq!(broken.len(), 3, "{broken:?}");
    assert_has(&broken.concat(), &["for its exit status 1", "key .remarks.colour", "key .pass"]);
}
