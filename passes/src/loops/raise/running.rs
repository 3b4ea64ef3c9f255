//! Subscripts that run on through a nest, as `k` does here:
//!
//! ```c
//! for (int i = 0; i < m; i++)
//!     for (int j = 0; j < n; j++) flat[k++] = a[i][j];
//! ```
//!
//! The inner loop adds 1 to `k` in each of its n iterations. So `k` is a counter of the outer loop
//! too, with the step n, and the subscript is k₀ + n·i + j. That is induction-variable substitution;
//! see Allen and Kennedy, "Optimizing Compilers for Modern Architectures" (2001), chapter 4.

use cranelift_entity::EntitySet;
use loupec_ir::Opcode::Load;
use loupec_ir::Value;
use rustc_hash::FxHashMap;

use super::domains::Domains;
use super::forms::{Form, Forms};
use super::region::Region;
use crate::loops::math::{Affine, LoopId, Polynomial, Symbol};

/// What each iteration of its loop adds to a header's parameter.
pub(super) type Steps = FxHashMap<Value, Form>;

/// The steps of the scalars in subscripts that `forms` does not know as counters. Any other scalar,
/// such as a count of iterations, is better left as the reduction that its author wrote.
pub(super) fn running_steps(forms: &mut Forms, domains: &Domains) -> Steps {
    let (region, mut steps, mut in_subscripts) = (forms.region, Steps::default(), None);
    for (id, shape) in region.loops.iter().rev() {
        for &parameter in &region.function[shape.header].parameters {
            if !forms.counters.contains_key(&parameter)
                && let Some(step) = step_of(forms, domains, &steps, id, parameter)
                && in_subscripts
                    .get_or_insert_with(|| sources_of_subscripts(region))
                    .contains(parameter)
            {
                steps.insert(parameter, step);
            }
        }
    }
    steps
}

fn step_of(
    forms: &mut Forms,
    domains: &Domains,
    steps: &Steps,
    id: LoopId,
    parameter: Value,
) -> Option<Form> {
    let region = forms.region;
    let &[back_edge] = &region.loops[id].back_edges[..] else { return None };
    let next = forms.of(region.argument(back_edge, parameter))?;
    let mut step = next.plus_multiple(-1, forms.of(parameter)?)?;
    // An inner loop leaves its own version at its start, plus its step for each trip.
    while let Some(symbol @ Symbol::Auxiliary(version)) = step.symbols().max() {
        let version = forms.auxiliaries[version];
        let (inner_step, inner) = (steps.get(&version)?, region.header_defining(version)?);
        let trips = Polynomial::from(domains.trips[inner].clone()?);
        let polynomial = inner_step.polynomial.times(&trips)?;
        let gain = Form { polynomial, needs: [&inner_step.needs[..], &[trips]].concat() };
        let start = forms.of(region.argument(region.loops[inner].entry(), version))?;
        step = step
            .plus_multiple(-1, Affine::from(symbol).into())?
            .plus_multiple(1, start)?
            .plus_multiple(1, gain)?;
        if step.symbols().any(|left| left == symbol) {
            return None;
        }
    }
    (step.lies_in(&[]) && step.polynomial != Polynomial::default()).then_some(step)
}

/// The values that some subscript is computed from.
fn sources_of_subscripts(region: &Region) -> EntitySet<Value> {
    let (function, mut sources) = (region.function, EntitySet::new());
    let accesses = region.instructions().filter_map(|value| function.access(value));
    let mut pending: Vec<_> = accesses.flat_map(|access| access.indices()).collect();
    while let Some(value) = pending.pop() {
        let Some(block) = region.block_of(value).filter(|_| sources.insert(value)) else {
            continue;
        };
        match function.operation(value) {
            Some((Load, _)) => {}
            Some((_, operands)) => pending.extend(operands),
            None => pending.extend(
                region.edges_into(block).into_iter().map(|edge| region.argument(edge, value)),
            ),
        }
    }
    sources
}
