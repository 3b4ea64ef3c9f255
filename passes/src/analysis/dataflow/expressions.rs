//! Available and anticipated expressions.

use cranelift_entity::SecondaryMap;
use loupec_ir::{Block, Function, Opcode, Type, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::variables::accessed_variable;
use super::{BitSet, Direction, Meet, Problem, Translations};
use crate::analysis::Aliases;

/// An operand of an expression.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Operand {
    Value(Value),
    /// Whatever the variable at this address holds.
    Variable(Value),
    Expression(usize),
}

/// Some expressions of a function, and what each block does to them.
///
/// An expression is killed where one of its operands gets a new value: where an SSA value is
/// defined, or where a variable in memory may be written.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Expressions {
    /// The first instruction that computes each.
    pub examples: Vec<Value>,
    /// The expression that an instruction computes, if it is one of them.
    pub numbers: SecondaryMap<Value, Option<usize>>,
    /// Those that a block computes before it kills them.
    pub upward: SecondaryMap<Block, BitSet>,
    /// Those that a block computes, and does not kill afterwards.
    pub downward: SecondaryMap<Block, BitSet>,
    /// Those that a block kills.
    pub killed: SecondaryMap<Block, BitSet>,
    pub(crate) translations: Translations,
}

/// Which instructions compute which expressions, and which kill them.
pub(super) struct ExpressionNumbers<'a> {
    aliases: Option<Aliases<'a>>,
    examples: Vec<Value>,
    numbers: SecondaryMap<Value, Option<usize>>,
    dependents: Dependents,
}

/// For each SSA value, and for a load of each variable, the expressions that depend on it.
#[derive(Default)]
struct Dependents {
    of_values: SecondaryMap<Value, Vec<usize>>,
    of_variables: FxHashMap<Value, (Value, Vec<usize>)>,
}

impl Expressions {
    /// The pure instructions that `is_wanted` accepts. Given `aliases`, they are read as the source
    /// reads: a fresh load of a variable stands for the variable, so each `a + b` is one expression.
    pub fn new(
        function: &Function,
        aliases: Option<Aliases>,
        is_wanted: impl Fn(Value) -> bool,
    ) -> Self {
        ExpressionNumbers::new(function, aliases, is_wanted).in_blocks_of(function)
    }

    /// Sums up each block, given what each of its parameters and instructions kills.
    pub(crate) fn in_blocks_of<Killed: Iterator<Item = usize>>(
        function: &Function,
        examples: Vec<Value>,
        numbers: SecondaryMap<Value, Option<usize>>,
        killed_by: impl Fn(Value) -> Killed,
    ) -> Self {
        let killed = SecondaryMap::with_default(BitSet::with_capacity(examples.len()));
        let (upward, downward, translations) = (killed.clone(), killed.clone(), Default::default());
        let mut this = Self { examples, numbers, upward, downward, killed, translations };
        for &block in &function.layout {
            for &value in function[block].parameters.iter().chain(&function[block].instructions) {
                if let Some(number) = this.numbers[value] {
                    let is_exposed = this.upward[block][number] || !this.killed[block][number];
                    this.upward[block].set(number, is_exposed);
                    this.downward[block].insert(number);
                }
                for number in killed_by(value) {
                    this.killed[block].insert(number);
                    this.downward[block].remove(number);
                }
            }
        }
        this
    }

    /// The problem of which expressions every path to a point has computed, and not killed since.
    pub fn available(&self) -> Problem {
        self.problem(Direction::Forward, &self.downward)
    }

    /// The problem of which expressions every path from a point computes before it kills them.
    pub fn anticipated(&self) -> Problem {
        self.problem(Direction::Backward, &self.upward)
    }

    fn problem(&self, direction: Direction, generated: &SecondaryMap<Block, BitSet>) -> Problem {
        let empty = Problem::new(direction, Meet::Intersection, self.examples.len());
        let (killed, translations) = (self.killed.clone(), self.translations.clone());
        Problem { generated: generated.clone(), killed, translations, ..empty }
    }
}

impl<'a> ExpressionNumbers<'a> {
    pub fn new(
        function: &Function,
        aliases: Option<Aliases<'a>>,
        is_wanted: impl Fn(Value) -> bool,
    ) -> Self {
        let (examples, numbers, dependents) = number(function, aliases, is_wanted);
        Self { aliases, examples, numbers, dependents }
    }

    pub fn count(&self) -> usize {
        self.examples.len()
    }

    /// The expression that `value` computes.
    pub fn of(&self, value: Value) -> Option<usize> {
        self.numbers[value]
    }

