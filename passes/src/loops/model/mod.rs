//! A loop nest as the optimizer sees it: statements, each with the set of iterations in which it
//! runs and the cells that it touches.

mod dependence;
mod expression;
mod reduction;
mod storage;
mod text;

use loupec_ir::{Block, Location, Scalar, Type, Value};

pub use dependence::DependenceKind;
pub(crate) use dependence::{Dependence, Reference, dependences, difference};
pub(crate) use expression::{ExpressionId, Expressions, Kind};
pub(crate) use reduction::{Combiner, Reduction, accumulations};
pub(crate) use text::{Speller, type_name};

use super::guard::Guard;
use super::math::{Affine, Formula, Symbol, System};

/// A tree of counted loops. Loops, statements, arrays and variables are known by their index.
#[derive(Clone, Debug)]
pub(crate) struct Nest {
    /// In source order, so the outermost is first.
    pub(crate) loops: Vec<SourceLoop>,
    /// In source order.
    pub(crate) statements: Vec<Statement>,
    pub(crate) arrays: Vec<Array>,
    pub(crate) variables: Vec<Variable>,
    pub(crate) expressions: Expressions,
    /// What must hold for all of this to describe the program.
    pub(crate) guard: Guard,
    /// The names of the scalars that were replaced by their values.
    pub(crate) forwarded: Vec<String>,
    /// The names of the scalars of which only the last value is computed.
    pub(crate) last_values: Vec<String>,
    /// The values that the nest leaves for the code after it.
    pub(crate) results: Vec<(Value, ExpressionId)>,
    /// The block that leads to the nest.
    pub(crate) preheader: Block,
    /// The instructions of the nest whose results never change. New code computes them ahead.
    pub(crate) invariants: Vec<Value>,
    /// How many run-time checks the guard stands in for.
    pub(crate) guarded_checks: usize,
}

/// A loop of the source. Its iterations are numbered by `Symbol::Iteration(index)`.
#[derive(Clone, Debug)]
pub(crate) struct SourceLoop {
    /// The counter's name.
    pub(crate) name: String,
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
    pub(crate) loops: Vec<usize>,
    /// The iterations in which it may run.
    pub(crate) domain: System,
    /// A further condition for running, which is not affine.
    pub(crate) condition: Option<ExpressionId>,
    pub(crate) target: Place,
    /// What is written. A check that has stayed in the nest is a statement too: it "writes" a
    /// variable of type `void`, which the statements that rely on it read.
    pub(crate) value: ExpressionId,
    /// The variables of the checks that must come first.
    pub(crate) after_checks: Vec<Place>,
    /// Whether it could be evaluated, and its target read, even where its condition is false.
    pub(crate) is_speculatable: bool,
    /// Whether the guard alone proves that its target exists.
    pub(crate) is_target_proved: bool,
    /// The statement that this was split from, and whose place in the source's order it has.
    pub(crate) piece_of: Option<usize>,
    pub(crate) location: Location,
}

/// Where a value is kept.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Place {
    Variable(usize),
    Cell(Cell),
}

/// An element of an array.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Cell {
    pub(crate) array: usize,
    pub(crate) subscripts: Vec<Subscript>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Subscript {
    Affine(Affine),
    /// Anything else. It is assumed to meet every other subscript.
    Computed(ExpressionId),
}

/// An array. The guard sees to it that no other overlaps the part that the nest touches.
#[derive(Clone, Debug)]
pub(crate) struct Array {
    pub(crate) name: String,
    pub(crate) element: Scalar,
    pub(crate) memory: Memory,
}

#[derive(Clone, Debug)]
pub(crate) enum Memory {
    /// An array of the program, with the extent of each dimension after the first.
    Given { base: Value, inner_extents: Vec<Affine> },
    /// An expanded scalar, with the first and last subscript of each dimension.
    Temporary { ranges: Vec<(Formula, Formula)> },
}

/// A scalar that the nest writes.
#[derive(Clone, Debug)]
pub(crate) struct Variable {
    pub(crate) name: String,
    pub(crate) ty: Type,
    /// The loops, outermost first, in each of whose iterations it is a new variable.
    pub(crate) private_to: Vec<usize>,
    pub(crate) start: Start,
}

/// What a variable holds before the nest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Start {
    Nothing,
    Value(Value),
    /// What lies at this address, where it must be put back afterwards.
    Memory(Value),
}

impl Place {
    pub(crate) fn cell(&self) -> Option<&Cell> {
        match self {
            Self::Cell(cell) => Some(cell),
            Self::Variable(_) => None,
        }
    }

    /// Whether both are the same variable, or cells of the same array.
    pub(crate) fn shares_storage(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Cell(own), Self::Cell(others)) => own.array == others.array,
            _ => self == other,
        }
    }
}

impl Subscript {
    pub(crate) fn affine(&self) -> Option<&Affine> {
        match self {
            Self::Affine(form) => Some(form),
            Self::Computed(_) => None,
        }
    }
}

impl Cell {
    /// The subscripts, if all are affine.
    pub(crate) fn forms(&self) -> Option<Vec<&Affine>> {
        self.subscripts.iter().map(Subscript::affine).collect()
    }

