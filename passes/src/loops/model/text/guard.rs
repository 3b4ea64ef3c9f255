//! The guard in words: no clause that follows from the others, and no name that the source lacks.
//!
//! Each need becomes a way to fail: a system of constraints. Quotients and products are new symbols
//! in those, so that elimination can tell which constraints, and which whole systems, add nothing.

use std::collections::BTreeSet;

use cranelift_entity::PrimaryMap;
use loupec_ir::Value;

use super::Speller;
use super::forms::EXACT;
use super::typed::CType;
use crate::analysis::c_syntax::SUM;
use crate::loops::math::{Affine, CounterId, Formula, Polyhedron, Symbol};
use crate::loops::model::guard::{Clause, STRIDE_BITS, Sum, Term};

/// A test with this much room only keeps arithmetic from overflowing.
const AMPLE: i64 = 1 << STRIDE_BITS;

/// Constraints under which the guard fails.
struct Failure {
    /// Those that only say that some iteration runs.
    premises: Vec<Affine>,
    constraints: Vec<Affine>,
}

/// A product of parameters and, it may be, a formula that is not affine.
type Factors = (Vec<Value>, Option<Formula>);

/// The subscripts of an array parameter that must be in bounds, unless some constraints hold.
#[derive(PartialEq)]
struct TouchedRange<'a> {
    array: &'a str,
    excuses: Vec<Affine>,
    /// Candidates for the least subscript and for the greatest. There are none if it is not known.
    ends: [Vec<Formula>; 2],
}

struct GuardSpeller<'a> {
    speller: &'a Speller<'a>,
    /// What each `Symbol::Generated` stands for.
    products: PrimaryMap<CounterId, Factors>,
    /// The unsigned parameters that the guard keeps within the signed range.
    naturals: Vec<Symbol>,
    /// The premises that hold if any statement runs.
    given: Vec<Affine>,
}

impl Speller<'_> {
    /// What the guard tests, given that the nest runs any statement. The tests against overflow are
    /// left out, unless there are no others.
    pub(crate) fn guard(&self) -> Vec<String> {
        self.guard_in_full().0
    }

    /// The same, and whether all of it is against overflow.
    pub(crate) fn guard_in_full(&self) -> (Vec<String>, bool) {
        Self { vocabulary: self.vocabulary.ahead_of_nest().into(), ..self.clone() }.guard_clauses()
    }

    fn guard_clauses(&self) -> (Vec<String>, bool) {
        let (products, naturals, given) = Default::default();
        let mut words = GuardSpeller { speller: self, products, naturals, given };
        let mut failures = Vec::new();
        for (premises, need) in self.nest.guard.needs() {
            let premises: Vec<_> = premises.iter().map(|test| words.linear(test)).collect();
            let broken = need.iter().map(|test| words.linear(test).opposite());
            failures.push(Failure { constraints: broken.collect(), premises });
        }
        words.given = words.common_premises(&failures);
        let symbols = failures.iter().flat_map(|x| &x.constraints).flat_map(Affine::symbols);
        let symbols: Vec<_> = symbols.collect();
        let (overflows, others): (Vec<_>, Vec<_>) =
            failures.into_iter().partition(|failure| words.is_overflow(failure, &symbols));
        let mut clauses = words.clauses(others);
        clauses.extend(self.nest.guard.clauses.iter().filter_map(|clause| match clause {
            Clause::NotZero(value) => {
                let scalar = self.vocabulary.function.type_of(*value).scalar;
                let divisor =
                    self.invariant(*value).read_as(CType { scalar, ..self.invariant(*value).ty });
                let test = || format!("{} != 0", divisor.spelled.within(SUM));
                divisor.values.contains(&0).then(test)
            }
            Clause::Apart(spans) => {
                let [first, second] = [0, 1].map(|at| self.pointer(spans[at].array));
                Some(format!("apart({first}, {second})"))
            }
            _ => None,
        }));
        if clauses.is_empty() {
            words.naturals.clear();
            return (words.clauses(overflows), true);
        }
        (clauses, false)
    }
}

