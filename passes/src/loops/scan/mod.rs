//! Scanning polyhedra: from a schedule to loops, with bounds by Fourier-Motzkin elimination.
//!
//! A statement's rows are inverted, to put its iteration domain in terms of the new counters.
//! Eliminating the counters from the innermost outward then leaves, at each step, the bounds of one
//! loop in terms of those around it (Ancourt and Irigoin, "Scanning Polyhedra with DO Loops", 1991).
//! A loop with several statements covers all of their ranges. Whatever constraint of a statement no
//! loop has enforced becomes an `if`, so each instance runs exactly once, however rough the
//! elimination was.

mod ast;
mod bounds;
mod print;

use cranelift_entity::PrimaryMap;

use self::ast::NewCounter;
pub(crate) use self::ast::{Ast, Code, For, Instance, Threads};
use self::bounds::covering_bounds;
pub(crate) use self::print::print;
use crate::loops::cost;
use crate::loops::math::{Affine, CounterId, Formula, Matrix, Polyhedron, Symbol};
use crate::loops::model::{Nest, StatementId, VariableId};
use crate::loops::reason::{Reason, TOO_LARGE, require};
use crate::loops::schedule::{LoopKind, LoopNode, Node, Schedule};

/// A task whose range is of an innermost loop gets at least this many neighbouring elements.
const STREAM_GRAIN: i64 = 256;

/// A statement in terms of the new counters.
struct Image {
    instance: Instance,
    constraints: Vec<Affine>,
    /// For each loop around it, the constraints that are left once the inner ones are eliminated.
    shadows: Vec<Polyhedron>,
}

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
    images: Vec<Image>,
}

pub(crate) fn scan(nest: &Nest, schedule: &Schedule) -> Result<Ast, Reason> {
    let (privatization, (counters, levels, images)) =
        (schedule.privatization(nest), Default::default());
    require(privatization.iter().all(|(_, levels)| levels.is_some()), "a scalar needs an array")?;
    let mut scanner = Scanner { nest, privatization, counters, levels, images };
    for (path, level) in schedule.loops() {
        scanner.add_counters(level, &schedule.around(&path));
    }
    for (statement, around) in schedule.placements() {
        let image = scanner.image(statement, &around)?;
        let never_runs = image.shadows.iter().any(Polyhedron::is_plainly_empty)
            || image.shadows.first().is_some_and(Polyhedron::is_empty);
        scanner.images.extend((!never_runs).then_some(image));
    }
    let body = scanner.sequence(&schedule.nodes, &Polyhedron::default(), &[])?;
    Ok(Ast { counters: scanner.counters, body })
}

