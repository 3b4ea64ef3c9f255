//! Loop-invariant code motion. See `licm.md`.
//!
//! Read more in Muchnick, "Advanced Compiler Design and Implementation", section 13.2.

use cranelift_entity::SecondaryMap;
use loupec_ir::{
    Block, ControlFlowGraph, DominatorTree, Function, LoopMark, Module, Opcode, Shape, Value,
};

use crate::analysis::{
    Aliases, Effects, Loop, LoopForest, has_loop, is_always_in_bounds, is_covered_at,
};
use crate::edit::{Scope, add_preheaders, each_function};
use crate::{Action, Context, Level, Pass};

pub(crate) static PASS: Pass = Pass {
    name: "licm",
    summary: "Moves what does not change in a loop, loads and checks too, ahead of it",
    explanation: include_str!("licm.md"),
    level: Some(Level::O1),
    action: Action::Transform(run),
};

/// The most writes in a loop that its loads are compared with.
const MOST_WRITES: usize = 200;

struct Mover<'a> {
    effects: &'a Effects,
    forest: &'a LoopForest,
    tree: &'a DominatorTree,
    homes: SecondaryMap<Value, Option<Block>>,
    /// For each value that has moved, the header of the outermost loop that it has left.
    left: SecondaryMap<Value, Option<Block>>,
}

/// What is known of one loop while its instructions are visited in order.
struct Survey {
    id: Loop,
    preheader: Block,
    writes: Vec<Value>,
    /// Whether the loop does input or output, and so must keep its errors in order.
    is_observed: bool,
    /// Whether the first iteration is sure to get this far, unless a check stops the program.
    is_certain: bool,
    /// Whether a check that stays in the loop comes before this point.
    has_passed_check: bool,
}

fn run(module: &mut Module, context: &mut Context) -> bool {
    let effects = context.effects(module);
    each_function(module, context, |function, scope| {
        has_loop(function) && hoist(function, &effects, scope)
    })
}

fn hoist(function: &mut Function, effects: &Effects, scope: &mut Scope) -> bool {
    let mut changed = add_preheaders(function, &LoopForest::of(function));
    let graph = ControlFlowGraph::new(function);
    let tree = DominatorTree::new(function, &graph);
    let forest = LoopForest::new(function, &graph, &tree);
    let (homes, left) = (function.defining_blocks(), SecondaryMap::new());
    let mut mover = Mover { effects, forest: &forest, tree: &tree, homes, left };
    // Inner loops first: what leaves one lands in the next, and may leave that too.
    for id in forest.loops().rev() {
        if let Some(preheader) = forest.preheader(id, function, &graph)
            && function[forest[id].header].mark != LoopMark::Fallback
        {
            changed |= mover.empty_loop(function, id, preheader, scope);
        }
    }
    mover.report(function, scope);
    changed
}

