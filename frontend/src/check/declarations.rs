//! Declarations of variables and arrays.

use loupec_ir::Constant;

use super::scopes::Symbol;
use super::specifiers::Specifiers;
use super::{Checked, Checker, all};
use crate::limits;
use crate::syntax::ast::{self, Declaration, Declarator, Initializer, Word};
use crate::typed::{Expression, Extent, Statement, Storage, Variable, VariableIndex};
use crate::types::Primitive;

impl<'a> Checker<'a, '_> {
    /// The code that runs where `declaration` stands.
    pub(super) fn declaration(&mut self, declaration: &Declaration<'a>) -> Checked<Statement> {
        let specifiers = self.specifiers(&declaration.specifiers);
        let statements = declaration.declarators.iter().map(|(declarator, initializer)| {
            let statement = specifiers.and_then(|specifiers| match declarator.parameters {
                Some(_) => self.prototype(specifiers, declarator).map(|()| Statement::NOTHING),
                None => self.variable_declaration(specifiers, declarator, initializer.as_ref()),
            });
            statement.inspect_err(|&reported| {
                _ = self.declare(declarator.name, Symbol::Faulty(reported))
            })
        });
        all(statements).map(Statement::Sequence)
    }

    fn variable_declaration(
        &mut self,
        specifiers: Specifiers,
        declarator: &Declarator<'a>,
        initializer: Option<&Initializer<'a>>,
    ) -> Checked<Statement> {
        self.refuse_pointer_variable(declarator, initializer)?;
        let storage = match specifiers.is_static {
            _ if self.scopes.is_at_top_level() => Storage::Global,
            true => Storage::Static,
            false => Storage::Local,
        };
        let extents = all(declarator.extents.iter().enumerate().map(|(dimension, extent)| {
            let may_be_open = dimension == 0 && initializer.is_some();
            self.extent(extent, may_be_open, storage == Storage::Local)
        }))?;
        let index = self.add_variable(specifiers, declarator.name, extents, storage)?;
        let initial =
            initializer.map_or(Ok(Vec::new()), |written| self.initializer(index, written));
        let statement = initial.and_then(|initial| self.initialize(index, initial, specifiers));
        // Only the initializer is at fault, but later uses may depend on its value or its length.
        if let Err(reported) = statement
            && (specifiers.is_const || !declarator.extents.is_empty())
        {
            self.scopes.replace(declarator.name.text, Symbol::Faulty(reported));
        }
        statement
    }

    fn refuse_pointer_variable(
        &mut self,
        declarator: &Declarator<'a>,
        initializer: Option<&Initializer<'a>>,
    ) -> Checked<()> {
        let Some(prefix) = declarator.prefixes.first() else { return Ok(()) };
        let is_string = matches!(
            initializer,
            Some(Initializer::Value(ast::Expression { kind: ast::ExpressionKind::Strings(_), .. }))
        );
        let (message, hint) = match prefix.text {
            "&" => {
                ("a reference can only be a parameter", "use the variable that it would refer to")
            }
            _ if is_string => (
                "strings are not supported as values",
                "give the literal to `printf` or `puts` directly",
            ),
            _ => (
                "pointer variables are not supported",
                "keep an index into an array; in place of `malloc`, declare `int a[n];`",
            ),
        };
        self.error(prefix.span, message).hint(hint).fail()
    }

    pub(super) fn extent(
        &mut self,
        extent: &ast::Extent<'a>,
        may_be_open: bool,
        may_vary: bool,
    ) -> Checked<Extent> {
        let Some(written) = &extent.size else {
            return match may_be_open {
                true => Ok(Extent::Open),
                false => (self.error(extent.span, "this array needs an extent"))
                    .hint("only the first may be left out, in a parameter or before an initializer")
                    .fail(),
            };
        };
        let size = self.integer(written, "an extent")?;
        let is_unsigned = size.ty.is_unsigned();
        let size = size.converted(Primitive::Long);
        match self.evaluate(&size).map(Constant::signed) {
            Some(negative @ ..0) if !is_unsigned => {
                self.error(written.span, format!("the extent {negative} is negative")).fail()
            }
            Some(fixed) => Ok(Extent::Fixed(fixed as u64)),
            None if may_vary => Ok(Extent::Computed(size)),
            None => (self.error(
                written.span,
                "the extent of a global or `static` array must be a constant",
            ))
            .hint("use `const int` or `#define`, or make the array a local")
            .fail(),
        }
    }

    /// Makes a variable, and declares it if it has a name.
    pub(super) fn add_variable(
        &mut self,
        specifiers: Specifiers,
        name: Word<'a>,
        extents: Vec<Extent>,
        storage: Storage,
    ) -> Checked<VariableIndex> {
        let Specifiers { ty: element, is_const, .. } = specifiers;
        if element == Primitive::Void {
            return self
                .error(name.span, "only a function can be `void`")
                .hint("give it a type, such as `int`")
                .fail();
        }
        if extents.len() > limits::RANK {
            let message =
                format!("`{}` has more than the limit of {} dimensions", name.text, limits::RANK);
            return self.error(name.span, message).fail();
        }
        let (index, Word { text, span }) = (self.program.variables.len(), name);
        self.program.variables.push(Variable {
            name: text,
            span,
            element,
            extents,
            storage,
            is_const,
            initial: Vec::new(),
            is_known: false,
            is_accessed: false,
        });
        self.check_size(index)?;
        if !text.is_empty() {
            self.declare(name, Symbol::Variable(index))?;
        }
        Ok(index)
    }

    pub(super) fn check_size(&mut self, index: VariableIndex) -> Checked<()> {
        let Variable { name, span, element, ref extents, .. } = self.program.variables[index];
        match excess_size(element, extents) {
            Some(excess) => self.error(span, format!("`{name}` {excess}")).fail(),
            None => Ok(()),
        }
    }

    /// Settles whether a variable gets its initial elements before the program starts, or by code.
    fn initialize(
        &mut self,
        index: VariableIndex,
        initial: Vec<(u64, Expression)>,
        specifiers: Specifiers,
    ) -> Checked<Statement> {
        let variable = &self.program.variables[index];
        let must_be_constant = variable.storage != Storage::Local || specifiers.is_constexpr;
        if must_be_constant || variable.is_const && variable.fixed_extents().is_some() {
            let evaluated = |(position, value): &(u64, Expression)| {
                Ok((*position, self.evaluate(value).ok_or(value.span)?))
            };
            match initial.iter().map(evaluated).collect::<Result<Vec<_>, _>>() {
                Ok(mut constants) if variable.fixed_extents().is_some() => {
                    constants.retain(|(_, value)| value.bits() != 0);
                    let variable = &mut self.program.variables[index];
                    (variable.initial, variable.is_known) = (constants, variable.is_const);
                    if variable.storage == Storage::Local {
                        variable.storage = Storage::Static;
                    }
                    return Ok(Statement::NOTHING);
                }
                Err(span) if must_be_constant => {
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
        Ok(Statement::Declare { variable: index, initial, reads_itself: variable.is_accessed })
    }
}

/// What to say if an array is too large. An extent of zero does not excuse the others, so no
/// product of extents can overflow.
pub(super) fn excess_size(element: Primitive, extents: &[Extent]) -> Option<String> {
    let fixed = extents.iter().filter_map(Extent::fixed);
    let bytes = fixed.fold(element.bytes(), |bytes, extent| bytes.saturating_mul(extent.max(1)));
    (bytes > limits::ARRAY_BYTES)
        .then(|| format!("is larger than the limit of {} GiB", limits::ARRAY_BYTES >> 30))
}
