//! What is known about the integers at one point of a function: an interval for each, and
//! inequalities `x <= y + c` between them, from the tests and checks on the way there.
//!
//! Inequalities are proved on demand by a bounded search, as in Bodík, Gupta and Sarkar, "ABCD:
//! Eliminating Array Bounds Checks on Demand" (2000). They are about signed values and never wrap.

use cranelift_entity::SecondaryMap;
use loupec_ir::Opcode::{self, *};
use loupec_ir::{Block, DominatorTree, Function, Scalar, Type, Value};
use smallvec::{SmallVec, smallvec};

use super::ValueRange;
use crate::analysis::Scoped;

/// How many definitions deep a question or a new fact is followed.
const DEPTH: u32 = 3;
/// How many values a proof may visit, and how many inequalities it tries for each.
const STEPS: usize = 24;
const INEQUALITIES: usize = 6;

/// What the way here has shown about one value.
#[derive(Clone, Copy)]
struct Learnt {
    interval: ValueRange,
    is_nonzero: bool,
    /// The latest inequality with this value on the left.
    latest: Option<usize>,
}

/// `... <= bound + offset`, in a list of those with the same left side.
#[derive(Clone, Copy)]
struct Inequality {
    bound: Value,
    offset: i128,
    earlier: Option<usize>,
}

/// The facts that hold at one point.
pub struct Knowledge<'a> {
    function: &'a Function,
    /// The interval of each value where it is defined.
    defined: SecondaryMap<Value, ValueRange>,
    learnt: Scoped<'a, Value, Learnt>,
    inequalities: Vec<Inequality>,
}

/// Whether the analysis follows values of this type.
pub(super) fn is_tracked(ty: Type) -> bool {
    !ty.is_vector() && (ty.scalar.is_integer() || ty.scalar == Scalar::Bool)
}

