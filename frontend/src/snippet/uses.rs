//! How a snippet uses each name that no block of it declares.

use rustc_hash::{FxHashMap, FxHashSet};

use super::types::{Evidence, Group};
use crate::diagnostic::{Diagnostics, count};
use crate::library::{self, Builtin, headers};
use crate::span::Span;
use crate::syntax::ast::{
    Binary, Declaration, Declarator, Expression, ExpressionKind as Kind, For, Initializer, Item,
    Parameter, Specifiers, Statement, StatementKind, TaggedBody, Unary, Word,
};
use crate::{Dialect, literal};

/// Stands among the names for what the snippet returns.
pub(super) const RETURNED: &str = "return";

/// What is known of one such name.
pub(super) struct Usage<'a> {
    /// Its first mention.
    pub name: Word<'a>,
    /// How many subscripts it has, and where that was first seen.
    pub rank: Option<(usize, Span)>,
    is_assigned: bool,
    is_read: bool,
    /// Whether the first thing that happens to it is an assignment in a loop.
    starts_in_loop: bool,
    /// Whether it only counts the iterations of a `for`.
    is_counter: bool,
    /// Whether one of the snippet's own functions uses it.
    pub is_shared: bool,
}

impl Usage<'_> {
    /// Whether its last value matters, as that of a counter or of a loop's temporary does not.
    pub fn is_result(&self) -> bool {
        self.is_assigned && !self.is_counter && !(self.starts_in_loop && self.is_read)
    }
}

pub(super) struct Uses<'a, 'd> {
    /// In the order of their first mentions.
    pub usages: Vec<Usage<'a>>,
    pub evidence: Evidence<'a>,
    pub returns_value: bool,
    positions: FxHashMap<&'a str, usize>,
    /// The names that the open blocks have declared, and how often each is among them.
    locals: Vec<&'a str>,
    local_counts: FxHashMap<&'a str, usize>,
    /// The names of functions and enumerators.
    functions: FxHashSet<&'a str>,
    is_in_function: bool,
    is_in_loop: bool,
    is_in_loop_test: bool,
    dialect: Dialect,
    diagnostics: &'d mut Diagnostics,
}

