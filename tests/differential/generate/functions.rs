//! Functions and calls, with array arguments that overlap and variables passed by address.

use super::scalars::{INT, Type};
use super::{Array, Generator, Variable, brackets};

/// The most trips of a statement in a function that may itself be called from a loop.
const SMALL_BUDGET: i64 = 300;

#[derive(Clone)]
pub enum Parameter {
    Scalar(Type),
    /// An `int` in `0..=most`.
    Depth(i64),
    /// One of the sizes, which the parameter shadows with a value that is no greater.
    Size(usize),
    Array(Array),
    /// A scalar's address, and what to write before the argument.
    Address(Type, &'static str),
}

#[derive(Clone)]
pub struct Callee {
    pub name: String,
    pub parameters: Vec<Parameter>,
    pub result: Option<Type>,
    pub is_pure: bool,
    pub work: i64,
}

impl Generator {
    pub(super) fn function(&mut self) {
        let result = self.chance(80).then(|| self.any_type());
        let is_pure = result.is_some() && self.chance(50);
        let mut parameters = Vec::new();
        for _ in 0..self.pick(&[0, 1, 2, 2, 3, 4, 9]) {
            parameters.push(match self.below(8) {
                0 => self.array_parameter(),
                1 if !is_pure => self.address_parameter(),
                _ => Parameter::Scalar(self.any_type()),
            });
        }
        let callee = Callee { name: self.name("function"), parameters, result, is_pure, work: 0 };
        self.define(callee, |this, _| {
            this.scope.budget = SMALL_BUDGET;
            let count = this.pick(&[0, 1, 2, 4, 6, 8]);
            this.statements(count, 3);
            if let Some(kind) = result {
                let value = this.expression(kind, 3);
                match this.takes_risk() {
                    true => this.jump(),
                    false => this.line(format!("return {value};")),
                }
            }
        });
    }

    /// A function of loop nests.
    pub(super) fn kernel(&mut self) {
        let mut parameters: Vec<_> =
            (0..3).filter(|_| self.chance(50)).map(Parameter::Size).collect();
        let arrays = self.pick(&[0, 0, 1, 2, 3, 4]);
        parameters.extend((0..arrays).map(|_| self.array_parameter()));
        if self.chance(20) {
            parameters.push(self.address_parameter());
        }
        if self.chance(30) {
            parameters.push(Parameter::Scalar(self.any_type()));
        }
        let name = self.name("kernel");
        self.define(
            Callee { name, parameters, result: None, is_pure: false, work: 0 },
            |this, _| {
                if arrays >= 2 && this.chance(70) {
                    this.scope.arrays.retain(|array| array.name.starts_with('p'));
                }
                if this.chance(10) {
                    this.local_array();
                }
                (0..this.pick(&[1, 1, 2, 3])).for_each(|_| this.nest());
            },
        );
    }

    fn array_parameter(&mut self) -> Parameter {
        let mut array = self.array(|it| it.is_writable).expect("there is a global array");
        if array.extents.len() > 1 && self.chance(20) {
            array.extents.remove(0);
        }
        // Room for an argument that starts further on.
        array.extents[0] = (array.extents[0] - self.below(4)).max(1);
        Parameter::Array(array)
    }

    fn address_parameter(&mut self) -> Parameter {
        let kind = self.variable(|it| it.is_writable).expect("there is a global").kind;
        Parameter::Address(kind, if self.is_portable || self.chance(50) { "&" } else { "" })
    }

    /// Writes a function, whose `body` is given the names of the parameters.
    pub(super) fn define(&mut self, mut callee: Callee, body: impl FnOnce(&mut Self, &[String])) {
        let outer = self.scope.clone();
        if callee.is_pure {
            self.scope.variables.iter_mut().for_each(|variable| variable.is_writable = false);
            self.scope.arrays.iter_mut().for_each(|array| array.is_writable = false);
        }
        (self.scope.is_pure, self.scope.result, self.work) = (callee.is_pure, callee.result, 0);
        let names: Vec<_> = callee.parameters.iter().map(|_| self.name("p")).collect();
        let declared = callee.parameters.iter().zip(&names);
        let list: Vec<_> = declared.map(|(it, name)| self.declare(it, name.clone())).collect();
        let qualifier = self.pick(&["", "static ", "static ", "static inline "]);
        let result = callee.result.map_or("void", |kind| kind.0);
        let head = format!("{qualifier}{result} {}({})", callee.name, list.join(", "));
        self.block(head, |this| body(this, &names));
        self.scope = outer;
        callee.work = callee.work.max(1) * self.work;
        self.callees.push(callee);
    }

