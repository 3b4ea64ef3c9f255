//! Values and tests that are affine in pieces: `i / 2`, `i % 2 == 0`, `i < 3 || i > 7`, `c ? i : j`.
//!
//! Such a value gets an [auxiliary symbol](Symbol::Auxiliary), and inequalities that leave that only
//! one integer. The quotient q = i / 2 has two cases, since C rounds toward zero:
//!
//! ```text
//! i >= 0 and 0 <= i - 2q <= 1,   or   i < 0 and -1 <= i - 2q <= 0
//! ```
//!
//! A remainder is i - 2q, and a choice has a case for each outcome. So the iterations in which a test
//! holds are a union of polyhedra, from which the empty ones are dropped as they appear.
//!
//! See Pugh, "The Omega Test" (1991), on integer division and remainders.

use loupec_ir::Opcode::{self, *};
use loupec_ir::{Type, Value};

use super::division::Division;
use super::domains::{Domain, Domains};
use super::forms::{Form, Forms};
use super::irregularity::Irregularity;
use crate::loops::math::{Affine, LoopId, Polyhedron, Polynomial, Symbol};
use crate::loops::model::Outcomes;
use crate::loops::model::guard::{Guard, LARGEST_PARAMETER};

/// How often one question may divide a case.
const MOST_SPLITS: u32 = 200;

/// Each question that runs out of splits halves those of the nest's later questions, at most this
/// often. In a long chain of choices, every link would spend them all in vain.
const MOST_HALVINGS: u32 = 3;

/// A larger factor belongs to a hash, which is meant to wrap around.
const LARGEST_FACTOR: i64 = 1 << 10;

/// One polyhedron of a union.
#[derive(Clone, Debug, Default)]
pub(super) struct Case {
    pub(super) polyhedron: Polyhedron,
    /// The symbols whose inequalities it has.
    defined: Vec<Symbol>,
}

/// Some cases, or what is in the way of finding them.
pub(super) type Cases<T = Case> = Result<Vec<T>, Irregularity>;

impl Case {
    /// The part in which each of `constraints` is at least zero, unless that is empty.
    pub(super) fn and(&self, constraints: impl IntoIterator<Item = Affine>) -> Option<Self> {
        let mut part = self.clone();
        part.polyhedron.extend(constraints);
        (!part.polyhedron.is_empty()).then_some(part)
    }

    /// The part in which `form` lies between `low` and `high`.
    pub(super) fn with_range(&self, form: Affine, [low, high]: [i64; 2]) -> Option<Self> {
        self.and([form.clone() - low, -form + high])
    }
}

impl From<Polyhedron> for Case {
    fn from(polyhedron: Polyhedron) -> Self {
        Self { polyhedron, defined: Vec::new() }
    }
}

/// The cases into which `split` divides each of `cases`.
pub(super) fn each<T, U>(cases: Vec<T>, mut split: impl FnMut(T) -> Cases<U>) -> Cases<U> {
    let mut parts = Vec::new();
    for case in cases {
        parts.extend(split(case)?);
    }
    Ok(parts)
}

/// Answers one question about the iterations of `loops`.
pub(super) struct CaseFinder<'a, 'b> {
    pub(super) forms: &'b mut Forms<'a>,
    domains: &'b Domains,
    loops: &'b [LoopId],
    /// What the answer needs to be at least zero, and where.
    needs: Vec<(Vec<Polynomial>, Polyhedron)>,
    /// Whether arithmetic is taken not to wrap around, with nothing asked of the guard.
    pub(super) is_trusting: bool,
    splits: u32,
}

