//! Random nests whose spelling is hard: strides, second counters, temporaries and mixed types.
//!
//! C defines all that they do, for `n` and `m` from 0 to [`LARGEST_SIZE`].

use std::collections::BTreeMap;

use fastrand::Rng;

pub const LARGEST_SIZE: i32 = 9;

/// No counter is below this, or above its negation.
pub const LEAST_COUNT: i32 = -20;

const INTEGERS: [&str; 9] = [
    "int",
    "int",
    "unsigned",
    "long",
    "unsigned long",
    "short",
    "unsigned short",
    "char",
    "unsigned char",
];

/// The type and name of each array of [`LENGTH`] elements. There is also a matrix, `grid`.
pub const ARRAYS: [(&str, &str); 10] = [
    ("int", "a"),
    ("int", "b"),
    ("unsigned", "u"),
    ("long", "w"),
    ("unsigned long", "z"),
    ("short", "h"),
    ("char", "c"),
    ("unsigned char", "y"),
    ("float", "f"),
    ("double", "d"),
];
pub const LENGTH: usize = 400;

#[derive(Clone)]
pub struct Variable {
    pub ty: &'static str,
    pub name: String,
}

/// A function of `n`, `m` and `x`, in parts.
#[derive(Default)]
pub struct Kernel {
    pub parameters: String,
    pub before: String,
    pub nest: String,
    pub after: String,
    /// The type of each loop's counter, and whether it goes down.
    pub counters: BTreeMap<&'static str, (&'static str, bool)>,
    /// The variables that are declared inside the nest.
    pub locals: Vec<Variable>,
}

struct Generator {
    random: Rng,
    kernel: Kernel,
    /// The variables that are small enough for bounds: the sizes, then the counters in scope.
    small: Vec<Variable>,
    /// The second counters in scope.
    followers: Vec<Variable>,
    /// The other scalars that may be read, and those of them that may be assigned.
    readable: Vec<Variable>,
    writable: Vec<Variable>,
    statements: usize,
}

impl Variable {
    fn new(ty: &'static str, name: impl Into<String>) -> Self {
        Self { ty, name: name.into() }
    }

    fn is_float(&self) -> bool {
        matches!(self.ty, "float" | "double")
    }

    fn signed(&self) -> String {
        format!("{}{}", if self.ty.starts_with("unsigned") { "(int)" } else { "" }, self.name)
    }
}

impl Kernel {
    pub fn new(random: Rng) -> Self {
        let (kernel, small, followers, readable, writable, statements) = Default::default();
        let mut generator =
            Generator { random, kernel, small, followers, readable, writable, statements };
        generator.surroundings();
        generator.kernel.nest = generator.counted_loop();
        generator.kernel
    }

    /// The function, with `nest` in the nest's place.
    pub fn function(&self, name: &str, nest: &str) -> String {
        format!("void {name}({}) {{ {}\n{nest}\n{} }}\n", self.parameters, self.before, self.after)
    }
}

