//! Lowering: from the typed tree to IR, by the plainest translation.
//!
//! Each local is a slot that is loaded and stored; the pass `ssa` turns those into values. Each
//! run-time check is an instruction of its own. Nothing is optimized, so that the passes can be
//! watched doing it.
//!
//! The IR has no structs, and its pointers are bare addresses. A `struct` becomes its
//! [leaves](crate::types::Leaf), and a pointer of C becomes a [`View`].

mod calls;
mod declarations;
mod expressions;
mod globals;
mod graph;
mod heap;
mod input;
mod places;
mod pointers;
mod scopes;
mod statements;
mod variables;

use loupec_ir::{
    Block, Builder, Constant, Edge, Flags, GlobalId, Location, Module, Opcode, Scalar, Terminator,
    Texts, Type, Value,
};
use rustc_hash::FxHashMap;

use crate::Options;
use crate::span::{LineIndex, Span};
use crate::typed::{Function, FunctionIndex, LabelIndex, Program, ScopeIndex, VariableIndex};
use crate::types::{ExtentIndex, Primitive};
use pointers::View;
use statements::Exit;
use variables::Home;

pub(crate) fn lower(program: &Program<'_>, lines: &LineIndex, options: &Options) -> Module {
    let mut module = Module::default();
    let globals = globals::add(program, &mut module);
    module.declarations = declarations::declarations(program, lines).into();
    let mut keyed = FxHashMap::<_, Vec<_>>::default();
    for &variable in program.lifetimes.keyed.keys() {
        let function = program.scopes[program.variables[variable].scope].function;
        keyed.entry(function).or_default().push(variable);
    }
    for (index, function) in program.functions.iter().enumerate() {
        let result = function.result.primitive().unwrap_or(Primitive::Void);
        let mut lowered = loupec_ir::Function::new(function.name, result.ir());
        (lowered.is_static, lowered.location) = (function.is_static, lines.location(function.span));
        let entry = lowered.entry();
        let mut lowering = Lowering {
            program,
            globals: &globals,
            keyed: &keyed,
            lines,
            texts: &mut module.texts,
            function: index,
            builder: Builder::new(&mut lowered, entry),
            liberties: options.liberties,
            has_checks: !options.is_snippet,
            homes: FxHashMap::default(),
            extents: FxHashMap::default(),
            scope: function.scope,
            allocations: FxHashMap::default(),
            locks: FxHashMap::default(),
            epoch: 0,
            labels: FxHashMap::default(),
            breaks: Vec::new(),
            continues: Vec::new(),
        };
        lowering.function(function, result);
        lowered.normalize();
        if function.has_labels {
            graph::bypass_empty_blocks(&mut lowered);
            if !options.keeps_irreducible {
                graph::make_reducible(&mut lowered);
            }
        }
        module.functions.push(lowered);
    }
    module
}

/// The translation of one function.
struct Lowering<'l> {
    program: &'l Program<'l>,
    /// A global for each leaf of a variable.
    globals: &'l FxHashMap<VariableIndex, Vec<GlobalId>>,
    /// The pointers that may dangle, of each function and of none.
    keyed: &'l FxHashMap<Option<FunctionIndex>, Vec<VariableIndex>>,
    lines: &'l LineIndex,
    texts: &'l mut Texts,
    function: FunctionIndex,
    builder: Builder<'l>,
    /// The floating-point liberties of the current block.
    liberties: Flags,
    /// A snippet is never run, so it has no bounds to break.
    has_checks: bool,
    homes: FxHashMap<VariableIndex, Home>,
    /// The run-time extents that have been computed.
    extents: FxHashMap<ExtentIndex, Value>,
    scope: ScopeIndex,
    /// The array with run-time extents that a scope begins with.
    allocations: FxHashMap<ScopeIndex, Value>,
    /// For a scope that has a lock, the slot that holds that.
    locks: FxHashMap<ScopeIndex, Value>,
    /// How many places so far may free memory that a pointer leads to.
    epoch: usize,
    labels: FxHashMap<LabelIndex, Block>,
    /// Where `break` and `continue` lead, the innermost last.
    breaks: Vec<Exit>,
    continues: Vec<Exit>,
}

