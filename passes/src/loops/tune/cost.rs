//! Estimates: how often a loop goes round, what a statement costs, and how much memory it touches.

use loupec_ir::{Opcode, Scalar, Shape, Type};

use crate::loops::math::{Affine, Formula, Interval, Symbol};
use crate::loops::model::{Cell, ExpressionId, Kind, Nest, Place, Subscript};
use crate::loops::schedule::Level;

/// The least work that is worth handing to another thread.
pub(crate) const LEAST_TASK_CYCLES: f64 = 50_000.0;

/// What is assumed of a loop whose length is known only at run time.
const UNKNOWN_TRIPS: f64 = 1000.0;

pub(super) const CACHE_LINE: f64 = 64.0;

/// The cost table has latencies. In a loop, about this many operations are under way at once.
const OVERLAP: f64 = 5.0;

/// How a cell moves from one iteration of a loop to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Stride {
    /// By so many elements along a row.
    Along(i64),
    /// To another row, or no one knows where.
    Across,
}

pub(super) fn stride(nest: &Nest, cell: &Cell, direction: Symbol) -> Stride {
    let may_move = |part: &ExpressionId| match &nest.expressions[*part].kind {
        Kind::Counter(form) => form.mentions(direction),
        Kind::Read(_) | Kind::Bound(_) => true,
        _ => false,
    };
    let step = |subscript: &Subscript| match subscript {
        Subscript::Affine(form) => Some(form.coefficient(direction)),
        Subscript::Computed(index) => {
            (!nest.expressions.parts(&[*index]).iter().any(may_move)).then_some(0)
        }
    };
    let steps: Option<Vec<_>> = cell.subscripts.iter().map(step).collect();
    match steps.as_deref() {
        Some([]) => Stride::Along(0),
        Some([outer @ .., last]) if outer.iter().all(|&step| step == 0) => {
            Stride::Along(last.abs())
        }
        _ => Stride::Across,
    }
}

/// The cells that a statement reads or writes, each once.
pub(super) fn cells(nest: &Nest, statement: usize) -> Vec<&Cell> {
    let mut cells: Vec<&Cell> = Vec::new();
    for cell in nest.places(&nest.statements[statement]).into_iter().filter_map(Place::cell) {
        cells.extend((!cells.contains(&cell)).then_some(cell));
    }
    cells
}

/// The most iterations that a source loop can have for a statement, if that is known.
pub(super) fn known_trips(nest: &Nest, statement: usize, direction: Symbol) -> Option<i64> {
    let constraints: Vec<_> = nest.statements[statement].domain.constraints().collect();
    let mut ranges: Vec<(Symbol, Interval)> = Vec::new();
    for symbol in nest.statements[statement].loops.iter().map(|&index| Symbol::Iteration(index)) {
        let range_of = |symbol| {
            ranges.iter().find(|known| known.0 == symbol).map_or(Interval::ANY, |known| known.1)
        };
        let bounds = |sign: i64| {
            constraints.iter().filter(move |it| {
                it.terms().last().is_some_and(|last| last.0 == symbol && last.1.signum() == sign)
            })
        };
        if symbol == direction {
            let room = |(lower, upper): (&Affine, &Affine)| {
                let (own, other) = (lower.coefficient(symbol), -upper.coefficient(symbol));
                let slack =
                    Formula::from(lower.combined(other, upper, own)?).range(&range_of).high?;
                Some(slack / (own * other) + 1)
            };
            return bounds(1)
                .flat_map(|lower| bounds(-1).map(move |upper| (lower, upper)))
                .filter_map(room)
                .min();
        }
        let ends = |sign| bounds(sign).map(|it| Formula::bound_on(symbol, it).range(&range_of));
        let range = Interval {
            low: ends(1).filter_map(|it| it.low).max(),
            high: ends(-1).filter_map(|it| it.high).min(),
        };
        ranges.push((symbol, range));
    }
    None
}

pub(super) fn trips(nest: &Nest, statement: usize, direction: Symbol) -> f64 {
    known_trips(nest, statement, direction).map_or(UNKNOWN_TRIPS, |trips| trips.max(1) as f64)
}

/// The source loops that `level` and the loops inside it go through for a statement.
pub(super) fn directions(level: &Level, statement: usize) -> Vec<Symbol> {
    let inward = std::iter::successors(Some(level), |level| {
        level.children().find(|it| it.rows.contains_key(&statement))
    });
    inward
        .filter(|level| level.manner.visits_points())
        .filter_map(|level| level.direction(statement))
        .collect()
}

/// The cycles that a statement takes in one whole run of `level`.
fn statement_cycles(nest: &Nest, level: &Level, statement: usize) -> f64 {
    let trips =
        directions(level, statement).into_iter().map(|direction| trips(nest, statement, direction));
    instance_cycles(nest, statement) * trips.product::<f64>()
}

pub(super) fn loop_cycles(nest: &Nest, level: &Level) -> f64 {
    level.statements().map(|statement| statement_cycles(nest, level, statement)).sum()
}

