//! Iteration domains: the iterations in which each block runs.
//!
//! A loop contributes its bounds. A branch contributes a constraint if its condition is affine, as
//! `i < j` is; any other condition stays, to be tested by the statements under it. For the sake
//! of precision, the domain also has the [cases](super::cases) in which such a condition can hold.

use cranelift_entity::PrimaryMap;
use loupec_ir::{Block, Function, Location, Terminator, Value};
use rustc_hash::FxHashMap;

use super::cases::{Case, CaseFinder};
use super::forms::{AffineTest, Forms};
use super::irregularity::Irregularity;
use super::region::{EdgeId, Region};
use super::running::Steps;
use super::{Refusal, refuse};
use crate::loops::math::{Affine, Formula, LoopId, Polyhedron, Polynomial, Symbol};
use crate::loops::model::guard::Guard;
use crate::loops::model::{ExpressionId, Outcomes, Place, SourceLoop, Statement, are_exclusive};

/// The most ways to reach a block that are told apart.
const MOST_PATHS: usize = 12;

/// When a block, or an edge, is reached.
#[derive(Clone, Debug)]
pub(super) struct Domain {
    /// The block, or the one that the edge leaves.
    pub(super) block: Block,
    pub(super) loops: Vec<LoopId>,
    pub(super) constraints: Vec<Affine>,
    /// The ways to get here from the top of the innermost loop.
    pub(super) paths: Vec<Outcomes>,
    /// The ways from the top of the nest, less the outcomes that are among the constraints.
    pub(super) other_tests: Vec<Outcomes>,
    /// Where those tests can hold, if that is known.
    pub(super) cases: Option<Vec<Case>>,
    /// What keeps one of the tests out of the cases.
    pub(super) irregularity: Option<Irregularity>,
}

impl Domain {
    pub(super) fn outside(block: Block) -> Self {
        let (paths, other_tests) = (vec![Outcomes::new()], vec![Outcomes::new()]);
        let (loops, constraints, cases, irregularity) = Default::default();
        Self { block, loops, constraints, paths, other_tests, cases, irregularity }
    }

    /// The domain at the top of a loop that is entered from here.
    pub(super) fn around(&self, id: LoopId, header: Block, bounds: Vec<Affine>) -> Self {
        let mut inside = Self { block: header, paths: vec![Outcomes::new()], ..self.clone() };
        inside.loops.push(id);
        inside.constraints.extend(bounds);
        inside
    }

    /// Cases that cover the domain, as closely as is known.
    pub(super) fn parts(&self) -> Vec<Case> {
        let Some(cases) = &self.cases else { return vec![self.polyhedron().into()] };
        cases.iter().filter_map(|case| case.and(self.constraints.iter().cloned())).collect()
    }

    /// Whether `guard` now sees to `needs` in all of its parts.
    pub(super) fn demand(
        &self,
        guard: &mut Guard,
        function: &Function,
        needs: &[Polynomial],
    ) -> bool {
        self.parts().iter().all(|part| guard.demand(function, needs, &part.polyhedron).is_ok())
    }

    pub(super) fn polyhedron(&self) -> Polyhedron {
        Polyhedron::new(self.constraints.iter().cloned())
    }

    /// `target = value`, in these iterations. The caller adds the condition.
    pub(super) fn statement(
        &self,
        target: Place,
        value: ExpressionId,
        location: Location,
    ) -> Statement {
        let parts = || self.parts().into_iter().map(|part| part.polyhedron).collect();
        Statement {
            loops: self.loops.clone(),
            domain: self.polyhedron(),
            condition: None,
            paths: if self.is_affine() { Vec::new() } else { self.paths.clone() },
            cases: self.cases.is_some().then(parts),
            are_cases_exact: self.irregularity.is_none(),
            target,
            value,
            after_checks: Vec::new(),
            is_speculatable: false,
            is_safe_once_checked: false,
            leaves: false,
            is_target_proved: false,
            reduction: None,
            piece_of: None,
            location,
        }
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
        are_exclusive(&self.paths, &other.paths)
    }
}

#[derive(Default)]
pub(super) struct Domains {
    pub(super) loops: PrimaryMap<LoopId, SourceLoop>,
    /// For each loop, the first iteration that does not run, if a formula gives it.
    pub(super) ends: PrimaryMap<LoopId, Option<Formula>>,
    /// For each loop, a form that is its number of iterations unless it is negative.
    pub(super) trips: PrimaryMap<LoopId, Option<Affine>>,
    /// A header has the domain of its loop's body.
    pub(super) of_block: FxHashMap<Block, Domain>,
    pub(super) of_edge: FxHashMap<EdgeId, Domain>,
    /// The blocks whose ways out of a search are among its bounds.
    pub(super) bounding: Vec<Block>,
}

impl Domains {
    pub(super) fn new(
        forms: &mut Forms,
        guard: &mut Guard,
        running: &Steps,
    ) -> Result<Self, Refusal> {
        let (region, (found, affine)) = (forms.region, Default::default());
        let mut finder = DomainFinder { region, forms, guard, running, found, affine };
        let outside = Domain::outside(region.loops[LoopId::OUTERMOST].preheader);
        match region.is_search {
            true => finder.add_search(outside)?,
            false => finder.add_loop(LoopId::OUTERMOST, outside)?,
        }
        Ok(finder.found)
    }
}

