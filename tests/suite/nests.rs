//! The loop optimizer against brute force: seeded random nests, whose iterations are enumerated here.

pub mod case;
mod one_view;

use std::collections::BTreeMap;

use fastrand::Rng;
use loupec::passes::loops::{Request, describe};
use loupec::passes::{CacheSizes, Level, Verdict};
use loupec::{Error, Options, Program, Source};

use self::case::{Access, COUNTERS, Case, Form, Instance, Item, cases};

fn requesting(steps: &[String], is_forced: bool) -> Options {
    let (mut options, mut request) = (Options::default(), Request::default());
    request.steps = steps.iter().map(|step| step.parse().unwrap()).collect();
    (request.line, request.is_forced) = (Some(3), is_forced);
    (options.request, options.level) = (request, Level::O0);
    options
}

/// A loop with constant, symbolic or triangular bounds.
fn any_loop(
    random: &mut Rng,
    name: usize,
    depth: usize,
    steps: &[i64],
    is_symbolic: bool,
    body: Vec<Item>,
) -> Item {
    let step = steps[random.usize(..steps.len())];
    let mut low = Form(random.i64(0..2), 0, Vec::new());
    let mut high = if is_symbolic {
        Form(-random.i64(0..2), 1, Vec::new())
    } else {
        Form(random.i64(2..7), 0, Vec::new())
    };
    if depth > 0 && step.abs() == 1 && random.u8(..4) == 0 {
        *if random.bool() { &mut low } else { &mut high } = Form::counter(random.usize(..depth), 0);
    }
    Item::Loop(name, low, high, step, body)
}

/// A perfect nest. If it is uniform, all accesses to an array differ only by constants.
fn perfect(random: &mut Rng, is_uniform: bool) -> Case {
    let depth = random.usize(2..=3);
    let linear_part = |random: &mut Rng| -> Vec<Vec<i64>> {
        let row = |own| {
            (0..depth)
                .map(|column| {
                    if random.u8(..5) == 0 { random.i64(-1..=1) } else { i64::from(own == column) }
                })
                .collect()
        };
        (0..depth).map(row).collect()
    };
    let parts = [linear_part(random), linear_part(random)];
    let access = |random: &mut Rng| {
        let array = random.usize(..2);
        let part = if is_uniform { parts[array].clone() } else { linear_part(random) };
        Access(array, part.into_iter().map(|row| Form(random.i64(-1..=1), 0, row)).collect())
    };
    let mut body: Vec<_> = (0..random.usize(1..=2))
        .map(|_| Item::Statement(access(random), vec![access(random)], false))
        .collect();
    let is_symbolic = random.bool();
    for own in (0..depth).rev() {
        body = vec![any_loop(random, own, own, &[1, 1, 1, -1, 2], is_symbolic, body)];
    }
    // Symbolic bounds must be large enough for every dependence to show itself.
    Case { root: body.remove(0), n: 11, rank: depth, reach: 36 }
}

fn unimodular(random: &mut Rng, size: usize) -> Vec<Vec<i64>> {
    let mut matrix: Vec<Vec<_>> =
        (0..size).map(|row| (0..size).map(|column| i64::from(row == column)).collect()).collect();
    for _ in 0..random.usize(1..=3) {
        let row = random.usize(..size);
        let (other, factor) = ((row + random.usize(1..size)) % size, random.i64(-1..=2));
        match random.u8(..4) {
            0 => matrix.swap(row, other),
            1 => matrix[row].iter_mut().for_each(|entry| *entry *= -1),
            _ => {
                matrix[row] = matrix[row]
                    .iter()
                    .zip(&matrix[other])
                    .map(|(own, its)| own + factor * its)
                    .collect()
            }
        }
    }
    matrix
}

fn times(matrix: &[Vec<i64>], vector: &[i64]) -> Vec<i64> {
    matrix
        .iter()
        .map(|row| row.iter().zip(vector).map(|(factor, entry)| factor * entry).sum())
        .collect()
}

#[test]
fn verdicts_on_matrices_are_exact() {
    let mut tally = BTreeMap::new();
    for mut random in cases(300) {
        let is_uniform = random.u8(..3) > 0;
        let case = perfect(&mut random, is_uniform);
        let matrix = unimodular(&mut random, case.rank);
        let is_legal =
            case.vectors().iter().all(|vector| times(&matrix, vector) >= vec![0; case.rank]);

        let options = requesting(&[format!("matrix({matrix:?})")], false);
        let program = Program::translate(Source::new("nest.c", case.source()), &options).unwrap();
        let report = describe(program.module(), &options.request, false).unwrap().remove(0);
        let objections = report.transform.unwrap().objections;
        let context = format!("{matrix:?}\n{objections:#?}\n{}", case.source());
        assert!(is_legal || !objections.is_empty(), "an illegal matrix is accepted: {context}");
        // Where references are not uniform, some other `n` may show what this one does not.
        let shows_all = is_uniform || matches!(case.root, Item::Loop(_, _, Form(_, 0, _), ..));
        assert!(
            !is_legal || !shows_all || objections.is_empty(),
            "a legal matrix is refused: {context}"
        );
        assert!(objections.iter().all(|text| text.contains("T·v")), "no witness: {context}");
        *tally.entry((is_uniform, objections.is_empty())).or_insert(0) += 1;
    }
    assert!(tally.len() == 4 && tally.values().all(|&count| count >= 5), "{tally:?}");
}

