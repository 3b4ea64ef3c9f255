//! Functions that tail-call each other become one function that calls itself.
//! See `mutual-recursion.md`.

use loupec_ir::Opcode::{self, Call, Equal};
use loupec_ir::{Builder, Constant, Edge, Function, FunctionId, Module, Terminator, Type, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::tail_call::TailCall;
use super::tail_recursion::make_loops;
use crate::analysis::{CallGraph, Effects};
use crate::edit::{
    Copier, FreshNames, LARGEST_RECURSIVE_GROWTH, Scope, emptied, frame_bytes, rewrite,
};
use crate::remark::Reworking;
use crate::{Action, Context, Level, Pass};

pub(crate) static PASS: Pass = Pass {
    name: "mutual-recursion",
    summary: "Joins functions that tail-call each other, so that they can become one loop",
    explanation: include_str!("mutual-recursion.md"),
    level: Some(Level::O1),
    action: Action::Transform(run),
};

/// The most bytes of the others' local arrays that a member may carry, if that is only once.
const LARGEST_GROWTH: u64 = 1 << 20;

/// How a member of the group is called through the joint function.
struct Member {
    selector: i64,
    /// Which of the joint function's parameters carries each of its own.
    positions: Vec<usize>,
}

/// A function that does the work of whichever member its first argument selects.
struct Joint {
    function: Function,
    members: FxHashMap<FunctionId, Member>,
}

fn run(module: &mut Module, context: &mut Context) -> bool {
    let graph = CallGraph::new(module);
    if graph.components().iter().all(|members| members.len() == 1) {
        return false;
    }
    let (effects, mut names) = (Effects::new(module, &graph), FreshNames::new(module));
    let mut scope = Scope::new(&module.globals, context);
    let components = graph.components().iter().filter(|members| members.len() > 1);
    let groups: Vec<_> =
        components.map(|members| tail_callers(module, members, &effects, &mut scope)).collect();
    let (mut changed, mut grown) = (false, Vec::new());
    for group in groups.iter().filter(|group| !group.is_empty()) {
        let joint = join(module, group);
        if let Some(why) = excess(module, group, &joint.function, &graph, &effects) {
            for function in group.iter().map(|&id| &module.functions[id]) {
                context.remarks.missed(function, function.location, || {
                    format!(
                        "`{}` is not joined with those that it tail-calls: {why}",
                        function.name
                    )
                });
            }
            continue;
        }
        let has_grown = growth(module, group, &joint.function) > LARGEST_RECURSIVE_GROWTH;
        let joint = install(module, group, joint, &mut names);
        let joined = &module.functions[joint];
        context.remarks.note_reworked(joined, &joined.layout, Reworking::Copied);
        grown.extend(has_grown.then_some(joint));
        for function in group.iter().map(|&id| &module.functions[id]) {
            context.remarks.applied(function, function.location, || {
                let name = &function.name;
                format!("`{name}` is in a cycle of tail calls, so its code joins the others' in one function")
            });
            context.remarks.note_replaced(function, function.location);
        }
        changed = true;
    }
    // These frames are too large for a recursion, and `tail-recursion` need not be the next pass.
    if !grown.is_empty() {
        make_loops(module, context, |id| grown.contains(&id));
    }
    changed
}

/// The most bytes of local arrays that `joint` adds to the frame of any member of the group.
fn growth(module: &Module, group: &[FunctionId], joint: &Function) -> u64 {
    let smallest = group.iter().map(|&id| frame_bytes(&module.functions[id])).min();
    frame_bytes(joint) - smallest.unwrap_or(0)
}

/// Why the frame of `joint`, which has the slots of the whole group, is too large, if it is.
fn excess(
    module: &Module,
    group: &[FunctionId],
    joint: &Function,
    graph: &CallGraph,
    effects: &Effects,
) -> Option<String> {
    let (bytes, growth) = (frame_bytes(joint), growth(module, group, joint));
    if growth > LARGEST_GROWTH {
        Some(format!("each would need the {bytes} bytes of local arrays of all"))
    } else if growth > LARGEST_RECURSIVE_GROWTH && !becomes_loop(joint, group, graph, effects) {
        Some(format!("a recursion would remain, with {bytes} bytes of local arrays on each level"))
    } else {
        None
    }
}

/// Whether `tail-recursion` can make a jump of each call that may lead back to `joint`.
fn becomes_loop(
    joint: &Function,
    group: &[FunctionId],
    graph: &CallGraph,
    effects: &Effects,
) -> bool {
    let mut operators = FxHashSet::default();
    for &block in &joint.layout {
        for &call in &joint[block].instructions {
            let Some(callee) = joint.opcode(call).and_then(Opcode::callee) else { continue };
            if !graph.are_in_one_component(callee, group[0]) {
                continue;
            }
            let is_own = joint.opcode(call) == Some(Call(callee)) && group.contains(&callee);
            match TailCall::new(joint, block, call, effects) {
                Ok(found) if is_own => operators.extend(found.operator),
                _ => return false,
            }
        }
    }
    operators.len() <= 1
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

/// Copies the members into one function, whose calls still go to them.
fn join(module: &Module, group: &[FunctionId]) -> Joint {
    let mut joint = Function::new("", module.functions[group[0]].result);
    let selector = joint.add_parameter(joint.entry(), Type::I32, Some("which"));
    let mut member = |(selector, &id)| {
        (id, Member { selector, positions: share_parameters(&mut joint, &module.functions[id]) })
    };
    let members: FxHashMap<_, _> = (0..).zip(group).map(&mut member).collect();
    let parameters = joint.parameters().to_vec();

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
    Joint { function: joint, members }
}

/// Adds the joint function to the module, and makes each member, and each call in it, a call of it.
fn install(
    module: &mut Module,
    group: &[FunctionId],
    Joint { function: mut joint, members }: Joint,
    names: &mut FreshNames,
) -> FunctionId {
    names.derive(&mut joint, &module.functions[group[0]], "joint");
    let (parameters, joint_id) = (joint.parameters().to_vec(), module.functions.next_key());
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
        let zeros = parameters
            .iter()
            .map(|&parameter| stub.constant(Constant::zero(joint.type_of(parameter))))
            .collect();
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
