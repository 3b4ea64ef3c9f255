//! From allocated blocks to one list of real instructions.
//!
//! This adds the prologue and the epilogue, turns each `Copy` into the move that fits its operands,
//! drops the jumps that lead nowhere new, and puts the code for failing checks at the end.

use super::allocate::Allocation;
use super::mir::Operand::{self, Immediate, Memory};
use super::mir::{Address, Code, Instruction, Label, VECTOR_BYTES, WORD_BYTES};
use super::operations::Operation::{self, *};
use super::registers::{Class, RAX, RDI, RSI, RSP, Register};
use crate::origin::Origin;

pub(super) enum Line {
    /// A label, and whether it starts an innermost loop.
    Label(Label, bool),
    Instruction(Instruction),
}

pub(super) struct Layout {
    pub lines: Vec<Line>,
    /// The most bytes of stack that a call takes.
    pub stack_bytes: u64,
}

struct Writer {
    lines: Vec<Line>,
    origin: Option<Origin>,
    /// The callee-saved registers that the code writes.
    saved: Vec<Register>,
    frame_bytes: u32,
    has_wide_vectors: bool,
}

pub(super) fn lay_out(code: &Code, allocation: &Allocation) -> Layout {
    let blocks: Vec<Vec<&Instruction>> = (allocation.blocks.values())
        .map(|block| block.iter().map(|it| &it.instruction).filter(|it| !is_idle(it)).collect())
        .collect();
    // A block that only jumps on is passed over. Every cycle has a header, so this ends.
    let onward = |label: Label| match blocks[label.as_u32() as usize][..] {
        [only] if label.as_u32() > 0 && !code.blocks[label].is_loop_header => only.target(),
        _ => None,
    };
    let destination =
        |label| std::iter::successors(Some(label), |&it| onward(it)).last().unwrap_or(label);
    let kept: Vec<_> = code.blocks.keys().filter(|&label| onward(label).is_none()).collect();

    let mut writer = Writer::new(blocks.iter().flatten().copied(), allocation.frame.bytes);
    writer.prologue();
    let mut failures = Vec::new();
    for (position, &label) in kept.iter().enumerate() {
        let (block, next) = (&code.blocks[label], kept.get(position + 1).copied());
        writer.lines.push(Line::Label(
            label,
            block.is_loop_header && block.is_innermost && !block.is_fallback,
        ));
        let mut instructions = blocks[label.as_u32() as usize].iter();
        while let Some(&instruction) = instructions.next() {
            writer.origin = instruction.origin;
            match (instruction.operation, &instruction.operands[..]) {
                (Copy, &[to, from]) => writer.copy(instruction.bits, to, from),
                (Ret, _) => writer.epilogue(),
                (Fail, operands) => {
                    let stub = Label::from_u32((code.blocks.len() + failures.len()) as u32);
                    failures.push((stub, instruction));
                    writer.jump(
                        stub,
                        operands.last().filter(|it| matches!(it, Operand::Condition(_))).copied(),
                    );
                }
                (J, &[Operand::Label(if_true), Operand::Condition(condition)]) => {
                    let if_false = instructions.next().and_then(|jump| jump.target());
                    let mut targets = [if_true, if_false.expect("a jump follows")].map(destination);
                    let mut condition = condition;
                    if Some(targets[0]) == next {
                        (targets, condition) = ([targets[1], targets[0]], condition.negated());
                    }
                    writer.jump(targets[0], Some(Operand::Condition(condition)));
                    if Some(targets[1]) != next {
                        writer.jump(targets[1], None);
                    }
                }
                (Jmp, &[Operand::Label(target), ..]) if Some(destination(target)) == next => {}
                (Jmp, &[Operand::Label(target), ..]) => writer.jump(destination(target), None),
                _ => writer.lines.push(Line::Instruction(instruction.clone())),
            }
        }
    }
    failures.into_iter().for_each(|(stub, failure)| writer.failure(stub, failure));
    let pushed = WORD_BYTES * (1 + writer.saved.len() as u32);
    Layout { lines: writer.lines, stack_bytes: (pushed + writer.frame_bytes + VECTOR_BYTES).into() }
}

/// Whether an instruction copies something to where it is already.
fn is_idle(instruction: &Instruction) -> bool {
    instruction.operation == Copy && instruction.operands[0] == instruction.operands[1]
}