    /// Whether the two are plainly different cells, when named in the same iteration.
    pub(crate) fn differs_from(&self, other: &Self) -> bool {
        let gap =
            |(own, others): (&Subscript, &Subscript)| own.affine()?.offset_from(others.affine()?);
        let mut gaps = self.subscripts.iter().zip(&other.subscripts).filter_map(gap);
        self.array != other.array || gaps.any(|gap| gap != 0)
    }
}

impl Statement {
    /// The expressions that it evaluates.
    pub(crate) fn roots(&self) -> Vec<ExpressionId> {
        let subscripts = self.target.cell().into_iter().flat_map(|cell| &cell.subscripts);
        let computed = subscripts.filter_map(|subscript| match *subscript {
            Subscript::Computed(index) => Some(index),
            Subscript::Affine(_) => None,
        });
        self.condition.into_iter().chain(computed).chain([self.value]).collect()
    }

    pub(crate) fn never_runs(&self) -> bool {
        self.domain.is_plainly_empty()
    }

    /// The loops around both statements, outermost first.
    pub(crate) fn shared_loops<'a>(&'a self, other: &Self) -> &'a [usize] {
        let count = self.loops.iter().zip(&other.loops).take_while(|(own, its)| own == its).count();
        &self.loops[..count]
    }
}

impl Nest {
    pub(crate) fn location(&self) -> Location {
        self.loops[0].location
    }

    /// Takes away an outermost loop that runs once. It stays the first of `loops`, for its header.
    pub(crate) fn drop_outermost_loop(&mut self) {
        for statement in &mut self.statements {
            statement.loops.remove(0);
            statement.domain = System::new(
                statement.domain.constraints().filter(|it| !it.mentions(Symbol::Iteration(0))),
            );
        }
        self.variables
            .iter_mut()
            .for_each(|variable| variable.private_to.retain(|&index| index != 0));
    }

    /// The places that a statement reads, each once.
    pub(crate) fn reads<'a>(&'a self, statement: &'a Statement) -> Vec<&'a Place> {
        let parts = self.expressions.parts(&statement.roots());
        let reads = parts.into_iter().filter_map(|part| self.expressions[part].place());
        reads.chain(&statement.after_checks).collect()
    }

    /// The place that a statement writes, then those that it reads.
    pub(crate) fn places<'a>(&'a self, statement: &'a Statement) -> Vec<&'a Place> {
        [vec![&statement.target], self.reads(statement)].concat()
    }

    /// The statements that read or write a variable.
    pub(crate) fn users_of(&self, variable: usize) -> Vec<usize> {
        let place = Place::Variable(variable);
        let uses = |&index: &usize| self.places(&self.statements[index]).contains(&&place);
        (0..self.statements.len()).filter(uses).collect()
    }

    /// The loops around every statement, outermost first.
    pub(crate) fn shared_loops(&self) -> &[usize] {
        let first = &self.statements[0];
        let shared = self.statements.iter().map(|other| first.shared_loops(other));
        shared.min_by_key(|loops| loops.len()).unwrap_or_default()
    }

    pub(crate) fn is_check(&self, statement: usize) -> bool {
        self.expressions[self.statements[statement].value].ty == Type::VOID
    }

    /// `S1`, `S2` and so on. Checks are counted apart, as `C1` and so on.
    pub(crate) fn label(&self, statement: usize) -> String {
        let statement = self.statements[statement].piece_of.unwrap_or(statement);
        let is_check = self.is_check(statement);
        let number = (0..=statement).filter(|&earlier| self.is_check(earlier) == is_check).count();
        format!("{}{number}", if is_check { 'C' } else { 'S' })
    }

    /// The counter's name, with its line where another loop's counter has the same.
    pub(crate) fn loop_name(&self, index: usize) -> String {
        let SourceLoop { name, location, .. } = &self.loops[index];
        match self.loops.iter().filter(|other| other.name == *name).count() {
            1 => name.clone(),
            _ => format!("{name}@{}", location.line),
        }
    }

    /// Whether `name` is the loop's counter, with or without its line.
    pub(crate) fn is_named(&self, index: usize, name: &str) -> bool {
        let own = &self.loops[index];
        name == own.name || name == format!("{}@{}", own.name, own.location.line)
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

    /// Whether the place may be a different one when `symbol` changes.
    pub(crate) fn varies_with(&self, place: &Place, symbol: Symbol) -> bool {
        let varies =
            |subscript: &Subscript| subscript.affine().is_none_or(|it| it.mentions(symbol));
        place.cell().is_some_and(|cell| cell.subscripts.iter().any(varies))
    }

    /// A statement's subscripts of `place`. A private variable counts as an array with a cell for
    /// each iteration that it is private to. A subscript that is not affine is left out.
    pub(crate) fn coordinates(&self, place: &Place) -> Vec<Option<Affine>> {
        match place {
            Place::Cell(cell) => cell.subscripts.iter().map(|it| it.affine().cloned()).collect(),
            Place::Variable(variable) => {
                let loops = self.variables[*variable].private_to.iter();
                loops.map(|&index| Some(Symbol::Iteration(index).into())).collect()
            }
        }
    }
}
