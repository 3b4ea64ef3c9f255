//! Integer values as formulas in the loops' counters.
//!
//! Machine integers wrap, and formulas do not. Addition and multiplication agree with the formula
//! modulo 2 to the width all the same, so nothing is needed until a value is widened or compared:
//! only then must the formula lie within the type's range. Those *needs* go into the guard.
//!
//! A value that has no formula stands for itself, as an auxiliary symbol, of which [`cases`](super::cases)
//! may know more.
//!
//! These are the derived induction variables of all the loops at once. The pass `induction` finds
//! its own, since it wants values that exist in one loop, whether or not they wrap.

use cranelift_entity::PrimaryMap;
use loupec_ir::Opcode::{self, *};
use loupec_ir::{Type, Value};
use rustc_hash::FxHashMap;

use super::division::Division;
use super::region::Region;
use crate::loops::math::{Affine, AuxiliaryId, LoopId, Polyhedron, Polynomial, Symbol};
use crate::loops::model::guard::{Guard, LARGEST_PARAMETER};

/// How far the computation of a value is followed.
const GREATEST_DEPTH: usize = 24;

/// A formula, and what it takes for the formula to be right.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Form {
    pub(super) polynomial: Polynomial,
    /// Each must be at least zero wherever the formula is relied on.
    pub(super) needs: Vec<Polynomial>,
}

/// Constraints that are equivalent to a condition, provided that their needs are met.
#[derive(Clone, Debug, Default)]
pub(super) struct AffineTest {
    pub(super) constraints: Vec<Affine>,
    pub(super) needs: Vec<Polynomial>,
}

pub(super) struct Forms<'a> {
    pub(super) region: &'a Region<'a>,
    /// The parameters of loop headers that grow by the same in each iteration.
    pub(super) counters: FxHashMap<Value, Polynomial>,
    pub(super) auxiliaries: PrimaryMap<AuxiliaryId, Value>,
    /// One symbol for each quotient or remainder, however many arms of branches compute it.
    divisions: FxHashMap<(Opcode, Type, Form, i64), Symbol>,
    /// The quotient that goes with each remainder. If each use had its own, no pieces would be equal.
    quotients: FxHashMap<Symbol, Symbol>,
    /// The parameters that may be affine in pieces, such as `n / 2`.
    pub(super) derived_parameters: Vec<Symbol>,
    /// How many questions about pieces have run out of their budget.
    pub(super) tangles: u32,
    /// The guard, if any, that sees to some needs in a piece. Questions share most of their pieces.
    pub(super) guards: FxHashMap<(Vec<Polynomial>, Polyhedron), Option<Guard>>,
    known: FxHashMap<Value, Option<Form>>,
    /// One value for each run-time stride, however often the source computes it.
    strides: FxHashMap<(Affine, Type), Value>,
    depth: usize,
}

impl Form {
    pub(super) fn plus_multiple(mut self, factor: i64, mut other: Self) -> Option<Self> {
        self.polynomial = self.polynomial.plus_multiple(factor, &other.polynomial)?;
        other.needs.retain(|need| !self.needs.contains(need));
        self.needs.extend(other.needs);
        Some(self)
    }

    /// The symbols in the formula and in its needs, with repetitions.
    pub(super) fn symbols(&self) -> impl Iterator<Item = Symbol> + '_ {
        let forms = self.needs.iter().chain([&self.polynomial]).flat_map(Polynomial::parts);
        forms.flat_map(|(_, form)| form.symbols())
    }

    /// Whether it has only parameters and these loops. Past a loop's end, its counter is not affine.
    pub(super) fn lies_in(&self, loops: &[LoopId]) -> bool {
        self.symbols().all(|symbol| match symbol {
            Symbol::Iteration(id) => loops.contains(&id),
            _ => symbol.is_parameter(),
        })
    }
}

impl From<Affine> for Form {
    fn from(form: Affine) -> Self {
        Self { polynomial: form.into(), needs: Vec::new() }
    }
}

impl<'a> Forms<'a> {
    pub(super) fn new(region: &'a Region<'a>) -> Self {
        let (counters, auxiliaries, derived_parameters, known, strides) = Default::default();
        Self {
            region,
            counters,
            auxiliaries,
            divisions: FxHashMap::default(),
            quotients: FxHashMap::default(),
            derived_parameters,
            known,
            strides,
            tangles: 0,
            guards: FxHashMap::default(),
            depth: 0,
        }
    }

