//! Random programs in the whole language, biased toward what the optimizer touches.
//!
//! A program has global scalars and arrays, some functions, and a `main` that calls them and then
//! prints everything. The sizes `n`, `m` and `t` are unknown to the compiler but known here, which
//! is how loops end and subscripts stay in bounds. Each statement has a line of its own.

mod chains;
mod crowded_loops;
mod deep_recursion;
mod expressions;
mod functions;
mod identities;
mod idioms;
mod idle_nests;
mod jumps;
mod library;
mod loops;
mod nests;
mod pointers;
mod recursion;
mod relaxations;
mod scalars;
mod statements;
mod structs;
mod subscripts;

use functions::Callee;
use scalars::{INT, Type};
use structs::Record;

/// What every program is given as its input.
pub const INPUT: &str = "0 7 -3 2147483647 12 x 5\n";

/// And as its arguments.
pub const ARGUMENTS: [&str; 3] = ["12", "-7.5", "-x"];

/// Where it finds `own.h`.
pub const HEADER_FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/differential/generate");

/// About the most times that any one statement runs.
const MOST_TRIPS: i64 = 150_000;

/// Arrays are this much longer than the loops over them, to leave room for offsets.
const MARGIN: i64 = 6;

const HEADERS: &str = "assert ctype float limits math stdbool stdint stdio stdlib string time";

pub struct Generated {
    pub text: String,
    /// Whether the program is plain C, and does not depend on the order of evaluation.
    pub is_portable: bool,
}

#[derive(Clone)]
struct Variable {
    name: String,
    kind: Type,
    is_writable: bool,
}

#[derive(Clone)]
struct Array {
    name: String,
    kind: Type,
    extents: Vec<i64>,
    is_writable: bool,
}

/// A loop's counter or a size, whose value lies in `low..=high`.
#[derive(Clone)]
struct Counter {
    name: String,
    low: i64,
    high: i64,
}

/// What is known at one place in the program.
#[derive(Clone, Default)]
struct Scope {
    variables: Vec<Variable>,
    arrays: Vec<Array>,
    counters: Vec<Counter>,
    /// The counters that are declared ahead of their loops, and so outlive them.
    declared_counters: Vec<String>,
    expressions: Vec<(String, Type)>,
    /// The most times that this place is reached in a call of its function.
    trips: i64,
    /// The most that `trips` may grow to.
    budget: i64,
    result: Option<Type>,
    is_in_loop: bool,
    /// Whether to keep, mostly, to what the loop optimizer can model.
    is_affine: bool,
    /// Whether the function must neither print nor write anything but its locals.
    is_pure: bool,
}

struct Generator {
    random: fastrand::Rng,
    text: String,
    indent: usize,
    names: usize,
    scope: Scope,
    /// `n`, `m` and `t`, from the largest to the smallest.
    sizes: [Counter; 3],
    callees: Vec<Callee>,
    /// Whether the program has pointers, structs, jumps and strings, and not only arrays and loops.
    is_wide: bool,
    record: Option<Record>,
    /// For some types, a function that returns a pointer to one.
    choosers: Vec<(Type, String)>,
    /// The statements that give the global pointers their blocks.
    allocations: Vec<String>,
    /// About how many statements the present function runs.
    work: i64,
    is_portable: bool,
    /// The chance, in percent, that an operation which could fail is left unguarded.
    risk: i64,
}

pub fn generate(seed: u64) -> Generated {
    let mut generator = Generator::new(seed);
    generator.program();
    Generated { text: generator.text, is_portable: generator.is_portable }
}

impl Generator {
    fn new(seed: u64) -> Self {
        let mut random = fastrand::Rng::with_seed(seed);
        // Tiles and tasks have a least size, so only large loops have more than one.
        let ranges = match random.u8(..20) {
            0..9 => [1..14, 1..10, 1..4],
            9..16 => [17..70, 8..30, 2..6],
            16..19 => [130..380, 17..50, 2..6],
            _ => [20_000..70_000, 2..6, 1..3],
        };
        let mut names = ["n", "m", "t"].into_iter().map(String::from);
        let sizes = ranges.map(|range| Counter {
            name: names.next().unwrap(),
            low: 0,
            high: random.i64(range),
        });
        let is_portable = sizes[0].high < 40 && random.u8(..3) == 0;
        let risk = if is_portable { 0 } else { random.choice([0, 0, 0, 0, 0, 2, 6]).unwrap() };
        Self {
            is_wide: random.bool(),
            record: None,
            choosers: Vec::new(),
            allocations: Vec::new(),
            random,
            text: String::new(),
            indent: 0,
            names: 0,
            scope: Scope { trips: 1, budget: MOST_TRIPS, ..Scope::default() },
            sizes,
            callees: Vec::new(),
            work: 0,
            is_portable,
            risk,
        }
    }