impl<'a> Scanner<'a> {
    fn add_counters(&mut self, level: &'a LoopNode, around: &[&LoopNode]) {
        let (loops, origin) = (&self.nest.loops, level.origin);
        let mut name = match level.kind {
            LoopKind::Tiles(_) => format!("{}_tile", loops[origin].name),
            LoopKind::Wavefront(_) => "front".into(),
            LoopKind::Threads => format!("{}_part", loops[origin].name),
            _ => loops[origin].name.clone(),
        };
        while around.iter().any(|outer| self.counters[self.counter(outer)].name == name) {
            name.push('_');
        }
        let goes_down = |row: &Affine| match *row.terms() {
            [(Symbol::Iteration(id), sign)] => sign * loops[id].step < 0,
            _ => false,
        };
        let descends = level.kind.is_point_loop() && level.rows.values().all(goes_down);
        let stem = if level.kind == LoopKind::Threads { &loops[origin].name } else { &name };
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

    fn image(&self, statement: StatementId, around: &[&LoopNode]) -> Result<Image, Reason> {
        let instance = self.inverted(statement, around)?;
        let source_domain = self.nest.statements[statement].domain.constraints();
        let mut domain = Polyhedron::new(source_domain.map(|form| form.at(&instance.iterations)));
        for (depth, level) in around.iter().enumerate() {
            let LoopCounters { ends, counter } = self.counters_of(level);
            let tile = |number: Affine, size| [number.clone() * size, (number + 1) * size - 1];
            let [low, high] = match level.kind {
                LoopKind::Threads => ends.map(Affine::from),
                LoopKind::Tiles(size) => tile(counter.into(), size),
                LoopKind::Wavefront(size) => {
                    tile(Affine::from(counter) - self.counter(around[depth + 1]), size)
                }
                _ => tile(counter.into(), 1),
            };
            let row = level.rows[&statement].at(&instance.iterations);
            domain.extend([row.clone() - low, high - row]);
        }
        let constraints: Vec<_> = domain.constraints().collect();
        require(constraints.iter().all(Affine::is_modest), TOO_LARGE)?;
        let mut shadows = Vec::new();
        for level in around.iter().rev() {
            let LoopCounters { ends, counter } = self.counters_of(level);
            if level.kind == LoopKind::Threads {
                // The whole range is the one in which a task for a single value would have work.
                let single =
                    |symbol| ends.map(Symbol::from).contains(&symbol).then(|| counter.into());
                domain = Polyhedron::new(domain.constraints().map(|form| form.substituted(single)));
            }
            domain = domain.projected(|symbol| symbol <= counter.into());
            shadows.insert(0, domain.clone());
        }
        Ok(Image { instance, constraints, shadows })
    }

    /// Solves the statement's rows for its source iterations. A row that depends on those
    /// before it is left as a constraint.
    fn inverted(&self, statement: StatementId, around: &[&LoopNode]) -> Result<Instance, Reason> {
        let loops = &self.nest.statements[statement].loops;
        let points: Vec<_> = around.iter().filter(|level| level.kind.is_point_loop()).collect();
        let (mut rows, mut sides) = (Vec::new(), Vec::new());
        for level in &points {
            rows.push(level.rows[&statement].as_row(loops));
            if points.len() == loops.len()
                || Matrix::orthogonal_to(loops.len(), &rows)?.rows.len() + rows.len() == loops.len()
            {
                sides.push(Affine::from(self.counter(level)) - level.rows[&statement].constant);
            } else {
                rows.pop();
            }
        }
        require(rows.len() == loops.len(), "a map is not unimodular")?;
        let times_sides = |row: Vec<i64>| sides.iter().zip(row).map(|(x, a)| x.clone() * a).sum();
        let solved = Matrix { rows }.inverse()?.rows.into_iter().map(times_sides);
        Ok(Instance { statement, iterations: loops.iter().copied().zip(solved).collect() })
    }

    /// The code of `nodes`, which lie in the loops `around`, where `context` holds.
    fn sequence(
        &self,
        nodes: &[Node],
        context: &Polyhedron,
        around: &[&LoopNode],
    ) -> Result<Vec<Code>, Reason> {
        let mut sequence = Vec::new();
        for node in nodes {
            let statements = node.statements();
            let is_inside = |image: &&Image| statements.contains(&image.instance.statement);
            let images: Vec<_> = self.images.iter().filter(is_inside).collect();
            let Some(first) = images.first() else { continue };
            let unbound = node.as_loop().map(|level| self.counters_of(level).ends[0]);
            let is_bound = |symbol| unbound.is_none_or(|unbound| symbol < unbound.into());
            let (mut context, mut tests) = (context.clone(), Vec::new());
            for constraint in first.constraints.iter().filter(|form| form.symbols().all(is_bound)) {
                let is_common = images.iter().all(|image| image.constraints.contains(constraint));
                if is_common && !context.implies(constraint) {
                    context.require(constraint.clone());
                    tests.push(constraint.clone());
                }
            }
            let code = match node {
                Node::Statement(_) => Code::Run(first.instance.clone()),
                Node::Loop(level) => self.level(level, &images, context, around)?,
            };
            match sequence.last_mut() {
                _ if tests.is_empty() => sequence.push(code),
                Some(Code::If(same, body)) if *same == tests => body.push(code),
                _ => sequence.push(Code::If(tests, vec![code])),
            }
        }
        Ok(sequence)
    }

    fn level(
        &self,
        level: &LoopNode,
        images: &[&Image],
        mut context: Polyhedron,
        around: &[&LoopNode],
    ) -> Result<Code, Reason> {
        let LoopCounters { ends, counter } = self.counters_of(level);
        let shadows: Vec<_> = images.iter().map(|image| &image.shadows[around.len()]).collect();
        let (bounds, mut facts) = covering_bounds(&shadows, counter.into(), &context)?;
        for fact in facts.iter_mut().filter(|_| level.kind == LoopKind::Threads) {
            let end = ends[usize::from(fact.coefficient(counter) < 0)];
            *fact = fact.with(counter.into(), &end.into());
        }
        context.extend(facts.iter().cloned());
        let body = self.sequence(&level.body, &context, &[around, &[level]].concat())?;

        let threads = |body, bounds, grain| {
            let (work, accumulators) = (self.work(images, ends[0]), level.accumulators.clone());
            Ok(Code::Threads(Threads { ends, bounds, grain, work, accumulators, body }))
        };
        if level.kind == LoopKind::Threads {
            return threads(body, bounds, grain(level, level));
        }
        let kind = if level.kind.is_point_loop() { level.kind } else { LoopKind::Sequential };
        let (privates, accumulators) = (self.privates(level), level.accumulators.clone());
        let mut new = For { counter, bounds, kind, facts, privates, accumulators, body };
        if around.last().is_some_and(|parent| matches!(parent.kind, LoopKind::Wavefront(_))) {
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
        (is_ragged || Code::ignores(&new.body, new.counter))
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
