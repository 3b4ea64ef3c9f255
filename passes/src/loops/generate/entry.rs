//! The ways into and out of a new nest: the guard before it, and the results after it.

use loupec_ir::Opcode::*;
use loupec_ir::{Block, Builder, Edge, Function, LoopMark, Terminator, Type, Value};
use rustc_hash::FxHashMap;

use super::statements::Site;
use super::{Generator, Layout, Register, Tasks};
use crate::analysis::LoopForest;
use crate::loops::code::{Instance, Listing};
use crate::loops::guard::{Clause, LARGEST_PARAMETER, Span};
use crate::loops::math::Symbol;
use crate::loops::model::{Memory, Nest, Start};

/// Adds each listing to the function that its nest was raised from, whose loops are `forest`.
pub(crate) fn install(
    function: &mut Function,
    forest: &LoopForest,
    nests: &[(&Nest, &Listing)],
    tasks: &mut Tasks,
) {
    let mut results = FxHashMap::default();
    for &(nest, listing) in nests {
        let (invariants, layouts, lockstep, facts, registers, cache, forms, verdicts) =
            Default::default();
        let (builder, counters) =
            (Builder::new(function, nest.preheader), vec![None; listing.counters.len()]);
        let generator = Generator {
            builder,
            nest,
            listing,
            tasks,
            invariants,
            layouts,
            counters,
            lockstep,
            facts,
            is_leftover: false,
            registers,
            cache,
            forms,
            verdicts,
        };
        let (join, root) = (
            generator.whole(forest),
            forest.headed_by(nest.loops[0].header).expect("a nest is a loop"),
        );
        results.extend(
            nest.results
                .iter()
                .zip(&function[join].parameters)
                .map(|(old, &new)| (old.0, (new, root))),
        );
    }

    // Past a nest, its values come from whichever version ran.
    for block in function.layout.clone() {
        let replace = |value: Value| match results.get(&value) {
            Some(&(merged, root)) if !forest.contains(root, block) => merged,
            _ => value,
        };
        for value in function[block].instructions.clone() {
            function
                .instruction_mut(value)
                .into_iter()
                .flat_map(|it| &mut it.operands)
                .for_each(|it| *it = replace(*it));
        }
        function[block].terminator.map_uses(replace);
    }
}