/// Declarations and statements.
impl<'a, 'd> Uses<'a, 'd> {
    pub fn of(
        functions: &[Item<'a>],
        statements: &[Statement<'a>],
        dialect: Dialect,
        diagnostics: &'d mut Diagnostics,
    ) -> Self {
        let mut uses = Self {
            usages: Vec::new(),
            evidence: Evidence::default(),
            returns_value: false,
            positions: FxHashMap::default(),
            locals: Vec::new(),
            local_counts: FxHashMap::default(),
            functions: FxHashSet::default(),
            is_in_function: true,
            is_in_loop: false,
            is_in_loop_test: false,
            dialect,
            diagnostics,
        };
        functions.iter().for_each(|function| uses.function(function));
        uses.is_in_function = false;
        for statement in statements {
            match &statement.kind {
                StatementKind::Declaration(declaration) => uses.declaration(declaration, true),
                _ => uses.statement(statement),
            }
        }
        uses
    }

    fn function(&mut self, item: &Item<'a>) {
        match item {
            Item::Declaration(prototype) => self.declaration(prototype, true),
            Item::Function { specifiers, declarator, body } => self.in_scope(|uses| {
                uses.declarator(specifiers, declarator, true);
                for parameter in declarator.parameters.iter().flatten() {
                    if let Parameter::Declared(specifiers, declarator) = parameter {
                        uses.declarator(specifiers, declarator, false);
                    }
                }
                body.statements.iter().for_each(|statement| uses.statement(statement));
            }),
        }
    }

    fn in_scope(&mut self, work: impl FnOnce(&mut Self)) {
        let outer = self.locals.len();
        work(self);
        for name in self.locals.drain(outer..) {
            *self.local_counts.entry(name).or_default() -= 1;
        }
    }

    fn declaration(&mut self, declaration: &Declaration<'a>, is_outermost: bool) {
        let body = declaration.specifiers.tagged.as_ref().and_then(|tagged| tagged.body.as_ref());
        if let Some(TaggedBody::Enumerators(enumerators)) = body {
            self.functions.extend(enumerators.iter().map(|(name, _)| name.text));
        }
        for (declarator, initializer) in &declaration.declarators {
            self.declarator(&declaration.specifiers, declarator, is_outermost);
            for value in initializer.iter().flat_map(Initializer::expressions) {
                match declarator.indirections() {
                    0 => self.assignment(Some(declarator.name), value),
                    _ => self.argument(value),
                }
            }
        }
    }

    /// An outermost declaration gives a name its type and rank, but leaves it to be placed.
    fn declarator(
        &mut self,
        specifiers: &Specifiers<'a>,
        declarator: &Declarator<'a>,
        is_outermost: bool,
    ) {
        let Declarator { name, extents, parameters, .. } = declarator;
        self.evidence.declared.insert(name.text, names_float(specifiers));
        if parameters.is_some() {
            self.functions.insert(name.text);
            return;
        }
        for size in extents.iter().flat_map(|extent| &extent.size) {
            self.integer(size);
        }
        if is_outermost {
            self.usage(*name);
            self.mention(*name, Some(declarator.indirections() + extents.len()));
        } else {
            self.locals.push(name.text);
            *self.local_counts.entry(name.text).or_default() += 1;
        }
    }

    fn statement(&mut self, statement: &Statement<'a>) {
        match &statement.kind {
            StatementKind::Declaration(declaration) => self.declaration(declaration, false),
            StatementKind::Expression(expression) => self.apart(expression),
            StatementKind::Attribute(_, expression) => self.apart(expression),
            StatementKind::Block(block) => self
                .in_scope(|uses| block.statements.iter().for_each(|inner| uses.statement(inner))),
            StatementKind::If(test, first, second) => {
                self.apart(test);
                self.statement(first);
                second.iter().for_each(|second| self.statement(second));
            }
            StatementKind::While(test, body) | StatementKind::Do(body, test) => {
                self.loop_test(test);
                self.loop_body(body);
            }
            StatementKind::Switch(test, body) => {
                self.integer(test);
                self.statement(body);
            }
            StatementKind::For(parts) => self.in_scope(|uses| uses.for_loop(parts)),
            StatementKind::Return(Some(value)) if self.is_in_function => self.apart(value),
            StatementKind::Return(Some(value)) => {
                self.returns_value = true;
                self.group(Group { names: vec![RETURNED], ..Group::default() }, [value]);
            }
            _ => {}
        }
    }

    fn loop_body(&mut self, body: &Statement<'a>) {
        let was_in_loop = std::mem::replace(&mut self.is_in_loop, true);
        self.statement(body);
        self.is_in_loop = was_in_loop;
    }

    fn loop_test(&mut self, test: &Expression<'a>) {
        self.is_in_loop_test = true;
        self.apart(test);
        self.is_in_loop_test = false;
    }

    /// A counter is a scalar that the third part of a `for` assigns, and that its condition tests.
    fn for_loop(&mut self, For { start, condition, step, body }: &For<'a>) {
        self.statement(start);
        let first = self.evidence.groups.len();
        condition.iter().for_each(|test| self.loop_test(test));
        let second = self.evidence.groups.len();
        step.iter().for_each(|step| self.apart(step));
        let (tests, steps) = self.evidence.groups[first..].split_at(second - first);
        let tested: FxHashSet<_> = tests.iter().flat_map(|test| &test.names).collect();
        let counters = steps.iter().filter(|step| !step.has_float).filter_map(|step| step.target);
        for counter in Vec::from_iter(counters.filter(|target| tested.contains(target))) {
            self.evidence.integers.insert(counter);
            if let Some(usage) = self.known(counter) {
                usage.is_counter = true;
            }
        }
        self.loop_body(body);
    }
}

/// Expressions.
impl<'a> Uses<'a, '_> {
    fn group<'e>(
        &mut self,
        mut group: Group<'a>,
        parts: impl IntoIterator<Item = &'e Expression<'a>>,
    ) where
        'a: 'e,
    {
        parts.into_iter().for_each(|part| self.expression(part, &mut group));
        self.evidence.groups.push(group);
    }

    /// An expression whose type has no bearing on those around it.
    fn apart(&mut self, expression: &Expression<'a>) {
        self.group(Group::default(), [expression]);
    }

    fn integer(&mut self, expression: &Expression<'a>) {
        let mut group = Group::default();
        self.expression(expression, &mut group);
        self.evidence.integers.extend(group.names);
    }

    fn assignment(&mut self, target: Option<Word<'a>>, value: &Expression<'a>) {
        self.assign(target);
        let target = target.map(|target| target.text);
        self.group(Group { names: Vec::from_iter(target), target, ..Group::default() }, [value]);
    }

