//! Reductions: statements such as `sum += a[i]`, whose updates may happen in any order.
//!
//! A statement is an update if its target's old value reaches the new one through operators of one
//! family and in no other way. So `s = s - a[i] + 1` and `s = c ? s + x : s` are updates, while
//! `s = a[i] - s`, `s = s * 3 + x`, `s /= d` on integers and `if (s < 9) s++` are not.

use loupec_ir::{Builder, Constant, Opcode, Type, Value};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::{Dependence, ExpressionId, Expressions, Kind, Nest, Statement};

/// How partial results are put together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Combiner {
    /// By an associative and commutative operation.
    Operation(Opcode),
    /// A partial result is a known pattern, shifted. It shows how far to shift.
    Shift(Opcode),
    /// `&&` or `||` on an integer that is not a `bool`.
    Logical(Opcode),
}

/// What makes a statement an update.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Reduction {
    pub(crate) combiner: Combiner,
    /// False for floats without `reassociate`, whose rounding depends on the order.
    pub(crate) is_reorderable: bool,
}

impl Reduction {
    pub(crate) fn of(nest: &Nest, statement: &Statement) -> Option<Self> {
        let expressions = &nest.expressions;
        let is_old = |&part: &ExpressionId| expressions[part].place() == Some(&statement.target);
        let old = expressions.parts(&[statement.value]).into_iter().rfind(is_old)?;
        if statement.condition.is_some_and(|condition| expressions.contains(condition, old)) {
            return None;
        }
        if let Some(opcode) = logical_update(expressions, statement.value, old) {
            let reduction = Self { combiner: Combiner::Logical(opcode), is_reorderable: true };
            return statement.condition.is_none().then_some(reduction);
        }
        Self::between(expressions, old, statement.value)
    }

    /// Looks at each operation that carries the `old` value on toward the `new` one. Many paths may
    /// lead through an operation, as after `if (c) s += x;`, but one look is enough.
    fn between(expressions: &Expressions, old: ExpressionId, new: ExpressionId) -> Option<Self> {
        use Opcode::*;
        let bits = |id: ExpressionId| expressions[id].ty.scalar.bits();
        let mut carriers = FxHashSet::from_iter([old]);
        let (mut found, mut changes_width) = (None, false);
        for part in expressions.parts(&[new]) {
            let operands = expressions[part].operands().into_iter();
            let carries: SmallVec<[bool; 3]> =
                operands.map(|operand| carriers.contains(&operand)).collect();
            if !carries.contains(&true) {
                continue;
            }
            carriers.insert(part);
            let Kind::Operation(opcode, flags, _) = expressions[part].kind else { return None };
            match (opcode, &carries[..]) {
                (Select, [false, true, true]) => continue,
                // `char` and `short` are updated as `int`, and cut back.
                (SignExtend | ZeroExtend | Truncate, _) if bits(part) >= bits(old) => {
                    changes_width = true;
                    continue;
                }
                (_, [true, false]) | (FloatMinimum | FloatMaximum, [false, true]) => {}
                (_, [false, true]) if opcode.is_commutative() => {}
                _ => return None,
            }
            let combiner = Combiner::of(opcode)?;
            let reduction = found.get_or_insert(Self { combiner, is_reorderable: true });
            if reduction.combiner != combiner {
                return None;
            }
            reduction.is_reorderable &= !opcode.takes_floats() || flags.reassociate;
        }
        found.filter(|found| !changes_width || found.combiner.commutes_with_wrapping())
    }
}

/// What a nest does to a place that one of its statements updates.
pub(crate) struct Accumulation {
    pub(crate) statement: usize,
    pub(crate) reduction: Reduction,
    /// The loops across whose iterations the place is updated, and nothing else is done with it.
    pub(crate) loops: Vec<usize>,
    /// A dependence that keeps some other loop from being one of those.
    pub(crate) spoiler: Option<usize>,
}

/// One entry for each place that is updated in more than one iteration.
pub(crate) fn accumulations(nest: &Nest, dependences: &[Dependence]) -> Vec<Accumulation> {
    let mut found: Vec<Accumulation> = Vec::new();
    for (index, statement) in nest.statements.iter().enumerate() {
        let Some(mut reduction) = Reduction::of(nest, statement) else { continue };
        if found.iter().any(|known| {
            nest.statements[known.statement].target == statement.target && !known.loops.is_empty()
        }) {
            continue;
        }
        let (mut loops, mut spoiler) = (Vec::new(), None);
        for &carrier in &statement.loops {
            let is_carried = |it: &&Dependence| {
                it.carrier() == Some(carrier) && it.from.place.shares_storage(&statement.target)
            };
            let updates = |it: &Dependence| {
                [&it.from, &it.to]
                    .map(|end| end.reduction.filter(|own| own.combiner == reduction.combiner))
            };
            let is_own = |it: &Dependence| {
                it.from.statement == index
                    && it.to.statement == index
                    && !updates(it).contains(&None)
            };
            if dependences.iter().filter(is_carried).any(is_own) {
                let other = dependences
                    .iter()
                    .position(|it| is_carried(&it) && updates(it).contains(&None));
                spoiler = spoiler.or(other);
                if other.is_none() {
                    loops.push(carrier);
                    reduction.is_reorderable &=
                        dependences.iter().filter(is_carried).all(Dependence::is_reorderable);
                }
            }
        }
        if !loops.is_empty() || spoiler.is_some() {
            found.push(Accumulation { statement: index, reduction, loops, spoiler });
        }
    }
    found
}

