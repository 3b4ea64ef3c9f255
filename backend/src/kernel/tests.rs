//! What cannot be seen from outside: which encodings get chosen, and whether the checker can fail.

#[allow(
    dead_code,
    reason = "the engines' tests compare the results, and these need only the programs"
)]
#[path = "../../tests/engines/cases.rs"]
mod cases;

use std::collections::BTreeSet;

use iced_x86::{Decoder, DecoderOptions, Formatter, IntelFormatter};
use loupec_ir::{Module, Shape};

use super::allocate::{self, Allocated};
use super::layout::{self, Line};
use super::mir::{Instruction, Operand};
use super::operations::{Operation, Role, Scheme};
use super::registers::Class;
use super::{BackendOptions, Kernel};

fn kernel<'a>(module: &'a Module, name: &str, registers: Option<u8>) -> Kernel<'a> {
    let (id, _) = module.functions.iter().find(|(_, it)| it.name == name).unwrap();
    let options = BackendOptions { registers, verifies: true, ..BackendOptions::default() };
    Kernel::new(module, id, &options).unwrap()
}

fn instructions(kernel: &Kernel) -> Vec<Instruction> {
    let lines = layout::lay_out(&kernel.code, &kernel.allocation).lines.into_iter();
    let instruction = |line| if let Line::Instruction(it) = line { Some(it) } else { None };
    lines.filter_map(instruction).collect()
}

/// The programs that the engines' tests run on both back ends.
fn programs() -> impl Iterator<Item = String> {
    use Shape::*;
    let lanewise = cases::lanewise(&[Unary, Binary, Ternary, Compare, Select, Convert]).into_iter();
    let lanewise = lanewise.filter(|(case, ..)| !case.opcode.needs_call());
    let lanewise = lanewise.map(|(case, lanes, literal)| case.program(lanes, literal));
    let movements = cases::movements().into_iter().map(|movement| movement.program);
    lanewise.chain(movements).chain([cases::FRAME.into()])
}

#[test]
fn the_engines_run_every_encoding_and_a_disassembler_knows_each() {
    let (mut chosen, mut formatter) = (BTreeSet::new(), IntelFormatter::new());
    formatter.options_mut().set_use_pseudo_ops(false);
    for program in programs() {
        let module = loupec_ir::parse(&program).unwrap();
        for registers in [None, Some(4)] {
            let kernel = kernel(&module, "compute", registers);
            let encoded = kernel.encode();
            for (instruction, &(offset, _)) in instructions(&kernel).iter().zip(&encoded.origins) {
                let bytes = &encoded.bytes[offset as usize..];
                let decoded = Decoder::new(64, bytes, DecoderOptions::NONE).decode();
                let mut found = String::new();
                formatter.format_mnemonic(&decoded, &mut found);
                let mut expected = instruction.operation.mnemonic();
                if let Some(Operand::Condition(condition)) = instruction.operands.last() {
                    expected += condition.letters();
                }
                assert!(
                    found.split(' ').any(|word| word == expected),
                    "{instruction:?} is {found}"
                );
                chosen.insert(instruction.operation);
            }
        }
    }
    let real = Operation::ALL.iter().filter(|it| it.encoding().scheme != Scheme::Pseudo);
    let untried: Vec<_> = real.filter(|operation| !chosen.contains(operation)).collect();
    assert!(untried.is_empty(), "no program has {untried:?}");
}

/// Its parameters take each other's places, so that with few registers it needs every kind of move.
const ROTATION: &str = "function @rotate(%n: i64) -> i64 {
    entry:
        jump loop(1, 2, 3, 4, 5, 6, %n)
    loop(%a: i64, %b: i64, %c: i64, %d: i64, %e: i64, %f: i64, %i: i64):
        %next = sub i64 %i, %a
        %more = ne i64 %next, 0
        branch %more, loop(%b, %c, %d, %e, %f, %a, %next), end
    end:
        return %f
    }";

/// Asserts that the checker refuses each allocation in which `spoil` has changed one instruction.
fn assert_refused(spoil: impl Fn(&mut Vec<Allocated>, usize) -> bool) {
    let (module, mut count) = (loupec_ir::parse(ROTATION).unwrap(), 0);
    let Kernel { code, mut allocation, .. } = kernel(&module, "rotate", Some(4));
    for label in code.blocks.keys() {
        let whole = allocation.blocks[label].clone();
        for (position, Allocated { instruction, .. }) in whole.iter().enumerate() {
            if spoil(&mut allocation.blocks[label], position) {
                assert!(allocate::check(&code, &allocation).is_err(), "it misses {instruction:?}");
                count += 1;
            }
            allocation.blocks[label] = whole.clone();
        }
    }
    assert!(count >= 3, "only {count} were spoiled");
}

#[test]
fn the_checker_notices_a_lost_move() {
    // A borrowed register may be saved twice, and then either move is enough.
    assert_refused(|block, position| {
        let lost = block[position].clone();
        block.retain(|it| it.is_selected || it.instruction.operands != lost.instruction.operands);
        !lost.is_selected
    });
}

#[test]
fn the_checker_notices_a_read_of_the_wrong_register() {
    assert_refused(|block, position| {
        let Instruction { operation, operands, .. } = &mut block[position].instruction;
        let is_read = |&at: &usize| operation.operand(at).1 == Role::Read;
        let read =
            (0..operands.len()).filter(is_read).find(|&at| operands[at].register().is_some());
        read.map(|at| operands[at] = Class::General.register(15).into()).is_some()
    });
}

#[test]
fn the_checker_notices_a_move_that_is_too_narrow() {
    assert_refused(|block, position| {
        let Allocated { instruction, is_selected } = &mut block[position];
        instruction.bits = 32;
        !*is_selected
    });
}
