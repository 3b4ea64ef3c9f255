//! Lists the files of `examples/` and `assignments/`, so that the binary can carry them, and
//! chooses how the binary is linked.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    // Relocating the binary's tables at each start takes a tenth of a small program's whole run.
    let is_static =
        env::var("CARGO_CFG_TARGET_FEATURE").is_ok_and(|all| all.contains("crt-static"));
    if variable("TARGET") == "x86_64-unknown-linux-gnu" && !is_static {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
    if variable("TARGET") == "wasm32-unknown-unknown" {
        println!("cargo::rustc-link-arg-bins=--compress-relocations");
        println!("cargo::rustc-link-arg-bins=--strip-debug");
    }
    list("examples", &["c", "sy", "ir", "py", "rs"])?;
    list("assignments", &["c", "in", "py", "md"])
}

fn variable(name: &str) -> String {
    env::var(name).expect("Cargo sets it")
}

/// Writes `FOLDER.rs`: a slice with the path and the text of each file that has such an extension.
fn list(folder: &str, extensions: &[&str]) -> io::Result<()> {
    println!("cargo::rerun-if-changed={folder}");
    let root = Path::new(&variable("CARGO_MANIFEST_DIR")).join(folder);
    let mut paths = files_below(&root)?;
    paths.retain(|path| extensions.iter().any(|known| path.extension() == Some(known.as_ref())));
    paths.sort();
    let row = |path: &PathBuf| {
        let name = path.strip_prefix(&root).unwrap_or(path).to_string_lossy().replace('\\', "/");
        format!("({name:?}, include_str!({path:?})),")
    };
    let rows: String = paths.iter().map(row).collect();
    fs::write(Path::new(&variable("OUT_DIR")).join(format!("{folder}.rs")), format!("&[{rows}]"))
}

fn files_below(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder)? {
        match entry?.path() {
            path if path.is_dir() => files.extend(files_below(&path)?),
            path => files.push(path),
        }
    }
    Ok(files)
}
