//! Outlining: loops with wide vectors become kernels. See `outline.md`.

use cranelift_entity::{EntityRef, EntitySet};
use loupec_ir::{
    Block, Builder, ControlFlowGraph, Definition, Edge, Function, FunctionId, Module, Opcode,
    Target, Terminator, Type, Value,
};
use rustc_hash::FxHashMap;

use crate::analysis::{Loop, LoopForest};
use crate::edit::{FreshNames, add_preheaders, outline, replace_uses};
use crate::remark::Anchor;
use crate::{Action, Context, Level, Pass, Remarks, Verdict};

pub(crate) static PASS: Pass = Pass {
    name: "outline",
    summary: "Moves loops with wide vectors into functions that call nothing, for our own back end",
    explanation: include_str!("outline.md"),
    level: Some(Level::O2),
    action: Action::Transform(run),
};

/// A region with one way in and one way out.
struct SingleExitLoop {
    preheader: Block,
    blocks: Vec<Block>,
    /// The block that it is left from, and which of that block's edges does so.
    exit: (Block, usize),
}

fn run(module: &mut Module, context: &mut Context) -> bool {
    let (target, count, mut names) = (context.options.target, module.functions.len(), None);
    for id in module.functions.keys() {
        let function = &module.functions[id];
        let has_call = function.instructions().any(|value| needs_call(function, value));
        // A large local array needs a call too, to the run time.
        let is_kernel = !has_call && function.slots.is_empty();
        if is_kernel || !has_wide_vectors(function, &function.layout, target) {
            continue;
        }
        let mut function = function.clone();
        let forest = LoopForest::of(&function);
        add_preheaders(&mut function, &forest);
        let names = names.get_or_insert_with(|| FreshNames::new(module));
        // Last first, so that the values which a region takes from an earlier one are still there.
        let mut regions =
            Vec::from_iter((1..).zip(regions(&function, target, &mut context.remarks)));
        let is_changed = !regions.is_empty();
        let first_id = module.functions.len();
        let mut kernels = Vec::new();
        while let Some((number, region)) = regions.pop() {
            let name =
                names.claim((number..).map(|number| format!("{}.kernel{number}", function.name)));
            kernels.push(extract(
                &mut function,
                &region,
                name,
                FunctionId::new(first_id + number - 1),
            ));
        }
        module.functions.extend(kernels.into_iter().rev());
        if is_changed {
            module.functions[id] = function;
        }
    }
    module.functions.len() > count
}

fn needs_call(function: &Function, value: Value) -> bool {
    function.opcode(value).is_some_and(Opcode::needs_call)
}

fn has_wide_vectors(function: &Function, blocks: &[Block], target: Target) -> bool {
    let mut values = blocks.iter().flat_map(|&block| &function[block].instructions);
    values.any(|&value| target.widens(function, value))
}

/// The outermost loops with wide vectors that can be kernels, in the order of the layout.
fn regions(function: &Function, target: Target, remarks: &mut Remarks) -> Vec<SingleExitLoop> {
    let (forest, graph) = (LoopForest::of(function), ControlFlowGraph::new(function));
    let is_wide = |&id: &Loop| has_wide_vectors(function, &forest[id].blocks, target);
    let (mut pending, mut regions) = (Vec::from_iter(forest.roots().filter(is_wide)), Vec::new());
    pending.reverse();
    while let Some(id) = pending.pop() {
        let (header, inner) = (
            forest[id].header,
            Vec::from_iter(forest[id].children.iter().copied().rev().filter(is_wide)),
        );
        let mut say = |verdict, message: &str| {
            remarks.add(
                verdict,
                function,
                function[header].location,
                Anchor::Loop(Some(header)),
                || message.into(),
            );
        };
        match region(function, &forest, &graph, id) {
            Ok(region) => {
                say(
                    Verdict::Applied,
                    "the loop becomes a kernel, a function that calls nothing, which our own back end can give vectors of 256 bits",
                );
                regions.push(region);
            }
            Err(reason) if inner.is_empty() => say(
                Verdict::Missed,
                &format!(
                    "the loop cannot be a kernel, so its vectors run in parts of 128 bits: {reason}"
                ),
            ),
            Err(_) => pending.extend(inner),
        }
    }
    regions
}

fn region(
    function: &Function,
    forest: &LoopForest,
    graph: &ControlFlowGraph,
    id: Loop,
) -> Result<SingleExitLoop, String> {
    let blocks = forest[id].blocks.clone();
    let mut instructions = blocks.iter().flat_map(|&block| &function[block].instructions);
    if let Some(opcode) =
        instructions.find_map(|&value| function.opcode(value).filter(|it| it.needs_call()))
    {
        return Err(format!("`{}` needs a call", opcode.mnemonic()));
    }
    let [(from, to)] = forest.exits(id, function)[..] else {
        return Err("it does not have exactly one way out".into());
    };
    let position = function[from].terminator.successors().position(|it| it == to);
    let exit = (from, position.expect("the edge leaves it"));

    let preheader = forest.preheader(id, function, graph).expect("each loop was given one");
    let region = SingleExitLoop { preheader, blocks, exit };
    if results(function, &region).iter().any(|&value| function.type_of(value) == Type::POINTER) {
        return Err("it computes a pointer that later code needs, and none is ever stored".into());
    }
    Ok(region)
}