impl Mover<'_> {
    fn empty_loop(
        &mut self,
        function: &mut Function,
        id: Loop,
        preheader: Block,
        scope: &mut Scope,
    ) -> bool {
        let data = &self.forest[id];
        let mut survey = self.survey(function, id, preheader);
        let exits = self.forest.exits(id, function);
        let ends = || exits.iter().map(|&(from, _)| from).chain(data.latches.iter().copied());
        // A block that dominates this one runs before the first iteration ends in any way.
        let last_certain = ends().reduce(|above, end| {
            let mut ancestors = std::iter::successors(Some(above), |&at| self.tree.parent(at));
            ancestors.find(|&at| self.tree.dominates(at, end)).unwrap_or(data.header)
        });
        let before = function[preheader].instructions.len();
        for &block in &data.blocks {
            if self.forest.innermost(block) != Some(id) {
                // An inner loop may never end. Whatever could leave it has left already.
                survey.is_certain = false;
                continue;
            }
            let always_runs = last_certain.is_some_and(|last| self.tree.dominates(block, last));
            let mut kept = Vec::new();
            for value in function[block].instructions.clone() {
                if self.can_move(function, value, &survey, always_runs && survey.is_certain, scope)
                {
                    self.left[value] = Some(data.header);
                    self.homes[value] = Some(preheader);
                    function[preheader].instructions.push(value);
                } else {
                    survey.is_certain &= !self.is_barrier(function, value, &survey);
                    survey.has_passed_check |=
                        function.opcode(value).is_some_and(|opcode| opcode.shape() == Shape::Check);
                    kept.push(value);
                }
            }
            function[block].instructions = kept;
        }
        function[preheader].instructions.len() > before
    }

    fn survey(&self, function: &Function, id: Loop, preheader: Block) -> Survey {
        let aliases = Aliases::new(function, self.effects);
        let instructions =
            || self.forest[id].blocks.iter().flat_map(|&block| &function[block].instructions);
        let writes = instructions().copied().filter(|&value| aliases.is_writer(value)).collect();
        let is_observed =
            instructions().filter_map(|&value| function.opcode(value)).any(|opcode| {
                opcode.shape() == Shape::InputOutput
                    || opcode.callee().is_some_and(|callee| self.effects[callee].has_input_output)
            });
        Survey { id, preheader, writes, is_observed, is_certain: true, has_passed_check: false }
    }

    fn can_move(
        &self,
        function: &Function,
        value: Value,
        survey: &Survey,
        is_certain: bool,
        scope: &mut Scope,
    ) -> bool {
        let Some((opcode, operands)) = function.operation(value) else { return false };
        let is_inside = |&used: &Value| {
            self.homes[used].is_some_and(|home| self.forest.contains(survey.id, home))
        };
        if operands.iter().any(is_inside) {
            return false;
        }
        let is_harmless = match opcode {
            Opcode::Load if !self.is_unchanged(function, value, survey, scope) => return false,
            Opcode::Load => {
                is_always_in_bounds(function, scope.globals, value)
                    || is_covered_at(function, scope.globals, value, self.tree, survey.preheader)
            }
            Opcode::Call(callee) if self.effects[callee].is_pure() => false,
            _ if opcode.is_pure() || opcode.shape() == Shape::Check => {
                function.is_speculatable(value)
            }
            _ => return false,
        };
        let obstacle = match (is_certain, survey.has_passed_check) {
            _ if is_harmless => return true,
            (false, _) => "the loop is not sure to reach it",
            // `ranges` may have removed its own check on the strength of the one that stays.
            (true, true) if opcode.shape() != Shape::Check => "it may rely on a check before it",
            (true, _) => return true,
        };
        if self.left[value].is_none() {
            scope.missed(function, value, |words| {
                let phrase = words.phrase(value);
                format!("{phrase} is invariant, but stays: it could fault, and {obstacle}")
            });
        }
        false
    }

    fn is_unchanged(
        &self,
        function: &Function,
        load: Value,
        survey: &Survey,
        scope: &mut Scope,
    ) -> bool {
        if survey.writes.len() > MOST_WRITES {
            return false;
        }
        let aliases = Aliases::new(function, self.effects);
        let spoiler = survey.writes.iter().find(|&&write| aliases.may_write(write, load));
        if let Some(&write) = spoiler.filter(|_| self.left[load].is_none()) {
            scope.missed(function, load, |words| {
                format!(
                    "{} stays in the loop: {} may change it",
                    words.phrase(load),
                    words.phrase(write)
                )
            });
        }
        spoiler.is_none()
    }

    /// Whether nothing that can fault may move past `value`.
    fn is_barrier(&self, function: &Function, value: Value, survey: &Survey) -> bool {
        match function.opcode(value) {
            // What follows may owe its safety to the asserted condition.
            Some(Opcode::CheckAssert | Opcode::CheckAssume | Opcode::CheckUse) => true,
            Some(Opcode::Allocate(_)) => true,
            Some(Opcode::Call(callee) | Opcode::Parallel(callee)) => {
                let callee = &self.effects[callee];
                callee.has_input_output || callee.may_not_end || callee.may_fault
            }
            // This may be all that guards a later division of something invariant.
            Some(Opcode::CheckDivisor) => true,
            Some(opcode) if opcode.shape() == Shape::Check => survey.is_observed,
            Some(opcode) => opcode.shape() == Shape::InputOutput,
            None => false,
        }
    }

    fn report(&self, function: &Function, scope: &mut Scope) {
        for (value, header) in self.left.iter().filter_map(|(value, left)| Some((value, (*left)?)))
        {
            if function.opcode(value).is_some_and(|opcode| opcode.shape() == Shape::Convert) {
                continue;
            }
            scope.applied(function, value, |words| {
                format!(
                    "moved {} out of the loop on line {}",
                    words.phrase(value),
                    function[header].location.line
                )
            });
        }
    }
}
