//! Iteration domains: the iterations in which each block runs.
//!
//! A loop contributes its bounds. A branch contributes a constraint if its condition is affine, as
//! `i < j` is; any other condition stays, to be tested by the statements under it.

use cranelift_entity::PrimaryMap;
use loupec_ir::Opcode::*;
use loupec_ir::{Block, Terminator, Value};
use rustc_hash::FxHashMap;

use super::forms::{AffineTest, Forms};
use super::region::{EdgeId, Region};
use super::{Refusal, refuse};
use crate::loops::math::{Affine, Formula, LoopId, Polyhedron, Polynomial, Symbol};
use crate::loops::model::SourceLoop;
use crate::loops::model::guard::Guard;

/// The most ways to reach a block that are told apart.
const MOST_PATHS: usize = 12;

/// The tests and outcomes of some branches, in the order that they are taken.
pub(super) type Outcomes = Vec<(Value, bool)>;

/// When a block, or an edge, is reached.
#[derive(Clone, Debug)]
pub(super) struct Domain {
    /// The block, or the one that the edge leaves.
    pub(super) block: Block,
    pub(super) loops: Vec<LoopId>,
    constraints: Vec<Affine>,
    /// The ways to get here from the top of the innermost loop.
    pub(super) paths: Vec<Outcomes>,
    /// The same, less the outcomes that are among the constraints.
    pub(super) other_tests: Vec<Outcomes>,
}

impl Domain {
    pub(super) fn outside(block: Block) -> Self {
        let (paths, other_tests) = (vec![Outcomes::new()], vec![Outcomes::new()]);
        Self { block, loops: Vec::new(), constraints: Vec::new(), paths, other_tests }
    }

    pub(super) fn polyhedron(&self) -> Polyhedron {
        Polyhedron::new(self.constraints.iter().cloned())
    }

    /// Whether it is reached in every iteration that meets its constraints.
    pub(super) fn is_affine(&self) -> bool {
        self.other_tests.iter().any(Vec::is_empty)
    }

    /// Whether `other` has all of these constraints.
    pub(super) fn covers(&self, other: &Self) -> bool {
        self.constraints.iter().all(|constraint| other.constraints.contains(constraint))
    }

    /// Whether no iteration reaches both.
    pub(super) fn excludes(&self, other: &Self) -> bool {
        let clash =
            |a: &Outcomes, b: &Outcomes| a.iter().any(|&(test, way)| b.contains(&(test, !way)));
        self.paths.iter().all(|first| other.paths.iter().all(|second| clash(first, second)))
    }
}

#[derive(Default)]
pub(super) struct Domains {
    pub(super) loops: PrimaryMap<LoopId, SourceLoop>,
    /// For each loop, the first iteration that does not run.
    pub(super) ends: PrimaryMap<LoopId, Formula>,
    /// A header has the domain of its loop's body.
    pub(super) of_block: FxHashMap<Block, Domain>,
    pub(super) of_edge: FxHashMap<EdgeId, Domain>,
}

impl Domains {
    pub(super) fn new(forms: &mut Forms, guard: &mut Guard) -> Result<Self, Refusal> {
        let (region, (found, affine)) = (forms.region, Default::default());
        let mut finder = DomainFinder { region, forms, guard, found, affine };
        let outside = Domain::outside(region.loops[LoopId::OUTERMOST].preheader);
        finder.add_loop(LoopId::OUTERMOST, outside)?;
        Ok(finder.found)
    }
}

struct DomainFinder<'a, 'b> {
    region: &'a Region<'a>,
    forms: &'b mut Forms<'a>,
    guard: &'b mut Guard,
    found: Domains,
    /// For each loop's header, the outcomes of branches that have become constraints.
    affine: FxHashMap<(Block, (Value, bool)), Vec<Affine>>,
}

impl DomainFinder<'_, '_> {
    fn add_loop(&mut self, id: LoopId, outside: Domain) -> Result<(), Refusal> {
        let (region, shape) = (self.region, &self.region.loops[id]);
        let (inside, (header, exit)) = (self.bound_loop(id, &outside)?, shape.exit());
        self.found.of_edge.insert((header, 1 - exit), inside.clone());
        self.found.of_edge.insert((header, exit), Domain { block: header, ..outside });
        self.found.of_block.insert(header, inside.clone());
        for &block in &shape.body {
            match region.headed_by(block) {
                Some(inner) => {
                    self.add_loop(inner, self.found.of_edge[&region.loops[inner].entry()].clone())?
                }
                None => self.add_block(block, &inside)?,
            }
        }
        Ok(())
    }

