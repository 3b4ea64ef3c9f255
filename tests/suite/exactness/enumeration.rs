//! Random nests, and their dependences by brute force.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;

use crate::nests::case::{ARRAYS, Access, COUNTERS, Case, Form, Item};

/// A dependence, as `deps` lists it.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Edge {
    pub kind: &'static str,
    pub array: String,
    /// Those of the earlier and the later statement.
    pub lines: [u32; 2],
    pub vector: Vec<String>,
}

struct Generator<'a> {
    random: &'a mut Rng,
    rank: usize,
    deepest: usize,
    /// The steps of the loops around the current place.
    steps: Vec<i64>,
    loops: usize,
    /// Whether the outermost loop ends at `n`.
    is_symbolic: bool,
}

/// A tree of loops, rectangular or triangular, strided or not, up or down, with affine conditions.
/// Its subscripts are coupled, and have coefficients up to 5. Some statement of it runs.
pub fn any_nest(random: &mut Rng, is_symbolic: bool) -> Case {
    let (rank, deepest) = (random.usize(1..=2), [1, 2, 2, 2, 3, 3][random.usize(..6)]);
    let mut generator =
        Generator { random, rank, deepest, steps: Vec::new(), loops: 0, is_symbolic };
    loop {
        generator.loops = 0;
        let (case, mut instances) =
            (Case { root: generator.any_loop(), n: 0, rank, reach: 200 }, 0);
        case.enumerate(|_| instances += 1);
        if instances > 0 {
            return case;
        }
    }
}

impl Generator<'_> {
    fn any_loop(&mut self) -> Item {
        let (name, step) = (self.loops, [1_i64, 1, 1, 1, -1, -1, 2, 3, -2][self.random.usize(..9)]);
        let low = self.random.i64(-1..=2);
        let high = low + step.abs() * self.random.i64(1..=2) + self.random.i64(0..=3);
        let mut ends = [low, high].map(|end| Form(end, 0, Vec::new()));
        if self.steps.is_empty() {
            ends[1].1 = self.is_symbolic.into();
        } else if self.random.u8(..3) == 0 {
            let outer = self.random.usize(..self.steps.len());
            // Between two long steps there is no one way to number the iterations.
            let is_plain = step.abs() == 1 || self.steps[outer].abs() == 1;
            let end = if is_plain { self.random.usize(..2) } else { usize::from(step > 0) };
            ends[end] = Form::counter(outer, self.random.i64(-1..=1));
        }
        self.loops += 1;
        self.steps.push(step);
        let body = (0..[1, 1, 2][self.random.usize(..3)]).map(|_| self.item()).collect();
        self.steps.pop();
        let [low, high] = ends;
        Item::Loop(name, low, high, step, body)
    }

    fn item(&mut self) -> Item {
        let has_room = self.steps.len() < self.deepest && self.loops < COUNTERS.len();
        match self.random.u8(..8) {
            0 => Item::If(self.form(), self.random.u8(..4) == 0, vec![self.item()]),
            1..7 if has_room => self.any_loop(),
            _ => {
                let reads = (0..self.random.usize(1..=2)).map(|_| self.access()).collect();
                Item::Statement(self.access(), reads, false)
            }
        }
    }

    fn access(&mut self) -> Access {
        let array = usize::from(self.random.u8(..5) == 0);
        Access(array, (0..self.rank).map(|_| self.form()).collect())
    }

    fn form(&mut self) -> Form {
        let factors = [0, 0, 0, 1, 1, 1, -1, -1, 2, 2, -2, 3, -3, 4, 5];
        let row = self.steps.iter().map(|_| factors[self.random.usize(..factors.len())]).collect();
        Form(self.random.i64(-4..=4), 0, row)
    }
}

/// A statement's line, and the loops around it.
type Position = (u32, Vec<usize>);

/// Notes the position of each statement in `item`, which starts on `line`.
fn locate(
    item: &Item,
    (line, loops): &mut Position,
    positions: &mut BTreeMap<*const Item, Position>,
) {
    let (name, body) = match item {
        Item::Loop(name, .., body) => (Some(*name), body),
        Item::If(.., body) => (None, body),
        Item::Statement(..) => {
            positions.insert(item, (*line, loops.clone()));
            return *line += 1;
        }
    };
    let mut inside = (*line + 1, loops.iter().copied().chain(name).collect());
    body.iter().for_each(|item| locate(item, &mut inside, positions));
    *line = inside.0 + 1;
}

/// An access of the source: its statement's position, whether it writes, and what it names.
type Reference<'a> = (&'a Position, bool, &'a Access);

/// A dependence for each pair of accesses and each loop that carries two of their instances.
pub fn enumerated(case: &Case) -> Vec<Edge> {
    let mut positions = BTreeMap::new();
    locate(&case.root, &mut (3, Vec::new()), &mut positions);
    let mut touches = BTreeMap::<usize, Vec<(Reference, Vec<i64>)>>::new();
    let mut distances = BTreeMap::<_, BTreeSet<Vec<i64>>>::new();
    case.enumerate(|at| {
        let Item::Statement(target, reads, _) = at.item else { unreachable!() };
        let position = &positions[&std::ptr::from_ref(at.item)];
        for (access, writes) in reads.iter().map(|read| (read, false)).chain([(target, true)]) {
            let (to, earlier) =
                ((position, writes, access), touches.entry(case.cell(access, at)).or_default());
            for (from, iteration) in earlier.iter().filter(|(from, _)| writes || from.1) {
                let common = from.0.1.iter().zip(&position.1).take_while(|(a, b)| a == b).count();
                let vector: Vec<_> = (0..common)
                    .map(|at_depth| at.iteration[at_depth] - iteration[at_depth])
                    .collect();
                let carrier = vector.iter().position(|&distance| distance != 0);
                distances.entry((*from, to, carrier)).or_default().insert(vector);
            }
            earlier.push((to, at.iteration.clone()));
        }
    });
    let mut edges = Vec::new();
    for ((from, to, _), vectors) in distances {
        let kind = match (from.1, to.1) {
            (true, false) => "flow",
            (false, _) => "anti",
            (true, true) => "output",
        };
        let depths = 0..vectors.first().unwrap().len();
        let vector =
            depths.map(|depth| entry(vectors.iter().map(|vector| vector[depth]).collect()));
        let (array, lines) = (ARRAYS[from.2.0].into(), [from.0.0, to.0.0]);
        edges.push(Edge { kind, array, lines, vector: vector.collect() });
    }
    edges.sort();
    edges
}

/// The tightest entry of a vector for these distances.
fn entry(distances: BTreeSet<i64>) -> String {
    match (*distances.first().unwrap(), *distances.last().unwrap()) {
        (least, greatest) if least == greatest => return least.to_string(),
        (1.., _) => "+",
        (0, _) => "0+",
        (_, ..0) => "-",
        (_, 0) => "0-",
        _ => "*",
    }
    .into()
}
