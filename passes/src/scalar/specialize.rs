//! Constants are propagated across calls. See `specialize.md`.

use cranelift_entity::{EntitySet, SecondaryMap};
use loupec_ir::{Definition, FunctionId, Module, Opcode, Replacements, Value};

use crate::analysis::{
    CallGraph, Effects, Object, has_loop, object_of, size_of, use_counts, writes_through_operands,
};
use crate::edit::{FreshNames, Scope};
use crate::{Action, Context, Level, Pass};

pub(crate) static PASS: Pass = Pass {
    name: "specialize",
    summary: "Propagates into a function the arguments that all of its calls agree on",
    explanation: include_str!("specialize.md"),
    level: Some(Level::O1),
    action: Action::Transform(run),
};

/// The largest function that is copied, because it is not static and so must stay as it is.
const LARGEST_COPY: usize = 600;

fn run(module: &mut Module, context: &mut Context) -> bool {
    let graph = CallGraph::new(module);
    let mut changed = freeze_globals(module, &graph, context);
    let mut calls = SecondaryMap::<FunctionId, Vec<(FunctionId, Value)>>::new();
    let mut names = None;
    // Callers first, so that a constant travels down a whole chain of calls.
    for members in graph.components().iter().rev() {
        let mut specialized = None;
        if let [id] = members[..] {
            let known = agreed_arguments(module, id, &calls[id]);
            let function = &module.functions[id];
            let is_worth_copying = || {
                (has_loop(function) || graph.is_recursive(id))
                    && size_of(function, &function.layout) <= LARGEST_COPY
            };
            if !known.is_empty() && function.is_static {
                explain(module, id, &known, context);
                changed |= substitute(module, id, &known);
            } else if !known.is_empty() && is_worth_copying() {
                explain(module, id, &known, context);
                let names = names.get_or_insert_with(|| FreshNames::new(module));
                let copy = redirect_to_copy(module, id, &calls[id], names);
                substitute(module, copy, &known);
                if let Some(versions) = context.remarks.versions() {
                    for &(caller, call) in &calls[id] {
                        let call = (&module.functions[caller], call, &module.functions[id]);
                        versions.add_specialized(call, &module.functions[copy]);
                    }
                }
                (specialized, changed) = (Some(copy), true);
            }
        }
        // Only the copy is ever run, so the original's calls do not speak for a function that is
        // copied in its turn. They do for a static one, which is changed in place.
        for &caller in members.iter().chain(&specialized) {
            let (function, is_superseded) =
                (&module.functions[caller], specialized.is_some_and(|copy| copy != caller));
            for call in function.instructions() {
                if let Some(callee) = function.opcode(call).and_then(Opcode::callee)
                    && (!is_superseded || module.functions[callee].is_static)
                {
                    calls[callee].push((caller, call));
                }
            }
        }
    }
    changed
}

/// In a whole program, marks each scalar global that nothing writes as constant.
fn freeze_globals(module: &mut Module, graph: &CallGraph, context: &mut Context) -> bool {
    let has_candidate =
        module.globals.values().any(|global| global.extents.is_empty() && !global.is_constant);
    let Some(main) = module.function_named("main").filter(|_| has_candidate) else { return false };
    let (effects, mut written) = (Effects::new(module, graph), EntitySet::new());
    for function in module.functions.values() {
        for value in function.instructions() {
            if function.opcode(value).is_some_and(writes_through_operands) {
                let objects =
                    function.operands(value).iter().map(|&operand| object_of(function, operand));
                written.extend(objects.filter_map(|object| {
                    if let Object::Global(id) = object { Some(id) } else { None }
                }));
            }
        }
    }
    let (main, mut changed) = (&module.functions[main], false);
    for (id, global) in &mut module.globals {
        if global.extents.is_empty()
            && !(global.is_constant || written.contains(id) || effects.is_exposed(id))
        {
            context.remarks.applied(main, main.location, || {
                format!("`{}` is a constant: nothing writes it", global.name)
            });
            (global.is_constant, changed) = (true, true);
        }
    }
    changed
}

