//! Running one program in several setups, and comparing each with the reference: the interpreter
//! on the IR that the front end makes.
//!
//! A wrong pass can crash or hang, so a trial has a process of its own. That is this same program,
//! which reads a [`Trial`] and writes one [`Event`] to a line.

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::process::{self, Command, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;
use std::{env, thread};

use loupec::passes::Verdict;
use loupec::{Diagnostic, Error, Program, RunOptions, Source};
use serde::{Deserialize, Serialize};

use crate::generate::{ARGUMENTS, INPUT};
use crate::setup::{Engine, Setup};
use crate::{commands, gcc};

/// The argument that makes this program the process of a trial.
pub const WORKER: &str = "--worker";

/// A program whose reference run takes more operations than this is set aside.
const MOST_OPERATIONS: u64 = 60_000_000;

/// So is one that takes more memory than this. Any other run may take four times as much.
const REFERENCE_MEMORY: u64 = 16 << 20;

/// How long one pass or one run may take before it counts as a hang.
const PATIENCE: Duration = Duration::from_secs(30);

#[derive(Clone, Serialize, Deserialize)]
pub struct Trial {
    pub text: String,
    pub setups: Vec<Setup>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Symptom {
    Rejected,
    InvalidIr,
    Differs,
    Crash,
    OverBudget,
}

#[derive(Clone, Debug)]
pub struct Failure {
    /// The passes that had run or begun, and the one engine.
    pub setup: Setup,
    pub symptom: Symptom,
    pub details: String,
}

#[derive(Default)]
pub struct Report {
    /// The passes that changed the program, and what else there is to count.
    pub seen: BTreeSet<String>,
    pub failure: Option<Failure>,
}

#[derive(Serialize, Deserialize)]
enum Event {
    /// This many passes of this setup have begun, and this engine is next.
    At(usize, usize, Engine),
    Saw(String),
    Failed(Symptom, String),
}

impl Trial {
    pub fn run(&self) -> io::Result<Report> {
        let mut command = Command::new(env::current_exe()?);
        command.arg(WORKER).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut worker = command.spawn()?;
        worker.stdin.take().expect("the input is piped").write_all(&serde_json::to_vec(self)?)?;
        let finished = worker.wait_with_output()?;

        let (mut report, mut setup) = (Report::default(), Setup::new([], &[Engine::Interpreter]));
        let mut problem = (!finished.status.success()).then(|| {
            let errors = String::from_utf8_lossy(&finished.stderr);
            (Symptom::Crash, format!("{}\n{}", finished.status, errors.trim()))
        });
        for event in serde_json::Deserializer::from_slice(&finished.stdout).into_iter() {
            match event? {
                Event::At(index, passes, engine) => {
                    setup = Setup { engines: vec![engine], ..self.setups[index].clone() };
                    setup.passes.truncate(passes);
                }
                Event::Saw(what) => drop(report.seen.insert(what)),
                Event::Failed(symptom, details) => problem = Some((symptom, details)),
            }
        }
        report.failure = problem.map(|(symptom, details)| Failure { setup, symptom, details });
        Ok(report)
    }
}

/// The main function of a trial's process.
pub fn work() {
    let trial: Trial = serde_json::from_reader(io::stdin().lock()).expect("the input is a trial");
    let (sender, progress) = mpsc::channel();
    let worker = thread::Builder::new().stack_size(256 << 20).spawn(move || {
        // Each event is written before the next step begins, since that may kill the process.
        let send = |event: Event| {
            println!("{}", serde_json::to_string(&event).expect("it has no maps"));
            sender.send(()).expect("the main thread listens");
        };
        if let Err((symptom, details)) = compare(&trial, &send) {
            send(Event::Failed(symptom, details));
        }
    });
    loop {
        match progress.recv_timeout(PATIENCE) {
            Ok(()) => {}
            Err(RecvTimeoutError::Disconnected) => break,
            Err(RecvTimeoutError::Timeout) => {
                eprintln!("no progress in {} s", PATIENCE.as_secs());
                process::exit(1);
            }
        }
    }
    process::exit(worker.expect("a thread can start").join().is_err().into());
}

fn compare(trial: &Trial, send: &dyn Fn(Event)) -> Result<(), (Symptom, String)> {
    let translate = |setup: &Setup| {
        Program::translate(Source::new("program.c", &trial.text), &setup.options(&trial.text))
    };
    let original = translate(&Setup::new([], &[])).map_err(symptom)?;
    let Some(expected) = Behaviour::of_reference(&original).map_err(symptom)? else {
        send(Event::Saw("(set aside: too long)".into()));
        return Ok(());
    };
    if expected.ending.is_err() {
        send(Event::Saw("(ends in a run-time error)".into()));
    }
    'setups: for (index, setup) in trial.setups.iter().enumerate() {
        if expected.ending.is_err() && (setup.runs("unchecked") || setup.runs("trust")) {
            continue;
        }
        let (mut program, mut begun) = (translate(setup).map_err(symptom)?, 0);
        while let Some(pass) = program.next_pass() {
            begun += 1;
            send(Event::At(index, begun, setup.engines[0].clone()));
            match program.run_next_pass() {
                Ok(true) => send(Event::Saw(pass.name.into())),
                Ok(false) => {}
                Err(Error::Usage(_) | Error::Refused(_)) => continue 'setups,
                Err(error) => return Err(symptom(error)),
            }
        }
        // The loop passes change the module together, so only remarks tell which did something.
        for remark in program.remarks().iter().filter(|it| it.verdict == Verdict::Applied) {
            send(Event::Saw(remark.pass.clone()));
        }
        for engine in &setup.engines {
            send(Event::At(index, begun, engine.clone()));
            let found = match engine {
                Engine::Command(words) => {
                    commands::run(words, &trial.text)?;
                    send(Event::Saw(format!("(`{}`)", words.split(' ').next().unwrap_or(words))));
                    continue;
                }
                Engine::Gcc if expected.ending.is_err() => continue,
                Engine::Gcc => {
                    let Some((output, status)) = gcc::run(&trial.text) else { continue };
                    send(Event::Saw("(compared with gcc)".into()));
                    Behaviour { output, ending: Ok(status) }
                }
                _ => Behaviour::of(&program, engine).map_err(symptom)?,
            };
            expected.compare(&found, &original).map_err(|details| (Symptom::Differs, details))?;
        }
    }
    Ok(())
}

fn symptom(error: Error) -> (Symptom, String) {
    let symptom = match error {
        Error::InvalidIr { .. } => Symptom::InvalidIr,
        Error::Limit(_) => Symptom::Differs,
        _ => Symptom::Rejected,
    };
    (symptom, error.to_string())
}

fn run_options(memory: u64) -> RunOptions {
    let mut options = RunOptions::default();
    (options.maximum_memory, options.arguments) = (Some(memory), ARGUMENTS.map(Vec::from).into());
    options
}

struct Behaviour {
    output: String,
    /// The exit status, or the run-time error.
    ending: Result<u8, Diagnostic>,
}

impl Behaviour {
    fn of_reference(program: &Program) -> Result<Option<Self>, Error> {
        let (mut options, mut output) = (run_options(REFERENCE_MEMORY), Vec::new());
        options.maximum_operations = Some(MOST_OPERATIONS);
        match program.measure(&options, &mut INPUT.as_bytes(), &mut output).0 {
            Err(Error::Limit(_)) => Ok(None),
            status => Self::new(status, &output).map(Some),
        }
    }

    fn of(program: &Program, engine: &Engine) -> Result<Self, Error> {
        let (mut options, mut output) = (run_options(4 * REFERENCE_MEMORY), Vec::new());
        match *engine {
            Engine::Jit(threads) => options.threads = NonZeroUsize::new(threads),
            _ => options.interprets = true,
        }
        Self::new(program.run(&options, &mut INPUT.as_bytes(), &mut output), &output)
    }

    fn new(status: Result<i32, Error>, output: &[u8]) -> Result<Self, Error> {
        let ending = match status {
            Ok(status) => Ok(status as u8),
            Err(Error::Fault(fault)) => Err(fault),
            Err(other) => return Err(other),
        };
        Ok(Self { output: String::from_utf8_lossy(output).into_owned(), ending })
    }

    fn compare(&self, found: &Self, original: &Program) -> Result<(), String> {
        let ends_alike = match (&self.ending, &found.ending) {
            (Ok(first), Ok(second)) => first == second,
            (Err(first), Err(second)) => {
                loupec::may_report_either(original.module(), first, second)
            }
            _ => false,
        };
        if !ends_alike {
            return Err(format!("expected {}\nfound    {}", self.describe(), found.describe()));
        }
        let lines = |text| str::split_inclusive(text, '\n').chain(["the end"]);
        let mut pairs = (1..).zip(lines(&self.output).zip(lines(&found.output)));
        match pairs.find(|(_, (expected, found))| expected != found) {
            Some((line, (expected, found))) => {
                Err(format!("line {line} of the output is {found:?}, not {expected:?}"))
            }
            None => Ok(()),
        }
    }

    fn describe(&self) -> String {
        match &self.ending {
            Ok(status) => format!("exit status {status}"),
            Err(fault) => format!("a run-time error at {}: {}", fault.location, fault.message),
        }
    }
}
