//! The arrays of a nest, the subscripts of its loads and stores, and its checks.

use loupec_ir::Opcode::{self, *};
use loupec_ir::{Definition, Location, Scalar, Shape, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::forms::{Form, Forms};
use super::region::Region;
use super::scopes::{Scope, Scopes};
use super::{Obstacle, subscripts};
use crate::analysis::{element_count, is_covered_by};
use crate::loops::guard::{Clause, Guard, Span};
use crate::loops::math::{Affine, Formula, Polynomial};
use crate::loops::model::{Array, Memory};

/// A subscript: a form, or the value that has none.
pub(super) type Index = Result<Affine, Value>;

/// The cell that a load or store names.
pub(super) struct Located {
    pub(super) array: usize,
    pub(super) indices: Vec<Index>,
    /// Whether the guard proves that the cell exists, whatever tests lead to the access.
    pub(super) is_proved: bool,
}

#[derive(Default)]
pub(super) struct Accesses {
    pub(super) arrays: Vec<Array>,
    pub(super) cells: FxHashMap<Value, Located>,
    /// The checks that the guard stands in for.
    pub(super) guarded: FxHashSet<Value>,
}

impl Accesses {
    pub(super) fn new(
        forms: &mut Forms,
        scopes: &Scopes,
        guard: &mut Guard,
    ) -> Result<Self, Obstacle> {
        let (region, function) = (forms.region, forms.region.function);
        let mut finder = Finder { region, forms, scopes, guard, found: Self::default() };
        let mut groups: Vec<(Value, Vec<Value>)> = Vec::new();
        for value in region.instructions() {
            let opcode = function.opcode(value).expect("a block holds instructions");
            if opcode.shape() == Shape::Check && finder.guard_check(opcode, value).is_some() {
                finder.found.guarded.insert(value);
            } else if !region.is_invariant(value) && !opcode.is_pure() && finder.is_in_header(value)
            {
                return Obstacle::at(
                    function[value].location,
                    "a loop's test does more than compare",
                );
            } else if matches!(opcode, Load | Store) {
                let base = finder.base(value);
                match groups.iter_mut().find(|group| group.0 == base) {
                    Some((_, members)) => members.push(value),
                    None => groups.push((base, vec![value])),
                }
            }
        }
        for (base, members) in &groups {
            if finder.add_array(*base, members).is_none() {
                let reason = format!(
                    "it reaches `{}` in shapes that cannot be compared",
                    region.name(*base, "an array")
                );
                return Obstacle::at(function[members[0]].location, reason);
            }
        }
        finder.keep_apart(&groups)?;
        finder.refuse_distant_checks()?;
        Ok(finder.found)
    }
}

struct Finder<'a, 'b> {
    region: &'a Region<'a>,
    forms: &'b mut Forms<'a>,
    scopes: &'b Scopes,
    guard: &'b mut Guard,
    found: Accesses,
}

impl<'b> Finder<'_, 'b> {
    fn scope(&self, instruction: Value) -> &'b Scope {
        &self.scopes.of_block[&self.region.block_of(instruction).expect("it is in the nest")]
    }

    fn is_in_header(&self, instruction: Value) -> bool {
        self.region.headed_by(self.scope(instruction).block).is_some()
    }

    /// Makes the guard demand that the check passes, if it can.
    fn guard_check(&mut self, opcode: Opcode, check: Value) -> Option<()> {
        let (function, scope) = (self.region.function, self.scope(check));
        let operands = function.operands(check);
        let tested = loupec_ir::meaning::tested_operands(operands);
        let is_invariant = tested.iter().all(|&operand| self.region.is_invariant(operand));
        // A header runs once more than its scope says.
        if self.is_in_header(check) && !is_invariant {
            return None;
        }
        let claims = match (opcode, tested) {
            (CheckBounds | CheckAddress, &[index, low, high]) => {
                let index = self.forms.of(index)?;
                let above = index.clone().plus_multiple(-1, self.forms.of(low)?)?;
                let below = self.forms.of(high)?.plus_multiple(-1, index)?;
                let below = below
                    .plus_multiple(-1, Affine::from(i64::from(opcode == CheckBounds)).into())?;
                (above.lies_in(&scope.loops) && below.lies_in(&scope.loops)).then_some(())?;
                [above.needs, below.needs, vec![above.polynomial, below.polynomial]].concat()
            }
            (CheckDivisor, &[divisor])
                if is_invariant && function.as_integer(divisor) != Some(0) =>
            {
                self.guard.add(Clause::NotZero(divisor));
                return Some(());
            }
            (CheckAssert | CheckAssume, &[condition]) => {
                let found =
                    self.forms.constraints(condition, true, &scope.loops, &Default::default())?;
                found.needs.into_iter().chain(found.all.into_iter().map(Polynomial::from)).collect()
            }
            _ => return None,
        };
        let domain = if self.is_in_header(check) { Default::default() } else { scope.domain() };
        self.guard.demand(function, &claims, &domain).then_some(())
    }

    /// The pointer that an access counts from, looking through rows that change in the nest.
    fn base(&self, mut value: Value) -> Value {
        loop {
            value =
                self.region.function.access(value).expect("only `element` makes a pointer").base();
            if self.region.is_invariant(value) {
                return value;
            }
        }
    }

    fn add_array(&mut self, base: Value, members: &[Value]) -> Option<()> {
        let function = self.region.function;
        let element = |&value: &Value| {
            function
                .type_of(match function.operation(value) {
                    Some((Store, &[stored, ..])) => stored,
                    _ => value,
                })
                .scalar
        };
        let scalar = element(&members[0]);
        members.iter().all(|member| element(member) == scalar).then_some(())?;
        let is_flat =
            members.iter().all(|&member| function.access(member).is_some_and(|it| it.rank() == 1));
        let (inner_extents, indices) = match is_flat {
            true => self.flattened(members).or_else(|| self.as_written(base, members))?,
            false => self.as_written(base, members).or_else(|| self.flattened(members))?,
        };
        let forms = indices.iter().flatten().flatten().chain(&inner_extents);
        forms.for_each(|form| self.guard.demand_modest(function, form));
        let array = self.found.arrays.len();
        for (&member, indices) in members.iter().zip(indices) {
            let is_proved = indices.iter().all(Result::is_ok) && self.is_proved(member);
            self.found.cells.insert(member, Located { array, indices, is_proved });
        }
        let name = self.region.name(base, &self.region.name(self.region.object(base), "array"));
        self.found.arrays.push(Array {
            name,
            element: scalar,
            memory: Memory::Given { base, inner_extents },
        });
        Some(())
    }

    /// The extents and subscripts that the accesses have, if all agree on the extents.
    fn as_written(
        &mut self,
        base: Value,
        members: &[Value],
    ) -> Option<(Vec<Affine>, Vec<Vec<Index>>)> {
        let function = self.region.function;
        let (mut agreed, mut all_indices) = (None, Vec::new());
        for &member in members {
            let (access, scope) =
                (function.access(member).filter(|it| it.base() == base)?, self.scope(member));
            let extents =
                access.inner().map(|it| self.affine(it.extent, scope).filter(Affine::is_invariant));
            let shape = (access.rank(), extents.collect::<Option<Vec<_>>>()?);
            (*agreed.get_or_insert(shape.clone()) == shape).then_some(())?;
            all_indices.push(
                access.indices().map(|index| self.affine(index, scope).ok_or(index)).collect(),
            );
        }
        Some((agreed?.1, all_indices))
    }

    fn affine(&mut self, value: Value, scope: &Scope) -> Option<Affine> {
        let form = self.forms.of(value).filter(|form| form.lies_in(&scope.loops))?;
        let affine = form.polynomial.as_affine()?;
        self.guard.demand(self.region.function, &form.needs, &scope.domain()).then_some(affine)
    }

    /// The extents and subscripts that can be recovered from the accesses' distances from the base.
    fn flattened(&mut self, members: &[Value]) -> Option<(Vec<Affine>, Vec<Vec<Index>>)> {
        let function = self.region.function;
        let (mut trial, mut flat) = (self.guard.clone(), Vec::new());
        for &member in members {
            let scope = self.scope(member);
            let form = self.distance(member).filter(|form| form.lies_in(&scope.loops))?;
            trial.demand(function, &form.needs, &scope.domain()).then_some(())?;
            flat.push((form.polynomial, scope.domain()));
        }
        let found = subscripts::recover(function, &flat, &mut trial)?;
        *self.guard = trial;
        Some((
            found.inner_extents,
            found.subscripts.into_iter().map(|all| all.into_iter().map(Ok).collect()).collect(),
        ))
    }

    /// How many elements past its base an access lies.
    fn distance(&mut self, value: Value) -> Option<Form> {
        let access = self.region.function.access(value)?;
        let mut form =
            access.first().map_or(Some(Form::default()), |first| self.forms.of(first))?;
        for subscript in access.inner() {
            form = self
                .forms
                .product(form, subscript.extent)?
                .plus_multiple(1, self.forms.of(subscript.index)?)?;
        }
        match self.region.is_invariant(access.base()) {
            true => Some(form),
            false => form.plus_multiple(1, self.distance(access.base())?),
        }
    }

    /// Whether the access is safe wherever its scope's constraints hold.
    fn is_proved(&self, member: Value) -> bool {
        let (function, scope) = (self.region.function, self.scope(member));
        let access = function.access(member).expect("it is a load or store");
        if access.rank() == 0 {
            return self.region.is_named(access.base());
        }
        let is_vouched =
            |check: &Value| self.found.guarded.contains(check) && self.scope(*check).covers(scope);
        let checks =
            access.indices().flat_map(|index| self.region.checks_of(CheckBounds, index, member));
        let checks: Vec<_> = checks.filter(is_vouched).collect();
        is_covered_by(function, &self.region.around.module.globals, member, &checks)
    }

    /// A check that stays may be what makes an operation without [one of its own](super::own_checks)
    /// safe, and no dependence would keep the two in order.
    fn refuse_distant_checks(&self) -> Result<(), Obstacle> {
        let (region, function) = (self.region, self.region.function);
        let stays = |value: &Value| {
            function.opcode(*value).is_some_and(|opcode| opcode.shape() == Shape::Check)
                && !self.found.guarded.contains(value)
        };
        let Some(check) = region.instructions().find(stays) else { return Ok(()) };
        let Some(bare) = region.instructions().find(|&value| region.lacks_own_check(value)) else {
            return Ok(());
        };
        let what = if function.access(bare).is_some() { "subscript" } else { "division" };
        let reason = format!("a {what} may rely on a check that is not its own");
        Obstacle::at(function[check].location, reason)
    }

    /// Makes the guard demand that no array that is written overlaps another.
    fn keep_apart(&mut self, groups: &[(Value, Vec<Value>)]) -> Result<(), Obstacle> {
        let function = self.region.function;
        let is_written =
            |array: usize| groups[array].1.iter().any(|&it| function.opcode(it) == Some(Store));
        for second in 0..groups.len() {
            for first in (0..second).filter(|&first| is_written(first) || is_written(second)) {
                let elements: [Scalar; 2] =
                    [first, second].map(|array| self.found.arrays[array].element);
                if elements[0] != elements[1]
                    || self.are_distinct(groups[first].0, groups[second].0)
                {
                    continue;
                }
                let [Some(own), Some(other)] =
                    [first, second].map(|array| self.span(array, &groups[array]))
                else {
                    let [own, other] = [first, second].map(|array| &self.found.arrays[array].name);
                    return Obstacle::at(
                        Location::UNKNOWN,
                        format!("there is no telling whether `{own}` and `{other}` overlap"),
                    );
                };
                self.guard.add(Clause::Apart([own, other].into()));
            }
        }
        Ok(())
    }

    fn are_distinct(&self, first: Value, second: Value) -> bool {
        let function = self.region.function;
        let [first, second] = [first, second].map(|pointer| self.region.object(pointer));
        let is_local = |object: Value| {
            matches!(function[object].definition, Definition::Slot { .. })
                || matches!(function.opcode(object), Some(Allocate(_)))
        };
        let is_whole = |object: Value| is_local(object) || self.region.is_named(object);
        // What the caller passed existed before this function's own arrays did.
        let predates =
            |given: Value, own: Value| function.parameters().contains(&given) && is_local(own);
        first != second
            && (is_whole(first) && is_whole(second)
                || predates(first, second)
                || predates(second, first))
    }

    fn span(&mut self, array: usize, (base, members): &(Value, Vec<Value>)) -> Option<Span> {
        let function = self.region.function;
        let (mut firsts, mut lasts) = (Vec::new(), Vec::new());
        for &member in members {
            let (scope, zero) = (self.scope(member), Ok(Affine::default()));
            let (first, last) =
                match self.found.cells[&member].indices.first().unwrap_or(&zero).clone() {
                    Ok(form) if scope.domain().is_empty() && !form.is_invariant() => continue,
                    Ok(form) => (
                        Formula::floor_of(&form, &scope.domain())?,
                        Formula::ceiling_of(&form, &scope.domain())?,
                    ),
                    Err(index) => {
                        let (low, high) = self.extent_of_first(*base, index, member)?;
                        (low.into(), (high - 1).into())
                    }
                };
            [&first, &last]
                .into_iter()
                .flat_map(Formula::forms)
                .for_each(|it| self.guard.demand_modest(function, it));
            firsts.push(first);
            lasts.push(last);
        }
        (!firsts.is_empty()).then(|| Span {
            array,
            first: Formula::least(firsts),
            last: Formula::greatest(lasts),
        })
    }

    /// Bounds on a first subscript that is not affine: those of the array, or of any check on it.
    fn extent_of_first(
        &mut self,
        base: Value,
        index: Value,
        member: Value,
    ) -> Option<(Affine, Affine)> {
        let outside = Scope::outside(self.region.loops[0].preheader);
        let Some(&check) = self.region.checks_of(CheckBounds, index, member).first() else {
            let count =
                element_count(self.region.function, &self.region.around.module.globals, base);
            let count = count.filter(|_| self.found.cells[&member].indices.len() == 1)?;
            return Some((0.into(), Some(Affine::from(count as i64)).filter(Affine::is_modest)?));
        };
        let operands = self.region.function.operands(check);
        self.affine(operands[1], &outside).zip(self.affine(operands[2], &outside))
    }
}