/// The statement that `level` spends most of its time in.
pub(super) fn heaviest(nest: &Nest, level: &Level) -> usize {
    let weighed =
        level.statements().map(|statement| (statement_cycles(nest, level, statement), statement));
    weighed.max_by(|left, right| left.0.total_cmp(&right.0)).expect("a loop has a statement").1
}

/// The bytes that `level` touches while the loops `depth` or more levels into it run. `counts`
/// says which of a statement's cells to count.
pub(super) fn footprint(
    nest: &Nest,
    level: &Level,
    depth: usize,
    counts: &dyn Fn(usize, &Cell) -> bool,
) -> f64 {
    let mut arrays = vec![0.0; nest.arrays.len()];
    for statement in level.statements() {
        let moving = directions(level, statement).into_iter().skip(depth);
        let moving: Vec<_> =
            moving.map(|direction| (direction, trips(nest, statement, direction))).collect();
        for cell in cells(nest, statement).into_iter().filter(|cell| counts(statement, cell)) {
            let extent = |form: &Affine| {
                1.0 + moving
                    .iter()
                    .filter(|it| form.mentions(it.0))
                    .map(|it| it.1 - 1.0)
                    .sum::<f64>()
            };
            let elements: f64 =
                cell.subscripts.iter().filter_map(|it| it.affine()).map(extent).product();
            arrays[cell.array] = f64::max(
                arrays[cell.array],
                elements * f64::from(nest.arrays[cell.array].element.bytes()),
            );
        }
    }
    arrays.iter().sum()
}

pub(crate) fn instance_cycles(nest: &Nest, statement: usize) -> f64 {
    cycles(nest, statement, Symbol::Sought, 1)
}

/// The cycles of `lanes` instances of a statement that are neighbours in `direction`.
pub(super) fn cycles(nest: &Nest, statement: usize, direction: Symbol, lanes: u8) -> f64 {
    let (own, each) = (&nest.statements[statement], f64::from(lanes));
    let registers = |ty: Type| f64::from(ty.with_lanes(lanes).registers());
    let access =
        |place: &Place, once: f64| match place.cell().map(|cell| stride(nest, cell, direction)) {
            None => 0.0,
            Some(Stride::Along(0)) => once,
            Some(Stride::Along(1)) => once * registers(nest.element_type(place)),
            Some(_) => (once + 0.3) * each,
        };
    let mut varying = Vec::new();
    let mut total = access(&own.target, 1.0) + if own.condition.is_some() { 1.0 } else { 0.0 };
    for id in nest.expressions.parts(&own.roots()) {
        let part = &nest.expressions[id];
        let varies = match &part.kind {
            Kind::Read(place) => place.cell().is_none() || nest.varies_with(place, direction),
            Kind::Counter(form) => form.mentions(direction),
            _ => part.operands().iter().any(|operand| varying.contains(operand)),
        };
        varying.extend(varies.then_some(id));
        total += match &part.kind {
            Kind::Read(place) => access(place, 0.5),
            Kind::Counter(_) if varies => 0.3 * registers(part.ty),
            Kind::Operation(opcode, _, operands) => {
                let (first, last) = (&nest.expressions[operands[0]], operands[operands.len() - 1]);
                let is_constant = matches!(nest.expressions[last].kind, Kind::Constant(_));
                let latency =
                    if opcode.is_division() && is_constant { 9 } else { opcode.cycles(first.ty) };
                let once = (f64::from(latency) / OVERLAP).max(0.3);
                match has_vector_form(
                    *opcode,
                    first.ty.scalar,
                    part.ty.scalar,
                    varying.contains(&last),
                ) {
                    _ if !varies || lanes == 1 => once,
                    true => once * registers(part.ty).max(registers(first.ty)),
                    false => (once + 1.0) * each,
                }
            }
            _ => 0.0,
        };
    }
    total
}

fn has_vector_form(opcode: Opcode, from: Scalar, to: Scalar, is_last_varying: bool) -> bool {
    use Opcode::*;
    match opcode {
        ShiftLeft | SignedShiftRight | UnsignedShiftRight => !is_last_varying,
        UnsignedToFloat | FloatToUnsigned => false,
        _ if opcode.shape() == Shape::Convert && from.is_float() != to.is_float() => {
            from != Scalar::I64 && to != Scalar::I64
        }
        _ => opcode.has_vector_form(from),
    }
}

/// A footprint within `level` as text, which owns up to any guess behind it.
pub(super) fn footprint_text(nest: &Nest, level: &Level, bytes: f64) -> String {
    let is_guessed = level.statements().any(|statement| {
        let mut inner = directions(level, statement).into_iter().skip(1);
        inner.any(|direction| known_trips(nest, statement, direction).is_none())
    });
    match is_guessed {
        true => format!("{} (if unknown trip counts are {UNKNOWN_TRIPS})", size_text(bytes)),
        false => size_text(bytes),
    }
}

/// "26 KiB".
pub(super) fn size_text(bytes: f64) -> String {
    match bytes {
        ..1024.0 => format!("{bytes:.0} bytes"),
        ..1048576.0 => format!("{:.0} KiB", bytes / 1024.0),
        _ => format!("{:.1} MiB", bytes / 1048576.0),
    }
}
