//! What `deps --as-written` says of each nest: the source's own statements with all their
//! dependences, and then what removes each scalar.

use loupec_ir::{Builder, Constant, Edge, Function, Module, Opcode, Terminator, Type};

use super::remedies::remedies;
use super::{Describer, NestReport};
use crate::analysis::has_loop;
use crate::loops::driver::{FunctionPlans, location_of};
use crate::loops::markers::{Markers, Quotation, mark};
use crate::loops::model::{Nest, Speller};
use crate::loops::plan::Plan;
use crate::loops::raise::ONLY_COUNTS;
use crate::loops::request::{Request, RequestError};
use crate::loops::written::Written;

/// Describes the nests of a module that has been through no pass, or the one on `line`, in terms of
/// the statements that `quotations` list in the source's order. If the module has no loop, the body
/// of each function is described in place of a nest.
pub fn describe_as_written(
    module: &Module,
    quotations: &[Quotation],
    &Request { line, column, .. }: &Request,
    shows_working: bool,
) -> Result<Vec<NestReport>, RequestError> {
    let mut module = module.clone();
    let is_straight = line.is_none() && !module.functions.values().any(has_loop);
    module.functions.values_mut().filter(|_| is_straight).for_each(run_once);
    let markers = mark(&mut module, quotations);
    let mut written = Written::new(&module);
    let markers = Markers::collect(&mut written.module, &markers, quotations);
    let mut forwarded = written.plans_with_copies(line);
    // These only tell what becomes of scalars, so one that has none needs no exact dependences.
    forwarded.all_mut().filter(|plan| !plan.nest.variables.is_empty()).for_each(Plan::analyze);
    written.markers = Some(markers);
    let request = Request { line, column, ..Request::default() };
    let plans = if line.is_some() {
        request.subject(&mut written)?
    } else {
        written.plans_with_copies(None).analyzed()
    };

    let mut reports = Vec::new();
    for FunctionPlans { id, baseline, nests, .. } in &plans.functions {
        let others = forwarded.functions.iter().filter(|other| other.id == *id);
        let others = others.flat_map(|other| &other.nests);
        for nest in nests {
            let mut report = NestReport::default();
            match nest {
                Ok(plan) => {
                    let mut nest = plan.nest.clone();
                    if is_straight {
                        nest.drop_one_trip_loop();
                    }
                    let plan = &if is_straight { plan.for_nest(nest) } else { plan.clone() };
                    let speller = Speller::new(&written.module, baseline, &plan.nest);
                    report =
                        quoting(Describer::new(plan, speller).report(shows_working), &plan.nest);
                    let is_same = |other: &&_| location_of(other) == plan.nest.location();
                    report.scalars = match others.clone().find(is_same) {
                        Some(Ok(other)) => remedies(plan, Some(other)),
                        Some(Err(refusal)) if refusal.reason == ONLY_COUNTS => remedies(plan, None),
                        _ => Vec::new(),
                    };
                }
                Err(refusal) if is_straight && refusal.reason == ONLY_COUNTS => {
                    report.obstacle = Some("it assigns nothing".into())
                }
                Err(refusal) => report.obstacle = Some(refusal.reason.clone()),
            }
            (report.function, report.location) = (baseline.source_name().into(), location_of(nest));
            reports.push(report);
        }
    }
    reports.sort_by_key(|report| report.location);
    Ok(reports)
}

/// Makes the function's body that of a loop with one iteration.
fn run_once(function: &mut Function) {
    let (entry, blocks) = (function.entry(), function.layout.clone());
    let [header, body, latch, exit] =
        ["once.head", "once.body", "once.step", "once.exit"].map(|label| function.add_block(label));
    for block in blocks {
        if matches!(function[block].terminator, Terminator::Return { .. }) {
            function[block].terminator = Terminator::Jump(Edge::new(latch, &[]));
        }
    }
    function[body].instructions = std::mem::take(&mut function[entry].instructions);
    function[body].terminator = function[entry].terminator.clone();
    function[header].location = function.location;
    let (trip, zero) = (
        function.add_parameter(header, Type::I32, Some("once")),
        function.constant(Constant::zero(Type::I32)),
    );
    function[exit].terminator = Terminator::Unreachable;
    let mut builder = Builder::new(function, entry);
    builder.jump(header, &[zero]);
    builder.block = header;
    let is_first = builder.compare(Opcode::SignedLessOrEqual, trip, zero);
    builder.branch(is_first, Edge::new(body, &[]), Edge::new(exit, &[]));
    builder.block = latch;
    let next = builder.binary_with(Opcode::Add, trip, 1);
    builder.jump(header, &[next]);
    function.normalize();
}

/// The report with one statement for each of the source's, as it was typed.
fn quoting(mut report: NestReport, nest: &Nest) -> NestReport {
    report.statements.truncate(nest.quotations.len());
    report.space.domains.truncate(nest.quotations.len());
    for (statement, text) in report.statements.iter_mut().zip(&nest.quotations) {
        statement.text.clone_from(text);
    }
    report
}
