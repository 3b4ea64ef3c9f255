//! Each analysis as a table, for people to read and to check their own answers against.

mod control;
mod facts;
mod motion;
mod naming;
mod values;

use cranelift_entity::SecondaryMap;
use loupec_ir::{Block, Function, FunctionId, Module, Value};

pub use self::naming::Naming;
use super::dataflow::{Problem, Solution, argument_stores};
use super::{Aliases, CallGraph, Effects, Wording};

/// One entry of a [`Table`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Cell {
    /// There is no such thing, as with the entry's immediate dominator.
    Nothing,
    /// A name or a phrase.
    Text(String),
    /// A count, a line or a bound.
    Number(i64),
    /// A set of names or phrases.
    Set(Vec<String>),
}

/// The result of one analysis for one function.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Table {
    /// The heading of each column.
    pub columns: &'static [&'static str],
    /// The rows.
    pub rows: Vec<Vec<Cell>>,
    /// For a dataflow analysis, the rows after each round of the solver, if they were asked for.
    pub steps: Vec<Vec<Vec<Cell>>>,
    /// What a reader must be told besides, with code between backticks.
    pub note: Option<&'static str>,
    /// A second table, such as a legend.
    pub appendix: Option<Appendix>,
}

/// A small table that goes with a [`Table`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Appendix {
    /// What it lists, in a word.
    pub name: &'static str,
    /// The heading of each column.
    pub columns: &'static [&'static str],
    /// The rows, of which there is at least one.
    pub rows: Vec<Vec<Cell>>,
}

/// An analysis that can be shown.
#[derive(Debug)]
pub struct Analysis {
    /// Its name on the command line.
    pub name: &'static str,
    /// What it finds, in a line.
    pub summary: &'static str,
    /// The passes after which it has the most to say.
    pub preparation: &'static [&'static str],
    /// Whether it is solved in rounds, which can be shown.
    pub has_steps: bool,
    /// Whether it follows the values that the arguments give to the parameters.
    follows_arguments: bool,
    tabulate: fn(&Subject) -> Table,
}

const fn on_graph(
    name: &'static str,
    summary: &'static str,
    tabulate: fn(&Subject) -> Table,
) -> Analysis {
    Analysis {
        name,
        summary,
        preparation: &["ssa"],
        has_steps: false,
        follows_arguments: false,
        tabulate,
    }
}

const fn on_variables(
    name: &'static str,
    summary: &'static str,
    tabulate: fn(&Subject) -> Table,
) -> Analysis {
    Analysis { preparation: &[], has_steps: true, ..on_graph(name, summary, tabulate) }
}

const fn on_values(
    name: &'static str,
    summary: &'static str,
    tabulate: fn(&Subject) -> Table,
) -> Analysis {
    Analysis { preparation: &["ssa", "simplify"], ..on_graph(name, summary, tabulate) }
}

/// Every analysis that can be shown.
pub static ANALYSES: &[Analysis] = &[
    Analysis {
        has_steps: true,
        ..on_graph(
            "dominators",
            "The blocks that every path to a block passes",
            control::dominators,
        )
    },
    on_graph(
        "postdominators",
        "The blocks that every path from a block passes",
        control::post_dominators,
    ),
    on_graph("frontiers", "Where each block's dominance ends", control::frontiers),
    on_graph("control", "The branches that decide whether a block runs", control::dependences),
    on_graph("loops", "The natural loops, and how they nest", control::loops),
    on_graph("calls", "Whom each function calls, and what a call of it may do", control::calls),
    on_variables("liveness", "The variables and values that may still be read", facts::live),
    Analysis {
        follows_arguments: true,
        ..on_variables("reaching", "The writes that may not have been overwritten", facts::reaching)
    },
    on_variables("available", "The expressions that every path has computed", facts::available),
    on_variables("anticipated", "The expressions that every path will compute", facts::anticipated),
    on_variables("earliest", "Where each expression could first be computed", motion::earliest),
    on_variables("postponable", "The computations that can still be put off", motion::postponable),
    on_variables("latest", "Where each computation can be put off no further", motion::latest),
    on_variables("used", "The moved expressions whose values are still needed", motion::used),
    Analysis {
        follows_arguments: true,
        ..on_variables(
            "constants",
            "Whether each variable is UNDEF, a constant or NAC",
            facts::constants,
        )
    },
    on_values(
        "aliases",
        "Whether each store may touch the memory of each other access",
        values::aliases,
    ),
    on_values("ranges", "The interval that each integer lies in", values::ranges),
    on_values("induction", "The values that step evenly through a loop", values::induction),
];

