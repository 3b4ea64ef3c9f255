//! Writing out a value in full, as an expression of one statement.

use std::cmp::Ordering;

use loupec_ir::Opcode::{self, *};
use loupec_ir::{Constant, Flags, Location, Shape, Type, Value};
use rustc_hash::FxHashMap;

use super::domains::Domain;
use super::lessons::{Holding, Reliance, Version};
use super::region::Region;
use super::statements::{Cut, Cutter, Raised};
use crate::analysis::is_made_up;
use crate::loops::math::{Affine, Formula, LoopId, Polynomial};
use crate::loops::model::Outcomes;
use crate::loops::model::{ArrayCell, ExpressionId, Kind, Place, Subscript};

/// An arm of a `?:` that takes this many cycles is not worth computing in vain.
const COSTLY: u32 = 10;

/// What would make an operation run where the program does not run it.
#[derive(Clone, Copy)]
enum Speculation {
    /// Computing both arms of this merge.
    Merge(Value),
    /// Computing this test ahead of the tests that lead to it.
    Test(Value),
}

/// The evaluation of one statement's expressions.
pub(super) struct Evaluation<'a, 'b> {
    region: &'a Region<'a>,
    raised: Raised<'a>,
    pub(super) cut: &'b mut Cut<'a>,
    domain: &'a Domain,
    /// False while the statement's condition is being evaluated.
    is_tested: bool,
    speculation: Option<Speculation>,
    /// Whether nothing so far can fault, wherever the domain's constraints hold.
    pub(super) is_safe: bool,
    /// The same, given that the checks in the nest pass there too.
    pub(super) is_safe_once_checked: bool,
    pub(super) is_target_proved: bool,
    done: FxHashMap<Value, ExpressionId>,
}

impl<'a, 'b> Evaluation<'a, 'b> {
    pub(super) fn new(cutter: &'b mut Cutter<'a>, domain: &'a Domain) -> Self {
        let (region, raised, cut) = (cutter.raised.forms.region, cutter.raised, &mut cutter.cut);
        let (speculation, done) = (None, FxHashMap::default());
        let (is_tested, is_safe, is_target_proved) = (true, true, false);
        Self {
            region,
            raised,
            cut,
            domain,
            is_tested,
            speculation,
            is_safe,
            is_safe_once_checked: true,
            is_target_proved,
            done,
        }
    }

    /// The domain's tests that are not among its constraints. This comes last.
    pub(super) fn condition(&mut self) -> Option<ExpressionId> {
        self.is_tested = false;
        self.done.clear();
        (!self.domain.is_affine()).then(|| self.any_of(&self.domain.other_tests, true))
    }

    /// The place that a store writes.
    pub(super) fn target(&mut self, store: Value) -> Place {
        self.is_target_proved = self.raised.accesses.cells[&store].is_proved;
        self.is_safe &= self.is_target_proved;
        self.is_safe_once_checked &= self.raised.accesses.cells[&store].is_checked;
        self.place(store)
    }

    pub(super) fn value(&mut self, value: Value) -> ExpressionId {
        if let Some(&done) = self.done.get(&value) {
            return done;
        }
        let ended = self.region.header_defining(value).filter(|id| !self.domain.loops.contains(id));
        let version = (value, ended.is_some());
        let id = match self.cut.held.get(&version).copied() {
            _ if let Some(constant) = self.region.function.as_constant(value) => {
                self.add(Kind::Constant(constant), value)
            }
            _ if self.region.is_invariant(value) => self.add(Kind::Invariant(value), value),
            _ if let Some(formula) = self.raised.forms.counters.get(&value) => {
                self.counter(formula, value, ended)
            }
            Some(holding @ Holding { variable: Some(variable), .. }) => {
                self.read(version, Place::Variable(variable), holding)
            }
            holding => self.forwarded(value, holding),
        };
        self.done.insert(value, id);
        id
    }

    fn forwarded(&mut self, value: Value, holding: Option<Holding>) -> ExpressionId {
        let (function, name) = (self.region.function, self.region.name(value, ""));
        let is_written = !name.is_empty() && !is_made_up(self.region.around.module, &name);
        if is_written && !self.cut.forwarded.contains(&name) {
            self.cut.forwarded.push(name);
        }
        let Some((opcode, operands)) = function.operation(value) else { return self.merge(value) };
        if let Some(holding) = holding {
            self.note_risk(value, self.raised.accesses.cells[&value].is_proved, false);
            let place = self.place(value);
            return self.read((value, false), place, holding);
        }
        let cannot_fault = opcode.shape() != Shape::Check
            && (function.is_speculatable(value) || self.has_guarded_divisor(value));
        self.note_risk(value, cannot_fault, opcode.cycles(function.type_of(value)) >= COSTLY);
        let operands: Vec<_> = operands.iter().map(|&operand| self.value(operand)).collect();
        match opcode {
            Select => self.cut.expressions.select(operands[0], operands[1], operands[2]),
            _ => self.add(Kind::Operation(opcode, function.flags(value), operands), value),
        }
    }