/// The parameters for which each of `calls` passes one constant or global, and which the
/// function passes on unchanged if it calls itself.
fn agreed_arguments(
    module: &Module,
    id: FunctionId,
    calls: &[(FunctionId, Value)],
) -> Vec<(usize, Definition)> {
    let function = &module.functions[id];
    let is_own = |&value: &Value| function.opcode(value).and_then(Opcode::callee) == Some(id);
    let own_calls: Vec<_> = function.instructions().filter(is_own).collect();
    let agreed = |(position, &parameter): (usize, &Value)| {
        let mut passed = calls.iter().map(|&(caller, call)| {
            let caller = &module.functions[caller];
            // The first operand of a `parallel` is a count, and not an argument.
            let is_argument = position > 0 || caller.opcode(call) == Some(Opcode::Call(id));
            is_argument.then(|| &caller[caller.operands(call)[position]].definition)
        });
        let first = passed.next()?.filter(|definition| {
            matches!(definition, Definition::Constant(_) | Definition::Global(_))
        })?;
        let is_passed_on = |&call: &Value| {
            function.opcode(call) == Some(Opcode::Call(id))
                && function.operands(call)[position] == parameter
        };
        (passed.all(|other| other == Some(first)) && own_calls.iter().all(is_passed_on))
            .then(|| (position, first.clone()))
    };
    function.parameters().iter().enumerate().filter_map(agreed).collect()
}

/// Adds a static copy of a function, and has `calls` and the copy's own call that.
fn redirect_to_copy(
    module: &mut Module,
    id: FunctionId,
    calls: &[(FunctionId, Value)],
    names: &mut FreshNames,
) -> FunctionId {
    let mut copy = module.functions[id].clone();
    names.derive(&mut copy, &module.functions[id], "specialized");
    let (copied, copy_id) = (copy.instructions().collect::<Vec<_>>(), module.functions.push(copy));
    for (caller, value) in
        calls.iter().copied().chain(copied.into_iter().map(|value| (copy_id, value)))
    {
        let opcode = module.functions[caller].instruction_mut(value).map(|call| &mut call.opcode);
        if let Some(Opcode::Call(callee) | Opcode::Parallel(callee)) = opcode
            && *callee == id
        {
            *callee = copy_id;
        }
    }
    copy_id
}

fn explain(module: &Module, id: FunctionId, known: &[(usize, Definition)], context: &mut Context) {
    if !context.remarks.is_wanted() {
        return;
    }
    let function = &module.functions[id];
    let (uses, mut scope) = (use_counts(function), Scope::new(&module.globals, context));
    let user = if function.is_static { "" } else { "a copy of " };
    for (position, definition) in known {
        let parameter = function.parameters()[*position];
        let argument = match *definition {
            Definition::Constant(constant) if uses[parameter] > 0 => constant.to_string(),
            Definition::Global(id) if uses[parameter] > 0 => {
                format!("`{}`", module.globals[id].name)
            }
            _ => continue,
        };
        scope.applied_at(function, function.location, |words| {
            let (parameter, name) = (words.name(parameter), function.source_name());
            format!("every call passes {argument} for `{parameter}`, so {user}`{name}` uses that")
        });
    }
}

/// Uses the `known` values in place of those parameters. Says whether any was in use.
fn substitute(module: &mut Module, id: FunctionId, known: &[(usize, Definition)]) -> bool {
    let function = &mut module.functions[id];
    let uses = use_counts(function);
    let mut replacements = Replacements::default();
    for (position, definition) in known {
        let parameter = function.parameters()[*position];
        let value = match *definition {
            Definition::Constant(constant) if uses[parameter] > 0 => function.constant(constant),
            Definition::Global(global) if uses[parameter] > 0 => function.global(global),
            _ => continue,
        };
        replacements.insert(parameter, value);
    }
    replacements.apply(function);
    !replacements.is_empty()
}
