//! Range analysis: which values each integer can have at each point.
//!
//! Without loops, one walk down the dominator tree finds them. A loop's parameters are settled by
//! guessing and checking, which is a proof by induction:
//!
//! 1. A first walk assumes nothing of them. The intervals that come back to them are true, and
//!    serve as ceilings: `for (i = 0; i < n; i++)` never sends back the most negative integer.
//! 2. The next guesses that none moves past the value that it starts with, and checks that on the
//!    back edges. A guess that fails is weakened (the textbook's widening), and the walk repeated.

mod interval;
mod knowledge;

use cranelift_entity::{EntitySet, SecondaryMap};
use loupec_ir::{Block, ControlFlowGraph, DominatorTree, Edge, Function, Terminator, Value};

pub use self::interval::ValueRange;
pub use self::knowledge::Knowledge;
use self::knowledge::is_tracked;
use super::{incoming_arguments, loop_headers, split_offset};

/// After this many walks, only the guesses about plain counters are kept; after twice as many, none.
const PATIENCE: usize = 4;

/// How far one end of a loop parameter's interval moves from where it starts.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Drift {
    Nowhere,
    /// As in `n /= 10` or `x = (x + 1) % n`.
    ToZero,
    #[default]
    ToCeiling,
}

/// What is assumed of a loop's parameter. The default assumes nothing.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Guess {
    /// An interval that is known to hold.
    ceiling: ValueRange,
    down: Drift,
    up: Drift,
    /// The value that it starts with, if it never falls below that.
    at_least: Option<Value>,
    /// The value that it starts with, if it never rises above that.
    at_most: Option<Value>,
}

impl Guess {
    fn interval(self, start: ValueRange) -> ValueRange {
        let end = |drift, start: i64, toward_zero, ceiling| match drift {
            Drift::Nowhere => start,
            Drift::ToZero => toward_zero,
            Drift::ToCeiling => ceiling,
        };
        let low = end(self.down, start.low, start.low.min(0), self.ceiling.low);
        let high = end(self.up, start.high, start.high.max(0), self.ceiling.high);
        ValueRange::new(low.min(start.low), high.max(start.high)).intersection(self.ceiling)
    }
}

/// The ranges in one function.
pub struct Ranges<'a> {
    function: &'a Function,
    graph: ControlFlowGraph,
    tree: DominatorTree,
    is_header: SecondaryMap<Block, bool>,
    guesses: SecondaryMap<Value, Guess>,
}

/// What one walk found out about the parameters.
#[derive(Default)]
struct Findings {
    visited: EntitySet<Block>,
    /// The hull of what each has received.
    received: SecondaryMap<Value, Option<ValueRange>>,
    assumed: SecondaryMap<Value, ValueRange>,
    /// The guesses that failed, weakened.
    weakened: SecondaryMap<Value, Option<Guess>>,
}

impl<'a> Ranges<'a> {
    /// Analyses a normalized function.
    pub fn new(function: &'a Function) -> Self {
        let graph = ControlFlowGraph::new(function);
        let (tree, is_header) = (DominatorTree::new(function, &graph), loop_headers(function));
        let headers = function.layout.iter().filter(|&&block| is_header[block]);
        let parameters = headers.flat_map(|&block| &function[block].parameters).copied();
        let parameters: Vec<_> =
            parameters.filter(|&parameter| is_tracked(function.type_of(parameter))).collect();
        let mut ranges = Self { function, graph, tree, is_header, guesses: SecondaryMap::new() };
        if !parameters.is_empty() {
            ranges.settle(&parameters);
        }
        ranges
    }

    /// Shows `visit` each parameter, and each instruction just before it runs, with what is known
    /// there. The range of the value itself is that of its result.
    pub fn visit(&self, mut visit: impl FnMut(&Knowledge, Block, Value)) {
        self.walk(&mut visit);
    }

