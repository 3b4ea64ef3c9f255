//! A loop that may leave early, in three parts:
//!
//! 1. a copy of the original makes the first few iterations, since most searches are short;
//! 2. behind the guard, lanes skip the strips in which none would leave or fail a check;
//! 3. the original goes on from there, and finds the way out.

use loupec_ir::{Block, Builder, Edge, Function, LoopMark, Opcode, Terminator, Type, Value};

use super::Generator;
use super::roles::register_of;
use super::statements::Emission;
use crate::edit::{Copier, copy_parameters, redirect};
use crate::loops::model::{Nest, Place};
use crate::loops::scan::Code;

/// By then a search has taken about as long as it takes to start the lanes.
const FIRST_ITERATIONS: i64 = 16;

/// Puts the first part ahead of the loop that has these `blocks`, and adds the values that it copies
/// to `copies`. Returns the block that leads from there to the original.
pub(super) fn begin(
    function: &mut Function,
    nest: &Nest,
    blocks: &[Block],
    copies: &mut Vec<(Value, Value)>,
) -> Block {
    let (header, mut copier) = (blocks[0], Copier::default());
    function[header].mark = LoopMark::Tuned;
    let first_part = copier.copy_blocks(function, blocks);
    copies.append(&mut copier.copies);

    let [latch, onward] = ["search.next", "search.long"].map(|stem| function.add_block(stem));
    redirect(function, &first_part, first_part[0], latch);
    let (state, all) =
        (copy_parameters(function, header, latch), function.integer(Type::I32, FIRST_ITERATIONS));
    let left = function.add_parameter(first_part[0], Type::I32, Some("left"));
    if let Terminator::Jump(entry) = &mut function[nest.preheader].terminator {
        *entry = Edge::new(first_part[0], &[&entry.arguments[..], &[all]].concat());
    }
    let mut builder = Builder { function, block: latch, location: nest.location() };
    let (left, none) = (builder.binary_with(Opcode::Add, left, -1), builder.integer(Type::I32, 0));
    let goes_on = builder.compare(Opcode::NotEqual, left, none);
    builder.branch(
        goes_on,
        Edge::new(first_part[0], &[&state[..], &[left]].concat()),
        Edge::new(onward, &[]),
    );
    builder.block = onward;
    builder.jump(header, &state);
    onward
}

impl Generator<'_> {
    /// Emits the second part.
    pub(super) fn skip_ahead(mut self) {
        let (nest, [Code::For(level)]) = (self.nest, &self.ast.body[..]) else {
            unreachable!("a search is one loop")
        };
        let original = self.builder.function[self.builder.block].terminator.edges()[0].clone();
        let resumption = nest.resumption.as_deref().expect("it is a search");
        self.branch_on_guard();
        self.start_variables();
        for (&parameter, &value) in resumption.iter().zip(&original.arguments) {
            let variable = nest.expressions[parameter].place().and_then(Place::variable);
            self.registers.extend(variable.map(|variable| (register_of(variable), value)));
        }

        let [first, last] = self.builder.bounds(&level.bounds);
        let first = self.builder.offset(first, FIRST_ITERATIONS);
        let mut stop = first;
        self.assuming(&level.facts, |this| {
            stop = this.as_far_as_lanes_go(level, [first, last], &[])
        });
        self.store_variables();

        self.builder.counters[level.counter] = Some(stop);
        let any = Code::instances(&level.body).next().expect("a loop has a statement");
        let value = |&id: &_| self.expression(id, &mut Emission::new(&any.iterations, &[]));
        let arguments: Vec<_> = resumption.iter().map(value).collect();
        self.builder.jump(original.target, &arguments);
    }
}
