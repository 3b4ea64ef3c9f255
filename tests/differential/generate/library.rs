//! Calls of the library, and the declarations and macros that stand for something plainer.

use super::scalars::{DOUBLE, INT};
use super::{ARGUMENTS, Array, Generator, Variable};

const TEXTS: &str = r#""" "a" "loop" "lookup" "-42" "3.5e2x" "\xe9t\xe9" QUOTE(a+b) __func__"#;

const MATHEMATICS: &str = "tan asin acos atan sinh cosh tanh exp2 expm1 log2 log10 log1p rint logb";

impl Generator {
    pub(super) fn library_globals(&mut self) {
        (0..self.between(1, 2)).for_each(|_| self.line(r#"#include "own.h""#));
        let second = self.between(-5, 300);
        self.line(format!("enum level {{ LOW, MIDDLE = {second}, HIGH }};"));
        let (kind, name) = (self.any_type(), self.name("g"));
        self.line(format!("typedef {kind} Number;"));
        self.line(format!("extern volatile Number {name};"));
        self.line(format!("volatile Number {name}, {name} = HIGH;"));
        // The parentheses keep its address from being taken.
        self.scope.variables.push(Variable { name: format!("({name})"), kind, is_writable: true });
        for name in ["JOIN(MID, DLE)", "HIGH"] {
            self.scope.variables.push(Variable {
                name: name.into(),
                kind: INT,
                is_writable: false,
            });
        }
    }

    /// Lets the rest of `main` use what its arguments say.
    pub(super) fn read_arguments(&mut self) {
        let last = ARGUMENTS.len() as i64 + if self.takes_risk() { 2 } else { 0 };
        let (number, name) = (self.between(1, last), self.name("argument"));
        let value = match self.below(4) {
            0 => format!("argc > {number} ? atoi(argv[{number}]) : 0"),
            1 => format!("strlen(argv[{number}]) + (argv[argc] == NULL)"),
            2 => format!("weigh(argv[{number}], 1)"),
            _ => format!(r#"strcmp(argv[argc - 1], "-x") == 0 ? argc : *argv[{number}]"#),
        };
        self.line(format!("int {name} = {value};"));
        self.scope.variables.push(Variable { name, kind: INT, is_writable: true });
    }

    pub(super) fn library_statement(&mut self) {
        let (integer, float) = (self.leaf(INT), self.leaf(DOUBLE));
        match self.below(10) {
            0..4 => self.memory_call().unwrap_or_else(|| self.assignment()),
            4 | 5 if self.scope.trips < 500 => self.strings(),
            6 => {
                let test = self.word("isalpha isdigit isspace ispunct isxdigit isupper");
                let character = format!("(unsigned char){integer}");
                self.consume(&format!("(!{test}({character}) + toupper({character}))"), INT);
            }
            7 if !self.scope.is_pure => {
                if self.chance(30) && self.scope.trips < 500 {
                    self.line(format!("srand({integer});"));
                }
                self.consume("rand()", INT);
            }
            8 if self.may_print() => {
                let name = self.name("start");
                self.line(format!("clock_t {name} = clock();"));
                self.line(format!(r#"fprintf(stdout, "%d\n", clock() >= {name});"#));
            }
            _ => {
                let call = match self.below(3) {
                    0 => format!("{}({float}, 0.75)", self.word("atan2 hypot remainder nextafter")),
                    _ => format!("{}({float})", self.word(MATHEMATICS)),
                };
                self.consume(&call, DOUBLE);
            }
        }
    }

    fn memory_call(&mut self) -> Option<()> {
        let is_plain = |it: &Array| it.extents.len() == 1 && it.kind.0 != "bool";
        let target = self.array(|it| is_plain(it) && it.is_writable)?;
        let source = self.array(|it| is_plain(it) && it.kind == target.kind)?;
        let length = target.extents[0].min(source.extents[0]);
        let [first, second] = [(); 2].map(|()| self.below(length.min(3)));
        let count = (length - first.max(second)).min(self.scope.budget / self.scope.trips);
        let count = if self.takes_risk() { count + 3 } else { count };
        let (kind, is_float) = (target.kind, target.kind.is_float());
        let size = match self.below(4) {
            // The bytes of a NaN are not the same as gcc's.
            0 if !is_float && count > 0 => format!("{count} * sizeof({kind}) - 1"),
            1 => format!("(n < {count} ? n : {count}) * sizeof({kind})"),
            _ => format!("{count} * sizeof({kind})"),
        };
        let [to, from] =
            [(target, first), (source, second)].map(|it| format!("{} + {}", it.0.name, it.1));
        match self.below(4) {
            0 => {
                let byte = self.word("0 0 1 0x3f");
                self.line(format!("memset({to}, {byte}, {size});"));
            }
            1 if !is_float => self.consume(&format!("(memcmp({to}, {from}, {size}) > 0)"), INT),
            2 if !self.is_portable => self.line(format!("memcpy({to}, {from}, {size});")),
            _ => self.line(format!("memmove({to}, {from}, {size});")),
        }
        Some(())
    }

    fn strings(&mut self) {
        let (name, index, number) = (self.name("text"), self.leaf(INT), self.leaf(INT));
        let [first, second] = [(); 2].map(|()| self.word(TEXTS));
        let room = if self.takes_risk() { 4 } else { 48 };
        self.line(format!(r#"char {name}[{room}] = "abcd";"#));
        let change = match self.below(6) {
            0 => format!("strcpy({name}, {first})"),
            1 => format!("strcat({name}, words[{index} & 3])"),
            2 => format!(r#"snprintf({name}, 9, "%d%s", (int){number}, {first})"#),
            3 => format!("strncpy({name} + 1, {first}, 2)"),
            4 if !self.scope.is_pure => format!("fgets({name}, {number} & 7, stdin)"),
            _ => format!("{name}[{index} & 3] = {number}"),
        };
        self.line(format!("{change};"));
        let question = match self.below(6) {
            0 => format!("(strcmp({name}, {second}) < 0)"),
            1 => format!("atoi({name})"),
            2 => format!("(strchr({name}, 'o') != NULL)"),
            3 if self.may_print() => format!(r#"printf("%5.3s|", words[{index} & 3])"#),
            4 => format!("weigh({name}, {index} & 31)"),
            _ => format!("strlen({name})"),
        };
        self.consume(&question, INT);
    }
}
