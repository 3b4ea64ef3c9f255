//! The iterations in which each block runs.
//!
//! A loop contributes its bounds. A branch contributes a constraint if its condition is affine, as
//! `i < j` is; any other condition stays, to be tested by the statements under it.

use loupec_ir::Opcode::*;
use loupec_ir::{Block, Terminator, Value};
use rustc_hash::FxHashMap;

use super::Obstacle;
use super::forms::{Constraints, Forms};
use super::region::{EdgeId, Region};
use crate::loops::guard::Guard;
use crate::loops::math::{Affine, Formula, Polynomial, Symbol, System};
use crate::loops::model::SourceLoop;

/// The most ways to reach a block that are told apart.
const MOST_PATHS: usize = 12;

/// The outcomes of some branches, in the order that they are taken.
pub(super) type Path = Vec<(Value, bool)>;

/// When a block, or an edge, is reached.
#[derive(Clone, Debug)]
pub(super) struct Scope {
    /// The block, or the one that the edge leaves.
    pub(super) block: Block,
    pub(super) loops: Vec<usize>,
    pub(super) constraints: Vec<Affine>,
    /// The ways to get here from the top of the innermost loop.
    pub(super) paths: Vec<Path>,
    /// The same, less the outcomes that are among the constraints.
    pub(super) other_tests: Vec<Path>,
}

impl Scope {
    pub(super) fn outside(block: Block) -> Self {
        let (paths, other_tests) = (vec![Path::new()], vec![Path::new()]);
        Self { block, loops: Vec::new(), constraints: Vec::new(), paths, other_tests }
    }

    pub(super) fn domain(&self) -> System {
        System::new(self.constraints.iter().cloned())
    }

    /// Whether it is reached in every iteration that meets its constraints.
    pub(super) fn is_affine(&self) -> bool {
        self.other_tests.iter().any(Vec::is_empty)
    }

    /// Whether `other` has all of this scope's constraints.
    pub(super) fn covers(&self, other: &Self) -> bool {
        self.constraints.iter().all(|constraint| other.constraints.contains(constraint))
    }

    /// Whether no iteration reaches both.
    pub(super) fn excludes(&self, other: &Self) -> bool {
        let clash = |own: &Path, others: &Path| {
            own.iter().any(|&(test, way)| others.contains(&(test, !way)))
        };
        self.paths.iter().all(|own| other.paths.iter().all(|others| clash(own, others)))
    }
}

#[derive(Default)]
pub(super) struct Scopes {
    pub(super) loops: Vec<SourceLoop>,
    /// For each loop, the first iteration that does not run.
    pub(super) ends: Vec<Formula>,
    /// A header has the scope of its loop's body.
    pub(super) of_block: FxHashMap<Block, Scope>,
    pub(super) of_edge: FxHashMap<EdgeId, Scope>,
}

impl Scopes {
    pub(super) fn new(forms: &mut Forms, guard: &mut Guard) -> Result<Self, Obstacle> {
        let outside = Scope::outside(forms.region.loops[0].preheader);
        let mut finder = Finder {
            region: forms.region,
            forms,
            guard,
            scopes: Self::default(),
            affine: FxHashMap::default(),
        };
        finder.add_loop(0, &outside)?;
        Ok(finder.scopes)
    }
}

struct Finder<'a, 'b> {
    region: &'a Region<'a>,
    forms: &'b mut Forms<'a>,
    guard: &'b mut Guard,
    scopes: Scopes,
    /// The outcomes of branches that have become constraints.
    affine: FxHashMap<(Block, Value, bool), Vec<Affine>>,
}