/// Every statement's result depends on what came before it, so a missed, repeated or misplaced
/// iteration changes the output.
#[test]
fn a_forced_matrix_visits_each_iteration_once_in_the_new_order() {
    for mut random in cases(60) {
        let case = perfect(&mut random, false);
        let matrix = unimodular(&mut random, case.rank);
        let mut instances = Vec::new();
        case.enumerate(|at| {
            instances.push(Instance {
                item: at.item,
                counters: at.counters.clone(),
                iteration: at.iteration.clone(),
            })
        });
        instances.sort_by_key(|at| times(&matrix, &at.iteration));
        let expected =
            case.output(|memory| instances.iter().for_each(|at| case.execute(memory, at)));
        let found = case.run(&requesting(&[format!("matrix({matrix:?})")], true)).unwrap().0;
        assert_eq!(found, expected, "{matrix:?}\n{}", case.source());
    }
}

/// A tree of loops over two-dimensional arrays, with statements at any depth.
fn imperfect(random: &mut Rng, n: i64, deepest: usize) -> Case {
    fn body(random: &mut Rng, depth: usize, deepest: usize, names: &mut usize) -> Vec<Item> {
        let count = if depth == 0 { 1 } else { [1, 1, 2, 2][random.usize(..4)] };
        let item = |_| {
            if depth < deepest && *names < COUNTERS.len() && (depth == 0 || random.u8(..5) > 0) {
                let name = std::mem::replace(names, *names + 1);
                let inner = body(random, depth + 1, deepest, names);
                return any_loop(random, name, depth, &[1, 1, 1, 1, 1, 1, -1, 2], true, inner);
            }
            let is_by_rows = random.u8(..4) > 0;
            let mut access = |spread: i64| {
                let mut along = [depth.saturating_sub(2), depth - 1]
                    .map(|own| if random.u8(..6) == 0 { random.usize(..depth) } else { own });
                along.rotate_left(usize::from(!is_by_rows));
                let mut forms =
                    along.map(|own| Form::counter(own, random.i64(-spread..=spread) / 2));
                if random.u8(..10) == 0 {
                    forms[1] = Form::default();
                }
                Access(random.usize(..3), forms.into())
            };
            let (target, mut reads) = (access(0), vec![access(2), access(2)]);
            reads.truncate(random.usize(1..=2));
            Item::Statement(target, reads, random.u8(..3) == 0)
        };
        (0..count).map(item).collect()
    }
    Case { root: body(random, 0, deepest, &mut 0).remove(0), n, rank: 2, reach: n + 3 }
}

#[test]
fn requests_on_imperfect_nests_keep_the_result_or_are_refused() {
    let mut accepted = BTreeMap::new();
    for mut random in cases(500) {
        let case = imperfect(&mut random, 9, 3);
        let step = |random: &mut Rng| {
            let [own, other] = [random.usize(..2), random.usize(1..3)].map(|name| COUNTERS[name]);
            match random.u8(..8) {
                0 => format!("interchange({own},{other})"),
                1 => format!("reverse({other})"),
                2 => format!("skew({other},{own},{})", random.i64(-1..=2)),
                3 => format!("tile({})", ["3", "2,4", "3,3"][random.usize(..3)]),
                4 => format!("shift(S{},{own},{})", random.u8(1..=2), random.i64(-2..=2)),
                5 => format!("distribute({own})"),
                _ => format!("fuse({other},{})", COUNTERS[random.usize(2..4)]),
            }
        };
        let steps: Vec<_> = (0..random.usize(1..=2)).map(|_| step(&mut random)).collect();
        match case.run(&requesting(&steps, false)) {
            Ok((found, _)) => {
                assert_eq!(found, case.expected(), "{steps:?}\n{}", case.source());
                steps
                    .iter()
                    .for_each(|step| *accepted.entry(step[..4].to_owned()).or_insert(0) += 1);
            }
            Err(Error::Refused(_) | Error::Usage(_)) => {}
            Err(other) => panic!("{other}\n{steps:?}\n{}", case.source()),
        }
    }
    assert_eq!(accepted.len(), 7, "{accepted:?}");
}

#[test]
fn the_optimizer_s_own_schedules_keep_the_result() {
    let mut unseen = vec![
        "interchange",
        "distribution and",
        "fusion",
        "tiles of",
        "skewed",
        "threads take ranges of it",
        "affine partition",
        "wavefront",
        "lanes",
        "outer loop",
        "distribution: for",
        "partial result",
        "register tile",
        "run together",
    ];
    let mut options = Options::default();
    (options.caches, options.wants_remarks) =
        (Some(CacheSizes { first: 1 << 10, second: 64 << 10 }), true);
    for mut random in cases(150) {
        // Large enough for several tasks, and for tiles that are whole.
        let (n, deepest) =
            if random.bool() { (random.i64(270..300), 2) } else { (random.i64(36..44), 3) };
        let case = imperfect(&mut random, n, deepest);
        let (found, program) =
            case.run(&options).unwrap_or_else(|error| panic!("{error}\n{}", case.source()));
        assert_eq!(found, case.expected(), "n = {n}\n{}", case.source());
        for remark in program
            .remarks()
            .iter()
            .filter(|remark| remark.verdict == Verdict::Applied && remark.location.line == 3)
        {
            unseen.retain(|text| !remark.message.contains(text));
        }
    }
    assert!(unseen.is_empty(), "never applied: {unseen:?}");
}