    /// Finds the loop's counters, and returns the domain of its body.
    fn bound_loop(&mut self, id: LoopId, outside: &Domain) -> Result<Domain, Refusal> {
        let (region, function, shape) = (self.region, self.region.function, &self.region.loops[id]);
        let (header, location) = (shape.header, function[shape.header].location);
        if !outside.is_affine() {
            return refuse(location, "whether an inner loop runs depends on data");
        }
        let step_of = |value| region.around.induction.constant_step(function, shape.natural, value);
        let parameters = function[header].parameters.iter();
        let mut counters: Vec<_> = parameters.filter_map(|&x| Some((x, step_of(x)?))).collect();
        let tested = counters.iter().position(|&(counter, _)| self.feeds(counter, shape.test.0, 8));
        let Some((counter, step)) = tested.map(|position| counters.remove(position)) else {
            return refuse(
                location,
                "a loop does not test a counter that moves by a constant step",
            );
        };
        let name = region.name(counter, "counter");
        let Some((offset, firsts)) = self.start(id, counter, step, outside) else {
            let flaw = "does not start at an affine function of the outer counters";
            return refuse(location, format!("`{name}` {flaw}"));
        };
        self.forms.counters.insert(counter, (Affine::from(id) * step + offset.clone()).into());
        let travelled: Vec<_> =
            firsts.iter().map(|first| Affine::from(id) - first.clone()).collect();
        for (other, step) in counters {
            if let [travelled] = &travelled[..]
                && let Some(formula) = self.follower(id, other, travelled.clone() * step, outside)
            {
                self.forms.counters.insert(other, formula);
            }
        }

        let loops = [&outside.loops[..], &[id]].concat();
        let Some(test) = self.test(id, &firsts, &loops) else {
            let affine =
                "an affine function of the outer counters and of values that stay the same";
            return refuse(location, format!("the bound of `{name}` is not {affine}"));
        };
        let constraints = [&outside.constraints[..], &travelled, &test.constraints].concat();
        let inside = Domain { loops, constraints, ..Domain::outside(header) };

        // The test runs once on entry, and again after each iteration.
        let needs_at = |when: &Affine| {
            Vec::from_iter(test.needs.iter().map(|need| need.with(id.into(), when)))
        };
        let on_entry: Vec<_> = firsts.iter().flat_map(needs_at).collect();
        if !self.demand(&on_entry, outside)
            || !self.demand(&needs_at(&(Affine::from(id) + 1)), &inside)
        {
            return refuse(location, format!("`{name}` may wrap around before its loop ends"));
        }
        inside.constraints.iter().for_each(|form| self.guard.demand_modest(function, form));
        let last =
            Formula::least(test.constraints.iter().map(|form| Formula::bound_on(id.into(), form)));
        let firsts = firsts.into_iter().map(Formula::from);
        self.found.ends.push(Formula::greatest(firsts.chain([last.plus(1)])));
        let shadows = outside.loops.iter().filter(|&&id| self.found.loops[id].name == name).count();
        self.found.loops.push(SourceLoop { name, shadows, header, location, step, offset });
        Ok(inside)
    }

    /// Whether the guard now sees to `needs` throughout `domain`.
    fn demand(&mut self, needs: &[Polynomial], domain: &Domain) -> bool {
        self.guard.demand(self.region.function, needs, &domain.polyhedron()).is_ok()
    }

    fn feeds(&self, source: Value, value: Value, depth: u32) -> bool {
        let mut operands = self.region.function.operands(value).iter();
        value == source || depth > 0 && operands.any(|&x| self.feeds(source, x, depth - 1))
    }

    /// The counter's offset, and forms of which the greatest is its first iteration.
    fn start(
        &mut self,
        id: LoopId,
        counter: Value,
        step: i64,
        outside: &Domain,
    ) -> Option<(Affine, Vec<Affine>)> {
        let initial = self.region.argument(self.region.loops[id].entry(), counter);
        let alternatives = match step {
            1 => self.forms.alternatives(initial, SignedMaximum),
            -1 => self.forms.alternatives(initial, SignedMinimum),
            _ => vec![initial],
        };
        let (mut offset, mut firsts) = (Affine::default(), Vec::new());
        for value in alternatives {
            let form = if value == initial {
                self.forms.of(value)
            } else {
                self.forms.exactly(value, true)
            };
            let form = form.filter(|form| form.lies_in(&outside.loops))?;
            let start =
                form.polynomial.as_affine().filter(|_| self.demand(&form.needs, outside))?;
            let (quotient, rest) = start.split_multiples(step);
            let whole = rest.constant.div_euclid(step);
            firsts.push(quotient + whole);
            offset = rest - whole * step;
        }
        Some((offset, firsts))
    }

