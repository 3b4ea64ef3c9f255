//! From our IR to Cranelift's.
//!
//! Cranelift only selects instructions and allocates registers here, so the shape of its input
//! decides the quality of the code. This file orders the blocks; the others each cover a family of
//! operations, and say which of Cranelift's patterns they aim for.

mod across;
mod calls;
mod checks;
mod conversions;
mod frame;
mod live_ranges;
mod memory;
mod scalar;
mod switches;
mod values;
mod vector;

use cranelift_codegen::ir::{self as clif, BlockArg, InstBuilder, Signature, SourceLoc};
use cranelift_entity::{EntitySet, SecondaryMap};
use cranelift_frontend::{FuncInstBuilder, FunctionBuilder, FunctionBuilderContext};
use loupec_ir::{Block, Edge, Function, FunctionId, Opcode, Shape, Terminator, Type, Value};
use rustc_hash::FxHashMap;

use self::frame::Home;
use self::live_ranges::SplitLoops;
use self::memory::Address;
use self::values::{Invariant, Parts, part_types};
use super::compile::Compiler;
use super::helpers::Helper;
use super::symbol::Symbol;
use crate::origin::Origin;
use crate::plan::Plan;

/// Fills the empty `code` with the function or task entry that `symbol` names.
pub(super) fn translate(compiler: &Compiler, symbol: Symbol, code: &mut clif::Function) {
    let (Symbol::Function(id) | Symbol::Task(id)) = symbol else {
        unreachable!("{symbol:?} is not compiled")
    };
    let function = &compiler.module.functions[id];
    code.params.ensure_base_srcloc(SourceLoc::new(0));
    let mut context = FunctionBuilderContext::new();
    let mut translator = Translator {
        compiler,
        id,
        function,
        is_hasty: compiler.is_hasty(symbol),
        plan: Plan::of(function),
        builder: FunctionBuilder::new(code, &mut context),
        block: function.entry(),
        blocks: function.block_table(),
        preheaders: function.block_table(),
        values: function.value_table(),
        invariants: FxHashMap::default(),
        split_loops: SplitLoops::default(),
        absorbed: EntitySet::new(),
        recent_globals: None,
        recent_load: None,
        delayed_loads: Vec::new(),
        homes: FxHashMap::default(),
        array_frame: None,
        operand_buffer: None,
        callees: FxHashMap::default(),
        data: FxHashMap::default(),
    };
    match symbol {
        Symbol::Task(_) => translator.task_entry(),
        _ => translator.body(),
    }
    translator.builder.seal_all_blocks();
    translator.builder.finalize(compiler.isa.frontend_config());
}

/// Cranelift carries a number along with each instruction.
impl Origin {
    fn encode(self) -> SourceLoc {
        SourceLoc::new(match self {
            Self::Instruction(value) => 2 * value.as_u32(),
            Self::Terminator(block) => 2 * block.as_u32() + 1,
        })
    }

    pub fn decode(source: SourceLoc) -> Option<Self> {
        (!source.is_default()).then(|| match source.bits() % 2 {
            0 => Self::Instruction(Value::from_u32(source.bits() / 2)),
            _ => Self::Terminator(Block::from_u32(source.bits() / 2)),
        })
    }
}

struct Translator<'a> {
    compiler: &'a Compiler<'a>,
    id: FunctionId,
    function: &'a Function,
    /// Whether the code is for the quick register allocator. At each block, that visits every value
    /// which a block further on uses, so a rare path must not be put off to the function's end.
    is_hasty: bool,
    plan: Plan,
    builder: FunctionBuilder<'a>,
    /// The block that is being translated.
    block: Block,
    blocks: SecondaryMap<Block, Option<clif::Block>>,
    /// For each loop, a block of our own through which it is entered.
    preheaders: SecondaryMap<Block, Option<clif::Block>>,
    values: SecondaryMap<Value, Parts>,
    /// The constants that have been put into the preheader of a loop.
    invariants: FxHashMap<(Block, Invariant), clif::Value>,
    split_loops: SplitLoops,
    /// The blocks whose comparisons have become part of a table of jumps.
    absorbed: EntitySet<Block>,
    /// Outside loops, the address of the globals if it was needed since the last call or join.
    recent_globals: Option<clif::Value>,
    /// The last scalar load in the block, and its address.
    recent_load: Option<(Value, Address)>,
    /// The loads that wait for their users.
    delayed_loads: Vec<Value>,
    homes: FxHashMap<Value, Home>,
    /// Where the function's part of the stack of arrays starts, if its return must free that.
    array_frame: Option<clif::Value>,
    /// Where operands are put for a helper.
    operand_buffer: Option<clif::StackSlot>,
    callees: FxHashMap<(Symbol, Signature), clif::FuncRef>,
    data: FxHashMap<Symbol, clif::GlobalValue>,
}

impl<'a> Translator<'a> {
    fn ins(&mut self) -> FuncInstBuilder<'_, 'a> {
        self.builder.ins()
    }

