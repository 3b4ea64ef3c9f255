//! Scanning polyhedra: from a schedule to loops, with bounds by Fourier-Motzkin elimination.
//!
//! A statement's rows are inverted, to put its iteration domain in terms of the new counters.
//! Eliminating the counters from the innermost outward then leaves, at each step, the bounds of one
//! loop in terms of those around it (Ancourt and Irigoin, "Scanning Polyhedra with DO Loops", 1991).
//! A loop with several statements covers all of their ranges. Whatever constraint of a statement no
//! loop has enforced becomes an `if`, so each instance runs exactly once, however rough the
//! elimination was. [`separation`] then rids the innermost loops of those.

mod ast;
mod bounds;
mod idling;
mod image;
mod print;
mod separation;
mod strides;

use std::cell::Cell;

use cranelift_entity::PrimaryMap;

use self::ast::NewCounter;
pub(crate) use self::ast::{Ast, BusyRange, Code, For, Instance, Threads};
use self::bounds::{covering_bounds, needed};
use self::image::Image;
pub(crate) use self::print::print;
pub(crate) use self::separation::runs_once;
use self::separation::{MOST_CUTS, innermost_test, parting_test};
use crate::loops::cost;
use crate::loops::math::{Affine, CounterId, Formula, Polyhedron, Symbol};
use crate::loops::model::{Nest, VariableId};
use crate::loops::reason::{Reason, require};
use crate::loops::schedule::{LoopKind, LoopNode, Node, Schedule};

/// A task whose range is of an innermost loop gets at least this many neighbouring elements.
const STREAM_GRAIN: i64 = 256;

/// The counters of one loop.
#[derive(Clone, Copy)]
struct LoopCounters {
    /// The ends of a task's range, if the loop is shared out.
    ends: [CounterId; 2],
    counter: CounterId,
}

