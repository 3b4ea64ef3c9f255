//! Macro definitions and their expansion.
//!
//! A call is replaced by the macro's body, with the expanded arguments put in, and the result is
//! read again together with the text that follows. While its own body is being read, a macro is
//! switched off, and a use of its name there stays unexpanded for good (C17 6.10.3.4).

use std::rc::Rc;

use bumpalo::Bump;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Files, operators};
use crate::diagnostic::{Diagnostics, Reported, count};
use crate::lexer::{Kind, Token};
use crate::library;
use crate::library::headers::{self, Definition};
use crate::limits;
use crate::span::Span;
use crate::syntax::keywords;

const VARIADIC: &str = "__VA_ARGS__";

struct Macro<'a> {
    name: Token<'a>,
    /// The position of each parameter, if the macro is called with parentheses.
    parameters: Option<FxHashMap<&'a str, usize>>,
    body: Vec<Token<'a>>,
}

/// Where a text stands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Context {
    /// In an `#if`, where `defined` is an operator.
    Condition,
    Elsewhere,
}

pub(super) struct Macros<'a, 'f> {
    pub files: &'f mut Files<'a>,
    /// Keeps the text of the tokens that nobody wrote.
    pub arena: &'a Bump,
    definitions: FxHashMap<&'a str, Rc<Macro<'a>>>,
    included: Vec<&'static str>,
    /// The names that were given to `#undef`, and that no header has defined since.
    undefined: FxHashSet<&'a str>,
    /// The tokens that expansion has handled so far.
    work: usize,
}

impl<'a, 'f> Macros<'a, 'f> {
    pub fn new(files: &'f mut Files<'a>, arena: &'a Bump) -> Self {
        let (definitions, included, undefined) = Default::default();
        Self { files, arena, definitions, included, undefined, work: 0 }
    }

    pub fn is_defined(&self, name: &str) -> bool {
        let is_included = |header| header == headers::PREDEFINED || self.included.contains(&header);
        self.definitions.contains_key(name)
            || matches!(name, "__LINE__" | "__FILE__")
            || headers::macro_named(name).is_some_and(|(header, _)| is_included(header))
                && !self.was_undefined(name)
    }

    pub fn was_undefined(&self, name: &str) -> bool {
        self.undefined.contains(name)
    }

    pub fn undefine(&mut self, name: &'a str) {
        self.definitions.remove(name);
        self.undefined.insert(name);
    }

    /// Gives `name` its meaning in the library again.
    pub fn restore(&mut self, name: &str) {
        self.definitions.remove(name);
        self.undefined.remove(name);
    }

    /// Defines a header's macros, the first time. The program's own definitions stay, except
    /// those of formats, which have to fit the library's types.
    pub fn include(&mut self, header: &'static str) {
        if self.included.contains(&header) {
            return;
        }
        self.included.push(header);
        let in_header = |name| headers::macro_named(name).filter(|&(home, _)| home == header);
        self.undefined.retain(|&name| in_header(name).is_none());
        self.definitions
            .retain(|&name, _| !matches!(in_header(name), Some((_, Definition::Format(_)))));
    }

