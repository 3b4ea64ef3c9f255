//! The transformation that the user asks for. See `transform.md`.

mod sequence;
mod steps;
mod subject;
mod syntax;

use std::fmt;

use loupec_ir::Module;

pub use self::syntax::Transformation;
use crate::loops::driver;
use crate::loops::math::{Affine, Matrix, Symbol};
use crate::loops::model::Speller;
use crate::loops::plan::{Expansion, Plan, Status};
use crate::loops::reason::Reason;
use crate::loops::scan::scan;
use crate::loops::schedule::legality::{Effort, Violation, violations};
use crate::loops::schedule::{LoopKind, Schedule};
use crate::loops::written::Written;
use crate::{Action, Context, Pass};

pub(crate) static PASS: Pass = Pass {
    name: "transform",
    summary: "Applies the loop transformation that `--transform` asks for, if it is legal",
    explanation: include_str!("transform.md"),
    level: None,
    action: Action::Transform(|module, context| {
        let is_asked = !context.options.request.steps.is_empty();
        context.request_error = if is_asked { transform(module, context).err() } else { None };
        is_asked && context.request_error.is_none()
    }),
};

/// A transformation of one nest that the user asks for.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Request {
    /// The line of the outermost loop to work on; needless if the program has only one nest.
    pub line: Option<u32>,
    /// That loop's column, if several nests start on the line.
    pub column: Option<u32>,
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
pub(crate) struct Transformed {
    /// With the new schedule and its code, legal or not.
    pub(crate) plan: Plan,
    pub(crate) violations: Vec<Violation>,
    /// The matrix that the request amounts to, if it is one.
    pub(crate) matrix: Option<Matrix>,
}

impl Request {
    pub(crate) fn applied_to(
        &self,
        plan: &Plan,
        speller: &Speller,
    ) -> Result<Transformed, RequestError> {
        let schedule = steps::composed(plan, speller, &self.steps)?;
        let found = violations(&plan.dependences, &schedule, &plan.schedule, Effort::Search);
        let mut violations: Vec<_> = found.collect();
        violations.sort_by_key(|violation| violation.dependence);

        // A scalar's final cell costs no memory, but may bring dependences that an array does not.
        let expanded = |expansion| {
            let mut schedule = schedule.clone();
            let expanded = plan.expanded_for(&mut schedule, expansion).ok()?;
            if let (Some(expanded), Expansion::InPlace) = (&expanded, expansion) {
                expanded.require_legal(&schedule, &Schedule::default()).ok()?;
            }
            Some(Plan {
                schedule,
                status: Status::Edited,
                ..expanded.unwrap_or_else(|| plan.clone())
            })
        };
        let unfit =
            |why: Reason| RequestError::Refused(format!("the new loops cannot be made: {why}"));
        let new = expanded(Expansion::InPlace).or_else(|| expanded(Expansion::Whole));
        let mut new = new.ok_or_else(|| unfit("a scalar cannot be expanded"))?;
        new.ast = Some(scan(&new.nest, &new.schedule).map_err(unfit)?);
        Ok(Transformed { plan: new, violations, matrix: as_matrix(plan, &schedule) })
    }
}

/// The matrix on the loops that all statements share, if that is all there is to `schedule`.
fn as_matrix(plan: &Plan, schedule: &Schedule) -> Option<Matrix> {
    let (loops, band, mut expected) =
        (plan.nest.common_loops(), schedule.common_band(), plan.schedule.clone());
    let mut rows = Vec::new();
    for path in band.get(..loops.len())? {
        let (new, old) = (schedule.at(path), expected.at_mut(path));
        let row = new.rows.values().next().filter(|row| row.constant == 0)?;
        rows.push(row.as_row(loops));
        old.rows.values_mut().for_each(|old_row| *old_row = row.clone());
        old.origin = new.origin;
    }
    (expected == *schedule && !rows.is_empty()).then_some(Matrix { rows })
}

/// Why a dependence of `plan`, which is as written, forbids a transformation.
pub(crate) fn objection(plan: &Plan, speller: &Speller, violation: &Violation) -> String {
    let dependence = &plan.dependences[violation.dependence];
    let (text, advice) = (dependence.text(speller), dependence.advice());
    let Some([vector, image]) = &violation.witness else {
        return format!("it is not proven to respect {text}");
    };
    let (is_negative, change) =
        (!image.is_lexicographically_non_negative(), format!("v = {vector} becomes T·v = {image}"));
    let [from, to] = dependence.statements().map(|statement| plan.nest.label(statement));
    match violation.culprit.map(|(origin, kind)| (plan.nest.loop_name(origin), kind)) {
        _ if is_negative && dependence.loops.is_empty() => {
            let [first, second] = dependence.statements().map(|id| &plan.nest.statements[id].loops);
            let distance =
                |(&first, &second)| Affine::from(Symbol::Later(second)) - Symbol::Iteration(first);
            let distance = first.first().zip(second.first()).map(distance);
            let least = distance.and_then(|distance| dependence.pairs.range(&distance)?.low);
            let advice = match least {
                Some(_) => "`shift` can delay the second",
                None => "it has no lower bound, so no `shift` is enough",
            };
            format!("it reverses {text}: in the fused loops its vector can be {image}; {advice}")
        }
        _ if is_negative => {
            format!("it reverses {text}: {change}, which is lexicographically negative{advice}")
        }
        Some((name, LoopKind::Tiles(_))) => format!(
            "tiles may reverse {text}: {change}, which goes backward in `{name}`; skew `{name}` \
             first{advice}"
        ),
        _ => format!(
            "it reverses {text}: {change} in the loops around both, and {to} now comes before \
             {from}{advice}"
        ),
    }
}

fn transform(module: &mut Module, context: &mut Context) -> Result<(), RequestError> {
    let (request, mut written) = (&context.options.request, Written::new(module));
    let mut plans = request.subject(&mut written)?;
    let driver::FunctionPlans { baseline, nests, .. } = &mut plans.functions[0];
    let location = driver::location_of(&nests[0]);
    let nest = format!("the nest on line {}", location.line);
    let plan = nests[0].as_mut().map_err(|refusal| {
        RequestError::Refused(format!("{nest} cannot be transformed: {}", refusal.reason))
    })?;
    let speller = Speller::new(&written.module, baseline, &plan.nest);
    let Transformed { plan: new, violations, matrix } = request.applied_to(plan, &speller)?;

    let mut objections = violations.iter().map(|violation| objection(plan, &speller, violation));
    let matrix = matrix.map(|matrix| format!(" T = {matrix}")).unwrap_or_default();
    if violations.is_empty() {
        let mut lines = new.expansion_notes(&Speller::new(&written.module, baseline, &new.nest));
        lines.insert(
            0,
            format!("the transformation{matrix} keeps every dependence, and is applied"),
        );
        context.remarks.applied(baseline, location, || lines.join("\n"));
    } else if request.is_forced {
        let first = objections.next().unwrap_or_default();
        let warning =
            format!("the transformation{matrix} is forced, so results may be wrong\n{first}");
        context.remarks.warning(baseline, location, || warning);
    } else {
        let reasons: String = objections.take(5).map(|reason| format!("\n  {reason}")).collect();
        let verdict = format!("the transformation{matrix} of {nest} is illegal:{reasons}");
        return Err(RequestError::Refused(verdict + "\n`--force` applies it all the same"));
    }
    // As after any change to the module, the loop passes will start afresh, from the new loops.
    *plan = new;
    context.plans = Some(plans);
    driver::generate(module, context);
    Ok(())
}
