//! Instruction selection by *maximal munch*: from the IR to x86-64, over virtual registers.
//!
//! A *tile* is a few machine instructions that cover a small tree of the IR, as
//! `vaddpd %sum, %x, [%a + %i*8 + 32]` covers an `fadd`, a `load` and an `add`. The selector goes
//! backward, so it meets the root of each tree first and gives it the largest tile that fits. The
//! tile asks for the registers of its leaves, and only an instruction whose register someone has
//! asked for gets a tile of its own.
//!
//! See Appel, "Modern Compiler Implementation" (1998), section 9.1.

mod conditions;
mod control;
mod conversions;
mod emit;
mod floats;
mod integers;
mod memory;
mod permutations;
mod scattered;
mod shuffles;
mod sums;
mod values;
mod vectors;

use cranelift_entity::SecondaryMap;
use loupec_ir::{Block, Function, FunctionId, Opcode, Scalar, Shape, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::mir::{Address, Code, Instruction, Label, Operand};
use super::registers::{PHYSICAL_COUNT, Register};
use crate::origin::Origin;
use crate::plan::Plan;
use crate::runtime::GlobalLayout;

/// A value as operands, the first lanes first: one for a scalar, and for a vector one for every
/// 256 bits. An immediate stands for that number in each lane.
type Parts = SmallVec<[Operand; 4]>;

/// What ties a function to the rest of the program.
#[derive(Clone, Copy)]
pub(crate) struct Linkage<'a> {
    pub id: FunctionId,
    pub globals: &'a GlobalLayout,
    /// Whether loops look at the deadline.
    pub polls: bool,
}

pub(super) fn select(function: &Function, linkage: Linkage) -> Code {
    let mut selector = Selector {
        function,
        linkage,
        plan: Plan::of(function),
        code: Code::new(),
        labels: function.block_table(),
        preheaders: function.block_table(),
        homes: function.defining_blocks(),
        epochs: function.value_table(),
        mask_lanes: function.value_table(),
        slots: FxHashMap::default(),
        requests: function.value_table(),
        aliases: SecondaryMap::new(),
        hoisted: FxHashMap::default(),
        block: function.entry(),
        origin: None,
        epoch: 0,
        is_in_address: false,
        tile: Vec::new(),
    };
    selector.survey();
    selector.add_blocks();
    selector.place_slots();
    function.layout.iter().rev().for_each(|&block| selector.cover(block));
    selector.finish()
}

struct Selector<'a> {
    function: &'a Function,
    linkage: Linkage<'a>,
    plan: Plan,
    code: Code,
    labels: SecondaryMap<Block, Option<Label>>,
    /// For a loop's header, the only block that jumps there from outside.
    preheaders: SecondaryMap<Block, Option<Label>>,
    homes: SecondaryMap<Value, Option<Block>>,
    /// Two instructions have one *epoch* if no paths join and nothing is stored between them. One
    /// also ends with a loop, since a load that left it would keep the old counter alive.
    epochs: SecondaryMap<Value, u32>,
    /// For a vector of `bool`, the type of the lanes that hold it as all ones or all zeros.
    mask_lanes: SecondaryMap<Value, Option<Scalar>>,
    slots: FxHashMap<Value, Address>,
    /// The registers in which later tiles expect each value.
    requests: SecondaryMap<Value, SmallVec<[Register; 2]>>,
    /// For such a register, the one in which the value's own tile has left it.
    aliases: SecondaryMap<Register, Option<Register>>,
    /// The constants that each preheader makes for its loop.
    hoisted: FxHashMap<(Label, Operand, u32), Register>,
    /// Where the root of the current tile is.
    block: Block,
    origin: Option<Origin>,
    epoch: u32,
    /// Whether the tile is asking for the parts of an address.
    is_in_address: bool,
    tile: Vec<Instruction>,
}