    fn declare(&mut self, parameter: &Parameter, name: String) -> String {
        let mut variable = |name: String, kind, is_writable| {
            self.scope.variables.push(Variable { name, kind, is_writable });
        };
        match *parameter {
            Parameter::Size(size) => format!("int {}", self.sizes[size].name),
            Parameter::Depth(_) => {
                variable(name.clone(), INT, false);
                format!("int {name}")
            }
            Parameter::Scalar(kind) => {
                variable(name.clone(), kind, true);
                format!("{kind} {name}")
            }
            Parameter::Address(kind, "") => {
                variable(name.clone(), kind, true);
                format!("{kind} &{name}")
            }
            Parameter::Address(kind, _) => {
                variable(format!("(*{name})"), kind, true);
                format!("{kind} *{name}")
            }
            Parameter::Array(Array { kind, ref extents, .. }) => {
                let text = match (&extents[1..], self.below(3)) {
                    ([], 0) => format!("{kind} *{name}"),
                    // An extent that only the run knows.
                    ([row], 0) => format!("{kind} {name}[][{row} + (t < 0)]"),
                    (inner, _) => format!("{kind} {name}[]{}", brackets(inner)),
                };
                let (extents, is_writable) = (extents.clone(), !self.scope.is_pure);
                self.scope.arrays.push(Array { name, kind, extents, is_writable });
                text
            }
        }
    }

    pub(super) fn call_for_value(&mut self, kind: Type) -> Option<String> {
        let callee = self.random.choice(&self.callees)?.clone();
        let may_have_effects = !self.is_portable && !self.scope.is_pure;
        let is_fit = callee.result?.is_float() == kind.is_float()
            && (callee.is_pure || may_have_effects)
            && callee.work * self.scope.trips < 20 * self.scope.budget;
        is_fit.then(|| self.call(&callee))?
    }

    pub(super) fn call_statement(&mut self, index: usize) {
        let callee = self.callees[index].clone();
        if self.scope.trips > 1 && callee.work * self.scope.trips > 20 * self.scope.budget {
            return;
        }
        match (self.call(&callee), callee.result) {
            (Some(call), Some(kind)) if self.scope.trips < 500 && self.chance(85) => {
                self.line(kind.print(&call))
            }
            (Some(call), _) => self.line(format!("{call};")),
            (None, _) => {}
        }
    }

    fn call(&mut self, callee: &Callee) -> Option<String> {
        let arguments: Option<Vec<_>> =
            callee.parameters.iter().map(|it| self.argument(it)).collect();
        self.work += callee.work * self.scope.trips;
        Some(format!("{}({})", callee.name, arguments?.join(", ")))
    }

    fn argument(&mut self, parameter: &Parameter) -> Option<String> {
        Some(match *parameter {
            Parameter::Scalar(kind) => self.expression(kind, 1),
            Parameter::Depth(most) if self.chance(50) => self.between(0, most).to_string(),
            Parameter::Depth(most) => format!("((unsigned){} % {})", self.leaf(INT), most + 1),
            Parameter::Size(size) => {
                let size = self.sizes[size].clone();
                match self.below(10) {
                    0 => format!("({0} > 0 ? {1} : {0})", size.name, self.below(2)),
                    1 => format!("({} / 2)", size.name),
                    _ => size.name,
                }
            }
            Parameter::Address(kind, prefix) => {
                let array = self.array(|it| it.is_writable && it.kind == kind);
                let place = match array.filter(|_| self.chance(40)) {
                    Some(array) => self.element(&array),
                    None => {
                        let is_named = |it: &Variable| !it.name.starts_with('(');
                        self.variable(|it| it.is_writable && it.kind == kind && is_named(it))?.name
                    }
                };
                format!("{prefix}{place}")
            }
            Parameter::Array(ref wanted) => self.array_argument(wanted)?,
        })
    }

    /// A whole array, a row, or the rest of either from some element on.
    fn array_argument(&mut self, wanted: &Array) -> Option<String> {
        let rank = wanted.extents.len();
        let array = self.array(|it| {
            let Some(first) = it.extents.len().checked_sub(rank) else { return false };
            it.is_writable
                && it.kind == wanted.kind
                && it.extents[first] >= wanted.extents[0]
                && it.extents[first + 1..] == wanted.extents[1..]
        })?;
        let (outer, own) = array.extents.split_at(array.extents.len() - rank);
        let row: Vec<_> = outer.iter().map(|&extent| self.below(extent.min(3))).collect();
        let room = own[0] - wanted.extents[0];
        let offset = if self.takes_risk() { room + 5 } else { self.between(0, room.min(5)) };
        Some(match offset {
            0 => format!("{}{}", array.name, brackets(&row)),
            _ => format!("&{}{}[{offset}]", array.name, brackets(&row)),
        })
    }
}
