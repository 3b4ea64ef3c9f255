//! Inlining: a call is replaced by a copy of its callee. See `inline.md`.

use cranelift_entity::SecondaryMap;
use loupec_ir::{
    Block, Definition, Edge, Function, FunctionId, LoopMark, Module, Opcode, Replacements,
    Terminator, Type, Value,
};

use super::dce::delete_functions;
use super::simplify_cfg::merge_blocks;
use crate::analysis::{CallGraph, LoopForest, has_loop, size_of};
use crate::edit::{Copier, LARGEST_RECURSIVE_GROWTH, clear_slots, frame_bytes};
use crate::remark::Versions;
use crate::{Action, Context, Level, Pass};

pub(crate) static PASS: Pass = Pass {
    name: "inline",
    summary: "Replaces a call by the callee's body, where the cost model says that it pays",
    explanation: include_str!("inline.md"),
    level: Some(Level::O1),
    action: Action::Transform(|module, context| {
        run(module, context) | delete_functions(module, context, false)
    }),
};

/// A callee of this size is inlined anywhere.
const BASE_BUDGET: usize = 40;
/// A call that runs many times is worth this much more, unless the callee has a loop of its own,
/// beside which the call costs little.
const LOOP_BONUS: usize = 80;
/// Each constant argument is likely to fold this much of the copy away.
const CONSTANT_BONUS: usize = 5;
/// The address of a local variable keeps it in memory until the call is gone.
const ADDRESS_BONUS: usize = 40;
/// The only call of a static function moves code and copies none.
const ONLY_CALL_BUDGET: usize = 1000;
/// A caller may grow by this much, and by `GROWTH_FACTOR` times its own size.
const GROWTH_ALLOWANCE: usize = 2000;
const GROWTH_FACTOR: usize = 8;
/// But not beyond this size, far short of where the other passes would give up on it.
const LARGEST_CALLER: usize = 30_000;
/// The most bytes of local arrays that one copy may add to its caller's frame, and that all may.
const LARGEST_FRAME: u64 = 4096;
const LARGEST_FRAME_GROWTH: u64 = 4 * LARGEST_FRAME;

/// What the cost model needs to know about a callee.
#[derive(Clone, Copy, Default)]
struct Profile {
    size: usize,
    frame: u64,
    has_loop: bool,
    is_recursive: bool,
    has_one_caller: bool,
    may_leave_allocations: bool,
}

fn run(module: &mut Module, context: &mut Context) -> bool {
    let graph = CallGraph::new(module);
    let mut profiles = SecondaryMap::<FunctionId, Profile>::new();
    module.functions.keys().for_each(|id| profiles[id].is_recursive = graph.is_recursive(id));
    let mut changed = false;
    // Callees first, so that each is measured and copied with its own calls inlined.
    for &id in graph.components().iter().flatten() {
        let chosen = choose(module, id, &profiles, context);
        if !chosen.is_empty() {
            let mut caller =
                std::mem::replace(&mut module.functions[id], Function::new("", Type::VOID));
            let versions = context.remarks.versions();
            inline_calls(&mut caller, &chosen, |callee| &module.functions[callee], versions);
            module.functions[id] = caller;
            changed = true;
        }
        let function = &module.functions[id];
        profiles[id] = Profile {
            size: size_of(function, &function.layout),
            frame: frame_bytes(function),
            has_loop: has_loop(function),
            has_one_caller: function.is_static && graph.call_count(id) == 1,
            may_leave_allocations: function.may_leave_allocations(),
            ..profiles[id]
        };
    }
    changed
}

