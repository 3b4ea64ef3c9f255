//! Variables that last as long as the program: their repeated declarations and their first values.

use rustc_hash::{FxHashMap, FxHashSet};

use super::initializers::position_in;
use super::scopes::Symbol;
use super::{Checked, Checker};
use crate::span::Span;
use crate::syntax::ast::{Declaration, Word};
use crate::typed::{
    Expression, ExpressionKind as Kind, FILE_SCOPE, Initial, Operand, Origin, Place, Root,
    Statement, Storage, VariableIndex,
};
use crate::types::{Extent, Primitive, Type};

#[derive(Default)]
pub(super) struct Globals<'a> {
    by_name: FxHashMap<&'a str, Global>,
    /// The names that have an initializer at the top level, even if that is further down.
    with_values: FxHashSet<&'a str>,
    /// What `main` does first: the IR gives no pointer a value before the program starts.
    startup: Vec<Statement>,
}

#[derive(Clone, Copy)]
struct Global {
    index: VariableIndex,
    /// Whether some declaration is more than `extern`.
    is_defined: bool,
    is_initialized: bool,
}

impl<'a> Globals<'a> {
    pub fn look_ahead(&mut self, declaration: &Declaration<'a>) {
        let initialized = declaration.declarators.iter().filter(|(_, value)| value.is_some());
        self.with_values.extend(initialized.map(|(declarator, _)| declarator.name.text));
    }

    pub fn has_value_for(&self, name: &str, storage: Storage) -> bool {
        storage == Storage::Global && self.with_values.contains(name)
    }
}

impl<'a> Checker<'a, '_> {
    /// The global of this name, which is new or must agree with its earlier declarations.
    pub(super) fn global(
        &mut self,
        name: Word<'a>,
        ty: Type,
        is_defined: bool,
        is_initialized: bool,
    ) -> Checked<VariableIndex> {
        let Some(known) = self.globals.by_name.get_mut(name.text) else {
            let index = self.add_variable(name, ty, Storage::Global)?;
            self.globals.by_name.insert(name.text, Global { index, is_defined, is_initialized });
            return Ok(index);
        };
        let (index, earlier) = (known.index, &mut self.program.variables[known.index]);
        let problem = if known.is_initialized && is_initialized {
            "is defined twice".into()
        } else if !earlier.ty.agrees_with(&ty) || earlier.ty.is_const != ty.is_const {
            format!("does not match its earlier declaration, as `{}`", earlier.ty)
        } else {
            if earlier.ty.extents.contains(&Extent::Open) {
                earlier.ty = ty;
            }
            known.is_defined |= is_defined;
            known.is_initialized |= is_initialized;
            return self.declare(name, Symbol::Variable(index)).map(|()| index);
        };
        let (message, first) = (format!("`{}` {problem}", name.text), earlier.span);
        self.error(name.span, message).related(first, "first declared here").fail()
    }

    /// Gives a variable values that are all constants, and makes it last if it is a local.
    pub(super) fn initialize_before_start(&mut self, index: VariableIndex, values: Vec<Initial>) {
        let (mut numbers, mut pointers) = (Vec::new(), Vec::new());
        for initial in values {
            if let Operand::Scalar(value) = &initial.value {
                let position = position_in(&self.program.variables[index].ty, &initial.path);
                numbers.extend(self.evaluate(value).map(|value| (position, value)));
            } else if !matches!(&initial.value, Operand::Pointer(pointer) if pointer.is_null()) {
                pointers.push(initial);
            }
        }
        numbers.retain(|(_, value)| value.bits() != 0);
        numbers.sort_by_key(|&(position, _)| position);
        let variable = &mut self.program.variables[index];
        let Type { is_const, is_volatile, ref element, .. } = variable.ty;
        variable.is_known = is_const && !is_volatile && element.primitive().is_some();
        (variable.initial, variable.scope) = (numbers, FILE_SCOPE);
        if variable.storage == Storage::Local {
            variable.storage = Storage::Static;
        }
        if !pointers.is_empty() {
            variable.is_assigned = true;
            let is_cleared = false;
            self.globals.startup.push(Statement::Declare {
                variable: index,
                initial: pointers,
                is_cleared,
            });
        }
    }

    /// Refuses what is only ever `extern`, and has `main` give the pointers their first values.
    pub(super) fn finish_globals(&mut self) {
        let undefined = self.globals.by_name.values().filter(|global| !global.is_defined);
        for variable in Vec::from_iter(undefined.map(|global| global.index)) {
            let variable = &mut self.program.variables[variable];
            variable.is_known = true;
            if variable.is_accessed {
                let message =
                    format!("`{}` is declared `extern`, but never defined", variable.name);
                (self.diagnostics.error(variable.span, message))
                    .hint("a program is one file with its headers, so define it in one of those");
            }
        }
        let startup = std::mem::take(&mut self.globals.startup);
        let Some(&main) = self.functions.get("main").filter(|_| !startup.is_empty()) else {
            return;
        };
        let mut startup = Statement::Sequence(startup);
        if self.flows.is_called(main) {
            startup = self.once(startup, self.program.functions[main].span.before());
        }
        if let Statement::Block(_, _, statements) = &mut self.program.functions[main].body {
            statements.insert(0, startup);
        }
    }

    /// `if (!started) { started = true; statement }`.
    fn once(&mut self, statement: Statement, span: Span) -> Statement {
        let (name, ty) = (Word { text: "started", span }, Primitive::Bool);
        let flag =
            self.new_variable(name, ty.into(), Storage::Static, Origin::Hidden(name.text.into()));
        let place = || Place::new(Root::Variable(flag), ty.into(), span);
        let set = Kind::Assign(place(), Box::new(Expression::integer(1, ty, span)));
        let first_time = vec![Statement::Evaluate(Expression::new(set, ty, span)), statement];
        let arms = Box::new([Statement::NOTHING, Statement::Sequence(first_time)]);
        Statement::If(Expression::new(Kind::Read(place()), ty, span), arms)
    }
}