pub(super) struct DomainFinder<'a, 'b> {
    pub(super) region: &'a Region<'a>,
    pub(super) forms: &'b mut Forms<'a>,
    pub(super) guard: &'b mut Guard,
    pub(super) running: &'b Steps,
    pub(super) found: Domains,
    /// For each loop's header, the outcomes of branches that have become constraints.
    affine: FxHashMap<(Block, (Value, bool)), Vec<Affine>>,
}

impl DomainFinder<'_, '_> {
    fn add_loop(&mut self, id: LoopId, outside: Domain) -> Result<(), Refusal> {
        let (region, shape) = (self.region, &self.region.loops[id]);
        if !outside.is_affine() {
            self.admit_condition(shape.header, &outside)?;
        }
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

    /// A condition around a loop passes to the statements inside, which compute it from the counters.
    fn admit_condition(&mut self, header: Block, outside: &Domain) -> Result<(), Refusal> {
        let region = self.region;
        let (cases, mut guard) = (vec![outside.polyhedron().into()], self.guard.clone());
        let tests = outside.other_tests.concat();
        let question = |finder: &mut CaseFinder| finder.along(cases, &tests);
        let irregularity = match region.around.is_precise() {
            true => outside.irregularity,
            false => {
                CaseFinder::ask((self.forms, &self.found, &mut guard), &outside.loops, question)
                    .err()
            }
        };
        let reason = match irregularity {
            Some(irregularity) => &format!("is not affine, since {}", irregularity.text(region)),
            None if region.around.is_precise() => return Ok(()),
            None => {
                "is affine only in pieces, which `deps` and `--transform` model but the optimizer does not"
            }
        };
        refuse(
            region.function[header].location,
            format!("the condition for running an inner loop {reason}"),
        )
    }

    /// Whether the guard now sees to `needs` throughout `domain`.
    pub(super) fn demand(&mut self, needs: &[Polynomial], domain: &Domain) -> bool {
        domain.demand(self.guard, self.region.function, needs)
    }

    /// Adds a block that lies directly in the loop whose body has the domain `top`.
    pub(super) fn add_block(&mut self, block: Block, top: &Domain) -> Result<(), Refusal> {
        let edges = self.region.edges_into(block);
        let paths = match block == top.block {
            true => top.paths.clone(),
            false => merged(edges.iter().flat_map(|edge| &self.found.of_edge[edge].paths)),
        };
        let domain = self.domain(block, paths, top);
        match self.region.function[block].terminator {
            // The model of a search is of the iterations that stay in it.
            _ if self.region.way_out(block).is_some() => {
                self.found.of_edge.extend([0, 1].map(|side| ((block, side), domain.clone())));
            }
            Terminator::Branch { location, .. } if domain.paths.len() > MOST_PATHS => {
                return refuse(
                    location,
                    "its branches are more tangled than the loop optimizer's budget",
                );
            }
            Terminator::Branch { condition, .. } => {
                for (position, outcome) in [(0, (condition, true)), (1, (condition, false))] {
                    if !self.region.is_search
                        && let Some(constraints) = self.as_constraints(outcome, top)
                    {
                        self.affine.insert((top.block, outcome), constraints);
                    }
                    let paths = domain.paths.iter().map(|path| [&path[..], &[outcome]].concat());
                    let beyond = self.domain(block, paths.collect(), top);
                    self.found.of_edge.insert((block, position), beyond);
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

    fn domain(&mut self, block: Block, paths: Vec<Outcomes>, top: &Domain) -> Domain {
        let (mut constraints, mut other_tests) = (top.constraints.clone(), paths.clone());
        for &outcome in &paths[0] {
            if let Some(affine) = self.affine.get(&(top.block, outcome))
                && paths.iter().all(|path| path.contains(&outcome))
            {
                constraints.extend(affine.iter().cloned());
                other_tests.iter_mut().for_each(|path| path.retain(|&other| other != outcome));
            }
        }
        let mut domain = Domain { block, constraints, paths, ..top.clone() };
        if self.region.around.is_precise() && !other_tests.iter().any(Vec::is_empty) {
            self.narrow(&mut domain, &other_tests);
        }
        let after = |outer: &Outcomes| {
            Vec::from_iter(other_tests.iter().map(|path| [&outer[..], path].concat()))
        };
        domain.other_tests = top.other_tests.iter().flat_map(after).collect();
        domain
    }

    /// Narrows the cases of `domain` to those that take one of `paths`, as far as counters decide that.
    fn narrow(&mut self, domain: &mut Domain, paths: &[Outcomes]) {
        let (whole, mut cases, mut is_narrower) = (domain.parts(), Vec::new(), false);
        for path in paths {
            let mut parts = whole.clone();
            for &outcome in path {
                let question = |finder: &mut CaseFinder| {
                    let fewer = finder.along(parts.clone(), &vec![outcome])?;
                    if fewer.len() <= MOST_PATHS { Ok(fewer) } else { Err(Irregularity::Tangled) }
                };
                match CaseFinder::ask(
                    (self.forms, &self.found, self.guard),
                    &domain.loops,
                    question,
                ) {
                    Ok(fewer) => (parts, is_narrower) = (fewer, true),
                    Err(irregularity) => domain.irregularity = Some(irregularity),
                }
            }
            cases.extend(parts);
        }
        if cases.len() > MOST_PATHS {
            domain.irregularity = Some(Irregularity::Tangled);
        } else if is_narrower {
            domain.cases = Some(cases);
        }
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
