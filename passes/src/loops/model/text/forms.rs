//! Affine forms, in the source's counters.
//!
//! The model numbers a loop's iterations, so under `for (i = 1; i < n; i += 2)` it has the t for which
//! i = 2t + 1. A reader has only `i`. There 4t is `2 * i - 2` and t is `(i - 1) / 2`, and a constraint
//! on t is doubled until it is one on `i`.

use loupec_ir::Scalar;

use super::Speller;
use super::typed::{CType, Typed};
use crate::analysis::c_syntax::{ATOM, PREFIX, PRODUCT, SUM, Spelled};
use crate::loops::math::{Affine, Formula, Interval, LoopId, Symbol};
use crate::loops::model::Statement;
use crate::loops::model::guard::parameter_range;

/// A width at which nothing wraps, for a form whose very value is wanted.
pub(super) const EXACT: u32 = u32::MAX;

/// A form in counters, but for some symbols that stand for a dividend and a divisor.
struct Counted {
    form: Affine,
    quotients: Vec<(Symbol, Affine, i64)>,
}

impl Speller<'_> {
    pub(crate) fn symbol(&self, symbol: Symbol) -> String {
        self.typed_symbol(symbol).spelled.within(PREFIX)
    }

    pub(crate) fn form(&self, form: &Affine) -> String {
        self.wrapping(form, 0).spelled.within(SUM)
    }

    pub(crate) fn formula(&self, formula: &Formula) -> String {
        let rewritten = formula.map_forms(&|form| self.rewritten(form));
        rewritten.text(&|form| {
            self.counted(&self.in_counters(form.clone()), EXACT, false).spelled.within(SUM)
        })
    }

    /// `form >= 0` or `form == 0`, of counters that are integers of no particular type.
    pub(crate) fn relation(&self, form: &Affine, relation: &str) -> String {
        let mut form = self.rewritten(form);
        for (symbol, travelled, step) in self.counters() {
            let coefficient = form.coefficient(symbol);
            let scale = (1..=step.abs()).find(|scale| scale * coefficient % step == 0).unwrap_or(1);
            form = form.without(symbol) * scale + travelled * (scale * coefficient / step);
        }
        form.relation_text(relation, &|symbol| match symbol {
            Symbol::Parameter(_) => factor(&self.operand(symbol, EXACT), &form, symbol),
            _ => self.symbol(symbol),
        })
    }

    /// The values of the counters for which a statement runs.
    pub(crate) fn domain(&self, statement: &Statement) -> Vec<String> {
        let stride = |&id: &LoopId| {
            let source = &self.nest.loops[id];
            let Counted { form, quotients } = self.in_counters(-self.rewritten(&source.offset));
            let travelled = self.counted(&Counted { form: form + id, quotients }, EXACT, false);
            let step = source.step.abs();
            (step > 1).then(|| format!("{} % {step} == 0", travelled.spelled.within(PRODUCT)))
        };
        let bounds = statement.domain.constraints().map(|form| self.relation(&form, ">="));
        bounds.chain(statement.loops.iter().filter_map(stride)).collect()
    }

    /// A text that equals `form` modulo 2 to the power `bits`, and to that of its own width.
    pub(super) fn wrapping(&self, form: &Affine, bits: u32) -> Typed {
        self.counted(&self.in_counters(self.rewritten(form)), bits, false)
    }

    pub(super) fn type_of_formula(&self, formula: &Formula) -> CType {
        let types = formula.forms().into_iter().map(|form| self.wrapping(form, EXACT).ty);
        types.fold(CType::INT, CType::max)
    }

    /// The value of a counter that is a `scalar`.
    pub(super) fn counter_value(&self, form: &Affine, scalar: Scalar) -> Typed {
        let Interval { low, high } = self.range(form);
        let values = low.map_or(i128::MIN, i128::from)..=high.map_or(i128::MAX, i128::from);
        let counted = self.in_counters(self.rewritten(form));
        let widens = scalar == Scalar::I64 && !CType::INT.holds(&values);
        let typed = self.counted(&counted, scalar.bits(), widens);
        if counted.form.as_constant().is_some() { typed } else { typed.within(values) }
    }

    fn rewritten(&self, form: &Affine) -> Affine {
        (self.rewrite)(form).substituted(|symbol| self.stand_in(symbol))
    }

    /// Bounds on `form` wherever the nest can evaluate it.
    fn range(&self, form: &Affine) -> Interval {
        let mut ranges = self.memo.ranges.borrow_mut();
        *ranges.entry(form.clone()).or_insert_with(|| self.find_range(form))
    }

    fn find_range(&self, form: &Affine) -> Interval {
        let range_in = |statement: &Statement| {
            let mut known = statement.domain.clone();
            let forms = Vec::from_iter(known.constraints().chain([form.clone()]));
            for parameter in forms.iter().flat_map(Affine::symbols).filter(|x| x.is_parameter()) {
                let Interval { low, high } = parameter_range(self.vocabulary.function, parameter);
                known.extend(low.map(|low| Affine::from(parameter) - low));
                known.extend(high.map(|high| Affine::from(high) - parameter));
                known.extend(self.nest.guard.facts_about(parameter, &statement.domain));
            }
            known.range(form)
        };
        let is_inside = |statement: &&Statement| {
            self.nest.loops.keys().all(|id| !form.mentions(id) || statement.loops.contains(&id))
        };
        let ranges = self.nest.statements.values().filter(is_inside).filter_map(range_in);
        ranges.reduce(Interval::hull).unwrap_or(Interval::ANY)
    }

    /// Each symbol for an iteration, with the counter less its offset, and the step. The innermost
    /// come first, since a loop's offset may mention the loops around it.
    fn counters(&self) -> impl Iterator<Item = (Symbol, Affine, i64)> {
        self.nest.loops.iter().rev().flat_map(|(id, source)| {
            let travelled =
                Affine::from(id) - source.offset.substituted(|symbol| self.stand_in(symbol));
            [
                (Symbol::Later(id), travelled.later(), source.step),
                (id.into(), travelled, source.step),
            ]
        })
    }

    fn in_counters(&self, mut form: Affine) -> Counted {
        let mut quotients = Vec::new();
        for (symbol, travelled, step) in self.counters() {
            let coefficient = form.coefficient(symbol);
            if coefficient % step == 0 {
                form = form.without(symbol) + travelled * (coefficient / step);
                continue;
            }
            // People write `(n - i) / 2`, not `-((i - n) / 2)`; but `9 - i / 2`.
            let is_reversed = coefficient * step < 0 && travelled.terms().len() > 1;
            let sign = if is_reversed { -1 } else { 1 };
            form =
                form.without(symbol) + Affine::from(symbol) * (coefficient * step.signum() * sign);
            quotients.push((symbol, travelled * sign, step.abs()));
        }
        Counted { form, quotients }
    }

    /// `widens` has every `int` in it computed as a `long`.
    fn counted(&self, Counted { form, quotients }: &Counted, bits: u32, widens: bool) -> Typed {
        let width = |symbol| self.typed_symbol(symbol).ty.promoted().scalar.bits();
        let bits = form.symbols().map(width).fold(bits, u32::max);
        let operand = |symbol: Symbol| {
            let typed = match quotients.iter().find(|quotient| quotient.0 == symbol) {
                Some((_, dividend, divisor)) => self.quotient(symbol, dividend, *divisor),
                None => self.operand(symbol, bits),
            };
            let is_narrow = widens && typed.ty.scalar != Scalar::I64 && *form != symbol.into();
            if is_narrow { typed.cast(CType::LONG) } else { typed }
        };
        let mut ty = form.symbols().map(|x| operand(x).ty.promoted()).fold(CType::INT, CType::max);
        if i32::try_from(form.constant.abs()).is_err() {
            ty = ty.max(CType::LONG);
        }
        let precedence = match (form.terms(), form.constant) {
            (&[(symbol, 1)], 0) => return operand(symbol),
            ([], constant) => {
                if constant < 0 {
                    PREFIX
                } else {
                    ATOM
                }
            }
            ([_], 0) => PRODUCT,
            _ => SUM,
        };
        let text = form.text(&|symbol| factor(&operand(symbol), form, symbol));
        Typed::new(Spelled { text, precedence }, ty)
    }

    /// `dividend / divisor`, where `counter` is in the dividend already and the rest is in iterations.
    fn quotient(&self, counter: Symbol, dividend: &Affine, divisor: i64) -> Typed {
        let mut counted = self.in_counters(dividend.without(counter));
        counted.form = counted.form + Affine::from(counter) * dividend.coefficient(counter);
        let dividend = self.counted(&counted, EXACT, false);
        let text = format!("{} / {divisor}", dividend.spelled.within(PRODUCT));
        Typed::new(Spelled { text, precedence: PRODUCT }, dividend.ty.promoted())
    }

    /// A symbol in a form that is computed modulo 2 to the power `bits`.
    pub(super) fn operand(&self, symbol: Symbol, bits: u32) -> Typed {
        let mut typed = self.typed_symbol(symbol);
        let mut signed = CType::signed(typed.ty.scalar);
        if let Symbol::Parameter(value) = symbol {
            signed = CType::signed(self.vocabulary.function.type_of(value).scalar);
            if signed.scalar.bits() < bits.max(typed.ty.promoted().scalar.bits()) {
                typed = typed.read_as(signed);
            }
        }
        let wraps = typed.ty.promoted().is_unsigned && typed.ty.scalar.bits() < bits;
        if wraps { typed.cast(signed) } else { typed }
    }

    fn typed_symbol(&self, symbol: Symbol) -> Typed {
        let long = |name: String| Typed::new(Spelled::atom(name), CType::LONG);
        match symbol {
            Symbol::Parameter(value) => self.invariant(value),
            Symbol::Iteration(id) => self.counter(id),
            Symbol::Later(id) => long(self.symbol(id.into()) + "'"),
            Symbol::Generated(counter) => long((self.counter_name)(counter)),
            Symbol::Auxiliary(id) => long(id.to_string()),
            Symbol::LaterAuxiliary(id) => long(format!("{id}'")),
            Symbol::Sought => long("?".into()),
        }
    }
}

/// The text for `symbol`, with the parentheses that its coefficient in `form` calls for.
fn factor(typed: &Typed, form: &Affine, symbol: Symbol) -> String {
    typed.spelled.within(if form.coefficient(symbol).abs() == 1 { PRODUCT } else { PREFIX })
}
