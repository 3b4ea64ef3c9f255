//! Lowering: from the typed tree to IR, by the plainest translation.
//!
//! Each local is a slot that is loaded and stored; the pass `ssa` turns those into values. Each
//! run-time check is an instruction of its own. Nothing is optimized, so that the passes can be
//! watched doing it.

mod calls;
mod declarations;
mod expressions;
mod input;
mod memory;
mod statements;

use loupec_ir::{
    Block, Builder, Edge, Flags, Global, GlobalId, Location, Module, Opcode, Terminator, Texts,
    Type, Value,
};
use rustc_hash::FxHashMap;

use crate::Options;
use crate::span::{LineIndex, Span};
use crate::typed::{Function, Program, Storage, VariableIndex};
use crate::types::Primitive;
use memory::View;
use statements::LoopExits;

pub(crate) fn lower(program: &Program<'_>, lines: &LineIndex, options: &Options) -> Module {
    let mut module = Module::default();
    let globals = add_globals(program, &mut module);
    module.declarations = declarations::declarations(program, lines).into();
    for function in &program.functions {
        let mut lowered = loupec_ir::Function::new(function.name, function.result.ir());
        (lowered.is_static, lowered.location) = (function.is_static, lines.location(function.span));
        let entry = lowered.entry();
        let mut lowering = Lowering {
            program,
            globals: &globals,
            lines,
            texts: &mut module.texts,
            builder: Builder::new(&mut lowered, entry),
            liberties: options.liberties,
            has_checks: !options.is_snippet,
            views: FxHashMap::default(),
            allocations: Vec::new(),
            loops: Vec::new(),
        };
        lowering.function(function);
        lowered.normalize();
        module.functions.push(lowered);
    }
    module
}

/// Gives memory to the globals, and then to the `static` locals, which may need a new name.
fn add_globals(program: &Program<'_>, module: &mut Module) -> FxHashMap<VariableIndex, GlobalId> {
    let mut uses: FxHashMap<_, u32> =
        program.functions.iter().map(|function| (function.name, 1)).collect();
    let mut globals = FxHashMap::default();
    for storage in [Storage::Global, Storage::Static] {
        for (index, variable) in program.variables.iter().enumerate() {
            if variable.storage != storage || variable.is_known && !variable.is_accessed {
                continue;
            }
            let earlier = uses.entry(variable.name).or_default();
            let name = if *earlier == 0 {
                variable.name.into()
            } else {
                format!("{}.{earlier}", variable.name)
            };
            *earlier += 1;
            let mut global = Global::new(
                name,
                variable.element.scalar(),
                variable.fixed_extents().unwrap_or_default(),
            );
            global.is_constant = variable.is_const;
            global.initial = variable
                .initial
                .iter()
                .map(|&(position, value)| (position, value.bits()))
                .collect();
            globals.insert(index, module.globals.push(global));
        }
    }
    globals
}

/// The translation of one function.
struct Lowering<'l> {
    program: &'l Program<'l>,
    globals: &'l FxHashMap<VariableIndex, GlobalId>,
    lines: &'l LineIndex,
    texts: &'l mut Texts,
    builder: Builder<'l>,
    /// The floating-point liberties of the current block.
    liberties: Flags,
    /// A snippet is never run, so it has no bounds to break.
    has_checks: bool,
    views: FxHashMap<VariableIndex, View>,
    /// The arrays with run-time extents that are in scope, the oldest first.
    allocations: Vec<Value>,
    /// The loops around the current statement, the innermost last.
    loops: Vec<LoopExits>,
}

impl Lowering<'_> {
    fn function(&mut self, function: &Function<'_>) {
        let is_ignored = self.receive_parameters(function);
        self.statement(&function.body);
        self.at(function.closing_brace);
        let result = (function.result != Primitive::Void).then(|| self.zero(function.result));
        if result.is_some() && self.has_checks && function.name != "main" {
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

    fn zero(&mut self, ty: Primitive) -> Value {
        self.builder.integer(ty.ir(), 0)
    }

    fn index(&mut self, value: u64) -> Value {
        self.builder.integer(Type::I64, value as i64)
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
}

/// The edge to a block that has no parameters.
fn edge(target: Block) -> Edge {
    Edge::new(target, &[])
}
