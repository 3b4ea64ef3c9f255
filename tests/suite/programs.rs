//! The optimizer's promise: a program prints the same at every level, however it is run.
//!
//! A program that has `#ifndef N` is too large to interpret, so it is shrunk with `-D N=...` and
//! compared with its own unoptimized run.

use std::fs;
use std::path::{Path, PathBuf};

use crate::support::{MODES, Verdict, folder, for_each, on_file, prints, programs_in, read, same};

/// Large enough for vectors and a remainder, and small enough for the queens on a chessboard.
const SMALL: &str = "-D N=9 -D STEPS=5 -D PASSES=3 -D PAIRS=3 -D ROUNDS=3";

fn correct_programs() -> Vec<PathBuf> {
    let mut programs = [programs_in("tests/programs"), programs_in("examples")].concat();
    programs.retain(|file| !file.parent().is_some_and(|folder| folder.ends_with("errors")));
    programs
}

fn is_large(file: &Path) -> bool {
    read(file).is_ok_and(|source| source.lines().any(|line| line == "#ifndef N"))
}

/// The options that make a program quick, and what it then prints.
fn quick_run(file: &Path) -> Result<(&'static str, String), String> {
    if is_large(file) {
        Ok((SMALL, on_file(&format!("run -O0 {SMALL}"), file).success()?))
    } else {
        Ok(("", read(&file.with_extension("out"))?))
    }
}

fn agrees_in_every_mode(file: &Path) -> Verdict {
    let (size, expected) = quick_run(file)?;
    let mut modes = MODES.into_iter().chain(["-O2 --unchecked"]);
    modes.try_for_each(|mode| prints(&format!("{mode} {size}"), file, &expected))
}

#[test]
fn every_program_prints_its_output_in_every_mode() {
    for_each(correct_programs(), agrees_in_every_mode);
}

#[test]
fn the_benchmarks_agree_with_themselves_when_shrunk() {
    for_each(programs_in("benches/programs"), agrees_in_every_mode);
}

#[test]
fn the_large_examples_print_their_output_at_full_size() {
    let large = programs_in("examples").into_iter().filter(|file| is_large(file));
    for_each(large.collect(), |file| prints("-O2", file, &read(&file.with_extension("out"))?));
}

#[test]
fn emitted_ir_runs_and_prints_back_unchanged() {
    for_each(correct_programs(), |file| {
        let (size, expected) = quick_run(file)?;
        ["-O0", "-O1", "-O2"].into_iter().try_for_each(|level| {
            let text = on_file(&format!("emit ir {level} {size}"), file).success()?;
            let folder = folder(&[("emitted.ir", &text)]);
            let emitted = folder.path().join("emitted.ir");
            if let Ok(input) = fs::read(file.with_extension("in")) {
                fs::write(emitted.with_extension("in"), input).unwrap();
            }
            same(level, &text, &on_file("emit ir --passes none", &emitted).success()?)?;
            prints("", &emitted, &expected).map_err(|problem| format!("{level}{problem}"))
        })
    });
}
