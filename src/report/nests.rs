//! The loop nests as they were written, for the page to draw and transform.

use loupec_ir::Module;
use loupec_passes::loops::{Interval, NestReport, Request, describe};
use serde_json::{Value, json};

use crate::Error;
use crate::selection::Selection;

/// The nests of a module that has been through no pass.
pub(super) fn of(module: &Module, selection: Selection) -> Result<Vec<Value>, Error> {
    let nests = describe(module, &Request::default(), false)?;
    Ok(nests.iter().filter(|nest| selection.has_name(&nest.function)).map(as_json).collect())
}

fn as_json(nest: &NestReport) -> Value {
    let space = &nest.space;
    let statements = nest.statements.iter().zip(&space.domains).map(|(statement, domain)| {
        json!({
            "name": statement.label,
            "text": statement.text,
            "line": statement.location.line,
            "domain": domain,
        })
    });
    let dependences = nest.dependences.iter().zip(&space.dependences).map(|(dependence, pairs)| {
        json!({
            "kind": dependence.kind.name(),
            "from": dependence.statements[0],
            "to": dependence.statements[1],
            "source": dependence.accesses[0],
            "target": dependence.accesses[1],
            "vector": Vec::from_iter(dependence.vector.iter().map(Interval::to_string)),
            "ranges": pairs.bounds,
            "distances": pairs.distances,
            "pairs": pairs.iterations,
            "isReorderable": dependence.is_reorderable,
        })
    });
    json!({
        "function": nest.function,
        "line": nest.location.line,
        "obstacle": nest.obstacle,
        // The loops around every statement come first, since each holds the next.
        "loops": nest.loops[..space.bounds.len()],
        "steps": space.steps,
        "ranges": space.bounds,
        "statements": Vec::from_iter(statements),
        "dependences": Vec::from_iter(dependences),
    })
}
