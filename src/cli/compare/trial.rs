//! Running both sides on the same input.

use std::io::{self, IsTerminal, Read};
use std::path::Path;
use std::time::Duration;

use loupec_backend::MachineCode;
use loupec_ir::{Module, Opcode};
use loupec_system::{Instant, open, stdin};

use super::{Arguments, NAMES, Side};
use crate::cli::behaviour::Behaviour;
use crate::cli::session::companion;
use crate::{Error, RunOptions};

/// How long one run may take, unless `--timeout` says otherwise.
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(3);

/// The most input that is kept for both runs, against a pipe that never ends.
const INPUT_LIMIT: u64 = 256 << 20;

pub(super) struct Trial {
    pub runs: [Behaviour; 2],
    /// The time of each run, if they were too long for the interpreter and ran as machine code.
    pub seconds: Option<[f64; 2]>,
    /// Where the input came from, if the program reads any.
    pub input: Option<String>,
    /// The first line of output that differs, and the endings if they do.
    pub difference: Option<String>,
}

impl Trial {
    /// There is none if the program has no `main`.
    pub fn of(
        sides: &[Side; 2],
        arguments: &Arguments,
        original: &Module,
    ) -> Result<Option<Self>, Error> {
        let modules = sides.each_ref().map(|side| side.program.module());
        if modules.iter().any(|module| module.function_named("main").is_none()) {
            return Ok(None);
        }
        let (input, bytes) = match modules.into_iter().any(reads_input) {
            true => read_input(arguments).map(|(name, bytes)| (Some(name), bytes))?,
            false => (None, Vec::new()),
        };
        let mut options = RunOptions { interprets: true, ..arguments.resources.options() };
        options.timeout.get_or_insert(DEFAULT_TIMEOUT);
        let observe = |side: &Side, options| Behaviour::observe(&side.program, options, &bytes);
        let mut runs = [observe(&sides[0], &options)?, observe(&sides[1], &options)?];

        let mut seconds = None;
        let may_compile = MachineCode::is_supported() && sides.iter().all(|side| side.is_safe);
        let compiled = RunOptions { interprets: false, ..options.clone() };
        if may_compile && runs.iter().any(Behaviour::is_cut_short) {
            let mut times = [0.0; 2];
            for (index, side) in sides.iter().enumerate() {
                let (start, score) = (Instant::now(), runs[index].score);
                runs[index] = observe(side, &compiled)?;
                (runs[index].score, times[index]) = (score, start.elapsed().as_secs_f64());
            }
            seconds = Some(times);
        }
        let difference = runs[0].difference(&runs[1], original, NAMES);
        Ok(Some(Self { runs, seconds, input, difference }))
    }
}

fn reads_input(module: &Module) -> bool {
    module.functions.values().any(|function| {
        let mut opcodes = function.instructions().filter_map(|value| function.opcode(value));
        opcodes.any(|opcode| matches!(opcode, Opcode::Scan | Opcode::GetCharacter))
    })
}

/// The input's name and its contents.
fn read_input(arguments: &Arguments) -> Result<(String, Vec<u8>), Error> {
    let file = &arguments.source.file;
    let name = |path: &Path| path.display().to_string();
    if let Some(path) = &arguments.input {
        read_whole(name(path), open(path))
    } else if let Some(bytes) = companion(file, "in")? {
        Ok((name(&file.with_extension("in")), bytes))
    } else if file == "-" || io::stdin().is_terminal() {
        read_whole("standard input".into(), Ok(io::empty()))
    } else {
        read_whole("standard input".into(), Ok(stdin()))
    }
}

fn read_whole(name: String, reader: io::Result<impl Read>) -> Result<(String, Vec<u8>), Error> {
    let mut bytes = Vec::new();
    match reader.and_then(|reader| reader.take(INPUT_LIMIT + 1).read_to_end(&mut bytes)) {
        Err(cause) => Err(Error::io(format!("read {name}"), cause)),
        Ok(0) => Ok(("empty".into(), bytes)),
        Ok(length) if length as u64 <= INPUT_LIMIT => Ok((name, bytes)),
        Ok(_) => Err(Error::Usage(format!("{name} exceeds {} MiB", INPUT_LIMIT >> 20))),
    }
}
