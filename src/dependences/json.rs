//! A nest's dependences as JSON. `docs/loops.md` lists the keys.

use loupec_passes::loops::{Interval, NestReport, Parallelism, TransformReport};
use serde_json::{Value, json};

use super::{direction, loop_names};

pub(super) fn of(nest: &NestReport) -> Value {
    let statements = nest.statements.iter().map(|statement| {
        json!({
            "label": statement.label,
            "line": statement.location.line,
            "text": statement.text,
            "loops": loop_names(nest, &statement.loops),
            "domain": statement.domain,
        })
    });
    let dependences = nest.dependences.iter().map(|dependence| {
        json!({
            "kind": dependence.kind.name(),
            "name": dependence.name,
            "from": dependence.statements[0],
            "to": dependence.statements[1],
            "vector": vector(&dependence.vector),
            "directions": Vec::from_iter(dependence.vector.iter().map(direction)),
            "accesses": dependence.accesses,
            "reorderable": dependence.is_reorderable,
        })
    });
    let reductions = nest.reductions.iter().map(|reduction| {
        json!({
            "name": reduction.name,
            "operator": reduction.operator,
            "loops": loop_names(nest, &reduction.loops),
            "reorderable": reduction.is_reorderable,
        })
    });
    let mut object = json!({
        "function": nest.function,
        "line": nest.location.line,
        "column": nest.location.column,
        "modelled": nest.obstacle.is_none(),
        "loops": nest.loops,
        "parallel": nest.parallel,
        "statements": Vec::from_iter(statements),
        "dependences": Vec::from_iter(dependences),
        "reductions": Vec::from_iter(reductions),
        "scalars": nest.scalars,
        "assumptions": nest.assumptions,
    });
    if let Some(reason) = &nest.obstacle {
        object["reason"] = json!(reason);
    }
    if !nest.working.is_empty() {
        object["steps"] = json!(nest.working);
    }
    if let Some(parallelism) = &nest.parallelism {
        object["parallelism"] = matrices(parallelism);
    }
    if let Some(partition) = &nest.partition {
        super::partition::add_keys(&mut object, partition);
    }
    if let Some(transform) = &nest.transform {
        object["transform"] = verdict(transform);
    }
    object
}

/// An entry is a number if it is one distance, and otherwise text.
fn vector(entries: &[Interval]) -> Vec<Value> {
    let entry = |interval: &Interval| match interval.distance() {
        Some(distance) => json!(distance),
        None => json!(interval.to_string()),
    };
    entries.iter().map(entry).collect()
}

fn matrices(parallelism: &Parallelism) -> Value {
    let rows = |rows: &[Vec<Interval>]| Vec::from_iter(rows.iter().map(|row| vector(row)));
    json!({
        "vectors": rows(&parallelism.vectors),
        "matrix": parallelism.matrix.rows(),
        "product": rows(&parallelism.product),
        "zero_rows": parallelism.zero_rows,
    })
}

fn verdict(transform: &TransformReport) -> Value {
    json!({
        "matrix": transform.matrix.as_ref().map(|matrix| matrix.rows()),
        "legal": transform.objections.is_empty(),
        "violated": transform.violated,
        "objections": transform.objections,
        "code": transform.code,
    })
}
