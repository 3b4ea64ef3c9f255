//! The README and the manual tell the truth.
//!
//! In a `console` block, a command follows `$ ` and must print what comes after it, where a line of
//! `...` stands for any lines. In an `sh` block, each `loupec` command must succeed. With `BLESS=1`,
//! an output that no longer matches is written anew.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use tempfile::TempDir;

use crate::support::{Verdict, command, files_in, folder, for_each, project_path, read};

/// Under `cargo test`, the binary that these commands would build exists already.
const THROUGH_CARGO: [&str; 2] = ["cargo run --release --", "cargo run --"];

fn pages() -> Vec<PathBuf> {
    let top = ["README.md", "ARCHITECTURE.md"].map(project_path);
    [&top[..], &files_in("docs", &["md"])].concat()
}

/// A folder as a user of the installed binary would have it.
fn workplace() -> TempDir {
    let workplace = folder(&[]);
    assert!(command("examples -o examples").current_dir(&workplace).status().unwrap().success());
    workplace
}

/// Whether the line succeeded in a shell, and all that it printed.
fn shell(workplace: &TempDir, line: &str) -> (bool, String) {
    let binaries = Path::new(env!("CARGO_BIN_EXE_loupec")).parent().unwrap().display();
    let line = THROUGH_CARGO.iter().fold(line.to_owned(), |line, way| line.replace(way, "loupec"));
    let script = format!("exec 2>&1; PATH='{binaries}':$PATH; {line}");
    let mut shell = Command::new("sh");
    let finished = shell.args(["-c", &script]).current_dir(workplace).env("NO_COLOR", "1").output();
    let finished = finished.unwrap();
    (finished.status.success(), String::from_utf8_lossy(&finished.stdout).into_owned())
}

fn matches(shown: &[&str], printed: &[&str]) -> bool {
    match shown.split_first() {
        None => printed.iter().all(|line| line.is_empty()),
        Some((&"...", rest)) => (0..=printed.len()).any(|skip| matches(rest, &printed[skip..])),
        Some((line, rest)) => {
            printed.first().is_some_and(|it| it.trim_end() == *line) && matches(rest, &printed[1..])
        }
    }
}

/// The page as it would be if all that it shows were true.
fn corrected(page: &str) -> Result<String, String> {
    let (workplace, mut result) = (workplace(), Vec::new());
    let (mut lines, mut language) = (page.lines().peekable(), "");
    while let Some(line) = lines.next() {
        result.push(line.to_owned());
        let is_ours = |start: &&str| line.starts_with(&format!("{start} "));
        if let Some(fence) = line.strip_prefix("```") {
            language = fence;
        } else if let ("console", Some(typed)) = (language, line.strip_prefix("$ ")) {
            let is_output = |next: &&str| !next.starts_with("$ ") && *next != "```";
            let shown: Vec<_> = std::iter::from_fn(|| lines.next_if(is_output)).collect();
            let (_, printed) = shell(&workplace, typed);
            let printed: Vec<_> = printed.trim_end().lines().collect();
            let true_lines = if matches(&shown, &printed) { shown } else { printed };
            result.extend(true_lines.iter().map(|line| line.trim_end().to_owned()));
        } else if language == "sh"
            && ["loupec"].iter().chain(&THROUGH_CARGO).any(is_ours)
            && let (false, printed) = shell(&workplace, line)
        {
            return Err(format!("`{line}` fails:\n{printed}"));
        }
    }
    Ok(result.join("\n") + "\n")
}

#[test]
fn every_command_prints_what_is_shown() {
    for_each(pages(), |file| {
        let (page, blesses) = (read(file)?, env::var_os("BLESS").is_some());
        match corrected(&page)? {
            truth if truth == page => Ok(()),
            truth if blesses => fs::write(file, truth).map_err(|error| error.to_string()),
            truth => Err(similar::TextDiff::from_lines(&page, &truth).unified_diff().to_string()),
        }
    });
}

#[test]
fn a_false_output_is_noticed() {
    let page = |output: &str| format!("```console\n$ loupec run examples/ssa.c\n{output}```\n");
    for output in ["25\n", "...\n25\n", "...\n"] {
        assert_eq!(corrected(&page(output)), Ok(page(output)));
    }
    for output in ["26\n", "", "25\n25\n", "...\n2\n"] {
        assert_eq!(corrected(&page(output)), Ok(page("25\n")));
    }
    assert!(corrected("```sh\nloupec run absent.c\n```\n").is_err());
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let anchor = |heading: &str| {
        let is_kept = |letter: &char| letter.is_alphanumeric() || " -_".contains(*letter);
        let kept: String = heading.trim_start_matches('#').trim().chars().filter(is_kept).collect();
        kept.to_lowercase().replace(' ', "-")
    };
    for_each(pages(), |file| -> Verdict {
        let page = read(file)?;
        let prose: String = page.split("```").step_by(2).collect();
        for link in prose.split("](").skip(1).filter_map(|rest| Some(rest.split_once(')')?.0)) {
            let (path, heading) = link.split_once('#').unwrap_or((link, ""));
            let target = if path.is_empty() { file.into() } else { file.with_file_name(path) };
            let has_heading = |text: String| {
                text.lines().any(|line| line.starts_with('#') && anchor(line) == heading)
            };
            if !target.exists() || !(heading.is_empty() || has_heading(read(&target)?)) {
                return Err(format!("`{link}` leads nowhere"));
            }
        }
        Ok(())
    });
}

#[test]
fn the_command_in_each_example_shows_its_pass_at_work() {
    let workplace = workplace();
    for_each(files_in("examples", &["c"]), |file| {
        let folder = file.parent().unwrap();
        let named = if folder.ends_with("examples") { file } else { folder };
        let (source, pass) = (read(file)?, named.file_stem().unwrap().to_string_lossy());
        source.lines().filter_map(|line| line.strip_prefix("//   loupec ")).try_for_each(|words| {
            let (succeeds, printed) = shell(&workplace, &format!("loupec {words}"));
            let is_at_work =
                !words.starts_with("explain") || printed.contains(&format!("applied {pass}:"));
            if succeeds && is_at_work { Ok(()) } else { Err(printed) }
        })
    });
}
