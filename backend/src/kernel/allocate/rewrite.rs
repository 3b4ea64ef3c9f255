//! Putting the scan's decisions into the code.
//!
//! A spilled value is loaded before each instruction that reads it and stored after each that writes
//! it, unless the instruction can take it straight from memory. A spilled constant is *rematerialized*:
//! made again where it is needed.

use cranelift_entity::{PrimaryMap, SecondaryMap};

use super::Allocated;
use super::intervals::{IntervalId, Intervals};
use super::moves::{Move, Mover};
use crate::kernel::mir::{Code, Frame, Instruction, Label, Operand, VECTOR_BYTES, WORD_BYTES};
use crate::kernel::operations::{Operation, Role};
use crate::kernel::registers::{Class, RSP, Register};

struct Rewriter<'a> {
    code: &'a Code,
    intervals: &'a Intervals,
    /// Where each interval lives: in a register, in a slot, or as a constant.
    homes: SecondaryMap<IntervalId, Option<Operand>>,
    mover: Mover,
}

pub(super) fn rewrite(
    code: &Code,
    intervals: &Intervals,
) -> (PrimaryMap<Label, Vec<Allocated>>, Frame) {
    let (mut frame, mut homes) = (code.frame.clone(), SecondaryMap::new());
    for (id, interval) in intervals.all.iter().filter(|(_, it)| !it.members.is_empty()) {
        let bytes =
            if interval.contents.class == Class::General { WORD_BYTES } else { VECTOR_BYTES };
        let home = interval.register.map(Operand::Register).or(interval.contents.constant);
        homes[id] = Some(home.unwrap_or_else(|| Operand::Memory(frame.reserve(bytes))));
    }
    let mut rewriter = Rewriter { code, intervals, homes, mover: Mover::new(frame) };
    let (mut blocks, mut positions) = (PrimaryMap::new(), (0..).step_by(2));
    for block in code.blocks.values() {
        let mut allocated = Vec::with_capacity(block.instructions.len());
        for (instruction, reads) in block.instructions.iter().zip(&mut positions) {
            rewriter.instruction(instruction, reads, &mut allocated);
        }
        blocks.push(allocated);
    }
    (blocks, rewriter.mover.frame)
}

impl Rewriter<'_> {
    fn instruction(&mut self, selected: &Instruction, reads: u32, output: &mut Vec<Allocated>) {
        let (mut before, mut after) = (Vec::new(), Vec::new());
        for reference in
            selected.references().filter(|it| self.intervals.get(it.register).register.is_none())
        {
            let (home, place) = (
                self.home(reference.register),
                self.place(reference.register, reference.role, reads),
            );
            let contents = self.intervals.get(reference.register).contents;
            before.extend((reference.role != Role::Write).then_some(Move {
                to: place,
                from: home,
                contents,
            }));
            after.extend((reference.role != Role::Read).then_some(Move {
                to: home,
                from: place,
                contents,
            }));
        }
        let mut instruction = selected.clone();
        instruction.replace_registers(|register, role| self.place(register, role, reads));
        if let (Operation::Jmp, Some(target)) = (selected.operation, selected.target()) {
            let parameters = &self.code.blocks[target].parameters;
            for (&parameter, argument) in parameters.iter().zip(&mut instruction.operands[1..]) {
                let (to, contents) = (self.home(parameter), self.code.registers[parameter]);
                before.push(Move { to, from: std::mem::replace(argument, to), contents });
            }
        }
        let mut moves = |moves: Vec<Move>, output: &mut Vec<Allocated>| {
            for copy in self.mover.sequence(moves) {
                let instruction = Instruction { origin: selected.origin, ..copy };
                output.push(Allocated { instruction, is_selected: false });
            }
        };
        moves(before, output);
        output.push(Allocated { instruction, is_selected: true });
        moves(after, output);
    }

    fn home(&self, register: Register) -> Operand {
        self.homes[self.intervals.id_of(register)].expect("every interval has a home")
    }

    /// Where the instruction that reads at the position `reads` has a register. The role matters:
    /// it may read a spilled interval from memory, and write the same one to a piece.
    fn place(&self, register: Register, role: Role, reads: u32) -> Operand {
        if register == RSP {
            return RSP.into();
        }
        let position = reads + u32::from(role == Role::Write);
        let (all, pieces) = (&self.intervals.all, &self.intervals.get(register).pieces);
        let next = pieces.partition_point(|&piece| all[piece].lifetime.end() <= position);
        match pieces.get(next).map(|&piece| &all[piece]) {
            Some(piece) if piece.lifetime.covers(position) => {
                piece.register.expect("a piece has a register").into()
            }
            _ => self.home(register),
        }
    }
}