    fn program(&mut self) {
        if self.is_portable {
            HEADERS.split(' ').for_each(|header| self.line(format!("#include <{header}.h>")));
        }
        self.globals();
        if self.is_wide {
            self.pointer_choosers();
            self.library_globals();
            self.define_record();
        }
        let has_nests = self.chance(65);
        for _ in 0..self.between(0, if has_nests { 1 } else { 4 }) {
            if self.chance(30) { self.recursive_function() } else { self.function() }
        }
        let first_kernel = self.callees.len();
        for _ in 0..if has_nests { self.between(1, 2) } else { 0 } {
            self.kernel();
        }
        let deep_call = self.chance(6).then(|| self.deep_recursion());
        let idle_call = self.chance(6).then(|| self.idle_nest());
        let crowded_call = self.chance(15).then(|| self.crowded_loop());
        let idiom_call = self.chance(45).then(|| self.idiom());
        let globals = self.scope.clone();
        let has_arguments = self.is_wide && self.chance(40);
        let parameters = if has_arguments { "int argc, char **argv" } else { "void" };
        self.block(format!("int main({parameters})"), |this| {
            this.prologue();
            if has_arguments {
                this.read_arguments();
            }
            for index in 0..this.callees.len() {
                for _ in 0..this.between(1, 2) {
                    this.call_statement(index);
                }
            }
            let calls = [deep_call, idle_call, idiom_call].into_iter().flatten();
            calls.for_each(|call| this.line(INT.print(&call)));
            crowded_call.into_iter().for_each(|(call, kind)| this.line(kind.print(&call)));
            this.callees.truncate(first_kernel);
            let count = this.between(0, if has_nests && !this.is_wide { 2 } else { 8 });
            this.statements(count, 3);
            this.print_all(&globals);
            this.print_records();
            let status = this.expression(INT, 1);
            this.line(format!("return {status} & 63;"));
        });
    }

    fn globals(&mut self) {
        for Counter { name, high, .. } in self.sizes.clone() {
            let qualifier = if self.chance(12) { "const " } else { "" };
            self.line(format!("{qualifier}int {name} = {high};"));
            self.scope.variables.push(Variable { name, kind: INT, is_writable: false });
        }
        // One type for most arrays, so that they can stand in for each other and fill vectors.
        let common = self.any_type();
        for _ in 0..self.between(2, 4) {
            let kind = if self.chance(50) { common } else { self.any_type() };
            let (name, value) = (self.name("g"), self.constant(kind));
            self.line(format!("{kind} {name} = {value};"));
            self.scope.variables.push(Variable { name, kind, is_writable: true });
        }
        let [n, m, t] = self.sizes.clone().map(|size| size.high + MARGIN);
        let matrix = if n < 1000 { vec![n, n] } else { vec![2, n] };
        let mut shapes = vec![vec![2 * n], vec![n], matrix.clone(), matrix, vec![t, m, m]];
        shapes.push(if n < 100 { vec![n * n] } else { vec![n] });
        for extents in shapes {
            if self.chance(20) && extents != [2 * n] {
                continue;
            }
            let kind = if self.chance(80) { common } else { self.any_type() };
            let name = self.name("a");
            let array = Array { name: name.clone(), kind, extents, is_writable: true };
            if self.is_wide && self.chance(35) {
                self.line(format!("{};", pointers::pointer_to(&array, &name)));
                let allocation = self.allocation(&array);
                self.allocations.push(format!("{name} = {allocation};"));
            } else {
                self.line(format!("{kind} {name}{};", brackets(&array.extents)));
            }
            self.scope.arrays.push(array);
        }
        if self.chance(30) {
            self.initialized_array("const ");
        }
    }