/// Questions.
impl Knowledge<'_> {
    /// The interval of an integer or `bool`.
    pub fn range(&self, value: Value) -> ValueRange {
        self.range_within(value, DEPTH)
    }

    fn range_within(&self, value: Value, depth: u32) -> ValueRange {
        let function = self.function;
        if let Some(constant) = function.as_constant(value) {
            let is_bool = constant.ty().scalar == Scalar::Bool;
            return ValueRange::point(if is_bool {
                constant.bits() as i64
            } else {
                constant.signed()
            });
        }
        let learnt = self.learnt(value).interval;
        // More may have been learnt about the operand since this was computed from it.
        let (ty, of) = (function.type_of(value).scalar, |x| self.range_within(x, depth - 1));
        let fresh = match function.operation(value).filter(|_| depth > 0) {
            Some((opcode @ (SignExtend | ZeroExtend), &[x])) => {
                ValueRange::unary(opcode, function.type_of(x).scalar, ty, of(x))
            }
            Some((Add, &[x, y])) if function.as_constant(y).is_some() => {
                ValueRange::exact(Add, ty, of(x), of(y))
            }
            _ => None,
        };
        fresh.map_or(learnt, |fresh| learnt.intersection(fresh))
    }

    /// Whether an integer is not zero.
    pub fn is_nonzero(&self, value: Value) -> bool {
        let is_extension = matches!(self.function.opcode(value), Some(SignExtend | ZeroExtend));
        !self.range(value).contains(0)
            || self.learnt(value).is_nonzero
            || matches!(self.function.operation(value), Some((ShiftLeft, &[x, _]))
                if self.range(x) == ValueRange::point(1))
            || is_extension && self.is_nonzero(self.function.operands(value)[0])
    }

    /// Whether `value` is a `+`, `-`, `*` or `<<` that does not wrap.
    pub fn is_exact(&self, value: Value) -> bool {
        let ty = self.function.type_of(value);
        matches!(self.function.operation(value), Some((opcode, &[x, y]))
            if is_tracked(ty)
                && ValueRange::exact(opcode, ty.scalar, self.range(x), self.range(y)).is_some())
    }

    /// Whether `x <= y + slack`, as signed numbers.
    pub fn proves(&self, x: Value, y: Value, slack: i64) -> bool {
        let floor = i128::from(self.range(y).low);
        let (root, root_offset) = self.root(y);
        // Each entry says that it would do to show `value <= y + slack`.
        let mut pending: SmallVec<[_; STEPS]> = smallvec![(x, i128::from(slack))];
        for next in 0..STEPS {
            let Some(&(value, slack)) = pending.get(next) else { break };
            if value == root && slack + root_offset >= 0
                || i128::from(self.range(value).high) <= floor + slack
            {
                return true;
            }
            let latest = self.learnt(value).latest.map(|index| self.inequalities[index]);
            let learnt = std::iter::successors(latest, |fact| {
                fact.earlier.map(|index| self.inequalities[index])
            });
            let learnt = learnt.take(INEQUALITIES).map(|fact| (fact.bound, fact.offset));
            for (bound, offset) in self.bounds_by_definition(value).into_iter().chain(learnt) {
                if !pending.iter().any(|&(seen, room)| seen == bound && room >= slack - offset) {
                    pending.push((bound, slack - offset));
                }
            }
        }
        false
    }

    /// The outcome of an integer comparison, if it is certain.
    pub fn decides(&self, opcode: Opcode, x: Value, y: Value) -> Option<bool> {
        if self.holds(opcode, x, y) {
            Some(true)
        } else {
            self.holds(opcode.negated()?, x, y).then_some(false)
        }
    }

    fn holds(&self, opcode: Opcode, x: Value, y: Value) -> bool {
        match (opcode, ordering(opcode, x, y)) {
            (_, Some(Ordering { lesser, greater, slack, is_signed })) => {
                (is_signed || self.range(lesser).low >= 0) && self.proves(lesser, greater, slack)
            }
            (Equal, _) => self.range(x).as_point().is_some() && self.range(x) == self.range(y),
            (NotEqual, _) if self.function.as_integer(y) == Some(0) => self.is_nonzero(x),
            (NotEqual, _) => self.proves(x, y, -1) || self.proves(y, x, -1),
            _ => false,
        }
    }

    /// Another value and the constant by which `value` exceeds it, with no wrapping.
    fn equal_to(&self, value: Value) -> Option<(Value, i128)> {
        match self.function.operation(value)? {
            (SignExtend, &[x]) => Some((x, 0)),
            (ZeroExtend, &[x]) => (self.range(x).low >= 0).then_some((x, 0)),
            (Truncate, &[x]) => ValueRange::of_type(self.function.type_of(value).scalar)
                .includes(self.range(x))
                .then_some((x, 0)),
            (Add, &[x, y]) => self
                .function
                .as_integer(y)
                .filter(|_| self.is_exact(value))
                .map(|offset| (x, offset.into())),
            _ => None,
        }
    }

    /// The end of the chain of [`equal_to`](Self::equal_to).
    fn root(&self, value: Value) -> (Value, i128) {
        let step = |&(value, sum): &(Value, i128)| {
            self.equal_to(value).map(|(next, offset)| (next, sum + offset))
        };
        std::iter::successors(Some((value, 0)), step)
            .take(DEPTH as usize + 1)
            .last()
            .unwrap_or((value, 0))
    }

    /// The pairs with `value <= bound + offset` that follow from how `value` is computed.
    fn bounds_by_definition(&self, value: Value) -> SmallVec<[(Value, i128); 2]> {
        if let Some(equal) = self.equal_to(value) {
            return smallvec![equal];
        }
        let Some((opcode, &[x, y])) = self.function.operation(value) else { return smallvec![] };
        let is_natural = |value| self.range(value).low >= 0;
        match opcode {
            SignedMinimum => smallvec![(x, 0), (y, 0)],
            SignedRemainder | UnsignedRemainder if is_natural(y) => smallvec![(y, -1)],
            Subtract if self.is_exact(value) => smallvec![(x, -i128::from(self.range(y).low))],
            UnsignedDivide | SignedShiftRight | UnsignedShiftRight if is_natural(x) => {
                smallvec![(x, 0)]
            }
            SignedDivide if is_natural(x) => smallvec![(x, 0)],
            And if is_natural(y) => smallvec![(y, 0)],
            _ => smallvec![],
        }
    }

    fn learnt(&self, value: Value) -> Learnt {
        let unrefined =
            || Learnt { interval: self.defined[value], is_nonzero: false, latest: None };
        self.learnt.get(&value).unwrap_or_else(unrefined)
    }
}

