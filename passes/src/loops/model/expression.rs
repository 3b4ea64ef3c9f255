//! The right-hand sides of statements.

use std::ops::Index;

use loupec_ir::{Constant, Flags, Location, Opcode, Type, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Place, Subscript};
use crate::loops::math::{Affine, Formula};

/// The most operators and operands in an expression that is written out each time that it is used.
const LARGEST_REPEATED: usize = 12;

/// An expression of a nest. Its operands have smaller ids.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct ExpressionId(usize);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Kind {
    Constant(Constant),
    /// A value that does not change while the nest runs.
    Invariant(Value),
    /// A counter, wrapped to the expression's type.
    Counter(Affine),
    /// The `i64` iteration at which a loop has stopped.
    Bound(Formula),
    /// What the place holds when the statement starts.
    Read(Place),
    Operation(Opcode, Flags, Vec<ExpressionId>),
}

#[derive(Clone, Debug)]
pub(crate) struct Expression {
    pub(crate) kind: Kind,
    pub(crate) ty: Type,
    pub(crate) location: Location,
}

impl Expression {
    pub(crate) fn place(&self) -> Option<&Place> {
        if let Kind::Read(place) = &self.kind { Some(place) } else { None }
    }

    pub(crate) fn operation(&self) -> Option<(Opcode, &[ExpressionId])> {
        match &self.kind {
            Kind::Operation(opcode, _, operands) => Some((*opcode, operands)),
            _ => None,
        }
    }

    /// The expressions that it is computed from, subscripts included.
    pub(crate) fn operands(&self) -> SmallVec<[ExpressionId; 3]> {
        match &self.kind {
            Kind::Operation(_, _, operands) => SmallVec::from_slice(operands),
            Kind::Read(at) => at.subscripts().iter().filter_map(Subscript::computed).collect(),
            _ => SmallVec::new(),
        }
    }
}

/// All the expressions of a nest, each stored once, so that equal expressions have equal ids.
#[derive(Clone, Debug, Default)]
pub(crate) struct ExpressionPool {
    all: Vec<Expression>,
    ids: FxHashMap<(Kind, Type), ExpressionId>,
}

impl ExpressionPool {
    pub(crate) fn add(&mut self, kind: Kind, ty: Type, location: Location) -> ExpressionId {
        *self.ids.entry((kind, ty)).or_insert_with_key(|(kind, _)| {
            self.all.push(Expression { kind: kind.clone(), ty, location });
            ExpressionId(self.all.len() - 1)
        })
    }

    /// Whether any operation may be regrouped or fused.
    pub(crate) fn takes_liberties(&self) -> bool {
        let is_free = |flags: Flags| flags.reassociate || flags.contract;
        self.all.iter().any(|it| matches!(it.kind, Kind::Operation(_, flags, _) if is_free(flags)))
    }

    /// An operation whose result has its last operand's type.
    pub(crate) fn apply(&mut self, opcode: Opcode, operands: &[ExpressionId]) -> ExpressionId {
        let Expression { ty, location, .. } = self[operands[operands.len() - 1]];
        self.add(Kind::Operation(opcode, Flags::default(), operands.to_vec()), ty, location)
    }

    pub(crate) fn compare(&mut self, opcode: Opcode, operands: [ExpressionId; 2]) -> ExpressionId {
        let location = self[operands[0]].location;
        self.add(Kind::Operation(opcode, Flags::default(), operands.into()), Type::BOOL, location)
    }

    /// The condition that holds exactly when `condition` does not.
    pub(crate) fn negation(&mut self, condition: ExpressionId) -> ExpressionId {
        match self[condition].operation() {
            Some((Opcode::Not, &[opposite])) => opposite,
            Some((opcode, &[x, y])) if let Some(negated) = opcode.negated() => {
                self.compare(negated, [x, y])
            }
            _ => self.apply(Opcode::Not, &[condition]),
        }
    }