/// Simplifying.
impl GuardSpeller<'_> {
    /// The test with its products multiplied out, and a symbol for each that is not affine.
    fn linear(&mut self, Sum { affine, terms }: &Sum) -> Affine {
        let mut linear = affine.clone();
        for Term { multiple, strides, formula } in terms {
            let Formula::Affine(form) = formula else {
                linear = linear + self.product(strides.clone(), Some(formula.clone())) * *multiple;
                continue;
            };
            linear = linear + self.product(strides.clone(), None) * (multiple * form.constant);
            for &(symbol, factor) in form.terms() {
                let Symbol::Parameter(value) = symbol else { continue };
                linear = linear
                    + self.product([&[value], &strides[..]].concat(), None) * (multiple * factor);
            }
        }
        linear
    }

    fn product(&mut self, mut factors: Vec<Value>, formula: Option<Formula>) -> Affine {
        if let (&[only], None) = (&factors[..], &formula) {
            return Symbol::Parameter(only).into();
        }
        factors.sort();
        let product = (factors, formula);
        let known = self.products.iter().find(|(_, known)| **known == product).map(|(id, _)| id);
        known.unwrap_or_else(|| self.products.push(product)).into()
    }

    /// An unsigned `n` that is negative as signed counts, if another of `all` bounds it anyway.
    fn is_overflow(&mut self, Failure { constraints, .. }: &Failure, all: &[Symbol]) -> bool {
        if let [negative] = &constraints[..]
            && let &[(symbol, -1)] = negative.terms()
            && let Symbol::Parameter(value) = symbol
            && negative.constant == -1
            && self.speller.invariant(value).ty.is_unsigned
            && all.iter().filter(|&&other| other == symbol).count() > 1
        {
            self.naturals.push(symbol);
            return true;
        }
        constraints.iter().any(|form| form.constant <= -AMPLE)
    }

    /// `constraints`, with what each quotient in them is, and the range of a parameter such as `n & 7`.
    fn system(&self, constraints: impl IntoIterator<Item = Affine>) -> Polyhedron {
        let mut system = Polyhedron::new(constraints);
        let symbols = system.constraints().flat_map(|form| Vec::from_iter(form.symbols()));
        let symbols = BTreeSet::from_iter(symbols);
        for &symbol in symbols.iter().filter(|x| x.is_parameter()) {
            let values = self.speller.operand(symbol, EXACT).values;
            let small = |end: &i128| {
                i64::try_from(*end).ok().filter(|end| end.unsigned_abs() < AMPLE as u64)
            };
            system.extend(small(values.start()).map(|low| Affine::from(symbol) - low));
            system.extend(small(values.end()).map(|high| Affine::from(high) - symbol));
        }
        for (id, (factors, formula)) in &self.products {
            if let ([], Some(Formula::Quotient(dividend, divisor))) = (&factors[..], formula)
                && symbols.contains(&id.into())
            {
                system.extend(dividend.quotient_bounds(id.into(), *divisor));
            }
        }
        system
    }

    fn implies(&self, given: &[Affine], constraint: &Affine) -> bool {
        given.iter().any(|known| constraint.follows_from(known))
            || self.system(given.iter().cloned().chain([constraint.opposite()])).is_empty()
    }

    fn common_premises(&self, failures: &[Failure]) -> Vec<Affine> {
        let running = self.speller.nest.statements.values().filter(|x| !x.never_runs());
        let domains: Vec<_> = running.map(|x| Vec::from_iter(x.domain.constraints())).collect();
        let all: BTreeSet<_> = failures.iter().flat_map(|failure| &failure.premises).collect();
        let is_common =
            |premise: &&Affine| domains.iter().all(|domain| self.implies(domain, premise));
        all.into_iter().filter(is_common).cloned().collect()
    }

    /// Each system that no other accounts for, with only the constraints that matter.
    fn simplified(&self, mut failures: Vec<Failure>) -> Vec<Vec<Affine>> {
        let given = &self.given;
        for Failure { premises, constraints } in &mut failures {
            constraints.splice(..0, premises.iter().filter(|x| !given.contains(x)).cloned());
            self.drop_implied(constraints, given);
        }
        for position in (0..failures.len()).rev() {
            let mut failure = failures.remove(position);
            // Where another clause fails, this one need say nothing.
            let single = failures.iter().filter(|other| other.constraints.len() == 1);
            let passed: Vec<_> = single.map(|other| other.constraints[0].opposite()).collect();
            let known = [&*failure.premises, &failure.constraints, &passed].concat();
            let covers =
                |other: &Failure| other.constraints.iter().all(|x| self.implies(&known, x));
            if !self.system(known.clone()).is_empty() && !failures.iter().any(covers) {
                self.drop_implied(&mut failure.constraints, &[&given[..], &passed].concat());
                failures.insert(position, failure);
            }
        }
        failures.into_iter().map(|failure| failure.constraints).collect()
    }

    fn drop_implied(&self, constraints: &mut Vec<Affine>, given: &[Affine]) {
        let mut position = 0;
        while position < constraints.len() && constraints.len() > 1 {
            let constraint = constraints.remove(position);
            if !self.implies(&[given, constraints].concat(), &constraint) {
                constraints.insert(position, constraint);
                position += 1;
            }
        }
    }
}

