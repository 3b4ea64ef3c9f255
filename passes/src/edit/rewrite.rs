//! Rewriting a function an instruction at a time.

use loupec_ir::{Builder, Function, Replacements, Value};

/// What becomes of one instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Outcome {
    /// It stays.
    Keep,
    /// It goes, and nothing uses its result.
    Delete,
    /// It goes, and this value is used in its place.
    Replace(Value),
}

impl From<Option<Value>> for Outcome {
    fn from(replacement: Option<Value>) -> Self {
        replacement.map_or(Self::Keep, Self::Replace)
    }
}

/// Shows `visit` each instruction, after its operands, with a builder that inserts ahead of it.
/// Says whether any instruction went.
pub fn rewrite(function: &mut Function, visit: impl FnMut(&mut Builder, Value) -> Outcome) -> bool {
    sweep(function, false, visit)
}

/// Like [`rewrite`], but `visit` is also shown what it builds, so its rules must not go in circles.
pub fn rewrite_repeatedly(
    function: &mut Function,
    visit: impl FnMut(&mut Builder, Value) -> Outcome,
) -> bool {
    sweep(function, true, visit)
}

fn sweep(
    function: &mut Function,
    revisits: bool,
    mut visit: impl FnMut(&mut Builder, Value) -> Outcome,
) -> bool {
    let mut replacements = Replacements::default();
    let mut changed = false;
    let mut pending = Vec::new();
    for block in function.layout.clone() {
        pending.extend(function[block].instructions.drain(..).rev());
        let mut builder = Builder::new(function, block);
        while let Some(value) = pending.pop() {
            replacements.apply_to_instruction(builder.function, value);
            builder.location = builder.function[value].location;
            let start = builder.function[block].instructions.len();
            match visit(&mut builder, value) {
                Outcome::Keep => {
                    builder.keep(value);
                    continue;
                }
                Outcome::Delete => {}
                Outcome::Replace(new) => {
                    builder.function.inherit_name(new, value);
                    replacements.insert(value, new);
                }
            }
            changed = true;
            if revisits {
                pending.extend(builder.function[block].instructions.drain(start..).rev());
            }
        }
        // Definitions come before their uses in the layout, so no later replacement matters here.
        function[block].terminator.map_uses(|value| replacements.resolve(value));
    }
    changed
}
