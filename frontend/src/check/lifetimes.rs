//! Which pointers may come to dangle.
//!
//! Such a pointer carries a *lock* and a *key* (Austin, Breach and Sohi, "Efficient Detection of All
//! Pointer and Array Access Errors", 1994). That costs a little, so the others do without: those
//! whose memory lasts, and those of a function during which nothing of theirs is freed.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::points_to::{Edge, Flows, Graph, Source};
use crate::typed::{FILE_SCOPE, Lifetimes, Program, Site, Sites, VariableIndex};

pub(super) fn find(program: &Program<'_>, flows: &Flows, graph: &Graph) -> Lifetimes {
    let mut lifetimes = Lifetimes {
        freed_by_call: vec![Sites::new(); program.functions.len()],
        ..Lifetimes::default()
    };
    // An argument cannot outlive its call.
    if flows.frees.is_empty() && graph.edges.iter().all(|edge| edge.callee.is_some()) {
        return lifetimes;
    }
    let targets = find_targets(&mut lifetimes, program, graph);
    find_frees(&mut lifetimes, flows, &targets);
    choose_keys(&mut lifetimes, program, graph, targets);
    lifetimes
}

/// For each pointer, the blocks and scopes that it may lead into and outlive.
type Targets = BTreeMap<VariableIndex, Sites>;

/// Finds those, and so the scopes that need a lock.
fn find_targets(lifetimes: &mut Lifetimes, program: &Program<'_>, graph: &Graph) -> Targets {
    let (mut targets, mut seen) = (Targets::new(), FxHashSet::default());
    for source in graph.edges.iter().map(|edge| edge.from).filter(|&source| seen.insert(source)) {
        let site = match source {
            Source::Block(number) => Site::Block(number),
            Source::Object(variable) if program.variables[variable].scope != FILE_SCOPE => {
                Site::Scope(program.variables[variable].scope)
            }
            _ => continue,
        };
        let edges = graph.reach(source);
        if let Site::Scope(scope) = site {
            let outlives = |edge: &Edge| {
                let holder = program.variables[edge.to].scope;
                edge.callee.is_none() && holder != scope && program.encloses(holder, scope)
            };
            if !edges.iter().any(outlives) {
                continue;
            }
            lifetimes.locked.insert(scope);
        }
        for edge in edges {
            targets.entry(edge.to).or_default().insert(site);
        }
    }
    targets
}

/// A pointer needs its key if it is there when its memory goes, or is copied to one that does.
fn choose_keys(
    lifetimes: &mut Lifetimes,
    program: &Program<'_>,
    graph: &Graph,
    mut targets: Targets,
) {
    let mut ended_in = lifetimes.freed_by_call.clone();
    for &scope in &lifetimes.locked {
        if let Some(function) = program.scopes[scope].function {
            ended_in[function].insert(Site::Scope(scope));
        }
    }
    let ended: Sites = ended_in.iter().flatten().copied().collect();
    targets.retain(|_, sites| !sites.is_disjoint(&ended));
    let is_endangered = |(&variable, sites): (&VariableIndex, &Sites)| {
        let function = program.scopes[program.variables[variable].scope].function;
        let is_shared =
            function.is_none_or(|it| program.functions[it].result_variable == Some(variable));
        (is_shared || function.is_some_and(|it| !sites.is_disjoint(&ended_in[it])))
            .then_some(variable)
    };
    let mut pending = Vec::from_iter(targets.iter().filter_map(is_endangered));
    while let Some(variable) = pending.pop() {
        if let Some(sites) = targets.remove(&variable) {
            lifetimes.keyed.insert(variable, sites);
            for edge in graph.edges_into(variable) {
                if let Source::Pointer(source) = edge.from {
                    pending.push(source);
                }
            }
        }
    }
}

/// Finds the blocks that each `free` may free, and each function with those that it calls.
fn find_frees(lifetimes: &mut Lifetimes, flows: &Flows, targets: &Targets) {
    for (function, sources) in &flows.frees {
        let mut freed = Sites::new();
        for source in sources {
            match source {
                Source::Block(number) => _ = freed.insert(Site::Block(*number)),
                Source::Pointer(variable) => {
                    freed.extend(targets.get(variable).into_iter().flatten())
                }
                Source::Object(_) => {}
            }
        }
        freed.retain(|site| matches!(site, Site::Block(_)));
        let mut pending = vec![*function];
        while let Some(function) = pending.pop() {
            if !freed.is_subset(&lifetimes.freed_by_call[function]) {
                lifetimes.freed_by_call[function].extend(&freed);
                pending.extend(flows.callers.get(&function).into_iter().flatten());
            }
        }
        lifetimes.freed.push(freed);
    }
}