/// Learning.
impl<'a> Knowledge<'a> {
    pub(super) fn new(function: &'a Function, tree: &'a DominatorTree) -> Self {
        Self {
            function,
            defined: function.value_table(),
            learnt: Scoped::new(tree),
            inequalities: Vec::new(),
        }
    }

    pub(super) fn enter(&mut self, block: Block) {
        self.learnt.enter(block);
    }

    pub(super) fn define(&mut self, value: Value, interval: ValueRange) {
        self.defined[value] = interval;
    }

    /// Learns what running an instruction shows: the interval of its result, or that its check held.
    pub(super) fn execute(&mut self, value: Value) {
        let Some((opcode, operands)) = self.function.operation(value) else { return };
        let ty = self.function.type_of(value);
        match (opcode, operands) {
            (CheckBounds | CheckAddress, &[index, low, high, _]) => {
                self.narrow(index, self.range(low).low.into(), i128::MAX, DEPTH);
                self.bound_above(index, high, if opcode == CheckBounds { -1 } else { 0 });
            }
            (CheckDivisor, &[divisor, _]) => self.exclude(divisor, 0),
            (CheckExtent, &[extent, _]) => self.narrow(extent, 0, i128::MAX, DEPTH),
            (CheckAssert | CheckAssume, &[condition, _]) => self.assume(condition, true),
            _ if is_tracked(ty) => {
                let whole = ValueRange::of_type(ty.scalar);
                self.defined[value] = self.evaluate(opcode, ty.scalar, operands).unwrap_or(whole);
            }
            _ => {}
        }
    }

    fn evaluate(&mut self, opcode: Opcode, ty: Scalar, operands: &[Value]) -> Option<ValueRange> {
        let from = self.function.type_of(*operands.first()?);
        if !is_tracked(from) || !opcode.is_lanewise() {
            return None;
        }
        match *operands {
            [x] => ValueRange::unary(opcode, from.scalar, ty, self.range(x)),
            [x, y] => {
                let mut result = ValueRange::binary(opcode, ty, self.range(x), self.range(y));
                if opcode == Subtract && self.range(y).low >= 0 && self.proves(y, x, 0) {
                    let least = self.proves(y, x, -1).into();
                    let natural = ValueRange::new(least, self.range(x).high.max(least));
                    result = Some(result.map_or(natural, |earlier| earlier.intersection(natural)));
                }
                result
            }
            [condition, x, y] => {
                let if_true = self.supposing(condition, true, |known| known.range(x));
                Some(if_true.hull(self.supposing(condition, false, |known| known.range(y))))
            }
            _ => None,
        }
    }

    /// The answer to `ask` if `condition` had this outcome.
    pub(super) fn supposing<T>(
        &mut self,
        condition: Value,
        outcome: bool,
        ask: impl FnOnce(&Self) -> T,
    ) -> T {
        let mark = self.learnt.mark();
        self.assume(condition, outcome);
        let answer = ask(self);
        self.learnt.roll_back(mark);
        answer
    }

    /// Learns that `condition` has this outcome.
    pub(super) fn assume(&mut self, condition: Value, outcome: bool) {
        self.assume_within(condition, outcome, 2 * DEPTH);
    }

    fn assume_within(&mut self, condition: Value, outcome: bool, depth: u32) {
        self.narrow(condition, outcome.into(), outcome.into(), 0);
        match self.function.operation(condition).filter(|_| depth > 0) {
            Some((Not, &[x])) => self.assume_within(x, !outcome, depth - 1),
            Some((opcode @ (And | Or), &[x, y])) if outcome == (opcode == And) => {
                [x, y].into_iter().for_each(|part| self.assume_within(part, outcome, depth - 1));
            }
            Some((opcode, &[x, y]))
                if is_tracked(self.function.type_of(x))
                    && let Some(negated) = opcode.negated() =>
            {
                self.assume_comparison(if outcome { opcode } else { negated }, x, y);
            }
            _ => {}
        }
    }

