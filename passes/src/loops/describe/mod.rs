//! What `loupec deps` says of each nest.

mod as_written;
mod inequalities;
mod partition;
mod remedies;
mod report;
mod sample;
mod space;
mod working;

use loupec_ir::{Module, Type};

pub use self::as_written::describe_as_written;
pub use self::inequalities::{Inequalities, InstancePairs};
pub use self::partition::{PartitionConstraint, PartitionDimension, PartitionMap, PartitionReport};
pub use self::report::{
    DependenceReport, NestReport, Parallelism, ReductionReport, StatementReport, TransformReport,
};
pub use self::sample::{Instances, Sample};
pub use self::space::{Bounds, Constraints, Pairs, Space};
use crate::loops::dependence::{Dependence, DependenceId};
use crate::loops::driver::{FunctionPlans, location_of};
use crate::loops::math::{DependenceVector, LoopId, Matrix, unimodular};
use crate::loops::model::{Place, Speller, StatementId};
use crate::loops::plan::Plan;
use crate::loops::request::{Request, RequestError, Transformed, objection};
use crate::loops::schedule::legality::Violation;
use crate::loops::tune::reductions::{Accumulation, accumulations};
use crate::loops::written::Written;

/// Describes the nests of a module, which are as written if it has been through no pass. A request
/// that names a line or has steps narrows that to its own nest.
pub fn describe(
    module: &Module,
    request: &Request,
    shows_working: bool,
) -> Result<Vec<NestReport>, RequestError> {
    let (mut written, has_steps) = (Written::new(module), !request.steps.is_empty());
    let is_narrowed = request.line.is_some() || has_steps;
    let plans = if is_narrowed {
        request.subject(&mut written)?
    } else {
        written.plans_with_copies(None).analyzed()
    };
    let mut reports = Vec::new();
    for FunctionPlans { baseline, nests, .. } in &plans.functions {
        for nest in nests {
            let mut report = NestReport::default();
            match nest {
                Ok(plan) => {
                    let describer =
                        Describer::new(plan, Speller::new(&written.module, baseline, &plan.nest));
                    report = describer.report(shows_working);
                    report.transform = has_steps.then(|| describer.verdict(request)).transpose()?;
                }
                Err(refusal) => {
                    let objection = "the nest has no model, so no transformation is proven legal";
                    report.transform = has_steps.then(|| refused(objection.into()));
                    report.obstacle = Some(refusal.reason.clone());
                }
            }
            (report.function, report.location) = (baseline.source_name().into(), location_of(nest));
            reports.push(report);
        }
    }
    reports.sort_by_key(|report| report.location);
    Ok(reports)
}

fn refused(objection: String) -> TransformReport {
    TransformReport { objections: vec![objection], ..TransformReport::default() }
}

struct Describer<'a> {
    plan: &'a Plan,
    speller: Speller<'a>,
    /// The loops to show: not the one that only holds several nests together.
    loops: Vec<LoopId>,
    /// The dependences to show: a check reads nothing that the statement behind it does not.
    shown: Vec<DependenceId>,
}

impl<'a> Describer<'a> {
    fn new(plan @ Plan { nest, dependences, .. }: &'a Plan, speller: Speller<'a>) -> Self {
        let is_real =
            nest.statements.values().any(|inner| inner.loops.contains(&LoopId::OUTERMOST));
        let loops = nest.loops.keys().skip(usize::from(!is_real)).collect();
        let has_check =
            |id: DependenceId| dependences[id].statements().iter().any(|&end| nest.is_check(end));
        Self {
            plan,
            speller,
            loops,
            shown: dependences.keys().filter(|&id| !has_check(id)).collect(),
        }
    }

    fn report(&self, shows_working: bool) -> NestReport {
        let Plan { nest, dependences, .. } = self.plan;
        let statements: Vec<_> = nest.statements.keys().filter(|&id| !nest.is_check(id)).collect();
        let shown: Vec<_> = self.shown.iter().map(|&id| &dependences[id]).collect();
        let binding: Vec<_> = dependences.values().filter(|edge| !edge.is_reorderable()).collect();
        let is_parallel = |&id: &LoopId| binding.iter().all(|edge| edge.carrier() != Some(id));
        let (assumptions, assumes_only_no_overflow) = self.speller.guard_in_full();
        // As written, nothing ties a test to the statements under it, or the pieces of one statement.
        let has_loose_parts = !nest.quotations.is_empty()
            && nest.statements.values().any(|inner| nest.element_type(&inner.target) == Type::VOID);
        NestReport {
            loops: self.loops.iter().map(|&id| nest.loop_name(id)).collect(),
            parallel: self.loops.iter().map(is_parallel).collect(),
            statements: statements.iter().map(|&id| self.statement(id)).collect(),
            dependences: shown.iter().map(|dependence| self.dependence(dependence)).collect(),
            space: Space::new(nest, &statements, &shown),
            instances: Instances::new(&self.speller, &self.loops, &statements, &shown),
            reductions: accumulations(self.plan)
                .iter()
                .filter_map(|found| self.reduction(found))
                .collect(),
            scalars: self.scalars(),
            assumptions,
            assumes_only_no_overflow,
            parallelism: parallelism(nest.common_loops().len(), &binding),
            partition: (!has_loose_parts)
                .then(|| partition::report(self.plan, &self.speller))
                .flatten(),
            working: if shows_working {
                working::working(&self.speller, dependences)
            } else {
                Vec::new()
            },
            ..NestReport::default()
        }
    }

