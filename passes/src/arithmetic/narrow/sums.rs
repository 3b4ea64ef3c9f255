//! Widening sums: `total += a[i]` on bytes, or `total += a[i] * b[i]` on shorts.
//!
//! If nothing but `sum` ever looks at a vector of partial results, it does not matter which lane a term
//! goes to. So the machine may first add up neighbouring narrow lanes, eight bytes by `sad` or two
//! products by `dot`, and the partial results need far fewer lanes.

use cranelift_entity::SecondaryMap;
use loupec_ir::Opcode::*;
use loupec_ir::{Builder, Constant, Function, Scalar, Type, Value};
use smallvec::SmallVec;

use super::idioms::difference;
use super::twins::Narrower;
use crate::analysis::{ValueRange, incoming_arguments, use_counts};
use crate::edit::{Outcome, Scope, rewrite};

/// All that holds the partial results of one `sum`: parameters of blocks, and additions of a term each.
#[derive(Default)]
struct Web {
    parameters: Vec<Value>,
    /// Each with its term.
    additions: Vec<(Value, Value)>,
}

pub(super) fn regroup(function: &mut Function, narrower: &mut Narrower, scope: &mut Scope) -> bool {
    let sums: Vec<_> =
        function.instructions().filter(|&it| function.opcode(it) == Some(Sum)).collect();
    let mut changed = false;
    for sum in sums {
        let Some(web) = Web::of(function, sum) else { continue };
        let Some((ty, terms)) = [Scalar::I8, Scalar::I16]
            .into_iter()
            .find_map(|width| web.grouped_terms(function, narrower, width))
        else {
            continue;
        };
        let (addition, group) =
            (web.additions[0].0, function.type_of(web.additions[0].0).lanes / ty.lanes);
        scope.applied(function, addition, |_| {
            format!(
                "the terms of the sum are narrow, so one instruction adds them up in groups of {group}"
            )
        });
        web.retype(function, sum, ty, &terms);
        changed = true;
    }
    narrower.forget();
    changed
}

impl Web {
    /// The web that ends in `sum`, if it starts from zeros and has no other use.
    fn of(function: &Function, sum: Value) -> Option<Self> {
        let incoming: SecondaryMap<Value, SmallVec<_>> = incoming_arguments(function);
        let (mut web, mut pending, mut uses) =
            (Self::default(), function.operands(sum).to_vec(), 0);
        let leads_back = |mut value| loop {
            match function.operation(value) {
                Some((Add, &[total, _])) => value = total,
                operation => break operation.is_none() && !incoming[value].is_empty(),
            }
        };
        while let Some(value) = pending.pop() {
            if function.as_integer(value) == Some(0) {
                continue;
            }
            uses += 1;
            match function.operation(value) {
                _ if web.members().any(|member| member == value) => {}
                Some((Add, &[x, y])) => {
                    let (total, term) = if leads_back(y) { (y, x) } else { (x, y) };
                    web.additions.push((value, term));
                    pending.push(total);
                }
                None if !incoming[value].is_empty() => {
                    web.parameters.push(value);
                    pending.extend(&incoming[value]);
                }
                _ => return None,
            }
        }
        let counts = use_counts(function);
        (!web.additions.is_empty()
            && web.members().map(|member| counts[member]).sum::<u32>() == uses)
            .then_some(web)
    }

