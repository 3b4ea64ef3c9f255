//! What ARCHITECTURE.md says of this crate's own source.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

/// The lines of each source file at or under `path`, without comments.
fn code(path: &Path) -> Vec<(PathBuf, Vec<String>)> {
    if path.is_dir() {
        return fs::read_dir(path)
            .unwrap()
            .flat_map(|entry| code(&entry.unwrap().path()))
            .collect();
    } else if path.extension().is_none_or(|extension| extension != "rs") {
        return Vec::new();
    }
    let text = fs::read_to_string(path).unwrap();
    let lines = text.lines().filter(|line| !line.trim_start().starts_with("//"));
    vec![(path.to_owned(), lines.map(String::from).collect())]
}

fn first_word(text: &str) -> &str {
    text.split(|letter: char| !letter.is_alphanumeric() && letter != '_').next().unwrap()
}

#[test]
fn each_part_of_the_loop_optimizer_uses_only_those_declared_before_it() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("src/loops");
    let (_, root) = &code(&folder.join("mod.rs"))[0];
    let declared = root.iter().filter_map(|line| line.split_once("mod "));
    let parts: Vec<_> = declared.map(|(_, name)| first_word(name)).collect();
    let mut uses = 0;
    for (position, part) in parts.iter().enumerate() {
        let files = [folder.join(part), folder.join(format!("{part}.rs"))];
        for (file, lines) in files.iter().filter(|path| path.exists()).flat_map(|path| code(path)) {
            // A relative path to another part would escape this test.
            let depth = file.strip_prefix(&folder).unwrap().iter().count()
                - usize::from(file.ends_with("mod.rs"));
            let way_out = format!("use {}", "super::".repeat(depth));
            assert!(!lines.iter().any(|line| line.starts_with(&way_out)), "{}", file.display());
            for used in
                lines.iter().flat_map(|line| line.split("crate::loops::").skip(1)).map(first_word)
            {
                assert!(parts[..=position].contains(&used), "{} uses `{used}`", file.display());
                uses += 1;
            }
        }
    }
    assert!(uses > 100);
}

#[test]
fn no_two_types_have_one_name() {
    let mut homes = BTreeMap::new();
    for (file, lines) in code(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src")) {
        for pair in lines.windows(2).filter(|pair| !pair[0].starts_with("#[deprecated")) {
            let item = pair[1].strip_prefix("pub").and_then(|rest| rest.split_once(' '));
            let item = item.map_or(&*pair[1], |(_, item)| item);
            if let Some(("struct" | "enum" | "type", rest)) = item.split_once(' ') {
                let other = homes.insert(first_word(rest).to_owned(), file.clone());
                assert_eq!(other, None, "`{}` is in {} too", first_word(rest), file.display());
            }
        }
    }
    assert!(homes.contains_key("DependenceVector"));
}
