//! Sparse conditional constant propagation. See `fold.md`.
//!
//! Read more in Wegman and Zadeck, "Constant Propagation with Conditional Branches" (1991).

use cranelift_entity::{EntitySet, SecondaryMap};
use loupec_ir::meaning::{check_passes, evaluate, tested_operands};
use loupec_ir::{Block, Constant, Definition, Edge, Function, Opcode, Shape, Terminator, Value};
use smallvec::SmallVec;

use crate::analysis::dataflow::Fact;
use crate::analysis::{Globals, constant_position};
use crate::edit::{Outcome, Scope, each_function, retain_parameters, rewrite};
use crate::{Action, Level, Pass};

pub(crate) static PASS: Pass = Pass {
    name: "fold",
    summary: "Computes at compile time what is constant, along the branches that can be taken",
    explanation: include_str!("fold.md"),
    level: Some(Level::O1),
    action: Action::Transform(|module, context| each_function(module, context, run)),
};

/// Something to look at again when a fact changes.
#[derive(Clone, Copy)]
enum User {
    Instruction(Value),
    Terminator(Block),
    /// The argument at this position of the block's edges.
    Argument(Block, u32),
}

struct Solver<'a> {
    function: &'a Function,
    globals: &'a Globals,
    facts: SecondaryMap<Value, Fact>,
    reached: EntitySet<Block>,
    /// The users in the blocks that have been reached.
    users: SecondaryMap<Value, SmallVec<[User; 2]>>,
    new_blocks: Vec<Block>,
    pending: Vec<User>,
}

impl<'a> Solver<'a> {
    fn solve(function: &'a Function, globals: &'a Globals) -> SecondaryMap<Value, Fact> {
        let (facts, reached, users) = Default::default();
        let (new_blocks, pending) = (vec![function.entry()], Vec::new());
        let mut solver = Self { function, globals, facts, reached, users, new_blocks, pending };
        function.parameters().iter().for_each(|&parameter| solver.lower(parameter, Fact::Varying));
        loop {
            if let Some(user) = solver.pending.pop() {
                solver.visit(user);
            } else if let Some(block) = solver.new_blocks.pop() {
                solver.reach(block);
            } else {
                return solver.facts;
            }
        }
    }

    fn reach(&mut self, block: Block) {
        let function = self.function;
        for &value in &function[block].instructions {
            let user = User::Instruction(value);
            self.visit(user);
            if self.facts[value] != Fact::Varying {
                function.operands(value).iter().for_each(|&used| self.watch(used, user));
            }
        }
        let terminator = &function[block].terminator;
        terminator.operand().into_iter().for_each(|used| self.watch(used, User::Terminator(block)));
        for edge in terminator.edges() {
            for (position, &used) in (0..).zip(&edge.arguments) {
                self.watch(used, User::Argument(block, position));
            }
        }
        self.visit(User::Terminator(block));
    }

    fn watch(&mut self, used: Value, user: User) {
        if self.facts[used].constant().is_some() {
            self.users[used].push(user);
        }
    }

    fn visit(&mut self, user: User) {
        match user {
            User::Instruction(value) => {
                let constant = self.compute(value);
                self.lower(value, constant.map_or(Fact::Varying, Fact::Constant));
            }
            User::Terminator(block) => {
                for edge in self.open_edges(block) {
                    (0..edge.arguments.len()).for_each(|position| self.pass(edge, position));
                    if self.reached.insert(edge.target) {
                        self.new_blocks.push(edge.target);
                    }
                }
            }
            User::Argument(block, position) => {
                self.open_edges(block).iter().for_each(|edge| self.pass(edge, position as usize));
            }
        }
    }

