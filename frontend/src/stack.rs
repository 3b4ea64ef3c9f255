//! A stack that is as deep as the source needs, since the stages recurse over its trees.

use memmap2::MmapMut;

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
        if let Err(cause) = MmapMut::map_anon(bytes + bytes / 4) {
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

/// A bound on the height of the trees. Each level of an expression has an operator or a bracket of
/// its own, and each level of a statement has a keyword or a brace.
fn most_levels(tokens: &[Token]) -> usize {
    let [mut statements, mut operators, mut brackets, mut braces, mut lists] = [0usize; 5];
    let [mut most_operators, mut most_brackets, mut most_braces] = [0; 3];
    let mut previous = "";
    for token in tokens {
        match token.text {
            "if" | "while" | "for" | "do" => statements += 1,
            ";" => operators = 0,
            // The items of an initializer list lie side by side.
            "," if lists > 0 && brackets == 0 => operators = 0,
            "{" => {
                (braces, lists) = (braces + 1, lists + usize::from(lists > 0 || previous == "="))
            }
            "}" => (braces, lists) = (braces.saturating_sub(1), lists.saturating_sub(1)),
            "(" | "[" => (brackets, operators) = (brackets + 1, operators + 1),
            ")" | "]" => brackets = brackets.saturating_sub(1),
            text => operators += usize::from(token.kind == Kind::Symbol || text == "sizeof"),
        }
        most_operators = most_operators.max(operators);
        most_brackets = most_brackets.max(brackets);
        most_braces = most_braces.max(braces);
        previous = token.text;
    }
    // The parser cuts off taller trees, except those of declarators.
    let height = TREE_HEIGHT as usize;
    statements.min(height) + most_braces + most_operators.min(height).max(most_brackets)
}
