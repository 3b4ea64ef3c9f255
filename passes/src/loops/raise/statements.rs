//! Cutting a nest into statements.
//!
//! A store, a check that stays, and an assignment to a carried scalar are each a statement. Every
//! other value is *forwarded*: written out in full wherever it is used (forward substitution). That
//! moves its loads down to the user, which is wrong if something in between overwrites what they
//! read. So the cut is made hopefully, and again with the [`lessons`](super::lessons) of that attempt.

use cranelift_entity::PrimaryMap;
use loupec_ir::{Block, Location, Opcode, Shape, Type, Value};
use rustc_hash::FxHashMap;

use super::domains::{Domain, Domains};
use super::forms::Forms;
use super::lessons::{Holding, Lessons, Reliance, Version};
use super::memory::Accesses;
use super::region::{EdgeId, Region};
use super::values::Evaluation;
use super::variables::Scalars;
use super::{ONLY_COUNTS, Refusal, refuse};
use crate::loops::math::LoopId;
use crate::loops::model::guard::Guard;
use crate::loops::model::{
    ExpressionId, ExpressionPool, Kind, Nest, Pieces, Place, ScalarVariable, Start, Statement,
    VariableId,
};

/// Dependence analysis compares every statement with every other.
const MOST_STATEMENTS: usize = 32;

const NEVER_RUNS: &str = "its bounds and conditions let none of its statements run";

/// What one attempt makes.
#[derive(Default)]
pub(super) struct Cut<'a> {
    pub(super) scalars: Scalars,
    pub(super) expressions: ExpressionPool,
    pub(super) statements: Vec<(Statement, &'a Domain)>,
    pub(super) held: FxHashMap<Version, Holding>,
    pub(super) reliances: Vec<Reliance<'a>>,
    pub(super) forwarded: Vec<String>,
    pub(super) pieces: Pieces,
    /// A counter that is used after a loop whose end has no formula.
    pub(super) unknown_end: Option<Value>,
    resumption: Option<Vec<ExpressionId>>,
    pub(super) learned: Lessons,
    has_dead_statement: bool,
    pub(super) is_faulty: bool,
}

/// What the earlier stages have found.
#[derive(Clone, Copy)]
pub(super) struct Raised<'a> {
    pub(super) forms: &'a Forms<'a>,
    pub(super) domains: &'a Domains,
    pub(super) accesses: &'a Accesses,
}

pub(super) struct Cutter<'a> {
    region: &'a Region<'a>,
    pub(super) raised: Raised<'a>,
    known: &'a Lessons,
    pub(super) cut: Cut<'a>,
}

pub(super) fn cut(raised: Raised, guard: Guard) -> Result<Nest, Refusal> {
    let (region, root) = (raised.forms.region, &raised.forms.region.loops[LoopId::OUTERMOST]);
    let mut known = Lessons::default();
    let reason = loop {
        let scalars = Scalars::new(raised, &known.assigned);
        let pieces = raised.accesses.pieces.clone();
        let cut = Cut { scalars, pieces, learned: known.clone(), ..Cut::default() };
        let mut cutter = Cutter { region, raised, known: &known, cut };
        cutter.add_loop(LoopId::OUTERMOST);
        let escaping = region
            .defined_in(root.header)
            .filter(|&x| region.around.escaping.contains(x) && !region.is_search);
        let result =
            |x| (x, Evaluation::new(&mut cutter, &raised.domains.of_edge[&root.exit()]).value(x));
        let results = escaping.map(result).collect();
        if cutter.cut.statements.len() > MOST_STATEMENTS {
            break "it has more statements than the loop optimizer's budget".into();
        } else if let Some(counter) = cutter.cut.unknown_end {
            let name = region.name(counter, "counter");
            break format!(
                "`{name}` is used after its loop, whose bounds are affine only in pieces"
            );
        }
        cutter.cut.examine();
        match cutter.cut.is_faulty {
            false if cutter.cut.statements.is_empty() => break if cutter.cut.has_dead_statement { NEVER_RUNS } else { ONLY_COUNTS }.into(),
            false => return Ok(cutter.finish(results, guard)),
            true if cutter.cut.learned == known => break "a value that could fault would have to be computed where the program does not compute it".into(),
            true => known = cutter.cut.learned,
        }
        if !region.around.is_precise() {
            known.defer_assignments(region);
        }
    };
    refuse(Location::UNKNOWN, reason)
}

