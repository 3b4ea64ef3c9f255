//! Calls of the program's own functions, and the three ways to pass an argument.

use super::functions::extents_agree;
use super::scopes::Symbol;
use super::writes::Loan;
use super::{Checked, Checker, all};
use crate::Dialect;
use crate::diagnostic::count;
use crate::span::Span;
use crate::syntax::ast::{self, ExpressionKind as Written, Word};
use crate::typed::{
    Address, Argument, Expression, ExpressionKind as Kind, Extent, FunctionIndex, Storage,
    Variable, VariableIndex,
};
use crate::types::Primitive;

impl<'a> Checker<'a, '_> {
    pub(super) fn call(
        &mut self,
        callee: &ast::Expression<'a>,
        arguments: &[ast::Expression<'a>],
        whole: Span,
    ) -> Checked<Expression> {
        let ast::Expression { kind: Written::Name(text), span, .. } = *callee.without_parentheses()
        else {
            self.expression(callee)?;
            return self
                .error(whole, "only a function can be called")
                .hint("is an operator or a `;` missing before the `(`?")
                .fail();
        };
        match self.resolve(text, span)? {
            Symbol::Function(function) => self.function_call(function, arguments, span),
            Symbol::Builtin(builtin) => self.builtin_call(builtin, Word { text, span }, arguments),
            Symbol::Bodiless(prototype) => (self
                .error(span, format!("`{text}` is declared, but never defined")))
            .related(prototype, "declared here")
            .hint("a program is one file, so the function's body must be in it")
            .fail(),
            _ => self
                .error(span, format!("`{text}` is not a function"))
                .hint("a product needs its `*`, and a subscript is written `[i]`")
                .fail(),
        }
    }

    fn function_call(
        &mut self,
        callee: FunctionIndex,
        arguments: &[ast::Expression<'a>],
        span: Span,
    ) -> Checked<Expression> {
        let function = &self.program.functions[callee];
        let (name, declared, result, parameters) =
            (function.name, function.span, function.result, function.parameters.clone());
        if parameters.len() != arguments.len() {
            let message = format!(
                "`{name}` takes {}, not {}",
                count(parameters.len(), "argument"),
                arguments.len()
            );
            return self.error(span, message).related(declared, "declared here").fail();
        }
        let arguments = all(arguments.iter().enumerate().map(|(position, written)| {
            let argument = self.argument(parameters[position], written)?;
            if let Argument::Array(Address { place, .. }) | Argument::Reference(place) = &argument {
                let (variable, span) = (place.variable, written.span);
                self.note_loan(Loan { variable, callee, position, span });
            }
            Ok(argument)
        }))?;
        Ok(Expression::new(Kind::Call { callee, arguments, is_ignored: false }, result, span))
    }

    fn argument(
        &mut self,
        parameter: VariableIndex,
        written: &ast::Expression<'a>,
    ) -> Checked<Argument> {
        let Variable { element, storage, is_const, span: declared, .. } =
            self.program.variables[parameter];
        match storage {
            Storage::ArrayParameter => {
                let address = self.array_argument(written, element)?;
                if !is_const && self.dialect != Dialect::SysY {
                    let consequence = "it can only be passed to a `const` parameter";
                    self.require_writable(&address.place, written.span, consequence)?;
                }
                self.check_rows(&address, parameter, written.span)?;
                Ok(Argument::Array(address))
            }
            Storage::Reference if is_const => Ok(match self.value(written)? {
                Expression { kind: Kind::Read(place), ty, .. }
                    if ty == element && is_place(written) =>
                {
                    Argument::Reference(place)
                }
                value => Argument::Temporary(value.converted(element)),
            }),
            Storage::Reference => {
                let place = self
                    .place(written)?
                    .map(|place| self.element(place, written.span))
                    .transpose()?;
                let Some(place) = place.filter(|place| self.variable_of(place).element == element)
                else {
                    let message = format!(
                        "this argument must be a variable or an element of type `{element}`"
                    );
                    return self
                        .error(written.span, message)
                        .related(declared, "this parameter is a reference")
                        .fail();
                };
                self.require_writable(
                    &place,
                    written.span,
                    "it can only be passed to a `const` reference",
                )?;
                Ok(Argument::Reference(place))
            }
            _ => self.value_as(written, element).map(Argument::Value),
        }
    }

    /// An argument for a parameter that is an array of `element`, of any rank.
    pub(super) fn array_argument(
        &mut self,
        written: &ast::Expression<'a>,
        element: Primitive,
    ) -> Checked<Address> {
        let Some(address) = self.address(written)? else {
            let hint = is_place(written)
                .then_some("to pass a single variable or element, put `&` before it");
            let message = format!("this argument must be an array of `{element}`, or an address");
            return self.error(written.span, message).maybe_hint(hint).fail();
        };
        let Variable { name, element: found, span, .. } = *self.variable_of(&address.place);
        if found != element {
            let message = format!("`{name}` holds `{found}`, but the parameter needs `{element}`");
            return self.error(written.span, message).related(span, "declared here").fail();
        }
        Ok(address)
    }

    /// A parameter of one dimension takes any array. Another needs rows of its own shape.
    fn check_rows(
        &mut self,
        address: &Address,
        parameter: VariableIndex,
        span: Span,
    ) -> Checked<()> {
        let parameter = &self.program.variables[parameter];
        let expected = &parameter.extents[1..];
        let found = &self.remaining_extents(&address.place)[usize::from(!address.is_taken)..];
        if expected.is_empty() || extents_agree(expected, found) {
            return Ok(());
        }
        let shape = |rows: &[Extent]| {
            let extents = rows
                .iter()
                .map(|extent| extent.fixed().map_or("[*]".into(), |size| format!("[{size}]")));
            format!("{}[]{}", parameter.element, extents.collect::<String>())
        };
        let message = format!(
            "this argument is `{}`, but the parameter is `{}`",
            shape(found),
            shape(expected)
        );
        self.diagnostics.error(span, message).related(parameter.span, "declared here").fail()
    }
}

/// Whether an expression has the form of a variable or an element.
fn is_place(written: &ast::Expression<'_>) -> bool {
    matches!(
        written.without_parentheses().kind,
        Written::Name(_) | Written::Subscript(..) | Written::Dereference(_)
    )
}