impl Analysis {
    /// The table for each of `functions`, with [exact](Naming::Exact) names.
    pub fn tables(
        &self,
        module: &Module,
        functions: &[FunctionId],
        wants_steps: bool,
    ) -> Vec<Table> {
        self.tables_with(Naming::Exact, module, functions, wants_steps)
    }

    /// The same, with names of this kind. The functions' graphs may be irreducible.
    pub fn tables_with(
        &self,
        naming: Naming,
        module: &Module,
        functions: &[FunctionId],
        wants_steps: bool,
    ) -> Vec<Table> {
        let calls = &CallGraph::new(module);
        let effects = &Effects::new(module, calls);
        let table = |&id: &FunctionId| {
            let mut function = naming.apply(module, &module.functions[id]);
            if naming == Naming::Source && !self.follows_arguments {
                // To a reader of C, parameters have their values before the first block starts.
                let (stores, entry) = (argument_stores(&function), function.entry());
                function.to_mut()[entry].instructions.retain(|value| !stores.contains(value));
            }
            let function = &*function;
            let homes = &function.defining_blocks();
            let subject =
                Subject { module, id, function, homes, calls, effects, naming, wants_steps };
            (self.tabulate)(&subject)
        };
        functions.iter().map(table).collect()
    }
}

/// The function that is analysed, in its surroundings.
struct Subject<'a> {
    module: &'a Module,
    id: FunctionId,
    function: &'a Function,
    homes: &'a SecondaryMap<Value, Option<Block>>,
    calls: &'a CallGraph,
    effects: &'a Effects,
    naming: Naming,
    wants_steps: bool,
}

impl Subject<'_> {
    fn label(&self, block: Block) -> String {
        self.function[block].name().to_string()
    }

    fn block(&self, block: impl Into<Option<Block>>) -> Cell {
        block.into().map_or(Cell::Nothing, |block| Cell::Text(self.label(block)))
    }

    fn blocks(&self, blocks: impl IntoIterator<Item = Block>) -> Cell {
        Cell::Set(blocks.into_iter().map(|block| self.label(block)).collect())
    }

    fn aliases(&self) -> Aliases<'_> {
        Aliases::new(self.function, self.effects)
    }

    fn words(&self) -> Wording<'_> {
        let words = Wording::new(self.function, &self.module.globals);
        if self.naming == Naming::Source { words.of_source() } else { words }
    }

    /// A table with a row for each block, which starts with its label.
    fn by_block<const N: usize>(
        &self,
        columns: &'static [&'static str],
        row: impl Fn(Block) -> [Cell; N],
    ) -> Table {
        let row = |&block: &Block| [self.block(block)].into_iter().chain(row(block)).collect();
        Table::new(columns, self.function.layout.iter().map(row).collect())
    }

    /// What `show` makes of the problem's solution, and of each round if those are wanted.
    fn in_rounds(&self, problem: &Problem, show: impl Fn(&Solution) -> Table) -> Table {
        let mut steps = Vec::new();
        let solution = problem.solve_in_steps(self.function, |solution| {
            steps.extend(self.wants_steps.then(|| show(solution).rows))
        });
        Table { steps, ..show(&solution) }
    }
}

impl Table {
    fn new(columns: &'static [&'static str], rows: Vec<Vec<Cell>>) -> Self {
        Self { columns, rows, ..Self::default() }
    }
}

impl Appendix {
    fn new(
        name: &'static str,
        columns: &'static [&'static str],
        rows: Vec<Vec<Cell>>,
    ) -> Option<Self> {
        (!rows.is_empty()).then_some(Self { name, columns, rows })
    }
}
