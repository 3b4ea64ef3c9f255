//! What a class hands in, and how to run it.
//!
//! Each submission runs in a temporary copy. There its line ends and permissions can be put right,
//! what it writes litters nothing, and one student's `json.py` is not imported by all the others.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use same_file::is_same_file;
use tempfile::TempDir;

use crate::Error;
use crate::cli::behaviour::with_plain_newlines;

/// What runs a script with each extension. Its `#!` line is for the student's machine, not this one.
const INTERPRETERS: [(&str, &str); 5] =
    [("py", "python3"), ("sh", "bash"), ("js", "node"), ("rb", "ruby"), ("pl", "perl")];

/// How a compiled program starts, on Linux, macOS and Windows.
const MAGIC_NUMBERS: [&[u8]; 3] = [b"\x7fELF", b"\xcf\xfa\xed\xfe", b"MZ\x90"];

/// Of several scripts in a folder, the pass is the first that has one of these names.
const USUAL_NAMES: [&str; 2] = ["pass", "main"];

/// What tools and archives leave behind, besides hidden files.
const LITTER: [&str; 3] = ["__MACOSX", "__pycache__", "venv"];

/// The name of the copy that runs, which no library has.
const STAGED_NAME: &str = "loupec-submission";

/// A pass, or a folder that has one.
pub(super) struct Submission {
    pub student: String,
    pub path: PathBuf,
}

/// A submission that is ready to run. The copy goes when this does.
pub(super) struct Staged {
    pub script: PathBuf,
    _folder: TempDir,
}

/// The submissions in `folder`, and the files there that are none. A file is a class of one.
pub(super) fn collect(
    folder: &Path,
    programs: &Path,
) -> Result<(Vec<Submission>, Vec<PathBuf>), Error> {
    let refusal = |cause| Error::io(format!("read {}", folder.display()), cause);
    let (mut paths, strays) = match folder.metadata().map_err(refusal)?.is_dir() {
        true => entries(folder)
            .map_err(refusal)?
            .into_iter()
            .partition(|path| path.is_dir() || is_pass(path)),
        false => (vec![folder.to_owned()], Vec::new()),
    };
    paths.retain(|path| !path.is_dir() || !is_same_file(path, programs).unwrap_or(false));
    if paths.is_empty() {
        return Err(Error::Usage(format!(
            "{} has no pass, and no folder for one",
            folder.display()
        )));
    }
    let short_names: Vec<_> = paths
        .iter()
        .map(|path| if path.is_dir() { path.file_name() } else { path.file_stem() })
        .collect();
    let submission = |(path, short): (&PathBuf, &Option<&OsStr>)| {
        let is_unique = short_names.iter().filter(|other| *other == short).count() == 1;
        let name = if is_unique { *short } else { path.file_name() };
        Submission {
            student: name.unwrap_or_default().to_string_lossy().into(),
            path: path.clone(),
        }
    };
    Ok((paths.iter().zip(&short_names).map(submission).collect(), strays))
}

/// Copies the submission at `path`, or says why it cannot run. `entry` names a folder's pass.
pub(super) fn stage(path: &Path, entry: Option<&OsStr>) -> Result<Staged, String> {
    let refusal = |cause| format!("cannot read {}: {cause}", path.display());
    let (root, files) = match path.metadata().map_err(refusal)?.is_dir() {
        true => (path, files_below(path).map_err(refusal)?),
        false => (path.parent().unwrap_or(path), vec![path.to_owned()]),
    };
    let script = choose_pass(&files, entry.filter(|_| path.is_dir()))?;
    copy(root, &files, script).map_err(|cause| format!("cannot copy {}: {cause}", path.display()))
}

/// The program and the arguments that run `script`, if it is something that can run.
pub(super) fn command(script: &Path) -> Option<Vec<String>> {
    let known = INTERPRETERS.iter().find(|(extension, _)| {
        script.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension))
    });
    let mut words = match known {
        Some((_, interpreter)) => vec![interpreter.to_string()],
        None => {
            let mut start = Vec::new();
            File::open(script).ok()?.take(256).read_to_end(&mut start).ok()?;
            match is_compiled(&start) {
                true => Vec::new(),
                false => interpreter_named_by(&plain(start))?,
            }
        }
    };
    words.push(script.to_string_lossy().into());
    Some(words)
}

