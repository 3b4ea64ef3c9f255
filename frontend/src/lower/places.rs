//! Places: the subscripts that name one, and their checks.

use loupec_ir::{Flags, Opcode, Operands, Type, Value};
use smallvec::{SmallVec, smallvec};

use super::heap::Lock;
use super::variables::Home;
use super::{Lowering, View};
use crate::span::Span;
use crate::typed::{Place, PointerKind, Root, ScopeIndex, Step, Subscript};
use crate::types::{Primitive, Struct};

/// An address for each leaf.
pub(super) type Bases = SmallVec<[Value; 2]>;
pub(super) type Values = SmallVec<[Value; 4]>;

/// A place whose subscripts have been evaluated.
#[derive(Clone)]
pub(super) struct Cell {
    pub bases: Bases,
    /// As an access has them: the first index, and then an index and an extent for each further one.
    subscripts: Values,
    /// The extents that it has no subscripts for.
    pub extents: Values,
    reach: Reach,
    pub life: Life,
    /// `*p` has no subscript, so that once `p` is known to be `&x`, it is a plain use of `x`.
    is_bare: bool,
}

/// The array that a pointer to the cell may roam in.
#[derive(Clone, Copy)]
enum Reach {
    /// The range of the first subscript, and of the elements if that is at hand.
    Array { rows: [Value; 2], whole: Option<[Value; 2]> },
    /// One member of the `struct` that this many of the operands name.
    Member(usize),
}

/// How long the cell's memory lasts.
#[derive(Clone, Copy)]
pub(super) enum Life {
    /// As long as any pointer to it.
    Lasting,
    Scope(ScopeIndex),
    Locked(Lock),
}

/// The check of one subscript.
pub(super) struct RangeCheck {
    index: Value,
    range: [Value; 2],
    is_unsigned: bool,
    name: String,
    span: Span,
}

/// Which subscripts may be one past the end.
pub(super) enum Leniency<'c> {
    None,
    Last,
    /// All, for now. The checks for an access are put into this list.
    Deferred(&'c mut Vec<RangeCheck>),
}

impl Cell {
    /// Adds a subscript, and returns its extent.
    pub fn subscript(&mut self, index: Value) -> Value {
        let extent = self.extents.remove(0);
        self.subscripts.push(index);
        self.subscripts.extend((self.subscripts.len() > 1).then_some(extent));
        extent
    }

    pub fn set_whole(&mut self, elements: Option<[Value; 2]>) {
        if let Reach::Array { whole, .. } = &mut self.reach {
            *whole = elements;
        }
    }
}