    /// A new symbol, for `value` or for something that goes with it.
    pub(super) fn add_auxiliary(&mut self, value: Value) -> Symbol {
        Symbol::Auxiliary(self.auxiliaries.push(value))
    }

    /// The symbol for the quotient of the division of `dividend` that leaves `remainder`.
    pub(super) fn quotient_beside(&mut self, remainder: Symbol, dividend: Value) -> Symbol {
        let add = || Symbol::Auxiliary(self.auxiliaries.push(dividend));
        *self.quotients.entry(remainder).or_insert_with(add)
    }

    /// A formula that equals `value` modulo 2 to its width.
    pub(super) fn of(&mut self, value: Value) -> Option<Form> {
        if let Some(polynomial) = self.counters.get(&value) {
            return Some(Form { polynomial: polynomial.clone(), needs: Vec::new() });
        }
        if let Some(known) = self.known.get(&value) {
            return known.clone();
        }
        let function = self.region.function;
        if let Some(constant) = function.as_integer(value) {
            return Some(Affine::from(constant)).filter(Affine::is_modest).map(Form::from);
        }
        self.depth += 1;
        let derived = if self.depth < GREATEST_DEPTH { self.derive(value) } else { None };
        self.depth -= 1;
        let form = derived.or_else(|| {
            let symbol = match self.region.is_invariant(value) {
                _ if !function.type_of(value).scalar.is_integer() => return None,
                true => Symbol::Parameter(value),
                false => self.add_auxiliary(value),
            };
            let is_choice = matches!(
                function.opcode(value),
                Some(Select | SignedMinimum | SignedMaximum | Absolute)
            );
            if symbol.is_parameter() && (is_choice || Division::of(function, value).is_some()) {
                self.derived_parameters.push(symbol);
            }
            Some(Affine::from(symbol).into())
        });
        self.known.insert(value, form.clone());
        form
    }

    fn derive(&mut self, value: Value) -> Option<Form> {
        let function = self.region.function;
        let varies = !self.region.is_invariant(value);
        match function.operation(value)? {
            (Add, &[left, right]) => self.of(left)?.plus_multiple(1, self.of(right)?),
            (Subtract, &[left, right]) => self.of(left)?.plus_multiple(-1, self.of(right)?),
            (Negate, &[operand]) => Form::default().plus_multiple(-1, self.of(operand)?),
            (ShiftLeft, &[operand, count]) => {
                let mask = i64::from(function.type_of(value).scalar.bits() - 1);
                let count = Some(function.as_integer(count)? & mask).filter(|&count| count < 32)?;
                Form::default().plus_multiple(1 << count, self.of(operand)?)
            }
            (Multiply, &[left, right])
                if varies || function.as_integer(left).or(function.as_integer(right)).is_some() =>
            {
                let is_left_simpler =
                    !self.region.is_invariant(right) || function.as_integer(left).is_some();
                let (operand, factor) = if is_left_simpler { (right, left) } else { (left, right) };
                let form = self.of(operand)?;
                self.product(form, factor)
            }
            (SignExtend, &[operand]) => self.exactly(operand, true),
            (ZeroExtend, &[operand]) if varies => self.exactly(operand, false),
            (Truncate, &[operand]) if varies => self.of(operand),
            (opcode, _) if varies && let Some(division) = Division::of(function, value) => {
                let dividend = self.exactly(division.dividend, division.is_signed)?;
                if let Some(result) = division.as_affine(&dividend.polynomial.as_affine()?) {
                    return Some(Form { polynomial: result.into(), ..dividend });
                }
                let key = (opcode, function.type_of(value), dividend, division.divisor);
                let add = || Symbol::Auxiliary(self.auxiliaries.push(value));
                Some(Affine::from(*self.divisions.entry(key).or_insert_with(add)).into())
            }
            _ => None,
        }
    }

    /// `form` times an invariant `factor`.
    pub(super) fn product(&mut self, form: Form, mut factor: Value) -> Option<Form> {
        let function = self.region.function;
        if let Some(constant) = function.as_integer(factor) {
            return Form::default().plus_multiple(constant, form);
        }
        while let Some((SignExtend, &[narrow])) = function.operation(factor) {
            factor = narrow;
        }
        let stride = self.of(factor).filter(|_| self.region.is_invariant(factor))?;
        if stride.needs.is_empty() {
            let key = (stride.polynomial.as_affine()?, function.type_of(factor));
            factor = *self.strides.entry(key).or_insert(factor);
        }
        Some(Form { polynomial: form.polynomial.times_parameter(factor)?, ..form })
    }