    fn position(&self, id: LoopId) -> usize {
        self.loops.partition_point(|&earlier| earlier < id)
    }

    fn statement(&self, id: StatementId) -> StatementReport {
        let (statement, speller) = (&self.plan.nest.statements[id], &self.speller);
        StatementReport {
            label: self.plan.nest.label(id),
            location: statement.location,
            text: speller.statement(statement),
            loops: statement.loops.iter().map(|&id| self.position(id)).collect(),
            domain: speller.domain(statement),
        }
    }

    fn dependence(
        &self,
        dependence @ Dependence { from, to, .. }: &Dependence,
    ) -> DependenceReport {
        let is_one_instance = from.statement == to.statement && dependence.carrier().is_none();
        DependenceReport {
            kind: dependence.kind(),
            name: self.plan.nest.storage_name(&from.place).into(),
            statements: dependence.statements().map(|id| self.plan.nest.label(id)),
            accesses: [from, to].map(|end| self.speller.place(&end.place)),
            vector: dependence.vector.entries.clone(),
            carrier: dependence.carrier().map(|id| self.position(id)),
            is_reorderable: dependence.is_reorderable() && !is_one_instance,
        }
    }

    fn reduction(&self, found: &Accumulation) -> Option<ReductionReport> {
        (!found.loops.is_empty()).then(|| ReductionReport {
            name: self.plan.nest.storage_name(found.place).into(),
            operator: found.operator,
            loops: found.loops.iter().map(|&id| self.position(id)).collect(),
            is_reorderable: found.is_reorderable,
        })
    }

    fn scalars(&self) -> Vec<String> {
        let (nest, mut notes) = (&self.plan.nest, Vec::new());
        for name in &nest.forwarded {
            notes.push(format!("`{name}` is forwarded: its value stands in its place"));
        }
        for (id, variable) in
            nest.variables.iter().filter(|(_, variable)| variable.ty != Type::VOID)
        {
            let Some(&innermost) = variable.private_to.last() else { continue };
            let cell = nest.final_cell(id).map(|cell| self.speller.place(cell));
            let cell = cell.map(|cell| format!(", and can live in `{cell}`")).unwrap_or_default();
            let (name, innermost) =
                (self.speller.place(&Place::Variable(id)), nest.loop_name(innermost));
            notes.push(format!("`{name}` is private to each iteration of `{innermost}`{cell}"));
        }
        for (ty, name) in self.speller.temporaries() {
            notes.push(format!("`{name}` is a temporary `{ty}`, which the source does not have"));
        }
        for name in &nest.induction_variables {
            notes.push(format!(
                "`{name}` is an induction variable: its formula stands in its place"
            ));
        }
        for name in &nest.last_values {
            notes.push(format!(
                "`{name}` is assigned only in the last iteration, whose value is kept"
            ));
        }
        notes
    }

    fn verdict(&self, request: &Request) -> Result<TransformReport, RequestError> {
        let Transformed { plan, mut violations, matrix } =
            match request.applied_to(self.plan, &self.speller) {
                Err(RequestError::Refused(reason)) => return Ok(refused(reason)),
                outcome => outcome?,
            };
        let position = |violation: &Violation| self.shown.binary_search(&violation.dependence).ok();
        let violated: Vec<_> = violations.iter().filter_map(position).collect();
        violations.retain(|violation| violated.is_empty() || position(violation).is_some());
        let objections = violations.iter().map(|found| objection(self.plan, &self.speller, found));
        let speller =
            Speller { nest: &plan.nest, memo: Default::default(), ..self.speller.clone() };
        let code = (violations.is_empty() || request.is_forced).then(|| plan.text(&speller));
        Ok(TransformReport { matrix, objections: objections.collect(), violated, code })
    }
}

/// A legal matrix with parallel outer loops or, failing that, a wavefront. It is the identity if the
/// loops are as good as they stand.
fn parallelism(depth: usize, dependences: &[&Dependence]) -> Option<Parallelism> {
    let mut vectors = Vec::new();
    for dependence in dependences {
        let vector: DependenceVector = dependence.vector.entries[..depth].iter().copied().collect();
        let is_new = vector.carrying_depth().is_some() && !vectors.contains(&vector);
        vectors.extend(is_new.then_some(vector));
    }
    if depth < 2 || vectors.is_empty() {
        return None;
    }
    let (outer, zero_rows) = unimodular::outer_parallelism(depth, &vectors).ok()?;
    let carriers = || vectors.iter().filter_map(DependenceVector::carrying_depth);
    let matrix = match zero_rows {
        0 if carriers().all(|carrier| carrier == 0) => Matrix::identity(depth),
        0 => unimodular::wavefront(depth, &vectors)?,
        _ if carriers().all(|carrier| carrier >= zero_rows) => Matrix::identity(depth),
        _ => outer,
    };
    let as_columns = |vectors: &[DependenceVector]| {
        (0..depth).map(|row| vectors.iter().map(|vector| vector.entries[row]).collect()).collect()
    };
    let images: Vec<_> = vectors.iter().map(|v| unimodular::transformed(&matrix, v)).collect();
    let is_legal = vectors.iter().all(|vector| unimodular::is_legal(&matrix, vector));
    let (vectors, product) = (as_columns(&vectors), as_columns(&images));
    is_legal.then_some(Parallelism { vectors, matrix, product, zero_rows })
}
