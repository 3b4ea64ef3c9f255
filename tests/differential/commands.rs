//! The commands that describe a program. Each must succeed within a budget of work that grows with
//! the length of the program.
//!
//! Work is counted in bytes allocated, freed or not, since time would depend on the machine. A walk
//! that takes a graph for a tree allocates for each path, and is stopped long before it would hang.

use std::alloc::System;
use std::process::{self, Command, ExitCode, Stdio};
use std::time::Duration;
use std::{env, fs, thread};

use loupec::CommandLine;
use loupec::passes::analysis::ANALYSES;
use stats_alloc::{INSTRUMENTED_SYSTEM, StatsAlloc};

use crate::generate::HEADER_FOLDER;
use crate::trial::Symptom;

#[global_allocator]
static ALLOCATOR: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

/// The variable that makes this program `loupec`, and holds its budget.
pub const BUDGET: &str = "LOUPEC_TEST_BUDGET";

/// The budget for each byte of the program: about ten times what the costliest `report` takes.
const BYTES_PER_BYTE: usize = 500_000;

/// A shorter program has the budget of one this long.
const LEAST_LENGTH: usize = 2000;

/// The exit status of a command that has spent its budget.
const SPENT: i32 = 99;

const OPTIONS: [&str; 6] = ["", "", "", " --fast-math", " --emulate-double", " --unchecked"];

/// Only `deps` has the last.
const FORMATS: [&str; 5] = ["text", "json", "markdown", "latex", "svg"];

const VIEWS: [&str; 4] = ["", "", " --directions", " --as-written"];

const KERNEL_VIEWS: [&str; 4] =
    ["emit mir", "analyze intervals", "analyze interference --format dot", "analyze allocation"];

/// A few commands, with random options.
pub fn some(random: &mut fastrand::Rng) -> Vec<String> {
    let analysis = &ANALYSES[random.usize(..ANALYSES.len())];
    let steps = if random.u8(..4) == 0 { " --steps" } else { "" };
    let analysis_steps = if analysis.has_steps { steps } else { "" };
    let format = FORMATS[random.usize(..FORMATS.len() - 1)];
    let analyze = format!("analyze {}{analysis_steps} --format {format}", analysis.name);
    let (view, format) =
        (VIEWS[random.usize(..VIEWS.len())], FORMATS[random.usize(..FORMATS.len())]);
    let deps = format!("deps{steps}{view} --format {format}");
    let view = KERNEL_VIEWS[random.usize(..KERNEL_VIEWS.len())];
    let kernels = format!("{view} --registers {}", random.u8(4..=16));
    // `report` costs as much as all the others, so its chance, in percent, is the least.
    let chances = [
        (&*analyze, 50),
        (&deps, 50),
        ("emit loops", 40),
        ("explain", 40),
        (&kernels, 20),
        ("report", 10),
    ];
    let mut commands = Vec::new();
    for (command, chance) in chances {
        let option = OPTIONS[random.usize(..OPTIONS.len())];
        if random.u8(..100) < chance {
            commands.push(format!("{command} --cache 1K,8K{option}"));
        }
    }
    commands
}

/// Runs a command on the program `text`.
pub fn run(words: &str, text: &str) -> Result<(), (Symptom, String)> {
    let file = tempfile::NamedTempFile::with_suffix(".c").expect("a file can be made");
    fs::write(&file, text).expect("it can be written");
    let budget = BYTES_PER_BYTE * text.len().max(LEAST_LENGTH);
    let mut command = Command::new(env::current_exe().expect("this program has a path"));
    command.args(words.split(' ')).args(["-I", HEADER_FOLDER]).arg(file.path());
    command.env(BUDGET, budget.to_string());
    let finished = command.stdout(Stdio::null()).output().expect("this program can start");
    let errors = String::from_utf8_lossy(&finished.stderr);
    match finished.status.code() {
        Some(0) => Ok(()),
        Some(SPENT) => Err((Symptom::OverBudget, format!("it allocates over {budget} bytes"))),
        _ => Err((Symptom::Crash, format!("{}\n{}", finished.status, errors.trim()))),
    }
}

/// The main function of a command's process.
pub fn serve() -> ExitCode {
    let budget = env::var(BUDGET).ok().and_then(|text| text.parse().ok()).expect("it is a number");
    let stop_if_spent = move || {
        if ALLOCATOR.stats().bytes_allocated > budget {
            process::exit(SPENT);
        }
    };
    thread::spawn(move || {
        loop {
            thread::sleep(Duration::from_millis(50));
            stop_if_spent();
        }
    });
    let status = CommandLine::new().main();
    stop_if_spent();
    status
}
