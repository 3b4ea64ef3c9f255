//! Calls of the functions that the library has [in C](crate::library::source). Each becomes a block
//! that declares the parameters and then runs the body.

use loupec_ir::{Constant, Flags, Opcode};

use super::conversions::{flattened, retargeted};
use super::declarators::Role;
use super::functions::written_parameters;
use super::pointers::Written;
use super::scopes::Symbol;
use super::{Checked, Checker, all};
use crate::Dialect;
use crate::library::{self, Builtin, source};
use crate::span::Span;
use crate::syntax::ast::{self, Binary, Declarator, ExpressionKind, Item, Parameter, Word};
use crate::typed::{
    Expression, ExpressionKind as Kind, LabelIndex, Operand, Origin, Pointer, PointerKind,
    Statement, Storage, VariableIndex,
};
use crate::types::Primitive::{self, Char, Int, Long, Void};
use crate::types::{Element, Type};

/// What a `return` does in such a body.
#[derive(Clone, Copy)]
pub(super) struct Expansion {
    pub result: Option<VariableIndex>,
    pub end: LabelIndex,
}

impl<'a> Checker<'a, '_> {
    pub(super) fn call_library(
        &mut self,
        name: Word<'a>,
        arguments: Vec<Written>,
    ) -> Checked<Operand> {
        let Some(Builtin::Source(text, real)) = library::internal_function(name.text) else {
            unreachable!("the library has `{}`", name.text)
        };
        self.expand(name, text, real, arguments)
    }

    pub(super) fn expand(
        &mut self,
        name: Word<'a>,
        text: &'static str,
        real: Primitive,
        arguments: Vec<Written>,
    ) -> Checked<Operand> {
        let Item::Function { specifiers, declarator, body } = source::parse(text, name.span) else {
            unreachable!("`{}` is a function", name.text)
        };
        self.require_arity(name, written_parameters(&declarator).len(), arguments.len())?;
        if self.scopes.is_at_top_level() {
            let message = format!("`{}` can only be called inside a function", name.text);
            return self.error(name.span, message).fail();
        }
        // The body sees none of the program's names, and is no occasion for a warning.
        let end = self.anonymous_label(
            self.arena.alloc_str(&format!("{}.end", name.text.trim_start_matches('_'))),
        );
        let (scopes, jumps) = (std::mem::take(&mut self.scopes), std::mem::take(&mut self.jumps));
        let (expansion, dialect) =
            (self.expansion, std::mem::replace(&mut self.dialect, Dialect::C));
        let (caller, warnings) = (self.scope, self.diagnostics.warning_count());
        let expanded = self.in_scope(|checker, scope| {
            checker.name_type(Some(Word { text: "REAL", ..name }), real.into())?;
            let arguments = checker.bind_types(&declarator, arguments)?;
            let result = checker.specifiers(&specifiers, None)?;
            let result = checker.declared_type(&result, &declarator, Role::Other)?;
            let result = (!result.is_void()).then(|| {
                checker.temporary(name.text, format!("{}(...)", name.text), result, name.span)
            });
            result.inspect(|&result| checker.program.variables[result].scope = caller);
            checker.expansion = Some(Expansion { result, end });
            let parameters = written_parameters(&declarator).iter().zip(arguments);
            let mut statements =
                all(parameters.map(|(parameter, argument)| checker.bind(parameter, argument)))?;
            statements.extend(checker.statements(&body.statements)?);
            Ok((result, Statement::Block(scope, Some(Flags::default()), statements)))
        });
        (self.scopes, self.jumps, self.expansion, self.dialect) =
            (scopes, jumps, expansion, dialect);
        self.diagnostics.keep_warnings(warnings);
        let (result, block) = expanded?;
        let statement = Statement::Sequence(vec![block, Statement::Label(end)]);
        let run = Expression::new(Kind::Run(Box::new(statement)), Void, name.span);
        let Some(result) = result else { return Ok(Operand::Scalar(run)) };
        let mut value = self.read(self.variable_place(result, name.span));
        if let Operand::Pointer(pointer) = &mut value {
            pointer.is_generic = specifiers.has("T");
        }
        Ok(value.after(run, name.span))
    }

    /// Declares `T`, `U` and what is known of them. An argument for one of those loses its rows.
    fn bind_types(
        &mut self,
        function: &Declarator<'a>,
        arguments: Vec<Written>,
    ) -> Checked<Vec<Written>> {
        let (mut bound, mut types) = (Vec::new(), Vec::<Type>::new());
        for (parameter, (mut argument, span)) in written_parameters(function).iter().zip(arguments)
        {
            if let Parameter::Declared(specifiers, declarator) = parameter
                && let Some(&variable) =
                    specifiers.words.iter().find(|word| matches!(word.text, "T" | "U"))
            {
                let is_pointer = !declarator.prefixes.is_empty();
                if is_pointer || matches!(argument, Operand::Pointer(_)) {
                    let pointer = flattened(self.pointer(argument, span)?);
                    let is_void = pointer.target.is_void();
                    argument = Operand::Pointer(if is_void {
                        retargeted(pointer, &Type::from(Char).into())
                    } else {
                        pointer
                    });
                }
                let ty = argument.ty();
                let element =
                    ty.target().filter(|_| is_pointer).map_or(&ty.element, |it| &it.element);
                types.push(self.name_type(Some(variable), element.clone().into())?);
            }
            bound.push((argument, span));
        }
        if let [first, others @ ..] = &types[..] {
            let size = first.element.bytes().unwrap_or(1);
            let facts = [
                ("IS_STRUCT", first.structure().is_some()),
                ("IS_FLOAT", first.primitive().is_some_and(Primitive::is_float)),
                ("ARE_ALIKE", others.iter().all(|other| other.agrees_with(first))),
                (
                    "IS_WHOLE",
                    matches!(bound.last(), Some((Operand::Scalar(last), _)) if self.is_multiple(last, size)),
                ),
            ];
            for (text, holds) in facts {
                let value = Constant::integer(Int.ir(), holds.into());
                self.declare(Word { text, ..function.name }, Symbol::Constant(Int, value))?;
            }
        }
        Ok(bound)
    }

    /// Whether a number of bytes is evidently a multiple of `size`, short of an overflow.
    fn is_multiple(&self, bytes: &Expression, size: u64) -> bool {
        match &bytes.kind {
            _ if size == 1 => true,
            Kind::Constant(known) => known.bits().is_multiple_of(size),
            Kind::Convert(inner) if !inner.ty.is_float() && inner.ty <= bytes.ty => {
                self.is_multiple(inner, size)
            }
            Kind::Instruction(Opcode::Multiply, factors) => {
                factors.iter().any(|it| self.is_multiple(it, size))
            }
            Kind::Instruction(Opcode::Add | Opcode::Subtract, terms) => {
                terms.iter().all(|it| self.is_multiple(it, size))
            }
            Kind::Size(ty) => ty.element.bytes().is_some_and(|bytes| bytes.is_multiple_of(size)),
            Kind::Comma(both) => self.is_multiple(&both[1], size),
            _ => false,
        }
    }

    /// Declares a parameter as a local. Messages call it by its argument's name.
    fn bind(&mut self, parameter: &Parameter<'a>, argument: Written) -> Checked<Statement> {
        let Parameter::Declared(specifiers, declarator) = parameter else {
            unreachable!("none has `...`")
        };
        let index = self.parameter(specifiers, declarator)?;
        self.program.variables[index].storage = Storage::Local;
        if let Operand::Pointer(pointer) = &argument.0 {
            self.program.variables[index].origin =
                Origin::Hidden(self.program.name_of_pointer(pointer));
        }
        self.initialize_with(index, argument)
    }

    /// `__require(condition, pointer, "text")`.
    pub(super) fn requirement(
        &mut self,
        [condition, pointer, text]: &[ast::Expression<'a>; 3],
        span: Span,
    ) -> Checked<Expression> {
        let pointer = self.operand(pointer).and_then(|it| self.pointer(it, span))?;
        let mut message = format!("`{}` ", self.program.name_of_pointer(&pointer)).into_bytes();
        message.extend(self.literal_bytes(text).transpose()?.unwrap_or_default());
        let operands = vec![self.condition(condition)?, Expression::text(message, span)];
        Ok(Expression::instruction(Opcode::CheckUse, operands, Void, span))
    }

    /// `__each_member(function, structure, size, bytes)`.
    pub(super) fn each_member(
        &mut self,
        [function, whole, size, bytes]: &[ast::Expression<'a>; 4],
        span: Span,
    ) -> Checked<Expression> {
        let ty = self.unread(whole)?.ty();
        let (ExpressionKind::Name(text), Some(structure)) = (&function.kind, ty.structure()) else {
            unreachable!("the library is correct")
        };
        let mut calls = Vec::new();
        for (number, member) in structure.members().iter().enumerate() {
            if let Element::Pointer(_) = member.ty.element {
                let message = format!("the bytes of `{ty}` cannot be seen, since it has a pointer");
                return self.error(span, message).hint("work on its members").fail();
            }
            let Operand::Place(whole) = self.unread(whole)? else { unreachable!("it is a struct") };
            let place = whole.member(structure.clone(), number);
            let target = place.ty.clone();
            let pointer = Pointer::new(PointerKind::Address(place), target, span);
            let long = |value: u64| Expression::integer(value as i64, Long, span);
            let own = self.size_of_type(member.ty.clone(), span)?.converted(Long);
            let rest = Expression::instruction(
                Opcode::Subtract,
                vec![self.value(size)?, long(member.offset)],
                Long,
                span,
            );
            let share = Expression::instruction(Opcode::SignedMinimum, vec![rest, own], Long, span);
            let (bytes, offset) = (self.operand(bytes)?, Operand::Scalar(long(member.offset)));
            let bytes = self.pointer_operation(Binary::Add, (bytes, span), (offset, span), span)?;
            let arguments =
                [Operand::Pointer(pointer), Operand::Scalar(share), bytes].map(|it| (it, span));
            let call = self.call_library(Word { text, span }, arguments.into())?;
            calls.push(Statement::Evaluate(call.discarded(span)));
        }
        Ok(Expression::new(Kind::Run(Box::new(Statement::Sequence(calls))), Void, span))
    }
}
