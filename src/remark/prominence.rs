//! The few remarks that a reader wants first.
//!
//! Each remark has a rank. The most notable rank that the program has is shown. A function then shows
//! further whole ranks as long as it stays short, and a short program shows all.

use std::collections::{BTreeMap, HashMap, HashSet};

use loupec_passes::{Pass, Remark, Verdict};

use crate::kernels::BACKEND;

/// The most remarks of a short function, and of a short program.
const SHORT_FUNCTION: usize = 5;
const SHORT_PROGRAM: usize = 10;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    /// A change to the shape of a loop or a recursion, or the main reason that there is none; advice
    /// on floating point; and whatever a user's own pass says.
    Decision,
    /// A call, an operation or a branch that has become cheaper.
    Improvement,
    /// Why one has not, and the lesser findings on a loop nest.
    Detail,
    /// What is done to all code alike.
    Routine,
}

/// For each of `remarks`, whether it is prominent. A warning always is, and so is the back end's word
/// if the reader's options have asked for it.
pub(crate) fn of(remarks: &[&Remark], is_backend_asked: bool) -> Vec<bool> {
    let on_lanes = remarks.iter().filter(|remark| remark.pass == "vectorize");
    let on_lanes: HashSet<_> = on_lanes.map(|remark| remark.location).collect();
    let rank = |remark: &Remark| rank(remark, on_lanes.contains(&remark.location));

    let mut counts = HashMap::<&str, BTreeMap<Rank, usize>>::new();
    for remark in remarks.iter().filter(|remark| remark.verdict != Verdict::Warning) {
        *counts.entry(&remark.function).or_default().entry(rank(remark)).or_default() += 1;
    }
    let best = counts.values().flat_map(BTreeMap::keys).min().copied();
    let is_prominent = |remark: &&Remark| {
        let is_asked = is_backend_asked && remark.pass == BACKEND;
        if is_asked || remark.verdict == Verdict::Warning || remarks.len() <= SHORT_PROGRAM {
            return true;
        }
        let rank = rank(remark);
        let so_far = counts[&*remark.function].range(..=rank).map(|(_, count)| count);
        Some(rank) == best || rank < Rank::Routine && so_far.sum::<usize>() <= SHORT_FUNCTION
    };
    remarks.iter().map(is_prominent).collect()
}

/// On a nest that has a model, `vectorize` has the last word. On any other, `reductions` says why.
fn rank(remark: &Remark, has_word_on_lanes: bool) -> Rank {
    let is_applied = remark.verdict == Verdict::Applied;
    match &*remark.pass {
        "vectorize" | "tile" | "transform" | "emulate-double" => Rank::Decision,
        "tail-recursion" | "mutual-recursion" | "tabulate" => Rank::Decision,
        "split" | "unit-stride" | "disambiguate" | "unroll-rows" | "adjoin" => Rank::Decision,
        "schedule" | "parallelize" | "unroll-and-jam" | "unswitch" if is_applied => Rank::Decision,
        "reductions" if !is_applied && !has_word_on_lanes => Rank::Decision,
        "outline" | BACKEND if is_applied => Rank::Routine,
        BACKEND => Rank::Detail,
        pass if Pass::named(pass).is_none() => Rank::Decision,
        _ if remark.message.contains("`#pragma") => Rank::Decision,
        "ssa" | "simplify-cfg" | "rotate" | "widen" | "lower" if is_applied => Rank::Routine,
        "reductions" | "hoist-checks" => Rank::Detail,
        _ if is_applied => Rank::Improvement,
        _ => Rank::Detail,
    }
}
