//! The cost model: how often a loop goes round, what a statement costs, and how much memory it
//! touches.

use std::ops::RangeInclusive;

use cranelift_entity::SecondaryMap;
use loupec_ir::{Opcode, Scalar, Shape, Target, Type};

use crate::loops::math::{Affine, Formula, Interval, LoopId, Symbol};
use crate::loops::model::{
    ArrayCell, ExpressionId, Kind, Memory, Nest, Place, Statement, StatementId, Subscript,
};
use crate::loops::schedule::LoopNode;

/// The least work that is worth handing to another thread.
pub(crate) const LEAST_TASK_CYCLES: f64 = 50_000.0;

/// What is assumed of a loop whose length is known only at run time.
pub(crate) const UNKNOWN_TRIPS: f64 = 1000.0;

pub(crate) const CACHE_LINE: f64 = 64.0;

/// The cost table has latencies. In a loop, about this many operations are under way at once.
const OVERLAP: f64 = 5.0;

/// The latencies from which one operation, or those of a whole statement, are worth a branch.
const COSTLY_OPERATION: u32 = 10;
const COSTLY_STATEMENT: u32 = 48;

/// The latency of a division by a constant, which becomes a product and shifts.
const CONSTANT_DIVISION: u32 = 9;

/// A compressed store of one register.
const PACKING_CYCLES: f64 = 5.0;

/// The strides at which lanes are loaded as whole vectors, and sorted out by shuffles.
pub(crate) const INTERLEAVED: RangeInclusive<i64> = 2..=8;

/// How a cell moves from one iteration of a loop to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stride {
    /// By so many elements along a row.
    Along(i64),
    /// To another row, or no one knows where.
    Across,
}

pub(crate) fn stride(nest: &Nest, cell: &ArrayCell, along: impl Into<Symbol> + Copy) -> Stride {
    let may_move = |&part: &ExpressionId| match &nest.expressions[part].kind {
        Kind::Counter(form) => form.mentions(along),
        kind => matches!(kind, Kind::Read(_) | Kind::Bound(_)),
    };
    let mut last_step = 0;
    for subscript in &cell.subscripts {
        last_step = match subscript {
            _ if last_step != 0 => return Stride::Across,
            Subscript::Affine(form) => form.coefficient(along),
            Subscript::Computed(at) if !nest.expressions.parts(&[*at]).iter().any(may_move) => 0,
            Subscript::Computed(_) => return Stride::Across,
        };
    }
    Stride::Along(last_step.abs())
}

/// By how many elements a cell moves along a loop, if that is few enough for wide loads and shuffles.
pub(crate) fn interleaving(nest: &Nest, cell: &ArrayCell, along: Symbol) -> Option<i64> {
    let steps = cell.forms()?.into_iter().map(|form| form.coefficient(along));
    nest.arrays[cell.array]
        .elements_across(steps)
        .map(i64::abs)
        .filter(|step| INTERLEAVED.contains(step))
}

/// Whether a statement and its neighbours store to each of `count` cells that lie side by side.
fn stores_whole_group(nest: &Nest, id: StatementId, count: i64) -> bool {
    let statement = &nest.statements[id];
    let offset = |other: &Statement| {
        let [mine, its] = [statement, other].map(|it| it.target.cell());
        let (mine, its) =
            mine.zip(its).filter(|(x, y)| x.array == y.array && other.loops == statement.loops)?;
        let gaps = mine.forms()?.into_iter().zip(its.forms()?).map(|(x, y)| y.offset_from(x));
        nest.arrays[mine.array].elements_across(gaps.collect::<Option<Vec<_>>>()?)
    };
    let offsets: Vec<_> = nest.statements.values().filter_map(offset).collect();
    (1 - count..=0).any(|first| (first..first + count).all(|wanted| offsets.contains(&wanted)))
}

