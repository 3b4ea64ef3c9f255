//! Cutting a nest into statements.
//!
//! A store, a check that stays, and an assignment to a carried scalar are each a statement. Every
//! other value is *forwarded*: written out in full wherever it is used. That moves its loads down
//! to the user, which is wrong if something in between overwrites what they read. So the cut is
//! made hopefully, then examined, and made again with a private copy of each such value.

use loupec_ir::{Location, Opcode, Shape, Type, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Obstacle;
use super::forms::Forms;
use super::memory::Accesses;
use super::region::{EdgeId, Region};
use super::scopes::{Scope, Scopes};
use super::values::Evaluation;
use super::variables::Variables;
use crate::loops::guard::Guard;
use crate::loops::model::{ExpressionId, Expressions, Nest, Place, Start, Statement, Variable};

/// Dependence analysis compares every statement with every other.
const MOST_STATEMENTS: usize = 32;

/// A value, and whether it is wanted after the end of the loop whose header defines it.
pub(super) type Source = (Value, bool);

/// What earlier attempts have learned.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Lessons {
    /// The values that need a private copy.
    pub(super) copied: FxHashSet<Source>,
    /// The merges whose arms must not both be computed.
    pub(super) assigned: FxHashSet<Value>,
}

/// Where a value is to be had, and since when.
#[derive(Clone)]
pub(super) struct Holding {
    /// None for a load, whose value is in its own cell.
    pub(super) variable: Option<usize>,
    /// The number of statements before the definition.
    pub(super) since: usize,
    /// The number of loops around the definition.
    pub(super) depth: usize,
}

/// A read that counts on nothing having overwritten `place` since the value was defined.
pub(super) struct Reliance<'a> {
    pub(super) source: Source,
    pub(super) place: Place,
    pub(super) holding: Holding,
    /// The number of statements before the read.
    pub(super) until: usize,
    pub(super) scope: &'a Scope,
    /// Whether the read happens only where all of the scope's tests hold.
    pub(super) is_tested: bool,
}

/// One attempt.
pub(super) struct Cutter<'a> {
    pub(super) region: &'a Region<'a>,
    pub(super) forms: &'a Forms<'a>,
    pub(super) scopes: &'a Scopes,
    pub(super) accesses: &'a Accesses,
    known: &'a Lessons,
    pub(super) learned: Lessons,
    pub(super) is_faulty: bool,
    pub(super) variables: Variables,
    pub(super) expressions: Expressions,
    pub(super) statements: Vec<(Statement, &'a Scope)>,
    pub(super) held: FxHashMap<Source, Holding>,
    pub(super) reliances: Vec<Reliance<'a>>,
    pub(super) forwarded: Vec<String>,
}

pub(super) fn cut(
    forms: &Forms,
    scopes: &Scopes,
    accesses: &Accesses,
    guard: Guard,
) -> Result<Nest, Obstacle> {
    let (region, root) = (forms.region, &forms.region.loops[0]);
    let after = &scopes.of_edge[&(root.header, usize::from(root.test.1))];
    let mut known = Lessons::default();
    loop {
        let variables = Variables::new(forms, scopes, accesses, &known.assigned);
        let (expressions, statements, held, reliances, forwarded) = Default::default();
        let mut cutter = Cutter {
            region,
            forms,
            scopes,
            accesses,
            known: &known,
            learned: known.clone(),
            is_faulty: false,
            variables,
            expressions,
            statements,
            held,
            reliances,
            forwarded,
        };
        cutter.add_loop(0, after);
        let header = &region.function[root.header];
        let defined = header.parameters.iter().chain(&header.instructions).copied();
        let escaping = defined.filter(|&value| region.around.escaping.contains(value));
        let results = escaping
            .map(|value| (value, Evaluation::new(&mut cutter, after).value(value)))
            .collect();
        if cutter.statements.len() > MOST_STATEMENTS {
            return Obstacle::at(
                Location::UNKNOWN,
                "it has more statements than the loop optimizer's budget",
            );
        }
        cutter.examine();
        match cutter.is_faulty {
            false if cutter.statements.is_empty() => {
                return Obstacle::at(Location::UNKNOWN, "it does nothing but count");
            }
            false => return Ok(cutter.finish(results, guard)),
            true if cutter.learned == known => {
                return Obstacle::at(Location::UNKNOWN, "a loop's test does more than compare");
            }
            true => known = cutter.learned,
        }
    }
}