impl Writer {
    fn new<'a>(
        instructions: impl Iterator<Item = &'a Instruction> + Clone,
        frame_bytes: u32,
    ) -> Self {
        let has_wide_vectors = instructions.clone().any(|instruction| instruction.bits > 128);
        let registers = instructions.flat_map(Instruction::references).map(|it| it.register);
        let mut saved: Vec<_> = registers.filter(|register| register.is_callee_saved()).collect();
        saved.sort();
        saved.dedup();
        Self { lines: Vec::new(), origin: None, saved, frame_bytes, has_wide_vectors }
    }

    fn add(&mut self, operation: Operation, bits: u32, operands: &[Operand]) {
        let instruction = Instruction::new(operation, bits, operands);
        self.lines.push(Line::Instruction(Instruction { origin: self.origin, ..instruction }));
    }

    fn jump(&mut self, target: Label, condition: Option<Operand>) {
        match condition {
            Some(condition) => self.add(J, 32, &[Operand::Label(target), condition]),
            None => self.add(Jmp, 32, &[Operand::Label(target)]),
        }
    }

    /// No flag may change here, since a copy can stand between a comparison and its use.
    fn copy(&mut self, bits: u32, to: Operand, from: Operand) {
        let is_vector =
            [to, from].iter().flat_map(|it| it.register()).any(|it| it.class() == Class::Vector);
        let (operation, bits) = match (to, from) {
            (Memory(_), _) if is_vector => (VmovupsStore, bits),
            _ if is_vector => (Vmovups, bits),
            (Operand::Register(_), Immediate(known)) if u32::try_from(known).is_ok() => {
                (MovImmediate, 32)
            }
            (_, Immediate(known)) if i32::try_from(known).is_ok() => (MovImmediate, 64),
            (_, Immediate(_) | Operand::External(_)) => (MovLong, 64),
            (Memory(_), _) => (MovStore, 64),
            _ => (Mov, 64),
        };
        self.add(operation, bits, &[to, from]);
    }

    /// The distance from the last saved register to the caller's arguments, past the return address.
    fn to_arguments(&self) -> i32 {
        (WORD_BYTES * (self.saved.len() as u32 + 1)) as i32
    }

    fn prologue(&mut self) {
        self.saved.clone().into_iter().for_each(|register| self.add(Push, 32, &[register.into()]));
        if self.frame_bytes > 0 {
            self.add(Lea, 64, &[RAX.into(), Memory(Address::new(RSP, self.to_arguments()))]);
            self.add(SubImmediate, 64, &[RSP.into(), Immediate(self.frame_bytes.into())]);
            self.add(AndImmediate, 64, &[RSP.into(), Immediate(-i64::from(VECTOR_BYTES))]);
            self.add(MovStore, 64, &[Memory(Address::new(RSP, 0)), RAX.into()]);
        }
    }

    fn epilogue(&mut self) {
        if self.frame_bytes > 0 {
            // The stack pointer never passes the saved registers, which a signal could overwrite.
            self.add(Mov, 64, &[RSI.into(), Memory(Address::new(RSP, 0))]);
            self.add(Lea, 64, &[RSP.into(), Memory(Address::new(RSI, -self.to_arguments()))]);
        }
        self.saved
            .clone()
            .into_iter()
            .rev()
            .for_each(|register| self.add(Pop, 32, &[register.into()]));
        self.leave_wide_vectors();
        self.add(Ret, 32, &[]);
    }

    /// Code without AVX is slow for as long as the upper halves of the registers are in use.
    fn leave_wide_vectors(&mut self) {
        if self.has_wide_vectors {
            self.add(Vzeroupper, 128, &[]);
        }
    }

    /// Pushes the values that the message shows, and calls a helper that never returns.
    fn failure(&mut self, stub: Label, failure: &Instruction) {
        let &[helper, word, ref shown @ ..] = &failure.operands[..] else {
            unreachable!("it has those")
        };
        self.origin = failure.origin;
        self.lines.push(Line::Label(stub, false));
        let shown = shown.iter().filter(|operand| !matches!(operand, Operand::Condition(_)));
        for (pushed, &value) in (0..).zip(shown.rev()) {
            let value = if let Memory(slot) = value {
                Memory(slot.plus(pushed * WORD_BYTES))
            } else {
                value
            };
            self.add(Push, 32, &[value]);
        }
        self.copy(64, RSI.into(), RSP.into());
        self.copy(64, RDI.into(), word);
        self.copy(64, RAX.into(), helper);
        self.add(AndImmediate, 64, &[RSP.into(), Immediate(-16)]);
        self.leave_wide_vectors();
        self.add(Call, 32, &[RAX.into()]);
    }
}
