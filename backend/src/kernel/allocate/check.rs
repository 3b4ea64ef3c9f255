//! A checker that proves of an allocation that every use finds its value.
//!
//! It knows nothing of intervals. It runs the allocated code on names in place of numbers, as a
//! forward dataflow analysis: the facts say which virtual register's value each physical register and
//! each slot holds, and where paths meet, only what all agree on is kept. At each instruction, every
//! operand must then hold the value that the selected instruction asks for.
//!
//! The idea is from Fallin, "Cranelift, Part 3: Correctness in Register Allocation" (2021).

use std::collections::BTreeSet;

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use super::{Allocated, Allocation};
use crate::kernel::mir::{Code, Instruction, Label, Operand};
use crate::kernel::operations::{Operation, Role};
use crate::kernel::registers::{Class, RSP, Register};

/// What each register and slot holds: the value of a register of the selected code, or a constant,
/// and how many of its bits.
#[derive(Clone, Default)]
struct Facts(FxHashMap<Operand, (Operand, u32)>);

/// Returns the first use that may not find its value.
pub(in crate::kernel) fn check(code: &Code, allocation: &Allocation) -> Result<(), String> {
    let arguments = [Class::General, Class::Vector].map(Class::arguments).concat().into_iter();
    let arguments = arguments.map(|register| (register.into(), (register.into(), u32::MAX)));
    let mut on_entry = SecondaryMap::<Label, Option<Facts>>::new();
    let mut pending = BTreeSet::from([Label::from_u32(0)]);
    on_entry[Label::from_u32(0)] = Some(Facts(arguments.collect()));
    // Facts only ever get fewer, so a use that fails on the way would also fail in the end.
    while let Some(label) = pending.pop_first() {
        let mut facts = on_entry[label].clone().expect("it has been reached");
        let mut selected = code.blocks[label].instructions.iter();
        for Allocated { instruction, is_selected } in &allocation.blocks[label] {
            if !is_selected {
                facts.copy(instruction);
                continue;
            }
            let original = selected.next().filter(|it| it.operation == instruction.operation);
            let original = original.ok_or_else(|| format!("{instruction:?} was not selected"))?;
            facts.run(code, original, instruction)?;
            if let Some(target) = original.target() {
                let is_new = on_entry[target].is_none();
                let known = on_entry[target].get_or_insert_with(|| facts.clone());
                pending.extend((known.meet(&facts) || is_new).then_some(target));
            }
        }
        if let Some(missing) = selected.next() {
            return Err(format!("{missing:?} is missing"));
        }
    }
    Ok(())
}

impl Facts {
    /// Keeps what both know, and says whether that is less than before.
    fn meet(&mut self, other: &Self) -> bool {
        let before = self.0.len();
        self.0.retain(|place, held| other.0.get(place) == Some(held));
        self.0.len() < before
    }

    fn held_by(&self, place: Operand) -> Option<(Operand, u32)> {
        let is_constant = match place {
            Operand::Register(_) => false,
            Operand::Memory(address) => address.base.is_none(),
            _ => true,
        };
        if is_constant { Some((place, u32::MAX)) } else { self.0.get(&place).copied() }
    }

    /// A move of the allocator's own.
    fn copy(&mut self, Instruction { operands, bits, .. }: &Instruction) {
        match self.held_by(operands[1]) {
            Some((value, held)) => self.0.insert(operands[0], (value, held.min(*bits))),
            None => self.0.remove(&operands[0]),
        };
    }

    fn run(
        &mut self,
        code: &Code,
        selected: &Instruction,
        allocated: &Instruction,
    ) -> Result<(), String> {
        let value_of =
            |register: Register| code.registers[register].constant.unwrap_or(register.into());
        let parameters = match (selected.operation, selected.target()) {
            (Operation::Jmp, Some(target)) => &code.blocks[target].parameters[..],
            _ => &[],
        };
        // Each value that is read, with its place and its bits; and each register that is written.
        let (mut reads, mut writes) = (Vec::new(), Vec::new());
        for (position, (&wanted, &place)) in
            selected.operands.iter().zip(&allocated.operands).enumerate()
        {
            let role = selected.operation.operand(position).1;
            match (wanted, place) {
                _ if let Some(&parameter) =
                    position.checked_sub(1).and_then(|it| parameters.get(it)) =>
                {
                    reads.push((
                        wanted.register().map_or(wanted, value_of),
                        place,
                        code.registers[parameter].bits,
                    ));
                    writes.push((parameter, place));
                }
                (Operand::Register(register), _) => {
                    let bits = code.registers[register].bits;
                    reads.extend((role != Role::Write).then_some((
                        value_of(register),
                        place,
                        bits,
                    )));
                    writes.extend((role != Role::Read).then_some((register, place)));
                }
                (Operand::Memory(wanted), Operand::Memory(found)) => {
                    let pairs = [wanted.base.zip(found.base), wanted.index.zip(found.index)];
                    for (register, place) in
                        pairs.into_iter().flatten().filter(|it| *it != (RSP, RSP))
                    {
                        reads.push((
                            value_of(register),
                            place.into(),
                            code.registers[register].bits,
                        ));
                    }
                }
                _ if wanted == place => {}
                _ => return Err(format!("{allocated:?} has lost the operand {wanted:?}")),
            }
        }
        for (value, place, bits) in reads {
            if !self
                .held_by(place)
                .is_some_and(|(held, held_bits)| held == value && held_bits >= bits)
            {
                return Err(format!("{allocated:?} does not find {value:?} in {place:?}"));
            }
        }
        // Wherever a register's earlier value still lies, it is stale now.
        self.0.retain(|_, (held, _)| writes.iter().all(|&(register, _)| *held != register.into()));
        for (register, place) in writes {
            if register.is_physical() && place != register.into() {
                return Err(format!("{allocated:?} does not write {}", register.name()));
            }
            self.0.insert(place, (value_of(register), code.registers[register].bits));
        }
        Ok(())
    }
}
