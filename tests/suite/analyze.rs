//! The `analyze` command. The analyses themselves are tested in `passes/tests`.

use loupec::passes::analysis::ANALYSES;
use serde_json::{Value, json};

use crate::support::{assert_has, on_source};

const PROGRAM: &str = "int cells[10];
int f(int a, int b) {
    int x = a + b;
    for (int i = 0; i < 10; i++) {
        cells[i] = 3 * i + x;
        if (a + b > i) a = cells[0];
    }
    return a + b;
}";

/// One column of the row whose `key` column is `wanted`.
fn cell(analysis: &str, (key, wanted): (&str, &str), column: &str) -> Value {
    let report = on_source(&format!("analyze {analysis} --format json"), PROGRAM).json();
    let rows = report["functions"][0]["rows"].as_array().unwrap();
    rows.iter().find(|row| row[key] == wanted).unwrap_or_else(|| panic!("{report}"))[column].clone()
}

#[test]
fn each_analysis_prints_a_table_at_any_level() {
    for analysis in ANALYSES {
        for level in ["", "-O2"] {
            assert_has(
                &on_source(&format!("analyze {} {level}", analysis.name), PROGRAM).text(),
                &["function f\n"],
            );
        }
    }
}

#[test]
fn the_answers_are_the_textbooks() {
    let (head, body) = (("block", "for.head"), ("block", "for.body"));
    assert_eq!(cell("dominators", body, "dominators"), json!(["entry", "for.head", "for.body"]));
    assert_eq!(cell("postdominators", head, "immediate"), "for.exit");
    assert_eq!(cell("frontiers", body, "frontier"), json!(["for.head"]));
    assert_eq!(cell("control", body, "depends_on"), json!(["for.head (true)"]));
    assert_eq!(cell("loops", ("header", "for.head"), "line"), 4);
    assert_eq!(cell("liveness", head, "in").as_array().unwrap().len(), 4);
    assert_eq!(cell("available", ("block", "entry"), "out"), json!(["a + b"]));
    assert_eq!(cell("available", head, "in"), json!([]));
    assert_eq!(cell("anticipated", head, "in"), json!(["a + b", "i < 10"]));
    assert_eq!(cell("ranges", ("source", "i * 3"), "high"), 27);
    assert_eq!(cell("induction", ("kind", "basic"), "iterations"), 10);
    assert_eq!(cell("induction", ("kind", "derived"), "step"), 3);
    assert_eq!(cell("aliases", ("alias", "may"), "reason"), Value::Null);
}

#[test]
fn steps_lead_up_to_the_fixed_point() {
    let report = on_source("analyze reaching --steps --format json", PROGRAM).json();
    let (function, steps) =
        (&report["functions"][0], report["functions"][0]["steps"].as_array().unwrap());
    assert_ne!(steps[0], function["rows"]);
    assert!(steps.ends_with(&[function["rows"].clone(), function["rows"].clone()]));
    assert_has(&on_source("analyze liveness --steps", PROGRAM).text(), &["round 1", "fixed point"]);
}

#[test]
fn wrong_usage_is_explained() {
    on_source("analyze livenes", PROGRAM).fails(2, &["liveness"]);
    on_source("analyze loops --steps", PROGRAM).fails(2, &["no steps", "reaching"]);
}
