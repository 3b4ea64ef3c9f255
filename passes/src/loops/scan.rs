//! From a schedule to loops: finding their bounds by Fourier-Motzkin elimination.
//!
//! A statement's rows are inverted, to put its domain in terms of the new counters. Eliminating the
//! counters from the innermost outward then leaves, at each step, the bounds of one loop in terms of
//! those around it (Ancourt and Irigoin, "Scanning Polyhedra with DO Loops", 1991). A loop with
//! several statements covers all of their ranges. Whatever constraint of a statement no loop has
//! enforced becomes an `if`, so each instance runs exactly once, however rough the elimination was.

use super::code::{Code, Counter, For, Instance, Listing, Threads};
use super::math::{Affine, Formula, Matrix, Symbol, System};
use super::model::{Nest, Place};
use super::schedule::{Level, Manner, Node, Schedule};
use super::tune::cost;

/// A task whose range is of an innermost loop gets at least this many neighbouring elements.
const STREAM_GRAIN: i64 = 256;

/// A statement in terms of the new counters.
struct Piece {
    instance: Instance,
    constraints: Vec<Affine>,
    /// For each loop around it, the constraints that are left once the inner ones are eliminated.
    shadows: Vec<System>,
}

/// The code of a schedule. There is none if a map is not unimodular, if the numbers grow too
/// large, or if the iterations that should run together do not take the same path.
pub(crate) fn scan(nest: &Nest, schedule: &Schedule) -> Option<Listing> {
    let privacies = schedule.privacies(nest).into_iter().collect::<Option<_>>()?;
    let mut scanner =
        Scanner { nest, privacies, counters: Vec::new(), levels: Vec::new(), pieces: Vec::new() };
    for path in schedule.paths() {
        scanner.add_counters(&schedule.along(&path));
    }
    for (statement, around) in schedule.placements() {
        let piece = scanner.piece(statement, &around)?;
        let never_runs = piece.shadows.iter().any(System::is_plainly_empty)
            || piece.shadows.first().is_some_and(System::is_empty);
        scanner.pieces.extend((!never_runs).then_some(piece));
    }
    let body = scanner.sequence(&schedule.nodes, &System::default(), 0, false)?;
    Some(Listing { counters: scanner.counters, body })
}

struct Scanner<'a> {
    nest: &'a Nest,
    privacies: Vec<Vec<&'a Level>>,
    counters: Vec<Counter>,
    /// Each loop with its counter. The two before that are for the ends of a task's range.
    levels: Vec<(&'a Level, usize)>,
    pieces: Vec<Piece>,
}

