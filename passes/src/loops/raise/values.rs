//! Writing out a value in full, as an expression of one statement.

use loupec_ir::{Constant, Location, Opcode, Shape, Type, Value};
use rustc_hash::FxHashMap;

use super::scopes::{Path, Scope};
use super::statements::{Cutter, Holding, Reliance, Source};
use crate::loops::math::{Polynomial, Symbol};
use crate::loops::model::{Cell, ExpressionId, Kind, Place, Subscript};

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
    pub(super) cutter: &'b mut Cutter<'a>,
    scope: &'a Scope,
    /// False while the statement's condition is being evaluated.
    is_tested: bool,
    speculation: Option<Speculation>,
    /// Whether nothing so far can fault, wherever the scope's constraints hold.
    pub(super) is_safe: bool,
    pub(super) is_target_proved: bool,
    done: FxHashMap<Value, ExpressionId>,
}

impl<'a, 'b> Evaluation<'a, 'b> {
    pub(super) fn new(cutter: &'b mut Cutter<'a>, scope: &'a Scope) -> Self {
        Self {
            cutter,
            scope,
            is_tested: true,
            speculation: None,
            is_safe: true,
            is_target_proved: false,
            done: FxHashMap::default(),
        }
    }

    /// The scope's tests that are not among its constraints. This comes last.
    pub(super) fn condition(&mut self) -> Option<ExpressionId> {
        self.is_tested = false;
        self.done.clear();
        (!self.scope.is_affine()).then(|| self.any_of(&self.scope.other_tests, true))
    }

    /// The place that a store writes.
    pub(super) fn target(&mut self, store: Value) -> Place {
        self.is_target_proved = self.cutter.accesses.cells[&store].is_proved;
        self.is_safe &= self.is_target_proved;
        self.place(store)
    }

    pub(super) fn value(&mut self, value: Value) -> ExpressionId {
        if let Some(&done) = self.done.get(&value) {
            return done;
        }
        let (region, function) = (self.cutter.region, self.cutter.region.function);
        let its_loop = region.block_of(value).and_then(|block| region.headed_by(block));
        let source = (value, its_loop.is_some_and(|index| !self.scope.loops.contains(&index)));
        let id = if let Some(constant) = function.as_constant(value) {
            self.add(Kind::Constant(constant), value)
        } else if region.is_invariant(value) {
            self.add(Kind::Invariant(value), value)
        } else if let Some(polynomial) = self.cutter.forms.counters.get(&value) {
            self.counter(polynomial, value, its_loop.filter(|_| source.1))
        } else {
            match self.cutter.held.get(&source).cloned() {
                Some(holding @ Holding { variable: Some(variable), .. }) => {
                    self.read(source, Place::Variable(variable), holding)
                }
                holding => self.forwarded(value, holding),
            }
        };
        self.done.insert(value, id);
        id
    }

    fn forwarded(&mut self, value: Value, holding: Option<Holding>) -> ExpressionId {
        let (region, function) = (self.cutter.region, self.cutter.region.function);
        let name = region.name(value, "");
        if !name.is_empty() && !self.cutter.forwarded.contains(&name) {
            self.cutter.forwarded.push(name);
        }
        let Some((opcode, operands)) = function.operation(value) else { return self.merge(value) };
        if let Some(holding) = holding {
            self.note_risk(value, self.cutter.accesses.cells[&value].is_proved, false);
            let place = self.place(value);
            return self.read((value, false), place, holding);
        }
        let cannot_fault = opcode.shape() != Shape::Check
            && (function.is_speculatable(value) || self.has_guarded_divisor(value));
        self.note_risk(value, cannot_fault, opcode.cycles(function.type_of(value)) >= COSTLY);
        match operands.iter().map(|&operand| self.value(operand)).collect::<Vec<_>>()[..] {
            [condition, chosen, otherwise] if opcode == Opcode::Select => {
                self.cutter.expressions.select(condition, chosen, otherwise)
            }
            ref operands => {
                self.add(Kind::Operation(opcode, function.flags(value), operands.to_vec()), value)
            }
        }
    }

    fn has_guarded_divisor(&self, division: Value) -> bool {
        let function = self.cutter.region.function;
        let tests_it = |&check: &Value| {
            matches!(function.operation(check), Some((Opcode::CheckDivisor, &[divisor, _]))
                if divisor == function.operands(division)[1])
        };
        !function.flags(division).no_overflow && self.cutter.accesses.guarded.iter().any(tests_it)
    }

    /// Sees to it that `operation` does not run in vain, unless that is both safe and cheap.
    fn note_risk(&mut self, operation: Value, is_proved: bool, is_costly: bool) {
        let region = self.cutter.region;
        let block = region.block_of(operation).expect("it is not invariant");
        let own = &self.cutter.scopes.of_block[&block];
        let is_covered = own.covers(self.scope) || region.headed_by(block).is_some();
        let runs_anyway = match self.is_tested {
            true => region.around.dominators.dominates(block, self.scope.block),
            false => is_covered && own.is_affine(),
        };
        self.is_safe &= is_proved && is_covered;
        let is_risky = !(is_proved && is_covered);
        let learned = &mut self.cutter.learned;
        match self.speculation {
            _ if runs_anyway => return,
            Some(Speculation::Merge(merge)) if is_risky || is_costly => {
                learned.assigned.insert(merge)
            }
            Some(Speculation::Test(test)) if is_risky => learned.copied.insert((test, false)),
            None if is_risky => false,
            _ => return,
        };
        self.cutter.is_faulty = true;
    }

