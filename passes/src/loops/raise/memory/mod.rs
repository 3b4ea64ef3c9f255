//! The arrays of a nest, the subscripts of its loads and stores, and its checks.

mod overlap;
mod parameters;

use cranelift_entity::PrimaryMap;
use loupec_ir::Opcode::{self, *};
use loupec_ir::meaning::tested_operands;
use loupec_ir::{Function, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::cases::{CaseFinder, each};
use super::delinearization::delinearize;
use super::domains::{Domain, Domains};
use super::forms::{AffineTest, Form, Forms};
use super::region::Region;
use super::{Refusal, refuse};
use crate::analysis::{ValueRange, accessed_type, is_covered_by, root_pointer};
use crate::loops::math::{Affine, LoopId, Polyhedron, Polynomial};
use crate::loops::model::guard::{Clause, Guard};
use crate::loops::model::{Array, ArrayId, Memory, Pieces, Piecewise};

/// The subscripts of one access: each a form, or the value that has none.
type Subscripts = Vec<Result<Affine, Value>>;

/// The extents of an array after the first, and the subscripts of each access to it.
type Dimensions = (Vec<Affine>, Vec<Subscripts>);

/// The cell that a load or store names.
pub(super) struct Located {
    pub(super) array: ArrayId,
    pub(super) subscripts: Subscripts,
    /// For each subscript that has no form, its pieces, if it has those.
    pub(super) pieces: Vec<Option<Piecewise>>,
    /// Whether the guard proves that the cell exists, whatever tests lead to the access.
    pub(super) is_proved: bool,
    /// Whether checks of its own do, be they the guard's or kept ones.
    pub(super) is_checked: bool,
}

#[derive(Default)]
pub(super) struct Accesses {
    pub(super) arrays: PrimaryMap<ArrayId, Array>,
    pub(super) cells: FxHashMap<Value, Located>,
    /// The checks that the guard stands in for.
    pub(super) guarded: FxHashSet<Value>,
    /// What is known of the parameters that are affine in pieces.
    pub(super) pieces: Pieces,
}

/// The loads and stores that count from one pointer.
struct Group {
    base: Value,
    members: Vec<Value>,
}

struct AccessFinder<'a, 'b> {
    region: &'a Region<'a>,
    function: &'a Function,
    forms: &'b mut Forms<'a>,
    domains: &'b Domains,
    guard: &'b mut Guard,
    found: Accesses,
}

impl Accesses {
    pub(super) fn new(
        forms: &mut Forms,
        domains: &Domains,
        guard: &mut Guard,
    ) -> Result<Self, Refusal> {
        let (region, function, found) = (forms.region, forms.region.function, Self::default());
        let mut finder = AccessFinder { region, function, forms, domains, guard, found };
        let (mut groups, mut first_kept_check) = (PrimaryMap::<ArrayId, Group>::new(), None);
        for value in region
            .instructions()
            .filter(|&value| !function.opcode(value).is_some_and(Opcode::is_pure))
        {
            let access = function.access(value);
            if access.is_none() && finder.guards(value) {
                finder.found.guarded.insert(value);
            } else if !region.is_invariant(value) && region.header_defining(value).is_some() {
                let reason = format!("a loop's test includes {}", region.words().phrase(value));
                return refuse(function[value].location, reason);
            } else if access.is_none() {
                first_kept_check.get_or_insert(value);
            } else {
                let base = finder.base(value);
                match groups.values_mut().find(|group| group.base == base) {
                    Some(group) => group.members.push(value),
                    None => _ = groups.push(Group { base, members: vec![value] }),
                }
            }
        }
        groups.values().try_for_each(|group| finder.add_array(group))?;
        finder.keep_apart(&groups)?;
        first_kept_check.map_or(Ok(()), |check| region.require_own_checks(check))?;
        finder.found.pieces.untied.clone_from(&finder.forms.derived_parameters);
        if region.around.is_precise() {
            finder.relate_parameters();
        }
        Ok(finder.found)
    }
}

impl<'b> AccessFinder<'_, 'b> {
    fn domain(&self, instruction: Value) -> &'b Domain {
        &self.domains.of_block[&self.region.block_of(instruction).expect("it is in the nest")]
    }

    /// Makes the guard demand that the check passes, and says whether it could.
    fn guards(&mut self, check: Value) -> bool {
        let (opcode, operands) = self.function.operation(check).expect("it is an instruction");
        let (tested, domain) = (tested_operands(operands), self.domain(check));
        let is_invariant = tested.iter().all(|&operand| self.region.is_invariant(operand));
        let iterations = match (opcode, self.region.header_defining(check)) {
            (CheckDivisor, _) if is_invariant && self.function.as_integer(tested[0]) != Some(0) => {
                self.guard.add(Clause::NotZero(tested[0]));
                return true;
            }
            (CheckBounds, _) if is_evidently_in_bounds(self.function, tested) => return true,
            (_, None) => domain,
            (_, Some(_)) if is_invariant => &Domain::outside(domain.block),
            // A header runs once more than its domain says.
            (_, Some(_)) => return false,
        };
        let claims = self.claims(opcode, tested, &domain.loops);
        claims.is_some_and(|claims| iterations.demand(self.guard, self.function, &claims))
    }

    /// What must be at least zero for a check inside `loops` to pass.
    fn claims(
        &mut self,
        opcode: Opcode,
        tested: &[Value],
        loops: &[LoopId],
    ) -> Option<Vec<Polynomial>> {
        match (opcode, tested) {
            (CheckBounds | CheckAddress, &[index, low, high]) => {
                let index = self.forms.of(index)?;
                let above = index.clone().plus_multiple(-1, self.forms.of(low)?)?;
                let below = self.forms.of(high)?.plus_multiple(-1, index)?;
                let below = below
                    .plus_multiple(-i64::from(opcode == CheckBounds), Affine::from(1).into())?;
                let is_known = above.lies_in(loops) && below.lies_in(loops);
                is_known.then(|| {
                    [above.needs, below.needs, vec![above.polynomial, below.polynomial]].concat()
                })
            }
            (CheckAssert | CheckAssume, &[condition]) => {
                let AffineTest { constraints, needs } =
                    self.forms.test((condition, true), loops, &Polyhedron::default())?;
                Some(
                    needs
                        .into_iter()
                        .chain(constraints.into_iter().map(Polynomial::from))
                        .collect(),
                )
            }
            _ => None,
        }
    }

    /// The pointer that an access counts from, looking through rows that change in the nest.
    fn base(&self, mut value: Value) -> Value {
        loop {
            value = self.function.access(value).expect("only `element` makes a pointer").base();
            if self.region.is_invariant(value) {
                return value;
            }
        }
    }

    fn add_array(&mut self, group @ &Group { base, ref members }: &Group) -> Result<(), Refusal> {
        let (region, function) = (self.region, self.function);
        let element = accessed_type(function, members[0]).scalar;
        let is_flat =
            |&member: &Value| function.access(member).is_some_and(|access| access.rank() == 1);
        let dimensions = match members.iter().all(is_flat) {
            _ if members
                .iter()
                .any(|&member| accessed_type(function, member).scalar != element) =>
            {
                None
            }
            true => self.flattened(members).or_else(|| self.as_written(group)),
            false => self.as_written(group).or_else(|| self.flattened(members)),
        };
        let Some((inner_extents, all_subscripts)) = dimensions else {
            let name = region.name(base, "an array");
            let reason = format!("it reaches `{name}` in shapes that cannot be compared");
            return refuse(function[members[0]].location, reason);
        };
        let forms = all_subscripts.iter().flatten().flatten().chain(&inner_extents);
        forms.for_each(|form| self.guard.demand_modest(function, form));
        let name = region.name(base, &region.name(root_pointer(function, base), "array"));
        let memory = Memory::Given { base, inner_extents };
        let array = self.found.arrays.push(Array { name, element, memory });
        for (&member, subscripts) in members.iter().zip(all_subscripts) {
            let is_proved = subscripts.iter().all(Result::is_ok) && self.is_proved(member);
            let is_checked = is_proved || self.is_covered(member, |_| true);
            let pieces =
                subscripts.iter().map(|at| self.pieces(*at.as_ref().err()?, member)).collect();
            self.found
                .cells
                .insert(member, Located { array, subscripts, pieces, is_proved, is_checked });
        }
        Ok(())
    }

    fn pieces(&mut self, subscript: Value, access: Value) -> Option<Piecewise> {
        let domain = Some(self.domain(access)).filter(|_| self.region.around.is_precise())?;
        let form = self.forms.of(subscript)?;
        let question = |finder: &mut CaseFinder| {
            each(domain.parts(), |part| finder.pieces(part, form.clone()))
        };
        let pieces =
            CaseFinder::ask((self.forms, self.domains, self.guard), &domain.loops, question)
                .ok()?;
        Some(pieces.into_iter().map(|(case, form)| (case.polyhedron, form)).collect())
    }

    /// The dimensions that the accesses have, if all agree on them.
    fn as_written(&mut self, Group { base, members }: &Group) -> Option<Dimensions> {
        let (mut agreed, mut all_subscripts) = (None, Vec::new());
        for &member in members {
            let access = self.function.access(member).filter(|access| access.base() == *base)?;
            let domain = self.domain(member);
            let extents = access
                .inner()
                .map(|inner| self.affine(inner.extent, domain).filter(Affine::is_invariant));
            let shape = (access.rank(), extents.collect::<Option<Vec<_>>>()?);
            if *agreed.get_or_insert(shape.clone()) != shape {
                return None;
            }
            all_subscripts
                .push(access.indices().map(|at| self.affine(at, domain).ok_or(at)).collect());
        }
        agreed.map(|(_, inner_extents)| (inner_extents, all_subscripts))
    }

    fn affine(&mut self, value: Value, domain: &Domain) -> Option<Affine> {
        let form = self.forms.of(value).filter(|form| form.lies_in(&domain.loops))?;
        let affine = form.polynomial.as_affine()?;
        domain.demand(self.guard, self.function, &form.needs).then_some(affine)
    }

    /// The dimensions that can be recovered from the accesses' distances from the base.
    fn flattened(&mut self, members: &[Value]) -> Option<Dimensions> {
        let (mut trial, mut flat) = (self.guard.clone(), Vec::new());
        for &member in members {
            let (loops, iterations) =
                (&self.domain(member).loops, self.domain(member).polyhedron());
            let form = self.distance(member).filter(|form| form.lies_in(loops))?;
            trial.demand(self.function, &form.needs, &iterations).ok()?;
            flat.push((form.polynomial, iterations));
        }
        let (inner_extents, forms) = delinearize(self.function, &flat, &mut trial)?;
        *self.guard = trial;
        let all_subscripts = forms.into_iter().map(|forms| forms.into_iter().map(Ok).collect());
        Some((inner_extents, all_subscripts.collect()))
    }

    /// How many elements past its base an access lies.
    fn distance(&mut self, value: Value) -> Option<Form> {
        let access = self.function.access(value)?;
        let mut form =
            access.first().map_or(Some(Form::default()), |first| self.forms.of(first))?;
        for subscript in access.inner() {
            let rows = self.forms.product(form, subscript.extent)?;
            form = rows.plus_multiple(1, self.forms.of(subscript.index)?)?;
        }
        match self.region.is_invariant(access.base()) {
            true => Some(form),
            false => form.plus_multiple(1, self.distance(access.base())?),
        }
    }

    /// Whether the access is safe wherever the constraints of its domain hold.
    fn is_proved(&self, member: Value) -> bool {
        self.is_covered(member, |check| self.found.guarded.contains(&check))
    }

    /// Whether it is safe there once those of its checks have passed that `counts` accepts.
    fn is_covered(&self, member: Value, counts: impl Fn(Value) -> bool) -> bool {
        let access = self.function.access(member).expect("it is a load or store");
        if access.rank() == 0 {
            return self.region.is_named(access.base());
        }
        let is_vouched = |&check: &Value| {
            let domain = self.domain(check);
            counts(check) && domain.cases.is_none() && domain.covers(self.domain(member))
        };
        let checks = access.indices().flat_map(|at| self.region.checks_of(CheckBounds, at, member));
        let checks: Vec<_> = checks.filter(is_vouched).collect();
        is_covered_by(self.function, &self.region.around.module.globals, member, &checks)
    }
}

/// Whether a subscript could not fail its check whatever the data, as a byte cannot in 256 cells.
fn is_evidently_in_bounds(function: &Function, tested: &[Value]) -> bool {
    let [index, low, high] = [0, 1, 2].map(|at| ValueRange::evident(function, tested[at], 4));
    low.high <= index.low && index.high < high.low
}
