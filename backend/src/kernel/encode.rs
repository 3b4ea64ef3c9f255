//! From instructions to bytes.
//!
//! ```text
//! prefix  opcode  ModR/M           SIB                  displacement  immediate
//!                 mod | reg | r/m  scale | index | base
//! ```
//!
//! The fields `reg`, `r/m`, `index` and `base` have three bits each, and a register's number has four.
//! The fourth bits go in the prefix, REX or VEX, as `R`, `X` and `B`. See Intel's "64 and IA-32
//! Architectures Software Developer's Manual", volume 2, chapter 2.

use cranelift_entity::SecondaryMap;

use super::layout::{Layout, Line};
use super::mir::{Address, External, Instruction, Label, Operand, VECTOR_BYTES};
use super::operations::{Field, Operation, Scheme};
use super::registers::Register;
use crate::origin::Origin;

/// An innermost loop starts at a multiple of this, so that it is fetched in the fewest pieces.
const LOOP_ALIGNMENT: usize = 32;

/// In `r/m`, the number of `rsp` means that a SIB byte follows; in `index`, that there is none.
const ESCAPE: u8 = 4;
/// With `mod` 0, the number of `rbp` means no base, but the address of the next instruction.
const RELATIVE: u8 = 5;

/// A function's machine code, followed by its pool of constants.
#[derive(Default)]
pub(crate) struct Encoded {
    pub bytes: Vec<u8>,
    /// The offsets of the words that the linker fills in.
    pub externals: Vec<(u32, External)>,
    /// The offset of each instruction, and what it stands for.
    pub origins: Vec<(u32, Option<Origin>)>,
    /// The most bytes of stack that a call takes.
    pub stack_bytes: u64,
}

/// A distance of 32 bits whose target is not known yet.
struct Fixup {
    field: usize,
    /// The end of the instruction, from which it counts.
    from: usize,
    /// Without one, the field holds an offset into the pool.
    label: Option<Label>,
}

#[derive(Default)]
struct Encoder {
    encoded: Encoded,
    labels: SecondaryMap<Label, Option<usize>>,
    fixups: Vec<Fixup>,
}

pub(super) fn encode(layout: &Layout, pool: &[[u8; VECTOR_BYTES as usize]]) -> Encoded {
    let mut encoder = Encoder::default();
    for line in &layout.lines {
        match *line {
            Line::Label(label, is_aligned) => encoder.label(label, is_aligned),
            Line::Instruction(ref instruction) => encoder.instruction(instruction),
        }
    }
    let Encoder { mut encoded, labels, fixups } = encoder;
    let (bytes, alignment) =
        (&mut encoded.bytes, if pool.is_empty() { 1 } else { VECTOR_BYTES as usize });
    let pool_start = bytes.len().next_multiple_of(alignment);
    bytes.resize(pool_start, 0);
    bytes.extend(pool.as_flattened());
    for Fixup { field, from, label } in fixups {
        let field = bytes[field..].first_chunk_mut().expect("it was written");
        let target = label.map_or(pool_start, |label| labels[label].expect("it was placed"));
        *field = (i32::from_le_bytes(*field) + target as i32 - from as i32).to_le_bytes();
    }
    Encoded { stack_bytes: layout.stack_bytes, ..encoded }
}

/// An instruction's operands, sorted into their fields.
#[derive(Default)]
struct Fields {
    in_opcode: u8,
    reg: u8,
    rm: Option<Operand>,
    vvvv: u8,
    /// The register whose fourth bit is `B`.
    base: u8,
    index: u8,
    last: Option<(Field, Operand)>,
}

impl Fields {
    fn of(instruction: &Instruction) -> Self {
        let mut fields = Self { reg: instruction.operation.encoding().digit, ..Self::default() };
        for (position, &operand) in instruction.operands.iter().enumerate() {
            let number = operand.register().map_or(0, Register::number);
            match (instruction.operation.operand(position).0, operand) {
                (Field::Reg, _) => fields.reg = number,
                (Field::Vvvv, _) => fields.vvvv = number,
                (Field::Rm, Operand::Memory(Address { base, index, .. })) => {
                    [fields.base, fields.index] =
                        [base, index].map(|it| it.map_or(0, Register::number));
                    fields.rm = Some(operand);
                }
                (Field::Rm | Field::RmRegister, _) => {
                    (fields.rm, fields.base) = (Some(operand), number)
                }
                (Field::InOpcode, Operand::Condition(condition)) => {
                    fields.in_opcode = condition as u8
                }
                (Field::InOpcode, _) => (fields.in_opcode, fields.base) = (number & 7, number),
                (Field::Implicit, _) => {}
                (field, _) => fields.last = Some((field, operand)),
            }
        }
        fields
    }
}

impl Encoder {
    fn offset(&self) -> usize {
        self.encoded.bytes.len()
    }

    fn put(&mut self, bytes: &[u8]) {
        self.encoded.bytes.extend(bytes);
    }

    fn label(&mut self, label: Label, is_aligned: bool) {
        while is_aligned && !self.offset().is_multiple_of(LOOP_ALIGNMENT) {
            // One `nop` with a few idle prefixes takes less time than several.
            let gap = (LOOP_ALIGNMENT - self.offset() % LOOP_ALIGNMENT).min(11);
            let nop: &[u8] = match gap {
                1 | 2 => &[0x90],
                3..=4 => &[0x0F, 0x1F, 0],
                5..=7 => &[0x0F, 0x1F, 0x44, 0, 0],
                _ => &[0x0F, 0x1F, 0x84, 0, 0, 0, 0, 0],
            };
            self.put(&[&[0x66; 3][..gap - nop.len()], nop].concat());
        }
        self.labels[label] = Some(self.offset());
    }

