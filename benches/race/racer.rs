//! The ways of compiling and running a program, and timing one run.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use crate::Result;

const POLLY: &str = "-O3 -march=native -mllvm -polly -mllvm -polly-vectorizer=stripmine";

/// The newest clang that has its version in its name, as Debian's have, or else the plain one.
static CLANG: LazyLock<String> = LazyLock::new(|| {
    let mut names = (10..50).rev().map(|version| format!("clang-{version}"));
    names
        .find(|name| succeed(Command::new(name).arg("--version")).is_ok())
        .unwrap_or("clang".into())
});

#[derive(Clone)]
pub struct Racer {
    pub name: String,
    pub is_peer: bool,
    /// loupec's options, or a peer's whole command.
    words: String,
    only_compiles: bool,
}

pub fn loupec(options: &str) -> Racer {
    let name = format!("loupec {options}").trim().into();
    Racer { name, is_peer: false, words: options.into(), only_compiles: false }
}

pub fn peer(name: &str) -> Racer {
    let words = match name {
        "gcc -O3" => "gcc -O3 -march=native".into(),
        "clang -O3" => format!("{} -O3 -march=native", *CLANG),
        "Polly" => format!("{} {POLLY}", *CLANG),
        "Polly, threads" => format!("{} {POLLY} -mllvm -polly-parallel -lgomp", *CLANG),
        command => command.into(),
    };
    Racer { name: name.into(), is_peer: true, words, only_compiles: false }
}

impl Racer {
    pub fn compiling_only(self) -> Self {
        Self { only_compiles: true, ..self }
    }

    /// Whether it is loupec below its highest level.
    pub fn is_lower_level(&self) -> bool {
        !self.is_peer && ["-O0", "-O1"].contains(&&*self.words)
    }

    /// Whether a peer can build a program here. A clang may lack Polly, or OpenMP's library.
    pub fn is_usable(&self, folder: &Path) -> Result<bool> {
        let source = folder.join("empty.c");
        fs::write(&source, "int main(void) {}")?;
        Ok(!self.is_peer || succeed(&mut self.build(&source, &folder.join("empty"))).is_ok())
    }

    fn build(&self, source: &Path, binary: &Path) -> Command {
        let mut words = self.words.split_whitespace();
        let mut command = Command::new(words.next().unwrap_or_default());
        command.arg(source).arg("-o").arg(binary).args(words).args(["-w", "-ffp-contract=off"]);
        command.arg(if self.only_compiles { "-c" } else { "-lm" });
        command
    }

    /// Does all that is not timed. loupec's compilation is timed, and a peer's is not.
    pub fn prepare(&self, source: &Path, binary: &Path) -> Result<Lap> {
        let mut command;
        if self.is_peer {
            command = self.build(source, binary);
        } else {
            command = Command::new(env!("CARGO_BIN_EXE_loupec"));
            command.arg("run").arg(source).args(self.words.split_whitespace());
            command.args(self.only_compiles.then_some("--no-run"));
        }
        if self.only_compiles {
            return Ok(Lap { command, expected: Vec::new() });
        }
        if self.is_peer {
            succeed(&mut command)?;
            command = Command::new(binary);
        }
        Ok(Lap { command, expected: fs::read(source.with_extension("out"))? })
    }
}

/// A command, and what it must print.
pub struct Lap {
    command: Command,
    expected: Vec<u8>,
}

impl Lap {
    pub fn time(&mut self) -> Result<Duration> {
        let start = Instant::now();
        let output = succeed(&mut self.command)?;
        let time = start.elapsed();
        if output != self.expected {
            let [found, expected] = [&output, &self.expected].map(|it| String::from_utf8_lossy(it));
            return Err(format!("{:?} printed {found:?}, not {expected:?}", self.command).into());
        }
        Ok(time)
    }
}

/// What a command prints, if it succeeds.
fn succeed(command: &mut Command) -> Result<Vec<u8>> {
    let finished = command.output()?;
    if !finished.status.success() {
        let errors = String::from_utf8_lossy(&finished.stderr);
        return Err(format!("{command:?} failed ({}):\n{errors}", finished.status).into());
    }
    Ok(finished.stdout)
}
