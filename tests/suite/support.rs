//! Running the binary, and walking over test files.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Mutex;
use std::thread;

use tempfile::TempDir;

/// The ways to run a program that must all agree.
pub const MODES: [&str; 9] = [
    "-O0",
    "-O1",
    "-O2 --threads 1",
    "-O2 --threads 2",
    "-O2 --threads 5 --vector-bits 256 --backend cranelift",
    "-O2 --threads 2 --vector-bits 128",
    "-O2 --threads 2 --backend own --registers 4",
    "-O0 --interpret",
    "-O2 --interpret",
];

/// Success, or what went wrong.
pub type Verdict = Result<(), String>;

/// What a run of the binary did.
#[derive(Debug)]
pub struct Run {
    pub status: Option<i32>,
    pub output: String,
    pub errors: String,
}

impl Run {
    /// The standard output, if the run succeeded.
    pub fn success(self) -> Result<String, String> {
        match self.status {
            Some(0) => Ok(self.output),
            status => Err(format!("status {status:?}\n{}{}", self.output, self.errors)),
        }
    }

    /// The standard output of a run that must succeed.
    #[track_caller]
    pub fn text(self) -> String {
        assert_eq!(self.status, Some(0), "{}{}", self.output, self.errors);
        self.output
    }

    #[track_caller]
    pub fn json(self) -> serde_json::Value {
        serde_json::from_str(&self.text()).unwrap()
    }

    /// Asserts the exit status, and that standard error has each of `parts`.
    #[track_caller]
    pub fn fails(self, status: i32, parts: &[&str]) -> Self {
        assert_eq!(self.status, Some(status), "{}{}", self.output, self.errors);
        assert_has(&self.errors, parts);
        self
    }
}

#[track_caller]
pub fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no `{part}` in:\n{text}");
    }
}

/// The binary with these words as its arguments, in the project's folder.
pub fn command(words: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_loupec"));
    command.args(words.split_whitespace()).current_dir(env!("CARGO_MANIFEST_DIR"));
    command.env_remove("CLICOLOR_FORCE").env_remove("NO_COLOR");
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

pub fn finish(command: &mut Command, input: &[u8]) -> Run {
    let mut child = command.spawn().unwrap();
    let mut pipe = child.stdin.take().unwrap();
    let finished = thread::scope(|scope| {
        // The child need not read all of its input.
        scope.spawn(move || pipe.write_all(input).ok());
        child.wait_with_output().unwrap()
    });
    let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
    let (output, errors) = (text(&finished.stdout), text(&finished.stderr));
    Run { status: finished.status.code(), output, errors }
}

pub fn loupec(words: &str) -> Run {
    finish(&mut command(words), b"")
}

/// Runs a command on a file, with `NAME.in` as its input if there is one.
pub fn on_file(words: &str, file: &Path) -> Run {
    let input = fs::read(file.with_extension("in")).unwrap_or_default();
    finish(command(words).arg(file), &input)
}

/// Runs a command on C source.
pub fn on_source(words: &str, source: impl AsRef<[u8]>) -> Run {
    finish(command(words).arg("-"), source.as_ref())
}

/// A temporary folder with these files in it.
pub fn folder(files: &[(&str, &str)]) -> TempDir {
    let folder = TempDir::new().unwrap();
    for (name, text) in files {
        fs::write(folder.path().join(name), text).unwrap();
    }
    folder
}

pub fn project_path(relative: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(relative)
}

pub fn read(file: &Path) -> Result<String, String> {
    let bytes = fs::read(file).map_err(|error| format!("{}: {error}", file.display()))?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// The programs in and below a folder of the project.
pub fn programs_in(folder: &str) -> Vec<PathBuf> {
    files_in(folder, &["c", "sy", "ir"])
}

pub fn files_in(folder: &str, extensions: &[&str]) -> Vec<PathBuf> {
    let (mut pending, mut files) = (vec![project_path(folder)], Vec::new());
    while let Some(path) = pending.pop() {
        if path.is_dir() {
            pending.extend(fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path()));
        } else if extensions.iter().any(|&wanted| path.extension() == Some(wanted.as_ref())) {
            files.push(path);
        }
    }
    files.sort();
    files
}

/// Tests each file, on all cores, and reports every failure.
pub fn for_each(files: Vec<PathBuf>, test: impl Fn(&Path) -> Verdict + Sync) {
    assert!(!files.is_empty(), "there is nothing to test");
    let only = std::env::var("ONLY").unwrap_or_default();
    let pending = Mutex::new(files.iter().filter(|file| file.to_string_lossy().contains(&only)));
    let next = || pending.lock().unwrap().next();
    let failures = Mutex::new(Vec::new());
    thread::scope(|scope| {
        for _ in 0..thread::available_parallelism().map_or(1, usize::from) {
            scope.spawn(|| {
                while let Some(file) = next() {
                    if let Err(problem) = test(file) {
                        failures.lock().unwrap().push(format!("{}: {problem}", file.display()));
                    }
                }
            });
        }
    });
    let failures = failures.into_inner().unwrap();
    assert!(failures.is_empty(), "{} failed:\n\n{}", failures.len(), failures.join("\n\n"));
}

/// Compares two texts, and shows the first line that differs.
pub fn same(what: &str, expected: &str, found: &str) -> Verdict {
    let lines = |text| str::split_inclusive(text, '\n').map(Some).chain([None]);
    match lines(expected).zip(lines(found)).enumerate().find(|(_, (left, right))| left != right) {
        None => Ok(()),
        Some((index, (expected, found))) => {
            Err(format!("{what}: line {} is {found:?}, not {expected:?}", index + 1))
        }
    }
}

/// Checks that running `file` with these options succeeds and prints `expected`.
pub fn prints(options: &str, file: &Path, expected: &str) -> Verdict {
    let output = on_file(&format!("run {options}"), file).success();
    same(options, expected, &output.map_err(|problem| format!("{options}: {problem}"))?)
}