/// Whether a statement has a condition, and is too costly to run in vain.
pub(crate) fn is_costly_branch(nest: &Nest, id: StatementId) -> bool {
    let Statement { condition: Some(condition), value, .. } = nest.statements[id] else {
        return false;
    };
    let (pool, tested) = (&nest.expressions, nest.expressions.parts(&[condition]));
    let latency = |part: ExpressionId| match pool[part].operation() {
        Some((opcode, &[_, divisor]))
            if opcode.is_division() && matches!(pool[divisor].kind, Kind::Constant(_)) =>
        {
            CONSTANT_DIVISION
        }
        Some((opcode, _)) => opcode.cycles(pool[part].ty),
        None => 0,
    };
    let latencies: Vec<_> = pool
        .parts(&[value])
        .into_iter()
        .filter(|part| !tested.contains(part))
        .map(latency)
        .collect();
    latencies.iter().any(|&cycles| cycles >= COSTLY_OPERATION)
        || latencies.iter().sum::<u32>() >= COSTLY_STATEMENT
}

pub(crate) fn moves(nest: &Nest, cell: &ArrayCell, along: Option<LoopId>) -> bool {
    along.is_some_and(|along| stride(nest, cell, along) != Stride::Along(0))
}

/// The cells that a statement reads or writes, each once.
pub(crate) fn cells(nest: &Nest, statement: StatementId) -> impl Iterator<Item = &ArrayCell> {
    let target = &nest.statements[statement].target;
    let reads = nest.reads(statement).filter(move |&read| read != target);
    std::iter::once(target).chain(reads).filter_map(Place::cell)
}

/// The most iterations that a source loop can have for a statement, if that is known.
pub(crate) fn known_trips(nest: &Nest, statement: StatementId, along: LoopId) -> Option<i64> {
    let constraints: Vec<_> = nest.statements[statement].domain.constraints().collect();
    let bounds = |id: LoopId, sign: i64| {
        let is_wanted = move |&(last, factor): &(_, i64)| last == id.into() && factor * sign > 0;
        constraints.iter().filter(move |bound| bound.terms().last().is_some_and(is_wanted))
    };
    let mut ranges: Vec<(Symbol, Interval)> = Vec::new();
    for &id in &nest.statements[statement].loops {
        let known = |symbol| ranges.iter().find(|(outer, _)| *outer == symbol);
        let range_of = |symbol| known(symbol).map_or(Interval::ANY, |&(_, range)| range);
        let room = |(lower, upper): (&Affine, &Affine)| {
            let (a, b) = (lower.coefficient(id), -upper.coefficient(id));
            Some(Formula::from(lower.combined(b, upper, a)?).range(&range_of).high? / (a * b) + 1)
        };
        if id == along {
            let with_each_upper = |lower| bounds(id, -1).map(move |upper| (lower, upper));
            return bounds(id, 1).flat_map(with_each_upper).filter_map(room).min();
        }
        let range = |bound| Formula::bound_on(id.into(), bound).range(&range_of);
        let low = bounds(id, 1).filter_map(|bound| range(bound).low).max();
        let high = bounds(id, -1).filter_map(|bound| range(bound).high).min();
        ranges.push((id.into(), Interval { low, high }));
    }
    None
}

pub(crate) fn trips(nest: &Nest, statement: StatementId, along: LoopId) -> f64 {
    let guess = || room_in_rows(nest, statement, along).fold(UNKNOWN_TRIPS, f64::min);
    known_trips(nest, statement, along).map_or_else(guess, |trips| trips as f64).max(1.0)
}

/// The steps along a loop that fit into each row of known length which a statement moves through.
fn room_in_rows(nest: &Nest, statement: StatementId, along: LoopId) -> impl Iterator<Item = f64> {
    cells(nest, statement).flat_map(move |cell| {
        let extents = match &nest.arrays[cell.array].memory {
            Memory::Given { inner_extents, .. } => &inner_extents[..],
            _ => &[],
        };
        cell.subscripts.iter().skip(1).zip(extents).filter_map(move |(subscript, extent)| {
            let step = subscript.affine()?.coefficient(along).abs();
            Some(extent.as_constant()?.checked_div(step)? as f64)
        })
    })
}

