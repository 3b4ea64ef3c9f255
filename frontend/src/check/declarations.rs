//! Declarations of variables and types.

use super::declarators::Role;
use super::initializers::Initials;
use super::pointers::Written;
use super::scopes::Symbol;
use super::specifiers::Specifiers;
use super::{Checked, Checker, all};
use crate::span::Span;
use crate::syntax::ast::{Declaration, Declarator, Initializer, Word};
use crate::typed::{FILE_SCOPE, Origin, Statement, Storage, Variable, VariableIndex};
use crate::types::Type;

impl<'a> Checker<'a, '_> {
    /// The code that runs where `declaration` stands.
    pub(super) fn declaration(&mut self, declaration: &Declaration<'a>) -> Checked<Statement> {
        if let [keyword @ Word { text: "_Static_assert", .. }] = declaration.specifiers.words[..]
            && let [(_, Some(Initializer::Value(condition)))] = &declaration.declarators[..]
        {
            return match self.constant_integer(condition, "a static assertion")? {
                0 => self
                    .error(keyword.span.to(condition.span), "this static assertion is false")
                    .fail(),
                _ => Ok(Statement::NOTHING),
            };
        }
        let first = declaration.declarators.first().map(|(first, _)| first.name.text);
        let alias = first.filter(|_| declaration.specifiers.has("typedef"));
        let specifiers = self.specifiers(&declaration.specifiers, alias);
        let statements = declaration.declarators.iter().map(|(declarator, initializer)| {
            let statement =
                specifiers.as_ref().map_err(|&reported| reported).and_then(|specifiers| {
                    self.declarator(specifiers, declarator, initializer.as_ref())
                });
            statement.inspect_err(|&reported| {
                _ = self.declare(declarator.name, Symbol::Faulty(reported))
            })
        });
        all(statements).and_then(|statements| specifiers.map(|_| Statement::Sequence(statements)))
    }

    fn declarator(
        &mut self,
        specifiers: &Specifiers,
        declarator: &Declarator<'a>,
        initializer: Option<&Initializer<'a>>,
    ) -> Checked<Statement> {
        if declarator.is_function() {
            return self.prototype(specifiers, declarator).map(|()| Statement::NOTHING);
        }
        let name = declarator.name;
        let storage = match specifiers.is_static {
            _ if self.scopes.is_at_top_level() || specifiers.is_extern => Storage::Global,
            true => Storage::Static,
            false => Storage::Local,
        };
        let is_shared = storage == Storage::Static && self.expansion.is_some();
        if is_shared && let Some(&earlier) = self.library_symbols.get(name.text) {
            return self.declare(name, earlier).map(|()| Statement::NOTHING);
        }
        let role = if storage == Storage::Local { Role::Other } else { Role::Lasting };
        let ty = self.declared_type(specifiers, declarator, role)?;
        let opening =
            ty.is_variably_modified().then(|| Statement::Open(self.open_scope(Some(name.span))));
        let statement = match initializer {
            Some(value)
                if specifiers.is_typedef
                    || specifiers.is_extern && !self.scopes.is_at_top_level() =>
            {
                return self
                    .error(value.span(), "this declaration cannot have an initializer")
                    .fail();
            }
            _ if specifiers.is_typedef => {
                Statement::Measure(self.name_type(Some(name), ty)?.into())
            }
            _ => {
                let is_defined = !specifiers.is_extern || initializer.is_some();
                let may_be_open = !is_defined
                    || initializer.is_some()
                    || self.globals.has_value_for(name.text, storage);
                self.require_size(
                    &if may_be_open { ty.shaped(&[]) } else { ty.clone() },
                    name.span,
                )?;
                let index = match storage {
                    Storage::Global => self.global(name, ty, is_defined, initializer.is_some())?,
                    _ => self.add_variable(name, ty, storage)?,
                };
                if is_shared {
                    self.library_symbols.insert(name.text, Symbol::Variable(index));
                }
                if initializer.is_none()
                    && (!is_defined || self.globals.has_value_for(name.text, storage))
                {
                    return Ok(Statement::NOTHING);
                }
                self.define(index, initializer, specifiers.is_constexpr)?
            }
        };
        Ok(match opening {
            Some(opening) => Statement::Sequence(vec![opening, statement]),
            None => statement,
        })
    }

    pub(super) fn define(
        &mut self,
        index: VariableIndex,
        initializer: Option<&Initializer<'a>>,
        is_constexpr: bool,
    ) -> Checked<Statement> {
        let initials =
            initializer.map_or(Ok(Initials::default()), |it| self.initializer(index, it));
        let statement =
            initials.and_then(|initials| self.initialize(index, initials, is_constexpr));
        // Only the initializer is at fault, but later uses may depend on its value or its length.
        let Variable { name, ty, .. } = &self.program.variables[index];
        if let Err(reported) = statement
            && (ty.is_const || ty.is_array())
        {
            self.scopes.replace(name, Symbol::Faulty(reported));
        }
        statement
    }

    /// Makes a variable, and declares it if it has a name.
    pub(super) fn add_variable(
        &mut self,
        name: Word<'a>,
        ty: Type,
        storage: Storage,
    ) -> Checked<VariableIndex> {
        let origin = match self.expansion {
            Some(_) => Origin::Hidden(name.text.into()),
            None => Origin::Source,
        };
        let index = self.new_variable(name, ty, storage, origin);
        if !name.text.is_empty() {
            self.declare(name, Symbol::Variable(index))?;
        }
        Ok(index)
    }

    /// Makes a local that the program has not declared. Messages call it `description`.
    pub(super) fn temporary(
        &mut self,
        name: &'a str,
        description: String,
        ty: Type,
        span: Span,
    ) -> VariableIndex {
        let ty = Type { is_const: false, is_volatile: false, ..ty };
        self.new_variable(
            Word { text: name, span },
            ty,
            Storage::Local,
            Origin::Hidden(description),
        )
    }

    pub(super) fn new_variable(
        &mut self,
        name: Word<'a>,
        ty: Type,
        storage: Storage,
        origin: Origin,
    ) -> VariableIndex {
        let is_lasting = matches!(storage, Storage::Global | Storage::Static);
        self.program.variables.push(Variable {
            name: name.text,
            span: name.span,
            ty,
            storage,
            scope: if is_lasting { FILE_SCOPE } else { self.scope },
            origin,
            initial: Vec::new(),
            is_known: false,
            is_accessed: false,
            is_assigned: false,
        });
        self.program.variables.len() - 1
    }

    /// Declares a variable that is no array, with a value that has been checked.
    pub(super) fn initialize_with(
        &mut self,
        index: VariableIndex,
        (value, span): Written,
    ) -> Checked<Statement> {
        let ty = self.program.variables[index].ty.clone();
        let value = self.initial_value(index, &[], &ty, value, span)?;
        self.initialize(index, Initials::whole(value), false)
    }

    /// Settles whether a variable gets its initial values before the program starts, or by code.
    pub(super) fn initialize(
        &mut self,
        index: VariableIndex,
        initials: Initials,
        is_constexpr: bool,
    ) -> Checked<Statement> {
        let variable = &self.program.variables[index];
        let must_be_constant = variable.storage != Storage::Local || is_constexpr;
        let is_fixed = variable.ty.count().is_some();
        let has_numbers = variable.ty.element.primitive().is_some();
        if must_be_constant || variable.ty.is_const && is_fixed && has_numbers {
            match initials.values.iter().find_map(|initial| self.run_time_part(&initial.value)) {
                None if is_fixed => {
                    self.initialize_before_start(index, initials.values);
                    return Ok(Statement::NOTHING);
                }
                Some(span) if must_be_constant => {
                    let message =
                        format!("the initializer of `{}` must be a constant", variable.name);
                    return (self.error(span, message))
                        .hint(
                            "a global, `static` or `constexpr` variable gets its value before the \
                             program runs",
                        )
                        .fail();
                }
                _ => {}
            }
        }
        // The initializer may read the variable itself.
        let is_cleared = variable.is_accessed || !initials.is_complete;
        Ok(Statement::Declare { variable: index, initial: initials.values, is_cleared })
    }
}
