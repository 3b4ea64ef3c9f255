//! Parallel moves.
//!
//! The parameters of a block all get their values at once, so `a, b = b, a` is a swap. Done one after
//! the other, a move must wait until nothing else needs what it overwrites. If every move waits for
//! another, they form cycles, and one value steps aside into the frame.

use crate::kernel::mir::{Contents, Frame, Instruction, Operand, VECTOR_BYTES};
use crate::kernel::operations::Operation;
use crate::kernel::registers::Class;

#[derive(Clone, Copy)]
pub(super) struct Move {
    pub to: Operand,
    pub from: Operand,
    pub contents: Contents,
}

pub(super) struct Mover {
    pub frame: Frame,
    /// The slots for a value that steps aside, and for a register that is borrowed.
    spare_slots: [Option<Operand>; 2],
}

impl Mover {
    pub fn new(frame: Frame) -> Self {
        Self { frame, spare_slots: [None; 2] }
    }

    /// Copies that do what `moves` would do all at once.
    pub fn sequence(&mut self, mut moves: Vec<Move>) -> Vec<Instruction> {
        let mut copies = Vec::new();
        moves.retain(|it| it.to != it.from);
        while !moves.is_empty() {
            let is_ready = |this: &Move| moves.iter().all(|other| other.from != this.to);
            let next = match moves.iter().position(is_ready) {
                Some(ready) => moves.remove(ready),
                None => {
                    let aside = Move { to: self.spare_slot(0), ..moves[0] };
                    moves[0].from = aside.to;
                    aside
                }
            };
            // An instruction may mention one register twice.
            moves.retain(|other| (other.to, other.from) != (next.to, next.from));
            self.copy(next, &mut copies);
        }
        copies
    }

    fn copy(&mut self, Move { to, from, contents }: Move, copies: &mut Vec<Instruction>) {
        let copy = |bits, to, from| Instruction::new(Operation::Copy, bits, &[to, from]);
        let is_small = matches!(from, Operand::Immediate(known) if i32::try_from(known).is_ok());
        if to.register().is_some() || from.register().is_some() || is_small {
            return copies.push(copy(contents.bits, to, from));
        }
        // No instruction moves from memory to memory, and no register need be free.
        let (borrowed, saved) = (contents.class.register(0).into(), self.spare_slot(1));
        let whole = if contents.class == Class::General { 64 } else { 8 * VECTOR_BYTES };
        copies.extend([
            copy(whole, saved, borrowed),
            copy(contents.bits, borrowed, from),
            copy(contents.bits, to, borrowed),
            copy(whole, borrowed, saved),
        ]);
    }

    fn spare_slot(&mut self, which: usize) -> Operand {
        *self.spare_slots[which]
            .get_or_insert_with(|| Operand::Memory(self.frame.reserve(VECTOR_BYTES)))
    }
}