    fn members(&self) -> impl Iterator<Item = Value> + '_ {
        self.parameters.iter().copied().chain(self.additions.iter().map(|&(addition, _)| addition))
    }

    /// Builds each term anew from lanes of this `width`, if all allow it. Returns their type too.
    fn grouped_terms(
        &self,
        function: &mut Function,
        narrower: &mut Narrower,
        width: Scalar,
    ) -> Option<(Type, Vec<Value>)> {
        let mut terms = vec![None; self.additions.len()];
        narrower.forget();
        rewrite(function, |builder, value| {
            if let Some(position) =
                self.additions.iter().position(|&(addition, _)| addition == value)
            {
                terms[position] = grouped(builder, narrower, self.additions[position].1, width);
            }
            Outcome::Keep
        });
        let terms: Vec<_> = terms.into_iter().collect::<Option<_>>()?;
        Some((function.type_of(terms[0]), terms))
    }

    fn retype(&self, function: &mut Function, sum: Value, ty: Type, terms: &[Value]) {
        let zero = function.constant(Constant::zero(ty));
        let from_zero = |function: &Function, value| {
            if function.as_constant(value).is_some() { zero } else { value }
        };
        self.members().for_each(|member| function[member].ty = ty);
        for (&(addition, old), &term) in self.additions.iter().zip(terms) {
            let operands = function.operands(addition);
            let total = from_zero(function, operands[usize::from(operands[0] == old)]);
            function.instruction_mut(addition).expect("it adds").operands =
                [total, term][..].into();
        }
        for block in function.layout.clone() {
            let mut terminator = function[block].terminator.clone();
            for edge in terminator.edges_mut() {
                let pairs = function[edge.target].parameters.iter().zip(&mut edge.arguments);
                pairs
                    .filter(|(it, _)| self.parameters.contains(it))
                    .for_each(|(_, it)| *it = from_zero(function, *it));
            }
            function[block].terminator = terminator;
        }
        rewrite(function, |builder, value| {
            let (wanted, partials) =
                (builder.function.type_of(value), builder.function.operands(sum)[0]);
            if value != sum || wanted.scalar == ty.scalar {
                return Outcome::Keep;
            }
            let total = builder.instruction(Sum, ty.with_lanes(1), &[partials]);
            Outcome::Replace(builder.instruction(Truncate, wanted, &[total]))
        });
    }
}

/// A vector with the same sum as `term`, and fewer lanes.
fn grouped(
    builder: &mut Builder,
    narrower: &mut Narrower,
    mut term: Value,
    width: Scalar,
) -> Option<Value> {
    let (function, whole) = (&*builder.function, builder.function.type_of(term));
    if whole.scalar.bits() < 32 || whole.with_scalar(width).bytes() < 16 {
        return None;
    }
    if let Some((SignExtend, &[x])) =
        function.operation(term).filter(|(_, it)| function.type_of(it[0]).scalar == Scalar::I32)
    {
        term = x;
    }
    let (is_signed, neutral) = (width == Scalar::I16, i64::from(width == Scalar::I16));
    let fit = |operands: &[Value; 2]| {
        narrower.readings(function, operands, width).any(|it| it == is_signed)
    };
    let parts = match function.operation(term) {
        Some((Multiply, &[x, y])) if is_signed => Some([x, y]),
        _ => difference(function, term).filter(|_| !is_signed),
    };
    let (parts, fits_alone) = (parts.filter(fit), fit(&[term; 2]));
    // The sum of two products wraps in 32 bits, which a total of 64 bits would notice.
    let may_wrap =
        !ValueRange::new(-(1 << 30), (1 << 30) - 1).includes(narrower.range(function, term));
    if parts.is_none() && !fits_alone || is_signed && whole.scalar == Scalar::I64 && may_wrap {
        return None;
    }
    let parts = parts.unwrap_or_else(|| [term, builder.integer(whole, neutral)]);
    let operands = narrower.twins(builder, parts, width)?;
    if !is_signed {
        return Some(builder.instruction(
            AbsoluteDifferences,
            Type::I64.with_lanes(whole.lanes / 8),
            &operands,
        ));
    }
    let pairs = builder.instruction(DotProducts, Type::I32.with_lanes(whole.lanes / 2), &operands);
    let ty = whole.with_lanes(whole.lanes / 2);
    Some(if whole.scalar == Scalar::I32 {
        pairs
    } else {
        builder.instruction(SignExtend, ty, &[pairs])
    })
}
