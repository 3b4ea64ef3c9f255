//! The machine IR as text.

use super::Kernel;
use super::mir::{Address, External, Instruction, Label, Operand, VECTOR_BYTES};
use super::operations::{Field, Operation};
use super::registers::{PHYSICAL_COUNT, Register};
use crate::ListingLine;

impl Kernel<'_> {
    /// The selected instructions, over virtual registers. Each has the position at which it reads.
    pub fn mir(&self) -> Vec<ListingLine> {
        let mut lines = vec![ListingLine::plain(format!("kernel {}:", self.function.name))];
        let mut positions = (0..).step_by(2);
        for (label, block) in &self.code.blocks {
            let parameters = block.parameters.iter().map(|&register| self.name(register));
            let heading = format!("{}{}:", self.label_name(label), in_parentheses(parameters));
            lines.push(ListingLine::plain(match block.frequency {
                1 => heading,
                frequency => format!("{heading}  ; runs about {frequency} times"),
            }));
            for (instruction, position) in block.instructions.iter().zip(&mut positions) {
                let text = format!("{position:>6}  {}", self.instruction_text(instruction));
                lines.push(ListingLine::traced(text, self.function, instruction.origin));
            }
        }
        for (offset, bytes) in (0..).step_by(VECTOR_BYTES as usize).zip(&self.code.pool) {
            let bytes: Vec<_> = bytes.iter().map(|byte| format!("{byte:02x}")).collect();
            lines.push(ListingLine::plain(format!(".constants+{offset}: {}", bytes.join(" "))));
        }
        lines
    }

    /// A register that holds a value of the IR has its name, and `:1` if it is the second part of it.
    pub(super) fn name(&self, register: Register) -> String {
        match self.code.registers[register].value {
            _ if register.is_physical() => register.name(),
            Some((value, None)) => format!("%{}", self.function[value].name()),
            Some((value, Some(part))) => format!("%{}:{part}", self.function[value].name()),
            None => format!("t{}", register.as_u32() - PHYSICAL_COUNT),
        }
    }

    fn label_name(&self, label: Label) -> String {
        let block = &self.code.blocks[label];
        let names = block
            .source
            .into_iter()
            .chain(block.edge_to)
            .map(|it| self.function[it].name().to_string());
        Vec::from_iter(names).join("->")
    }

    fn instruction_text(
        &self,
        Instruction { operation, bits, operands, .. }: &Instruction,
    ) -> String {
        let (mut mnemonic, mut shown, mut implicit) =
            (operation.mnemonic(), Vec::new(), Vec::new());
        for (position, &operand) in operands.iter().enumerate() {
            match (operation.operand(position).0, operand) {
                (_, Operand::Condition(condition)) if *operation == Operation::Fail => {
                    mnemonic += &format!(".{}", condition.letters())
                }
                (_, Operand::Condition(condition)) => mnemonic += condition.letters(),
                (Field::Implicit, _) => implicit.push(self.operand_text(operand)),
                // A failure's word for the run time would tell a reader nothing.
                (_, Operand::Immediate(_)) if *operation == Operation::Fail => {}
                _ => shown.push(self.operand_text(operand)),
            }
        }
        if matches!(bits, 64 | 256) && *operation != Operation::Copy {
            mnemonic += &format!(".{bits}");
        }
        let mut text = match &shown[..] {
            [target, rest @ ..] if matches!(operation, Operation::Jmp | Operation::Fail) => {
                format!("{target}{}", in_parentheses(rest.iter().cloned()))
            }
            _ => shown.join(", "),
        };
        if !implicit.is_empty() {
            text += &format!(" {{{}}}", implicit.join(", "));
        }
        format!("{mnemonic:<15} {}", text.trim_start()).trim_end().into()
    }

    fn operand_text(&self, operand: Operand) -> String {
        match operand {
            Operand::Register(register) => self.name(register),
            Operand::Immediate(known) => known.to_string(),
            Operand::Label(label) => self.label_name(label),
            Operand::Condition(condition) => condition.letters().into(),
            Operand::External(external) => format!("loupec.{}", external.name()),
            Operand::Memory(Address { base: None, displacement, .. }) => {
                format!("[.constants+{displacement}]")
            }
            Operand::Memory(Address { base: Some(base), index, scale, displacement }) => {
                let mut text = self.name(base);
                text.extend(index.map(|index| format!(" + {}", self.name(index))));
                text.extend((index.is_some() && scale > 1).then(|| format!("*{scale}")));
                let sign = if displacement < 0 { '-' } else { '+' };
                text.extend(
                    (displacement != 0).then(|| format!(" {sign} {}", displacement.unsigned_abs())),
                );
                format!("[{text}]")
            }
        }
    }
}

impl External {
    fn name(self) -> &'static str {
        match self {
            Self::Globals => "globals",
            Self::Deadline => "deadline",
            Self::CheckFailed => "check_failed",
            Self::TimeIsUp => "time_is_up",
            Self::Unreachable => "unreachable",
        }
    }
}

fn in_parentheses(items: impl Iterator<Item = String>) -> String {
    let items = Vec::from_iter(items).join(", ");
    if items.is_empty() { items } else { format!("({items})") }
}
