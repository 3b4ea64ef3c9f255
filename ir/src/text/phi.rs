//! From φ-functions to block parameters.
//!
//! They say the same from the two ends of an edge. `%x = phi i32 [0, a], [%y, b]` gives its block
//! the parameter `%x`, the edge from `a` the argument `0`, and the edge from `b` the argument `%y`.

use rustc_hash::FxHashMap;

use super::ParseError;
use super::lexer::Token;
use super::syntax::{Block, Phi};

/// The edges into one block: for each block that has some, its position and its label.
type Predecessors<'a> = Vec<(usize, &'a str)>;

/// Turns the φ-functions of one function's blocks into parameters and arguments.
pub(super) fn eliminate(blocks: &mut [Block<'_>]) -> Result<(), ParseError> {
    if let Some(phi) = blocks[0].phis.first() {
        return Err(phi.result.error("the first block cannot have a `phi`: no edge leads to it"));
    }
    let mut predecessors = FxHashMap::<&str, Predecessors>::default();
    for (position, block) in blocks.iter_mut().enumerate() {
        for edge in block.terminator.edges_mut() {
            predecessors.entry(edge.label.text).or_default().push((position, block.label.text));
        }
    }
    for position in 0..blocks.len() {
        let label = blocks[position].label.text;
        let mut predecessors = predecessors.remove(label).unwrap_or_default();
        predecessors.dedup();
        for phi in std::mem::take(&mut blocks[position].phis) {
            blocks[position].parameters.push((phi.result, phi.ty));
            pass_arguments(blocks, &phi, label, &predecessors)?;
        }
    }
    Ok(())
}

/// Adds an argument for `phi` to each edge into its block, which is called `label`.
fn pass_arguments<'a>(
    blocks: &mut [Block<'a>],
    phi: &Phi<'a>,
    label: &str,
    predecessors: &Predecessors<'a>,
) -> Result<(), ParseError> {
    let mut sources: FxHashMap<&str, Vec<(Token, Token)>> =
        predecessors.iter().map(|&(_, from)| (from, Vec::new())).collect();
    for &(value, from) in &phi.sources {
        let stranger = || from.error(format!("no edge leads from `{}` to `{label}`", from.text));
        sources.get_mut(from.text).ok_or_else(stranger)?.push((value, from));
    }
    for &(position, from) in predecessors {
        let edges = blocks[position].terminator.edges_mut().iter_mut();
        let edges: Vec<_> = edges.filter(|edge| edge.label.text == label).collect();
        let given = &sources[from];
        if given.is_empty() {
            return Err(phi.result.error(format!("this `phi` has no value for `{from}`")));
        } else if let Some((_, extra)) = given.get(edges.len()) {
            return Err(extra.error(format!("this `phi` has a value for `{from}` already")));
        }
        // Both edges of a branch may lead here. They take a value each, or share one.
        for (edge, &(value, _)) in edges.into_iter().zip(given.iter().cycle()) {
            edge.arguments.push(value);
        }
    }
    Ok(())
}