/// The calls in one function that are worth inlining.
fn choose(
    module: &Module,
    caller: FunctionId,
    profiles: &SecondaryMap<FunctionId, Profile>,
    context: &mut Context,
) -> Vec<Value> {
    let function = &module.functions[caller];
    let own_size = size_of(function, &function.layout);
    let mut room =
        (GROWTH_ALLOWANCE + GROWTH_FACTOR * own_size).min(LARGEST_CALLER.saturating_sub(own_size));
    // A copy's slots last as long as the caller's frame, of which a recursion has one on each level.
    let is_recursive = profiles[caller].is_recursive;
    let mut frame_room = if is_recursive { LARGEST_RECURSIVE_GROWTH } else { LARGEST_FRAME_GROWTH };
    let mut forest = None;
    let mut chosen = Vec::new();
    for &block in &function.layout {
        for &call in &function[block].instructions {
            let Some(Opcode::Call(callee)) = function.opcode(call) else { continue };
            let (profile, name) = (profiles[callee], module.functions[callee].source_name());
            if callee == caller {
                continue;
            }
            let forest = forest.get_or_insert_with(|| LoopForest::of(function));
            let is_hot = forest
                .innermost(block)
                .is_some_and(|id| function[forest[id].header].mark != LoopMark::Fallback);
            let (size, budget) = (profile.size, budget(function, call, profile, is_hot));
            let at = function[call].location;
            let mut refuse = |why: &dyn Fn() -> String| {
                context
                    .remarks
                    .missed(function, at, || format!("`{name}` is not inlined: {}", why()));
            };
            if profile.is_recursive {
                refuse(&|| "it is recursive".into());
            } else if profile.frame > frame_room.min(LARGEST_FRAME) {
                let frame = match is_recursive {
                    true => "the frame of each level of this recursion",
                    false if profile.frame > LARGEST_FRAME => "this frame",
                    false => "this frame, which has grown enough",
                };
                // Only the slots of a table from `tabulate` are never cleared.
                let callee = &module.functions[callee];
                let has_table = callee.slots.iter().any(|&slot| callee[slot].is_uncleared);
                let memory = if has_table { "table" } else { "local arrays" };
                refuse(&|| format!("its {} bytes of {memory} would join {frame}", profile.frame));
            } else if profile.may_leave_allocations {
                refuse(&|| "it may leave an allocation for its return to free".into());
            } else if size > budget {
                refuse(&|| format!("its size is {size}, and this call's budget is {budget}"));
            } else if size > room {
                refuse(&|| "its caller has grown enough".into());
            } else {
                context.remarks.applied(function, at, || {
                    format!(
                        "inlined `{name}`: its size is {size}, and this call's budget is {budget}"
                    )
                });
                room -= size;
                frame_room -= profile.frame;
                chosen.push(call);
            }
        }
    }
    chosen
}

fn budget(function: &Function, call: Value, callee: Profile, is_hot: bool) -> usize {
    if callee.has_one_caller {
        return ONLY_CALL_BUDGET;
    }
    let bonus = |&argument: &Value| match function[argument].definition {
        Definition::Constant(_) => CONSTANT_BONUS,
        Definition::Slot { count: 1, .. } => ADDRESS_BONUS,
        _ => 0,
    };
    let loop_bonus = if is_hot && !callee.has_loop { LOOP_BONUS } else { 0 };
    BASE_BUDGET + loop_bonus + function.operands(call).iter().map(bonus).sum::<usize>()
}

/// Replaces `calls`, which are in layout order, by copies of the bodies that `body_of` gives.
/// Those must release what they allocate.
pub(crate) fn inline_calls<'a>(
    function: &mut Function,
    calls: &[Value],
    body_of: impl Fn(FunctionId) -> &'a Function,
    mut versions: Option<&mut Versions>,
) {
    let mut calls = calls.iter().peekable();
    let mut replacements = Replacements::default();
    for mut block in function.layout.clone() {
        let terminator = std::mem::take(&mut function[block].terminator);
        for value in std::mem::take(&mut function[block].instructions) {
            match function.opcode(value) {
                Some(Opcode::Call(callee)) if calls.next_if_eq(&&value).is_some() => {
                    block =
                        splice(function, block, value, body_of(callee), versions.as_deref_mut());
                    function[block]
                        .parameters
                        .iter()
                        .for_each(|&result| replacements.insert(value, result));
                }
                _ => function[block].instructions.push(value),
            }
        }
        function[block].terminator = terminator;
    }
    replacements.apply(function);
    function.normalize();
    merge_blocks(function);
}

/// Ends `block` with a jump into a copy of `callee`, and returns the block that the copy returns to.
fn splice(
    function: &mut Function,
    block: Block,
    call: Value,
    callee: &Function,
    versions: Option<&mut Versions>,
) -> Block {
    let mut copier = Copier::importing(callee);
    let copies = copier.copy_blocks(function, &callee.layout);
    if let Some(versions) = versions {
        versions.add_inlined((function, call, callee), &copier.copies, &copies);
    }
    // The copy may run many times in one call of the function.
    let slots: Vec<_> =
        callee.slots_to_clear().into_iter().map(|slot| copier.value(function, slot)).collect();
    clear_slots(function, copies[0], &slots);
    function[block].terminator = Terminator::Jump(Edge::new(copies[0], function.operands(call)));
    let after = function.add_block("returned");
    if callee.result != Type::VOID {
        let stem = function[call].name().stem.clone();
        function.add_parameter(after, callee.result, stem.as_deref());
    }
    for copy in copies {
        if let Terminator::Return(result) = function[copy].terminator {
            function[copy].terminator = Terminator::Jump(Edge::new(after, result.as_slice()));
        }
    }
    after
}
