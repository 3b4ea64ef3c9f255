//! Splitting a loop's range where a subscript wraps around or meets an edge. See `split.md`.
//!
//! ```c
//! while (i < n) {
//!     length = how long each such subscript will keep its slope;
//!     if (length >= 16) run that many iterations of a copy in which they are counters;
//!     else run a stretch of the original;
//! }
//! ```
//!
//! The stretch is one iteration, and doubles as long as the pieces stay short.

mod slopes;

use loupec_ir::Opcode::*;
use loupec_ir::{Block, Builder, Edge, Function, LoopMark, Type, Value};
use rustc_hash::FxHashMap;

use self::slopes::{SlopeFinder, Slopes, distance, has_pieces};
use super::{candidates, has_outer_counter, parts_of_subscripts};
use crate::analysis::{ExitTest, Induction, Loop, LoopData};
use crate::edit::{Copier, Scope, copy_parameters, each_function, replace_uses};
use crate::{Action, Level, Pass};

pub(crate) static PASS: Pass = Pass {
    name: "split",
    summary: "Splits a loop's range where a subscript wraps around, so that it is affine in between",
    explanation: include_str!("split.md"),
    level: Some(Level::O2),
    action: Action::Transform(|module, context| each_function(module, context, run)),
};

/// A shorter piece is over before its guard and its lanes have paid.
const SHORTEST_PIECE: i64 = 16;

/// A loop that is to be split.
struct Splitting {
    test: ExitTest,
    step: i64,
    /// The parts of subscripts that are to become counters.
    subjects: Vec<Value>,
    slopes: Slopes,
}

fn run(function: &mut Function, scope: &mut Scope) -> bool {
    let Some((induction, found)) = candidates(function, choose) else { return false };
    for (id, preheader, splitting) in found {
        let data = &induction.forest[id];
        scope.applied_at(function, function[data.header].location, |words| {
            let names = splitting.subjects.iter().map(|&it| format!("`{}`", words.expression(it)));
            let names = Vec::from_iter(names).join(" and ");
            format!(
                "index-set splitting: the loop's range is cut into pieces, with an affine form for {names} in each"
            )
        });
        splitting.apply(function, preheader, data);
    }
    true
}

fn choose(function: &Function, induction: &Induction, id: Loop) -> Option<Splitting> {
    let data = &induction.forest[id];
    let is_irregular = |value: Value| {
        has_pieces(function, value)
            || induction.home(value) == Some(data.header)
                && function.instruction(value).is_none()
                && induction.constant_step(function, id, value).is_none()
    };
    let mut subjects = parts_of_subscripts(function, induction, id, is_irregular);
    subjects.retain(|&part| is_irregular(part));

    let test = subjects.first().and_then(|_| induction.exit_test(function, id))?;
    let step = function.as_integer(test.counter.step)?;
    let is_counted = match test.opcode {
        SignedLess | SignedLessOrEqual | UnsignedLess | UnsignedLessOrEqual => step == 1,
        SignedGreater | SignedGreaterOrEqual | UnsignedGreater | UnsignedGreaterOrEqual => {
            step == -1
        }
        _ => false,
    };
    let is_plain = induction.forest.exits(id, function).len() == 1
        && (test.block, test.tested) == (data.header, test.counter.value)
        && matches!(data.latches[..], [latch] if function[latch].terminator.edges().len() == 1)
        && function[data.header].instructions.iter().all(|&value| function.is_speculatable(value));
    let is_short = test.passes(function).is_some_and(|trips| trips < 2 * SHORTEST_PIECE as u64);
    // `max(x + k, 0)` in a loop over `k` is a filter's window. That is short, and its nest has better to do.
    let is_window = |&subject: &Value| {
        !function.opcode(subject).is_some_and(|opcode| opcode.is_division() || opcode == And)
            && parts_of(function, subject).any(|it| {
                !induction.is_invariant(id, it) && has_outer_counter(function, induction, id, it, 3)
            })
    };
    if !is_counted || !is_plain || is_short || subjects.iter().any(is_window) {
        return None;
    }
    let mut finder = SlopeFinder { function, induction, id, found: Slopes::default() };
    subjects.retain(|&subject| finder.admit(subject));
    (!subjects.is_empty()).then_some(Splitting { test, step, subjects, slopes: finder.found })
}

/// The operands of `value`, and theirs.
fn parts_of(function: &Function, value: Value) -> impl Iterator<Item = Value> + '_ {
    let operands = function.operands(value).iter();
    operands.flat_map(|operand| function.operands(*operand).iter().chain([operand])).copied()
}

