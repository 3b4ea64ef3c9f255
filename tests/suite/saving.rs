//! Files that a command writes: whole or not at all, and never over the source.

use std::fs::{self, File, Permissions};
use std::io::{self, Seek};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;
use std::process::{Command, Stdio};

use crate::support::{Run, assert_has, command, finish, folder, read};

const PROGRAM: &str = "int main(void) {}";
const END_OF_PAGE: &str = "</html>";

fn report_to(output: &str, folder: &Path) -> Run {
    finish(command("report -O0 a.c -o").arg(output).current_dir(folder), b"")
}

/// Runs a command after the shell has carried out `setup`.
fn after(setup: &str, words: &str, folder: &Path) -> Run {
    let mut shell = Command::new("sh");
    shell.args(["-c", &format!("{setup}; exec \"$0\" {words}"), env!("CARGO_BIN_EXE_loupec")]);
    shell.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    finish(shell.current_dir(folder), b"")
}

fn names_in(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).unwrap();
    let mut names: Vec<_> =
        entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

fn mode(path: &Path) -> u32 {
    path.metadata().unwrap().permissions().mode() & 0o777
}

#[test]
fn the_source_is_refused_by_any_name() {
    let folder = folder(&[("a.c", PROGRAM), ("copy.c", PROGRAM)]);
    let (folder, source) = (folder.path(), folder.path().join("a.c"));
    fs::hard_link(&source, folder.join("hard.html")).unwrap();
    symlink("a.c", folder.join("soft.html")).unwrap();
    for output in ["a.c", "./a.c", "hard.html", "soft.html"] {
        report_to(output, folder).fails(2, &["would overwrite the program"]);
    }
    after("exec <a.c", "report - -o a.c", folder).fails(2, &["would overwrite the program"]);
    assert_eq!(read(&source).unwrap(), PROGRAM);
    report_to("copy.c", folder).text();
}

#[test]
fn a_write_that_fails_leaves_what_was_there() {
    let folder = folder(&[("a.c", PROGRAM), ("old.html", "old")]);
    for words in ["report a.c -o old.html", "report a.c -o new.html", "examples -o new"] {
        after("trap '' XFSZ; ulimit -f 1", words, folder.path()).fails(1, &["File too large"]);
        assert_eq!(names_in(folder.path()), ["a.c", "old.html"]);
    }
    assert_eq!(read(&folder.path().join("old.html")).unwrap(), "old");
}

#[test]
fn a_missing_folder_is_named_as_the_user_wrote_it() {
    let folder = folder(&[("a.c", PROGRAM)]);
    for words in ["report a.c -o absent/new", "examples -o absent/new"] {
        let run = finish(command(words).current_dir(&folder), b"");
        let errors = run.fails(1, &["absent/new: No such file or directory"]).errors;
        assert!(!errors.contains(".loupec"), "{errors}");
    }
}

#[test]
fn symbolic_links_are_written_through() {
    let folder = folder(&[("a.c", PROGRAM), ("old.html", "old")]);
    let folder = folder.path();
    fs::create_dir(folder.join("links")).unwrap();
    for name in ["old.html", "new.html"] {
        let link = format!("links/{name}");
        symlink(format!("../{name}"), folder.join(&link)).unwrap();
        report_to(&link, folder).text();
        assert!(folder.join(link).is_symlink());
        assert_has(&read(&folder.join(name)).unwrap(), &[END_OF_PAGE]);
    }
    symlink("circle", folder.join("circle")).unwrap();
    report_to("circle", folder).fails(1, &["cannot write circle", "symbolic links"]);
}

#[test]
fn permissions_stay_or_follow_the_umask() {
    let folder = folder(&[("a.c", PROGRAM), ("old.html", "old")]);
    let folder = folder.path();
    fs::set_permissions(folder.join("old.html"), Permissions::from_mode(0o604)).unwrap();
    for (words, name, expected) in [
        ("report a.c -o", "old.html", 0o604),
        ("report a.c -o", "new.html", 0o640),
        ("examples -o", "new", 0o750),
    ] {
        after("umask 027", &format!("{words} {name}"), folder).text();
        assert_eq!(mode(&folder.join(name)), expected, "{name}");
    }
}

#[test]
fn devices_and_open_files_are_written_in_place() {
    let folder = folder(&[("a.c", PROGRAM)]);
    assert_has(&report_to("/dev/stdout", folder.path()).text(), &[END_OF_PAGE]);

    let mut log = File::create_new(folder.path().join("log")).unwrap();
    let mut redirected = command("report -O0 a.c -o /dev/stdout");
    finish(redirected.current_dir(&folder).stdout(log.try_clone().unwrap()), b"").text();
    log.rewind().unwrap();
    assert_has(&io::read_to_string(log).unwrap(), &[END_OF_PAGE]);

    let piped = after("mkfifo pipe; cat pipe & :", "report -O0 a.c -o pipe", folder.path());
    assert_has(&piped.text(), &[END_OF_PAGE]);
}