    fn has_guarded_divisor(&self, division: Value) -> bool {
        let function = self.region.function;
        let tests_it = |&check: &Value| {
            function.opcode(check) == Some(CheckDivisor)
                && function.operands(check)[0] == function.operands(division)[1]
        };
        !function.flags(division).no_overflow && self.raised.accesses.guarded.iter().any(tests_it)
    }

    /// Whether `operation` is a check, or has checks of its own.
    fn is_checked(&self, operation: Value) -> bool {
        match self.region.function.operation(operation) {
            Some((Load, _)) => self.raised.accesses.cells[&operation].is_checked,
            Some((opcode, &[_, divisor])) if opcode.is_division() => {
                !self.region.checks_of(CheckDivisor, divisor, operation).is_empty()
            }
            _ => true,
        }
    }

    /// A check that `test` has the outcome `stays`. Its message is the opposite.
    pub(super) fn way_out(&mut self, (test, stays): (Value, bool)) -> ExpressionId {
        let holds = self.value(test);
        let fails = self.cut.expressions.negation(holds);
        let sides = if stays { vec![holds, fails] } else { vec![fails, holds] };
        let location = self.region.function[test].location;
        let check = Kind::Operation(CheckAssert, Flags::default(), sides);
        self.cut.expressions.add(check, Type::VOID, location)
    }

    /// Sees to it that `operation` does not run in vain, unless that is both safe and cheap.
    fn note_risk(&mut self, operation: Value, is_proved: bool, is_costly: bool) {
        let block = self.region.block_of(operation).expect("it is not invariant");
        let its_domain = &self.raised.domains.of_block[&block];
        let is_covered = its_domain.covers(self.domain) || self.region.headed_by(block).is_some();
        let runs_anyway = match self.is_tested {
            true => self.region.dominates(block, self.domain.block),
            false => is_covered && its_domain.is_affine(),
        };
        let is_checked = !is_proved && self.is_checked(operation);
        let (is_risky, Cut { learned, is_faulty, .. }) =
            (!(is_proved && is_covered), &mut *self.cut);
        self.is_safe &= !is_risky;
        self.is_safe_once_checked &= !is_risky || is_covered && is_checked;
        match self.speculation {
            _ if runs_anyway => return,
            Some(Speculation::Merge(merge)) if is_risky || is_costly => {
                _ = learned.assigned.insert(merge)
            }
            Some(Speculation::Test(test)) if is_risky => _ = learned.copied.insert((test, false)),
            None if is_risky => {}
            _ => return,
        }
        *is_faulty = true;
    }

    fn place(&mut self, access: Value) -> Place {
        let located = &self.raised.accesses.cells[&access];
        if let Some(&variable) = self.cut.scalars.of_array.get(&located.array) {
            return Place::Variable(variable);
        }
        let subscripts =
            located.subscripts.iter().zip(&located.pieces).map(|subscript| match subscript {
                (Ok(form), _) => Subscript::Affine(form.clone()),
                (Err(value), pieces) => {
                    let index = self.value(*value);
                    self.cut.pieces.add(index, pieces.as_ref());
                    Subscript::Computed(index)
                }
            });
        Place::Cell(ArrayCell { array: located.array, subscripts: subscripts.collect() })
    }

    fn read(&mut self, version: Version, place: Place, holding: Holding) -> ExpressionId {
        let id = self.add(Kind::Read(place.clone()), version.0);
        let (until, domain, is_tested) = (self.cut.statements.len(), self.domain, self.is_tested);
        self.cut.reliances.push(Reliance { version, place, holding, until, domain, is_tested });
        id
    }

    /// A block's parameter, as a `?:` on the way that the block was reached.
    fn merge(&mut self, parameter: Value) -> ExpressionId {
        let edges =
            self.region.edges_into(self.region.block_of(parameter).expect("it is not invariant"));
        let all: Vec<_> =
            edges.iter().map(|edge| &self.raised.domains.of_edge[edge].paths).collect();
        let decides =
            |outcome: &_| !all.iter().copied().flatten().all(|path| path.contains(outcome));
        let deciding = |path: &Outcomes| path.iter().copied().filter(decides).collect();
        let outer = self.speculation.replace(Speculation::Merge(parameter));
        let mut result = None;
        for (&edge, paths) in edges.iter().zip(&all).rev() {
            let chosen = self.value(self.region.argument(edge, parameter));
            result = Some(result.map_or(chosen, |otherwise| {
                let condition = self.any_of(&Vec::from_iter(paths.iter().map(deciding)), false);
                self.cut.expressions.select(condition, chosen, otherwise)
            }));
        }
        self.speculation = outer;
        result.expect("a block in a loop has a predecessor")
    }