    /// Notes the uses in `expression`, whose value is part of `group`.
    fn expression(&mut self, expression: &Expression<'a>, group: &mut Group<'a>) {
        use Binary::*;
        match &expression.kind {
            Kind::Number(text) => {
                group.has_float |=
                    literal::number(text, self.dialect).is_ok_and(|(ty, _)| ty.is_float())
            }
            Kind::Name(_) | Kind::Subscript(..) | Kind::Dereference(_) | Kind::Member(..) => {
                if let Some(usage) =
                    self.place(expression, group).and_then(|it| self.known(it.text))
                {
                    usage.is_read = true;
                }
            }
            Kind::Assign(operator, _, parts) => {
                let earlier = self.usages.len();
                let target = self.place(&parts[0], group);
                self.assignment(target, &parts[1]);
                if let Some(usage) = self
                    .usages
                    .get_mut(earlier)
                    .filter(|it| Some(it.name.text) == target.map(|it| it.text))
                {
                    usage.starts_in_loop = self.is_in_loop && operator.is_none() && !usage.is_read;
                }
                if operator.is_some_and(is_for_integers) {
                    self.evidence.integers.extend(target.map(|target| target.text));
                }
            }
            Kind::Step { target, .. } | Kind::AddressOf(target) => {
                let target = self.place(target, group);
                self.assign(target);
                let target = target.map(|target| target.text);
                self.evidence.groups.push(Group { target, ..Group::default() });
            }
            Kind::Binary(Divide, at, both) if let Some(text) = Self::vanishing_fraction(both) => {
                (self.diagnostics.warning(*at, format!("`{text}` is 0, since both are integers")))
                    .hint(format!("write `{text}.0`"));
            }
            Kind::Binary(operator, _, both) if operator.is_comparison() => {
                self.group(Group { is_bound: self.is_in_loop_test, ..Group::default() }, &**both)
            }
            Kind::Binary(operator, _, both) if is_for_integers(*operator) => {
                both.iter().for_each(|operand| self.integer(operand))
            }
            Kind::Unary(Unary::Complement, operand) => self.integer(operand),
            Kind::Binary(And | Or | Comma, ..) | Kind::Unary(Unary::Not, _) => {
                expression.kind.operands().for_each(|operand| self.apart(operand))
            }
            Kind::Conditional(_, parts) => {
                self.apart(&parts[0]);
                parts[1..].iter().for_each(|branch| self.expression(branch, group));
            }
            Kind::Cast(target, operand) => {
                group.has_float |= names_float(&target.specifiers);
                self.apart(operand);
            }
            Kind::Call(callee, arguments) => self.call(callee, arguments, group),
            Kind::SizeOf(operand) => self.argument(operand),
            other => other.operands().for_each(|operand| self.expression(operand, group)),
        }
    }