impl Selector<'_> {
    /// Finds what can only be known by going forward.
    fn survey(&mut self) {
        let (function, mut unused_epochs) = (self.function, 1..);
        let mut new_epoch = || unused_epochs.next().expect("there are enough");
        // The layout has a block after its only predecessor.
        let mut last_epochs = function.block_table();
        for &block in &function.layout {
            let mut epoch = match *self.plan.graph.predecessors(block) {
                [only] if self.plan.loops[only] == self.plan.loops[block] => last_epochs[only],
                _ => new_epoch(),
            };
            for &value in &function[block].instructions {
                (self.epochs[value], self.mask_lanes[value]) = (epoch, self.natural_lanes(value));
                let writes =
                    |opcode: Opcode| opcode.is_store() || matches!(opcode, Opcode::Zero(_));
                if function.opcode(value).is_some_and(writes) {
                    epoch = new_epoch();
                }
            }
            last_epochs[block] = epoch;
        }
    }

    /// Selects the instructions of one block. They are gathered last first.
    fn cover(&mut self, block: Block) {
        let (data, mut backward) = (&self.function[block], Vec::new());
        (self.block, self.origin) = (block, Some(Origin::Terminator(block)));
        let last = data.instructions.last().filter(|&&last| !self.has_effect(last));
        self.epoch = last.map_or(0, |&last| self.epochs[last]);
        self.terminator(&data.terminator);
        backward.extend(self.tile.drain(..).rev());
        for &value in data.instructions.iter().rev() {
            if self.has_effect(value) || !self.requests[value].is_empty() {
                (self.origin, self.epoch) = (Some(Origin::Instruction(value)), self.epochs[value]);
                let parts = self.instruction(value);
                self.define(value, &parts);
                backward.extend(self.tile.drain(..).rev());
            }
        }
        self.origin = None;
        self.start_block();
        backward.extend(self.tile.drain(..).rev());
        backward.reverse();
        let label = self.label(block);
        self.code.blocks[label].instructions = backward;
    }

    fn has_effect(&self, value: Value) -> bool {
        self.function.opcode(value).is_some_and(Opcode::has_effect)
    }

    /// The tile whose root is `value`.
    fn instruction(&mut self, value: Value) -> Parts {
        let (opcode, operands) = self.function.operation(value).expect("it is in a block");
        match opcode.shape() {
            Shape::Memory => self.memory(value, opcode, operands),
            Shape::Check => {
                self.check(value, opcode, operands);
                Parts::new()
            }
            Shape::Shuffle if opcode == Opcode::Shuffle => self.permutation(value, operands),
            Shape::Shuffle if (Opcode::Any..=Opcode::AbsoluteDifferences).contains(&opcode) => {
                self.add_up(opcode, operands)
            }
            Shape::Shuffle => self.shuffle(value, opcode, operands),
            Shape::Select => self.choose(value, operands),
            Shape::Convert => {
                let (from, to) = (self.held_type(operands[0]), self.function.type_of(value));
                let parts = self.parts(operands[0]);
                match self.is_mask(operands[0]) {
                    true => self.mask_to_ones(&parts, from, to.scalar),
                    false => self.convert(opcode, &parts, from, to.scalar),
                }
            }
            _ => {
                // Masks are brought to one width. Any other operands have one type as it is.
                let ty =
                    self.held_type(if self.is_mask(operands[0]) { value } else { operands[0] });
                let inputs: SmallVec<[Parts; 3]> =
                    operands.iter().map(|&operand| self.parts_as(operand, ty)).collect();
                self.lanewise(opcode, ty, &inputs)
            }
        }
    }

    /// Puts the hoisted constants in place, and numbers the registers as they come.
    fn finish(mut self) -> Code {
        let mut hoisted = Vec::from_iter(std::mem::take(&mut self.hoisted));
        hoisted.sort_by_key(|&(_, register)| register);
        for ((preheader, constant, bits), register) in hoisted {
            let instructions = &mut self.code.blocks[preheader].instructions;
            instructions.insert(instructions.len() - 1, Self::copying(register, constant, bits));
        }

        let old = std::mem::replace(&mut self.code.registers, Code::new().registers);
        let mut numbers = SecondaryMap::<Register, Option<Register>>::new();
        let mut renumbered = |mut register: Register| {
            if register.as_u32() < PHYSICAL_COUNT {
                return register;
            }
            while let Some(alias) = self.aliases[register] {
                register = alias;
            }
            *numbers[register].get_or_insert_with(|| self.code.registers.push(old[register]))
        };
        for block in self.code.blocks.values_mut() {
            block.parameters.iter_mut().for_each(|register| *register = renumbered(*register));
            for instruction in &mut block.instructions {
                instruction.replace_registers(|register, _| renumbered(register).into());
            }
        }
        self.code
    }
}