impl Finder<'_, '_> {
    fn add_loop(&mut self, index: usize, outside: &Scope) -> Result<(), Obstacle> {
        let (region, shape) = (self.region, &self.region.loops[index]);
        if !outside.is_affine() {
            let location = region.function[shape.header].location;
            return Obstacle::at(location, "whether an inner loop runs depends on data");
        }
        let inside = self.bound_loop(index, outside)?;
        let onward = usize::from(!shape.test.1);
        self.scopes.of_edge.insert((shape.header, onward), inside.clone());
        self.scopes
            .of_edge
            .insert((shape.header, 1 - onward), Scope { block: shape.header, ..outside.clone() });
        self.scopes.of_block.insert(shape.header, inside.clone());
        for &block in &shape.body {
            match region.headed_by(block) {
                Some(inner) => {
                    let entry = self.scopes.of_block[&region.loops[inner].preheader].clone();
                    self.add_loop(inner, &entry)?;
                }
                None => self.add_block(block, &inside)?,
            }
        }
        Ok(())
    }

    /// Finds the loop's counters, and returns the scope of its body.
    fn bound_loop(&mut self, index: usize, outside: &Scope) -> Result<Scope, Obstacle> {
        let (region, shape) = (self.region, &self.region.loops[index]);
        let (function, header) = (region.function, shape.header);
        let location = function[header].location;
        let stepped = |&parameter: &Value| Some((parameter, self.step(index, parameter)?));
        let counters: Vec<_> = function[header].parameters.iter().filter_map(stepped).collect();
        let Some(&(counter, step)) = counters.iter().find(|it| self.feeds(it.0, shape.test.0, 8))
        else {
            return Obstacle::at(
                location,
                "a loop does not test a counter that moves by a constant step",
            );
        };
        let name = region.name(counter, "counter");
        let Some((offset, firsts)) = self.start(index, counter, step, outside) else {
            return Obstacle::at(
                location,
                format!("`{name}` does not start at an affine function of the outer counters"),
            );
        };
        let iteration = Affine::from(Symbol::Iteration(index));
        self.forms.counters.insert(counter, (iteration.clone() * step + offset.clone()).into());
        if let [first] = &firsts[..] {
            for &(other, step) in counters.iter().filter(|other| other.0 != counter) {
                self.add_follower(
                    index,
                    other,
                    (iteration.clone() - first.clone()) * step,
                    outside,
                );
            }
        }

        let mut inside =
            Scope { loops: [&outside.loops[..], &[index]].concat(), ..Scope::outside(header) };
        inside.constraints = outside.constraints.clone();
        inside.constraints.extend(firsts.iter().map(|first| iteration.clone() - first.clone()));
        let Some(test) = self.test(index, &firsts, &inside.loops) else {
            return Obstacle::at(
                location,
                format!(
                    "the bound of `{name}` is not an affine function of the outer counters and of \
                     values that stay the same"
                ),
            );
        };
        inside.constraints.extend(test.all.iter().cloned());

        // The test runs once on entry, and again after each iteration.
        let symbol = Symbol::Iteration(index);
        let needs_at = |when: &Affine| {
            test.needs.iter().map(|need| need.with(symbol, when)).collect::<Vec<_>>()
        };
        let on_entry: Vec<_> = firsts.iter().flat_map(needs_at).collect();
        if !self.guard.demand(function, &on_entry, &outside.domain())
            || !self.guard.demand(function, &needs_at(&(iteration + 1)), &inside.domain())
        {
            return Obstacle::at(
                location,
                format!("`{name}` may wrap around before its loop ends"),
            );
        }
        inside
            .constraints
            .iter()
            .for_each(|constraint| self.guard.demand_modest(function, constraint));
        let last =
            Formula::least(test.all.iter().map(|constraint| Formula::bound_on(symbol, constraint)));
        self.scopes
            .ends
            .push(Formula::greatest(firsts.into_iter().map(Formula::from).chain([last.plus(1)])));
        self.scopes.loops.push(SourceLoop { name, header, location, step, offset });
        Ok(inside)
    }

    /// What a parameter of the loop's header grows by, if that is the same constant on every path.
    fn step(&self, index: usize, parameter: Value) -> Option<i64> {
        let edges = &self.region.loops[index].back_edges;
        let is_integer = self.region.function.type_of(parameter).scalar.is_integer();
        let step = self.agreed_gain(parameter, edges, parameter, &mut 64)?;
        (is_integer && step != 0 && step.abs() < 1 << 20).then_some(step)
    }

