//! A stack that is as deep as the source needs, since the stages recurse over its trees.

use crate::diagnostic::{Diagnostics, Reported};
use crate::lexer::{Kind, Token};
use crate::limits::TREE_HEIGHT;
use crate::span::Span;

/// The costliest level, a `printf` within a `printf`, was measured at 13 KB unoptimized and at
/// 2.8 KB optimized, on x86-64 Linux.
const LEVEL_BYTES: usize = if cfg!(debug_assertions) { 20 << 10 } else { 5 << 10 };
const BASE_BYTES: usize = 256 << 10;

/// Enough for the tallest trees. Brackets beyond those are refused, or cost far less than a level.
const MOST_BYTES: usize = 2 * TREE_HEIGHT as usize * LEVEL_BYTES;

/// The bytes of a new stack, unless the current one will do.
pub(crate) struct Stack(Option<usize>);

impl Stack {
    /// Finds room to walk the trees that these tokens may form.
    pub fn for_tokens(tokens: &[Token], diagnostics: &mut Diagnostics) -> Result<Self, Reported> {
        let bytes = most_levels(tokens).saturating_mul(LEVEL_BYTES).min(MOST_BYTES) + BASE_BYTES;
        if stacker::remaining_stack().is_some_and(|remaining| remaining >= bytes) {
            return Ok(Self(None));
        }
        // `stacker` would panic where the host refuses, and the trees need about as much heap again
        // as the stack has to spare.
        if let Err(cause) = loupec_system::probe_stack(bytes + bytes / 4) {
            let size = bytes.div_ceil(1 << 20);
            let message = format!(
                "the source may nest deeply enough to need {size} MiB of stack, which the host \
                 refuses: {cause}"
            );
            let hint = "raise the limit on memory, or split long expressions and chains of `if`";
            return diagnostics.error(Span::default(), message).hint(hint).fail();
        }
        Ok(Self(Some(bytes)))
    }

    pub fn run<T>(self, work: impl FnOnce() -> T) -> T {
        match self.0 {
            Some(bytes) => stacker::grow(bytes, work),
            None => work(),
        }
    }
}

/// A bound on the height of the trees. The parser cuts off taller ones, except those of declarators.
fn most_levels(tokens: &[Token]) -> usize {
    statement_levels(tokens).min(TREE_HEIGHT as usize) + expression_levels(tokens)
}

/// Each level of a statement has a keyword or a brace of its own.
fn statement_levels(tokens: &[Token]) -> usize {
    let (mut level, mut most, mut parentheses) = (0, 0, 0_usize);
    // The level just inside each open brace.
    let mut blocks = Vec::new();
    for (position, token) in tokens.iter().enumerate() {
        match token.text {
            "if" | "while" | "for" | "do" | "switch" => level += 1,
            "{" => {
                level += 1;
                blocks.push(level);
            }
            "}" => level = blocks.pop().map_or(level, |inside| inside - 1),
            "(" => parentheses += 1,
            ")" => parentheses = parentheses.saturating_sub(1),
            _ => {}
        }
        most = most.max(level);
        let goes_on =
            tokens.get(position + 1).is_some_and(|next| matches!(next.text, "else" | "while"));
        if matches!(token.text, ";" | "}") && parentheses == 0 && !goes_on {
            level = blocks.last().copied().unwrap_or(0);
        }
    }
    most
}

/// Each level of an expression has an operator or a bracket of its own.
fn expression_levels(tokens: &[Token]) -> usize {
    let [mut operators, mut brackets, mut lists] = [0_usize; 3];
    let [mut most_operators, mut most_brackets] = [0; 2];
    let mut previous = "";
    for token in tokens {
        match token.text {
            ";" => operators = 0,
            // The items of an initializer list lie side by side.
            "," if lists > 0 && brackets == 0 => operators = 0,
            "{" => lists += usize::from(lists > 0 || previous == "="),
            "}" => lists = lists.saturating_sub(1),
            "(" | "[" => (brackets, operators) = (brackets + 1, operators + 1),
            ")" | "]" => brackets = brackets.saturating_sub(1),
            text => operators += usize::from(token.kind == Kind::Symbol || text == "sizeof"),
        }
        most_operators = most_operators.max(operators);
        most_brackets = most_brackets.max(brackets);
        previous = token.text;
    }
    most_operators.min(TREE_HEIGHT as usize).max(most_brackets)
}