impl Lowering<'_> {
    /// All of a variable with these extents.
    pub(super) fn whole_cell(&mut self, bases: Bases, extents: Values) -> Cell {
        let rows = [self.index(0), extents.first().copied().unwrap_or_else(|| self.index(1))];
        let (reach, life) = (Reach::Array { rows, whole: None }, Life::Lasting);
        Cell { bases, subscripts: Values::new(), extents, reach, life, is_bare: false }
    }

    /// Evaluates and checks the subscripts of a place.
    pub(super) fn cell(&mut self, place: &Place) -> Cell {
        self.locate(place, Leniency::None)
    }

    pub(super) fn locate(&mut self, place: &Place, mut leniency: Leniency<'_>) -> Cell {
        let (mut cell, mut pointee) = match &place.root {
            Root::Variable(variable) => (self.cell_of(*variable), None),
            Root::Pointee(pointer) => {
                let view = self.pointer(pointer);
                (pointee_of(&view), Some((view, pointer)))
            }
            Root::After(first, then) => {
                self.expression(first);
                (self.cell(then), None)
            }
            Root::Copy(places) => {
                let [to, from] = places.each_ref().map(|place| self.cell(place));
                self.at(places[0].span);
                self.copy(&to, &from, &places[0].ty);
                (to, None)
            }
        };
        for (position, step) in place.steps.iter().enumerate() {
            let Subscript { index: written, span } = match step {
                Step::Subscript(subscript) => subscript,
                Step::Member(structure, number) => {
                    self.enter_member(&mut cell, structure, *number);
                    continue;
                }
            };
            let zero = self.index(0);
            let mut index = written.as_ref().map_or(zero, |index| self.value(index));
            self.at(*span);
            let mut mark = "";
            let range = match pointee.take() {
                None => [zero, cell.subscript(index)],
                Some((view, pointer)) => {
                    index = self.arithmetic(Opcode::Add, view.offset, index);
                    (cell.subscripts, cell.is_bare) =
                        (smallvec![index], written.is_none() && index == zero);
                    // Unless it is an array parameter, the index is not what the program wrote.
                    let is_array = matches!(&pointer.kind, PointerKind::Read(place)
                        if matches!(place.as_variable().and_then(|it| self.homes.get(&it)), Some(Home::Unchanging(_))));
                    mark = if is_array { "" } else { "*" };
                    view.rows
                }
            };
            if self.is_evidently_within(index, range) {
                continue;
            }
            let check = RangeCheck {
                index,
                range,
                is_unsigned: written
                    .as_ref()
                    .is_some_and(|index| index.ty == Primitive::UnsignedLong),
                name: mark.to_owned()
                    + &self.program.name_of_place(&place.root, &place.steps[..position]),
                span: *span,
            };
            let is_lenient = match leniency {
                Leniency::None => false,
                Leniency::Last => position + 1 == place.steps.len(),
                Leniency::Deferred(_) => true,
            };
            self.check_range(
                if is_lenient { Opcode::CheckAddress } else { Opcode::CheckBounds },
                &check,
            );
            if let Leniency::Deferred(checks) = &mut leniency {
                checks.push(check);
            }
        }
        cell
    }

    pub(super) fn enter_member(&mut self, cell: &mut Cell, structure: &Struct, number: usize) {
        let member = &structure.members()[number];
        let (bases, extents) =
            (cell.bases[member.leaves.clone()].into(), self.extents_of(&member.ty));
        if cell.subscripts.is_empty() {
            *cell = Cell { life: cell.life, ..self.whole_cell(bases, extents) };
        } else {
            (cell.bases, cell.extents, cell.reach) =
                (bases, extents, Reach::Member(cell.subscripts.len()));
        }
    }

    /// Whether an index needs no check, as a literal within a fixed range does not.
    fn is_evidently_within(&self, index: Value, [low, high]: [Value; 2]) -> bool {
        let known = [index, low, high].map(|value| self.builder.function.as_integer(value));
        !self.has_checks
            || matches!(known, [Some(index), Some(low), Some(high)] if (low..high).contains(&index))
    }

    pub(super) fn check_range(&mut self, opcode: Opcode, check: &RangeCheck) {
        let (mut flags, [low, high]) = (Flags::default(), check.range);
        flags.unsigned = check.is_unsigned;
        let name = self.text(check.name.as_bytes());
        self.at(check.span);
        self.builder.flagged(opcode, flags, Type::VOID, &[check.index, low, high, name]);
    }

    /// Checks an index that no subscript of the source stands for.
    pub(super) fn check_index(
        &mut self,
        opcode: Opcode,
        index: Value,
        range: [Value; 2],
        (name, span): (String, Span),
    ) {
        if !self.is_evidently_within(index, range) {
            self.check_range(opcode, &RangeCheck { index, range, is_unsigned: false, name, span });
        }
    }

    /// The operands that name one leaf of a cell, for an access that is about to be made.
    pub(super) fn operands(&mut self, cell: &Cell, leaf: usize) -> Operands {
        if let (Life::Locked(lock), 0) = (cell.life, leaf) {
            self.require_alive(Some(lock));
        }
        let is_bare = cell.is_bare && cell.subscripts.len() == 1;
        [cell.bases[leaf]]
            .into_iter()
            .chain(cell.subscripts.iter().copied().filter(|_| !is_bare))
            .collect()
    }

    pub(super) fn load(&mut self, cell: &Cell, ty: Primitive, is_volatile: bool) -> Value {
        let access = self.operands(cell, 0);
        let value = self.builder.load(ty.ir(), &access);
        if is_volatile { self.builder.unary(Opcode::Volatile, value) } else { value }
    }

    pub(super) fn store(&mut self, cell: &Cell, value: Value, is_volatile: bool) {
        let access = self.operands(cell, 0);
        let value = if is_volatile { self.builder.unary(Opcode::Volatile, value) } else { value };
        self.builder.store(value, &access);
    }

    /// The pointer to a cell.
    pub(super) fn address(&mut self, cell: Cell) -> View {
        let Cell { bases, subscripts, extents: inner, reach, life, .. } = cell;
        let [zero, one] = [0, 1].map(|number| self.index(number));
        let (mut rows, whole, entered) = match reach {
            Reach::Array { whole, .. } if subscripts.is_empty() => ([zero, one], whole, 0),
            Reach::Array { whole: Some(whole), .. } if inner.is_empty() => {
                (whole, None, subscripts.len())
            }
            Reach::Array { rows, whole } => (rows, whole, 1),
            Reach::Member(depth) => {
                let position = self.flatten(&subscripts[..depth]);
                ([position, self.arithmetic(Opcode::Add, position, one)], None, depth)
            }
        };
        for pair in subscripts[entered..].chunks(2) {
            rows = rows.map(|end| self.arithmetic(Opcode::Multiply, end, pair[1]));
        }
        let lock = match life {
            Life::Lasting => None,
            Life::Scope(scope) => Some(self.lock_of_scope(scope)),
            Life::Locked(lock) => Some(lock),
        };
        let offset = self.flatten(&subscripts);
        View { bases, offset, rows, inner, whole, subscripts, is_within: true, lock }
    }

    /// The one index that says as much as the operands of an access.
    fn flatten(&mut self, subscripts: &[Value]) -> Value {
        let Some((&first, others)) = subscripts.split_first() else { return self.index(0) };
        others.chunks(2).fold(first, |outer, pair| {
            let start = self.arithmetic(Opcode::Multiply, outer, pair[1]);
            self.arithmetic(Opcode::Add, start, pair[0])
        })
    }
}

/// What a pointer points to, but for its first subscript.
fn pointee_of(view: &View) -> Cell {
    Cell {
        bases: view.bases.clone(),
        subscripts: Values::new(),
        extents: view.inner.clone(),
        reach: Reach::Array { rows: view.rows, whole: view.whole },
        life: view.lock.map_or(Life::Lasting, Life::Locked),
        is_bare: false,
    }
}
