//! A way to parse on from the middle of a file, so that each trial of a repair is quick.

use super::{Parsed, Stop, run_parser, type_names};
use crate::lexer::{Kind, Token};

/// The start of a statement, with just enough tokens to bring the parser to its state there:
/// the headings of the blocks that are open, without the statements that are complete.
#[derive(Default)]
pub(super) struct Checkpoint<'a> {
    pub position: usize,
    skeleton: Vec<Token<'a>>,
}

impl<'a> Checkpoint<'a> {
    /// The last one among `accepted`, the tokens that the parser has read without complaint.
    pub fn last_in(accepted: &[Token<'a>]) -> Self {
        let (mut kept, mut position, mut skeleton_length) = (Vec::new(), 0, 0);
        // For each open bracket that is a block, how many tokens were kept up to its `{`.
        let mut open = vec![Some(0)];
        for (index, &[token, next]) in accepted.array_windows().enumerate() {
            kept.push(token);
            match token.text {
                "{" if opens_block(accepted, index) => {
                    open.push(open[open.len() - 1].and(Some(kept.len())))
                }
                "{" | "(" => open.push(None),
                ")" => _ = open.pop(),
                ";" | "}" => {
                    let ends_list = token.text == "}" && open.pop() == Some(None);
                    let goes_on = ends_list || matches!(next.text, "else" | "while");
                    if let Some(&Some(block)) = open.last().filter(|_| !goes_on) {
                        kept.truncate(block);
                        (position, skeleton_length) = (index + 1, block);
                    }
                }
                _ => {}
            }
        }
        kept.truncate(skeleton_length);
        Self { position, skeleton: kept }
    }

    /// Parses `rest` as what follows the checkpoint. A [`Stop`] counts from the start of the file.
    pub fn parse(&self, rest: impl Iterator<Item = Token<'a>>) -> Result<Parsed<'a>, Stop> {
        run_parser(self.skeleton.iter().copied().chain(rest)).map_err(|stop| Stop {
            position: self.position + stop.position.saturating_sub(self.skeleton.len()),
            ..stop
        })
    }
}

/// Whether the `{` at `position` starts statements, and not members or initializers.
fn opens_block(tokens: &[Token<'_>], position: usize) -> bool {
    let mut depth = 0;
    let start_of_last = tokens[..position].iter().rposition(|token| {
        depth += i32::from(token.text == ")") - i32::from(token.text == "(");
        depth <= 0
    });
    match &tokens[..=start_of_last.unwrap_or(0)] {
        // The parentheses of a compound literal follow an operator or a `return`.
        [.., before, Token { text: "(", .. }] => {
            before.kind == Kind::Name || matches!(before.text, "if" | "while" | "for" | "switch")
        }
        [.., Token { text: "=", .. }] => false,
        _ => !type_names::opens_body(tokens, position),
    }
}
