//! Partitions against brute force, on seeded random nests.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use loupec::passes::Level;
use loupec::{Error, Options, Source};
use serde_json::Value;

use crate::nests::case::{Access, COUNTERS, Case, Form, Item, cases};

/// A statement's place in the source's order, and the values of its counters.
type Instance = (usize, Vec<i64>);

/// Loops that go up, down or in strides, with statements at any depth, some under conditions. Their
/// subscripts are simple enough that many of them have a partition.
fn any_nest(random: &mut Rng, is_symbolic: bool) -> Case {
    fn form(random: &mut Rng, depth: usize, own: usize, is_symbolic: bool) -> Form {
        let mut form = Form::counter(own.min(depth - 1), random.i64(-1..=1));
        match random.u8(..16) {
            0 => form = Form::counter(random.usize(..depth), 0),
            1 => form.2[0] += 1,
            2 => {
                form.2.iter_mut().for_each(|factor| *factor *= -1);
                form.1 = is_symbolic.into();
            }
            _ => {}
        }
        form
    }
    fn item(random: &mut Rng, depth: usize, loops: &mut usize, is_symbolic: bool) -> Item {
        let is_loop = depth == 0 || random.u8(..10) < [0, 8, 2, 0][depth];
        if is_loop && *loops < COUNTERS.len() {
            let name = std::mem::replace(loops, *loops + 1);
            let step = [1_i64, 1, 1, 1, 1, -1, 2, -2][random.usize(..8)];
            let mut low = Form(random.i64(0..2), 0, Vec::new());
            let high = Form(if is_symbolic { 0 } else { 6 }, is_symbolic.into(), Vec::new());
            if depth > 0 && step.abs() == 1 && random.u8(..6) == 0 {
                low = Form::counter(depth - 1, 0);
            }
            let count = random.usize(1..=2);
            let body = (0..count).map(|_| item(random, depth + 1, loops, is_symbolic)).collect();
            return Item::Loop(name, low, high, step, body);
        }
        let [target, read] = [(); 2].map(|()| {
            let forms = (0..2).map(|own| form(random, depth, own, is_symbolic)).collect();
            Access(random.usize(..3), forms)
        });
        let statement = Item::Statement(target, vec![read], random.bool());
        let test = Form(random.i64(-1..=2), 0, (0..depth).map(|_| random.i64(-1..=1)).collect());
        match random.u8(..6) {
            0 => Item::If(test, random.u8(..3) == 0, vec![statement]),
            _ => statement,
        }
    }
    Case { root: item(random, 0, &mut 0, is_symbolic), n: random.i64(0..9), rank: 2, reach: 20 }
}

fn statements(item: &Item) -> Vec<*const Item> {
    match item {
        Item::Loop(.., body) | Item::If(.., body) => body.iter().flat_map(statements).collect(),
        Item::Statement(..) => vec![item],
    }
}

/// Every instance, and every two that touch a cell which one of them writes.
fn enumerated(case: &Case) -> (Vec<Instance>, BTreeSet<[Instance; 2]>) {
    let (order, mut instances, mut pairs) = (statements(&case.root), Vec::new(), BTreeSet::new());
    let mut touches = BTreeMap::<usize, Vec<(Instance, bool)>>::new();
    case.enumerate(|at| {
        let Item::Statement(target, reads, _) = at.item else { unreachable!() };
        let place = order.iter().position(|&item| std::ptr::eq(item, at.item)).unwrap();
        let instance = (place, at.counters.clone());
        for (access, writes) in reads.iter().map(|read| (read, false)).chain([(target, true)]) {
            let earlier = touches.entry(case.cell(access, at)).or_default();
            let conflicts = earlier.iter().filter(|touch| writes || touch.1);
            pairs.extend(conflicts.map(|touch| [touch.0.clone(), instance.clone()]));
            earlier.push((instance.clone(), writes));
        }
        instances.push(instance);
    });
    (instances, pairs)
}

/// What `deps --format json` says of the nest, unless none of it ever runs.
fn described(case: &Case) -> Option<Value> {
    let answer =
        loupec::dependences(Source::new("nest.c", case.source()), &Options::default(), false);
    let mut answer: Value = serde_json::from_str(&answer.unwrap().json()).unwrap();
    let nest = answer["nests"][0].take();
    (nest["line"] == 3 && nest["modelled"] == true).then_some(nest)
}

/// The value of an entry of a map: a number, or a sum such as `2 * n - 1`.
fn evaluated(entry: &Value, n: i64) -> i64 {
    let factor = |text: &str| match text {
        "n" => n,
        "-n" => -n,
        number => number.parse().unwrap(),
    };
    let term = |text: &str| text.split(" * ").map(factor).product::<i64>();
    let sum = |text: &str| text.replace(" - ", " + -").split(" + ").map(term).sum();
    entry.as_i64().unwrap_or_else(|| sum(entry.as_str().unwrap()))
}