impl<'a, 'b> CaseFinder<'a, 'b> {
    /// Asks `question`. The guard, which is costly to extend, grows only if there is an answer.
    pub(super) fn ask<Answer>(
        (forms, domains, guard): (&'b mut Forms<'a>, &'b Domains, &mut Guard),
        loops: &'b [LoopId],
        question: impl FnOnce(&mut Self) -> Result<Answer, Irregularity>,
    ) -> Result<Answer, Irregularity> {
        let function = forms.region.function;
        let mut finder =
            Self { forms, domains, loops, needs: Vec::new(), is_trusting: false, splits: 0 };
        let answer = question(&mut finder)?;
        let mut grown = guard.clone();
        for demand in finder.needs {
            let tests = finder.forms.guards.entry(demand).or_insert_with_key(|(needs, case)| {
                let mut tests = Guard::default();
                tests.demand(function, needs, case).ok().map(|()| tests)
            });
            grown.include(tests.as_ref().ok_or(Irregularity::Large)?);
        }
        *guard = grown;
        Ok(answer)
    }

    /// The parts of `cases` in which all of `outcomes` come about.
    pub(super) fn along(&mut self, mut cases: Vec<Case>, outcomes: &Outcomes) -> Cases {
        for &outcome in outcomes {
            cases = each(cases, |case| self.given(case, outcome))?;
        }
        Ok(cases)
    }

    /// The parts of `case` in which `test` has this `outcome`. They may overlap.
    pub(super) fn given(&mut self, case: Case, (test, outcome): (Value, bool)) -> Cases {
        let function = self.forms.region.function;
        if let Some((opcode, left, right)) = self.forms.comparison((test, outcome)) {
            return self.comparing(case, opcode, [left, right]);
        }
        self.count_split()?;
        match function.operation(test) {
            Some((Not, &[opposite])) => self.given(case, (opposite, !outcome)),
            Some((opcode @ (And | Or), &[left, right])) if (opcode == And) == outcome => {
                self.along(vec![case], &vec![(left, outcome), (right, outcome)])
            }
            Some((And | Or, &[left, right])) => {
                each(vec![left, right], |either| self.given(case.clone(), (either, outcome)))
            }
            _ if let Some(constant) = function.as_integer(test) => {
                Ok(Vec::from_iter(((constant != 0) == outcome).then_some(case)))
            }
            _ => {
                let arms = self.arms(case, test)?;
                each(arms, |(case, chosen)| self.given(case, (chosen, outcome)))
            }
        }
    }

    fn comparing(&mut self, case: Case, opcode: Opcode, [left, right]: [Value; 2]) -> Cases {
        let is_signed = !(UnsignedLess..=UnsignedGreaterOrEqual).contains(&opcode);
        let difference = self.forms.difference(left, right, is_signed);
        each(self.pieces(case, difference.ok_or(Irregularity::Large)?)?, |(case, gap)| {
            let (is_less, is_greater) = (gap.opposite(), gap.clone() - 1);
            let parts = match opcode {
                SignedLess | UnsignedLess => [case.and([is_less]), None],
                SignedGreater | UnsignedGreater => [case.and([is_greater]), None],
                SignedLessOrEqual | UnsignedLessOrEqual => [case.and([-gap]), None],
                SignedGreaterOrEqual | UnsignedGreaterOrEqual => [case.and([gap]), None],
                Equal => [case.with_range(gap, [0, 0]), None],
                _ => [case.and([is_less]), case.and([is_greater])],
            };
            Ok(parts.into_iter().flatten().collect())
        })
    }

    /// The parts of `case`, each with the form that `value` has in it, read as signed or unsigned.
    pub(super) fn exactly(
        &mut self,
        case: Case,
        value: Value,
        is_signed: bool,
    ) -> Cases<(Case, Affine)> {
        let form = self.forms.exactly(value, is_signed).ok_or(Irregularity::Large)?;
        self.pieces(case, form)
    }

    /// The parts of `case` in which the auxiliary symbols of `form` are defined and its needs are met.
    pub(super) fn pieces(&mut self, case: Case, form: Form) -> Cases<(Case, Affine)> {
        let affine = form.polynomial.as_affine().ok_or(Irregularity::Product)?;
        let mut cases = vec![case];
        for symbol in Vec::from_iter(form.symbols()) {
            match symbol {
                Symbol::Auxiliary(id) => {
                    let value = self.forms.auxiliaries[id];
                    cases = each(cases, |case| self.define(case, symbol, value))?;
                }
                Symbol::Iteration(id) if !self.loops.contains(&id) => {
                    return Err(Irregularity::Ended(id));
                }
                _ => {}
            }
        }
        for case in &cases {
            self.demand(&form.needs, case)?;
        }
        Ok(cases.into_iter().map(|case| (case, affine.clone())).collect())
    }

    fn demand(
        &mut self,
        needs: &[Polynomial],
        Case { polyhedron, .. }: &Case,
    ) -> Result<(), Irregularity> {
        if self.is_trusting || needs.is_empty() {
            return Ok(());
        }
        let function = self.forms.region.function;
        // The guard would fail on a hash or a seed, though no subscript is out of bounds.
        let is_apt = |&(symbol, factor): &(Symbol, i64)| match symbol {
            Symbol::Parameter(value) if function.type_of(value) == Type::I64 => {
                polyhedron.constraints().any(|bound| bound.mentions(symbol))
            }
            _ => factor.abs() <= LARGEST_FACTOR,
        };
        let mut forms = needs.iter().flat_map(Polynomial::parts);
        if !forms.all(|(_, form)| form.terms().iter().all(is_apt)) {
            return Err(Irregularity::Large);
        }
        self.needs.push((needs.to_vec(), polyhedron.clone()));
        Ok(())
    }

    /// The parts of `case`, each with the inequalities that make `symbol` equal to `value` there.
    pub(super) fn define(&mut self, mut case: Case, symbol: Symbol, value: Value) -> Cases {
        if case.defined.contains(&symbol) {
            return Ok(vec![case]);
        }
        self.count_split()?;
        case.defined.push(symbol);
        let function = self.forms.region.function;
        let pieces = match function.operation(value) {
            _ if let Some(division) = Division::of(function, value) => {
                return self.divide(case, symbol, &division);
            }
            Some((opcode @ (SignedMinimum | SignedMaximum), &[left, right])) => {
                let wins = if opcode == SignedMinimum { SignedLess } else { SignedGreater };
                each(
                    vec![(wins, left), (wins.negated().unwrap_or(wins), right)],
                    |(test, winner)| {
                        let parts = self.comparing(case.clone(), test, [left, right])?;
                        each(parts, |case| self.exactly(case, winner, true))
                    },
                )?
            }
            Some((Absolute, &[operand])) => {
                each(self.exactly(case, operand, true)?, |(case, form)| {
                    // The least integer is its own absolute value, and a parameter must be exact.
                    let greatest = (function.type_of(value).scalar.mask() >> 1) as i64;
                    if symbol.is_parameter() {
                        self.demand(
                            &[(form.clone() + greatest.min(LARGEST_PARAMETER)).into()],
                            &case,
                        )?;
                    }
                    let half = |form: Affine| Some((case.and([form.clone()])?, form));
                    Ok([half(form.clone()), half(-form)].into_iter().flatten().collect())
                })?
            }
            _ => each(self.arms(case, value)?, |(case, chosen)| self.exactly(case, chosen, true))?,
        };
        Ok(pieces
            .into_iter()
            .filter_map(|(case, form)| case.with_range(form - symbol, [0, 0]))
            .collect())
    }

    fn divide(&mut self, case: Case, symbol: Symbol, division: &Division) -> Cases {
        let Division { dividend, divisor, is_signed, rounds_down, is_remainder } = *division;
        let quotient =
            if is_remainder { self.forms.quotient_beside(symbol, dividend) } else { symbol };
        each(self.exactly(case, dividend, is_signed)?, |(case, dividend)| {
            let remainder = dividend.clone() - Affine::from(quotient) * divisor;
            let room = divisor.abs() - 1;
            let signs = match rounds_down {
                true => [Some((case, [0, room])), None],
                false => [
                    case.and([dividend.clone()]).map(|case| (case, [0, room])),
                    case.and([dividend.opposite()]).map(|case| (case, [-room, 0])),
                ],
            };
            let part = |(case, range): (Case, _)| match is_remainder {
                true => case
                    .with_range(remainder.clone() - symbol, [0, 0])?
                    .with_range(symbol.into(), range),
                false => case.with_range(remainder.clone(), range),
            };
            Ok(signs.into_iter().flatten().filter_map(part).collect())
        })
    }

    /// The parts of `case`, each with the value that a `?:` or a block's parameter chooses there.
    fn arms(&mut self, case: Case, choice: Value) -> Cases<(Case, Value)> {
        let (region, domains) = (self.forms.region, self.domains);
        let ways = match (region.function.operation(choice), region.block_of(choice)) {
            (Some((Select, &[test, first, second])), _) => {
                vec![(vec![(test, true)], first), (vec![(test, false)], second)]
            }
            (None, Some(block)) if region.headed_by(block).is_none() => {
                let ways = |edge| {
                    let Domain { paths, .. } = &domains.of_edge[&edge];
                    paths.iter().map(move |path| (path.clone(), region.argument(edge, choice)))
                };
                region.edges_into(block).into_iter().flat_map(ways).collect()
            }
            _ => return Err(Irregularity::Value(choice)),
        };
        each(ways, |(path, chosen)| {
            let parts = self.along(vec![case.clone()], &path)?;
            Ok(parts.into_iter().map(|case| (case, chosen)).collect())
        })
    }

    fn count_split(&mut self) -> Result<(), Irregularity> {
        self.splits += 1;
        if self.splits > MOST_SPLITS >> self.forms.tangles.min(MOST_HALVINGS) {
            self.forms.tangles += 1;
            return Err(Irregularity::Tangled);
        }
        Ok(())
    }
}
