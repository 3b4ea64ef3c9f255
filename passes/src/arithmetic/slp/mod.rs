//! Superword-level parallelism: like operations on neighbouring cells become one. See `slp.md`.
//!
//! A *seed* is some values that must end up side by side: those that a straight [run](runs) of statements
//! stores, or those that a `shuffle` interleaves. From there the [`tree`] grows toward the loads.

mod runs;
mod tree;

use loupec_ir::{Builder, Function, Module, Opcode, Value};

use self::tree::Tree;
use crate::edit::{Scope, each_function, rewrite};
use crate::{Action, Context, Level, Pass};

pub(crate) static PASS: Pass = Pass {
    name: "slp",
    summary: "Packs like statements on neighbouring cells into one on a vector",
    explanation: include_str!("slp.md"),
    level: Some(Level::O2),
    action: Action::Transform(run),
};

fn run(module: &mut Module, context: &mut Context) -> bool {
    let effects = context.effects(module);
    each_function(module, context, |function, scope| {
        uninterleave(function, scope) | runs::pack_all(function, &effects, scope)
    })
}

fn uninterleave(function: &mut Function, scope: &mut Scope) -> bool {
    let is_shuffle = |function: &Function, value| function.opcode(value) == Some(Opcode::Shuffle);
    function.instructions().any(|value| is_shuffle(function, value))
        && rewrite(function, |builder, value| {
            is_shuffle(builder.function, value)
                .then(|| push_up(builder, value, scope))
                .flatten()
                .into()
        })
}

/// Moves a shuffle up through the like operations that it reads, if it cancels against others there.
fn push_up(builder: &mut Builder, shuffle: Value, scope: &mut Scope) -> Option<Value> {
    let (sources, lanes) = tree::parts_of_shuffle(builder.function, shuffle);
    let tree = Tree::grow(builder.function, sources, lanes).filter(Tree::saves_shuffles)?;
    scope.applied_at(builder.function, builder.function[shuffle].location, |_| {
        format!("{} like statements are computed in the order of memory, with no need to sort their lanes", tree.members())
    });
    Some(tree.build(builder))
}