    /// `condition ? chosen : otherwise`, as a minimum, maximum, `&&` or `||` if that is what it is.
    pub(crate) fn select(
        &mut self,
        condition: ExpressionId,
        chosen: ExpressionId,
        otherwise: ExpressionId,
    ) -> ExpressionId {
        let is =
            |id: ExpressionId, truth| self[id].kind == Kind::Constant(Constant::boolean(truth));
        if let Some((Opcode::Not, &[opposite])) = self[condition].operation() {
            self.select(opposite, otherwise, chosen)
        } else if chosen == otherwise {
            chosen
        } else if is(otherwise, false) {
            self.apply(Opcode::And, &[condition, chosen])
        } else if is(chosen, true) {
            self.apply(Opcode::Or, &[condition, otherwise])
        } else if let Some(opcode) = self.extreme(condition, chosen, otherwise) {
            self.apply(opcode, &[chosen, otherwise])
        } else {
            self.apply(Opcode::Select, &[condition, chosen, otherwise])
        }
    }

    /// `min(value, target)` for `if (value < target) target = value;`, and its like.
    pub(crate) fn as_extreme_update(
        &mut self,
        condition: ExpressionId,
        value: ExpressionId,
        target: &Place,
    ) -> Option<ExpressionId> {
        let old = *self.ids.get(&(Kind::Read(target.clone()), self[value].ty))?;
        let opcode = match self[condition].operation()? {
            (Opcode::Not, &[opposite]) => self.extreme(opposite, old, value)?,
            _ => self.extreme(condition, value, old)?,
        };
        Some(self.apply(opcode, &[old, value]))
    }

    /// The integer minimum or maximum that `condition ? chosen : otherwise` is, if it is one.
    fn extreme(
        &self,
        condition: ExpressionId,
        chosen: ExpressionId,
        otherwise: ExpressionId,
    ) -> Option<Opcode> {
        use Opcode::*;
        let comparison = match self[condition].operation()? {
            (opcode, operands) if operands == [chosen, otherwise] => opcode,
            (opcode, operands) if operands == [otherwise, chosen] => opcode.swapped()?,
            _ => return None,
        };
        match comparison {
            SignedLess | SignedLessOrEqual => Some(SignedMinimum),
            SignedGreater | SignedGreaterOrEqual => Some(SignedMaximum),
            UnsignedLess | UnsignedLessOrEqual => Some(UnsignedMinimum),
            UnsignedGreater | UnsignedGreaterOrEqual => Some(UnsignedMaximum),
            _ => None,
        }
    }

    /// The roots and all that they are computed from, operands first.
    pub(crate) fn parts(&self, roots: &[ExpressionId]) -> Vec<ExpressionId> {
        let mut is_part = vec![false; self.all.len()];
        let mut parts = Vec::with_capacity(16);
        let mut pending = SmallVec::<[_; 16]>::from_slice(roots);
        while let Some(id) = pending.pop() {
            if !std::mem::replace(&mut is_part[id.0], true) {
                parts.push(id);
                pending.extend(self[id].operands());
            }
        }
        parts.sort_unstable();
        parts
    }

    pub(crate) fn contains(&self, whole: ExpressionId, part: ExpressionId) -> bool {
        part <= whole && self.parts(&[whole]).contains(&part)
    }

    /// The expressions, in order, that are used more than once and are too large to repeat. With
    /// names for these, the text of an expression grows no faster than its graph.
    pub(crate) fn large_shared_parts(&self) -> Vec<ExpressionId> {
        let mut uses = vec![0_usize; self.all.len()];
        self.all.iter().flat_map(Expression::operands).for_each(|operand| uses[operand.0] += 1);
        let (mut sizes, mut found) = (Vec::with_capacity(self.all.len()), Vec::new());
        for (index, expression) in self.all.iter().enumerate() {
            let operands = expression.operands().into_iter();
            let mut size = 1 + operands.map(|operand| sizes[operand.0]).sum::<usize>();
            if uses[index] > 1 && size > LARGEST_REPEATED {
                found.push(ExpressionId(index));
                size = 1;
            }
            sizes.push(size);
        }
        found
    }

    /// Makes every read of `old` a read of `new`.
    pub(crate) fn redirect(&mut self, old: &Place, new: &Place) {
        let reads = self.all.iter_mut().filter(|expression| expression.place() == Some(old));
        reads.for_each(|expression| expression.kind = Kind::Read(new.clone()));
    }
}

impl Index<ExpressionId> for ExpressionPool {
    type Output = Expression;

    fn index(&self, id: ExpressionId) -> &Expression {
        &self.all[id.0]
    }
}