    fn open_edges(&self, block: Block) -> &'a [Edge] {
        match &self.function[block].terminator {
            Terminator::Branch { condition, edges, .. }
                if let Some(known) = self.fact(*condition).constant() =>
            {
                std::slice::from_ref(&edges[usize::from(known.bits() == 0)])
            }
            terminator => terminator.edges(),
        }
    }

    fn pass(&mut self, edge: &Edge, position: usize) {
        if let Some(&argument) = edge.arguments.get(position) {
            self.lower(self.function[edge.target].parameters[position], self.fact(argument));
        }
    }

    fn lower(&mut self, value: Value, fact: Fact) {
        let fact = self.facts[value].meet(fact);
        if std::mem::replace(&mut self.facts[value], fact) != fact && fact == Fact::Varying {
            self.pending.extend(std::mem::take(&mut self.users[value]));
        }
    }

    fn fact(&self, value: Value) -> Fact {
        Fact::of(self.function, &self.facts, value)
    }

    fn compute(&self, value: Value) -> Option<Constant> {
        let ty = self.function.type_of(value);
        let known = |value| self.fact(value).constant();
        match self.function.operation(value)? {
            (Opcode::Select, &[test, x, y]) => known(if known(test)?.bits() != 0 { x } else { y }),
            (
                Opcode::Splat
                | Opcode::Extract
                | Opcode::Reverse
                | Opcode::LowHalf
                | Opcode::HighHalf
                | Opcode::Any,
                &[x, ..],
            ) => Some(Constant::from_bits(ty, known(x)?.bits())),
            (Opcode::Load, &[base, ..]) if !ty.is_vector() => {
                let Definition::Global(global) = self.function[base].definition else {
                    return None;
                };
                let global = Some(&self.globals[global]).filter(|global| global.is_constant)?;
                let access = self.function.access(value)?;
                let position = constant_position(access, |index| Some(known(index)?.signed()))?;
                Some(Constant::from_bits(ty, global.initial_bits(position)))
            }
            (opcode, operands) if opcode.is_lanewise() => {
                let operands: Option<SmallVec<[_; 3]>> =
                    operands.iter().map(|&x| known(x)).collect();
                evaluate(opcode, ty, &operands?)
            }
            _ => None,
        }
    }
}

fn run(function: &mut Function, scope: &mut Scope) -> bool {
    let facts = Solver::solve(function, scope.globals);
    report(function, &facts, scope);
    let mut changed = decide_branches(function, &facts, scope);
    if changed {
        function.normalize();
    }
    let substitute = |function: &mut Function, value: Value| {
        facts[value].constant().map_or(value, |constant| function.constant(constant))
    };
    changed |= rewrite(function, |builder, value| {
        let function = &mut *builder.function;
        if facts[value].constant().is_some() {
            return Outcome::Replace(substitute(function, value));
        }
        for position in 0..function.operands(value).len() {
            let operand = substitute(function, function.operands(value)[position]);
            function.instruction_mut(value).expect("it has operands").operands[position] = operand;
        }
        if always_passes(function, value) { Outcome::Delete } else { Outcome::Keep }
    });
    for block in function.layout.clone() {
        let mut terminator = std::mem::take(&mut function[block].terminator);
        terminator.map_uses(|value| substitute(function, value));
        function[block].terminator = terminator;
    }
    changed | retain_parameters(function, |parameter| facts[parameter].constant().is_none())
}

/// Whether `value` is a check on constants that satisfy it.
pub(super) fn always_passes(function: &Function, value: Value) -> bool {
    let check = function.operation(value).filter(|(opcode, _)| opcode.shape() == Shape::Check);
    check.is_some_and(|(opcode, operands)| {
        let bits = |&operand: &Value| function.as_constant(operand).map(Constant::bits);
        let tested: Option<SmallVec<[_; 3]>> = tested_operands(operands).iter().map(bits).collect();
        tested.is_some_and(|tested| check_passes(opcode, &tested))
    })
}

fn decide_branches(
    function: &mut Function,
    facts: &SecondaryMap<Value, Fact>,
    scope: &mut Scope,
) -> bool {
    let mut changed = false;
    for block in function.layout.clone() {
        if let Terminator::Branch { condition, ref edges, location } = function[block].terminator
            && let Some(known) = function.as_constant(condition).or(facts[condition].constant())
        {
            let taken = edges[usize::from(known.bits() == 0)].clone();
            scope.applied_at(function, location, |words| {
                format!("`{}` is always {known}, so the branch goes", words.expression(condition))
            });
            function[block].terminator = Terminator::Jump(taken);
            changed = true;
        }
    }
    changed
}

fn report(function: &Function, facts: &SecondaryMap<Value, Fact>, scope: &mut Scope) {
    if !scope.remarks.is_wanted() {
        return;
    }
    for value in function.instructions() {
        // A converted literal is no news.
        let is_news = function.opcode(value).is_some_and(|opcode| opcode.shape() != Shape::Convert);
        if let Some(known) = facts[value].constant().filter(|_| is_news) {
            scope.applied(function, value, |words| {
                format!("`{}` is always {known}", words.expression(value))
            });
        }
    }
}