#[test]
fn both_ends_of_every_dependence_are_in_one_chain() {
    let mut by_dimensions = [0; 4];
    for mut random in cases(150) {
        let is_symbolic = random.bool();
        let case = any_nest(&mut random, is_symbolic);
        let Some(nest) = described(&case) else { continue };
        let (source, dimensions) = (case.source(), nest["partition_dimensions"].as_array());
        by_dimensions[dimensions.map_or(0, Vec::len)] += 1;
        let lines = (1..).zip(source.lines()).filter(|(_, line)| line.ends_with("^ 21;"));
        let lines: Vec<u32> = lines.map(|(number, _)| number).collect();
        let (_, pairs) = enumerated(&case);
        for maps in dimensions.into_iter().flatten() {
            let chain = |(place, counters): &Instance| -> i64 {
                let mut all = nest["statements"].as_array().unwrap().iter();
                let statement = all.rfind(|statement| statement["line"] == lines[*place]).unwrap();
                let map = maps[statement["label"].as_str().unwrap()].as_array().unwrap();
                assert_eq!(map.len(), counters.len() + 1, "{maps}\n{source}");
                let terms = map.iter().zip(counters.iter().chain([&1]));
                terms.map(|(entry, value)| evaluated(entry, case.n) * value).sum()
            };
            for [from, to] in &pairs {
                assert_eq!(chain(from), chain(to), "{from:?} {to:?} {maps}\n{source}");
            }
        }
    }
    assert!(by_dimensions[..3].iter().all(|&count| count >= 8), "{by_dimensions:?}");
}

/// The rank of the equations which say that each two instances have the same P. It is found modulo
/// a prime that is far larger than any of their minors is likely to be a multiple of.
fn rank<'a>(pairs: impl Iterator<Item = [&'a Instance; 2]>) -> usize {
    const PRIME: i64 = (1 << 31) - 1;
    let mut basis: Vec<(usize, [i64; 32])> = Vec::new();
    for pair in pairs {
        let mut row = [0; 32];
        for ((place, counters), sign) in pair.into_iter().zip([1, -1]) {
            for (column, value) in [&1].into_iter().chain(counters).enumerate() {
                row[4 * place + column] += sign * value;
            }
        }
        for (pivot, known) in &basis {
            let factor = row[*pivot];
            row = std::array::from_fn(|at| (row[at] * known[*pivot] - known[at] * factor) % PRIME);
        }
        basis.extend(row.iter().position(|&entry| entry != 0).map(|pivot| (pivot, row)));
    }
    basis.len()
}

/// There is a partition unless the dependences alone make P constant in each statement.
#[test]
fn a_partition_is_found_whenever_there_is_one() {
    let mut tally = [0; 2];
    for mut random in cases(100) {
        let case = any_nest(&mut random, false);
        let Some(nest) = described(&case) else { continue };
        let (mut instances, pairs) = enumerated(&case);
        instances.sort();
        let dependent = || pairs.iter().map(<[_; 2]>::each_ref);
        let neighbours = instances.iter().zip(instances.iter().skip(1));
        let alike = neighbours.filter(|(first, next)| first.0 == next.0).map(<[_; 2]>::from);
        let exists = rank(dependent().chain(alike)) > rank(dependent());
        assert_eq!(nest["partition"].is_object(), exists, "{}", case.source());
        tally[usize::from(exists)] += 1;
    }
    assert!(tally.iter().all(|&count| count >= 5), "{tally:?}");
}

#[test]
fn a_partitioned_nest_prints_the_same_with_its_chains_in_any_order() {
    let requests: [&[&str]; 6] = [
        &["partition()"],
        &["partition(3)"],
        &["partition()", "matrix([[-1]])"],
        &["partition()", "tile(2)"],
        &["tile(4)", "partition()"],
        &["distribute(i)", "partition(2)"],
    ];
    let mut applied = [0; 6];
    for (mut random, choice) in cases(120).zip((0..requests.len()).cycle()) {
        let is_symbolic = random.bool();
        let case = any_nest(&mut random, is_symbolic);
        let mut options = Options::default();
        options.request.steps = requests[choice].iter().map(|step| step.parse().unwrap()).collect();
        (options.request.line, options.level, options.verifies) = (Some(3), Level::O0, true);
        let context = format!("{:?}, n = {}\n{}", requests[choice], case.n, case.source());
        match case.run(&options) {
            Ok((output, _)) => {
                assert_eq!(output, case.expected(), "{context}");
                applied[choice] += 1;
            }
            // Only distribution can be illegal, or not fit the nest.
            Err(Error::Usage(_) | Error::Refused(_)) if choice == 5 => {}
            Err(error) => {
                let has_none = described(&case).is_none_or(|nest| nest["partition"].is_null());
                assert!(has_none, "{error}\n{context}");
            }
        }
    }
    assert!(applied.iter().all(|&count| count >= 5), "{applied:?}");
}

/// Conditions and strides give the optimizer's own loops something to separate too.
#[test]
fn the_optimizer_s_separated_loops_print_the_same() {
    for mut random in cases(40) {
        let case = any_nest(&mut random, true);
        let mut options = Options::default();
        (options.level, options.verifies) = (Level::O2, true);
        let (output, _) = case.run(&options).unwrap();
        assert_eq!(output, case.expected(), "n = {}\n{}", case.n, case.source());
    }
}