    fn body(&mut self) {
        let function = self.function;
        self.builder.func.signature = self.signature_of(function);
        for &block in &function.layout {
            self.blocks[block] = Some(self.block_like(block));
            if self.plan.loops[block] == Some(block) {
                self.preheaders[block] = Some(self.block_like(block));
            }
        }
        let mut inherited = function.block_table();
        if !self.is_hasty {
            self.split_loops = SplitLoops::of(function, &self.plan);
        }
        for &block in &function.layout {
            if self.absorbed.contains(block) {
                continue;
            }
            self.recent_globals = inherited[block];
            self.start_block(block);
            for &value in &function[block].instructions {
                self.builder.set_srcloc(Origin::Instruction(value).encode());
                self.instruction(value);
            }
            self.builder.set_srcloc(Origin::Terminator(block).encode());
            self.emit_delayed_loads();
            self.terminator(&function[block].terminator);
            for next in function[block].terminator.successors() {
                inherited[next] =
                    self.recent_globals.filter(|_| self.plan.graph.predecessors(next).len() == 1);
            }
        }
    }

    /// A new block with the parameters of `block`.
    fn block_like(&mut self, block: Block) -> clif::Block {
        let new = self.builder.create_block();
        for &parameter in &self.function[block].parameters {
            for ty in part_types(self.function.type_of(parameter)) {
                self.builder.append_block_param(new, ty);
            }
        }
        new
    }

    fn start_block(&mut self, block: Block) {
        let (function, start) = (self.function, self.blocks[block].expect("it was created"));
        (self.block, self.recent_load) = (block, None);
        self.builder.set_srcloc(Origin::Terminator(block).encode());
        if let Some(preheader) = self.preheaders[block] {
            self.builder.switch_to_block(preheader);
            let given = self.builder.block_params(preheader).to_vec();
            let passed = self.carried_into(block, &given);
            self.ins().jump(start, &passed);
        }
        self.builder.switch_to_block(start);
        let mut parts = self.builder.block_params(start).iter().copied();
        for &parameter in &function[block].parameters {
            let count = part_types(function.type_of(parameter)).len();
            self.values[parameter] = parts.by_ref().take(count).collect();
        }
        if block == function.entry() {
            self.builder.set_srcloc(SourceLoc::default());
            self.guard_recursion();
            self.open_frame();
        } else if self.preheaders[block].is_some() {
            self.poll_deadline();
        }
    }

    fn instruction(&mut self, value: Value) {
        let (opcode, operands) = self.function.operation(value).expect("it is in a block");
        let (ty, uses) = (self.function.type_of(value), self.plan.uses[value]);
        if uses == 0 && !opcode.has_effect() {
            return;
        }
        self.values[value] = match opcode.shape() {
            // Each test makes the comparison itself, to have the result in the processor's flags.
            Shape::Compare if self.plan.tests[value] == uses => return,
            Shape::Memory if opcode == Opcode::Load && uses == 1 => return self.delay_load(value),
            Shape::Memory => self.memory(value, opcode, operands),
            Shape::Check => return self.check(value, opcode, operands),
            Shape::Call | Shape::InputOutput => self.call(value, opcode, operands),
            Shape::Shuffle => self.shuffle(opcode, ty, operands),
            _ if ty.is_vector() => self.vector(value, opcode, operands),
            Shape::Convert if let Some(wide) = self.extending_load(opcode, ty, operands[0]) => {
                Parts::from_elem(wide, 1)
            }
            _ => Parts::from_elem(self.scalar(value, opcode, operands), 1),
        };
    }

    fn terminator(&mut self, terminator: &Terminator) {
        match terminator {
            Terminator::Jump(edge) => {
                let (target, arguments) = self.edge(edge);
                self.ins().jump(target, &arguments);
            }
            Terminator::Branch { .. } if self.switch() => {}
            Terminator::Branch { condition, edges, .. } => {
                // Cranelift places the second target next, and jumps to the first.
                let falls_if_true = self.appeal(&edges[0]) >= self.appeal(&edges[1]);
                let mut exits = Vec::new();
                let [(taken, taken_arguments), (next, next_arguments)] =
                    [falls_if_true, !falls_if_true].map(|position| {
                        self.branch_edge(&edges[usize::from(position)], &mut exits)
                    });
                let test = self.test(*condition, !falls_if_true);
                self.ins().brif(test, taken, &taken_arguments, next, &next_arguments);
                exits.into_iter().for_each(|exit| self.leave_loop(exit));
            }
            Terminator::Return(result) => {
                let results = self.passed(result.as_slice());
                self.close_frame();
                self.ins().return_(&results);
            }
            _ => {
                let function = self.word(self.id.as_u32().into());
                self.fail(Helper::Unreachable, &[function]);
            }
        }
    }

    /// How much the target of `edge` deserves to follow the current block.
    fn appeal(&self, edge: &Edge) -> usize {
        if self.goes_back(edge) {
            0
        } else if self.is_hasty {
            usize::MAX - self.plan.positions[edge.target]
        } else if self.function[edge.target].terminator == Terminator::Unreachable {
            1
        } else if !self.plan.stays_in_loop(self.block, edge.target) {
            2
        } else {
            3
        }
    }

    fn goes_back(&self, edge: &Edge) -> bool {
        self.plan.positions[edge.target] <= self.plan.positions[self.block]
    }

    fn edge(&mut self, edge: &Edge) -> (clif::Block, Vec<BlockArg>) {
        let preheader = self.preheaders[edge.target].filter(|_| !self.goes_back(edge));
        let target = preheader.or(self.blocks[edge.target]).expect("it was created");
        (target, self.passed(&edge.arguments).into_iter().map(BlockArg::from).collect())
    }

    fn type_of(&self, value: Value) -> Type {
        self.function.type_of(value)
    }
}