impl Splitting {
    fn apply(&self, function: &mut Function, preheader: Block, data: &LoopData) {
        let (header, location) = (data.header, function[data.header].location);
        let [head, probe, long, short, stretch, stretched] =
            ["pieces", "piece.probe", "piece.long", "piece.short", "stretch", "stretch.done"]
                .map(|stem| function.add_block(stem));
        let (state, parameters) =
            (copy_parameters(function, header, head), function[header].parameters.clone());
        let stretch_length = function.add_parameter(head, Type::I64, Some("stretch"));
        let stretch_end =
            function.add_parameter(stretch, function.type_of(self.test.bound), Some("end"));
        let at_head: FxHashMap<_, _> =
            parameters.iter().copied().zip(state.iter().copied()).collect();
        let (counter, bound) = (at_head[&self.test.tested], self.test.bound);

        let mut builder = Builder { function, block: preheader, location };
        let [none, one, shortest] = [0, 1, SHORTEST_PIECE].map(|it| builder.integer(Type::I64, it));
        let initial = builder.function[preheader].terminator.edges()[0].arguments.clone();
        builder.jump(head, &[&initial[..], &[one]].concat());

        builder.block = head;
        let goes_on = builder.compare(self.test.opcode, counter, bound);
        let to_bound = distance(&mut builder, counter, self.step, bound);
        let remaining = builder.select(goes_on, to_bound, none);
        let is_worth_probing = builder.compare(UnsignedGreaterOrEqual, remaining, shortest);
        builder.branch(is_worth_probing, Edge::new(probe, &[]), Edge::new(stretch, &[bound]));

        builder.block = probe;
        let found = self.slopes.probe(&mut builder, at_head);
        let (starts, conditions, lengths) = (found.values, found.conditions, found.lengths);
        let length =
            lengths.into_iter().fold(to_bound, |x, y| builder.binary(UnsignedMinimum, x, y));
        let is_long = builder.compare(UnsignedGreaterOrEqual, length, shortest);
        let is_fit = conditions.into_iter().fold(is_long, |x, y| builder.binary(And, x, y));
        builder.branch(is_fit, Edge::new(long, &[]), Edge::new(short, &[]));

        builder.block = long;
        let piece_end = self.bound_after(&mut builder, counter, length);
        let (copy, copied_counter) = self.affine_copy(&mut builder, data, &state, &starts);
        let copied_state = &builder.function[copy].parameters[..state.len()];
        let again = Edge::new(head, &[copied_state, &[one]].concat());
        let exit = self.exit(builder.function, data);
        self.retest(&mut builder, copy, [copied_counter, piece_end], exit, again);

        builder.block = short;
        let length = builder.binary(UnsignedMinimum, stretch_length, remaining);
        let end = self.bound_after(&mut builder, counter, length);
        builder.jump(stretch, &[end]);
        builder.block = stretch;
        builder.jump(header, &state);

        // The last stretch has the loop's own bound, so the loop still ends in the original.
        let onward = builder.function[header].terminator.edges()[exit].clone();
        self.retest(
            &mut builder,
            header,
            [self.test.tested, stretch_end],
            exit,
            Edge::new(stretched, &[]),
        );
        builder.block = stretched;
        let is_over = builder.compare(Equal, stretch_end, bound);
        let doubled = builder.binary(Add, stretch_length, stretch_length);
        builder.branch(is_over, onward, Edge::new(head, &[&parameters[..], &[doubled]].concat()));
        for block in [head, header] {
            (function[block].location, function[block].mark) = (location, LoopMark::Tuned);
        }
    }

    /// Which edge of the header leaves the loop.
    fn exit(&self, function: &Function, data: &LoopData) -> usize {
        usize::from(data.blocks.contains(&function[data.header].terminator.edges()[0].target))
    }

    /// The bound under which the loop makes `length` iterations from `counter`.
    fn bound_after(&self, builder: &mut Builder, counter: Value, mut length: Value) -> Value {
        let ty = builder.function.type_of(counter);
        if ty != Type::I64 {
            length = builder.instruction(Truncate, ty, &[length]);
        }
        if !matches!(self.test.opcode, SignedLess | UnsignedLess | SignedGreater | UnsignedGreater)
        {
            length = builder.binary_with(Subtract, length, 1);
        }
        builder.binary(if self.step > 0 { Add } else { Subtract }, counter, length)
    }

    /// Makes a header compare its counter with another bound, and leave by another edge.
    fn retest(
        &self,
        builder: &mut Builder,
        header: Block,
        [counter, bound]: [Value; 2],
        exit: usize,
        leave: Edge,
    ) {
        builder.block = header;
        let stay = builder.function[header].terminator.edges()[1 - exit].clone();
        let goes_on = builder.compare(self.test.opcode, counter, bound);
        builder.branch(goes_on, stay, leave);
    }

    /// Jumps to a copy of the loop in which each subject is a counter, from what `starts` has for it.
    /// Returns the copy's header, and the counter that that tests.
    fn affine_copy(
        &self,
        builder: &mut Builder,
        data: &LoopData,
        state: &[Value],
        starts: &FxHashMap<Value, Value>,
    ) -> (Block, Value) {
        let mut copier = Copier::default();
        let blocks = copier.copy_blocks(builder.function, &data.blocks);
        let copy_of: FxHashMap<_, _> = copier.copies.into_iter().collect();
        let (header, mut first, mut counters) = (blocks[0], state.to_vec(), Vec::new());
        for &subject in &self.subjects {
            let mut counter = copy_of[&subject];
            if builder.function.instruction(subject).is_some() {
                let stem = builder.function[subject].name().stem.clone();
                counter = builder.function.add_parameter(
                    header,
                    builder.function.type_of(subject),
                    stem.as_deref(),
                );
                first.push(starts[&subject]);
                let replacement = |value| if value == copy_of[&subject] { counter } else { value };
                blocks.iter().for_each(|&block| replace_uses(builder.function, block, replacement));
            }
            counters.push((counter, self.slopes.of(subject)));
        }
        counters.extend(
            self.slopes
                .trailing
                .iter()
                .filter(|(it, _)| !self.subjects.contains(it))
                .map(|(it, _)| (copy_of[it], self.slopes.of(*it))),
        );
        builder.jump(header, &first);

        builder.block = blocks
            [data.blocks.iter().position(|&it| it == data.latches[0]).expect("it is in the loop")];
        let mut next = builder.function[builder.block].terminator.edges()[0].arguments.clone();
        next.extend(&first[state.len()..]);
        for (counter, slope) in counters {
            let position = builder.function[header].parameters.iter().position(|&it| it == counter);
            next[position.expect("it is a parameter")] = builder.binary_with(Add, counter, slope);
        }
        builder.jump(header, &next);
        (header, copy_of[&self.test.tested])
    }
}
