//! The polyhedral model of a loop nest: statements, each with its iteration domain and the array
//! cells that it touches, all in affine terms.
//!
//! See Aho, Lam, Sethi and Ullman, "Compilers", second edition, sections 11.3 and 11.4.

mod expression;
pub(crate) mod guard;
mod last_values;
mod pieces;
mod place;
mod reduction;
mod role;
mod storage;
mod text;

use cranelift_entity::{PrimaryMap, entity_impl};
use loupec_ir::{Block, Location, Type, Value};

pub(crate) use expression::{ExpressionId, ExpressionPool, Kind};
pub(crate) use last_values::FinalCount;
pub(crate) use pieces::{Pieces, Piecewise};
pub(crate) use place::{
    Array, ArrayCell, ArrayId, Memory, Place, ScalarVariable, Start, Subscript, VariableId,
};
pub(crate) use reduction::{Accumulator, Combiner, Reduction};
pub(crate) use role::{Role, Roles};
pub(crate) use text::Speller;

use self::guard::Guard;
use crate::loops::math::{Affine, Formula, LoopId, Polyhedron};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct StatementId(u32);
entity_impl!(StatementId, "statement");

/// A tree of counted loops.
#[derive(Clone, Debug)]
pub(crate) struct Nest {
    /// In source order, so the outermost is first.
    pub(crate) loops: PrimaryMap<LoopId, SourceLoop>,
    /// In source order.
    pub(crate) statements: PrimaryMap<StatementId, Statement>,
    /// The text of each statement that is no piece, if they are the source's own.
    pub(crate) quotations: Vec<String>,
    pub(crate) arrays: PrimaryMap<ArrayId, Array>,
    pub(crate) variables: PrimaryMap<VariableId, ScalarVariable>,
    pub(crate) expressions: ExpressionPool,
    pub(crate) pieces: Pieces,
    /// What must hold for all of this to describe the program.
    pub(crate) guard: Guard,
    /// The first and last iterations of some loops. If all of those are [short](Self::least_trips), the
    /// original nest runs, without even the guard.
    pub(crate) open_ranges: Vec<[Formula; 2]>,
    /// The names of the scalars that were replaced by their values.
    pub(crate) forwarded: Vec<String>,
    /// The names of the scalars that count along with the loops, and were replaced by formulas.
    pub(crate) induction_variables: Vec<String>,
    /// The names of the scalars of which only the last value is computed.
    pub(crate) last_values: Vec<String>,
    pub(crate) final_counts: Vec<FinalCount>,
    /// The values that the nest leaves for the code after it.
    pub(crate) results: Vec<(Value, ExpressionId)>,
    /// If the nest is a *search*, a lone loop that may leave early, the parameters of its header. New
    /// code only skips ahead: it passes these to the original loop, which finds the way out.
    pub(crate) resumption: Option<Vec<ExpressionId>>,
    /// The block that leads to the nest.
    pub(crate) preheader: Block,
    /// The instructions of the nest whose results never change. New code computes them ahead.
    pub(crate) invariants: Vec<Value>,
    /// How many run-time checks the guard stands in for.
    pub(crate) guarded_checks: usize,
    /// Whether the source branches many ways on one value. The model has a `?:` for each way.
    pub(crate) has_switch: bool,
}

/// A loop of the source. Its iterations are numbered by `Symbol::Iteration`.
#[derive(Clone, Debug)]
pub(crate) struct SourceLoop {
    /// The counter's name.
    pub(crate) name: String,
    /// How many of the loops around it have a counter of that name too, as after inlining.
    pub(crate) shadows: usize,
    pub(crate) header: Block,
    pub(crate) location: Location,
    /// What the counter grows by from one iteration to the next.
    pub(crate) step: i64,
    /// The counter less `step` times the iteration: zero, unless the step is a long one.
    pub(crate) offset: Affine,
}

