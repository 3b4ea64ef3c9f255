//! Whether an access is sure to be in bounds, by checks that are its own.
//!
//! That an access has no check in front of it shows nothing about where it may move: the check may
//! have gone on the strength of any test before it.

use loupec_ir::Opcode::*;
use loupec_ir::{Access, Block, DominatorTree, Function, Value};

use super::Globals;
use super::aliases::{accessed_type, element_count};
use super::wrapping_sum::WrappingSum;

/// How many instructions back a check is looked for.
const FURTHEST: usize = 200;

/// How many values the first subscript of an access to a global or slot may take.
pub(crate) fn row_count(function: &Function, globals: &Globals, access: Access) -> Option<i64> {
    let count = i64::try_from(element_count(function, globals, access.base())?).ok()?;
    access
        .inner()
        .try_fold(count, |rows, inner| rows.checked_div(function.as_integer(inner.extent)?))
}

/// Whether each subscript of a load or store is a constant in range, or is tested against the
/// array's own bounds by one of `checks`.
pub(crate) fn is_covered_by(
    function: &Function,
    globals: &Globals,
    value: Value,
    checks: &[Value],
) -> bool {
    let Some(access) = function.access(value) else { return false };
    let rows = row_count(function, globals, access);
    let is_covered =
        |index: Option<Value>, length: Option<i64>, is_own: &dyn Fn(Value, Value) -> bool| {
            let constant = index.map_or(Some(0), |index| function.as_integer(index));
            let is_within = |low: Option<i64>, high: Option<i64>| {
                low.zip(high)
                    .zip(length)
                    .is_some_and(|((low, high), length)| 0 <= low && high <= length)
            };
            let fits = |&check: &Value| match function.operation(check) {
                Some((CheckBounds, &[tested, low, high, _])) => {
                    index.map_or(function.as_integer(tested) == Some(0), |index| index == tested)
                        && (is_own(low, high)
                            || is_within(function.as_integer(low), function.as_integer(high)))
                }
                _ => false,
            };
            is_within(constant, constant.and_then(|index| index.checked_add(1)))
                || checks.iter().any(fits)
        };
    // With several dimensions, the bounds of the first are those in elements over the size of a row.
    let in_elements = |bound: Value| match function.operation(bound) {
        Some((SignedDivide, &[elements, _])) if access.rank() > 1 => Some(elements),
        _ => Some(bound).filter(|_| access.rank() <= 1 || function.as_integer(bound) == Some(0)),
    };
    let came_with_base = |low, high| {
        let given = in_elements(low).zip(in_elements(high));
        given.is_some_and(|(low, high)| are_bounds_of(function, globals, value, [low, high]))
    };
    !accessed_type(function, value).is_vector()
        && is_covered(access.first(), rows, &came_with_base)
        && access.inner().all(|inner| {
            let is_own = |low, high| high == inner.extent && function.as_integer(low) == Some(0);
            is_covered(Some(inner.index), function.as_integer(inner.extent), &is_own)
        })
}

/// Whether the elements from `low` up to `high`, counted from the base of a load or store, lie in its
/// array. The bounds of `&a[k]` are those of `a`, less `k`.
fn are_bounds_of(function: &Function, globals: &Globals, user: Value, ends: [Value; 2]) -> bool {
    let mut base = function.access(user).expect("it is a load or store").base();
    let mut ends = ends.map(|end| WrappingSum::of(function, end));
    while function.opcode(base) == Some(Element(accessed_type(function, user).scalar)) {
        let element = function.access(base).expect("`element` has subscripts");
        let offset = WrappingSum::offset(function, element);
        (base, ends) = (element.base(), ends.map(|end| end.plus(1, &offset)));
    }
    match (element_count(function, globals, base), ends.each_ref().map(WrappingSum::as_constant)) {
        (Some(count), [Some(low), Some(high)]) => (0..=high).contains(&low) && high as u64 <= count,
        _ if let Some((Malloc(_), &[count, _])) = function.operation(base) => {
            ends[0].as_constant() == Some(0) && ends[1] == WrappingSum::of(function, count)
        }
        _ => function.parameters().windows(3).any(|three| {
            three[0] == base && ends == [1, 2].map(|at| WrappingSum::of(function, three[at]))
        }),
    }
}

/// Whether the access would be in bounds at the end of `block`, by the checks on the way there.
pub(crate) fn is_covered_at(
    function: &Function,
    globals: &Globals,
    value: Value,
    tree: &DominatorTree,
    block: Block,
) -> bool {
    let above = std::iter::successors(Some(block), |&block| tree.parent(block)).take(FURTHEST);
    let passed = above.flat_map(|block| function[block].instructions.iter().rev()).take(FURTHEST);
    is_covered_by(function, globals, value, &passed.copied().collect::<Vec<_>>())
}