impl Generator {
    fn chance(&mut self, percent: u8) -> bool {
        self.random.u8(..100) < percent
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())].clone()
    }

    fn scalar_type(&mut self) -> &'static str {
        if self.chance(20) { self.pick(&["float", "double"]) } else { self.pick(&INTEGERS) }
    }

    fn surroundings(&mut self) {
        let [n, m] = ["n", "m"].map(|name| Variable::new(self.pick(&INTEGERS[..6]), name));
        let x = Variable::new(self.pick(&INTEGERS), "x");
        self.kernel.parameters = format!("{} n, {} m, {} x", n.ty, m.ty, x.ty);
        (self.small, self.readable) = (vec![n, m], vec![x.clone()]);
        if self.chance(30) {
            let change = self.pick(&["x = x * x + 1;", "x = 7;", "x++;", "if (x > 3) x = 3;"]);
            self.kernel.before += &format!("{} old = x; {change} ", x.ty);
            self.readable.push(Variable::new(x.ty, "old"));
        }
        // Passes make up some of these names.
        for (position, name) in ["s", "t", "t2", "_t1"].into_iter().enumerate() {
            if self.chance(40) {
                let variable = Variable::new(self.scalar_type(), name);
                let value = self.value(variable.is_float(), 1);
                self.kernel.before += &format!("{} {name} = {value}; ", variable.ty);
                self.kernel.after += &format!("results[{position}] = {name}; ");
                self.readable.push(variable.clone());
                if self.chance(75) {
                    self.writable.push(variable);
                }
            }
        }
        if self.chance(20) {
            self.readable.push(Variable::new("unsigned", "total"));
            self.writable.push(Variable::new("unsigned", "total"));
        }
    }

    fn counted_loop(&mut self) -> String {
        let depth = self.small.len() - 2;
        let name = self.pick(&[["i", "p"], ["j", "q"], ["k", "r"]][depth]);
        let goes_down = self.chance(30);
        let types = ["int", "int", "int", "long", "short", "unsigned", "unsigned long"];
        let ty = self.pick(&types[..if goes_down { 5 } else { 7 }]);
        let (ty, goes_down) = *self.kernel.counters.entry(name).or_insert((ty, goes_down));
        let [outer, size] =
            [self.small.clone(), self.small[..2].to_vec()].map(|all| self.pick(&all));
        let (low, high) = match self.random.u8(..5) {
            _ if ty.starts_with("unsigned") => (self.random.u8(..4).to_string(), size.name),
            0 => (self.random.i8(-3..3).to_string(), self.random.u8(5..12).to_string()),
            1 => (format!("{} - 1", outer.signed()), size.signed()),
            2 => ("0".into(), format!("{} + {}", outer.signed(), self.random.u8(1..3))),
            _ => (self.random.u8(..3).to_string(), size.signed()),
        };
        let (step, or_equal) = (self.pick(&[1, 1, 1, 2, 2, 3, 4]), self.pick(&["", "="]));
        let (start, test, mut advance) = match goes_down {
            true => (high, format!(">{or_equal} {low}"), format!("{name} -= {step}")),
            false => (low, format!("<{or_equal} {high}"), format!("{name} += {step}")),
        };
        let (scopes, mut text) = ((self.followers.len(), self.readable.len()), "{ ".to_owned());
        if self.chance(40) {
            let follower = self.local(|this| this.pick(&["int", "int", "long", "unsigned"]));
            text += &format!("{} {} = {}; ", follower.ty, follower.name, self.random.u8(..4));
            advance += &format!(", {} += {}", follower.name, self.pick(&[1, 1, 2, 3, -1]));
            self.followers.push(follower);
        }
        text += &format!("\nfor ({ty} {name} = {start}; {name} {test}; {advance}) {{ ");
        self.small.push(Variable::new(ty, name));
        for _ in 0..self.random.u8(1..4) {
            let goes_deeper = depth < 2 && self.statements < 4 && self.chance(35);
            text += &if goes_deeper { self.counted_loop() } else { self.statement() };
        }
        self.small.pop();
        self.followers.truncate(scopes.0);
        self.readable.truncate(scopes.1);
        text + "} } "
    }

    fn local(&mut self, ty: impl FnOnce(&mut Self) -> &'static str) -> Variable {
        let local = Variable::new(ty(self), format!("v{}", self.kernel.locals.len()));
        self.kernel.locals.push(local.clone());
        local
    }

    fn statement(&mut self) -> String {
        self.statements += 1;
        match self.random.u8(..10) {
            0 | 1 => {
                let local = self.local(Self::scalar_type);
                let text =
                    format!("{} {} = {}; ", local.ty, local.name, self.value(local.is_float(), 2));
                self.readable.push(local);
                text + &self.assignment()
            }
            2 => {
                let [left, right] = [(); 2].map(|()| self.pick(&self.small.clone()).signed());
                let relation = self.pick(&["<", ">=", "==", "!="]);
                format!(
                    "if ({left} {relation} {right} + {}) {}",
                    self.random.u8(..3),
                    self.assignment()
                )
            }
            3 => format!("if ({}) {}", self.condition(1), self.assignment()),
            4 => format!(
                "if ({}) {} else {}",
                self.condition(1),
                self.assignment(),
                self.assignment()
            ),
            _ => self.assignment(),
        }
    }

    fn assignment(&mut self) -> String {
        let target = match self.chance(30) && !self.writable.is_empty() {
            true => self.pick(&self.writable.clone()),
            false => self.cell(),
        };
        let (value, operators) = (self.value(target.is_float(), 3), ["=", "=", "+=", "-=", "^="]);
        match self.random.u8(..10) {
            0 if !target.is_float() => {
                format!("{} {} ({value} & 7) + 1; ", target.name, self.pick(&["/=", "%=", ">>="]))
            }
            _ => {
                let operator = self.pick(&operators[..if target.is_float() { 4 } else { 5 }]);
                format!("{} {operator} {value}; ", target.name)
            }
        }
    }

    fn cell(&mut self) -> Variable {
        if self.chance(15) {
            return Variable::new(
                "int",
                format!("grid[{}][{}]", self.subscript(), self.subscript()),
            );
        }
        let (ty, name) = self.pick(&ARRAYS);
        let subscript = match self.random.u8(..20) {
            0 => format!("{} & 63", self.integer(1)),
            1 if let [_, m, i, j, ..] = &self.small[..] => {
                format!("150 + {} * {} + {}", i.signed(), m.signed(), j.signed())
            }
            _ => self.subscript(),
        };
        Variable::new(ty, format!("{name}[{subscript}]"))
    }

    /// A second counter may have wrapped, so it is read as signed.
    fn subscript(&mut self) -> String {
        let mut text = self.random.u8(200..203).to_string();
        for _ in 0..self.pick(&[0, 1, 1, 1, 1, 2, 2]) {
            let term = match self.chance(40) && !self.followers.is_empty() {
                true => self.pick(&self.followers.clone()).signed(),
                false => {
                    let position = self
                        .random
                        .usize(..self.small.len())
                        .max(self.random.usize(..self.small.len()));
                    format!("{}{}", self.pick(&["", "", "2 * "]), self.small[position].name)
                }
            };
            text += &format!(" {} {term}", self.pick(&["+", "+", "-"]));
        }
        text
    }

    fn value(&mut self, is_float: bool, depth: u32) -> String {
        if is_float { self.float(depth) } else { self.integer(depth) }
    }

    fn leaf(&mut self, is_float: bool) -> String {
        let scalars = [&self.small[..], &self.followers, &self.readable].concat();
        let candidates =
            std::iter::repeat_with(
                || if self.chance(50) { self.pick(&scalars) } else { self.cell() },
            );
        candidates.into_iter().find(|leaf| leaf.is_float() == is_float).unwrap().name
    }

    fn integer(&mut self, depth: u32) -> String {
        let constants =
            ["1", "3", "-5", "255", "100000", "2654435761u", "4000000000", "-1L", "7ul"];
        if depth == 0 {
            return if self.chance(20) { self.pick(&constants).into() } else { self.leaf(false) };
        }
        let [left, right] = [(); 2].map(|()| {
            let depth = self.random.u32(..depth);
            self.integer(depth)
        });
        match self.random.u8(..14) {
            0..5 => format!("({left} {} {right})", self.pick(&["+", "-", "*", "*", "&", "|", "^"])),
            5 => format!("({left} {} (({right} & 7) + 1))", self.pick(&["/", "%"])),
            6 => format!(
                "({left} {} {})",
                self.pick(&["/", "%"]),
                self.pick(&["2", "7", "-3", "10u", "5L"])
            ),
            7 => format!("({left} {} {})", self.pick(&["<<", ">>"]), self.random.u8(1..31)),
            8 => format!("({left} {} ({right} & 15))", self.pick(&["<<", ">>"])),
            9 | 10 => format!("({}){left}", self.pick(&INTEGERS)),
            11 => format!("({} ? {left} : {right})", self.condition(depth - 1)),
            12 => format!("({left} < {right} ? {left} : {right})"),
            _ => match self.random.u8(..5) {
                0 => format!("(int)fmax(fmin({}, 1e6), -1e6)", self.float(depth - 1)),
                1 => format!("({})", self.condition(depth - 1)),
                _ => format!("{}({left})", self.pick(&["-", "~", "!", "abs", "labs"])),
            },
        }
    }

    fn float(&mut self, depth: u32) -> String {
        if depth == 0 {
            let constants = ["0.1f", "0.1", "2.0", "-1.5f", "1e-7f", "1e20"];
            return if self.chance(30) { self.pick(&constants).into() } else { self.leaf(true) };
        }
        let [left, right] = [(); 2].map(|()| {
            let depth = self.random.u32(..depth);
            self.float(depth)
        });
        match self.random.u8(..8) {
            0..4 => format!("({left} {} {right})", self.pick(&["+", "-", "*", "/"])),
            4 => format!("({left} {} {})", self.pick(&["+", "*"]), self.integer(depth - 1)),
            5 => format!("({}){}", self.pick(&["float", "double"]), self.integer(depth - 1)),
            6 => format!("({} ? {left} : {right})", self.condition(depth - 1)),
            _ => format!(
                "{}({left})",
                self.pick(&["-", "(float)", "sqrtf", "sqrt", "fabsf", "truncf"])
            ),
        }
    }

    fn condition(&mut self, depth: u32) -> String {
        let is_float = self.chance(15);
        let [left, right] = [(); 2].map(|()| self.value(is_float, depth));
        let test = format!("{left} {} {right}", self.pick(&["<", "<=", ">", ">=", "==", "!="]));
        match self.chance(15) {
            true => format!("{test} {} {}", self.pick(&["&&", "||"]), self.condition(0)),
            false => test,
        }
    }
}