/// Wording.
impl<'a> GuardSpeller<'a> {
    fn clauses(&self, failures: Vec<Failure>) -> Vec<String> {
        let (mut clauses, mut reaches) = (Vec::new(), Vec::<TouchedRange>::new());
        for failure in self.simplified(failures) {
            let Some(reach) = self.reach(&failure) else {
                clauses.push(self.either(&failure, None));
                continue;
            };
            let is_known = |reach: &TouchedRange| reach.ends != [[], []];
            let is_alike = |other: &&mut TouchedRange| {
                (other.array, &other.excuses, is_known(other))
                    == (reach.array, &reach.excuses, is_known(&reach))
            };
            match reaches.iter_mut().find(is_alike) {
                Some(other) => other.ends.iter_mut().zip(reach.ends).for_each(|(x, y)| x.extend(y)),
                None => reaches.push(reach),
            }
        }
        let is_whole = |reach: &TouchedRange| reach.ends == [[], []];
        let is_needed = |reach: &&TouchedRange| {
            is_whole(reach) || !reaches.iter().any(|x| x.array == reach.array && is_whole(x))
        };
        let in_bounds =
            |reach: &TouchedRange| self.either(&reach.excuses, Some(self.in_bounds(reach)));
        clauses.extend(reaches.iter().filter(is_needed).map(in_bounds));
        clauses
    }

