//! Functions that tail-call each other become one function that calls itself.
//! See `mutual-recursion.md`.

use loupec_ir::Opcode::{Call, Equal};
use loupec_ir::{Builder, Constant, Edge, Function, FunctionId, Module, Terminator, Type, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::tail_call::TailCall;
use crate::analysis::{CallGraph, Effects};
use crate::edit::{Copier, FreshNames, Scope, emptied, rewrite};
use crate::{Context, Level, Pass};

pub(crate) static PASS: Pass = Pass {
    name: "mutual-recursion",
    summary: "Joins functions that tail-call each other, so that they can become one loop",
    explanation: include_str!("mutual-recursion.md"),
    level: Some(Level::O1),
    transform: run,
};

/// How a member of the group is called through the joint function.
struct Member {
    selector: i64,
    /// Which of the joint function's parameters carries each of its own.
    positions: Vec<usize>,
}

fn run(module: &mut Module, context: &mut Context) -> bool {
    let graph = CallGraph::new(module);
    if graph.components().iter().all(|members| members.len() == 1) {
        return false;
    }
    let (effects, mut names) = (Effects::new(module, &graph), FreshNames::new(module));
    let mut scope = Scope { globals: &module.globals, remarks: &mut context.remarks };
    let components = graph.components().iter().filter(|members| members.len() > 1);
    let groups: Vec<_> =
        components.map(|members| tail_callers(module, members, &effects, &mut scope)).collect();
    for group in groups.iter().filter(|group| !group.is_empty()) {
        let joint = join(module, group, &mut names);
        for function in group.iter().map(|&id| &module.functions[id]) {
            context.remarks.applied(function, function.location, || {
                let (name, joint) = (&function.name, &module.functions[joint].name);
                format!(
                    "`{name}` is in a cycle of tail calls, so its code joins the others' in \
                     `{joint}`"
                )
            });
        }
    }
    groups.iter().any(|group| !group.is_empty())
}

/// The members of a component from which tail calls of other members can go on for ever.
fn tail_callers(
    module: &Module,
    members: &[FunctionId],
    effects: &Effects,
    scope: &mut Scope,
) -> Vec<FunctionId> {
    let mut callers = FxHashMap::<FunctionId, Vec<FunctionId>>::default();
    let mut counts = FxHashMap::<FunctionId, usize>::default();
    for &id in members {
        let function = &module.functions[id];
        for &block in &function.layout {
            for &call in &function[block].instructions {
                if let Some(Call(callee)) = function.opcode(call)
                    && callee != id
                    && members.binary_search(&callee).is_ok()
                {
                    match TailCall::new(function, block, call, effects) {
                        Ok(_) if module.functions[callee].result != function.result => {}
                        Ok(_) => {
                            callers.entry(callee).or_default().push(id);
                            *counts.entry(id).or_default() += 1;
                        }
                        Err(obstacle) => scope.missed(function, call, |words| {
                            format!("this is no tail call: {}", obstacle.describe(words))
                        }),
                    }
                }
            }
        }
    }
    let mut dead_ends: Vec<_> =
        members.iter().copied().filter(|id| !counts.contains_key(id)).collect();
    while let Some(id) = dead_ends.pop() {
        for caller in callers.remove(&id).unwrap_or_default() {
            if *counts.entry(caller).and_modify(|count| *count -= 1).or_default() == 0 {
                dead_ends.push(caller);
            }
        }
    }
    let mut group: Vec<_> =
        members.iter().copied().filter(|id| counts.get(id) > Some(&0)).collect();
    let result = group.first().map(|&id| module.functions[id].result);
    group.retain(|&id| Some(module.functions[id].result) == result);
    group
}

/// Adds a function that does the work of whichever member its first argument selects, and makes
/// each member a call of that.
fn join(module: &mut Module, group: &[FunctionId], names: &mut FreshNames) -> FunctionId {
    let first = &module.functions[group[0]];
    let mut joint = Function::new("", first.result);
    names.derive(&mut joint, first, "joint");
    let selector = joint.add_parameter(joint.entry(), Type::I32, Some("which"));
    let mut member = |(selector, &id)| {
        (id, Member { selector, positions: share_parameters(&mut joint, &module.functions[id]) })
    };
    let members: FxHashMap<_, _> = (0..).zip(group).map(&mut member).collect();
    let (parameters, joint_id) = (joint.parameters().to_vec(), module.functions.next_key());

    let mut block = joint.entry();
    for id in group {
        let (Member { selector: wanted, positions }, body) = (&members[id], &module.functions[*id]);
        let start = Copier::importing(body).copy_blocks(&mut joint, &body.layout)[0];
        let edge =
            Edge { target: start, arguments: positions.iter().map(|&at| parameters[at]).collect() };
        let mut builder = Builder::new(&mut joint, block);
        if Some(id) == group.last() {
            builder.terminate(Terminator::Jump(edge));
        } else {
            block = builder.function.add_block("dispatch");
            let wanted = builder.integer(Type::I32, *wanted);
            let is_wanted = builder.compare(Equal, selector, wanted);
            builder.branch(is_wanted, edge, Edge::new(block, &[]));
        }
    }
    joint.normalize();
    rewrite(&mut joint, |builder, value| {
        let member = builder
            .function
            .opcode(value)
            .and_then(|opcode| if let Call(id) = opcode { members.get(&id) } else { None });
        let arguments = builder.function.operands(value).to_vec();
        member.map(|member| member.call(builder, joint_id, &arguments, parameters.clone())).into()
    });

    for id in group {
        let mut stub = emptied(&module.functions[*id]);
        let (entry, arguments) = (stub.entry(), stub.parameters().to_vec());
        let zeros =
            parameters.iter().map(|&it| stub.constant(Constant::zero(joint.type_of(it)))).collect();
        let mut builder = Builder { location: stub.location, function: &mut stub, block: entry };
        let result = members[id].call(&mut builder, joint_id, &arguments, zeros);
        builder.terminate(Terminator::Return((joint.result != Type::VOID).then_some(result)));
        module.functions[*id] = stub;
    }
    module.functions.push(joint)
}

/// Finds or adds a parameter of `joint` for each parameter of `member`.
fn share_parameters(joint: &mut Function, member: &Function) -> Vec<usize> {
    let mut taken = FxHashSet::from_iter([0]);
    let position = |&parameter: &Value| {
        let ty = member.type_of(parameter);
        let count = joint.parameters().len();
        let free = (0..count)
            .find(|at| joint.type_of(joint.parameters()[*at]) == ty && !taken.contains(at));
        if free.is_none() {
            joint.add_parameter(joint.entry(), ty, member[parameter].name().stem.as_deref());
        }
        taken.insert(free.unwrap_or(count));
        free.unwrap_or(count)
    };
    member.parameters().iter().map(position).collect()
}

impl Member {
    /// Builds a call of the joint function. `operands` fills the places that this member ignores.
    fn call(
        &self,
        builder: &mut Builder,
        joint: FunctionId,
        arguments: &[Value],
        mut operands: Vec<Value>,
    ) -> Value {
        operands[0] = builder.integer(Type::I32, self.selector);
        self.positions.iter().zip(arguments).for_each(|(&at, &argument)| operands[at] = argument);
        builder.instruction(Call(joint), builder.function.result, &operands)
    }
}