    fn settle(&mut self, parameters: &[Value]) {
        let function = self.function;
        parameters.iter().for_each(|&value| {
            self.guesses[value].ceiling = ValueRange::of_type(function[value].ty.scalar)
        });
        let first = self.walk(&mut |_, _, _| {});
        let incoming = incoming_arguments(function);
        let step = |parameter: Value| match incoming[parameter][..] {
            [start, next] => Some((start, split_offset(function, next)))
                .filter(|(_, (root, _))| *root == Some(parameter)),
            _ => None,
        };
        for &parameter in parameters {
            let (start, step) =
                step(parameter).map_or((None, 0), |(start, (_, step))| (Some(start), step));
            let start = start.filter(|&start| function.as_constant(start).is_none());
            let drift = |moves| if moves { Drift::ToCeiling } else { Drift::Nowhere };
            self.guesses[parameter] = Guess {
                ceiling: first.received[parameter].unwrap_or(self.guesses[parameter].ceiling),
                down: drift(step < 0),
                up: drift(step > 0),
                at_least: start.filter(|_| step > 0),
                at_most: start.filter(|_| step < 0),
            };
        }
        for round in 1.. {
            let findings = self.walk(&mut |_, _, _| {});
            let is_proved =
                parameters.iter().all(|&parameter| findings.weakened[parameter].is_none());
            for &parameter in parameters {
                let guess = &mut self.guesses[parameter];
                if is_proved {
                    let ceiling = guess
                        .ceiling
                        .intersection(findings.received[parameter].unwrap_or_default());
                    *guess =
                        Guess { ceiling, down: Drift::ToCeiling, up: Drift::ToCeiling, ..*guess };
                } else if round >= 2 * PATIENCE || round >= PATIENCE && step(parameter).is_none() {
                    *guess = Guess { ceiling: guess.ceiling, ..Guess::default() };
                } else {
                    *guess = findings.weakened[parameter].unwrap_or(*guess);
                }
            }
            if is_proved || round >= 2 * PATIENCE {
                return;
            }
        }
    }

    /// The preorder has each block after all that lead to it, back edges aside.
    fn walk(&self, visit: &mut dyn FnMut(&Knowledge, Block, Value)) -> Findings {
        let function = self.function;
        let mut known = Knowledge::new(function, &self.tree);
        let mut findings = Findings::default();
        for &block in self.tree.preorder() {
            known.enter(block);
            findings.visited.insert(block);
            if let &[from] = self.graph.predecessors(block)
                && let Terminator::Branch { condition, edges, .. } = &function[from].terminator
                && edges[0].target != edges[1].target
            {
                known.assume(*condition, edges[0].target == block);
            }
            for &parameter in &function[block].parameters {
                if is_tracked(function.type_of(parameter)) {
                    self.receive(&mut known, block, parameter, &mut findings);
                }
                visit(&known, block, parameter);
            }
            for &value in &function[block].instructions {
                // A check must not be seen to prove itself.
                let has_result = is_tracked(function.type_of(value));
                if has_result {
                    known.execute(value);
                }
                visit(&known, block, value);
                if !has_result {
                    known.execute(value);
                }
            }
            let terminator = &function[block].terminator;
            for (position, edge) in terminator.edges().iter().enumerate() {
                let mut send = |known: &Knowledge| self.send(known, edge, &mut findings);
                match terminator.operand().filter(|_| !edge.arguments.is_empty()) {
                    Some(condition) => known.supposing(condition, position == 0, send),
                    None => send(&known),
                }
            }
        }
        findings
    }

    fn receive(
        &self,
        known: &mut Knowledge,
        block: Block,
        parameter: Value,
        findings: &mut Findings,
    ) {
        let whole = ValueRange::of_type(self.function.type_of(parameter).scalar);
        let (start, guess) =
            (findings.received[parameter].unwrap_or(whole), self.guesses[parameter]);
        findings.assumed[parameter] =
            if self.is_header[block] { guess.interval(start) } else { start };
        known.define(parameter, findings.assumed[parameter]);
        guess.at_least.into_iter().for_each(|start| known.assume_at_most(start, parameter, 0));
        guess.at_most.into_iter().for_each(|start| known.assume_at_most(parameter, start, 0));
    }

    fn send(&self, known: &Knowledge, edge: &Edge, findings: &mut Findings) {
        // Asking for dominance would miss the edges that make a graph irreducible.
        let is_back_edge = findings.visited.contains(edge.target);
        for (&parameter, &argument) in
            self.function[edge.target].parameters.iter().zip(&edge.arguments)
        {
            if !is_tracked(self.function.type_of(parameter)) {
                continue;
            }
            let guess = self.guesses[parameter];
            let sent = guess.ceiling.intersection(known.range(argument));
            findings.received[parameter] =
                Some(findings.received[parameter].map_or(sent, |earlier| earlier.hull(sent)));
            if !is_back_edge {
                continue;
            }
            let (assumed, mut weaker) =
                (findings.assumed[parameter], findings.weakened[parameter].unwrap_or(guess));
            let widen = |drift, stops_at_zero| match drift {
                Drift::Nowhere | Drift::ToZero if stops_at_zero => Drift::ToZero,
                _ => Drift::ToCeiling,
            };
            let mut has_failed = !assumed.includes(sent);
            if sent.low < assumed.low {
                weaker.down = widen(weaker.down, sent.low >= 0);
            }
            if sent.high > assumed.high {
                weaker.up = widen(weaker.up, sent.high <= 0);
            }
            weaker.at_least = weaker.at_least.filter(|&start| known.proves(start, argument, 0));
            weaker.at_most = weaker.at_most.filter(|&start| known.proves(argument, start, 0));
            has_failed |= weaker != guess;
            if has_failed {
                findings.weakened[parameter] = Some(weaker);
            }
        }
    }
}