    fn agreed_gain(
        &self,
        counter: Value,
        edges: &[EdgeId],
        parameter: Value,
        fuel: &mut u32,
    ) -> Option<i64> {
        let mut gains = edges
            .iter()
            .map(|&edge| self.gain(counter, self.region.argument(edge, parameter), fuel));
        let first = gains.next()??;
        gains.all(|other| other == Some(first)).then_some(first)
    }

    /// `value - counter`, modulo 2 to the counter's width, if that is a constant.
    fn gain(&self, counter: Value, value: Value, fuel: &mut u32) -> Option<i64> {
        let function = self.region.function;
        let bits = |value: Value| function.type_of(value).scalar.bits();
        *fuel = fuel.checked_sub(1).filter(|_| bits(value) >= bits(counter))?;
        let small =
            |value: Value| function.as_integer(value).filter(|it| it.unsigned_abs() < 1 << 20);
        match function.operation(value) {
            _ if value == counter => Some(0),
            Some((Add, &[left, right])) if small(left).is_some() => {
                Some(self.gain(counter, right, fuel)? + small(left)?)
            }
            Some((Add, &[left, right])) => Some(small(right)? + self.gain(counter, left, fuel)?),
            Some((Subtract, &[left, right])) => {
                Some(-small(right)? + self.gain(counter, left, fuel)?)
            }
            Some((SignExtend | ZeroExtend | Truncate, &[operand])) => {
                self.gain(counter, operand, fuel)
            }
            Some(_) => None,
            None => {
                let merge = self
                    .region
                    .block_of(value)
                    .filter(|&it| self.region.headed_by(it).is_none())?;
                self.agreed_gain(counter, &self.region.edges_into(merge), value, fuel)
            }
        }
    }

    fn feeds(&self, source: Value, value: Value, depth: u32) -> bool {
        let mut operands = self.region.function.operands(value).iter();
        value == source
            || depth > 0 && operands.any(|&operand| self.feeds(source, operand, depth - 1))
    }

    /// The counter's offset, and forms of which the greatest is its first iteration.
    fn start(
        &mut self,
        index: usize,
        counter: Value,
        step: i64,
        outside: &Scope,
    ) -> Option<(Affine, Vec<Affine>)> {
        let initial = self.region.argument((self.region.loops[index].preheader, 0), counter);
        let alternatives = match step {
            1 => self.forms.alternatives(initial, SignedMaximum),
            -1 => self.forms.alternatives(initial, SignedMinimum),
            _ => vec![initial],
        };
        let (mut offset, mut firsts) = (Affine::default(), Vec::new());
        for &value in &alternatives {
            let form = if value == initial {
                self.forms.of(value)
            } else {
                self.forms.exactly(value, true)
            };
            let form = form.filter(|form| form.lies_in(&outside.loops))?;
            let (quotient, rest) = form.polynomial.as_affine()?.split_multiples(step);
            self.guard.demand(self.region.function, &form.needs, &outside.domain()).then_some(())?;
            let whole = rest.constant.div_euclid(step);
            firsts.push(quotient + whole);
            offset = rest - whole * step;
        }
        Some((offset, firsts))
    }

    /// Notes a second counter of the loop, which has moved by `travelled` since the loop began.
    fn add_follower(
        &mut self,
        index: usize,
        counter: Value,
        travelled: Affine,
        outside: &Scope,
    ) -> Option<()> {
        let initial = self.region.argument((self.region.loops[index].preheader, 0), counter);
        let form = self.forms.of(initial).filter(|form| form.lies_in(&outside.loops))?;
        let polynomial = form.polynomial.plus_multiple(1, &travelled.into())?;
        self.guard.demand(self.region.function, &form.needs, &outside.domain()).then_some(())?;
        self.forms.counters.insert(counter, polynomial);
        Some(())
    }

