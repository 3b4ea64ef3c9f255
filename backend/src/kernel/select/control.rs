//! Blocks and their edges, the way in and out of the function, and run-time checks.

use loupec_ir::{Block, Edge, LoopMark, Opcode, Scalar, Terminator, Type, Value};

use super::Selector;
use super::values::{contents, part_type};
use crate::kernel::mir::{self, Address, External, Instruction, Label, Operand, WORD_BYTES};
use crate::kernel::operations::{Condition, Operation};
use crate::kernel::registers::Class;
use crate::site::{Poll, Site};

/// How often a loop is guessed to go round. One that is only a fallback hardly does.
const TRIPS: u64 = 10;
const FALLBACK_TRIPS: u64 = 2;

/// Beyond this, the sums of frequencies could overflow.
const HIGHEST_FREQUENCY: u64 = 1_000_000_000;

impl Selector<'_> {
    /// Makes an empty block for each of the IR's, followed by one for each edge that needs it.
    pub(super) fn add_blocks(&mut self) {
        let function = self.function;
        let mut entries = function.block_table::<Vec<Label>>();
        for &block in &function.layout {
            let frequency = self.frequency(block);
            let (source, is_loop_header) = (Some(block), self.plan.loops[block] == Some(block));
            let header = self.plan.loops[block];
            let is_innermost = header.is_some_and(|header| !self.plan.has_inner_loop[header]);
            let is_fallback =
                header.is_some_and(|header| function[header].mark == LoopMark::Fallback);
            let new = mir::Block {
                source,
                frequency,
                is_loop_header,
                is_innermost,
                is_fallback,
                ..Default::default()
            };
            let label = self.code.blocks.push(new);
            self.labels[block] = Some(label);
            for edge in function[block].terminator.edges() {
                let mut from = label;
                if self.is_split(block, edge) {
                    let (edge_to, frequency) =
                        (Some(edge.target), frequency.min(self.frequency(edge.target)));
                    let new = mir::Block { source, edge_to, frequency, ..Default::default() };
                    from = self.code.blocks.push(new);
                }
                entries[edge.target].extend(self.enters_loop(block, edge).then_some(from));
            }
        }
        for &block in &function.layout {
            if let [only] = entries[block][..] {
                self.preheaders[block] = Some(only);
            }
        }
    }

    pub(super) fn label(&self, block: Block) -> Label {
        self.labels[block].expect("every block has a label")
    }

    fn frequency(&self, block: Block) -> u64 {
        let trips = |header: Block| match self.function[header].mark {
            LoopMark::Fallback => FALLBACK_TRIPS,
            _ => TRIPS,
        };
        self.plan
            .around(block)
            .fold(1, |outer, header| (outer * trips(header)).min(HIGHEST_FREQUENCY))
    }

    /// Whether an edge of a branch has work to do, and so needs a block of its own.
    fn is_split(&self, from: Block, edge: &Edge) -> bool {
        let is_branch = matches!(self.function[from].terminator, Terminator::Branch { .. });
        is_branch && (!edge.arguments.is_empty() || self.enters_loop(from, edge))
    }

    fn enters_loop(&self, from: Block, Edge { target, .. }: &Edge) -> bool {
        let is_forward = self.plan.positions[from] < self.plan.positions[*target];
        is_forward && self.plan.loops[*target] == Some(*target)
    }

    /// What the current block does before its first instruction.
    pub(super) fn start_block(&mut self) {
        let (function, block) = (self.function, self.block);
        if block == function.entry() {
            self.receive_arguments();
            return self.clear_slots();
        }
        let label = self.label(block);
        for &parameter in &function[block].parameters {
            let registers = self.request(parameter).to_vec();
            self.code.blocks[label].parameters.extend(registers);
        }
        if self.linkage.polls && self.code.blocks[label].is_loop_header {
            let flag = self.in_register(Operand::External(External::Deadline), Type::POINTER);
            let flag = self.in_register(Operand::Memory(Address::new(flag, 0)), Type::BOOL).into();
            self.perform(Operation::Test, Type::I32, &[flag, flag]);
            let place = Poll::new(function, block).0;
            self.fail(Some(Condition::NotEqual), External::TimeIsUp, place, &[]);
        }
    }

    /// Copies the arguments out of the registers of the calling convention, then off the stack.
    fn receive_arguments(&mut self) {
        let mut free = [Class::General, Class::Vector].map(|class| class.arguments().into_iter());
        let mut on_stack = Vec::new();
        for &parameter in self.function.parameters() {
            let ty = self.function.type_of(parameter);
            match free[contents(ty).class as usize].next() {
                None => on_stack.push(parameter),
                Some(_) if self.requests[parameter].is_empty() => {}
                Some(passed) if ty == Type::BOOL => {
                    let own = self.requests[parameter][0].into();
                    self.emit(Operation::MovzxByte, 32, &[own, passed.into()]);
                }
                Some(passed) => self.assign(self.requests[parameter][0], passed.into(), ty),
            }
        }
        if !on_stack.is_empty() {
            let first_word = Operand::Memory(self.code.frame.first_word());
            let stack = Address::new(self.in_register(first_word, Type::POINTER), 0);
            for (position, parameter) in (0..).zip(on_stack) {
                self.define(parameter, &[Operand::Memory(stack.plus(position * WORD_BYTES))]);
            }
        }
    }

    pub(super) fn terminator(&mut self, terminator: &Terminator) {
        match terminator {
            Terminator::Jump(edge) => self.jump(edge),
            Terminator::Branch { condition, edges, .. } => {
                let mut last = self.label(self.block);
                let [if_true, if_false] = edges.each_ref().map(|edge| {
                    if !self.is_split(self.block, edge) {
                        return self.label(edge.target);
                    }
                    last = Label::from_u32(last.as_u32() + 1);
                    self.jump(edge);
                    self.code.blocks[last].instructions = std::mem::take(&mut self.tile);
                    last
                });
                let condition = Operand::Condition(self.flags(*condition));
                self.emit(Operation::J, 32, &[Operand::Label(if_true), condition]);
                self.emit(Operation::Jmp, 32, &[Operand::Label(if_false)]);
            }
            Terminator::Return(None) => self.emit(Operation::Ret, 32, &[]),
            &Terminator::Return(Some(value)) => {
                let (ty, operand) = (self.function.type_of(value), self.operand(value));
                let result = contents(ty).class.result();
                self.assign(result, operand, ty);
                self.emit(Operation::Ret, 32, &[result.into()]);
            }
            _ => self.fail(None, External::Unreachable, self.linkage.id.as_u32().into(), &[]),
        }
    }

    fn jump(&mut self, edge: &Edge) {
        let mut operands = vec![Operand::Label(self.label(edge.target))];
        for (&argument, &parameter) in
            edge.arguments.iter().zip(&self.function[edge.target].parameters)
        {
            let ty = self.held_type(parameter);
            for part in self.parts_as(argument, ty) {
                operands.push(match part {
                    Operand::Immediate(_) => self.as_source(part, ty),
                    _ => self.in_register(part, part_type(ty)).into(),
                });
            }
        }
        self.tile.push(Instruction {
            origin: self.origin,
            ..Instruction::new(Operation::Jmp, 32, &operands)
        });
    }

    /// A comparison, and a branch that is never taken.
    pub(super) fn check(&mut self, value: Value, opcode: Opcode, operands: &[Value]) {
        // The helper finds the constants in the IR, and has no use for a condition.
        let function = self.function;
        let integers = operands.iter().filter(|&&x| function.type_of(x).scalar.is_integer());
        let in_place = |&operand: &Value| match function.as_integer(operand) {
            Some(known) => Operand::Immediate(known),
            None => self.request(operand)[0].into(),
        };
        let integers: Vec<_> = integers.map(in_place).collect();
        let shown: Vec<_> = integers.iter().copied().filter(|it| it.register().is_some()).collect();
        let site = Site::new(self.linkage.id, value).0;
        let mut fail_if = |comparison, scalar, x, y| {
            let condition = self.compare(comparison, scalar, x, y);
            self.fail(Some(condition), External::CheckFailed, site, &shown);
        };
        let (zero, allows_end) = (Operand::Immediate(0), opcode == Opcode::CheckAddress);
        match (opcode, &integers[..]) {
            // One unsigned comparison tests both ends, since a negative index looks huge.
            (_, &[index, Operand::Immediate(0), high]) => {
                let beyond = if allows_end {
                    Opcode::UnsignedGreater
                } else {
                    Opcode::UnsignedGreaterOrEqual
                };
                fail_if(beyond, Scalar::I64, index, high);
            }
            (_, &[index, low, high]) => {
                let beyond =
                    if allows_end { Opcode::SignedGreater } else { Opcode::SignedGreaterOrEqual };
                fail_if(Opcode::SignedLess, Scalar::I64, index, low);
                fail_if(beyond, Scalar::I64, index, high);
            }
            (Opcode::CheckDivisor, &[divisor, _]) => {
                fail_if(Opcode::Equal, function.type_of(operands[0]).scalar, divisor, zero)
            }
            (_, &[extent]) => fail_if(Opcode::SignedLess, Scalar::I64, extent, zero),
            _ => {
                let is_false = self.flags(operands[0]).negated();
                self.fail(Some(is_false), External::CheckFailed, site, &[]);
            }
        }
    }

    /// Calls `helper(word, shown)`, unless there is a condition and it does not hold.
    fn fail(
        &mut self,
        condition: Option<Condition>,
        helper: External,
        word: u64,
        shown: &[Operand],
    ) {
        let mut operands = vec![Operand::External(helper), Operand::Immediate(word as i64)];
        operands.extend(shown.iter().copied().chain(condition.map(Operand::Condition)));
        self.emit(Operation::Fail, 32, &operands);
    }
}
