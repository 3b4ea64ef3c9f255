//! From tokens to the syntax tree.

pub(crate) mod ast;
mod characters;
mod checkpoint;
mod habits;
pub(crate) mod keywords;
mod outline;
mod own_names;
mod pasted;
mod repair;
mod type_names;

lalrpop_util::lalrpop_mod!(
    #[allow(clippy::all, unused_imports)]
    grammar,
    "/syntax/grammar.rs"
);

pub(crate) use keywords::classify;
pub(crate) use outline::outline;
pub(crate) use own_names::own_names;
pub(crate) use pasted::adapt_pasted;

use crate::diagnostic::{Diagnostics, Reported};
use crate::lexer::{Kind, Token};
use crate::span::Span;
use ast::{Expression, Item};
use checkpoint::Checkpoint;

/// What the grammar's one start symbol stands for.
pub(crate) enum Parsed<'a> {
    File(Vec<Item<'a>>),
    Condition(Expression<'a>),
}

/// Where the parser gave up.
struct Stop {
    /// The position of the token that does not fit, or the number of tokens if they end too soon.
    position: usize,
    /// The terminals that would have fitted, in quotes.
    expected: Vec<String>,
}

/// Parses a file. If all that is wrong is missing semicolons, they are reported and there is a tree.
pub(crate) fn parse<'a>(
    mut tokens: Vec<Token<'a>>,
    text: &str,
    diagnostics: &mut Diagnostics,
) -> Result<Vec<Item<'a>>, Reported> {
    let (mut checkpoint, mut doubt) = (Checkpoint::default(), None);
    loop {
        let stop = match checkpoint.parse(tokens[checkpoint.position..].iter().copied()) {
            // The tree lacks what lies before the checkpoint.
            Ok(_) if checkpoint.position > 0 && doubt.is_none() => {
                checkpoint = Checkpoint::default();
                continue;
            }
            Ok(Parsed::File(items)) => return doubt.map_or(Ok(items), Err),
            Ok(Parsed::Condition(_)) => Stop { position: 0, expected: Vec::new() },
            Err(stop) => stop,
        };
        checkpoint = Checkpoint::last_in(&tokens[..stop.position]);
        doubt = repair::report_and_repair(&mut tokens, &stop, &checkpoint, text, diagnostics)?
            .or(doubt);
    }
}

/// Parses the condition of an `#if`.
pub(crate) fn parse_expression<'a>(tokens: &[Token<'a>]) -> Option<Expression<'a>> {
    let marker = Token::new(Kind::Symbol, "?", Span::default());
    match run_parser([marker].iter().chain(tokens).copied()) {
        Ok(Parsed::Condition(expression)) => Some(expression),
        _ => None,
    }
}

fn run_parser<'a>(tokens: impl Iterator<Item = Token<'a>>) -> Result<Parsed<'a>, Stop> {
    use lalrpop_util::ParseError::{UnrecognizedEof, UnrecognizedToken};
    let mut read = 0;
    let located = tokens.inspect(|_| read += 1).map(|token| (token.span, token, token.span));
    grammar::StartParser::new().parse(located).map_err(|error| match error {
        UnrecognizedEof { expected, .. } => Stop { position: read, expected },
        UnrecognizedToken { expected, .. } => Stop { position: read - 1, expected },
        _ => Stop { position: read - 1, expected: Vec::new() },
    })
}