struct Scanner<'a> {
    nest: &'a Nest,
    privatization: Vec<(VariableId, Option<Vec<&'a LoopNode>>)>,
    counters: PrimaryMap<CounterId, NewCounter>,
    levels: Vec<(&'a LoopNode, LoopCounters)>,
    separates: bool,
    cuts_left: Cell<usize>,
}

/// What lies around a point of the new code.
#[derive(Clone, Default)]
struct Vicinity {
    /// The kinds of the schedule's loops there, outermost first.
    kinds: Vec<LoopKind>,
    /// What their bounds and the tests have made sure of.
    context: Polyhedron,
}

impl Vicinity {
    fn depth(&self) -> usize {
        self.kinds.len()
    }

    fn is_in_strip(&self) -> bool {
        self.kinds.iter().any(|kind| kind.is_strip_mined())
    }
}

/// The code of a schedule, with its loops [separated](separation).
pub(crate) fn scan(nest: &Nest, schedule: &Schedule) -> Result<Ast, Reason> {
    scan_with(nest, schedule, true)
}

/// The same with just the schedule's own loops, and every test that they need.
pub(crate) fn scan_literally(nest: &Nest, schedule: &Schedule) -> Result<Ast, Reason> {
    scan_with(nest, schedule, false)
}

fn scan_with(nest: &Nest, schedule: &Schedule, separates: bool) -> Result<Ast, Reason> {
    let (privatization, (counters, levels)) = (schedule.privatization(nest), Default::default());
    require(privatization.iter().all(|(_, levels)| levels.is_some()), "a scalar needs an array")?;
    let mut scanner =
        Scanner { nest, privatization, counters, levels, separates, cuts_left: MOST_CUTS.into() };
    for (path, level) in schedule.loops() {
        scanner.add_counters(level, &schedule.around(&path));
    }
    let mut images = Vec::new();
    for (statement, around) in schedule.placements() {
        images.extend(Some(scanner.image(statement, &around)?).filter(|image| !image.never_runs()));
    }
    let body = scanner.sequence(&schedule.nodes, &Vec::from_iter(&images), &Vicinity::default())?;
    Ok(Ast { counters: scanner.counters, body })
}

impl<'a> Scanner<'a> {
    fn add_counters(&mut self, level: &'a LoopNode, around: &[&LoopNode]) {
        let (loops, origin) = (&self.nest.loops, level.origin);
        let own = level.alias.as_ref().unwrap_or(&loops[origin].name);
        let mut name = match level.kind {
            LoopKind::Tiles(_) => format!("{own}_tile"),
            LoopKind::Wavefront(_) => "front".into(),
            LoopKind::Threads => format!("{own}_part"),
            _ => own.clone(),
        };
        while around.iter().any(|outer| self.counters[self.counter(outer)].name == name) {
            name.push('_');
        }
        let goes_down = |row: &Affine| match *row.terms() {
            [(Symbol::Iteration(id), sign)] => sign * loops[id].step < 0,
            _ => false,
        };
        let descends = level.kind.is_point_loop() && level.rows.values().all(goes_down);
        let stem = if level.kind == LoopKind::Threads { own } else { &name };
        let mut add = |name, descends| self.counters.push(NewCounter { name, origin, descends });
        let ends = ["first", "last"].map(|end| add(format!("{stem}_{end}"), false));
        self.levels.push((level, LoopCounters { ends, counter: add(name, descends) }));
    }

    fn counters_of(&self, level: &LoopNode) -> LoopCounters {
        let found = self.levels.iter().find(|(known, _)| std::ptr::eq(*known, level));
        found.expect("every loop has counters").1
    }

    fn counter(&self, level: &LoopNode) -> CounterId {
        self.counters_of(level).counter
    }

    /// The code of `nodes`, for those of `images` that are in them.
    fn sequence(
        &self,
        nodes: &[Node],
        images: &[&Image],
        outside: &Vicinity,
    ) -> Result<Vec<Code>, Reason> {
        let mut sequence = Vec::new();
        for node in nodes {
            let statements = node.statements();
            let is_inside = |image: &&Image| statements.contains(&image.instance.statement);
            let images: Vec<_> = images.iter().copied().filter(is_inside).collect();
            let codes = match (node, &images[..]) {
                (Node::Loop(level), _) => {
                    let strided = self.in_strides(level, &images, outside);
                    self.guarded_loop(
                        level,
                        &strided.as_ref().map_or(images, Vec::from_iter),
                        outside,
                    )?
                }
                (Node::Statement(_), []) => continue,
                (Node::Statement(_), [image, ..]) => {
                    let tests = needed(image.constraints.iter(), &outside.context);
                    Code::guarded(tests, vec![Code::Run(image.instance.clone())])
                }
            };
            for code in codes {
                match (sequence.last_mut(), code) {
                    (Some(Code::If(same, body)), Code::If(tests, more)) if *same == tests => {
                        body.extend(more)
                    }
                    (_, code) => sequence.push(code),
                }
            }
        }
        Ok(sequence)
    }

    /// The code of `level`, behind the tests that all of its statements need and that can come first.
    fn guarded_loop(
        &self,
        level: &LoopNode,
        images: &[&Image],
        outside: &Vicinity,
    ) -> Result<Vec<Code>, Reason> {
        let Some(first) = images.first() else { return Ok(Vec::new()) };
        let unbound = self.counters_of(level).ends[0];
        let can_come_first = |constraint: &&Affine| {
            constraint.symbols().all(|symbol| symbol < unbound.into())
                && images.iter().all(|image| image.constraints.contains(constraint))
        };
        let tests = needed(first.constraints.iter().filter(can_come_first), &outside.context);
        let mut inside = outside.clone();
        inside.context.extend(tests.iter().cloned());
        Ok(Code::guarded(tests, self.level(level, images, &inside)?))
    }

    /// The code of `level`: a loop, or the [ranges](separation) of one, or only its body.
    fn level(
        &self,
        level: &LoopNode,
        images: &[&Image],
        outside: &Vicinity,
    ) -> Result<Vec<Code>, Reason> {
        let LoopCounters { ends, counter } = self.counters_of(level);
        let shadows: Vec<_> = images.iter().map(|image| &image.shadows[outside.depth()]).collect();
        let (bounds, mut facts) = covering_bounds(&shadows, counter.into(), &outside.context)?;
        let mut inside = outside.clone();
        inside.kinds.push(level.kind);
        if let Some(solved) = self.solved(level, images, &facts) {
            return self.body(level, &Vec::from_iter(&solved), &inside);
        }
        let separated = |test: &Affine| self.separated(level, images, outside, test);
        if let Some(ranges) = parting_test(&shadows, counter, &facts).as_ref().and_then(separated) {
            return Ok(ranges);
        }

        if level.kind == LoopKind::Threads {
            for fact in &mut facts {
                let end = ends[usize::from(fact.coefficient(counter) < 0)];
                *fact = fact.with(counter.into(), &end.into());
            }
            facts.push(Affine::from(ends[1]) - ends[0]);
        }
        inside.context.extend(facts.iter().cloned());
        let body = self.body(level, images, &inside)?;
        match innermost_test(&body).and_then(separated) {
            Some(ranges) => Ok(ranges),
            None => Ok(vec![self.whole_loop(level, images, outside, (bounds, facts), body)?]),
        }
    }

    /// One iteration of `level`, phase by phase.
    fn body(
        &self,
        level: &LoopNode,
        images: &[&Image],
        inside: &Vicinity,
    ) -> Result<Vec<Code>, Reason> {
        let phase = |image: &&Image| image.phases[inside.depth() - 1];
        let (mut images, mut body) = (images.to_vec(), Vec::new());
        images.sort_by_key(phase);
        for images in images.chunk_by(|first, second| phase(first) == phase(second)) {
            body.extend(self.sequence(&level.body, images, inside)?);
        }
        Ok(body)
    }

    /// One loop around `body`, with these bounds and the facts that they enforce.
    fn whole_loop(
        &self,
        level: &LoopNode,
        images: &[&Image],
        outside: &Vicinity,
        (bounds, facts): ([Formula; 2], Vec<Affine>),
        body: Vec<Code>,
    ) -> Result<Code, Reason> {
        let LoopCounters { ends, counter } = self.counters_of(level);
        let threads = |body, bounds, grain| {
            let (work, accumulators) = (self.work(images, ends[0]), level.accumulators.clone());
            Ok(Code::Threads(Threads { ends, bounds, grain, work, accumulators, body }))
        };
        if level.kind == LoopKind::Threads {
            return threads(body, bounds, grain(level, level));
        }
        let kind = if level.kind.is_point_loop() { level.kind } else { LoopKind::Sequential };
        let (privates, accumulators) = (self.privates(level), level.accumulators.clone());
        let busy_ranges = self.busy_ranges(level, images, outside, &facts);
        let mut roles = level.roles.clone();
        roles.retain(|&id, _| images.iter().any(|image| image.instance.statement == id));
        let is_alone = kind.is_vector() && !outside.is_in_strip();
        require(roles.is_empty() || is_alone, "its lanes do more than run side by side")?;
        let mut new =
            For { counter, bounds, kind, facts, busy_ranges, privates, accumulators, roles, body };
        if let Some(LoopKind::Wavefront(_)) = outside.kinds.last() {
            // The tiles of one diagonal are shared out.
            let diagonal =
                std::mem::replace(&mut new.bounds, ends.map(|end| Affine::from(end).into()));
            new.accumulators.clear();
            return threads(vec![Code::For(new)], diagonal, 1);
        }
        let is_fit = !kind.is_strip_mined() || self.takes_one_path(level, &new);
        require(is_fit, "neighbouring iterations do not take the same path")?;
        Ok(Code::For(new))
    }

    fn privates(&self, level: &LoopNode) -> Vec<VariableId> {
        let is_this = |other: &&LoopNode| std::ptr::eq(*other, level);
        let all = self.privatization.iter();
        all.filter(|(_, levels)| levels.iter().flatten().any(is_this)).map(|(id, _)| *id).collect()
    }

    /// Whether the iterations of a strip can run as one.
    fn takes_one_path(&self, level: &LoopNode, new: &For) -> bool {
        let is_ragged = !new.kind.is_vector() && new.ragged_child().is_some();
        // A cell that lanes accumulate into is loaded ahead of the loop, so no `if` may guard it.
        let guarded = new.body.iter().flat_map(|code| Code::instances(code.body()));
        let mut targets = guarded.map(|instance| &self.nest.statements[instance.statement].target);
        let is_straight = new.body.iter().all(|code| matches!(code, Code::Run(_)));
        (is_ragged || Code::ignores(&new.body, new.counter))
            && (new.roles.is_empty() || is_straight)
            && !targets.any(|place| place.cell().is_some() && level.accumulates(place))
    }

    /// How much the deepest of the statements has to do once the counters below `unbound` are fixed.
    fn work(&self, images: &[&Image], unbound: CounterId) -> (f64, Vec<[Formula; 2]>) {
        let depth = |image: &&&Image| image.instance.iterations.len();
        let deepest = images.iter().max_by_key(depth).expect("a loop has a statement");
        let peers = images.iter().filter(|image| depth(image) == depth(&deepest));
        let cycles = peers.map(|image| cost::instance_cycles(self.nest, image.instance.statement));
        let domain = Polyhedron::new(deepest.constraints.iter().cloned());
        let bounds = |(_, iteration): &(_, Affine)| {
            let shadow = domain.shadow_on(iteration, |symbol| symbol < unbound.into());
            Some(covering_bounds(&[&shadow], Symbol::Sought, &Polyhedron::default()).ok()?.0)
        };
        (cycles.sum(), deepest.instance.iterations.iter().filter_map(bounds).collect())
    }
}

/// The length that a task's range of `shared` should be a multiple of, for the sake of `level`.
fn grain(shared: &LoopNode, level: &LoopNode) -> i64 {
    let follows = |(id, row): (_, &Affine)| shared.rows[id].symbols().any(|x| row.mentions(x));
    let least = match level.kind.is_point_loop() && level.rows.iter().any(follows) {
        true if level.is_innermost() => STREAM_GRAIN,
        true => level.kind.width(),
        false => 1,
    };
    level.children().map(|child| grain(shared, child)).fold(least, i64::max)
}