impl<'a> Scanner<'a> {
    fn add_counters(&mut self, along: &[&'a Level]) {
        let (&level, around) = along.split_last().expect("a path is not empty");
        let source = &self.nest.loops[level.origin];
        let mut name = match level.manner {
            Manner::Tiles(_) => format!("{}_tile", source.name),
            Manner::Wavefront(_) => "front".into(),
            Manner::Threads => format!("{}_part", source.name),
            _ => source.name.clone(),
        };
        while around.iter().any(|outer| self.counters[self.counter(outer)].name == name) {
            name.push('_');
        }
        let goes_down = |row: &Affine| {
            matches!(row.terms(), &[(Symbol::Iteration(it), sign)]
                if sign * self.nest.loops[it].step < 0)
        };
        let descends = level.manner.visits_points() && level.rows.values().all(goes_down);
        let stem = if level.manner == Manner::Threads { &source.name } else { &name };
        for name in [format!("{stem}_first"), format!("{stem}_last")] {
            self.counters.push(Counter { name, origin: level.origin, descends: false });
        }
        self.levels.push((level, self.counters.len()));
        self.counters.push(Counter { name, origin: level.origin, descends });
    }

    fn counter(&self, level: &Level) -> usize {
        self.levels
            .iter()
            .find(|known| std::ptr::eq(known.0, level))
            .expect("every loop has a counter")
            .1
    }

    fn piece(&self, statement: usize, around: &[&Level]) -> Option<Piece> {
        let instance = self.inverted(statement, around)?;
        let symbol = |level: &Level, back: usize| {
            Affine::from(Symbol::Generated(self.counter(level) - back))
        };
        let mut system = System::new(
            self.nest.statements[statement].domain.constraints().map(|it| instance.rewritten(&it)),
        );
        for (depth, level) in around.iter().enumerate() {
            let row = instance.rewritten(&level.rows[&statement]);
            let width = if level.manner.visits_points() { 1 } else { level.manner.width() };
            let start = match level.manner {
                Manner::Wavefront(_) => {
                    (symbol(level, 0) - symbol(around.get(depth + 1)?, 0)) * width
                }
                _ => symbol(level, 0) * width,
            };
            let (low, high) = match level.manner {
                Manner::Threads => (symbol(level, 2), symbol(level, 1)),
                _ => (start.clone(), start + (width - 1)),
            };
            system.require(row.clone() - low);
            system.require(high - row);
        }
        let constraints: Vec<_> = system.constraints().collect();
        constraints.iter().all(Affine::is_modest).then_some(())?;
        let mut shadows = Vec::new();
        for level in around.iter().rev() {
            let counter = self.counter(level);
            if level.manner == Manner::Threads {
                // The whole range is the one in which a task for a single value would have work.
                let whole = |form: Affine| {
                    form.substituted(|it| {
                        [1, 2]
                            .iter()
                            .any(|back| it == Symbol::Generated(counter - back))
                            .then(|| symbol(level, 0))
                    })
                };
                system = System::new(system.constraints().map(whole));
            }
            system = system.projected(|symbol| symbol <= Symbol::Generated(counter));
            shadows.push(system.clone());
        }
        shadows.reverse();
        Some(Piece { instance, constraints, shadows })
    }

    /// Solves the statement's rows for its source iterations. A row that depends on those
    /// before it is left as a constraint.
    fn inverted(&self, statement: usize, around: &[&Level]) -> Option<Instance> {
        let loops = &self.nest.statements[statement].loops;
        let points: Vec<_> = around.iter().filter(|level| level.manner.visits_points()).collect();
        let (mut rows, mut sides) = (Vec::new(), Vec::new());
        for level in &points {
            let row = &level.rows[&statement];
            rows.push(
                loops.iter().map(|&index| row.coefficient(Symbol::Iteration(index))).collect(),
            );
            if points.len() == loops.len()
                || Matrix::orthogonal_to(loops.len(), &rows)?.len() + rows.len() == loops.len()
            {
                sides.push(Affine::from(Symbol::Generated(self.counter(level))) - row.constant);
            } else {
                rows.pop();
            }
        }
        let inverse =
            Some(Matrix { rows }).filter(|matrix| matrix.rows.len() == loops.len())?.inverse()?;
        let solved = |row: &Vec<i64>| {
            row.iter().zip(&sides).map(|(&factor, side)| side.clone() * factor).sum()
        };
        Some(Instance {
            statement,
            iterations: loops.iter().copied().zip(inverse.rows.iter().map(solved)).collect(),
        })
    }

    fn sequence(
        &self,
        nodes: &[Node],
        context: &System,
        depth: usize,
        is_front: bool,
    ) -> Option<Vec<Code>> {
        let mut sequence = Vec::new();
        for node in nodes {
            let statements = node.statements();
            let pieces: Vec<_> = self
                .pieces
                .iter()
                .filter(|piece| statements.contains(&piece.instance.statement))
                .collect();
            let Some(first) = pieces.first() else { continue };
            let unbound =
                Symbol::Generated(node.level().map_or(usize::MAX, |level| self.counter(level) - 2));
            let (mut context, mut conditions) = (context.clone(), Vec::new());
            for constraint in
                first.constraints.iter().filter(|it| it.symbols().all(|symbol| symbol < unbound))
            {
                if pieces.iter().all(|piece| piece.constraints.contains(constraint))
                    && !context.implies(constraint)
                {
                    context.require(constraint.clone());
                    conditions.push(constraint.clone());
                }
            }
            let code = match node {
                Node::Statement(_) => Code::Run(first.instance.clone()),
                Node::Loop(level) => self.level(level, &pieces, context, depth, is_front)?,
            };
            match sequence.last_mut() {
                _ if conditions.is_empty() => sequence.push(code),
                Some(Code::If(same, body)) if *same == conditions => body.push(code),
                _ => sequence.push(Code::If(conditions, vec![code])),
            }
        }
        Some(sequence)
    }

    /// `is_front` says that the loop goes through the tiles of one diagonal.
    fn level(
        &self,
        level: &Level,
        pieces: &[&Piece],
        mut context: System,
        depth: usize,
        is_front: bool,
    ) -> Option<Code> {
        let counter = self.counter(level);
        let symbol = Symbol::Generated(counter);
        let shadows: Vec<_> = pieces.iter().map(|piece| &piece.shadows[depth]).collect();
        let (first, mut facts) = side(&shadows, symbol, 1, &context)?;
        let (last, upper) = side(&shadows, symbol, -1, &context)?;
        facts.extend(upper);
        let ends = [counter - 2, counter - 1];
        let [low, high] = ends.map(|end| Affine::from(Symbol::Generated(end)));
        if level.manner == Manner::Threads {
            facts = facts
                .iter()
                .map(|fact| {
                    fact.with(symbol, if fact.coefficient(symbol) > 0 { &low } else { &high })
                })
                .collect();
        }
        facts.iter().for_each(|fact| context.require(fact.clone()));

        let body = self.sequence(
            &level.body,
            &context,
            depth + 1,
            matches!(level.manner, Manner::Wavefront(_)),
        )?;
        let is_private =
            |&variable: &usize| self.privacies[variable].iter().any(|it| std::ptr::eq(*it, level));
        let privates: Vec<_> = (0..self.privacies.len()).filter(is_private).collect();
        let threads = |body: Vec<Code>, first, last| {
            let accumulators = level.accumulators.clone();
            let (grain, work) =
                (if is_front { 1 } else { grain(level, level) }, self.work(pieces, ends[0]));
            Code::Threads(Threads { ends, first, last, grain, work, accumulators, body })
        };
        let manner = if level.manner.visits_points() { level.manner } else { Manner::Plain };
        let accumulators = if is_front { Vec::new() } else { level.accumulators.clone() };
        let plain = |body, first, last| For {
            counter,
            first,
            last,
            manner,
            facts,
            privates,
            accumulators,
            body,
        };
        match level.manner {
            Manner::Threads => Some(threads(body, first, last)),
            _ if is_front => {
                Some(threads(vec![Code::For(plain(body, low.into(), high.into()))], first, last))
            }
            _ => {
                let made = plain(body, first, last);
                let is_ragged =
                    matches!(manner, Manner::Jammed(_)) && made.ragged_child().is_some();
                let takes_one_path = is_ragged || Code::ignores(&made.body, counter);
                (manner == Manner::Plain || takes_one_path && self.can_accumulate(&made))
                    .then_some(Code::For(made))
            }
        }
    }

    /// A cell that lanes accumulate into is loaded ahead of the loop, so no `if` may guard it.
    fn can_accumulate(&self, made: &For) -> bool {
        let guarded = made.body.iter().flat_map(|code| Code::instances(code.body()));
        let mut targets = guarded.map(|instance| &self.nest.statements[instance.statement].target);
        let is_accumulated = |place: &Place| made.accumulators.iter().any(|it| it.0 == *place);
        !targets.any(|place: &Place| place.cell().is_some() && is_accumulated(place))
    }

    /// How much the deepest of the statements has to do once the counters below `unbound` are fixed.
    fn work(&self, pieces: &[&Piece], unbound: usize) -> (f64, Vec<(Formula, Formula)>) {
        let depth = |piece: &&&Piece| piece.instance.iterations.len();
        let deepest = pieces.iter().max_by_key(depth).expect("a loop has a statement");
        let peers = pieces.iter().filter(|piece| depth(piece) == depth(&deepest));
        let cycles =
            peers.map(|piece| cost::instance_cycles(self.nest, piece.instance.statement)).sum();
        let system = System::new(deepest.constraints.iter().cloned());
        let range = |(_, iteration): &(usize, Affine)| {
            let shadow = system.shadow_on(iteration, |symbol| symbol < Symbol::Generated(unbound));
            let end = |sign| Some(side(&[&shadow], Symbol::Sought, sign, &System::default())?.0);
            end(1).zip(end(-1))
        };
        (cycles, deepest.instance.iterations.iter().filter_map(range).collect())
    }
}

/// The lower (`sign` 1) or upper bound on `symbol` that covers all the shadows, and the constraints
/// that it enforces.
fn side(
    shadows: &[&System],
    symbol: Symbol,
    sign: i64,
    context: &System,
) -> Option<(Formula, Vec<Affine>)> {
    let mut lists: Vec<Vec<Affine>> = Vec::new();
    for shadow in shadows {
        let bounds =
            shadow.constraints().filter(|it| it.coefficient(symbol).signum() == sign).collect();
        if !lists.contains(&bounds) {
            lists.push(bounds);
        }
    }
    let follows = |constraint: &Affine, from: &[Affine]| {
        let is_stronger =
            |known: &Affine| constraint.offset_from(known).is_some_and(|gap| gap >= 0);
        from.iter().any(is_stronger)
            || !from.is_empty()
                && from
                    .iter()
                    .fold(context.clone(), |system, it| system.and(it.clone()))
                    .implies(constraint)
    };
    let mut facts: Vec<Affine> = Vec::new();
    for constraint in lists.iter().flatten() {
        if !facts.contains(constraint) && lists.iter().all(|list| follows(constraint, list)) {
            facts.push(constraint.clone());
        }
    }
    let needed = |list: &[Affine], given: &[Affine]| {
        let mut list = list.to_vec();
        for position in (0..list.len()).rev() {
            let constraint = list.remove(position);
            if !follows(&constraint, &[&list, given].concat()) {
                list.insert(position, constraint);
            }
        }
        list.iter().map(|constraint| Formula::bound_on(symbol, constraint)).collect::<Vec<_>>()
    };
    let [tightest, loosest] = match sign {
        1 => [Formula::greatest::<Vec<_>>, Formula::least::<Vec<_>>],
        _ => [Formula::least::<Vec<_>>, Formula::greatest::<Vec<_>>],
    };
    let mut bounds = needed(&facts, &[]);
    let own: Vec<_> = lists.iter().map(|list| needed(list, &facts)).collect();
    if own.iter().all(|list| !list.is_empty()) {
        bounds.push(loosest(own.into_iter().map(tightest).collect()));
    }
    (!bounds.is_empty()).then(|| (tightest(bounds), facts))
}

/// The length that a task's range of `shared` should be a multiple of, for the sake of `level`.
fn grain(shared: &Level, level: &Level) -> i64 {
    let follows = level.manner.visits_points()
        && level.rows.iter().any(|(statement, row)| {
            shared.rows[statement].symbols().any(|symbol| row.mentions(symbol))
        });
    let is_streamed = follows && level.is_innermost();
    let own = if is_streamed {
        STREAM_GRAIN
    } else if follows {
        level.manner.width()
    } else {
        1
    };
    level.children().map(|child| grain(shared, child)).fold(own, i64::max)
}