    /// The formula of a second counter of the loop, which has moved by `travelled` since it began.
    fn follower(
        &mut self,
        id: LoopId,
        counter: Value,
        travelled: Affine,
        outside: &Domain,
    ) -> Option<Polynomial> {
        let initial = self.region.argument(self.region.loops[id].entry(), counter);
        let form = self.forms.of(initial).filter(|form| form.lies_in(&outside.loops))?;
        form.polynomial
            .plus_multiple(1, &travelled.into())
            .filter(|_| self.demand(&form.needs, outside))
    }

    /// The loop's test, as upper bounds on its iteration.
    fn test(&mut self, id: LoopId, firsts: &[Affine], loops: &[LoopId]) -> Option<AffineTest> {
        let outcome = self.region.loops[id].test;
        let test = match (self.forms.comparison(outcome), firsts) {
            // `i != n` means `i < n`, if `i` goes up by ones and does not start past `n`.
            (Some((NotEqual, left, right)), [first]) => {
                let mut form =
                    self.forms.difference(left, right, true).filter(|form| form.lies_in(loops))?;
                let gap =
                    form.polynomial.as_affine().filter(|gap| gap.coefficient(id).abs() == 1)?;
                let remaining = gap.clone() * -gap.coefficient(id);
                form.needs.push(remaining.with(id.into(), first).into());
                AffineTest { constraints: vec![remaining - 1], needs: form.needs }
            }
            _ => self.forms.test(outcome, loops, &Polyhedron::default())?,
        };
        test.constraints.iter().all(|constraint| constraint.coefficient(id) < 0).then_some(test)
    }

    /// Adds a block that lies directly in the loop whose body has the domain `top`.
    fn add_block(&mut self, block: Block, top: &Domain) -> Result<(), Refusal> {
        let edges = self.region.edges_into(block);
        let paths = merged(edges.iter().flat_map(|edge| &self.found.of_edge[edge].paths));
        let domain = self.domain(block, paths, top);
        match self.region.function[block].terminator {
            Terminator::Branch { location, .. } if domain.paths.len() > MOST_PATHS => {
                return refuse(
                    location,
                    "its branches are more tangled than the loop optimizer's budget",
                );
            }
            Terminator::Branch { condition, .. } => {
                for (position, outcome) in [(0, (condition, true)), (1, (condition, false))] {
                    if let Some(constraints) = self.as_constraints(outcome, top) {
                        self.affine.insert((top.block, outcome), constraints);
                    }
                    let paths = domain.paths.iter().map(|path| [&path[..], &[outcome]].concat());
                    self.found
                        .of_edge
                        .insert((block, position), self.domain(block, paths.collect(), top));
                }
            }
            _ => _ = self.found.of_edge.insert((block, 0), domain.clone()),
        }
        self.found.of_block.insert(block, domain);
        Ok(())
    }

    fn as_constraints(&mut self, outcome: (Value, bool), top: &Domain) -> Option<Vec<Affine>> {
        let function = self.region.function;
        let AffineTest { constraints, needs } =
            self.forms.test(outcome, &top.loops, &top.polyhedron())?;
        // A test of a hash or a seed would only make the guard fail.
        let is_long = |value: Value| function.type_of(value).scalar.bits() == 64;
        let is_wide = |symbol| matches!(symbol, Symbol::Parameter(value) if is_long(value));
        let is_apt = |form: &Affine| !form.is_invariant() || !form.symbols().any(is_wide);
        // The constraint will be tested wherever the loop's body is, so it must be right there too.
        (constraints.iter().all(is_apt) && self.demand(&needs, top)).then_some(constraints)
    }

    fn domain(&self, block: Block, paths: Vec<Outcomes>, top: &Domain) -> Domain {
        let (mut constraints, mut other_tests) = (top.constraints.clone(), paths.clone());
        for &outcome in &paths[0] {
            if let Some(affine) = self.affine.get(&(top.block, outcome))
                && paths.iter().all(|path| path.contains(&outcome))
            {
                constraints.extend(affine.iter().cloned());
                other_tests.iter_mut().for_each(|path| path.retain(|&other| other != outcome));
            }
        }
        Domain { block, loops: top.loops.clone(), constraints, paths, other_tests }
    }
}

/// The paths, with any two that differ only in their last turn made one.
fn merged<'a>(paths: impl Iterator<Item = &'a Outcomes>) -> Vec<Outcomes> {
    let mut result: Vec<Outcomes> = Vec::new();
    for mut path in paths.cloned() {
        while let Some((&(test, outcome), start)) = path.split_last()
            && let twin = [start, &[(test, !outcome)]].concat()
            && let Some(position) = result.iter().position(|known| *known == twin)
        {
            result.remove(position);
            path.pop();
        }
        result.push(path);
    }
    result
}
