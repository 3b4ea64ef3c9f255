//! Choosing between Cranelift's two register allocators.
//!
//! The careful one makes code that is up to five times as fast. But it keeps a piece of each live
//! range for each block that the range crosses, so a function with thousands of values that are live
//! across thousands of checks would take seconds and gigabytes.

use std::ops::Range;

use loupec_ir::{Function, Opcode, Shape};

/// The most instructions, and the most pieces of live ranges, that the careful allocator is given.
const MOST_INSTRUCTIONS: usize = 100_000;
const MOST_PIECES: usize = 250_000;

pub(super) fn needs_quick_allocator(function: &Function) -> bool {
    instruction_count(function) > MOST_INSTRUCTIONS || pieces(function) > MOST_PIECES
}

/// The instructions and terminators.
pub(super) fn instruction_count(function: &Function) -> usize {
    function.layout.iter().map(|&block| function[block].instructions.len() + 1).sum()
}

/// The branches and checks between each value's definition and its last use, in the order of the
/// layout. A loop keeps some values live for longer, so this is a rough lower bound.
fn pieces(function: &Function) -> usize {
    // For each value, how many of them come before its definition and before its last use.
    let mut ranges = function.value_table::<Option<Range<usize>>>();
    let mut branches = 0;
    for &block in &function.layout {
        let data = &function[block];
        for &value in data.parameters.iter().chain(&data.instructions) {
            function.operands(value).iter().for_each(|&used| extend(&mut ranges[used], branches));
            branches +=
                usize::from(function.opcode(value).map(Opcode::shape) == Some(Shape::Check));
            ranges[value] = Some(branches..branches);
        }
        data.terminator.uses().for_each(|used| extend(&mut ranges[used], branches));
        branches += 1;
    }
    ranges.values().flatten().map(Range::len).sum()
}

/// A constant or a global has no range.
fn extend(range: &mut Option<Range<usize>>, end: usize) {
    if let Some(range) = range {
        range.end = end;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A function that checks one parameter after the other.
    fn checking(count: usize) -> Function {
        let names: Vec<_> = (0..count).map(|index| format!("%p{index}")).collect();
        let checks: String =
            names.iter().map(|name| format!("check.extent {name}, \"a\"\n")).collect();
        let parameters = names.join(": i64, ");
        let text = format!("function @f({parameters}: i64) {{\nentry:\n{checks}return\n}}\n");
        loupec_ir::parse(&text).unwrap().functions.into_iter().next().unwrap().1
    }

    #[test]
    fn only_many_long_ranges_need_the_quick_allocator() {
        assert_eq!(pieces(&checking(4)), 1 + 2 + 3);
        assert!(!needs_quick_allocator(&checking(500)));
        assert!(needs_quick_allocator(&checking(1000)));
    }
}