    fn place(&mut self, access: Value) -> Place {
        let located = &self.cutter.accesses.cells[&access];
        if let Some(&variable) = self.cutter.variables.of_array.get(&located.array) {
            return Place::Variable(variable);
        }
        let subscripts = located.indices.iter().map(|index| match index {
            Ok(form) => Subscript::Affine(form.clone()),
            Err(value) => Subscript::Computed(self.value(*value)),
        });
        Place::Cell(Cell { array: located.array, subscripts: subscripts.collect() })
    }

    fn read(&mut self, source: Source, place: Place, holding: Holding) -> ExpressionId {
        let id = self.add(Kind::Read(place.clone()), source.0);
        let (until, scope, is_tested) = (self.cutter.statements.len(), self.scope, self.is_tested);
        self.cutter.reliances.push(Reliance { source, place, holding, until, scope, is_tested });
        id
    }

    /// A block's parameter, as a `?:` on the way that the block was reached.
    fn merge(&mut self, parameter: Value) -> ExpressionId {
        let region = self.cutter.region;
        let edges = region.edges_into(region.block_of(parameter).expect("it is not invariant"));
        let paths = |edge| &self.cutter.scopes.of_edge[edge].paths;
        let all: Vec<_> = edges.iter().map(paths).collect();
        let is_common = |outcome: &(Value, bool)| {
            all.iter().copied().flatten().all(|path| path.contains(outcome))
        };
        let outer = self.speculation.replace(Speculation::Merge(parameter));
        let mut result = None;
        for (&edge, paths) in edges.iter().zip(&all).rev() {
            let chosen = self.value(region.argument(edge, parameter));
            let own =
                |path: &Path| path.iter().copied().filter(|outcome| !is_common(outcome)).collect();
            result = Some(result.map_or(chosen, |otherwise| {
                let condition = self.any_of(&paths.iter().map(own).collect::<Vec<_>>(), false);
                self.cutter.expressions.select(condition, chosen, otherwise)
            }));
        }
        self.speculation = outer;
        result.expect("a block in a loop has a predecessor")
    }

    fn any_of(&mut self, paths: &[Path], is_condition: bool) -> ExpressionId {
        let mut any = None;
        for path in paths {
            let mut all = None;
            for &(test, outcome) in path {
                if is_condition {
                    self.speculation = Some(Speculation::Test(test));
                }
                let test = self.value(test);
                let holds = if outcome {
                    test
                } else {
                    self.cutter.expressions.apply(Opcode::Not, &[test])
                };
                all = Some(self.joined(all, Opcode::And, holds));
            }
            let always = Kind::Constant(Constant::boolean(true));
            let all = all.unwrap_or_else(|| {
                self.cutter.expressions.add(always, Type::BOOL, Location::UNKNOWN)
            });
            any = Some(self.joined(any, Opcode::Or, all));
        }
        any.expect("a block has a path")
    }

    /// A counter's value: in the loop or, if `ended` names it, after it.
    fn counter(
        &mut self,
        polynomial: &Polynomial,
        value: Value,
        ended: Option<usize>,
    ) -> ExpressionId {
        let function = self.cutter.region.function;
        let ended =
            ended.map(|index| (Symbol::Iteration(index), self.cutter.scopes.ends[index].clone()));
        let mut sum = None;
        for (factors, form) in polynomial.parts() {
            let mut form = form.clone();
            if let Some((symbol, end)) = ended.as_ref().filter(|it| form.mentions(it.0)) {
                let step = Constant::integer(function.type_of(value), form.coefficient(*symbol));
                let parts = [
                    self.converted(Kind::Bound(end.clone()), Type::I64, value),
                    self.add(Kind::Constant(step), value),
                ];
                let travelled = self.cutter.expressions.apply(Opcode::Multiply, &parts);
                sum = Some(self.joined(sum, Opcode::Add, travelled));
                form = form.without(*symbol);
            }
            let mut product = self.add(Kind::Counter(form), value);
            for &factor in factors {
                let factor =
                    self.converted(Kind::Invariant(factor), function.type_of(factor), value);
                product = self.joined(Some(product), Opcode::Multiply, factor);
            }
            sum = Some(self.joined(sum, Opcode::Add, product));
        }
        sum.expect("a counter moves")
    }

    /// A signed integer of type `ty`, converted to the type of `model`.
    fn converted(&mut self, kind: Kind, ty: Type, model: Value) -> ExpressionId {
        let id = self.cutter.expressions.add(kind, ty, Location::UNKNOWN);
        let opcode =
            match ty.scalar.bits().cmp(&self.cutter.region.function.type_of(model).scalar.bits()) {
                std::cmp::Ordering::Less => Opcode::SignExtend,
                std::cmp::Ordering::Equal => return id,
                std::cmp::Ordering::Greater => Opcode::Truncate,
            };
        self.add(Kind::Operation(opcode, Default::default(), vec![id]), model)
    }

    fn joined(
        &mut self,
        so_far: Option<ExpressionId>,
        opcode: Opcode,
        next: ExpressionId,
    ) -> ExpressionId {
        so_far.map_or(next, |so_far| self.cutter.expressions.apply(opcode, &[so_far, next]))
    }

    /// An expression with the type and the place in the source of `model`.
    fn add(&mut self, kind: Kind, model: Value) -> ExpressionId {
        let model = &self.cutter.region.function[model];
        self.cutter.expressions.add(kind, model.ty, model.location)
    }
}
