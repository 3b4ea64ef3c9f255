//! The IR after every pass. Most lines and functions stay the same from one pass to the next, so
//! each is stored once and referred to by its number.

use std::iter::successors;

use loupec_ir::{
    Block, ControlFlowGraph, Definition, DominatorTree, Function, Location, Module, Opcode,
    Printer, Type, Value,
};
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::edits;
use crate::selection::Selection;

/// Text, the line and the column of the source that it stands for, and the name and the operation of
/// the value that it computes. Passes reuse names, so the page knows a value by all of these.
#[derive(Clone, PartialEq, Eq, Hash, Serialize)]
pub(super) struct Line(String, u32, u32, Option<[String; 2]>);

impl Line {
    pub fn new(
        module: &Module,
        function: &Function,
        text: String,
        location: Location,
        value: Option<Value>,
    ) -> Self {
        let value = value.filter(|&value| function.type_of(value) != Type::VOID);
        let named = |value: Value| {
            [format!("%{}", function[value].name()), operation(module, function, value)]
        };
        Self(text, location.line, location.column, value.map(named))
    }
}

/// An instruction's mnemonic and, if it is an access, its array: `load/b`.
fn operation(module: &Module, function: &Function, value: Value) -> String {
    let mnemonic = function.opcode(value).map_or("", Opcode::mnemonic);
    let bases = successors(Some(value), |&value| Some(function.access(value)?.base()));
    let Some(array) = bases.skip(1).last() else { return mnemonic.into() };
    match function[array].definition {
        Definition::Global(id) => format!("{mnemonic}/{}", module.globals[id].name),
        _ => format!("{mnemonic}/{}", function[array].name()),
    }
}

/// One version of a function, or of the globals.
#[derive(Default, Serialize)]
pub(super) struct Body {
    name: String,
    origin: String,
    lines: Vec<usize>,
    blocks: Vec<BlockSummary>,
}

#[derive(Serialize)]
struct BlockSummary {
    /// The range of the body's lines.
    lines: [usize; 2],
    successors: Vec<usize>,
    dominator: Option<usize>,
}

/// What one pass did to one function: either version may be absent.
#[derive(Serialize)]
pub(super) struct Change {
    before: Option<usize>,
    after: Option<usize>,
    /// Runs of lines that are kept, removed and added.
    edits: Vec<[usize; 3]>,
}

#[derive(Serialize)]
pub(super) struct History<'a> {
    #[serde(skip)]
    selection: Selection<'a>,
    lines: Vec<Line>,
    bodies: Vec<Body>,
    #[serde(skip)]
    line_numbers: FxHashMap<Line, usize>,
    /// The bodies of the latest stage.
    #[serde(skip)]
    latest: Vec<usize>,
}

impl<'a> History<'a> {
    pub fn new(selection: Selection<'a>) -> Self {
        Self {
            selection,
            lines: Vec::new(),
            bodies: Vec::new(),
            line_numbers: FxHashMap::default(),
            latest: Vec::new(),
        }
    }

    /// Adds a stage, and returns each function's part in it and whether any has changed.
    pub fn record(&mut self, module: &Module) -> (Vec<Change>, bool) {
        let mut earlier: FxHashMap<_, _> =
            self.latest.iter().map(|&body| (self.bodies[body].name.clone(), body)).collect();
        let mut bodies = Vec::from_iter(self.globals(module));
        bodies.extend(
            self.selection.functions(module).map(|function| self.function(module, function)),
        );
        let mut changes = Vec::new();
        for body in bodies {
            let before = earlier.remove(&body.name);
            let after = before
                .filter(|&before| self.bodies[before].lines == body.lines)
                .unwrap_or_else(|| {
                    self.bodies.push(body);
                    self.bodies.len() - 1
                });
            changes.push(self.change(before, Some(after)));
        }
        let deleted =
            self.latest.iter().filter(|&&body| earlier.contains_key(&self.bodies[body].name));
        changes.extend(deleted.map(|&body| self.change(Some(body), None)));
        self.latest = changes.iter().filter_map(|change| change.after).collect();
        let has_changed = changes.iter().any(|change| change.before != change.after);
        (changes, has_changed)
    }

    /// The stage of a pass that has done nothing.
    pub fn repeat(&self) -> Vec<Change> {
        self.latest.iter().map(|&body| self.change(Some(body), Some(body))).collect()
    }

    fn globals(&mut self, module: &Module) -> Option<Body> {
        let text: String = module.globals.values().map(|global| format!("{global}\n")).collect();
        let lines: Vec<_> =
            text.lines().map(|line| self.number(Line(line.into(), 0, 0, None))).collect();
        (!lines.is_empty()).then(|| Body { lines, ..Body::default() })
    }

    fn function(&mut self, module: &Module, function: &Function) -> Body {
        let printed = Printer::new(module).without_locations().lines(function);
        let dominators = DominatorTree::new(function, &ControlFlowGraph::new(function));
        let positions: FxHashMap<Block, usize> = function.layout.iter().copied().zip(0..).collect();
        let (mut blocks, mut end) = (Vec::new(), 0);
        for lines in printed.chunk_by(|first, second| first.block == second.block) {
            end += lines.len();
            blocks.extend(lines[0].block.map(|block| BlockSummary {
                lines: [end - lines.len(), end],
                successors:
                    function[block].terminator.successors().map(|next| positions[&next]).collect(),
                dominator: dominators.parent(block).map(|parent| positions[&parent]),
            }));
        }
        let lines = printed.into_iter().map(|line| {
            self.number(Line::new(module, function, line.text, line.location, line.value))
        });
        Body {
            name: function.name.clone(),
            origin: function.source_name().into(),
            lines: lines.collect(),
            blocks,
        }
    }

    fn number(&mut self, line: Line) -> usize {
        *self.line_numbers.entry(line).or_insert_with_key(|line| {
            self.lines.push(line.clone());
            self.lines.len() - 1
        })
    }

    fn change(&self, before: Option<usize>, after: Option<usize>) -> Change {
        let texts = |body: Option<usize>| {
            let lines = body.iter().flat_map(|&body| &self.bodies[body].lines);
            lines.map(|&line| self.lines[line].0.as_str()).collect::<Vec<_>>()
        };
        let edits = match after {
            Some(body) if before == after => vec![[self.bodies[body].lines.len(), 0, 0]],
            _ => edits::between([texts(before), texts(after)]),
        };
        Change { before, after, edits }
    }
}
