//! Prototypes, parameters and function definitions.

use super::scopes::Symbol;
use super::specifiers::Specifiers;
use super::{Checked, Checker, all, flow};
use crate::library;
use crate::syntax::ast::{Block, Declarator, Item, Parameter, Word};
use crate::typed::{Extent, Function, FunctionIndex, Statement, Storage, VariableIndex};
use crate::types::Primitive;

impl<'a> Checker<'a, '_> {
    /// Looks ahead at a function's definition, which decides what its prototypes mean.
    pub(super) fn note_definition(&mut self, item: &Item<'a>) {
        if let Item::Function { declarator, .. } = item {
            self.definitions.entry(declarator.name.text).or_insert(declarator.name.span);
        }
    }

    pub(super) fn prototype(
        &mut self,
        specifiers: Specifiers,
        declarator: &Declarator<'a>,
    ) -> Checked<()> {
        let name = declarator.name;
        let is_defined = self.definitions.contains_key(name.text);
        if let Some(builtin) = library::function(name.text, self.dialect).filter(|_| !is_defined) {
            return self.declare(name, Symbol::Builtin(builtin));
        }
        let parameters = self.in_scope(|checker| checker.parameters(declarator))?;
        let symbol = match is_defined {
            true => Symbol::Function(self.function(specifiers, name, parameters)?),
            false => Symbol::Bodiless(name.span),
        };
        self.declare(name, symbol)
    }

    pub(super) fn function_definition(
        &mut self,
        specifiers: &[Word<'a>],
        declarator: &Declarator<'a>,
        body: &Block<'a>,
    ) -> Checked<()> {
        let name = declarator.name;
        let first = self.definitions[name.text];
        if first != name.span
            || self.functions.get(name.text).is_some_and(|&known| self.has_body(known))
        {
            let message = format!("the function `{}` is defined twice", name.text);
            return self.error(name.span, message).related(first, "first defined here").fail();
        }
        // The name is bound in the file's scope, before the parameters' scope opens.
        let index = self.functions.get(name.text).copied().unwrap_or(self.program.functions.len());
        self.declare(name, Symbol::Function(index))?;
        let heading = self.in_scope(|checker| {
            let specifiers = checker.specifiers(specifiers)?;
            checker.check_main(specifiers, declarator)?;
            let parameters = checker.parameters(declarator)?;
            checker.function(specifiers, name, parameters.clone())?;
            checker.current_function = index;
            let statements = checker.statements(&body.statements);
            let function = &mut checker.program.functions[index];
            (function.span, function.parameters, function.closing_brace) =
                (name.span, parameters, body.closing_brace);
            function.body = Statement::Block(body.liberties, statements.unwrap_or_default());
            function.may_lack_result = function.result != Primitive::Void
                && name.text != "main"
                && flow::may_complete(&function.body);
            Ok(())
        });
        heading.inspect_err(|&reported| self.scopes.replace(name.text, Symbol::Faulty(reported)))
    }

    fn has_body(&self, function: FunctionIndex) -> bool {
        matches!(self.program.functions[function].body, Statement::Block(..))
    }

    fn check_main(&mut self, specifiers: Specifiers, declarator: &Declarator<'a>) -> Checked<()> {
        let problem = match declarator.name.text {
            "main" if specifiers.ty != Primitive::Int => "`main` must return an `int`",
            "main" if !written_parameters(declarator).is_empty() => "`main` takes no parameters",
            _ => return Ok(()),
        };
        self.error(declarator.name.span, problem).hint("write `int main(void)`").fail()
    }

    /// The function of this name, which is new or must agree with its earlier declaration.
    fn function(
        &mut self,
        specifiers: Specifiers,
        name: Word<'a>,
        parameters: Vec<VariableIndex>,
    ) -> Checked<FunctionIndex> {
        let Some(&index) = self.functions.get(name.text) else {
            self.functions.insert(name.text, self.program.functions.len());
            self.program.functions.push(Function {
                name: name.text,
                span: name.span,
                result: specifiers.ty,
                parameters,
                is_static: specifiers.is_static && name.text != "main",
                body: Statement::NOTHING,
                closing_brace: name.span,
                may_lack_result: false,
                is_ever_ignored: false,
            });
            return Ok(self.program.functions.len() - 1);
        };
        let earlier = &self.program.functions[index];
        let differs =
            |(&old, &new): (&VariableIndex, &VariableIndex)| !self.parameters_agree(old, new);
        let difference = match earlier.parameters.iter().zip(&parameters).position(differs) {
            _ if earlier.result != specifiers.ty => "the result's type differs".into(),
            _ if earlier.parameters.len() != parameters.len() => {
                "the number of parameters differs".into()
            }
            Some(position) => format!("the type of parameter {} differs", position + 1),
            None => return Ok(index),
        };
        let (message, span) = (
            format!("`{}` does not match its earlier declaration: {difference}", name.text),
            earlier.span,
        );
        self.error(name.span, message).related(span, "declared here").fail()
    }

    fn parameters_agree(&self, old: VariableIndex, new: VariableIndex) -> bool {
        let (old, new) = (&self.program.variables[old], &self.program.variables[new]);
        (old.element, old.storage) == (new.element, new.storage)
            && (old.is_const == new.is_const || old.storage == Storage::Local)
            && extents_agree(&old.extents, &new.extents)
    }

    fn parameters(&mut self, function: &Declarator<'a>) -> Checked<Vec<VariableIndex>> {
        if let Some(prefix) = function.prefixes.first() {
            let (message, hint) = match function.is_parenthesized {
                true => (
                    "pointers to functions are not supported",
                    "pass a number, and choose the function with `if`",
                ),
                false => (
                    "a function cannot return a pointer or a reference",
                    "return an index, or fill an array parameter",
                ),
            };
            return self.error(prefix.span, message).hint(hint).fail();
        }
        all(written_parameters(function).iter().map(|parameter| match parameter {
            Parameter::Declared(specifiers, declarator) => (self.parameter(specifiers, declarator))
                .inspect_err(|&reported| {
                    _ = self.declare(declarator.name, Symbol::Faulty(reported))
                }),
            Parameter::Ellipsis(span) => (self
                .error(*span, "a variable number of arguments is not supported"))
            .hint("pass an array and its length")
            .fail(),
        }))
    }

    fn parameter(
        &mut self,
        specifiers: &[Word<'a>],
        declarator: &Declarator<'a>,
    ) -> Checked<VariableIndex> {
        let specifiers = self.specifiers(specifiers)?;
        if declarator.parameters.is_some() {
            self.parameters(declarator)?;
        }
        let is_array = !declarator.extents.is_empty();
        let (storage, mut extents) = match declarator.prefixes[..] {
            [] if is_array => (Storage::ArrayParameter, Vec::new()),
            [] => (Storage::Local, Vec::new()),
            [Word { text: "&", .. }] if !is_array => (Storage::Reference, Vec::new()),
            [Word { text: "*", span }] if specifiers.ty == Primitive::Void => {
                return self
                    .error(span, "`void *` is not supported")
                    .hint("name the type of the elements")
                    .fail();
            }
            [Word { text: "*", .. }] if !is_array || declarator.is_parenthesized => {
                (Storage::ArrayParameter, vec![Extent::Open])
            }
            [.., last] => {
                return (self.error(
                    last.span,
                    "pointers to pointers, and arrays of pointers, are not supported",
                ))
                .hint("pass a matrix with its extents: `int n, int m, double a[n][m]`")
                .fail();
            }
        };
        for extent in &declarator.extents {
            let checked = self.extent(extent, extents.is_empty(), true)?;
            extents.push(if extents.is_empty() { Extent::Open } else { checked });
        }
        self.add_variable(specifiers, declarator.name, extents, storage)
    }
}

/// Whether the ranks are equal, and the extents wherever both are constants.
pub(super) fn extents_agree(first: &[Extent], second: &[Extent]) -> bool {
    let agree = |(one, other): (&Extent, &Extent)| {
        one.fixed().zip(other.fixed()).is_none_or(|(one, other)| one == other)
    };
    first.len() == second.len() && first.iter().zip(second).all(agree)
}

/// The parameters, of which `(void)` has none.
fn written_parameters<'d, 'a>(function: &'d Declarator<'a>) -> &'d [Parameter<'a>] {
    let parameters = function.parameters.as_deref().unwrap_or_default();
    let [Parameter::Declared(specifiers, only)] = parameters else { return parameters };
    let is_bare = only.name.text.is_empty() && only.prefixes.is_empty() && only.extents.is_empty();
    if is_bare && specifiers[0].text == "void" { &[] } else { parameters }
}
