//! A program's own headers.

use std::fs;

use tempfile::TempDir;

use crate::support::{Run, assert_has, command, finish, folder, on_source};

/// A folder with `secret.h`, `extra/far.h`, and these files in `own/`.
fn project(files: &[(&str, &str)]) -> TempDir {
    let root = folder(&[("secret.h", "#define SECRET 42\n")]);
    for (path, text) in [("../extra/far.h", "#define FAR 7\n")].iter().chain(files) {
        let path = root.path().join("own").join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    root
}

fn within(root: &TempDir, words: &str) -> Run {
    finish(command(words).current_dir(root.path()), b"")
}

#[test]
fn a_header_is_found_beside_its_includer_and_read_once() {
    let main = "#include \"stdio.h\"\n#include \"parts/a.h\"\n#include \"parts/b.h\"\n\
        int main(void) { printf(\"%d %s %d\", line(), FILE_OF_B, count); }";
    let first = "#include \"b.h\"\n\nint line(void) { return __LINE__; }";
    let second = "\u{feff}#pragma once\r\nint count = 5;\r\nconst char *FILE_OF_B = __FILE__;";
    let root = project(&[("main.c", main), ("parts/a.h", first), ("parts/b.h", second)]);
    assert_eq!(within(&root, "run own/main.c").text().replace('\\', "/"), "3 own/parts/b.h 5");
}

#[test]
fn the_folders_of_the_option_are_searched() {
    let root = project(&[("main.c", "#include \"far.h\"\nint main(void) { return FAR; }")]);
    within(&root, "run own/main.c").fails(1, &["cannot find the header \"far.h\"", "-I"]);
    assert_eq!(within(&root, "run -I extra own/main.c").status, Some(7));
}

#[test]
fn errors_are_placed_in_the_header() {
    let main = "#include \"a.h\"\nint main(void) { return third(0); }";
    let header = "// A comment.\nint third(int x) { return 3 / DIVISOR; }";
    let root = project(&[("main.c", main), ("a.h", header)]);
    within(&root, "run own/main.c").fails(1, &["`DIVISOR` is not declared", "a.h:2:"]);
    within(&root, "run -D DIVISOR=x own/main.c").fails(70, &["by zero", "a.h:2:", "int third"]);
    assert_has(&within(&root, "check -D DIVISOR=x own/main.c").output, &["error at", "a.h:2:"]);
}

#[test]
fn a_header_that_includes_itself_is_an_error() {
    let root = project(&[("main.c", "#include \"a.h\""), ("a.h", "#include \"a.h\"")]);
    within(&root, "run own/main.c").fails(1, &["200", "#pragma once"]);
}

#[test]
fn check_keeps_a_program_within_its_folder() {
    let main = "#include \"../secret.h\"\nint main(void) { return SECRET; }";
    let root = project(&[("main.c", main)]);
    assert_eq!(within(&root, "run own/main.c").status, Some(42));
    let refused = within(&root, "check own/main.c");
    assert_eq!(refused.status, Some(1));
    assert_has(&refused.output, &["only files under the program's own folder"]);
}

#[cfg(unix)]
#[test]
fn check_follows_no_link_out_of_the_folder() {
    let root = project(&[("main.c", "#include \"link.h\"\nint main(void) { return SECRET; }")]);
    std::os::unix::fs::symlink("../secret.h", root.path().join("own/link.h")).unwrap();
    assert_eq!(within(&root, "run own/main.c").status, Some(42));
    assert_has(&within(&root, "check own/main.c").output, &["cannot find the header"]);
}

#[test]
fn the_known_headers_need_no_file() {
    let source = "#include \"stdio.h\"\n#include \"sylib.h\"\nint main(void) { puts(\"yes\"); }";
    assert_eq!(on_source("run", source).text(), "yes\n");
}
