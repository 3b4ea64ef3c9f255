//! Where in a cache line a function starts.
//!
//! A processor fetches one line of code in a cycle, so a short loop that straddles two can take half
//! as long again. Cranelift does not align loops. But it tells where they are, and the whole function
//! can be moved to suit them.

use std::ops::Range;

use cranelift_codegen::CompiledCode;

pub(super) const LINE: usize = 64;

/// How many times a loop is taken to go round, and the depth beyond which no loop counts for more.
const TRIPS: usize = 8;
const DEEPEST: usize = 6;

/// The bytes from the start of a line to the start of the function.
pub(super) fn lead(code: &CompiledCode) -> usize {
    let end_of = |block: u32| {
        let next = code.bb_starts.partition_point(|&start| start <= block);
        code.bb_starts.get(next).map_or(code.buffer.data().len(), |&start| start as usize)
    };
    let back_edges = code.bb_edges.iter().filter(|(from, to)| to <= from);
    let loops: Vec<_> = back_edges.map(|&(from, to)| to as usize..end_of(from)).collect();
    best_lead(&loops, code.buffer.alignment as usize)
}

/// The multiple of `alignment` at which the iterations of `loops` span the fewest lines.
fn best_lead(loops: &[Range<usize>], alignment: usize) -> usize {
    let [mut starts, mut ends] = [Vec::new(), Vec::new()];
    for code in loops {
        starts.push(code.start);
        ends.push(code.end);
    }
    starts.sort_unstable();
    ends.sort_unstable();
    let weighed = |code: &Range<usize>| {
        let open = |marks: &[usize]| marks.partition_point(|&mark| mark <= code.start);
        let iterations = TRIPS.pow((open(&starts) - open(&ends)).min(DEEPEST) as u32);
        // One more line matters less to a loop that has many.
        (code.clone(), iterations / code.len().div_ceil(LINE))
    };
    let loops: Vec<_> = loops.iter().map(weighed).collect();
    let cost = |&lead: &usize| -> usize {
        let lines = |code: &Range<usize>| (lead + code.end - 1) / LINE - (lead + code.start) / LINE;
        loops.iter().map(|(code, weight)| weight * lines(code)).sum()
    };
    (0..LINE).step_by(alignment).min_by_key(cost).unwrap_or(0)
}

#[test]
fn the_deepest_loop_gets_a_line_to_itself() {
    assert_eq!(best_lead(&[], 1), 0);
    assert_eq!(best_lead(&[10..40, 60..200, 110..150], 1), 18);
    assert_eq!(best_lead(&[10..40, 60..200, 110..150], 16), 32);
}