impl Generator<'_> {
    /// Emits everything, and returns the block in which the two versions meet.
    fn whole(mut self, forest: &LoopForest) -> Block {
        let nest = self.nest;
        self.builder.location = nest.location();
        let join = self.reroute_exit(forest);
        self.copy_invariants();
        let passes = self.guard();
        let original = self.builder.function[nest.preheader].terminator.edges()[0].clone();
        let start = self.builder.function.add_block("nest");
        match nest.guard.clauses.is_empty() {
            true => self.builder.jump(start, &[]),
            false => self.builder.branch(passes, Edge::new(start, &[]), original),
        }

        self.builder.block = start;
        let temporaries = self.allocate_temporaries();
        for (index, variable) in nest.variables.iter().enumerate() {
            let value = match variable.start {
                Start::Nothing => continue,
                Start::Value(value) => value,
                Start::Memory(base) => self.builder.load(variable.ty, &[base]),
            };
            self.registers.insert(Register::Variable(index, Vec::new()), value);
        }
        self.sequence(&self.listing.body);
        self.settle();

        self.builder.location = nest.location();
        for (index, variable) in nest.variables.iter().enumerate() {
            if let Start::Memory(base) = variable.start {
                self.builder.store(self.registers[&Register::Variable(index, Vec::new())], &[base]);
            }
        }
        let (outside, copy) = (Instance { statement: 0, iterations: Vec::new() }, Vec::new());
        let results: Vec<_> = nest
            .results
            .iter()
            .map(|it| self.expression(it.1, &mut Site::new(&outside, &copy)))
            .collect();
        if let Some(first) = temporaries {
            self.builder.effect(Release, &[first]);
        }
        self.builder.jump(join, &results);
        join
    }

    /// Makes the original nest a fallback, which leaves through a new block.
    fn reroute_exit(&mut self, forest: &LoopForest) -> Block {
        let (nest, function) = (self.nest, &mut *self.builder.function);
        nest.loops.iter().for_each(|source| function[source.header].mark = LoopMark::Fallback);
        let join = function.add_block("nest.exit");
        let arguments: Vec<_> = nest.results.iter().map(|result| result.0).collect();
        for &value in &arguments {
            let stem = function[value].name().stem.clone();
            function.add_parameter(join, function.type_of(value), stem.as_deref());
        }
        let header = nest.loops[0].header;
        let root = forest.headed_by(header).expect("a nest is a loop");
        let exit = function[header]
            .terminator
            .edges_mut()
            .iter_mut()
            .find(|edge| !forest.contains(root, edge.target));
        let onward =
            std::mem::replace(exit.expect("a counted loop ends"), Edge { target: join, arguments });
        function[join].terminator = Terminator::Jump(onward);
        join
    }

    fn copy_invariants(&mut self) {
        for &value in &self.nest.invariants {
            let mut instruction =
                self.builder.function.instruction(value).expect("an instruction").clone();
            instruction.operands.iter_mut().for_each(|operand| *operand = self.invariant(*operand));
            let (ty, location) =
                (self.builder.function[value].ty, self.builder.function[value].location);
            let copy = self.builder.function.add_instruction(instruction, ty, location);
            self.builder.function.inherit_name(copy, value);
            self.builder.keep(copy);
            self.invariants.insert(value, copy);
        }
        for array in &self.nest.arrays {
            if let Memory::Given { base, inner_extents } = &array.memory {
                let inner_extents = inner_extents.iter().map(|extent| self.form(extent)).collect();
                self.layouts.push(Layout {
                    base: self.invariant(*base),
                    inner_extents,
                    origins: Vec::new(),
                });
            }
        }
    }

    /// Returns the first allocation, whose release frees them all.
    fn allocate_temporaries(&mut self) -> Option<Value> {
        let given = self.layouts.len();
        for array in &self.nest.arrays[given..] {
            let Memory::Temporary { ranges } = &array.memory else {
                unreachable!("temporaries come last")
            };
            let ends: Vec<_> = ranges
                .iter()
                .map(|(first, last)| [first, last].map(|end| self.formula(end)))
                .collect();
            let extents: Vec<_> =
                ends.iter().map(|&[first, last]| self.length(first, last)).collect();
            let count = extents
                .iter()
                .copied()
                .reduce(|left, right| self.builder.binary(Multiply, left, right));
            let base = self.builder.instruction(
                Allocate(array.element),
                Type::POINTER,
                &[count.expect("it has a dimension")],
            );
            self.builder.function.rename(base, &array.name);
            let origins = ends.iter().map(|ends| ends[0]).collect();
            self.layouts.push(Layout { base, inner_extents: extents[1..].to_vec(), origins });
        }
        self.layouts.get(given).map(|layout| layout.base)
    }

    fn guard(&mut self) -> Value {
        let tests: Vec<_> =
            self.nest.guard.clauses.iter().map(|clause| self.clause(clause)).collect();
        let passes = self.all_of(&tests);
        if !tests.is_empty() {
            self.builder.function.rename(passes, "guard");
        }
        passes
    }

    fn clause(&mut self, clause: &Clause) -> Value {
        match clause {
            Clause::Modest(value) => {
                let raised =
                    self.builder.binary_with(Add, self.invariant(*value), LARGEST_PARAMETER);
                let width = self.integer(2 * LARGEST_PARAMETER);
                self.builder.compare(UnsignedLessOrEqual, raised, width)
            }
            Clause::NotZero(value) => {
                let zero = self.builder.integer(self.builder.function.type_of(*value), 0);
                self.builder.compare(NotEqual, self.invariant(*value), zero)
            }
            Clause::NotNegative(parts) if parts.len() == 1 && parts[0].0.is_empty() => {
                self.not_negative(&parts[0].1)
            }
            Clause::NotNegative(parts) => {
                let zero = self.integer(0);
                let sum = parts.iter().fold(zero, |sum, (factors, formula)| {
                    let product = factors.iter().fold(self.formula(formula), |product, &factor| {
                        let factor = self.form(&Symbol::Parameter(factor).into());
                        self.builder.binary(Multiply, product, factor)
                    });
                    self.builder.binary(Add, sum, product)
                });
                self.builder.compare(SignedGreaterOrEqual, sum, zero)
            }
            Clause::Apart(spans) => {
                let [own, other] = spans.each_ref().map(|span| self.byte_range(span));
                let [before, after] = [(own, other), (other, own)].map(|(lower, upper)| {
                    self.builder.compare(SignedLessOrEqual, lower[1], upper[0])
                });
                self.builder.binary(Or, before, after)
            }
        }
    }

    /// The addresses at which a span starts and ends.
    fn byte_range(&mut self, span: &Span) -> [Value; 2] {
        [span.first.clone(), span.last.plus(1)].map(|row| {
            let row = self.formula(&row);
            let layout = &self.layouts[span.array];
            let elements = layout
                .inner_extents
                .iter()
                .fold(row, |product, &extent| self.builder.binary(Multiply, product, extent));
            let bytes = self.builder.binary_with(
                Multiply,
                elements,
                self.nest.arrays[span.array].element.bytes().into(),
            );
            let base = self.builder.instruction(Address, Type::I64, &[layout.base]);
            self.builder.binary(Add, base, bytes)
        })
    }
}
