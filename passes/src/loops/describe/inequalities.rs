//! A nest as systems of integer inequalities, for a reader that has a solver of its own.

use std::collections::BTreeSet;

use super::sample::{Instances, Relation};
use super::{Constraints, NestReport, PartitionMap};
use crate::loops::math::{Affine, Polyhedron, Symbol};

/// The statements and dependences of a nest, with nothing projected away.
///
/// All rows have the same unknowns: the parameters, the iteration of each of [`NestReport::loops`],
/// the later iteration of each, and then quotients, which may have any integer value.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Inequalities {
    /// Each parameter, with a value that suits a picture.
    pub parameters: Vec<(String, i64)>,
    /// With those values, the iterations of each of the shared loops that are worth drawing.
    pub window: Vec<Vec<i64>>,
    /// Each loop's counter is the first of these times its iteration, plus the second, which is C.
    pub counters: Vec<(i64, String)>,
    /// The iterations in which each statement runs.
    pub domains: Vec<Constraints>,
    /// The pairs of instances of each dependence.
    pub dependences: Vec<InstancePairs>,
    /// For each dimension of the partition, each statement's label and its map as a row.
    pub partition: Vec<Vec<(String, Vec<i64>)>>,
}

/// The pairs of instances of one dependence.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct InstancePairs {
    /// Those that a transformation has to keep in order.
    pub hull: Constraints,
    /// Those among them that touch the same cell, which are fewer if a subscript has pieces.
    pub parts: Vec<Constraints>,
    /// Why even those may not.
    pub doubt: Option<&'static str>,
}

impl NestReport {
    /// The nest in numbers.
    pub fn inequalities(&self) -> Inequalities {
        let instances @ Instances { loops, domains, dependences, .. } = &self.instances;
        let relations = instances.relations();
        let (values, window) = instances.window(&relations, &[]);

        let mut unknowns = Vec::from_iter(values.iter().map(|&(symbol, _)| symbol));
        unknowns.extend(loops.iter().map(|counter| Symbol::Iteration(counter.id)));
        unknowns.extend(loops.iter().map(|counter| Symbol::Later(counter.id)));
        let is_known = |map: &PartitionMap| map.form.symbols().all(|it| unknowns.contains(&it));
        let dimensions = self.partition.iter().flat_map(|partition| &partition.dimensions);
        let dimensions = Vec::from_iter(dimensions.filter(|it| it.maps.iter().all(is_known)));

        let hulls = dependences.iter().map(|dependence| &dependence.pairs);
        let parts = relations.iter().flat_map(|relation| &relation.parts);
        let forms = domains.iter().chain(hulls).chain(parts).flat_map(Polyhedron::constraints);
        let mut others: BTreeSet<_> = forms.flat_map(|it| Vec::from_iter(it.symbols())).collect();
        others.retain(|symbol| !unknowns.contains(symbol));
        unknowns.extend(others);

        let row = |form: &Affine| {
            unknowns.iter().map(|&symbol| form.coefficient(symbol)).chain([form.constant]).collect()
        };
        let rows = |system: &Polyhedron| system.constraints().map(|form| row(&form)).collect();
        let pairs = |(hull, Relation { parts, doubt }): (&Polyhedron, &Relation)| InstancePairs {
            hull: rows(hull),
            parts: parts.iter().map(rows).collect(),
            doubt: *doubt,
        };
        let map = |map: &PartitionMap| (map.label.clone(), row(&map.form));
        Inequalities {
            parameters: instances.named(&values),
            window: window.into_iter().map(Vec::from_iter).collect(),
            counters: loops.iter().map(|it| (it.step, it.offset_text.clone())).collect(),
            domains: domains.iter().map(rows).collect(),
            dependences: dependences
                .iter()
                .map(|it| &it.pairs)
                .zip(&relations)
                .map(pairs)
                .collect(),
            partition: dimensions.iter().map(|it| it.maps.iter().map(map).collect()).collect(),
        }
    }
}
