//! The working behind the dependences, as `deps --steps` shows it.
//!
//! Each pair of accesses goes through the textbook's tests, the cheapest first, until one refutes it.
//! Its subscripts are taken [one at a time](equation). Then come the cases of which instance runs
//! first, each with Banerjee's bounds for its directions, the elimination and the Omega test.

mod equation;
mod notation;

use std::cmp::Ordering;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use self::equation::SubscriptEquation;
use self::notation::Blackboard;
use crate::loops::dependence::{Dependence, Dependences, Precision, StaticAccess, distance_in};
use crate::loops::math::{Affine, Elimination, LoopId, Polyhedron, Search, Symbol};
use crate::loops::model::{Speller, StatementId};
use crate::loops::refinement::{Alternatives, CaseList, are_in_opposite_arms};

/// Nobody reads a longer list of pieces, and each pair of accesses would repeat it.
const MOST_LISTED: usize = 64;

/// How the first instance's iteration compares with the second's, in the outermost common loops.
type Directions = [(LoopId, Ordering)];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Ruling {
    /// There is no solution.
    Refuted,
    Open,
}

/// What a test says.
struct Finding {
    text: String,
    ruling: Ruling,
}

impl Ruling {
    fn because(self, text: String) -> Finding {
        Finding { text, ruling: self }
    }
}

pub(super) fn working(speller: &Speller, found: &Dependences) -> Vec<String> {
    let (nest, board) = (speller.nest, Blackboard { speller, nest: speller.nest });
    let mut sheet = Worksheet::new(board, found);
    let all = StaticAccess::all(nest);
    let shown: Vec<_> = all.values().filter(|access| !nest.is_check(access.statement)).collect();
    for (position, &first) in shown.iter().enumerate() {
        for &second in shown[position..].iter().filter(|second| first.conflicts_with(second)) {
            // The books prime the read.
            match first.is_write {
                _ if first == second && nest.statements[first.statement].loops.is_empty() => {}
                true => sheet.test_pair([first, second], Ordering::Less),
                false => sheet.test_pair([second, first], Ordering::Greater),
            }
        }
    }
    if sheet.lines.is_empty() { Vec::new() } else { [board.normalizations(), sheet.lines].concat() }
}

/// The costly parts of the working on a system.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Stage {
    State,
    Solve,
}

struct Worksheet<'a> {
    board: Blackboard<'a>,
    /// The dependences from one statement to another, with which the working ends.
    found: FxHashMap<[StatementId; 2], Vec<&'a Dependence>>,
    /// The lines of each stage so far. Many pairs of accesses have the same system.
    worked: FxHashMap<(Stage, Polyhedron, Rc<Alternatives>), Vec<String>>,
    lines: Vec<String>,
}

impl<'a> Worksheet<'a> {
    fn new(board: Blackboard<'a>, dependences: &'a Dependences) -> Self {
        let mut found = FxHashMap::<_, Vec<_>>::default();
        for dependence in dependences.values() {
            found.entry(dependence.statements()).or_default().push(dependence);
        }
        Self { board, found, worked: FxHashMap::default(), lines: Vec::new() }
    }