    /// Fills the arrays, and hides the values of the sizes from the compiler.
    fn prologue(&mut self) {
        std::mem::take(&mut self.allocations).into_iter().for_each(|line| self.line(line));
        if self.chance(30) && !self.text.contains("const int n") {
            self.line("int zero = 1;");
            self.line(r#"scanf("%d", &zero);"#);
            self.line("n += zero;");
        }
        for array in self.scope.arrays.clone().iter().filter(|array| array.is_writable) {
            let factors = ["i", "j", "k"].map(|name| format!("{name} * {}", self.between(1, 40)));
            let sum = factors[..array.extents.len()].join(" + ");
            let value = format!("({sum}) % {} - {}", self.word("7 23 101 1009"), self.below(9));
            let scale = if array.kind.is_float() { self.word("0.25 0.1 -1.0") } else { "1" };
            self.each_element(array, |element| format!("{element} = ({value}) * {scale};"));
        }
    }

    fn print_all(&mut self, scope: &Scope) {
        for variable in scope.variables.iter().filter(|variable| variable.is_writable) {
            self.line(variable.kind.print(&variable.name));
        }
        for array in scope.arrays.iter().filter(|array| array.is_writable) {
            if self.is_portable || array.extents.iter().product::<i64>() < 500 {
                self.each_element(array, |element| array.kind.print(element));
                continue;
            }
            let hash = self.hash(scalars::LONG, std::slice::from_ref(array));
            self.line(INT.print(&hash));
        }
    }

    /// Declares a variable that depends on every element of `arrays`, and returns its name.
    fn hash(&mut self, kind: Type, arrays: &[Array]) -> String {
        let hash = self.name("hash");
        self.line(format!("{kind} {hash} = 0;"));
        for array in arrays {
            self.each_element(array, |element| match array.kind.is_float() {
                true => format!("{hash} = {hash} * 31 + (long)({element} * 0x1p30);"),
                false => format!("{hash} = {hash} * 31 + {element};"),
            });
        }
        hash
    }

    /// Whether output is allowed here, and would stay short.
    fn may_print(&self) -> bool {
        !self.scope.is_pure && self.scope.trips < 500
    }

    fn each_element(&mut self, array: &Array, statement: impl FnOnce(&str) -> String) {
        let (mut heads, mut element) = (String::new(), array.name.clone());
        for (counter, extent) in ["i", "j", "k"].into_iter().zip(&array.extents) {
            heads += &format!("for (int {counter} = 0; {counter} < {extent}; {counter}++) ");
            element += &format!("[{counter}]");
        }
        self.line(heads + &statement(&element));
    }

    fn line(&mut self, line: impl AsRef<str>) {
        self.text += &format!("{}{}\n", "    ".repeat(self.indent), line.as_ref());
        self.work += self.scope.trips;
    }

    /// Writes `head { ... }`, with a scope of its own.
    fn block(&mut self, head: impl AsRef<str>, body: impl FnOnce(&mut Self)) {
        let outer = self.scope.clone();
        self.line(format!("{} {{", head.as_ref()).trim_start());
        self.indent += 1;
        body(self);
        self.indent -= 1;
        self.scope = outer;
        self.line("}");
    }

    fn name(&mut self, stem: &str) -> String {
        self.names += 1;
        format!("{stem}{}", self.names)
    }

    /// A variable in scope. Later ones are likelier, so that values flow on.
    fn variable(&mut self, is_wanted: impl Fn(&Variable) -> bool) -> Option<Variable> {
        let wanted: Vec<_> = self.scope.variables.iter().filter(|it| is_wanted(it)).collect();
        let first = if self.random.bool() { wanted.len().saturating_sub(4) } else { 0 };
        self.random.choice(&wanted[first..]).map(|&found| found.clone())
    }

    fn array(&mut self, is_wanted: impl Fn(&Array) -> bool) -> Option<Array> {
        let wanted: Vec<_> = self.scope.arrays.iter().filter(|it| is_wanted(it)).collect();
        self.random.choice(wanted).cloned()
    }

    fn takes_risk(&mut self) -> bool {
        self.chance(self.risk)
    }

    fn chance(&mut self, percent: i64) -> bool {
        self.below(100) < percent
    }

    fn below(&mut self, end: i64) -> i64 {
        self.random.i64(0..end)
    }

    fn between(&mut self, low: i64, high: i64) -> i64 {
        self.random.i64(low..=high)
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        self.random.choice(choices).expect("there is a choice").clone()
    }

    /// One of the words in `words`.
    fn word(&mut self, words: &'static str) -> &'static str {
        self.pick(&words.split_whitespace().collect::<Vec<_>>())
    }
}

fn brackets(extents: &[i64]) -> String {
    extents.iter().map(|extent| format!("[{extent}]")).collect()
}
