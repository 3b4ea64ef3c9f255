//! A nest's affine partition, in words and as JSON.

use loupec_passes::loops::{NestReport, PartitionReport};
use serde_json::{Value, json};

use crate::columns::aligned;

/// The lines of the section "partition": the working and the solution or, where loops are parallel
/// as they stand, only the solution.
pub(super) fn lines(nest: &NestReport) -> Vec<String> {
    let Some(partition) = &nest.partition else { return Vec::new() };
    let PartitionReport { unknowns, dimensions, .. } = partition;
    if partition.is_plain {
        return solution(partition);
    }
    let name = if let [only] = &dimensions[..] { &only.name } else { "P" };
    let mut lines = Vec::new();
    let mut step = |heading: String, body: Vec<String>| {
        lines.extend((!body.is_empty()).then_some(heading));
        lines.extend(body.iter().map(|line| format!("  {line}")));
    };
    step(
        format!("let each instance belong to the chain {name}"),
        aligned(unknowns.iter().map(|(label, map)| vec![label.clone(), format!("{name} = {map}")])),
    );
    step(format!("both ends of a dependence must have the same {name}"), equations(partition));
    let heading = match dimensions.len() {
        1 => "a solution, whose chains are independent".into(),
        count => format!("{count} independent solutions, each a parallel loop"),
    };
    step(heading, solution(partition));
    lines.extend(shifts(partition));
    let outermost = Vec::from_iter(nest.statements.iter().filter_map(|it| it.loops.first()));
    lines.push(match outermost[..] {
        // These are several nests, which a request has fused.
        [&first, .., &last] if first != last => format!(
            "apply it by adding --transform 'distribute({})' --transform 'partition()'",
            nest.loops[first]
        ),
        _ => "apply it with --transform 'partition()'".into(),
    });
    lines
}

/// For each dependence, a line on its two instances and a line of equations.
fn equations(partition: &PartitionReport) -> Vec<String> {
    let mut lines = Vec::new();
    for constraint in &partition.constraints {
        let ([from, to], equalities) = (&constraint.ends, constraint.equalities.join(" and "));
        let comma = if equalities.is_empty() { "" } else { ", where " };
        lines.push(format!("{from} -> {to}{comma}{equalities}"));
        lines.push(format!("  {}", constraint.equations.join(", ")));
    }
    lines
}

/// A line for each statement, or one for all if their maps are the same.
fn solution(PartitionReport { dimensions, .. }: &PartitionReport) -> Vec<String> {
    let mut rows: Vec<_> = dimensions[0].maps.iter().map(|map| vec![map.label.clone()]).collect();
    for dimension in dimensions {
        for (row, map) in rows.iter_mut().zip(&dimension.maps) {
            row.push(format!("{} = {}", dimension.name, map.text));
        }
    }
    if rows.len() > 1 && rows.iter().all(|row| row[1..] == rows[0][1..]) {
        rows.truncate(1);
        rows[0][0] = "every statement".into();
    }
    aligned(rows.into_iter())
}

/// A sentence for each dimension that is no more than a shift.
fn shifts(partition: &PartitionReport) -> impl Iterator<Item = String> {
    partition.dimensions.iter().filter_map(|dimension| {
        let (along, delays) = dimension.shift.as_ref()?;
        let delayed = dimension.maps.iter().zip(delays).filter(|(_, delay)| **delay > 0);
        let delayed = delayed.map(|(map, &delay)| {
            format!("{} by {delay} iteration{}", map.label, if delay == 1 { "" } else { "s" })
        });
        let delayed = Vec::from_iter(delayed).join(", ");
        Some(format!("{} is a shift along {along}: it delays {delayed}", dimension.name))
    })
}

/// Adds the keys about the partition to the JSON of its nest.
pub(super) fn add_keys(nest: &mut Value, partition: &PartitionReport) {
    let equations = partition.constraints.iter().map(|constraint| {
        json!({
            "from": constraint.ends[0],
            "to": constraint.ends[1],
            "where": constraint.equalities,
            "equations": constraint.equations,
        })
    });
    let shifts = partition.dimensions.iter().filter_map(|dimension| {
        let (along, delays) = dimension.shift.as_ref()?;
        let labels = dimension.maps.iter().map(|map| &map.label);
        Some(json!({ "loop": along, "delays": Value::from_iter(labels.zip(delays.clone())) }))
    });
    let dimensions = maps(partition);
    nest["partition"] = dimensions[0].clone();
    nest["partition_dimensions"] = dimensions.into();
    nest["partition_unknowns"] = partition.unknowns.iter().cloned().collect();
    nest["partition_constraints"] = equations.collect();
    nest["partition_shifts"] = shifts.collect();
}

/// For each dimension, each statement's coefficients and then its constant, which is text if it is
/// symbolic.
fn maps(partition: &PartitionReport) -> Vec<Value> {
    let mut objects = Vec::new();
    for dimension in &partition.dimensions {
        let entries = dimension.maps.iter().map(|map| {
            let constant = map.constant.parse::<i64>().map_or(json!(map.constant), Value::from);
            let coefficients = map.coefficients.iter().copied().map(Value::from);
            (&map.label, Value::from_iter(coefficients.chain([constant])))
        });
        objects.push(entries.collect());
    }
    objects
}
