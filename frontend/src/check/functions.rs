//! Prototypes, parameters and function definitions.

use super::declarators::{NO_FUNCTION_POINTERS, Role};
use super::scopes::Symbol;
use super::specifiers::Specifiers;
use super::{Checked, Checker, all, flow};
use crate::library;
use crate::syntax::ast::{self, Block, Declarator, Item, Parameter, Word};
use crate::typed::{
    FILE_SCOPE, Function, FunctionIndex, ScopeIndex, Statement, Storage, VariableIndex,
};
use crate::types::{Primitive, Type};

/// What a prototype or a definition says of a function.
struct Heading {
    result: Type,
    parameters: Vec<VariableIndex>,
    is_static: bool,
}

impl<'a> Checker<'a, '_> {
    /// Looks ahead at a definition, which decides what the declarations before it mean.
    pub(super) fn note_definition(&mut self, item: &Item<'a>) {
        match item {
            Item::Function { declarator, .. } => {
                self.definitions.entry(declarator.name.text).or_insert(declarator.name.span);
            }
            Item::Declaration(declaration) => self.globals.look_ahead(declaration),
        }
    }

    pub(super) fn prototype(
        &mut self,
        specifiers: &Specifiers,
        declarator: &Declarator<'a>,
    ) -> Checked<()> {
        let name = declarator.name;
        let is_defined = self.definitions.contains_key(name.text);
        if specifiers.is_typedef {
            let [message, hint] = NO_FUNCTION_POINTERS;
            return self.error(name.span, message).hint(hint).fail();
        } else if let Some(builtin) =
            library::function(name.text, self.dialect).filter(|_| !is_defined)
        {
            return self.declare(name, Symbol::Builtin(builtin));
        }
        let heading = self.in_scope(|checker, _| checker.heading(specifiers, declarator))?;
        let symbol = match is_defined {
            true => Symbol::Function(self.function(name, heading)?),
            false => Symbol::Bodiless(name.span),
        };
        self.declare(name, symbol)
    }

    pub(super) fn function_definition(
        &mut self,
        specifiers: &ast::Specifiers<'a>,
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
        let specifiers = self.specifiers(specifiers, None);
        self.current_function =
            self.functions.get(name.text).copied().unwrap_or(self.program.functions.len());
        self.declare(name, Symbol::Function(self.current_function))?;
        let status = specifiers.and_then(|specifiers| {
            self.in_scope(|checker, _| {
                checker.in_scope(|checker, _| checker.body(&specifiers, declarator, body))
            })
        });
        status.inspect_err(|&reported| self.scopes.replace(name.text, Symbol::Faulty(reported)))
    }

    fn body(
        &mut self,
        specifiers: &Specifiers,
        declarator: &Declarator<'a>,
        body: &Block<'a>,
    ) -> Checked<()> {
        let (name, scope) = (declarator.name, self.scope);
        let outer = self.program.scopes[scope].parent.unwrap_or(FILE_SCOPE);
        let heading = self.heading(specifiers, declarator)?;
        let (declared, result) = (heading.parameters.clone(), heading.result.clone());
        if !result.is_void() {
            self.require_size(&result, name.span)?;
        }
        for &parameter in &declared {
            let variable = &self.program.variables[parameter];
            self.require_size(&variable.ty.clone(), variable.span)?;
        }
        let index = self.function(name, heading)?;
        let mut statements = self.statements(&body.statements).unwrap_or_default();
        _ = self.finish_jumps();
        let function = &mut self.program.functions[index];
        (function.span, function.scope, function.closing_brace) =
            (name.span, outer, body.closing_brace);
        function.result_variable.inspect(|&result| self.program.variables[result].scope = outer);
        match name.text {
            "main" => _ = statements.splice(..0, self.receive_arguments(&declared, scope)?),
            _ => function.parameters = declared,
        }
        let function = &mut self.program.functions[index];
        function.body = Statement::Block(scope, body.liberties, statements);
        function.may_lack_result = !result.is_void()
            && name.text != "main"
            && flow::may_complete(&function.body, function.has_labels);
        Ok(())
    }

    fn has_body(&self, function: FunctionIndex) -> bool {
        matches!(self.program.functions[function].body, Statement::Block(..))
    }

    /// In the IR, `main` has no parameters. It asks the run time for those that it uses.
    fn receive_arguments(
        &mut self,
        parameters: &[VariableIndex],
        scope: ScopeIndex,
    ) -> Checked<Vec<Statement>> {
        let (mut statements, last) = (Vec::new(), std::mem::replace(&mut self.scope, scope));
        for (&index, function) in parameters.iter().zip(["__argument_count", "__argument_vector"]) {
            let variable = &mut self.program.variables[index];
            variable.storage = Storage::Local;
            let span = variable.span.before();
            if std::mem::take(&mut variable.is_accessed) {
                let value = self.call_library(Word { text: function, span }, Vec::new())?;
                statements.push(self.initialize_with(index, (value, span))?);
            }
        }
        self.scope = last;
        Ok(statements)
    }

    fn heading(
        &mut self,
        specifiers: &Specifiers,
        declarator: &Declarator<'a>,
    ) -> Checked<Heading> {
        let name = declarator.name;
        let result = self.declared_type(specifiers, declarator, Role::Lasting)?;
        if result.is_array() {
            return (self.error(name.span, "a function cannot return an array"))
                .hint("put the array in a `struct`, or fill a parameter")
                .fail();
        }
        let parameters =
            all(written_parameters(declarator).iter().map(|parameter| match parameter {
                Parameter::Declared(specifiers, declarator) => {
                    (self.parameter(specifiers, declarator)).inspect_err(|&reported| {
                        _ = self.declare(declarator.name, Symbol::Faulty(reported))
                    })
                }
                Parameter::Ellipsis(span) => (self
                    .error(*span, "a variable number of arguments is not supported"))
                .hint("pass an array and its length")
                .fail(),
            }))?;
        if name.text == "main" {
            self.check_main(name, &result, &parameters)?;
        }
        Ok(Heading { result, parameters, is_static: specifiers.is_static && name.text != "main" })
    }

    fn check_main(
        &mut self,
        name: Word<'a>,
        result: &Type,
        parameters: &[VariableIndex],
    ) -> Checked<()> {
        let expected = [
            Primitive::Int.into(),
            Type::pointer_to(Type::pointer_to(Type::from(Primitive::Char))),
        ];
        let fits = |(&parameter, ty): (&VariableIndex, &Type)| {
            self.program.variables[parameter].ty.agrees_with(ty)
        };
        let problem = match parameters.len() {
            _ if result.primitive() != Some(Primitive::Int) => "`main` must return an `int`",
            0 | 2 if parameters.iter().zip(&expected).all(fits) => return Ok(()),
            _ => "`main` cannot have these parameters",
        };
        self.error(name.span, problem)
            .hint("write `int main(void)` or `int main(int argc, char **argv)`")
            .fail()
    }

    /// The function of this name, which is new or must agree with its earlier declaration.
    fn function(&mut self, name: Word<'a>, heading: Heading) -> Checked<FunctionIndex> {
        let Heading { result, mut parameters, is_static } = heading;
        if name.text == "main" {
            parameters.clear();
        }
        let Some(&index) = self.functions.get(name.text) else {
            let result_variable = (result.primitive().is_none()).then(|| {
                self.temporary("result", format!("{}(...)", name.text), result.clone(), name.span)
            });
            self.functions.insert(name.text, self.program.functions.len());
            self.program.functions.push(Function {
                name: name.text,
                span: name.span,
                result,
                result_variable,
                parameters,
                is_static,
                scope: FILE_SCOPE,
                body: Statement::NOTHING,
                closing_brace: name.span,
                has_labels: false,
                may_lack_result: false,
                is_ever_ignored: false,
            });
            return Ok(self.program.functions.len() - 1);
        };
        let earlier = &self.program.functions[index];
        let differs =
            |(&old, &new): (&VariableIndex, &VariableIndex)| !self.parameters_agree(old, new);
        let difference = match earlier.parameters.iter().zip(&parameters).position(differs) {
            _ if !earlier.result.agrees_with(&result) => "the result's type differs".into(),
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
        let points_to_const = |ty: &Type| ty.target().is_some_and(|target| target.is_const);
        old.storage == new.storage
            && old.ty.agrees_with(&new.ty)
            && points_to_const(&old.ty) == points_to_const(&new.ty)
    }

    /// An array or a reference becomes a pointer.
    pub(super) fn parameter(
        &mut self,
        specifiers: &ast::Specifiers<'a>,
        declarator: &Declarator<'a>,
    ) -> Checked<VariableIndex> {
        let specifiers = self.specifiers(specifiers, None)?;
        let (name, ty) =
            (declarator.name, self.declared_type(&specifiers, declarator, Role::Parameter)?);
        if ty.is_void() {
            self.require_size(&ty, name.span)?;
        }
        match declarator.prefixes.iter().find(|prefix| prefix.text == "&") {
            Some(reference) if ty.is_array() || ty.target().is_some() => {
                let message = "a reference to an array or a pointer is not supported";
                self.error(reference.span, message).hint("leave out the `&`").fail()
            }
            Some(_) => self.add_variable(name, Type::pointer_to(ty), Storage::Reference),
            None if ty.is_array() => {
                self.add_variable(name, Type::pointer_to(ty.row()), Storage::Parameter)
            }
            None => self.add_variable(name, ty, Storage::Parameter),
        }
    }
}

/// The parameters, of which `(void)` has none.
pub(super) fn written_parameters<'d, 'a>(function: &'d Declarator<'a>) -> &'d [Parameter<'a>] {
    let parameters = function.parameters.as_deref().unwrap_or_default();
    let [Parameter::Declared(specifiers, only)] = parameters else { return parameters };
    let is_bare = only.name.text.is_empty() && only.prefixes.is_empty() && only.extents.is_empty();
    if is_bare && specifiers.has("void") { &[] } else { parameters }
}