    fn any_of(&mut self, paths: &[Outcomes], is_condition: bool) -> ExpressionId {
        let mut any = None;
        for path in paths {
            let mut all = None;
            for &(test, outcome) in path {
                if is_condition {
                    self.speculation = Some(Speculation::Test(test));
                }
                let test = match self.raised.forms.counters.contains_key(&test) {
                    true => self.is_reached(test),
                    false => self.value(test),
                };
                let holds = if outcome { test } else { self.cut.expressions.apply(Not, &[test]) };
                all = Some(self.joined(all, And, holds));
            }
            let (always, pool) =
                (Kind::Constant(Constant::boolean(true)), &mut self.cut.expressions);
            let all = all.unwrap_or_else(|| pool.add(always, Type::BOOL, Location::UNKNOWN));
            any = Some(self.joined(any, Or, all));
        }
        any.expect("a block has a path")
    }

    /// Whether a counter that passes every value is at one that its loop in the source reaches.
    fn is_reached(&mut self, counter: Value) -> ExpressionId {
        let (region, function) = (self.region, self.region.function);
        let shape = &region.loops[region.header_defining(counter).expect("it is a counter")];
        let step = region
            .around
            .induction
            .constant_step(function, shape.natural, counter)
            .expect("it is tested");
        let mut ends =
            [counter, region.argument(shape.entry(), counter)].map(|end| self.value(end));
        ends.rotate_left(usize::from(step < 0));
        let [size, zero] = [step.abs(), 0].map(|number| {
            self.add(Kind::Constant(Constant::integer(function.type_of(counter), number)), counter)
        });
        let pool = &mut self.cut.expressions;
        let has_started = pool.compare(SignedGreaterOrEqual, ends);
        if step.abs() == 1 {
            return has_started;
        }
        let travelled = pool.apply(Subtract, &ends);
        let remainder = pool.apply(UnsignedRemainder, &[travelled, size]);
        let is_in_step = pool.compare(Equal, [remainder, zero]);
        pool.apply(And, &[has_started, is_in_step])
    }

    /// A counter's value: in the loop or, if `ended` names it, after it.
    fn counter(
        &mut self,
        formula: &Polynomial,
        value: Value,
        ended: Option<LoopId>,
    ) -> ExpressionId {
        let (function, mut sum) = (self.region.function, None);
        for (factors, form) in formula.parts() {
            let mut product = match ended.filter(|&id| form.mentions(id)) {
                Some(id) => self.after_loop(form, value, id),
                None => self.add(Kind::Counter(form.clone()), value),
            };
            for &factor in factors {
                let factor =
                    self.converted(Kind::Invariant(factor), function.type_of(factor), value);
                product = self.joined(Some(product), Multiply, factor);
            }
            sum = Some(self.joined(sum, Add, product));
        }
        sum.expect("a counter moves")
    }

    /// What `form`, a part of `counter`, has come to when loop `id` ends.
    fn after_loop(&mut self, form: &Affine, counter: Value, id: LoopId) -> ExpressionId {
        let (step, rest) = (form.coefficient(id), form.without(id.into()));
        let end = match &self.raised.domains.ends[id] {
            Some(Formula::Affine(end)) if let Some(last) = rest.combined(1, end, step) => {
                return self.add(Kind::Counter(last), counter);
            }
            Some(end) => self.converted(Kind::Bound(end.clone()), Type::I64, counter),
            None => {
                self.cut.unknown_end = Some(counter);
                return self.add(Kind::Counter(rest), counter);
            }
        };
        let step = Constant::integer(self.region.function.type_of(counter), step);
        let step = (step.signed() != 1).then(|| self.add(Kind::Constant(step), counter));
        let travelled = step.map_or(end, |step| self.joined(Some(end), Multiply, step));
        let rest = (rest != Affine::default()).then(|| self.add(Kind::Counter(rest), counter));
        rest.map_or(travelled, |rest| self.joined(Some(travelled), Add, rest))
    }

    /// A signed integer of type `ty`, converted to the type of `model`.
    fn converted(&mut self, kind: Kind, ty: Type, model: Value) -> ExpressionId {
        let id = self.cut.expressions.add(kind, ty, Location::UNKNOWN);
        let opcode = match ty.scalar.bits().cmp(&self.region.function.type_of(model).scalar.bits())
        {
            Ordering::Less => SignExtend,
            Ordering::Equal => return id,
            Ordering::Greater => Truncate,
        };
        self.add(Kind::Operation(opcode, Flags::default(), vec![id]), model)
    }

    fn joined(
        &mut self,
        left: Option<ExpressionId>,
        opcode: Opcode,
        right: ExpressionId,
    ) -> ExpressionId {
        left.map_or(right, |left| self.cut.expressions.apply(opcode, &[left, right]))
    }

    /// An expression with the type and the place in the source of `model`.
    fn add(&mut self, kind: Kind, model: Value) -> ExpressionId {
        let model = &self.region.function[model];
        self.cut.expressions.add(kind, model.ty, model.location)
    }
}