impl<'a> Cutter<'a> {
    fn add_loop(&mut self, id: LoopId) {
        let (region, domains, shape) = (self.region, self.raised.domains, &self.region.loops[id]);
        let inside = &domains.of_block[&shape.header];
        let with_variable =
            |&parameter: &Value| Some((parameter, *self.cut.scalars.of_value.get(&parameter)?));
        let carried: Vec<_> =
            region.function[shape.header].parameters.iter().filter_map(with_variable).collect();
        for &(parameter, variable) in carried.iter().filter(|_| id != LoopId::OUTERMOST) {
            self.assign_merged(
                variable,
                parameter,
                &[shape.entry()],
                &domains.of_block[&shape.preheader],
            );
        }
        self.hold_all(&carried, false, inside);
        if region.is_search {
            self.note_resumption(shape.header, inside);
            self.add_block(
                shape.header,
                region.function[shape.header].instructions.iter().copied(),
            );
        }
        for &block in &shape.body {
            match region.headed_by(block) {
                Some(inner) => self.add_loop(inner),
                None => self.add_block(block, region.defined_in(block)),
            }
        }
        let end = if let [only] = &shape.back_edges[..] { &domains.of_edge[only] } else { inside };
        let mut in_order = carried.clone();
        let new_value = |parameter| region.argument(shape.back_edges[0], parameter);
        in_order.sort_by_key(|&(parameter, _)| self.known.deferred.contains(&new_value(parameter)));
        for (parameter, variable) in in_order {
            self.assign_merged(variable, parameter, &shape.back_edges, end);
        }
        if !region.is_search {
            self.hold_all(&carried, true, &domains.of_edge[&shape.exit()]);
        }
    }

    /// Notes where the parameters of a search's `header` are to be had at the start of an iteration.
    fn note_resumption(&mut self, header: Block, inside: &'a Domain) {
        let parameters = &self.region.function[header].parameters;
        let state = |&parameter: &Value| match self.cut.scalars.of_value.get(&parameter) {
            Some(&variable) => {
                let (read, ty) =
                    (Kind::Read(Place::Variable(variable)), self.cut.scalars.all[variable].ty);
                self.cut.expressions.add(read, ty, Location::UNKNOWN)
            }
            None => Evaluation::new(self, inside).value(parameter),
        };
        self.cut.resumption = Some(parameters.iter().map(state).collect());
    }

    fn add_block(&mut self, block: Block, values: impl Iterator<Item = Value>) {
        let domains = self.raised.domains;
        let domain = &domains.of_block[&block];
        values.for_each(|value| self.add_value(value, domain));
        if let Some(outcome) =
            self.region.way_out(block).filter(|_| !domains.bounding.contains(&block))
        {
            let (name, private_to) = ("stays".into(), domain.loops.clone());
            let stays = ScalarVariable { name, ty: Type::VOID, private_to, start: Start::Nothing };
            let (stays, earlier) = (self.cut.scalars.all.push(stays), self.cut.statements.len());
            self.add_statement(domain, outcome.0, |sides| {
                (Place::Variable(stays), sides.way_out(outcome))
            });
            self.cut.statements[earlier..].iter_mut().for_each(|(new, _)| new.leaves = true);
        }
    }

    fn hold_all(&mut self, carried: &[(Value, VariableId)], is_after: bool, domain: &'a Domain) {
        for &(parameter, variable) in carried {
            self.hold((parameter, is_after), Some(variable), domain);
            self.copy_if_needed((parameter, is_after), domain);
        }
    }