fn interpreter_named_by(script: &[u8]) -> Option<Vec<String>> {
    let script = String::from_utf8_lossy(script);
    let line = script.strip_prefix("#!")?.lines().next()?;
    Some(line.split_whitespace().map(str::to_owned).collect())
}

fn is_compiled(contents: &[u8]) -> bool {
    MAGIC_NUMBERS.iter().any(|magic| contents.starts_with(magic))
}

/// The executable bit says nothing: some archives give it to every file, and others to none.
fn is_pass(path: &Path) -> bool {
    path.is_file() && command(path).is_some()
}

fn choose_pass<'a>(files: &'a [PathBuf], entry: Option<&OsStr>) -> Result<&'a Path, String> {
    let passes: Vec<_> = files.iter().filter(|file| is_pass(file)).collect();
    let names: Vec<_> = entry.map_or(USUAL_NAMES.map(OsStr::new).into(), |entry| vec![entry]);
    let named = names.into_iter().find_map(|name| {
        let has_name =
            |path: &&&PathBuf| [path.file_name(), path.file_stem()].contains(&Some(name));
        passes.iter().filter(has_name).min_by_key(|path| path.components().count())
    });
    match (named, &passes[..]) {
        (Some(pass), _) | (None, [pass]) => Ok(pass),
        (None, []) => {
            let extensions = INTERPRETERS.map(|(extension, _)| format!(".{extension}")).join(", ");
            Err(format!("there is no pass: no {extensions}, `#!` line or compiled program"))
        }
        (None, _) => {
            let names = passes.iter().filter_map(|path| path.file_name());
            let names = Vec::from_iter(names.map(OsStr::to_string_lossy)).join(", ");
            Err(format!("`--entry` must say which of these is the pass: {names}"))
        }
    }
}

/// Copies `files`, which lie below `root`, and makes `script` fit to run.
fn copy(root: &Path, files: &[PathBuf], script: &Path) -> io::Result<Staged> {
    let folder = tempfile::Builder::new().prefix("loupec-").tempdir()?;
    let place = |file: &Path| folder.path().join(file.strip_prefix(root).unwrap_or(file));
    let mut staged = place(script).with_file_name(STAGED_NAME);
    staged.set_extension(script.extension().unwrap_or_default());
    fs::create_dir_all(staged.parent().unwrap_or(folder.path()))?;
    for file in files.iter().filter(|file| *file != script) {
        fs::create_dir_all(place(file.parent().unwrap_or(root)))?;
        fs::copy(file, place(file))?;
    }
    let contents = fs::read(script)?;
    fs::write(&staged, if is_compiled(&contents) { contents } else { plain(contents) })?;
    #[cfg(unix)]
    fs::set_permissions(&staged, std::os::unix::fs::PermissionsExt::from_mode(0o700))?;
    Ok(Staged { script: staged, _folder: folder })
}

/// A script without a byte-order mark or CRLF, on which shells stumble.
fn plain(script: Vec<u8>) -> Vec<u8> {
    with_plain_newlines(&loupec_system::without_byte_order_mark(script))
}

fn entries(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for entry in fs::read_dir(folder)? {
        let name = entry?.file_name();
        if !name.as_encoded_bytes().starts_with(b".")
            && !LITTER.iter().any(|litter| name == *litter)
        {
            paths.push(folder.join(name));
        }
    }
    paths.sort();
    Ok(paths)
}

/// A link is left out, for it may lead in a circle, or to what is not the student's.
fn files_below(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for path in entries(folder)? {
        let kind = path.symlink_metadata()?.file_type();
        if kind.is_dir() {
            files.extend(files_below(&path)?);
        } else if kind.is_file() {
            files.push(path);
        }
    }
    Ok(files)
}