/// The `and` or `or` of `old = old && test` on an integer.
fn logical_update(
    expressions: &Expressions,
    new: ExpressionId,
    old: ExpressionId,
) -> Option<Opcode> {
    let (Opcode::ZeroExtend, &[truth]) = expressions[new].operation()? else { return None };
    let (opcode @ (Opcode::And | Opcode::Or), &[first, second]) = expressions[truth].operation()?
    else {
        return None;
    };
    let zero = Kind::Constant(Constant::zero(expressions[old].ty));
    let is_old_truth = |id: ExpressionId| {
        matches!(expressions[id].operation(), Some((Opcode::NotEqual, &[value, other]))
            if value == old && expressions[other].kind == zero)
    };
    let fits = |(own, other)| is_old_truth(own) && !expressions.contains(other, old);
    [(first, second), (second, first)].into_iter().any(fits).then_some(opcode)
}

impl Combiner {
    fn of(opcode: Opcode) -> Option<Self> {
        use Opcode::*;
        match opcode {
            Add | Subtract => Some(Self::Operation(Add)),
            FloatAdd | FloatSubtract => Some(Self::Operation(FloatAdd)),
            FloatMultiply | FloatDivide => Some(Self::Operation(FloatMultiply)),
            Multiply | And | Or | Xor | FloatMinimum | FloatMaximum => {
                Some(Self::Operation(opcode))
            }
            SignedMinimum | SignedMaximum | UnsignedMinimum | UnsignedMaximum => {
                Some(Self::Operation(opcode))
            }
            ShiftLeft | SignedShiftRight | UnsignedShiftRight => Some(Self::Shift(opcode)),
            _ => None,
        }
    }

    /// Whether the low bits of a result depend only on the low bits of the operands.
    fn commutes_with_wrapping(self) -> bool {
        use Opcode::*;
        matches!(self, Self::Operation(Add | Multiply | And | Or | Xor))
    }

    /// The operator, as C writes it.
    pub(crate) fn symbol(self, ty: Type) -> &'static str {
        use Opcode::*;
        match self {
            Self::Logical(And) => "&&",
            Self::Logical(_) => "||",
            Self::Operation(And) if ty == Type::BOOL => "&&",
            Self::Operation(Or) if ty == Type::BOOL => "||",
            Self::Operation(opcode) | Self::Shift(opcode) => super::text::spelling(opcode),
        }
    }

    /// What a partial result starts as.
    pub(crate) fn identity(self, ty: Type) -> Constant {
        use Opcode::*;
        let greatest_signed = ty.scalar.mask() >> 1;
        let bits = match self {
            // `-0.0 + x` is `x` for every `x`; `0.0 + -0.0` is not.
            Self::Operation(FloatAdd) => return Constant::float(ty, -0.0),
            Self::Operation(FloatMultiply) => return Constant::float(ty, 1.0),
            Self::Operation(FloatMinimum | FloatMaximum) => return Constant::float(ty, f64::NAN),
            Self::Operation(Multiply) | Self::Shift(ShiftLeft) | Self::Logical(And) => 1,
            Self::Operation(And | UnsignedMinimum) | Self::Shift(UnsignedShiftRight) => u64::MAX,
            Self::Operation(SignedMinimum) => greatest_signed,
            Self::Operation(SignedMaximum) | Self::Shift(SignedShiftRight) => !greatest_signed,
            _ => 0,
        };
        Constant::from_bits(ty, bits)
    }

    /// Emits `total` with the updates that made the scalar `partial` applied to it.
    pub(crate) fn combine(self, builder: &mut Builder, total: Value, partial: Value) -> Value {
        use Opcode::*;
        let ty = builder.function.type_of(total);
        let zero = builder.function.constant(Constant::zero(ty));
        match self {
            Self::Operation(opcode) => builder.binary(opcode, total, partial),
            Self::Shift(ShiftLeft) => builder.binary(Multiply, total, partial),
            Self::Shift(SignedShiftRight) => {
                let inverted = builder.unary(Not, partial);
                let ones = builder.unary(LeadingZeros, inverted);
                let count = builder.binary_with(Subtract, ones, 1);
                builder.binary(SignedShiftRight, total, count)
            }
            Self::Shift(opcode) => {
                let count = builder.unary(LeadingZeros, partial);
                let shifted = builder.binary(opcode, total, count);
                let is_all_gone = builder.compare(Equal, partial, zero);
                builder.select(is_all_gone, zero, shifted)
            }
            Self::Logical(opcode) => {
                let [left, right] = [total, partial].map(|it| builder.compare(NotEqual, it, zero));
                let truth = builder.binary(opcode, left, right);
                builder.instruction(ZeroExtend, ty, &[truth])
            }
        }
    }
}