    fn add_value(&mut self, value: Value, domain: &'a Domain) {
        let variable = self.cut.scalars.of_value.get(&value).copied();
        match self.region.function.operation(value) {
            _ if self.region.is_invariant(value)
                || self.raised.accesses.guarded.contains(&value) =>
            {
                return;
            }
            Some((Opcode::Store, &[stored, ..])) => {
                self.add_statement(domain, value, |sides| {
                    (sides.target(value), sides.value(stored))
                });
            }
            Some((opcode, _)) if opcode.shape() == Shape::Check => {
                let passed = self.add_private(value, domain);
                self.assign(passed, value, domain);
            }
            None if self.known.assigned.contains(&value) => {
                let variable = variable.unwrap_or_else(|| self.add_private(value, domain));
                self.assign_merged(variable, value, &self.region.edges_into(domain.block), domain);
                self.hold((value, false), Some(variable), domain);
            }
            operation => {
                if matches!(operation, Some((Opcode::Load, _))) {
                    self.hold((value, false), None, domain);
                }
                if let Some(variable) = variable.filter(|_| !self.known.deferred.contains(&value)) {
                    self.assign(variable, value, domain);
                    self.hold((value, false), Some(variable), domain);
                }
            }
        }
        self.copy_if_needed((value, false), domain);
    }

    fn copy_if_needed(&mut self, version @ (value, _): Version, domain: &'a Domain) {
        if self.known.copied.contains(&version) {
            let copy = self.add_private(value, domain);
            self.assign(copy, value, domain);
            self.hold(version, Some(copy), domain);
        }
    }

    fn hold(&mut self, version: Version, variable: Option<VariableId>, domain: &Domain) {
        let (since, depth) = (self.cut.statements.len(), domain.loops.len());
        self.cut.held.insert(version, Holding { variable, since, depth });
    }

    fn add_private(&mut self, value: Value, domain: &Domain) -> VariableId {
        let (stem, all) = (self.region.name(value, "t"), &mut self.cut.scalars.all);
        let mut names = [stem.clone()].into_iter().chain((2..).map(|n| format!("{stem}{n}")));
        let name = names.find(|name| all.values().all(|other| other.name != *name));
        let (name, ty) =
            (name.expect("the numbers never end"), self.region.function.type_of(value));
        all.push(ScalarVariable {
            name,
            ty,
            private_to: domain.loops.clone(),
            start: Start::Nothing,
        })
    }

    /// Assigns what each of `edges` passes for `parameter`. Together they make up `domain`.
    fn assign_merged(
        &mut self,
        variable: VariableId,
        parameter: Value,
        edges: &[EdgeId],
        domain: &'a Domain,
    ) {
        let (region, first) = (self.region, self.region.argument(edges[0], parameter));
        let is_agreed = edges.iter().all(|&edge| region.argument(edge, parameter) == first);
        let is_at_hand = region
            .block_of(first)
            .is_none_or(|block| region.dominates(block, domain.block))
            || self.cut.held.get(&(first, false)).is_some_and(|holding| holding.variable.is_some());
        if is_agreed && is_at_hand {
            return self.assign(variable, first, domain);
        }
        for edge in edges {
            self.assign(
                variable,
                region.argument(*edge, parameter),
                &self.raised.domains.of_edge[edge],
            );
        }
    }

    fn assign(&mut self, variable: VariableId, value: Value, domain: &'a Domain) {
        self.add_statement(domain, value, |sides| (Place::Variable(variable), sides.value(value)));
    }

