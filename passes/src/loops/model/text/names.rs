//! The names and types of a nest's counters and variables.
//!
//! Most are the source's own. One that raising or a pass has made up gets a name that hides nothing.

use loupec_ir::{Opcode, Scalar, Type, Value};

use super::Speller;
use super::typed::{CType, Typed};
use crate::analysis::c_syntax::Spelled;
use crate::analysis::{is_made_up, root_pointer};
use crate::loops::math::LoopId;
use crate::loops::model::{ExpressionId, Memory, Place, Start, VariableId};

impl Speller<'_> {
    /// The name for a counter of the generated code, which may hide only a counter of the source.
    pub(crate) fn new_counter(&self, name: &str) -> String {
        let is_counter = self.nest.loops.values().any(|source| source.name == name);
        if is_counter { name.into() } else { self.unused(name) }
    }

    /// `name`, with as many `_` as it takes not to hide anything of the program's.
    pub(super) fn unused(&self, name: &str) -> String {
        let mut name = name.to_owned();
        while self.vocabulary.has(&name, self.nest.location()) {
            name.push('_');
        }
        name
    }

    /// The type and the name of each variable that the source does not declare.
    pub(crate) fn temporaries(&self) -> Vec<(String, String)> {
        let is_stored = |&id: &VariableId| {
            let is_target = |place: &Place| *place == Place::Variable(id);
            self.nest.variables[id].ty != Type::VOID
                && self.nest.statements.values().any(|statement| is_target(&statement.target))
        };
        let made_up = self
            .nest
            .variables
            .keys()
            .filter(|&id| !self.is_declared(id) && self.promoted_cell(id).is_none());
        made_up
            .filter(is_stored)
            .map(|id| self.variable(id))
            .map(|x| (x.ty.name(), x.spelled.text))
            .collect()
    }

    pub(super) fn counter(&self, id: LoopId) -> Typed {
        let (source, function) = (&self.nest.loops[id], self.vocabulary.function);
        let mut parameters = function[source.header].parameters.iter();
        let counter = parameters.find(|&&value| self.vocabulary.stem(value) == Some(&source.name));
        let scalar = counter.map_or(Scalar::I32, |&value| function.type_of(value).scalar);
        let test = function[source.header].instructions.last().map(|&x| function[x].location);
        let places = [test.unwrap_or_default(), source.location];
        let name = source.name.clone() + &"_".repeat(source.shadows);
        Typed::new(Spelled::atom(name), self.vocabulary.type_of(&source.name, scalar, &places))
    }

    pub(super) fn variable(&self, id: VariableId) -> Typed {
        let variable = &self.nest.variables[id];
        let (name, scalar) = (self.variable_stem(id), variable.ty.scalar);
        if self.is_declared(id) {
            let mut types = self.memo.types.borrow_mut();
            let ty = types.entry(id).or_insert_with(|| {
                let users = self.nest.users_of(id).into_iter();
                let places = users.map(|id| self.nest.statements[id].location);
                let places = Vec::from_iter(places.chain([self.nest.location()]));
                self.vocabulary.type_of(name, scalar, &places)
            });
            return Typed::new(Spelled::atom(name), *ty);
        }
        if let Some(cell) = self.promoted_cell(id) {
            return cell;
        }
        let mut name = if self.is_prose { name.into() } else { self.unused(name) };
        let earlier = self.nest.variables.keys().filter(|&other| other < id);
        for other in earlier.filter(|&other| self.variable_stem(other) == self.variable_stem(id)) {
            name = if self.is_prose || self.is_declared(other) {
                name
            } else {
                self.unused(&(name + "_"))
            };
        }
        // A copy of a cell has the cell's type.
        let mut statements = self.nest.statements.values();
        let first = statements.find(|statement| statement.target == Place::Variable(id));
        let copied = first.and_then(|first| self.nest.expressions[first.value].place()?.cell());
        let ty = match copied.map(|cell| &self.nest.arrays[cell.array].memory) {
            Some(&Memory::Given { base, .. }) => self.element_type(base, scalar),
            _ => CType::signed(scalar),
        };
        Typed::new(Spelled::atom(name), ty)
    }

    /// The cell that a variable is, if that lives in a register for the whole nest.
    fn promoted_cell(&self, id: VariableId) -> Option<Typed> {
        let (function, name) = (self.vocabulary.function, &self.nest.variables[id].name);
        let carried = &function[self.nest.outermost().header].parameters;
        let is_own = |&(value, result): &(Value, ExpressionId)| {
            carried.contains(&value)
                && self.nest.expressions[result].place() == Some(&Place::Variable(id))
        };
        let &(last, _) = self.nest.results.iter().find(|result| is_own(result))?;
        let store = self.vocabulary.accesses_to(name).find(|&access| {
            matches!(function.operation(access), Some((Opcode::Store, &[stored, ..])) if stored == last)
        })?;
        let ty = self.element_type(function.access(store)?.base(), function.type_of(last).scalar);
        Some(Typed::new(self.accessed_cell(store), ty))
    }

    fn variable_stem(&self, id: VariableId) -> &str {
        let name = &self.nest.variables[id].name;
        match name.split_once('.') {
            Some((stem, _)) if is_made_up(self.vocabulary.module, name) => stem,
            _ => name,
        }
    }

    /// Whether the variable is the source's own of that name. Two of one name that are alive
    /// together, as after inlining, cannot both be.
    pub(super) fn is_declared(&self, id: VariableId) -> bool {
        let (variable, vocabulary) = (&self.nest.variables[id], &self.vocabulary);
        if !self.nest.quotations.is_empty() {
            return true;
        }
        let is_version = |&value: &Value| {
            vocabulary.stem(value) == Some(&variable.name)
                && vocabulary.function.type_of(value) == variable.ty
        };
        let life = |id| {
            let users = self.nest.users_of(id);
            let outlives = self.nest.variables[id].start != Start::Nothing;
            users.first().copied().zip(users.last().copied()).filter(|_| !outlives)
        };
        let clashes = |other: VariableId| {
            let are_apart = |((a, b), (c, d))| b < c || d < a;
            self.variable_stem(other) == self.variable_stem(id)
                && (self.nest.variables[other].ty != variable.ty
                    || !life(id).zip(life(other)).is_some_and(are_apart))
        };
        (matches!(variable.start, Start::Memory(_))
            || vocabulary.inside(self.nest).iter().any(is_version))
            && vocabulary.accesses_to(&variable.name).next().is_none()
            && !self.nest.variables.keys().take_while(|&other| other < id).any(clashes)
    }

    /// The type of the elements that `pointer` leads to.
    pub(super) fn element_type(&self, pointer: Value, scalar: Scalar) -> CType {
        let (vocabulary, root) =
            (&self.vocabulary, root_pointer(self.vocabulary.function, pointer));
        let name = vocabulary.stem(root).unwrap_or_default();
        let places = [vocabulary.function[root].location, vocabulary.function.location];
        vocabulary.type_of(name, scalar, &[places[0], self.nest.location(), places[1]])
    }
}