    /// The loop's test, as upper bounds on its iteration.
    fn test(&mut self, index: usize, firsts: &[Affine], loops: &[usize]) -> Option<Constraints> {
        let (condition, outcome) = self.region.loops[index].test;
        let symbol = Symbol::Iteration(index);
        let test = match (self.forms.comparison(condition, outcome), firsts) {
            // `i != n` means `i < n`, if `i` goes up by ones and does not start past `n`.
            (Some((NotEqual, left, right)), [first]) => {
                let mut form =
                    self.forms.difference(left, right, true).filter(|it| it.lies_in(loops))?;
                let difference =
                    form.polynomial.as_affine().filter(|it| it.coefficient(symbol).abs() == 1)?;
                let remaining = difference.clone() * -difference.coefficient(symbol);
                form.needs.push(Polynomial::from(remaining.with(symbol, first)));
                Constraints { all: vec![remaining - 1], needs: form.needs }
            }
            _ => self.forms.constraints(condition, outcome, loops, &System::default())?,
        };
        test.all.iter().all(|constraint| constraint.coefficient(symbol) < 0).then_some(test)
    }

    fn add_block(&mut self, block: Block, top: &Scope) -> Result<(), Obstacle> {
        let edges = self.region.edges_into(block);
        let scope = self.scope(
            block,
            merged(edges.iter().flat_map(|edge| &self.scopes.of_edge[edge].paths)),
            top,
        );
        if let Terminator::Branch { condition, location, .. } =
            self.region.function[block].terminator
        {
            if scope.paths.len() > MOST_PATHS {
                return Obstacle::at(
                    location,
                    "its branches are more tangled than the loop optimizer's budget",
                );
            }
            for (position, outcome) in [true, false].into_iter().enumerate() {
                self.add_outcome(condition, outcome, &scope, top);
                let paths =
                    scope.paths.iter().map(|path| [&path[..], &[(condition, outcome)]].concat());
                let onward = self.scope(block, paths.collect(), top);
                self.scopes.of_edge.insert((block, position), onward);
            }
        } else {
            self.scopes.of_edge.insert((block, 0), scope.clone());
        }
        self.scopes.of_block.insert(block, scope);
        Ok(())
    }

    fn add_outcome(
        &mut self,
        condition: Value,
        outcome: bool,
        scope: &Scope,
        top: &Scope,
    ) -> Option<()> {
        let function = self.region.function;
        let found = self.forms.constraints(condition, outcome, &scope.loops, &top.domain())?;
        // A test of a hash or a seed would only make the guard fail.
        let is_plain = |symbol| match symbol {
            Symbol::Parameter(it) => function.type_of(it).scalar.bits() < 64,
            _ => false,
        };
        let is_apt = |form: &Affine| !form.is_invariant() || form.symbols().all(is_plain);
        // The constraint will be tested wherever the loop's body is, so it must be right there too.
        if found.all.iter().all(is_apt) && self.guard.demand(function, &found.needs, &top.domain())
        {
            self.affine.insert((top.block, condition, outcome), found.all);
        }
        Some(())
    }

    fn scope(&self, block: Block, paths: Vec<Path>, top: &Scope) -> Scope {
        let (mut constraints, mut other_tests) = (top.constraints.clone(), paths.clone());
        for outcome in
            paths[0].iter().filter(|outcome| paths.iter().all(|path| path.contains(outcome)))
        {
            if let Some(affine) = self.affine.get(&(top.block, outcome.0, outcome.1)) {
                constraints.extend(affine.iter().cloned());
                other_tests.iter_mut().for_each(|path| path.retain(|own| own != outcome));
            }
        }
        Scope { block, loops: top.loops.clone(), constraints, paths, other_tests }
    }
}

/// The paths, with any two that differ only in their last turn made one.
fn merged<'a>(paths: impl Iterator<Item = &'a Path>) -> Vec<Path> {
    let mut result: Vec<Path> = Vec::new();
    for path in paths {
        let mut path = path.clone();
        while let Some((&(test, outcome), start)) = path.split_last()
            && let Some(twin) =
                result.iter().position(|it| it.split_last() == Some((&(test, !outcome), start)))
        {
            result.remove(twin);
            path.pop();
        }
        result.push(path);
    }
    result
}
