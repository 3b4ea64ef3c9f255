//! The independent witness. The interpreter and the folder share their arithmetic, and every setup
//! shares the front end, so only another compiler can find a fault in those.

use std::fs::{self, File};
use std::process::Command;

use crate::generate::{ARGUMENTS, HEADER_FOLDER, INPUT};

/// The language's meaning, and a trap wherever C defines none.
const OPTIONS: &str = "-O0 -w -fwrapv -ffp-contract=off -fno-builtin -frounding-math \
    -ftrivial-auto-var-init=zero -fsanitize=undefined,float-cast-overflow \
    -fsanitize-undefined-trap-on-error -Werror=implicit-function-declaration";

/// Whether gcc is there, and has the types of x86-64 Linux.
pub fn is_available() -> bool {
    cfg!(all(target_arch = "x86_64", target_os = "linux")) && run("int main(void) {}").is_some()
}

/// The output and the exit status, if gcc accepts the program and C defines what it does.
pub fn run(text: &str) -> Option<(String, u8)> {
    let folder = tempfile::tempdir().ok()?;
    let [source, input, binary] =
        ["program.c", "input", "program"].map(|it| folder.path().join(it));
    fs::write(&source, text).and_then(|()| fs::write(&input, INPUT)).ok()?;
    let mut gcc = Command::new("gcc");
    gcc.args(OPTIONS.split_whitespace()).args(["-I", HEADER_FOLDER]);
    gcc.arg(source).arg("-o").arg(&binary).arg("-lm");
    gcc.output().ok().filter(|finished| finished.status.success())?;
    let finished =
        Command::new(binary).args(ARGUMENTS).stdin(File::open(input).ok()?).output().ok()?;
    let output = String::from_utf8_lossy(&finished.stdout);
    Some((output.replace("-nan", "nan").replace("-NAN", "NAN"), finished.status.code()? as u8))
}
