//! The ways into and out of a new nest: the guard before it, and the results after it.

use loupec_ir::{Block, Builder, Edge, Function, LoopMark, Opcode, Target, Terminator, Value};
use rustc_hash::FxHashMap;

use super::builder::NestBuilder;
use super::statements::Emission;
use super::{Generator, Register, Tasks, guard};
use crate::analysis::{Loop, LoopForest};
use crate::edit::{copy_parameter, replace_uses};
use crate::loops::model::{Array, FinalCount, Memory, Nest, Start};
use crate::loops::scan::Ast;

/// Adds each new nest to the function that it was raised from, whose loops are `forest`.
pub(crate) fn install<'a>(
    function: &mut Function,
    forest: &LoopForest,
    nests: impl Iterator<Item = (&'a Nest, &'a Ast, Target)>,
    tasks: &mut Tasks,
) {
    let mut results = FxHashMap::default();
    for (nest, ast, target) in nests {
        let root = forest.headed_by(nest.outermost().header).expect("a nest is a loop");
        let join = reroute_exit(function, nest, forest, root);
        for (&(old, _), &merged) in nest.results.iter().zip(&function[join].parameters) {
            results.insert(old, (merged, root));
        }
        let builder = Builder { function, block: nest.preheader, location: nest.location() };
        let builder = NestBuilder::new(builder, &nest.invariants);
        let (enclosing, arrays, registers) = Default::default();
        Generator { nest, ast, target, builder, enclosing, arrays, registers, tasks }.whole(join);
    }

    // Past a nest, its values come from whichever version ran.
    for block in function.layout.clone() {
        replace_uses(function, block, |value| match results.get(&value) {
            Some(&(merged, root)) if !forest.contains(root, block) => merged,
            _ => value,
        });
    }
}

/// Makes the original nest a fallback, which leaves through a new block.
fn reroute_exit(function: &mut Function, nest: &Nest, forest: &LoopForest, root: Loop) -> Block {
    nest.loops.values().for_each(|source| function[source.header].mark = LoopMark::Fallback);
    let join = function.add_block("nest.exit");
    let arguments: Vec<_> = nest.results.iter().map(|&(value, _)| value).collect();
    arguments.iter().for_each(|&value| _ = copy_parameter(function, value, join));
    let mut edges = function[nest.outermost().header].terminator.edges_mut().iter_mut();
    let exit = edges.find(|edge| !forest.contains(root, edge.target)).expect("a counted loop ends");
    let onward = std::mem::replace(exit, Edge { target: join, arguments });
    function[join].terminator = Terminator::Jump(onward);
    join
}

impl Generator<'_> {
    /// Emits everything. The two versions of the nest meet in `join`.
    fn whole(mut self, join: Block) {
        let nest = self.nest;
        let is_given = |array: &&Array| matches!(array.memory, Memory::Given { .. });
        let (given, temporaries): (Vec<_>, Vec<_>) = nest.arrays.values().partition(is_given);
        given.into_iter().for_each(|array| _ = self.arrays.add(&mut self.builder, array));
        self.branch_on_guard();
        let temporaries =
            temporaries.into_iter().map(|array| self.arrays.add(&mut self.builder, array));
        let temporaries: Vec<Value> = temporaries.collect();
        for (id, variable) in &nest.variables {
            let value = match variable.start {
                Start::Nothing => continue,
                Start::Value(value) => value,
                Start::Memory(base) => self.builder.load(variable.ty, &[base]),
            };
            self.registers.insert(Register::Variable(id, Vec::new()), value);
        }
        self.sequence(&self.ast.body);
        self.settle();

        self.builder.location = nest.location();
        nest.final_counts.iter().for_each(|count| self.assign_final_count(count));
        for (id, variable) in &nest.variables {
            if let Start::Memory(base) = variable.start {
                self.builder.store(self.registers[&Register::Variable(id, Vec::new())], &[base]);
            }
        }
        let result = |&(_, id): &_| self.expression(id, &mut Emission::new(&[], &[]));
        let results: Vec<_> = nest.results.iter().map(result).collect();
        // Releasing the first allocation frees them all.
        if let Some(&first) = temporaries.first() {
            self.builder.effect(Opcode::Release, &[first]);
        }
        self.builder.jump(join, &results);
    }

    fn assign_final_count(&mut self, count: &FinalCount) {
        let here = &mut Emission::new(&count.iterations, &[]);
        let condition = self.builder.all_hold(count.constraints.iter().map(|form| here.form(form)));
        self.when(condition, |this| {
            let value = this.expression(count.value, here);
            this.registers.insert(Register::Variable(count.variable, Vec::new()), value);
        });
    }

    /// Ends the preheader, and goes on in the block where the guard has passed.
    fn branch_on_guard(&mut self) {
        let (builder, clauses) = (&mut self.builder, &self.nest.guard.clauses);
        let tests =
            clauses.iter().map(|clause| guard::test(builder, &self.arrays, clause)).collect();
        let original = builder.function[self.nest.preheader].terminator.edges()[0].clone();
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