impl<'a> Cutter<'a> {
    fn add_loop(&mut self, index: usize, after: &'a Scope) {
        let (region, function, shape) =
            (self.region, self.region.function, &self.region.loops[index]);
        let inside = &self.scopes.of_block[&shape.header];
        let homes = |&parameter: &Value| Some((parameter, *self.variables.homes.get(&parameter)?));
        let carried: Vec<_> = function[shape.header].parameters.iter().filter_map(homes).collect();
        for &(parameter, variable) in carried.iter().filter(|_| index > 0) {
            self.assign_merged(
                variable,
                parameter,
                &[(shape.preheader, 0)],
                &self.scopes.of_block[&shape.preheader],
            );
        }
        self.hold_all(&carried, false, inside);
        for &block in &shape.body {
            match region.headed_by(block) {
                Some(inner) => self.add_loop(
                    inner,
                    &self.scopes.of_edge[&(block, usize::from(region.loops[inner].test.1))],
                ),
                None => {
                    let values =
                        function[block].parameters.iter().chain(&function[block].instructions);
                    values.for_each(|&value| self.add_value(value, &self.scopes.of_block[&block]));
                }
            }
        }
        let end = match shape.back_edges[..] {
            [only] => &self.scopes.of_edge[&only],
            _ => inside,
        };
        for &(parameter, variable) in &carried {
            self.assign_merged(variable, parameter, &shape.back_edges, end);
        }
        self.hold_all(&carried, true, after);
    }

    fn hold_all(&mut self, carried: &[(Value, usize)], is_after: bool, scope: &'a Scope) {
        for &(parameter, variable) in carried {
            self.hold((parameter, is_after), Some(variable), scope);
            self.copy_if_needed((parameter, is_after), scope);
        }
    }

    fn add_value(&mut self, value: Value, scope: &'a Scope) {
        let function = self.region.function;
        let location = function[value].location;
        let home = self.variables.homes.get(&value).copied();
        match (function.operation(value), home) {
            _ if self.region.is_invariant(value) || self.accesses.guarded.contains(&value) => {
                return;
            }
            (Some((Opcode::Store, &[stored, ..])), _) => {
                self.add_statement(scope, location, |evaluation| {
                    (evaluation.target(value), evaluation.value(stored))
                });
            }
            (Some((opcode, _)), _) if opcode.shape() == Shape::Check => {
                let passed = Place::Variable(self.add_private(value, scope));
                self.add_statement(scope, location, |evaluation| (passed, evaluation.value(value)));
            }
            (None, _) if self.known.assigned.contains(&value) => {
                let variable = home.unwrap_or_else(|| self.add_private(value, scope));
                self.assign_merged(variable, value, &self.region.edges_into(scope.block), scope);
                self.hold((value, false), Some(variable), scope);
            }
            (operation, _) => {
                if matches!(operation, Some((Opcode::Load, _))) {
                    self.hold((value, false), None, scope);
                }
                if let Some(variable) = home {
                    self.assign(variable, value, scope);
                    self.hold((value, false), Some(variable), scope);
                }
            }
        }
        self.copy_if_needed((value, false), scope);
    }

    fn copy_if_needed(&mut self, source: Source, scope: &'a Scope) {
        if self.known.copied.contains(&source) {
            let copy = self.add_private(source.0, scope);
            self.assign(copy, source.0, scope);
            self.hold(source, Some(copy), scope);
        }
    }

    fn hold(&mut self, source: Source, variable: Option<usize>, scope: &Scope) {
        self.held.insert(
            source,
            Holding { variable, since: self.statements.len(), depth: scope.loops.len() },
        );
    }

    fn add_private(&mut self, value: Value, scope: &Scope) -> usize {
        let stem = self.region.name(value, "t");
        let is_free = |name: &String| self.variables.all.iter().all(|other| other.name != *name);
        let numbered = (2..).map(|number| format!("{stem}{number}"));
        let name = [stem.clone()]
            .into_iter()
            .chain(numbered)
            .find(is_free)
            .expect("the numbers never end");
        let ty = self.region.function.type_of(value);
        self.variables.all.push(Variable {
            name,
            ty,
            private_to: scope.loops.clone(),
            start: Start::Nothing,
        });
        self.variables.all.len() - 1
    }