    /// What a failure says of the subscripts of an array parameter, if it is about their bounds.
    fn reach(&self, failure: &[Affine]) -> Option<TouchedRange<'a>> {
        let bound =
            failure.iter().flat_map(Affine::symbols).find(|&x| self.array_of(x).is_some())?;
        let array = self.array_of(bound)?;
        let (about, excuses): (Vec<_>, Vec<_>) =
            failure.iter().cloned().partition(|x| x.mentions(bound));
        let is_end = about[0].coefficient(bound) < 0;
        let is_plain = matches!(bound, Symbol::Parameter(value) if !self.speller.vocabulary.counts_within_rows(value))
            && about.iter().all(|form| (form.coefficient(bound) < 0) == is_end)
            && failure
                .iter()
                .flat_map(Affine::symbols)
                .all(|x| x == bound || self.array_of(x).is_none());
        let subscripts = about.iter().map(|form| Formula::bound_on(bound, form));
        Some(match (is_plain, is_end) {
            (false, _) => TouchedRange { array, excuses: Vec::new(), ends: [vec![], vec![]] },
            (_, true) => {
                TouchedRange { array, excuses, ends: [vec![], vec![Formula::least(subscripts)]] }
            }
            _ => TouchedRange {
                array,
                excuses,
                ends: [vec![Formula::greatest(subscripts).plus(-1)], vec![]],
            },
        })
    }

    /// The array parameter whose bound is, or is in, `symbol`.
    fn array_of(&self, symbol: Symbol) -> Option<&'a str> {
        match symbol {
            Symbol::Parameter(value) => self.speller.vocabulary.bounded_array(value),
            Symbol::Generated(id) => {
                let forms = self.products[id].1.iter().flat_map(Formula::forms);
                forms.flat_map(Affine::symbols).find_map(|inner| self.array_of(inner))
            }
            _ => None,
        }
    }

    fn in_bounds(&self, TouchedRange { array, ends, .. }: &TouchedRange) -> String {
        let known = ends.iter().zip([false, true]).filter(|(all, _)| !all.is_empty());
        let extreme = |(all, is_last): (&Vec<_>, _)| Formula::extreme(all.clone(), is_last);
        let mut texts: Vec<_> = known.map(extreme).map(|end| self.formula(&end)).collect();
        texts.dedup();
        match texts[..] {
            [] => format!("in_bounds({array})"),
            _ => format!("in_bounds({array}[{}])", texts.join(" ... ")),
        }
    }

    /// That one of `constraints` is broken, or else `last`.
    fn either(&self, constraints: &[Affine], last: Option<String>) -> String {
        let tests = constraints.iter().map(|form| self.inequality(&form.opposite().tightened()));
        match &Vec::from_iter(tests.chain(last))[..] {
            [only] => only.clone(),
            several => format!("({})", several.join(" || ")),
        }
    }

    /// `form >= 0`, with no minus signs: `n + k <= 100`.
    fn inequality(&self, form: &Affine) -> String {
        let greater = form.part(|symbol| form.coefficient(symbol) > 0);
        let lesser = -form.part(|symbol| form.coefficient(symbol) < 0);
        let side = |side: Affine| self.form(&side, self.is_natural(form));
        match (lesser.terms(), greater.terms(), form.constant) {
            ([], _, constant) => format!("{} >= {}", side(greater), -constant),
            (_, [], _) | (.., 0..) => {
                format!("{} <= {}", side(lesser), side(greater + form.constant))
            }
            (.., -1) => format!("{} < {}", side(lesser), side(greater)),
            _ => format!("{} <= {}", side(lesser - form.constant), side(greater)),
        }
    }

    fn is_natural(&self, form: &Affine) -> bool {
        form.symbols().all(|symbol| self.naturals.contains(&symbol))
    }

    fn formula(&self, formula: &Formula) -> String {
        match formula {
            // C's division rounds down too, if the dividend is not negative.
            Formula::Quotient(dividend, divisor)
                if self.system(self.given.clone()).implies(dividend) =>
            {
                format!("{} / {divisor}", factor(self.form(dividend, false)))
            }
            _ => formula.text(&|form| {
                self.form(form, self.is_natural(form) && matches!(formula, Formula::Affine(_)))
            }),
        }
    }

    fn form(&self, form: &Affine, is_natural: bool) -> String {
        let speller = self.speller;
        let parameter =
            |value| speller.wrapping(&Symbol::Parameter(value).into(), EXACT).spelled.text;
        let counter_name = &|id: CounterId| {
            let (factors, formula) = &self.products[id];
            let factors = factors.iter().map(|&value| factor(parameter(value)));
            let formula = formula.iter().map(|formula| match self.formula(formula) {
                call if call.ends_with(')') => call,
                quotient => factor(quotient),
            });
            Vec::from_iter(factors.chain(formula)).join(" * ")
        };
        let bits = if is_natural { 0 } else { EXACT };
        Speller { counter_name, ..speller.clone() }.wrapping(form, bits).spelled.within(SUM)
    }
}

fn factor(text: String) -> String {
    if text.contains(' ') { format!("({text})") } else { text }
}
