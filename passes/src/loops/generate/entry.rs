//! The ways into and out of a new nest: the guard before it, and the results after it.

use loupec_ir::{Block, Builder, Edge, Function, LoopMark, Opcode, Target, Terminator, Value};
use rustc_hash::FxHashMap;

use super::builder::NestBuilder;
use super::statements::Emission;
use super::{Generator, Register, Tasks, guard, search};
use crate::analysis::{Loop, LoopForest};
use crate::edit::{copy_parameter, repair_uses, replace_uses};
use crate::loops::math::Formula;
use crate::loops::model::guard::Sum;
use crate::loops::model::{FinalCount, Nest, Start};
use crate::loops::scan::Ast;

/// Adds each new nest to the function that it was raised from, whose loops are `forest`.
pub(crate) fn install<'a>(
    function: &mut Function,
    forest: &LoopForest,
    nests: impl Iterator<Item = (&'a Nest, &'a Ast, Target)>,
    tasks: &mut Tasks,
) {
    let (mut results, mut copies) = (FxHashMap::default(), Vec::new());
    for (nest, ast, target) in nests {
        let root = forest.headed_by(nest.outermost().header).expect("a nest is a loop");
        if nest.is_search() {
            let start = search::begin(function, nest, &forest[root].blocks, &mut copies);
            Generator::new(function, start, (nest, ast, target), tasks).skip_ahead();
            continue;
        }
        let join = reroute_exit(function, nest, forest, root);
        for (&(old, _), &merged) in nest.results.iter().zip(&function[join].parameters) {
            results.insert(old, (merged, root));
        }
        Generator::new(function, nest.preheader, (nest, ast, target), tasks).whole(join);
    }

    // Past a nest, its values come from whichever version ran.
    for block in function.layout.clone() {
        replace_uses(function, block, |value| match results.get(&value) {
            Some(&(merged, root)) if !forest.contains(root, block) => merged,
            _ => value,
        });
    }
    if !copies.is_empty() {
        repair_uses(function, &copies);
    }
}

/// Makes the original nest a fallback, which leaves through a new block.
fn reroute_exit(function: &mut Function, nest: &Nest, forest: &LoopForest, root: Loop) -> Block {
    let mark = if nest.keeps_original() { LoopMark::Spare } else { LoopMark::Fallback };
    nest.loops.values().for_each(|source| function[source.header].mark = mark);
    let join = function.add_block("nest.exit");
    let arguments: Vec<_> = nest.results.iter().map(|&(value, _)| value).collect();
    arguments.iter().for_each(|&value| _ = copy_parameter(function, value, join));
    let mut edges = function[nest.outermost().header].terminator.edges_mut().iter_mut();
    let exit = edges.find(|edge| !forest.contains(root, edge.target)).expect("a counted loop ends");
    let onward = std::mem::replace(exit, Edge { target: join, arguments });
    function[join].terminator = Terminator::Jump(onward);
    join
}

impl<'a> Generator<'a> {
    /// A generator at the end of `block`, which jumps to the original nest.
    fn new(
        function: &'a mut Function,
        block: Block,
        (nest, ast, target): (&'a Nest, &'a Ast, Target),
        tasks: &'a mut Tasks,
    ) -> Self {
        let builder = Builder { function, block, location: nest.location() };
        let builder = NestBuilder::new(builder, &nest.invariants);
        let (enclosing, arrays, registers, escape) = Default::default();
        Self { nest, ast, target, builder, enclosing, arrays, registers, escape, tasks }
    }

    /// Emits everything. The two versions of the nest meet in `join`.
    fn whole(mut self, join: Block) {
        let nest = self.nest;
        self.branch_on_length();
        self.branch_on_guard();
        let temporaries = nest.arrays.values().filter(|array| !array.is_given());
        let temporaries = temporaries.map(|array| self.arrays.add(&mut self.builder, array));
        let temporaries: Vec<Value> = temporaries.collect();
        self.start_variables();
        self.sequence(&self.ast.body);
        self.settle();

        self.builder.location = nest.location();
        nest.final_counts.iter().for_each(|count| self.assign_final_count(count));
        self.store_variables();
        let result = |&(_, id): &_| self.expression(id, &mut Emission::new(&[], &[]));
        let results: Vec<_> = nest.results.iter().map(result).collect();
        // Releasing the first allocation frees them all.
        if let Some(&first) = temporaries.first() {
            self.builder.effect(Opcode::Release, &[first]);
        }
        self.builder.jump(join, &results);
    }

    pub(super) fn start_variables(&mut self) {
        for (id, variable) in &self.nest.variables {
            let value = match variable.start {
                Start::Nothing => continue,
                Start::Value(value) => value,
                Start::Memory(base) => self.builder.load(variable.ty, &[base]),
            };
            self.registers.insert(Register::Variable(id, Vec::new()), value);
        }
    }

    /// Puts back the variables that live in memory.
    pub(super) fn store_variables(&mut self) {
        for (id, variable) in &self.nest.variables {
            if let Start::Memory(base) = variable.start {
                self.builder.store(self.registers[&Register::Variable(id, Vec::new())], &[base]);
            }
        }
    }

    fn assign_final_count(&mut self, count: &FinalCount) {
        let here = &mut Emission::new(&count.iterations, &[]);
        let condition = self.builder.all_hold(count.constraints.iter().map(|form| here.form(form)));
        self.when(condition, |this| {
            let value = this.expression(count.value, here);
            this.registers.insert(Register::Variable(count.variable, Vec::new()), value);
        });
    }

    /// Sends a short run straight to the original nest.
    fn branch_on_length(&mut self) {
        let builder = &mut self.builder;
        let span = |range| {
            let [first, last] = builder.bounds(range);
            builder.binary(Opcode::Subtract, last, first)
        };
        let spans = self.nest.open_ranges.iter().map(span).collect();
        let Some(longest) = builder.reduce(Opcode::SignedMaximum, spans) else { return };
        let least = builder.long(self.nest.least_trips() - 1);
        let is_long = builder.compare(Opcode::SignedGreaterOrEqual, longest, least);
        let (original, long) = (
            builder.function[builder.block].terminator.clone(),
            builder.function.add_block("nest.long"),
        );
        builder.branch(is_long, Edge::new(long, &[]), original.edges()[0].clone());
        builder.block = long;
        builder.terminate(original);
    }

    /// Ends the block ahead of the original nest, and goes on in one where the guard has passed.
    pub(super) fn branch_on_guard(&mut self) {
        for array in self.nest.arrays.values().filter(|array| array.is_given()) {
            self.arrays.add(&mut self.builder, array);
        }
        let (builder, clauses) = (&mut self.builder, &self.nest.guard.clauses);
        let span = match self.nest.long_range() {
            Some([Formula::Affine(first), Formula::Affine(last)]) => {
                Some(Sum { affine: last.clone() - first.clone(), terms: Vec::new() })
            }
            _ => None,
        };
        let test = |clause| guard::test(builder, &self.arrays, clause, span.as_ref());
        let tests = clauses.iter().map(test).collect();
        let original = builder.function[builder.block].terminator.edges()[0].clone();
        let (passes, start) =
            (builder.reduce(Opcode::And, tests), builder.function.add_block("nest"));
        if let Some(passes) = passes {
            builder.function.rename(passes, "guard");
            builder.branch(passes, Edge::new(start, &[]), original);
        } else {
            builder.jump(start, &[]);
        }
        builder.block = start;
    }
}