    fn between(&self, [from, to]: [&StaticAccess; 2]) -> Vec<&'a Dependence> {
        let near = self.found.get(&[from.statement, to.statement]).into_iter().flatten();
        near.copied().filter(|edge| [&edge.from, &edge.to] == [from, to]).collect()
    }

    fn write(&mut self, depth: usize, line: impl AsRef<str>) {
        self.lines.push("  ".repeat(depth) + line.as_ref());
    }

    /// Writes what some tests say, up to the first that refutes.
    fn write_all(&mut self, depth: usize, findings: impl IntoIterator<Item = Finding>) -> Ruling {
        for Finding { text, ruling } in findings {
            self.write(depth, text);
            if ruling == Ruling::Refuted {
                return ruling;
            }
        }
        Ruling::Open
    }

    /// `in_body` is how the two compare in the order of the source.
    fn test_pair(&mut self, ends @ [first, second]: [&StaticAccess; 2], in_body: Ordering) {
        let nest = self.board.nest;
        let loops =
            nest.statements[first.statement].common_loops(&nest.statements[second.statement]);
        self.write(
            0,
            format!("{}, and {}", self.instance(first, false), self.instance(second, true)),
        );
        if first.place.cell().is_none() {
            self.write(1, "a scalar has no subscripts to test");
            let mut ways = vec![ends, [second, first]];
            if in_body.is_gt() {
                ways.reverse();
            }
            ways.dedup();
            let edges = Vec::from_iter(ways.into_iter().flat_map(|way| self.between(way)));
            return self.conclude(1, &edges);
        }
        let Some(equations) = self.test_subscripts(ends) else {
            return self.write(1, "so they never meet");
        };
        let mut cases = cases(loops, first == second);
        cases.retain(|directions| equations.iter().all(|equation| equation.allows(directions)));
        let pairs = first.meetings(second, nest);
        if cases.is_empty() {
            return self.write(1, "so no two instances meet");
        } else if pairs.is_plainly_empty() {
            return self
                .write(1, "but their constraints contradict each other, so they never meet");
        }
        let pieces = Rc::new(Alternatives::new(nest, ends, &pairs));
        self.work(Stage::State, &pairs, &pieces);
        for directions in cases {
            let carried = directions.last().filter(|(_, order)| order.is_ne());
            let is_forward = carried.map_or(in_body, |&(_, order)| order).is_lt();
            let in_order = if is_forward { [first, second] } else { [second, first] };
            let mut meant = self.between(in_order);
            meant.retain(|edge| edge.carrier() == carried.map(|&(id, _)| id));
            self.write(1, self.question(&directions));
            let bounds = equations.iter().filter(|equation| equation.depends_on(&directions));
            let bounds = bounds.filter_map(|equation| equation.banerjee(&directions));
            let pairs = under(&directions, pairs.clone());
            let is_one_iteration = directions.iter().all(|(_, order)| order.is_eq());
            if is_one_iteration && are_in_opposite_arms(nest, ends) {
                self.write(2, "they are in opposite arms of a branch");
            } else if self.write_all(2, bounds) == Ruling::Open {
                if meant.iter().any(|edge| edge.precision == Precision::SkipsPieces) {
                    self.write(2, "the pieces are not all tried");
                } else {
                    self.work(Stage::Solve, &pairs, &pieces);
                }
            }
            self.conclude(2, &meant);
        }
    }

    /// Writes one stage, which is worked out only the first time.
    fn work(&mut self, stage: Stage, pairs: &Polyhedron, pieces: &Rc<Alternatives>) {
        let (question, start) = ((stage, pairs.clone(), pieces.clone()), self.lines.len());
        if let Some(lines) = self.worked.get(&question) {
            return self.lines.extend_from_slice(lines);
        }
        match stage {
            Stage::State => self.state(pairs, pieces),
            Stage::Solve if pieces.lists.is_empty() => self.solve(pairs.clone()),
            Stage::Solve => self.solve_in_pieces(pairs, pieces),
        }
        self.worked.insert(question, self.lines[start..].to_vec());
    }

    fn state(&mut self, pairs: &Polyhedron, pieces: &Alternatives) {
        self.write(1, format!("the system: {}", self.board.system(pairs)));
        pieces.lists.iter().for_each(|list| self.write_pieces(list, pairs));
        let is_auxiliary = |at| matches!(at, Symbol::Auxiliary(_) | Symbol::LaterAuxiliary(_));
        if pieces.lists.iter().flat_map(CaseList::symbols).any(is_auxiliary) {
            self.write(1, "where each `_q` is an integer: a quotient, a remainder or a choice");
        }
    }

    /// What each case of a quotient or a condition adds to `pairs`.
    fn write_pieces(&mut self, list: &CaseList, pairs: &Polyhedron) {
        if list.len() > MOST_LISTED {
            return self.write(1, format!("and in pieces: {} cases, too many to list", list.len()));
        }
        for (position, case) in list.cases().iter().enumerate() {
            let is_new =
                |form: &Affine| !pairs.constraints().any(|known| form.follows_from(&known));
            let system = self.board.system(&Polyhedron::new(case.constraints().filter(is_new)));
            self.write(
                1,
                format!(
                    "{} {system}",
                    if position == 0 { "and in pieces:" } else { "           or:" }
                ),
            );
        }
    }

    /// "the read of `a[i - 1]` in S1 at (i', j')".
    fn instance(&self, access: &StaticAccess, is_primed: bool) -> String {
        let symbol = if is_primed { Symbol::Later } else { Symbol::Iteration };
        let loops = &self.board.nest.statements[access.statement].loops;
        let counters = Vec::from_iter(loops.iter().map(|&id| self.board.name(symbol(id))));
        let at =
            if loops.is_empty() { String::new() } else { format!(" at ({})", counters.join(", ")) };
        let action = if access.is_write { "write" } else { "read" };
        format!("the {action} of {}{at}", access.text(self.board.speller))
    }

    /// The equations of the affine subscripts, unless one of them has no solution.
    fn test_subscripts(&mut self, ends: [&StaticAccess; 2]) -> Option<Vec<SubscriptEquation<'a>>> {
        let [first, second] = ends.map(|end| self.board.nest.access_function(&end.place));
        let (statements, mut equations) = (ends.map(|end| end.statement), Vec::new());
        for (number, subscripts) in (1..).zip(first.iter().zip(&second)) {
            let (Some(first), Some(second)) = subscripts else {
                let has_pieces = |end: &&StaticAccess| {
                    end.place.subscripts()[number - 1]
                        .computed()
                        .is_none_or(|index| self.board.nest.pieces.of(index).is_some())
                };
                let verdict = if ends.iter().all(has_pieces) {
                    "affine in pieces"
                } else {
                    "not affine, so assume that they meet in it"
                };
                self.write(1, format!("subscript {number} is {verdict}"));
                continue;
            };
            let equation = SubscriptEquation::new(self.board, statements, [first, second]);
            self.write(1, format!("subscript {number} is {}", equation.text()));
            if self.write_all(2, equation.findings()) == Ruling::Refuted {
                return None;
            }
            equations.push(equation);
        }
        Some(equations)
    }

    /// "carried by `j`, with i == i' and j < j'?"
    fn question(&self, directions: &Directions) -> String {
        let relation = |&(id, order): &(LoopId, Ordering)| {
            let is_downward = self.board.shown(&id.into()).coefficient(id) < 0;
            let sign = match if is_downward { order.reverse() } else { order } {
                Ordering::Less => "<",
                Ordering::Equal => "==",
                Ordering::Greater => ">",
            };
            format!("{} {sign} {}", self.board.name(id.into()), self.board.name(Symbol::Later(id)))
        };
        let relations = Vec::from_iter(directions.iter().map(relation)).join(" and ");
        match directions.last() {
            None => "loop-independent, with no loop around both?".into(),
            Some((_, Ordering::Equal)) => format!("loop-independent, with {relations}?"),
            Some(&(id, _)) => {
                format!("carried by `{}`, with {relations}?", self.board.nest.loop_name(id))
            }
        }
    }

    /// Fourier-Motzkin elimination and, unless that ends in a contradiction, the Omega test.
    fn solve(&mut self, pairs: Polyhedron) {
        let (board, mut steps, mut before) = (self.board, Vec::new(), pairs.clone());
        pairs.clone().project(&|_| false, Some(&mut steps));
        for Elimination { symbol, equation, left } in steps {
            let step = match equation {
                Some(equation) => format!("substitute {}", board.solved(&equation, symbol)),
                None => {
                    let bounds: Vec<_> =
                        before.constraints().filter(|form| form.mentions(symbol)).collect();
                    format!(
                        "eliminate {} from {}",
                        board.name(symbol),
                        board.bounds(symbol, bounds.iter())
                    )
                }
            };
            if left.is_plainly_empty() {
                return self.write(2, step + ": a contradiction");
            }
            self.write(2, format!("{step}: that leaves {}", board.system(&left)));
            before = left;
        }
        let answer = match pairs.search() {
            Search::Found(point) if point.symbols().next().is_none() => return,
            Search::Found(point) => format!("finds {}", board.point(&pairs.simplest_point(point))),
            Search::Empty => "finds no solution in integers".into(),
            Search::Unknown => "gives up".into(),
        };
        self.write(2, format!("no contradiction, and the Omega test {answer}"));
    }

    /// The Omega test, on each way to choose among the pieces.
    fn solve_in_pieces(&mut self, pairs: &Polyhedron, pieces: &Alternatives) {
        let parts = pieces.parts(pairs, &mut 0);
        let mut answer = "finds no solution in integers with any of the pieces";
        for part in &parts.polyhedra {
            match part.search() {
                Search::Found(point) => {
                    let point = self.board.point(&part.simplest_point(point));
                    let tried = if parts.skips_pieces { "without all the" } else { "with the" };
                    return self.write(2, format!("{tried} pieces, the Omega test finds {point}"));
                }
                Search::Unknown => answer = "gives up",
                Search::Empty => {}
            }
        }
        self.write(2, format!("the Omega test {answer}"));
    }

    /// Names the dependences that the working has led to.
    fn conclude(&mut self, depth: usize, dependences: &[&Dependence]) {
        if dependences.is_empty() {
            self.write(depth, "so there is no dependence");
        }
        for dependence in dependences {
            self.write(depth, format!("so there is {}", dependence.text(self.board.speller)));
        }
    }
}

/// The ways in which one of two instances can run first: a loop carries them, either way round, or
/// they are in the same iteration. An access against itself needs only one way round.
fn cases(loops: &[LoopId], is_itself: bool) -> Vec<Vec<(LoopId, Ordering)>> {
    let (mut cases, mut same) = (Vec::new(), Vec::new());
    for &id in loops {
        let carried = |order| [&same[..], &[(id, order)]].concat();
        cases.push(carried(Ordering::Less));
        cases.extend((!is_itself).then(|| carried(Ordering::Greater)));
        same.push((id, Ordering::Equal));
    }
    cases.extend((!is_itself).then_some(same));
    cases
}

/// Those of `pairs` whose iterations compare as `directions` say.
fn under(directions: &Directions, mut pairs: Polyhedron) -> Polyhedron {
    for &(id, order) in directions {
        match order {
            Ordering::Less => pairs.require(distance_in(id) - 1),
            Ordering::Equal => pairs.equate(distance_in(id)),
            Ordering::Greater => pairs.require(-distance_in(id) - 1),
        }
    }
    pairs
}
