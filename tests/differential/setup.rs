//! The ways in which a program is compiled and run.

use std::path::Path;

use loupec::ir::Target;
use loupec::passes::{CacheSizes, Level, PASSES, pipeline};
use loupec::{Backend, Options};
use serde::{Deserialize, Serialize};

use crate::generate::{ARGUMENTS, HEADER_FOLDER};

/// The comment on the nest that `--transform` is tried on. Unlike a line number, it outlasts shrinking.
const MARK: &str = "// transformed";

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Engine {
    Interpreter,
    /// Machine code, on this many threads.
    Jit(usize),
    Gcc,
    /// These arguments of a command that describes the program, and does not run it.
    Command(String),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Setup {
    pub passes: Vec<String>,
    pub caches: [u64; 2],
    pub transformations: Vec<String>,
    pub machine: Machine,
    pub engines: Vec<Engine>,
}

/// What the passes tune for, and who makes the machine code.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Machine {
    vector_bits: u32,
    backend: String,
    registers: Option<u8>,
}

impl Machine {
    fn random(random: &mut fastrand::Rng) -> Self {
        let vector_bits = if random.u8(..4) == 0 { 128 } else { 256 };
        let backend = random.choice(["auto", "auto", "own", "own", "own", "cranelift"]).unwrap();
        // The fewer registers, the more there is to go wrong.
        let some = random.u8(6..=16);
        let registers = random.choice([None, None, Some(4), Some(5), Some(some)]).unwrap();
        Self {
            vector_bits,
            backend: backend.into(),
            registers: registers.filter(|_| backend != "cranelift"),
        }
    }
}

impl Setup {
    pub fn new<'a>(passes: impl IntoIterator<Item = &'a str>, engines: &[Engine]) -> Self {
        Self {
            passes: passes.into_iter().map(String::from).collect(),
            caches: [32 << 10, 512 << 10],
            transformations: Vec::new(),
            machine: Machine { vector_bits: 256, backend: "auto".into(), registers: None },
            engines: engines.to_vec(),
        }
    }

    pub fn runs(&self, pass: &str) -> bool {
        self.passes.iter().any(|name| name == pass)
    }

    pub fn options(&self, text: &str) -> Options {
        let mut options = Options::default();
        let named = |name: &String| loupec::passes::Pass::named(name).expect("the pass exists");
        options.passes = Some(self.passes.iter().map(named).collect());
        options.include_folders = vec![HEADER_FOLDER.into()];
        options.caches = Some(CacheSizes { first: self.caches[0], second: self.caches[1] });
        let Machine { vector_bits, backend, registers } = &self.machine;
        options.target = Some(if *vector_bits == 128 { Target::BASELINE } else { Target::AVX2 });
        options.backend = match &**backend {
            "own" => Backend::Own,
            "cranelift" => Backend::Cranelift,
            _ => Backend::Automatic,
        };
        (options.registers, options.verifies) = (*registers, true);
        // Remarks have code of their own, which must not panic either.
        options.wants_remarks = self.caches[0] < 32 << 10;
        if self.runs("transform") {
            options.request.line = marked_line(text);
            let steps = self.transformations.iter().map(|step| step.parse().expect("it is valid"));
            options.request.steps = steps.collect();
        }
        options
    }

    /// The arguments of `loupec` that do the same with `file`, which holds `text`.
    pub fn arguments(&self, text: &str, file: &Path) -> String {
        let program = format!("-I {HEADER_FOLDER} {}", file.display());
        let engine = match &self.engines[0] {
            Engine::Command(words) => return format!("{words} {program}"),
            Engine::Jit(threads) => format!("--threads {threads}"),
            Engine::Interpreter | Engine::Gcc => "--interpret".into(),
        };
        let [first, second] = self.caches;
        let mut words = format!("run {engine} --cache {first},{second}");
        let Machine { vector_bits, backend, registers } = &self.machine;
        words += &format!(" --vector-bits {vector_bits} --backend {backend}");
        words.extend(registers.map(|count| format!(" --registers {count}")));
        words += &format!(" --passes '{}'", self.passes.join(","));
        if let Some(line) = marked_line(text).filter(|_| self.runs("transform")) {
            words += &format!(" --nest {line}");
            words.extend(self.transformations.iter().map(|step| format!(" --transform '{step}'")));
        }
        format!("{words} {program} -- {}", ARGUMENTS.join(" "))
    }
}