    /// A formula that equals `value`, read as signed or as unsigned.
    pub(super) fn exactly(&mut self, value: Value, is_signed: bool) -> Option<Form> {
        let scalar = self.region.function.type_of(value).scalar;
        let high = (scalar.mask() >> u32::from(is_signed)).min(8 * LARGEST_PARAMETER as u64) as i64;
        let low = if is_signed { -high - 1 } else { 0 };
        let mut form = scalar.is_integer().then(|| self.of(value))??;
        form.needs.push(form.polynomial.clone().plus_multiple(-1, &Affine::from(low).into())?);
        form.needs.push(Polynomial::from(Affine::from(high)).plus_multiple(-1, &form.polynomial)?);
        Some(form)
    }

    /// The operands of a nest of `extreme` operations, such as `min(a, min(b, c))`.
    pub(super) fn alternatives(&self, value: Value, extreme: Opcode) -> Vec<Value> {
        let (function, mut found, mut pending) = (self.region.function, Vec::new(), vec![value]);
        while let Some(value) = pending.pop() {
            match function.opcode(value) == Some(extreme) && found.len() + pending.len() < 4 {
                true => pending.extend(function.operands(value).iter().rev()),
                false => found.push(value),
            }
        }
        found
    }

    /// The constraints under which `condition` has this `outcome`, in a block inside `loops` where
    /// `known` holds.
    pub(super) fn test(
        &mut self,
        (condition, outcome): (Value, bool),
        loops: &[LoopId],
        known: &Polyhedron,
    ) -> Option<AffineTest> {
        let mut found = AffineTest::default();
        for part in self.alternatives(condition, if outcome { And } else { Or }) {
            let (opcode, left, right) = self.comparison((part, outcome))?;
            let (lesser, greater, gap) = match opcode {
                // At the edge of a loop's range, `i != 0` is `i > 0`.
                NotEqual => {
                    let difference = self.difference(left, right, true)?.polynomial.as_affine()?;
                    match (known.implies(&difference), known.implies(&-difference)) {
                        (true, _) => (right, left, 1),
                        (_, true) => (left, right, 1),
                        _ => return None,
                    }
                }
                SignedLess | UnsignedLess => (left, right, 1),
                SignedGreater | UnsignedGreater => (right, left, 1),
                SignedLessOrEqual | UnsignedLessOrEqual | Equal => (left, right, 0),
                SignedGreaterOrEqual | UnsignedGreaterOrEqual => (right, left, 0),
                _ => return None,
            };
            let is_signed = !(UnsignedLess..=UnsignedGreaterOrEqual).contains(&opcode);
            let (maximum, minimum) = match opcode {
                Equal | NotEqual => (Equal, Equal),
                _ if is_signed => (SignedMaximum, SignedMinimum),
                _ => (UnsignedMaximum, UnsignedMinimum),
            };
            for lesser in self.alternatives(lesser, maximum) {
                for greater in self.alternatives(greater, minimum) {
                    let form = self.difference(greater, lesser, is_signed)?;
                    let difference = form.polynomial.as_affine().filter(|_| form.lies_in(loops))?;
                    found.constraints.extend((opcode == Equal).then(|| -difference.clone()));
                    found.constraints.push(difference - gap);
                    found.needs.extend(form.needs);
                }
            }
        }
        Some(found)
    }

    pub(super) fn difference(&mut self, x: Value, y: Value, is_signed: bool) -> Option<Form> {
        self.exactly(x, is_signed)?.plus_multiple(-1, self.exactly(y, is_signed)?)
    }

    /// The comparison of integers that is true when `test` has this `outcome`.
    pub(super) fn comparison(&self, outcome: (Value, bool)) -> Option<(Opcode, Value, Value)> {
        let (function, (mut test, mut outcome)) = (self.region.function, outcome);
        while let Some((Not, &[opposite])) = function.operation(test) {
            (test, outcome) = (opposite, !outcome);
        }
        let (opcode, &[x, y]) = function.operation(test)? else { return None };
        let negated = opcode.negated().filter(|_| function.type_of(x).scalar.is_integer())?;
        Some((if outcome { opcode } else { negated }, x, y))
    }
}