#[derive(Clone, Debug)]
pub(crate) struct Statement {
    /// The loops around it, outermost first.
    pub(crate) loops: Vec<LoopId>,
    /// The iteration domain: the iterations in which it may run. Each run is an *instance*.
    pub(crate) domain: Polyhedron,
    /// A further condition for running, which is not affine.
    pub(crate) condition: Option<ExpressionId>,
    /// If it has a condition, the ways to reach it from the top of its innermost loop.
    pub(crate) paths: Vec<Outcomes>,
    /// Polyhedra that cover the iterations in which the condition holds, if any are known.
    pub(crate) cases: Option<Vec<Polyhedron>>,
    /// Whether the condition holds in all iterations of those.
    pub(crate) are_cases_exact: bool,
    pub(crate) target: Place,
    /// What is written. A check that has stayed in the nest is a statement too: it "writes" a
    /// variable of type `void`, which the statements that rely on it read.
    pub(crate) value: ExpressionId,
    /// The variables of the checks that must come first.
    pub(crate) after_checks: Vec<Place>,
    /// Whether it could be evaluated, and its target read, even where its condition is false.
    pub(crate) is_speculatable: bool,
    /// Whether it could be, once the checks ahead of it have passed there too.
    pub(crate) is_safe_once_checked: bool,
    /// Whether it is a check that stands for a way out of a search.
    pub(crate) leaves: bool,
    /// Whether the guard alone proves that its target exists.
    pub(crate) is_target_proved: bool,
    /// The reduction that it is an update of, once the pass `reductions` has found that.
    pub(crate) reduction: Option<Reduction>,
    /// The statement that this was split from, and whose place in the source's order it has.
    pub(crate) piece_of: Option<StatementId>,
    pub(crate) location: Location,
}

/// The tests and outcomes of some branches, in the order that they are taken. A counter stands for the
/// test that its loop reaches its value.
pub(crate) type Outcomes = Vec<(Value, bool)>;

/// Whether each of some paths parts from each of some others at a branch.
pub(crate) fn are_exclusive(paths: &[Outcomes], others: &[Outcomes]) -> bool {
    let part = |path: &Outcomes, other: &Outcomes| {
        path.iter().any(|&(test, outcome)| other.contains(&(test, !outcome)))
    };
    paths.iter().all(|path| others.iter().all(|other| part(path, other)))
}

impl Statement {
    /// The expressions that it evaluates.
    pub(crate) fn roots(&self) -> Vec<ExpressionId> {
        let subscripts = self.target.subscripts().iter().filter_map(Subscript::computed);
        self.condition.into_iter().chain(subscripts).chain([self.value]).collect()
    }

    /// Whether it cannot fault where its condition is false.
    pub(crate) fn may_always_run(&self) -> bool {
        self.condition.is_none() || self.is_speculatable
    }

    pub(crate) fn never_runs(&self) -> bool {
        self.domain.is_plainly_empty()
    }

    /// Whether no iteration runs both, as in the two arms of an `if`.
    pub(crate) fn excludes(&self, other: &Self) -> bool {
        let are_known = !self.paths.is_empty() && !other.paths.is_empty();
        are_known && self.loops == other.loops && are_exclusive(&self.paths, &other.paths)
    }

    /// The loops around both statements, outermost first.
    pub(crate) fn common_loops<'a>(&'a self, other: &Self) -> &'a [LoopId] {
        let count = self.loops.iter().zip(&other.loops).take_while(|(a, b)| a == b).count();
        &self.loops[..count]
    }
}

impl Nest {
    /// The iterations in which a guard, lanes and tiles have paid. Where checks stay, there is
    /// seldom more than a guard to pay for.
    pub(crate) fn least_trips(&self) -> i64 {
        if self.statements.keys().any(|statement| self.is_check(statement)) { 4 } else { 8 }
    }

    /// A range that is not empty wherever new code runs.
    pub(crate) fn long_range(&self) -> Option<&[Formula; 2]> {
        if let [only] = &self.open_ranges[..] { Some(only) } else { None }
    }

    /// Whether the original nest may well be what runs, though the program is free of faults.
    pub(crate) fn keeps_original(&self) -> bool {
        !self.open_ranges.is_empty() || !self.guard.exclusions.is_empty()
    }

    pub(crate) fn outermost(&self) -> &SourceLoop {
        &self.loops[LoopId::OUTERMOST]
    }

    pub(crate) fn location(&self) -> Location {
        self.outermost().location
    }

    pub(crate) fn is_search(&self) -> bool {
        self.resumption.is_some()
    }

    /// Takes away an outermost loop that only holds the statements together. It stays the first of the
    /// nest's loops, for its header.
    pub(crate) fn drop_one_trip_loop(&mut self) {
        for statement in self.statements.values_mut() {
            statement.loops.remove(0);
            let kept =
                statement.domain.constraints().filter(|form| !form.mentions(LoopId::OUTERMOST));
            statement.domain = Polyhedron::new(kept);
        }
        for variable in self.variables.values_mut() {
            variable.private_to.retain(|&id| id != LoopId::OUTERMOST);
        }
    }

