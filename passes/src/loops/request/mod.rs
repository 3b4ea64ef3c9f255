//! The transformation that the user asks for. See `transform.md`.

mod sequence;
mod steps;
mod subject;
mod syntax;

use std::fmt;

use loupec_ir::Module;

pub(super) use self::subject::as_written;
pub use self::syntax::Transformation;
use super::math::{Matrix, Symbol};
use super::model::Speller;
use super::plan::{Expansion, Plan};
use super::scan::scan;
use super::schedule::{Judge, Manner, Schedule, Violation};

use crate::{Context, Pass};

pub(crate) static PASS: Pass = Pass {
    name: "transform",
    summary: "Applies the loop transformation that `--transform` asks for, if it is legal",
    explanation: include_str!("transform.md"),
    level: None,
    transform: |module, context| {
        let outcome = transform(module, context);
        context.loops.request_error = outcome.clone().err();
        outcome == Ok(true)
    },
};

/// A transformation of one nest that the user asks for.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Request {
    /// The line of the nest's outermost loop; needless if the program has only one nest.
    pub line: Option<u32>,
    /// The steps, in the order that they are composed.
    pub steps: Vec<Transformation>,
    /// Whether to apply it even if it is illegal.
    pub is_forced: bool,
}

/// Why a request was not carried out.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum RequestError {
    /// It makes no sense, or does not fit the nest.
    Usage(String),
    /// It could change what the program does.
    Refused(String),
}

impl fmt::Display for RequestError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Self::Usage(message) | Self::Refused(message)) = self;
        formatter.write_str(message)
    }
}

impl std::error::Error for RequestError {}

/// What a request makes of a nest.
pub(super) struct Outcome {
    /// With the new schedule and its code, legal or not.
    pub(super) plan: Plan,
    pub(super) violations: Vec<Violation>,
    /// The matrix that the request amounts to, if it is one.
    pub(super) matrix: Option<Matrix>,
}

impl Request {
    pub(super) fn applied_to(&self, plan: &Plan) -> Result<Outcome, RequestError> {
        let plan = Plan { reorders: true, ..plan.clone() };
        let schedule = steps::composed(&plan, self.steps.iter().map(|step| &step.0))?;
        let mut violations: Vec<_> = Judge { is_thorough: true, ..plan.judge() }
            .violations(&schedule, &plan.schedule)
            .collect();
        violations.sort_by_key(|violation| violation.dependence);
        let matrix = as_matrix(&plan, &schedule);

        // A scalar's own cell costs no memory, but may bring dependences that an array does not.
        let housed = |expansion| {
            let mut schedule = schedule.clone();
            let housed = plan
                .with_storage_for(&mut schedule, expansion)
                .ok()?
                .unwrap_or_else(|| plan.clone());
            let is_as_legal = housed.moved.is_empty()
                || expansion == Expansion::Whole
                || housed.judge().violations(&schedule, &Schedule::default()).next().is_none();
            is_as_legal.then_some(Plan { schedule, is_replaced: true, ..housed })
        };
        let unfit = || {
            RequestError::Refused(
                "the new loops' bounds are more than the compiler can work out".into(),
            )
        };
        let mut plan =
            housed(Expansion::Never).or_else(|| housed(Expansion::Whole)).ok_or_else(unfit)?;
        plan.listing = Some(scan(&plan.nest, &plan.schedule).ok_or_else(unfit)?);
        Ok(Outcome { plan, violations, matrix })
    }
}

/// The matrix on the loops that all statements share, if that is all there is to `schedule`.
fn as_matrix(plan: &Plan, schedule: &Schedule) -> Option<Matrix> {
    let (loops, levels) = (plan.nest.shared_loops(), schedule.shared());
    let mut rows = Vec::new();
    let mut expected = plan.schedule.clone();
    for (depth, level) in levels.get(..loops.len())?.iter().enumerate() {
        let row = level.rows.values().next()?;
        rows.push(loops.iter().map(|&index| row.coefficient(Symbol::Iteration(index))).collect());
        (row.constant == 0 && level.rows.values().all(|other| other == row)).then_some(())?;
        let own = expected.at_mut(&vec![0; depth + 1]);
        (own.rows, own.origin) = (level.rows.clone(), level.origin);
    }
    (expected == *schedule && !rows.is_empty()).then_some(Matrix { rows })
}

