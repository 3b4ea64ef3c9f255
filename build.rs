//! Lists the files of `examples/`, so that `loupec examples` can carry them in the binary, and
//! chooses how the binary is linked.

use std::path::Path;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=examples");
    let variable = |name| env::var(name).expect("Cargo sets it");
    // Relocating the binary's tables at each start takes a tenth of a small program's whole run.
    let is_static =
        env::var("CARGO_CFG_TARGET_FEATURE").is_ok_and(|all| all.contains("crt-static"));
    if variable("TARGET") == "x86_64-unknown-linux-gnu" && !is_static {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
    let entries = fs::read_dir(Path::new(&variable("CARGO_MANIFEST_DIR")).join("examples"))?;
    let mut paths = entries.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    let is_program =
        |end: &std::ffi::OsStr| ["c", "sy", "ir", "py", "rs"].iter().any(|known| end == *known);
    paths.retain(|path| path.extension().is_some_and(is_program));
    paths.sort();
    let row = |path: &std::path::PathBuf| {
        format!("({:?}, include_str!({path:?})),", path.file_name().unwrap_or_default())
    };
    let rows: String = paths.iter().map(row).collect();
    fs::write(Path::new(&variable("OUT_DIR")).join("examples.rs"), format!("&[{rows}]"))
}