fn marked_line(text: &str) -> Option<u32> {
    (1..).zip(text.lines()).find_map(|(number, line)| line.ends_with(MARK).then_some(number))
}

/// Marks one loop of `text`, if there is any. Most often it is an outermost one.
pub fn mark_a_nest(text: &str, random: &mut fastrand::Rng) -> String {
    let mut lines: Vec<_> = text.lines().map(String::from).collect();
    let start = if random.u8(..4) == 0 { "        for (" } else { "    for (" };
    let is_nest = |line: &&mut String| line.starts_with(start) && line.ends_with('{');
    if let Some(line) = random.choice(lines.iter_mut().filter(is_nest).collect::<Vec<_>>()) {
        *line += &format!(" {MARK}");
    }
    lines.join("\n") + "\n"
}

/// Every level and thread count, and some random setups, each for a random machine.
pub fn setups(random: &mut fastrand::Rng) -> Vec<Setup> {
    use Engine::{Interpreter, Jit};
    let level = |level| pipeline(level).into_iter().map(|pass| pass.name);
    let small_caches = [1 << 10, 1 << random.u32(10..15)];
    let mut setups = vec![
        Setup::new(level(Level::O0), &[Jit(1)]),
        Setup::new(level(Level::O1), &[Jit(1)]),
        Setup::new(level(Level::O2), &[Jit(1), Jit(2), Jit(random.usize(3..9))]),
        Setup { caches: small_caches, ..Setup::new(level(Level::O2), &[Interpreter, Jit(3)]) },
    ];

    // The pipeline with holes in it leaves to each pass what an earlier one would have taken.
    let sparse = level(Level::O2).filter(|&name| name == "ssa" || random.u8(..4) > 0);
    setups.push(Setup { caches: small_caches, ..Setup::new(sparse, &[Jit(2)]) });

    let usual: Vec<_> =
        PASSES.iter().filter(|pass| pass.level.is_some() || pass.name == "lvn").collect();
    let start = random.usize(..level(Level::O2).count() * 2).saturating_sub(30);
    let shuffled = (0..random.usize(3..25)).map(|_| usual[random.usize(..usual.len())].name);
    let shuffled: Vec<_> = shuffled.collect();
    let prefix = level(Level::O2).take(start.max((random.u8(..5) > 0).into()));
    setups.push(Setup { caches: small_caches, ..Setup::new(prefix.chain(shuffled), &[Jit(2)]) });

    if random.u8(..4) == 0 {
        let mut options = Options::default();
        options.is_unchecked = true;
        let passes = options.pipeline();
        setups.push(Setup::new(passes.iter().map(|pass| pass.name), &[Jit(2)]));
    }
    for after in [Level::O0, Level::O0, Level::O2] {
        let passes = ["ssa", "transform"].into_iter().chain(level(after).skip(1));
        let transformations = (0..random.usize(1..3)).map(|_| transformation(random)).collect();
        setups.push(Setup { transformations, ..Setup::new(passes, &[Jit(2)]) });
    }
    setups.iter_mut().for_each(|setup| setup.machine = Machine::random(random));
    setups
}

/// A request that may well be illegal or not fit the nest, in which case it must be refused.
fn transformation(random: &mut fastrand::Rng) -> String {
    let mut names = vec!["i", "j"];
    names.extend((random.u8(..4) == 0).then_some("k"));
    random.shuffle(&mut names);
    let (first, second) = (names[0], names[1]);
    let amount = random.choice([-2, -1, 1, 1, 2, 3]).unwrap();
    match random.u8(..12) {
        0 | 1 => format!("interchange({first},{second})"),
        2 | 3 => format!("reverse({first})"),
        4 => format!("skew({first},{second},{amount})"),
        5 => format!("tile({},{})", random.u8(2..9), random.u8(2..9)),
        6 => format!("shift(S{},{first},{amount})", random.u8(1..4)),
        7 => format!("distribute({first})"),
        8 | 9 => "partition()".into(),
        10 => format!("partition({})", random.u8(1..6)),
        _ => format!("matrix([[{amount},1],[1,0]])"),
    }
}