    fn assume_comparison(&mut self, opcode: Opcode, x: Value, y: Value) {
        match (opcode, ordering(opcode, x, y)) {
            (_, Some(Ordering { lesser, greater, slack, is_signed })) => {
                if !is_signed && self.range(greater).low >= 0 {
                    self.narrow(lesser, 0, i128::MAX, DEPTH);
                }
                if is_signed || self.range(greater).low >= 0 {
                    self.assume_at_most(lesser, greater, slack);
                } else if slack < 0 {
                    self.exclude(greater, 0);
                }
            }
            (Equal, _) => {
                self.assume_at_most(x, y, 0);
                self.assume_at_most(y, x, 0);
            }
            (NotEqual, _) if let Some(point) = self.range(y).as_point() => self.exclude(x, point),
            (NotEqual, _) if self.proves(x, y, 0) => self.assume_at_most(x, y, -1),
            _ => {}
        }
    }

    /// Learns that `x <= y + slack`.
    pub(super) fn assume_at_most(&mut self, x: Value, y: Value, slack: i64) {
        self.narrow(y, i128::from(self.range(x).low) - i128::from(slack), i128::MAX, DEPTH);
        self.bound_above(x, y, slack);
    }

    fn bound_above(&mut self, x: Value, bound: Value, slack: i64) {
        self.narrow(x, i128::MIN, i128::from(self.range(bound).high) + i128::from(slack), DEPTH);
        if [x, bound].iter().all(|&value| self.function.as_constant(value).is_none()) {
            let (root, offset) = self.root(x);
            let learnt = self.learnt(root);
            self.learnt.insert(root, Learnt { latest: Some(self.inequalities.len()), ..learnt });
            self.inequalities.push(Inequality {
                bound,
                offset: i128::from(slack) - offset,
                earlier: learnt.latest,
            });
        }
    }

    fn exclude(&mut self, value: Value, point: i64) {
        let (range, point) = (self.range(value), i128::from(point));
        let (low, high) = (i128::from(range.low), i128::from(range.high));
        self.narrow(value, low + i128::from(low == point), high - i128::from(high == point), DEPTH);
        if point == 0 && self.function.as_constant(value).is_none() {
            self.learnt.insert(value, Learnt { is_nonzero: true, ..self.learnt(value) });
        }
    }

    /// Learns that `value` lies in `low..=high`, and what that says of the value it was made from.
    fn narrow(&mut self, value: Value, low: i128, high: i128, depth: u32) {
        let range = self.range(value);
        let (low, high) = (low.max(range.low.into()), high.min(range.high.into()));
        let interval = ValueRange::new(low as i64, high as i64);
        if low > high || interval == range {
            return;
        }
        self.learnt.insert(value, Learnt { interval, ..self.learnt(value) });
        if let Some((source, offset)) = self.equal_to(value).filter(|_| depth > 0) {
            self.narrow(source, low - offset, high - offset, depth - 1);
        }
    }
}

/// A comparison as `lesser <= greater + slack`.
struct Ordering {
    lesser: Value,
    greater: Value,
    slack: i64,
    is_signed: bool,
}

fn ordering(opcode: Opcode, x: Value, y: Value) -> Option<Ordering> {
    let (slack, is_signed) = match opcode {
        SignedLess => (-1, true),
        SignedLessOrEqual => (0, true),
        UnsignedLess => (-1, false),
        UnsignedLessOrEqual => (0, false),
        SignedGreater | SignedGreaterOrEqual | UnsignedGreater | UnsignedGreaterOrEqual => {
            return ordering(opcode.swapped()?, y, x);
        }
        _ => return None,
    };
    Some(Ordering { lesser: x, greater: y, slack, is_signed })
}