    fn instruction(&mut self, instruction: &Instruction) {
        self.encoded.origins.push((self.offset() as u32, instruction.origin));
        let (fields, encoding) = (Fields::of(instruction), instruction.operation.encoding());
        // A jump back has a short form, if its label is near enough.
        if let Some(target) = instruction.target().and_then(|label| self.labels[label])
            && let Ok(distance) = i8::try_from(target as i64 - (self.offset() as i64 + 2))
        {
            let opcode = if instruction.operation == Operation::Jmp {
                0xEB
            } else {
                0x70 + fields.in_opcode
            };
            return self.put(&[opcode, distance as u8]);
        }
        let [prefix, map, opcode] = match encoding.code.to_be_bytes() {
            [prefix, 0x0F, 0x38, opcode] => [prefix, 2, opcode],
            [prefix, 0x0F, 0x3A, opcode] => [prefix, 3, opcode],
            [_, prefix, escape, opcode] => [prefix, u8::from(escape == 0x0F), opcode],
        };
        // With this bit in the opcode, a small constant takes one byte and not four.
        let is_small = matches!((opcode, fields.last), (0x81 | 0x69, Some((Field::Doubleword, Operand::Immediate(known))))
            if i8::try_from(known).is_ok());
        self.prefix(instruction, &fields, prefix, map);
        self.put(&[opcode + fields.in_opcode + 2 * u8::from(is_small)]);
        let fixups = self.fixups.len();
        if let Some(rm) = fields.rm {
            self.mod_rm(fields.reg & 7, rm);
        }
        match fields.last {
            None => {}
            Some((_, Operand::Register(register))) => self.put(&[register.number() << 4]),
            Some((field, Operand::Immediate(known))) if is_small || field == Field::Byte => {
                self.put(&[known as u8])
            }
            Some((Field::Doubleword, Operand::Immediate(known))) => {
                self.put(&(known as i32).to_le_bytes())
            }
            Some((_, Operand::Immediate(known))) => self.put(&known.to_le_bytes()),
            Some((_, Operand::External(external))) => {
                self.encoded.externals.push((self.offset() as u32, external));
                self.put(&[0; 8]);
            }
            Some(_) => self.distance(instruction.target(), 0),
        }
        let end = self.offset();
        self.fixups[fixups..].iter_mut().for_each(|fixup| fixup.from = end);
    }

    fn prefix(&mut self, instruction: &Instruction, fields: &Fields, prefix: u8, map: u8) {
        let encoding = instruction.operation.encoding();
        let w = u8::from(encoding.is_wide || instruction.bits == 64);
        let rxb = (fields.reg >> 3) << 2 | (fields.index >> 3) << 1 | fields.base >> 3;
        if encoding.scheme != Scheme::Vex {
            let needs_rex = w | rxb != 0 || encoding.scheme == Scheme::LegacyByte;
            let bytes = [(prefix != 0, prefix), (needs_rex, 0x40 | w << 3 | rxb), (map == 1, 0x0F)];
            return self.encoded.bytes.extend(bytes.iter().filter(|it| it.0).map(|it| it.1));
        }
        // VEX holds all of that in two or three bytes, with the registers' bits inverted.
        let prefix = [0, 0x66, 0xF3, 0xF2].iter().position(|&known| known == prefix);
        let is_256 = u8::from(instruction.bits == 256);
        let last =
            (!fields.vvvv & 15) << 3 | is_256 << 2 | prefix.expect("it is one of those") as u8;
        if map == 1 && w == 0 && rxb & 0b011 == 0 {
            self.put(&[0xC5, (!rxb >> 2) << 7 | last]);
        } else {
            self.put(&[0xC4, !rxb << 5 | map, w << 7 | last]);
        }
    }

    /// The ModR/M byte, and all that an address adds to it.
    fn mod_rm(&mut self, reg: u8, rm: Operand) {
        let byte = |high: u8, middle: u8, low: u8| high << 6 | (middle & 7) << 3 | low & 7;
        let Operand::Memory(Address { base, index, scale, displacement }) = rm else {
            return self.put(&[byte(3, reg, rm.register().expect("it is no constant").number())]);
        };
        let Some(base) = base.map(Register::number) else {
            self.put(&[byte(0, reg, RELATIVE)]);
            return self.distance(None, displacement);
        };
        let (mode, length) = match i8::try_from(displacement) {
            Ok(0) if base & 7 != RELATIVE => (0, 0),
            Ok(_) => (1, 1),
            Err(_) => (2, 4),
        };
        if index.is_some() || base & 7 == ESCAPE {
            let index = index.map_or(ESCAPE, Register::number);
            self.put(&[byte(mode, reg, ESCAPE), byte(scale.ilog2() as u8, index, base)]);
        } else {
            self.put(&[byte(mode, reg, base)]);
        }
        self.put(&displacement.to_le_bytes()[..length]);
    }

    fn distance(&mut self, label: Option<Label>, addend: i32) {
        self.fixups.push(Fixup { field: self.offset(), from: 0, label });
        self.put(&addend.to_le_bytes());
    }
}