    /// Carries out a `#define`, given the rest of its line.
    pub fn define(
        &mut self,
        directive: Span,
        line: &[Token<'a>],
        diagnostics: &mut Diagnostics,
    ) -> Result<(), Reported> {
        let (name, parameters, body) = match *line {
            [name, open, ref rest @ ..]
                if name.kind == Kind::Name && open.text == "(" && !open.follows_space =>
            {
                let (parameters, body) = parameter_list(open, rest, diagnostics)?;
                (name, Some(parameters), body)
            }
            [name, ref body @ ..] if name.kind == Kind::Name => (name, None, body),
            _ => {
                return diagnostics
                    .error(directive, "a macro's definition must start with its name")
                    .fail();
            }
        };
        let is_parameter = parameters.as_ref().map(|all| |name: &str| all.contains_key(name));
        operators::check_body(body, is_parameter, diagnostics)?;
        // No expression has a name in brackets directly before another `(`, unless it is a cast.
        if let (None, [open, parameter, close, next, rest @ ..]) = (&parameters, body)
            && [open.text, close.text, next.text] == ["(", ")", "("]
            && parameter.kind == Kind::Name
            && !self.definitions.contains_key(parameter.text)
            && library::type_named(parameter.text).is_none()
            && keywords::all().all(|keyword| keyword != parameter.text)
            && rest.iter().any(|token| token.text == parameter.text)
        {
            let message =
                format!("`{}` has no parameters, because of the space before `(`", name.text);
            diagnostics.warning(open.span, message).hint("delete the space");
        }
        let new = Rc::new(Macro { name, parameters, body: body.to_vec() });
        let spelling = |token: &Token<'a>| token.text;
        if let Some(old) = self.definitions.insert(name.text, new)
            && !old.body.iter().map(spelling).eq(body.iter().map(spelling))
        {
            let report =
                diagnostics.warning(name.span, format!("the macro `{}` is redefined", name.text));
            if old.name.span == Span::default() {
                report
                    .hint(format!("to let `-D` win, put this line inside `#ifndef {}`", name.text));
            } else {
                report.related(old.name.span, "the earlier definition");
            }
        }
        Ok(())
    }

    /// Appends `text` to `output`, with every macro in it expanded.
    pub fn expand(
        &mut self,
        text: Vec<Token<'a>>,
        context: Context,
        output: &mut Vec<Token<'a>>,
        diagnostics: &mut Diagnostics,
    ) -> Result<(), Reported> {
        if self.work > limits::MACRO_TOKENS {
            return diagnostics.status();
        }
        let mut expander =
            Expander { macros: self, context, switched_off: FxHashSet::default(), diagnostics };
        let unread = text.into_iter().rev().map(Item::Fresh).collect();
        expander.expand(unread, 0, &mut |item| output.extend(item.token()))
    }
}

/// Splits what follows the `(` of a definition into the parameters and the body.
fn parameter_list<'a, 't>(
    open: Token<'a>,
    mut rest: &'t [Token<'a>],
    diagnostics: &mut Diagnostics,
) -> Result<(FxHashMap<&'a str, usize>, &'t [Token<'a>]), Reported> {
    let mut parameters = FxHashMap::default();
    if rest.first().is_some_and(|close| close.text == ")") {
        return Ok((parameters, &rest[1..]));
    }
    while let [parameter, separator, after @ ..] = rest {
        let name = match (parameter.kind, parameter.text, separator.text) {
            (Kind::Name, name, "," | ")") if name != VARIADIC => name,
            (_, "...", ")") => VARIADIC,
            _ => break,
        };
        if parameters.insert(name, parameters.len()).is_some() {
            return diagnostics
                .error(parameter.span, format!("two parameters are called `{name}`"))
                .fail();
        }
        if separator.text == ")" {
            return Ok((parameters, after));
        }
        rest = after;
    }
    (diagnostics.error(open.span, "a macro's parameters must be names, with commas between them"))
        .hint("if the `(` begins the macro's value, put a space before it")
        .fail()
}

/// Something that is yet to be read.
#[derive(Clone, Copy)]
enum Item<'a> {
    Fresh(Token<'a>),
    /// A macro's name that was met inside its own expansion.
    Spent(Token<'a>),
    /// The end of this macro's expansion, where it is switched on again.
    End(&'a str),
}

impl<'a> Item<'a> {
    fn token(self) -> Option<Token<'a>> {
        match self {
            Self::Fresh(token) | Self::Spent(token) => Some(token),
            Self::End(_) => None,
        }
    }
}

/// Gives the first of `items` the space that `model` has before it, which `#` may come to show.
fn space_like(items: &mut [Item<'_>], model: Token<'_>) {
    if let [Item::Fresh(first) | Item::Spent(first), ..] = items {
        first.follows_space = model.follows_space;
    }
}

struct Expander<'a, 'm, 'f> {
    macros: &'m mut Macros<'a, 'f>,
    context: Context,
    switched_off: FxHashSet<&'a str>,
    diagnostics: &'m mut Diagnostics,
}

impl<'a> Expander<'a, '_, '_> {
    /// Expands `unread`, a stack with the first item on top.
    fn expand(
        &mut self,
        mut unread: Vec<Item<'a>>,
        depth: usize,
        emit: &mut dyn FnMut(Item<'a>),
    ) -> Result<(), Reported> {
        while let Some(item) = self.next(&mut unread) {
            if self.context == Context::Condition
                && let Item::Fresh(operator @ Token { text: "defined", .. }) = item
            {
                emit(Item::Fresh(self.defined(operator, &mut unread)?));
                continue;
            }
            let Some((name, called)) = self.macro_called_by(item, &unread) else {
                emit(self.place_named_by(item).unwrap_or(item));
                continue;
            };
            let (mut arguments, mut call) = (Vec::new(), name.span);
            if let Some(parameters) = &called.parameters {
                (arguments, call) = self.arguments(name, parameters, &mut unread)?;
            }
            let mut replacement = self.substitute(&called, &arguments, call, depth)?;
            space_like(&mut replacement, name);
            self.switched_off.insert(name.text);
            unread.push(Item::End(name.text));
            unread.extend(replacement.into_iter().rev());
        }
        Ok(())
    }

    fn next(&mut self, unread: &mut Vec<Item<'a>>) -> Option<Item<'a>> {
        loop {
            match unread.pop()? {
                Item::End(name) => _ = self.switched_off.remove(name),
                Item::Fresh(token) if self.switched_off.contains(token.text) => {
                    return Some(Item::Spent(token));
                }
                item => return Some(item),
            }
        }
    }

    /// Reads the `NAME` or `(NAME)` after `defined`, without expanding it, and answers 0 or 1.
    fn defined(
        &mut self,
        operator: Token<'a>,
        unread: &mut Vec<Item<'a>>,
    ) -> Result<Token<'a>, Reported> {
        let mut next = || self.next(unread)?.token();
        let operand = match next() {
            Some(Token { text: "(", .. }) => {
                next().filter(|_| next().is_some_and(|close| close.text == ")"))
            }
            bare => bare,
        };
        let Some(Token { kind: Kind::Name, text: name, .. }) = operand else {
            let message = "`defined` needs the name of a macro";
            return self.diagnostics.error(operator.span, message).fail();
        };
        let answer = if self.macros.is_defined(name) { "1" } else { "0" };
        Ok(Token::new(Kind::Number, answer, operator.span))
    }

    /// The value of `__LINE__` or `__FILE__`.
    fn place_named_by(&mut self, item: Item<'a>) -> Option<Item<'a>> {
        let (token, files) = (item.token()?, &mut self.macros.files);
        let (kind, text) = match token.text {
            "__LINE__" => (Kind::Number, files.line_at(token.span.start).to_string()),
            "__FILE__" => {
                (Kind::String, operators::quoted(files.all[files.number_at(token.span.start)].name))
            }
            _ => return None,
        };
        Some(Item::Fresh(Token { kind, text: self.macros.arena.alloc_str(&text), ..token }))
    }

    fn macro_called_by(
        &self,
        item: Item<'a>,
        unread: &[Item<'a>],
    ) -> Option<(Token<'a>, Rc<Macro<'a>>)> {
        let Item::Fresh(name @ Token { kind: Kind::Name, .. }) = item else { return None };
        let found = self.macros.definitions.get(name.text)?;
        let following = || unread.iter().rev().find_map(|item| item.token());
        let is_call = found.parameters.is_none() || following()?.text == "(";
        is_call.then(|| (name, found.clone()))
    }

    /// Reads a call from its `(` on. Returns the arguments and the whole call's span.
    fn arguments(
        &mut self,
        name: Token<'a>,
        parameters: &FxHashMap<&'a str, usize>,
        unread: &mut Vec<Item<'a>>,
    ) -> Result<(Vec<Vec<Item<'a>>>, Span), Reported> {
        self.next(unread);
        let (mut arguments, mut current, mut open) = (Vec::new(), Vec::new(), 0);
        let variadic = parameters.get(VARIADIC).copied();
        let close = loop {
            let Some((item, token)) =
                self.next(unread).and_then(|item| Some((item, item.token()?)))
            else {
                let message = format!("this call of the macro `{}` has no `)`", name.text);
                return self.diagnostics.error(name.span, message).fail();
            };
            self.charge(1, name.span)?;
            match token.text {
                ")" if open == 0 => break token,
                "," if open == 0 && variadic != Some(arguments.len()) => {
                    arguments.push(std::mem::take(&mut current))
                }
                text => {
                    open += i32::from(text == "(") - i32::from(text == ")");
                    current.push(item);
                }
            }
        };
        if !(parameters.is_empty() && arguments.is_empty() && current.is_empty()) {
            arguments.push(current);
        }
        if variadic == Some(arguments.len()) {
            arguments.push(Vec::new());
        }
        if arguments.len() != parameters.len() {
            let expected = count(parameters.len(), "argument");
            let message =
                format!("the macro `{}` takes {expected}, not {}", name.text, arguments.len());
            return self.diagnostics.error(name.span, message).fail();
        }
        Ok((arguments, name.span.to(close.span)))
    }

    /// The macro's body, with each parameter replaced by its argument. That is expanded first,
    /// unless it is an operand of `#` or `##`.
    fn substitute(
        &mut self,
        called: &Macro<'a>,
        arguments: &[Vec<Item<'a>>],
        call: Span,
        depth: usize,
    ) -> Result<Vec<Item<'a>>, Reported> {
        if depth > limits::MACRO_DEPTH {
            let message =
                format!("macro calls nest deeper than the limit of {}", limits::MACRO_DEPTH);
            return self.diagnostics.error(call, message).fail();
        }
        let position = |token: &Token<'a>| called.parameters.as_ref()?.get(token.text).copied();
        let (mut replacement, mut expanded) = (Vec::new(), vec![None; arguments.len()]);
        // Where the left operand of the next `##` starts.
        let (mut body, mut left) = (&called.body[..], 0);
        while let Some(&first) = body.split_off_first() {
            let is_pasted = first.text == "##";
            let token =
                if is_pasted { *body.split_off_first().expect("it was checked") } else { first };
            let (start, span) = (replacement.len(), Span { definition: token.span.start, ..call });
            let is_operand = is_pasted || body.first().is_some_and(|next| next.text == "##");
            match position(&token) {
                None if token.text == "#"
                    && let Some(quoted) = body.first().and_then(position) =>
                {
                    body.split_off_first();
                    let tokens =
                        Vec::from_iter(arguments[quoted].iter().filter_map(|it| it.token()));
                    let text = self.macros.arena.alloc_str(&operators::stringified(&tokens));
                    self.charge(text.len(), call)?;
                    replacement.push(Item::Fresh(Token::new(Kind::String, text, span)));
                }
                None => replacement.push(Item::Fresh(Token { span, ..token })),
                Some(position) if is_operand => replacement.extend(&arguments[position]),
                Some(position) => {
                    if expanded[position].is_none() {
                        let unread = arguments[position].iter().rev().copied().collect();
                        let items: &mut Vec<_> = expanded[position].insert(Vec::new());
                        self.expand(unread, depth + 1, &mut |item| items.push(item))?;
                    }
                    replacement.extend(expanded[position].iter().flatten());
                }
            }
            space_like(&mut replacement[start..], token);
            self.charge(position(&token).map_or(0, |_| replacement.len() - start), call)?;
            if !is_pasted {
                left = start;
            } else if left < start {
                self.paste(&mut replacement, start, Token { span, ..token })?;
            }
        }
        self.charge(called.body.len(), call)?;
        Ok(replacement)
    }

    /// Joins the item before `joint` and the one there, which `right` has put in, if it has any.
    fn paste(
        &mut self,
        items: &mut Vec<Item<'a>>,
        joint: usize,
        right: Token<'a>,
    ) -> Result<(), Reported> {
        match [joint - 1, joint].map(|at| items.get(at).and_then(|item| item.token())) {
            // In GNU C, `, ## __VA_ARGS__` drops the comma if no argument follows.
            [Some(Token { text: ",", .. }), second] if right.text == VARIADIC => {
                items.pop_if(|_| second.is_none());
            }
            [Some(first), Some(second)] => {
                self.charge(first.text.len() + second.text.len(), right.span)?;
                let first = Token { span: right.span, ..first };
                let joined = operators::pasted(first, second, self.macros.arena, self.diagnostics)?;
                items.splice(joint - 1..=joint, [Item::Fresh(joined)]);
            }
            _ => {}
        }
        Ok(())
    }

    fn charge(&mut self, tokens: usize, call: Span) -> Result<(), Reported> {
        self.macros.work += tokens;
        if self.macros.work > limits::MACRO_TOKENS {
            let message =
                format!("macros expand to more than the limit of {} tokens", limits::MACRO_TOKENS);
            return self.diagnostics.error(Span { definition: 0, ..call }, message).fail();
        }
        Ok(())
    }
}