impl Lowering<'_> {
    fn function(&mut self, function: &Function<'_>, result: Primitive) {
        let is_ignored = self.receive_parameters(function);
        self.statement(&function.body);
        self.at(function.closing_brace);
        let result = (result != Primitive::Void).then(|| self.zero(result.scalar()));
        if !function.result.is_void() && self.has_checks && function.name != "main" {
            let name = self.text(function.name.as_bytes());
            self.builder.effect(Opcode::CheckReturn, &[is_ignored, name]);
        }
        self.builder.terminate(Terminator::Return(result));
    }

    /// Gives the instructions that follow this place in the source.
    fn at(&mut self, span: Span) {
        self.builder.location =
            if span.is_implied() { Location::UNKNOWN } else { self.lines.location(span) };
    }

    fn text(&mut self, bytes: &[u8]) -> Value {
        self.builder.function.text(self.texts.intern(bytes))
    }

    /// 0, `false` or `null`.
    fn zero(&mut self, scalar: Scalar) -> Value {
        self.builder.function.constant(Constant::zero(scalar.into()))
    }

    fn index(&mut self, value: u64) -> Value {
        self.builder.integer(Type::I64, value as i64)
    }

    /// Arithmetic on subscripts that nobody wrote, and so nobody needs to see if its result is evident.
    fn arithmetic(&mut self, opcode: Opcode, left: Value, right: Value) -> Value {
        let known = [left, right].map(|value| self.builder.function.as_integer(value));
        match (opcode, known) {
            (Opcode::Add, [Some(left), Some(right)]) => self.index(left.wrapping_add(right) as u64),
            (Opcode::Multiply, [Some(left), Some(right)]) => {
                self.index(left.wrapping_mul(right) as u64)
            }
            (Opcode::Add, [Some(0), _]) | (Opcode::Multiply, [Some(1), _]) => right,
            (Opcode::Add | Opcode::Subtract, [_, Some(0)]) => left,
            (Opcode::Multiply, [Some(0), _] | [_, Some(1)]) => left,
            _ => self.builder.binary(opcode, left, right),
        }
    }

    fn product(&mut self, first: Value, others: &[Value]) -> Value {
        others
            .iter()
            .fold(first, |product, &other| self.arithmetic(Opcode::Multiply, product, other))
    }

    fn new_blocks<const N: usize>(&mut self, names: [&str; N]) -> [Block; N] {
        names.map(|name| self.builder.function.add_block(name))
    }

    /// Jumps to `target`, and goes on in `next`.
    fn jump_then(&mut self, target: Block, next: Block) {
        self.builder.jump(target, &[]);
        self.builder.block = next;
    }

    /// Ends the block. Any code that follows goes to a block that nothing leads to.
    fn leave(&mut self, terminator: Terminator) {
        self.builder.terminate(terminator);
        [self.builder.block] = self.new_blocks(["dead"]);
    }

    /// Emits `if (condition) body`, with blocks of these names for the body and for what follows.
    fn when(&mut self, condition: Value, names: [&str; 2], body: impl FnOnce(&mut Self)) {
        let [then, end] = self.new_blocks(names);
        self.builder.branch(condition, edge(then), edge(end));
        self.builder.block = then;
        body(self);
        self.jump_then(end, end);
    }

    /// Emits a loop whose body gets each index below `count`. Returns its header.
    fn count_up_to(&mut self, count: Value, body: impl FnOnce(&mut Self, Value)) -> Block {
        let [head, inside, after] = self.new_blocks(["each.head", "each.body", "each.exit"]);
        let zero = self.index(0);
        self.builder.jump(head, &[zero]);
        self.builder.block = head;
        self.builder.function[head].location = self.builder.location;
        let index = self.builder.function.add_parameter(head, Type::I64, Some("index"));
        let goes_on = self.builder.compare(Opcode::SignedLess, index, count);
        self.builder.branch(goes_on, edge(inside), edge(after));
        self.builder.block = inside;
        body(self, index);
        let next = self.builder.binary_with(Opcode::Add, index, 1);
        self.builder.jump(head, &[next]);
        self.builder.block = after;
        head
    }
}

/// The edge to a block that has no parameters.
fn edge(target: Block) -> Edge {
    Edge::new(target, &[])
}
