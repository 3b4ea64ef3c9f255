//! Calls of the program's own functions, and the three ways to pass an argument.

use super::conversions::{Licence, retargeted};
use super::scopes::Symbol;
use super::{Checked, Checker, all};
use crate::Dialect;
use crate::diagnostic::count;
use crate::span::Span;
use crate::syntax::ast::{self, ExpressionKind as Written, Word};
use crate::typed::{
    Argument, Call, Expression, ExpressionKind as Kind, FunctionIndex, Operand, Place, Pointer,
    PointerKind, Storage, Variable, VariableIndex,
};
use crate::types::{Primitive, Type};

impl<'a> Checker<'a, '_> {
    pub(super) fn call(
        &mut self,
        callee: &ast::Expression<'a>,
        arguments: &[ast::Expression<'a>],
        whole: Span,
    ) -> Checked<Operand> {
        let ast::Expression { kind: Written::Name(text), span, .. } = *callee.without_parentheses()
        else {
            self.operand(callee)?;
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
            .hint("a program is one file with its headers, so the function's body must be in those")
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
    ) -> Checked<Operand> {
        let function = &self.program.functions[callee];
        let (name, declared, result, parameters) =
            (function.name, function.span, function.result.clone(), function.parameters.clone());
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
            self.pass(&argument, (callee, position), written.span);
            Ok(argument)
        }))?;
        self.flows.note_call(self.current_function, callee);
        let mut call = Box::new(Call { callee, arguments, result: None, is_ignored: false });
        Ok(if let Some(ty) = result.primitive() {
            Operand::Scalar(Expression::new(Kind::Call(call), ty, span))
        } else if let Some(target) = result.target() {
            Operand::Pointer(Pointer::new(PointerKind::Call(call), target.clone(), span))
        } else {
            self.require_size(&result, span)?;
            let variable =
                *call.result.insert(self.temporary(name, format!("{name}(...)"), result, span));
            let call = Expression::new(Kind::Call(call), Primitive::Void, span);
            Operand::Place(self.variable_place(variable, span).after(call))
        })
    }

    fn argument(
        &mut self,
        parameter: VariableIndex,
        written: &ast::Expression<'a>,
    ) -> Checked<Argument> {
        let Variable { ty, storage, span: declared, .. } = &self.program.variables[parameter];
        let (ty, declared) = (ty.clone(), *declared);
        let value = match (ty.target(), storage) {
            (Some(target), Storage::Reference) => {
                return self.referent(target, written, declared).map(Argument::Reference);
            }
            (Some(target), _) => {
                let licence = if self.dialect == Dialect::SysY {
                    Licence::Constness
                } else {
                    Licence::Nothing
                };
                let pointer =
                    self.operand(written).and_then(|it| self.pointer(it, written.span))?;
                self.require_fit(&pointer, target, licence, written.span)?;
                // The callee cuts the array into rows itself, since it alone can compute their length.
                let own = if pointer.target.is_void() {
                    target.shaped(&[]).into()
                } else {
                    pointer.target.clone()
                };
                Operand::Pointer(retargeted(pointer, &own))
            }
            (None, _) => {
                self.operand(written).and_then(|it| self.converted(it, &ty, written.span))?
            }
        };
        Ok(Argument::Value(value))
    }

    /// What a reference to a `target` is bound to. For a `const` one, that may be a copy.
    fn referent(
        &mut self,
        target: &Type,
        written: &ast::Expression<'a>,
        declared: Span,
    ) -> Checked<Box<Place>> {
        let span = written.span;
        match self.unread(written)? {
            Operand::Place(place) if place.ty.agrees_with(target) => {
                if !target.is_const {
                    self.require_writable(
                        &place,
                        span,
                        "it can only be passed to a `const` reference",
                    )?;
                }
                self.access(&place);
                Ok(place)
            }
            operand if target.is_const => {
                let value =
                    if let Operand::Place(place) = operand { self.read(place) } else { operand };
                let copy = self.temporary("argument", "the argument".into(), target.clone(), span);
                let assignment = self.assign(self.variable_place(copy, span), value, span, span)?;
                Ok(self.variable_place(copy, span).after(assignment.discarded(span)))
            }
            _ => {
                let message =
                    format!("this argument must be a variable or an element of type `{target}`");
                self.error(span, message).related(declared, "this parameter is a reference").fail()
            }
        }
    }
}