    /// The expressions whose operands `value` defines, or may write.
    pub fn killed_by(&self, value: Value) -> impl Iterator<Item = usize> {
        let writer = self.aliases.filter(|aliases| aliases.is_writer(value));
        let written = writer.into_iter().flat_map(move |aliases| {
            let variables = self.dependents.of_variables.values();
            variables.filter(move |&&(load, _)| aliases.may_write(value, load))
        });
        written.flat_map(|(_, numbers)| numbers).chain(&self.dependents.of_values[value]).copied()
    }

    /// The expressions that only one instruction computes, from something with no name: an array's
    /// element, say, or the result of a call.
    pub fn computed_once_from_temporaries(&self, function: &Function) -> BitSet {
        let mut found = BitSet::with_capacity(self.count());
        for value in function.instructions().filter(|&it| function[it].name().stem.is_none()) {
            found.extend(self.dependents.of_values[value].iter().copied());
        }
        for (value, number) in self.numbers.iter() {
            number
                .iter()
                .filter(|&&it| self.examples[it] != value)
                .for_each(|&it| found.remove(it));
        }
        found
    }

    /// Forgets the expressions that `keep` rejects, given an instruction that computes each.
    pub fn retain(&mut self, keep: impl Fn(Value, usize) -> bool) {
        let is_kept = |number: &usize| keep(self.examples[*number], *number);
        self.numbers.values_mut().for_each(|number| *number = number.filter(is_kept));
        let of_variables = self.dependents.of_variables.values_mut().map(|(_, numbers)| numbers);
        (self.dependents.of_values.values_mut().chain(of_variables))
            .for_each(|numbers| numbers.retain(is_kept));
    }

    /// What the blocks of `function` do to the expressions. Its instructions may have changed blocks.
    pub fn in_blocks_of(&self, function: &Function) -> Expressions {
        let (examples, numbers) = (self.examples.clone(), self.numbers.clone());
        Expressions::in_blocks_of(function, examples, numbers, |value| self.killed_by(value))
    }
}

fn number(
    function: &Function,
    aliases: Option<Aliases>,
    is_wanted: impl Fn(Value) -> bool,
) -> (Vec<Value>, SecondaryMap<Value, Option<usize>>, Dependents) {
    let (mut examples, mut numbers, mut dependents) =
        (Vec::new(), SecondaryMap::new(), Dependents::default());
    let mut table = FxHashMap::<(Opcode, Type, SmallVec<[Operand; 3]>), usize>::default();
    // The values and loads at the leaves of each expression.
    let mut leaves = Vec::<Vec<(Operand, Value)>>::new();
    for &block in &function.layout {
        // The values that still equal the variable or expression that they were computed from.
        let mut fresh = FxHashMap::<Value, Operand>::default();
        for &value in &function[block].instructions {
            let Some((opcode, operands)) = function.operation(value) else { continue };
            if let Some(aliases) = aliases.filter(|aliases| aliases.is_writer(value)) {
                let is_spoilt = |&(term, load): &(Operand, Value)| {
                    matches!(term, Operand::Variable(_)) && aliases.may_write(value, load)
                };
                fresh.retain(|&held, &mut term| match term {
                    Operand::Expression(number) => !leaves[number].iter().any(is_spoilt),
                    _ => !is_spoilt(&(term, held)),
                });
            } else if let Some(base) = aliases.and(accessed_variable(function, value)) {
                fresh.insert(value, Operand::Variable(base));
            } else if opcode.is_pure() && is_wanted(value) {
                let term = |operand: &Value| {
                    fresh.get(operand).copied().unwrap_or(Operand::Value(*operand))
                };
                let mut terms: SmallVec<_> = operands.iter().map(term).collect();
                if opcode.is_commutative() {
                    terms.sort_unstable();
                }
                let number = *table
                    .entry((opcode, function.type_of(value), terms))
                    .or_insert(examples.len());
                if number == examples.len() {
                    let leaves_of = |operand: &Value| match term(operand) {
                        Operand::Expression(inner) => leaves[inner].clone(),
                        leaf => vec![(leaf, *operand)],
                    };
                    let mut terms: Vec<_> = operands.iter().flat_map(leaves_of).collect();
                    terms.sort_unstable();
                    terms.dedup_by_key(|(term, _)| *term);
                    examples.push(value);
                    leaves.push(terms);
                }
                numbers[value] = Some(number);
                fresh.extend(aliases.map(|_| (value, Operand::Expression(number))));
            }
        }
    }
    for (number, terms) in leaves.iter().enumerate() {
        for &(term, value) in terms {
            match term {
                Operand::Variable(base) => dependents
                    .of_variables
                    .entry(base)
                    .or_insert((value, Vec::new()))
                    .1
                    .push(number),
                _ => dependents.of_values[value].push(number),
            }
        }
    }
    (examples, numbers, dependents)
}