    /// A quotient such as `1/3`, which in a book is a fraction.
    fn vanishing_fraction(operands: &[Expression<'a>; 2]) -> Option<String> {
        let [above, below] = operands.each_ref().map(|operand| match operand.kind {
            Kind::Number(text) if !operand.span.is_from_macro() => text.parse::<u32>().ok(),
            _ => None,
        });
        let (above, below) = (above?, below?);
        (1..below).contains(&above).then(|| format!("{above}/{below}"))
    }

    fn call(
        &mut self,
        callee: &Expression<'a>,
        arguments: &[Expression<'a>],
        group: &mut Group<'a>,
    ) {
        use Builtin::*;
        let Kind::Name(name) = callee.without_parentheses().kind else { return self.apart(callee) };
        let is_own = self.functions.contains(name) || self.is_local(name);
        match library::function(name, self.dialect).filter(|_| !is_own) {
            Some(Swap) => {
                let mut both = Group::default();
                for argument in arguments {
                    let target = self.place(argument, &mut both);
                    self.assign(target);
                }
                return self.evidence.groups.push(both);
            }
            Some(Overloaded(..)) => group.has_float = true,
            Some(Instruction(_, ty, ..)) if ty.is_float() => group.has_float = true,
            Some(Minimum | Maximum | Magnitude) => {}
            builtin => {
                if builtin.is_none() && !is_own && self.functions.insert(name) {
                    self.refuse_call(name, callee.span);
                }
                group.names.push(name);
                return arguments.iter().for_each(|argument| self.argument(argument));
            }
        }
        arguments.iter().for_each(|argument| self.expression(argument, group));
    }

    fn refuse_call(&mut self, name: &str, span: Span) {
        let advice = format!(
            "define it in the snippet, as a function or a macro; an array's element is `{name}[i]`"
        );
        (self
            .diagnostics
            .error(span, format!("there is no telling what `{name}` reads and writes")))
        .hint(library::substitute(name).map_or(advice, String::from));
    }

    /// An operand that may be a whole array, and so says nothing of its rank.
    fn argument(&mut self, argument: &Expression<'a>) {
        match *argument.without_parentheses() {
            Expression { kind: Kind::Name(text), span, .. } => {
                self.mention(Word { text, span }, None)
            }
            _ => self.apart(argument),
        }
    }

    /// Notes a variable or an element, and returns its name.
    fn place(&mut self, mut place: &Expression<'a>, group: &mut Group<'a>) -> Option<Word<'a>> {
        let mut subscripts = Vec::<Option<&Expression<'a>>>::new();
        let name = loop {
            place = match &place.kind {
                Kind::Name(text) => break Word { text, span: place.span },
                Kind::Parenthesized(inner) => inner,
                Kind::Subscript(_, parts) => {
                    subscripts.push(Some(&parts[1]));
                    &parts[0]
                }
                Kind::Dereference(pointer) => {
                    subscripts.push(None);
                    pointer
                }
                // Only the subscripts before the first member are the name's own.
                Kind::Member(whole, words) => {
                    subscripts.drain(..).flatten().for_each(|index| self.integer(index));
                    subscripts.extend((words[0].text == "->").then_some(None));
                    whole
                }
                _ => {
                    self.expression(place, group);
                    return None;
                }
            };
        };
        self.mention(name, Some(subscripts.len()));
        group.names.push(name.text);
        group.has_float |= headers::constant(name.text).is_some_and(|(ty, _)| ty.is_float());
        for index in subscripts.into_iter().rev().flatten() {
            if let Kind::Binary(Binary::Comma, comma, _) = index.kind {
                (self.diagnostics.error(comma, "in C, a `,` does not separate subscripts"))
                    .hint(format!("write `{}[i][j]`", name.text));
            }
            self.integer(index);
        }
        Some(name)
    }
}

/// Names.
impl<'a> Uses<'a, '_> {
    fn is_local(&self, name: &str) -> bool {
        self.local_counts.get(name).is_some_and(|&count| count > 0)
    }

    fn known(&mut self, name: &str) -> Option<&mut Usage<'a>> {
        let position = *self.positions.get(name).filter(|_| !self.is_local(name))?;
        Some(&mut self.usages[position])
    }

    fn usage(&mut self, name: Word<'a>) -> usize {
        *self.positions.entry(name.text).or_insert_with(|| {
            let [is_assigned, is_read, starts_in_loop, is_counter, is_shared] = [false; 5];
            self.usages.push(Usage {
                name,
                rank: None,
                is_assigned,
                is_read,
                starts_in_loop,
                is_counter,
                is_shared,
            });
            self.usages.len() - 1
        })
    }

    fn mention(&mut self, name: Word<'a>, rank: Option<usize>) {
        let is_defined =
            self.functions.contains(name.text) || headers::constant(name.text).is_some();
        if self.is_local(name.text) || is_defined && !self.positions.contains_key(name.text) {
            return;
        }
        let position = self.usage(name);
        let usage = &mut self.usages[position];
        usage.is_shared |= self.is_in_function;
        let Some(rank) = rank else { return };
        let (known, place) = *usage.rank.get_or_insert((rank, name.span));
        if known != rank {
            let message = format!("`{}` has {} here", name.text, count(rank, "subscript"));
            (self.diagnostics.error(name.span, format!("{message}, but {known} elsewhere")))
                .related(place, format!("here it has {known}"))
                .hint("an array has the same number of subscripts wherever it is used");
        }
    }

    fn assign(&mut self, target: Option<Word<'a>>) {
        if let Some(usage) = target.and_then(|target| self.known(target.text)) {
            usage.is_assigned = true;
        }
    }
}

/// Whether it is a `typedef`, or has the body of a `struct` or an `enum`.
pub(super) fn defines_type(Declaration { specifiers, .. }: &Declaration<'_>) -> bool {
    specifiers.has("typedef") || specifiers.tagged.as_ref().is_some_and(|it| it.body.is_some())
}

fn names_float(specifiers: &Specifiers<'_>) -> bool {
    specifiers.has("float") || specifiers.has("double")
}

fn is_for_integers(operator: Binary) -> bool {
    use Binary::*;
    matches!(operator, Remainder | ShiftLeft | ShiftRight | BitAnd | BitOr | BitXor)
}