/// The values that a region defines for the code after it.
fn results(
    function: &Function,
    SingleExitLoop { blocks, exit: (last, position), .. }: &SingleExitLoop,
) -> Vec<Value> {
    let (mut inside, mut needed) = (EntitySet::new(), EntitySet::new());
    inside.extend(blocks.iter().copied());
    let outside = function.layout.iter().filter(|&&block| !inside.contains(block));
    needed.extend(outside.flat_map(|&block| uses(function, block)));
    needed.extend(function[*last].terminator.edges()[*position].arguments.iter().copied());
    let data = blocks.iter().map(|&block| &function[block]);
    let defined = data.flat_map(|block| block.parameters.iter().chain(&block.instructions));
    defined.copied().filter(|&value| needed.contains(value)).collect()
}

fn uses(function: &Function, block: Block) -> impl Iterator<Item = Value> + '_ {
    let operands = function[block].instructions.iter().flat_map(|&value| function.operands(value));
    operands.copied().chain(function[block].terminator.uses())
}

/// Replaces the region by a call of `callee`, and returns the function that is to be that.
fn extract(
    function: &mut Function,
    region: &SingleExitLoop,
    name: String,
    callee: FunctionId,
) -> Function {
    let &SingleExitLoop { preheader, exit: (last, position), .. } = region;
    let results = results(function, region);
    let (entry, leave) = (function.add_block("entry"), function.add_block("leave"));
    function[entry].terminator = std::mem::take(&mut function[preheader].terminator);
    function[leave].terminator = Terminator::Return(None);
    let onward = std::mem::replace(
        &mut function[last].terminator.edges_mut()[position],
        Edge::new(leave, &[]),
    );
    let blocks = [&[entry], &region.blocks[..], &[leave]].concat();

    let remade = bring_in_vectors(function, preheader, &blocks);
    let slots: Vec<_> =
        results.iter().map(|&result| store_in_slot(function, leave, result)).collect();
    let (kernel, arguments) = outline(function, &blocks, name);
    function.layout.retain(|block| !blocks.contains(block));

    let location = function[region.blocks[0]].location;
    let mut builder = Builder { function, block: preheader, location };
    builder.effect(Opcode::Call(callee), &arguments);
    let reload = |(&result, slot)| (result, load_from_slot(&mut builder, slot, result));
    let reloaded: FxHashMap<_, _> = results.iter().zip(slots).map(reload).collect();
    builder.terminate(Terminator::Jump(onward));
    let mut needed = EntitySet::new();
    for block in function.layout.clone() {
        replace_uses(function, block, |value| reloaded.get(&value).copied().unwrap_or(value));
        needed.extend(uses(function, block));
    }
    for block in function.layout.clone() {
        function[block]
            .instructions
            .retain(|&value| needed.contains(value) || !remade.contains(&value));
    }
    kernel
}

/// Makes the vectors that `blocks` take from outside anew in the first of them, since no vector is
/// an argument of a kernel. Returns those that are made from scalars; the others go through memory.
fn bring_in_vectors(function: &mut Function, preheader: Block, blocks: &[Block]) -> Vec<Value> {
    let homes = function.defining_blocks();
    let is_foreign_vector = |&value: &Value| {
        function.type_of(value).is_vector()
            && homes[value].is_some_and(|home| !blocks.contains(&home))
    };
    let mut vectors: Vec<_> =
        blocks.iter().flat_map(|&block| uses(function, block)).filter(is_foreign_vector).collect();
    vectors.sort();
    vectors.dedup();
    let (mut copies, mut remade) = (FxHashMap::default(), Vec::new());
    for vector in vectors {
        let (ty, location) = (function.type_of(vector), function[vector].location);
        let copy = match function[vector].definition.clone() {
            Definition::Instruction(it) if matches!(it.opcode, Opcode::Splat | Opcode::Pack) => {
                remade.push(vector);
                Builder { function, block: blocks[0], location }.instruction(
                    it.opcode,
                    ty,
                    &it.operands,
                )
            }
            _ => {
                let slot = store_in_slot(function, preheader, vector);
                load_from_slot(&mut Builder { function, block: blocks[0], location }, slot, vector)
            }
        };
        copies.insert(vector, copy);
    }
    for &block in blocks {
        replace_uses(function, block, |value| copies.get(&value).copied().unwrap_or(value));
    }
    remade
}

/// Stores `value`, at the end of `block`, in a new slot.
fn store_in_slot(function: &mut Function, block: Block, value: Value) -> Value {
    let (ty, stem) = (function.type_of(value), function[value].name().stem.clone());
    let slot = function.add_slot(
        &format!("{}.passed", stem.as_deref().unwrap_or("value")),
        ty.scalar,
        ty.lanes.into(),
    );
    function[slot].is_uncleared = true;
    Builder::new(function, block).store(value, &[slot]);
    slot
}

fn load_from_slot(builder: &mut Builder, slot: Value, model: Value) -> Value {
    let value = builder.load(builder.function.type_of(model), &[slot]);
    builder.function.inherit_name(value, model);
    value
}