    /// Adds the statement that stands for `origin`, whose target and value `sides` finds.
    fn add_statement(
        &mut self,
        domain: &'a Domain,
        origin: Value,
        sides: impl FnOnce(&mut Evaluation<'a, '_>) -> (Place, ExpressionId),
    ) {
        let mut evaluation = Evaluation::new(self, domain);
        let (target, value) = sides(&mut evaluation);
        if target.cell().is_none() && evaluation.cut.expressions[value].place() == Some(&target) {
            return;
        }
        let condition = evaluation.condition();
        let (is_speculatable, is_target_proved) = (evaluation.is_safe, evaluation.is_target_proved);
        let is_safe_once_checked = evaluation.is_safe_once_checked;
        let extreme =
            condition.and_then(|test| self.cut.expressions.as_extreme_update(test, value, &target));
        let innermost = &self.raised.domains.loops[domain.loops[domain.loops.len() - 1]];
        let location = self.region.function[origin].location;
        let location = if location.is_known() { location } else { innermost.location };
        let statement = Statement {
            condition: condition.filter(|_| extreme.is_none()),
            after_checks: if is_speculatable {
                Vec::new()
            } else {
                self.cut.checks_ahead_of(domain)
            },
            is_speculatable,
            is_safe_once_checked,
            is_target_proved,
            ..domain.statement(target, extreme.unwrap_or(value), location)
        };
        match statement.domain.is_empty() {
            true => self.cut.has_dead_statement = true,
            false => self.cut.statements.push((statement, domain)),
        }
    }

    fn finish(self, results: Vec<(Value, ExpressionId)>, guard: Guard) -> Nest {
        let Cut { scalars, expressions, statements, mut forwarded, pieces, resumption, .. } =
            self.cut;
        forwarded.retain(|name| scalars.all.values().all(|variable| variable.name != *name));
        forwarded
            .retain(|name| self.raised.domains.loops.values().all(|source| source.name != *name));
        let statements = statements.into_iter().map(|(statement, _)| statement).collect();
        let mut nest = Nest {
            statements,
            variables: scalars.all,
            expressions,
            pieces,
            forwarded,
            results,
            resumption,
            ..bare_nest(self.raised, guard)
        };
        nest.forwarded.retain(|name| !nest.induction_variables.contains(name));
        if !nest.is_search() {
            nest.keep_only_last_values();
        }
        nest
    }
}

/// The nest, as yet without statements and scalars.
pub(super) fn bare_nest(Raised { forms, domains, accesses }: Raised, guard: Guard) -> Nest {
    let (region, mut induction_variables) = (forms.region, Vec::new());
    let parameters =
        region.loops.values().flat_map(|shape| &region.function[shape.header].parameters);
    for name in parameters
        .filter(|value| forms.counters.contains_key(value))
        .map(|&value| region.name(value, ""))
    {
        let is_known = induction_variables.contains(&name)
            || domains.loops.values().any(|source| source.name == name);
        induction_variables.extend((!is_known && !name.is_empty()).then_some(name));
    }
    Nest {
        loops: domains.loops.clone(),
        statements: PrimaryMap::new(),
        quotations: Vec::new(),
        arrays: accesses.arrays.clone(),
        variables: PrimaryMap::new(),
        expressions: ExpressionPool::default(),
        pieces: accesses.pieces.clone(),
        guard,
        open_ranges: Vec::new(),
        forwarded: Vec::new(),
        induction_variables,
        last_values: Vec::new(),
        final_counts: Vec::new(),
        results: Vec::new(),
        resumption: None,
        preheader: region.loops[LoopId::OUTERMOST].preheader,
        invariants: region.invariants.clone(),
        guarded_checks: accesses.guarded.len(),
        has_switch: region.has_switch(),
    }
}

impl Cut<'_> {
    /// The variables of the checks that may have run earlier in this iteration.
    fn checks_ahead_of(&self, domain: &Domain) -> Vec<Place> {
        let earlier = self.statements.iter().map(|(statement, _)| statement);
        let checks = earlier.filter(|statement| self.expressions[statement.value].ty == Type::VOID);
        let ahead = checks.filter(|check| domain.loops.starts_with(&check.loops));
        ahead.map(|check| check.target.clone()).collect()
    }
}