/// The source loops that `level` and the loops inside it go through for a statement.
pub(crate) fn source_loops(level: &LoopNode, statement: StatementId) -> Vec<LoopId> {
    let point_loops = level.toward(statement).filter(|inner| inner.kind.is_point_loop());
    point_loops.filter_map(|inner| inner.source_loop(statement)).collect()
}

/// Whether the trips are known of all the loops `depth` or more levels into `level`.
pub(crate) fn knows_trips(nest: &Nest, level: &LoopNode, depth: usize) -> bool {
    level.statements().all(|statement| {
        let mut loops = source_loops(level, statement).into_iter().skip(depth);
        loops.all(|along| known_trips(nest, statement, along).is_some())
    })
}

/// The cycles that a statement takes in one whole run of `level`.
pub(crate) fn statement_cycles(nest: &Nest, level: &LoopNode, statement: StatementId) -> f64 {
    let trips = source_loops(level, statement).into_iter().map(|id| trips(nest, statement, id));
    instance_cycles(nest, statement) * trips.product::<f64>()
}

pub(crate) fn loop_cycles(nest: &Nest, level: &LoopNode) -> f64 {
    level.statements().map(|statement| statement_cycles(nest, level, statement)).sum()
}

/// The statement that `level` spends most of its time in.
pub(crate) fn heaviest(nest: &Nest, level: &LoopNode) -> StatementId {
    let weighed = level.statements().map(|id| (statement_cycles(nest, level, id), id));
    weighed.max_by(|(left, _), (right, _)| left.total_cmp(right)).expect("a loop has a statement").1
}

/// The bytes that `level` touches while the loops `depth` or more levels into it run. `counts`
/// says which of a statement's cells to count.
pub(crate) fn footprint(
    nest: &Nest,
    level: &LoopNode,
    depth: usize,
    counts: impl Fn(StatementId, &ArrayCell) -> bool,
) -> f64 {
    let mut bytes = SecondaryMap::<_, f64>::new();
    for statement in level.statements() {
        let running = source_loops(level, statement).into_iter().skip(depth);
        let running: Vec<_> = running.map(|id| (id, trips(nest, statement, id))).collect();
        let extent = |form: &Affine| {
            let moving = running.iter().filter(|(id, _)| form.mentions(*id));
            1.0 + moving.map(|(_, trips)| trips - 1.0).sum::<f64>()
        };
        for cell in cells(nest, statement).filter(|cell| counts(statement, cell)) {
            let count: f64 =
                cell.subscripts.iter().filter_map(Subscript::affine).map(extent).product();
            let size = f64::from(nest.arrays[cell.array].element.bytes());
            bytes[cell.array] = bytes[cell.array].max(count * size);
        }
    }
    bytes.values().fold(0.0, |sum, bytes| sum + bytes)
}

/// The cycles of one instance, which takes one register of any target.
pub(crate) fn instance_cycles(nest: &Nest, statement: StatementId) -> f64 {
    cycles(nest, statement, Symbol::Sought, 1, Target::default())
}