    /// The places that a statement reads, each once.
    pub(crate) fn reads(&self, statement: StatementId) -> impl Iterator<Item = &Place> {
        let statement = &self.statements[statement];
        let parts = self.expressions.parts(&statement.roots()).into_iter();
        parts.filter_map(|part| self.expressions[part].place()).chain(&statement.after_checks)
    }

    /// The place that a statement writes, then those that it reads.
    pub(crate) fn places(&self, statement: StatementId) -> impl Iterator<Item = &Place> {
        std::iter::once(&self.statements[statement].target).chain(self.reads(statement))
    }

    /// The statements that read or write a variable.
    pub(crate) fn users_of(&self, variable: VariableId) -> Vec<StatementId> {
        let is_variable = |place: &Place| *place == Place::Variable(variable);
        self.statements.keys().filter(|&id| self.places(id).any(is_variable)).collect()
    }

    /// Whether an expression reads the variable, or the array, of `place`.
    pub(crate) fn depends_on(&self, expression: ExpressionId, place: &Place) -> bool {
        let parts = self.expressions.parts(&[expression]).into_iter();
        parts.filter_map(|part| self.expressions[part].place()).any(|it| it.shares_storage(place))
    }

    /// The loops around every statement, outermost first.
    pub(crate) fn common_loops(&self) -> &[LoopId] {
        let last = self.statements.values().next_back().expect("a nest has a statement");
        let common = self.statements.values().map(|other| last.common_loops(other));
        common.min_by_key(|loops| loops.len()).unwrap_or_default()
    }

    pub(crate) fn is_check(&self, statement: StatementId) -> bool {
        self.expressions[self.statements[statement].value].ty == Type::VOID
    }

    /// `S1`, `S2` and so on. Checks are counted apart, as `C1` and so on.
    pub(crate) fn label(&self, statement: StatementId) -> String {
        let whole = self.statements[statement].piece_of.unwrap_or(statement);
        let is_check = self.is_check(whole);
        let alike =
            self.statements.keys().filter(|&id| id <= whole && self.is_check(id) == is_check);
        format!("{}{}", if is_check { 'C' } else { 'S' }, alike.count())
    }

    /// The counter's name, with its line where another loop's counter has the same, and with a
    /// number too for the later ones on that line, such as the copies of an inlined loop.
    pub(crate) fn loop_name(&self, id: LoopId) -> String {
        let SourceLoop { name, location, .. } = &self.loops[id];
        let namesakes = || self.loops.iter().filter(|(_, other)| other.name == *name);
        let copies =
            namesakes().filter(|&(copy, other)| copy <= id && other.location.line == location.line);
        match copies.count() {
            _ if namesakes().count() == 1 => name.clone(),
            1 => format!("{name}@{}", location.line),
            copy => format!("{name}@{}.{copy}", location.line),
        }
    }

    /// Whether `wanted` is the loop's counter, with or without its line.
    pub(crate) fn is_named(&self, id: LoopId, wanted: &str) -> bool {
        let SourceLoop { name, location, .. } = &self.loops[id];
        let full = self.loop_name(id);
        let with_line = if full == *name { format!("{name}@{}", location.line) } else { full };
        wanted == name || wanted == with_line
    }

    pub(crate) fn element_type(&self, place: &Place) -> Type {
        match place {
            Place::Variable(variable) => self.variables[*variable].ty,
            Place::Cell(cell) => self.arrays[cell.array].element.into(),
        }
    }

    pub(crate) fn storage_name(&self, place: &Place) -> &str {
        match place {
            Place::Variable(variable) => &self.variables[*variable].name,
            Place::Cell(cell) => &self.arrays[cell.array].name,
        }
    }

    /// The access function of `place`: each subscript, if it is affine. A private variable counts
    /// as an array with a cell for each iteration that it is private to.
    pub(crate) fn access_function(&self, place: &Place) -> Vec<Option<Affine>> {
        match *place {
            Place::Cell(_) => place.subscripts().iter().map(|at| at.affine().cloned()).collect(),
            Place::Variable(variable) => {
                self.variables[variable].private_to.iter().map(|&id| Some(id.into())).collect()
            }
        }
    }
}
