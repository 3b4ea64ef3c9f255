//! A statement in terms of the new counters: the image of its iteration domain under its rows.

use super::{Instance, LoopCounters, Scanner};
use crate::loops::math::{Affine, CounterId, Matrix, Polyhedron, Symbol};
use crate::loops::model::StatementId;
use crate::loops::reason::{Reason, TOO_LARGE, require};
use crate::loops::schedule::{LoopKind, LoopNode};

#[derive(Clone)]
pub(super) struct Image {
    pub(super) instance: Instance,
    pub(super) constraints: Vec<Affine>,
    /// For each loop around it, the constraints that are left once the inner ones are eliminated.
    pub(super) shadows: Vec<Polyhedron>,
    /// For each of those loops, its turn within an iteration that takes a [stride](super::strides).
    pub(super) phases: Vec<i64>,
}

impl Image {
    pub(super) fn never_runs(&self) -> bool {
        self.shadows.iter().any(Polyhedron::is_plainly_empty)
            || self.shadows.first().is_some_and(Polyhedron::is_empty)
    }

    /// The part in which `constraint` holds, unless that is proved not to run where `context` does.
    /// The constraint has no counter of a loop deeper than `depth`.
    pub(super) fn part(
        &self,
        constraint: &Affine,
        depth: usize,
        context: &Polyhedron,
    ) -> Option<Self> {
        let mut here = context.and(constraint.clone());
        here.extend(self.shadows[depth].constraints());
        (!here.is_empty()).then(|| {
            let mut part = self.clone();
            part.constraints.push(constraint.clone());
            part.shadows[depth..].iter_mut().for_each(|shadow| shadow.require(constraint.clone()));
            part
        })
    }

    /// The image with `value` in the place of `counter`, unless its numbers grow too large.
    pub(super) fn with(&self, counter: CounterId, value: &Affine) -> Option<Self> {
        let replaced = |form: &Affine| {
            form.without(counter.into()).combined(1, value, form.coefficient(counter))
        };
        let mut image = self.clone();
        for (_, iteration) in &mut image.instance.iterations {
            *iteration = replaced(iteration)?;
        }
        let constraints: Option<Vec<_>> = self.constraints.iter().map(replaced).collect();
        image.constraints = Polyhedron::new(constraints?).constraints().collect();
        for shadow in &mut image.shadows {
            let constraints: Option<Vec<_>> =
                shadow.constraints().map(|form| replaced(&form)).collect();
            *shadow = Polyhedron::new(constraints?);
        }
        Some(image)
    }
}

impl Scanner<'_> {
    pub(super) fn image(
        &self,
        statement: StatementId,
        around: &[&LoopNode],
    ) -> Result<Image, Reason> {
        let instance = self.inverted(statement, around)?;
        let source_domain = self.nest.statements[statement].domain.constraints();
        let mut domain = Polyhedron::new(source_domain.map(|form| form.at(&instance.iterations)));
        for (depth, level) in around.iter().enumerate() {
            let LoopCounters { ends, counter } = self.counters_of(level);
            let tile = |number: Affine, size| [number.clone() * size, (number + 1) * size - 1];
            let [low, high] = match level.kind {
                LoopKind::Threads => ends.map(Affine::from),
                LoopKind::Tiles(size) => tile(counter.into(), size),
                LoopKind::Wavefront(size) => {
                    tile(Affine::from(counter) - self.counter(around[depth + 1]), size)
                }
                _ => tile(counter.into(), 1),
            };
            let row = level.rows[&statement].at(&instance.iterations);
            domain.extend([row.clone() - low, high - row]);
        }
        let constraints: Vec<_> = domain.constraints().collect();
        require(constraints.iter().all(Affine::is_modest), TOO_LARGE)?;
        let mut shadows = Vec::new();
        for level in around.iter().rev() {
            let LoopCounters { ends, counter } = self.counters_of(level);
            if level.kind == LoopKind::Threads {
                // The whole range is the one in which a task for a single value would have work.
                let single =
                    |symbol| ends.map(Symbol::from).contains(&symbol).then(|| counter.into());
                domain = Polyhedron::new(domain.constraints().map(|form| form.substituted(single)));
            }
            domain = domain.projected(|symbol| symbol <= counter.into());
            shadows.insert(0, domain.clone());
        }
        Ok(Image { instance, constraints, shadows, phases: vec![0; around.len()] })
    }

    /// Solves the statement's rows for its source iterations. Under a partition it has more rows
    /// than loops, and those that are not needed here are left as equalities of its image.
    fn inverted(&self, statement: StatementId, around: &[&LoopNode]) -> Result<Instance, Reason> {
        let loops = &self.nest.statements[statement].loops;
        let (mut rows, mut sides) = (Vec::new(), Vec::new());
        for level in around.iter().rev().filter(|level| level.kind.is_point_loop()) {
            let row = &level.rows[&statement];
            let invariant =
                row.substituted(|symbol| (!symbol.is_parameter()).then(Affine::default));
            rows.push(row.as_row(loops));
            sides.push(Affine::from(self.counter(level)) - invariant);
        }
        require(rows.len() >= loops.len(), "a map is not unimodular")?;
        let times_sides = |row: Vec<i64>| sides.iter().zip(row).map(|(x, a)| x.clone() * a).sum();
        let solved = Matrix { rows }.inverse()?.rows.into_iter().map(times_sides);
        Ok(Instance { statement, iterations: loops.iter().copied().zip(solved).collect() })
    }
}