    /// Assigns what each of `edges` passes for `parameter`. Together they make up `scope`.
    fn assign_merged(
        &mut self,
        variable: usize,
        parameter: Value,
        edges: &[EdgeId],
        scope: &'a Scope,
    ) {
        let argument = |edge| self.region.argument(edge, parameter);
        let arguments: Vec<_> = edges.iter().copied().map(argument).collect();
        let is_agreed = arguments.iter().all(|&argument| argument == arguments[0]);
        let is_at_hand = self.region.block_of(arguments[0]).is_none_or(|block| {
            self.held.get(&(arguments[0], false)).is_some_and(|holding| holding.variable.is_some())
                || self.region.around.dominators.dominates(block, scope.block)
        });
        if is_agreed && is_at_hand {
            return self.assign(variable, arguments[0], scope);
        }
        for (edge, argument) in edges.iter().zip(arguments) {
            self.assign(variable, argument, &self.scopes.of_edge[edge]);
        }
    }

    fn assign(&mut self, variable: usize, value: Value, scope: &'a Scope) {
        let location = self.region.function[value].location;
        self.add_statement(scope, location, |evaluation| {
            (Place::Variable(variable), evaluation.value(value))
        });
    }

    fn add_statement(
        &mut self,
        scope: &'a Scope,
        location: Location,
        sides: impl FnOnce(&mut Evaluation<'a, '_>) -> (Place, ExpressionId),
    ) {
        let mut evaluation = Evaluation::new(self, scope);
        let (target, mut value) = sides(&mut evaluation);
        let is_idle = |expressions: &Expressions| expressions[value].place() == Some(&target);
        if is_idle(&evaluation.cutter.expressions) && target.cell().is_none() {
            return;
        }
        let mut condition = evaluation.condition();
        let (is_speculatable, is_target_proved) = (evaluation.is_safe, evaluation.is_target_proved);
        if let Some(extreme) =
            condition.and_then(|it| self.expressions.as_extreme_update(it, value, &target))
        {
            (condition, value) = (None, extreme);
        }
        let after_checks = if is_speculatable { Vec::new() } else { self.checks_ahead_of(scope) };
        let (loops, domain) = (scope.loops.clone(), scope.domain());
        let location = if location.is_known() {
            location
        } else {
            self.scopes.loops[loops[loops.len() - 1]].location
        };
        if !domain.is_empty() {
            let statement = Statement {
                loops,
                domain,
                condition,
                target,
                value,
                after_checks,
                is_speculatable,
                is_target_proved,
                piece_of: None,
                location,
            };
            self.statements.push((statement, scope));
        }
    }

    /// The variables of the checks that may have run earlier in this iteration.
    fn checks_ahead_of(&self, scope: &Scope) -> Vec<Place> {
        let is_ahead = |earlier: &&Statement| {
            self.expressions[earlier.value].ty == Type::VOID
                && scope.loops.starts_with(&earlier.loops)
        };
        self.statements
            .iter()
            .map(|it| &it.0)
            .filter(is_ahead)
            .map(|check| check.target.clone())
            .collect()
    }

    /// Learns which values are overwritten before they are read.
    fn examine(&mut self) {
        for Reliance { source, place, holding, until, scope, is_tested } in &self.reliances {
            // In a loop around the read but not the definition, any write may come first.
            let repeating = scope.loops.get(holding.depth);
            let overwrites = |(index, (writer, its_scope)): (usize, &(Statement, &Scope))| {
                let differs = writer
                    .target
                    .cell()
                    .zip(place.cell())
                    .is_some_and(|(own, read)| own.differs_from(read));
                let is_between = (holding.since..*until).contains(&index)
                    && !(*is_tested && its_scope.excludes(scope));
                let repeats = repeating.is_some_and(|index| writer.loops.contains(index));
                writer.target.shares_storage(place) && !differs && (is_between || repeats)
            };
            if self.statements.iter().enumerate().any(overwrites) {
                self.learned.copied.insert(*source);
                self.is_faulty = true;
            }
        }
    }

    fn finish(mut self, results: Vec<(Value, ExpressionId)>, guard: Guard) -> Nest {
        self.forwarded.retain(|name| {
            self.variables.all.iter().all(|it| it.name != *name)
                && self.scopes.loops.iter().all(|it| it.name != *name)
        });
        let mut nest = Nest {
            loops: self.scopes.loops.clone(),
            statements: self.statements.into_iter().map(|it| it.0).collect(),
            arrays: self.accesses.arrays.clone(),
            variables: self.variables.all,
            expressions: self.expressions,
            guard,
            forwarded: self.forwarded,
            last_values: Vec::new(),
            results,
            preheader: self.region.loops[0].preheader,
            invariants: self.region.invariants.clone(),
            guarded_checks: self.accesses.guarded.len(),
        };
        nest.last_values = nest.keep_only_last_values();
        nest
    }
}
