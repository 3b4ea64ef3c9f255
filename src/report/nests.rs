//! The loop nests as they were written, for the page to draw and transform.

use loupec_ir::Module;
use loupec_passes::loops::{Inequalities, Interval, NestReport, Request, describe};
use serde_json::{Value, json};

use crate::Error;
use crate::selection::Selection;

/// The nests of a module that has been through no pass.
pub(super) fn of(module: &Module, selection: Selection) -> Result<Vec<Value>, Error> {
    let nests = describe(module, &Request::default(), false)?;
    Ok(nests.iter().filter(|nest| selection.has_name(&nest.function)).map(as_json).collect())
}

fn as_json(nest: &NestReport) -> Value {
    let Inequalities { parameters, window, counters, domains, dependences, partition, .. } =
        nest.inequalities();
    let loops = nest.loops.iter().zip(&nest.parallel).zip(counters);
    let loops = loops.map(|((name, is_parallel), (step, offset))| {
        json!({ "name": name, "step": step, "offset": offset, "isParallel": is_parallel })
    });
    let statements = nest.statements.iter().zip(domains).map(|(statement, domain)| {
        json!({
            "name": statement.label,
            "text": statement.text,
            "line": statement.location.line,
            "loops": statement.loops,
            "domain": domain,
        })
    });
    let dependences = nest.dependences.iter().zip(dependences).zip(&nest.space.dependences);
    let dependences = dependences.map(|((dependence, pairs), distances)| {
        json!({
            "kind": dependence.kind.name(),
            "from": dependence.statements[0],
            "to": dependence.statements[1],
            "source": dependence.accesses[0],
            "target": dependence.accesses[1],
            "vector": Vec::from_iter(dependence.vector.iter().map(Interval::to_string)),
            "ranges": distances.bounds,
            "carrier": dependence.carrier,
            "isReorderable": dependence.is_reorderable,
            "hull": pairs.hull,
            "parts": pairs.parts,
            "doubt": pairs.doubt,
        })
    });
    let dimensions = nest.partition.iter().flat_map(|partition| &partition.dimensions);
    let maps = dimensions.flat_map(|dimension| {
        dimension.maps.iter().map(|map| [&map.label, &dimension.name, &map.text])
    });
    json!({
        "function": nest.function,
        "line": nest.location.line,
        "column": nest.location.column,
        "obstacle": nest.obstacle,
        "loops": Vec::from_iter(loops),
        "parameters": parameters,
        "window": window,
        "statements": Vec::from_iter(statements),
        "dependences": Vec::from_iter(dependences),
        "suggestion": nest.parallelism.as_ref().map(|found| found.matrix.rows()),
        "partition": partition,
        "partitionText": Vec::from_iter(maps),
    })
}