/// Why a dependence of `plan`, which is as written, forbids a transformation.
pub(super) fn objection(plan: &Plan, speller: &Speller, violation: &Violation) -> String {
    let dependence = &plan.dependences[violation.dependence];
    let own = speller.dependence(dependence);
    let Some((vector, image)) = &violation.witness else {
        return format!("it is not proven to respect {own}");
    };
    let is_backward = image.iter().find(|&&entry| entry != 0).is_some_and(|&entry| entry < 0);
    let [vector, image] = [vector, image]
        .map(|all| format!("({})", all.iter().map(i64::to_string).collect::<Vec<_>>().join(", ")));
    let is_strict_sum =
        [&dependence.from, &dependence.to].iter().all(|end| end.reduction.is_some());
    let hint = if is_strict_sum
        && !dependence.is_reorderable()
        && plan.nest.element_type(&dependence.to.place).scalar.is_float()
    {
        "; `--fp reassociate` would allow it"
    } else {
        ""
    };
    match violation.level {
        _ if is_backward && dependence.vector.is_empty() => format!(
            "it reverses {own}: in the fused loops its vector is {image}; `shift` can delay the \
             second"
        ),
        _ if is_backward => format!(
            "it reverses {own}: v = {vector} becomes T·v = {image}, which is lexicographically \
             negative{hint}"
        ),
        Some((origin, Manner::Tiles(_))) => {
            let name = plan.nest.loop_name(origin);
            format!(
                "tiles may reverse {own}: v = {vector} becomes T·v = {image}, which goes backward \
                 in `{name}`; skew `{name}` first{hint}"
            )
        }
        _ => {
            let [from, to] =
                [&dependence.from, &dependence.to].map(|end| plan.nest.label(end.statement));
            format!(
                "it reverses {own}: v = {vector} becomes T·v = {image} in the loops around both, \
                 and {to} now comes before {from}{hint}"
            )
        }
    }
}

fn transform(module: &mut Module, context: &mut Context) -> Result<bool, RequestError> {
    let Some(request) =
        Some(context.options.request.clone()).filter(|request| !request.steps.is_empty())
    else {
        return Ok(false);
    };
    let mut written = as_written(module);
    let mut plans = request.subject(&mut written)?;
    let own = &mut plans.functions[0];
    let plan = own.nests.remove(0).map_err(|refusal| {
        RequestError::Refused(format!(
            "the nest on line {} cannot be transformed: {}",
            refusal.nest.line, refusal.reason
        ))
    })?;
    let (outcome, location) = (request.applied_to(&plan)?, plan.nest.location());

    let speller = Speller::new(&written, &own.baseline, &plan.nest);
    let objections: Vec<_> =
        outcome.violations.iter().map(|violation| objection(&plan, &speller, violation)).collect();
    let subject = outcome
        .matrix
        .map_or("the transformation".into(), |matrix| format!("the transformation T = {matrix}"));
    match &objections[..] {
        [] => context.remarks.applied(&own.baseline, location, || {
            let notes = outcome
                .plan
                .storage_notes(&Speller::new(&written, &own.baseline, &outcome.plan.nest), 0);
            [vec![format!("{subject} keeps every dependence, and is applied")], notes]
                .concat()
                .join("\n")
        }),
        [first, ..] if request.is_forced => {
            context.remarks.warning(&own.baseline, location, || {
                format!("{subject} is forced, so results may be wrong\n{first}")
            });
        }
        all => {
            let reasons: String =
                all.iter().take(5).map(|reason| format!("\n  {reason}")).collect();
            let advice = "`--force` applies it all the same";
            return Err(RequestError::Refused(format!(
                "{subject} of the nest on line {} is illegal:{reasons}\n{advice}",
                location.line
            )));
        }
    }
    own.nests = vec![Ok(outcome.plan)];
    context.loops.may_wait = false;
    context.loops.keep(plans, module, true, &mut context.remarks);
    // The other loop passes must see the new loops, whose order is settled, and all the other nests.
    context.loops.plans = None;
    Ok(true)
}
