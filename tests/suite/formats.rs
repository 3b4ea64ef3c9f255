//! The forms of `deps` that are for slides and exams.

use std::process::Command;

use serde_json::json;

use crate::support::{assert_has, folder, on_file, on_source};

const AWKWARD: &str = "for (i = 1; i < n; i++) for (j = 0; j < n; j++)
    φ_1[i][j] = (φ_1[i - 1][j + 1] % 3 | x) & ~注 ^ j << 2;";

#[test]
fn directions_compare_the_earlier_iteration_with_the_later() {
    let around = "for (i = 0; i < n; i++) for (j = 0; j < n; j++) for (k = 0; k < n; k++)";
    for (statement, directions) in [
        ("a[i][j][k] = a[i - 2][j][k + 1];", ["<", "=", ">"]),
        ("a[i][j][k] = a[i - 1][n - 1][n - 1];", ["<", ">=", ">="]),
        ("a[i][j][k] = a[i - 1][k][j];", ["<", "*", "*"]),
    ] {
        let snippet = format!("{around} {statement}");
        let text = on_source("deps --snippet --directions", &snippet).text();
        assert_has(&text, &[&format!("({})", directions.join(", "))]);
        let answer = on_source("deps --snippet --format json", &snippet).json();
        assert_eq!(answer["nests"][0]["dependences"][0]["directions"], json!(directions));
    }
}

#[test]
fn the_identity_is_never_advised() {
    let around = "for (i = 0; i < n; i++) for (j = 0; j < n; j++)";
    let text = on_source("deps --snippet", format!("{around} a[i][j] = a[i][j - 1];")).text();
    assert!(text.contains("parallel as it stands") && !text.contains("matrix("), "{text}");
    let text = on_source("deps --snippet", format!("{around} a[i][j] = a[i - 1][j];")).text();
    assert_has(&text, &["matrix([[0,1],[1,0]])"]);
}

#[test]
fn markdown_keeps_code_in_its_cell() {
    let text = on_source("deps --snippet --format markdown", AWKWARD).text();
    assert_has(&text, &[r"### \<stdin\>:1:1", r" \| x", "| `(1, -1)` | carried by i |"]);
}

#[test]
fn latex_compiles_with_no_package() {
    let folder = folder(&[("a_b%&#{}.c", AWKWARD)]);
    let words = "deps --snippet --steps --directions --transform skew(j,i,1) --format latex";
    let fragment = on_file(words, &folder.path().join("a_b%&#{}.c")).text();
    assert_has(&fragment, &[r"\begin{tabular}", r"$\phi$", r"\%"]);
    // In a command's argument, as on a slide.
    let document = format!(
        "\\documentclass{{article}}\\newcommand\\slide[1]{{#1}}\\begin{{document}}\n\
         \\slide{{{fragment}}}\\end{{document}}\n"
    );
    std::fs::write(folder.path().join("slide.tex"), document).unwrap();
    let mut latex = Command::new("pdflatex");
    latex.args(["-interaction=nonstopmode", "slide.tex"]).current_dir(folder.path());
    let Ok(finished) = latex.output() else { return eprintln!("skipped: there is no pdflatex") };
    assert!(finished.status.success(), "{}", String::from_utf8_lossy(&finished.stdout));
}