/// The cycles of `lanes` instances of a statement that are neighbours `along` a loop.
pub(crate) fn cycles(
    nest: &Nest,
    id: StatementId,
    along: Symbol,
    lanes: u8,
    target: Target,
) -> f64 {
    let (statement, each) = (&nest.statements[id], f64::from(lanes));
    let registers = |ty: Type| f64::from(target.registers_for(ty.with_lanes(lanes)));
    let access = |place: &Place, is_store: bool| {
        let Some(cell) = place.cell() else { return 0.0 };
        let (once, ty) = (if is_store { 1.0 } else { 0.5 }, nest.element_type(place));
        match stride(nest, cell, along) {
            Stride::Along(0) => once,
            Stride::Along(1) => once * registers(ty),
            _ => match interleaving(nest, cell, along) {
                Some(step) if !is_store || stores_whole_group(nest, id, step) => {
                    (once + 0.3 * step as f64) * registers(ty)
                }
                // Lanes store at a cursor by packing, or not at all.
                _ if lanes > 1
                    && is_store
                    && statement.condition.is_some()
                    && is_at_cursor(nest, cell)
                    && ty.bytes() >= 4 =>
                {
                    PACKING_CYCLES * registers(ty)
                }
                // The machine gathers no narrow lanes, so each subscript must leave its vector.
                _ if lanes > 1 && cell.forms().is_none() => {
                    (once + if is_store || ty.bytes() < 4 { 3.0 } else { 1.0 }) * each
                }
                _ => (once + 0.3) * each,
            },
        }
    };
    let mut varying = Vec::new();
    let mut total = access(&statement.target, true) + f64::from(statement.condition.is_some());
    for id in nest.expressions.parts(&statement.roots()) {
        let part = &nest.expressions[id];
        let varies = match &part.kind {
            Kind::Read(place) => place.cell().is_none() || place.varies_with(along),
            Kind::Counter(form) => form.mentions(along),
            _ => part.operands().iter().any(|operand| varying.contains(operand)),
        };
        varying.extend(varies.then_some(id));
        total += match part.kind {
            Kind::Read(ref place) => access(place, false),
            Kind::Counter(_) if varies => 0.3 * registers(part.ty),
            Kind::Operation(opcode, _, ref operands) => {
                let (from, last) = (nest.expressions[operands[0]].ty, operands[operands.len() - 1]);
                let by_constant = matches!(nest.expressions[last].kind, Kind::Constant(_));
                let latency = if opcode.is_division() && by_constant {
                    CONSTANT_DIVISION
                } else {
                    opcode.cycles(from)
                };
                let once = (f64::from(latency) / OVERLAP).max(0.3);
                let halves = matches!(nest.expressions[last].kind,
                    Kind::Constant(divisor) if divisor.bits().is_power_of_two() && opcode.is_division());
                match halves && from.scalar != Scalar::I64
                    || has_vector_form(opcode, from.scalar, part.ty.scalar, varying.contains(&last))
                {
                    _ if !varies || lanes == 1 => once,
                    true => once * registers(part.ty).max(registers(from)),
                    false => (once + 1.0) * each + multiplying_back(opcode, from) * registers(from),
                }
            }
            _ => 0.0,
        };
    }
    total
}

/// Whether only scalars move a cell that is not affine, as in `kept[count]`.
fn is_at_cursor(nest: &Nest, cell: &ArrayCell) -> bool {
    let subscripts = Vec::from_iter(cell.subscripts.iter().filter_map(Subscript::computed));
    let is_scalar = |part: ExpressionId| match &nest.expressions[part].kind {
        Kind::Read(place) => place.cell().is_none(),
        kind => !matches!(kind, Kind::Counter(_)),
    };
    !subscripts.is_empty() && nest.expressions.parts(&subscripts).into_iter().all(is_scalar)
}

/// The cycles, for each register, in which a remainder's quotients are multiplied back. In lanes of
/// 64 bits that takes three products of halves, with the shifts and sums that join them.
fn multiplying_back(opcode: Opcode, ty: Type) -> f64 {
    match (opcode, ty) {
        (Opcode::SignedRemainder | Opcode::UnsignedRemainder, Type::I64) => 2.4,
        _ => 0.0,
    }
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

/// "26 KiB".
pub(crate) fn size_text(bytes: f64) -> String {
    match bytes {
        ..1024.0 => format!("{bytes:.0} bytes"),
        ..1048576.0 => format!("{:.0} KiB", bytes / 1024.0),
        _ => format!("{:.1} MiB", bytes / 1048576.0),
    }
}
