//! Expressions. Each is a single term or is in parentheses, which is what the shrinker cuts along.

use super::Generator;
use super::scalars::{DOUBLE, FLOAT, INT, Type};

const COMPARISONS: &str = "< <= > >= == !=";

impl Generator {
    /// An expression that is a float if `kind` is one, and an integer if not.
    pub(super) fn expression(&mut self, kind: Type, depth: i64) -> String {
        if depth <= 0 || self.chance(12) {
            return self.leaf(kind);
        }
        let found = match self.below(24) {
            0 | 1 => Some(self.choice(kind, depth - 1)),
            2 | 3 => self.call_for_value(kind),
            4 if !self.is_portable => self.side_effect(kind, depth - 1),
            5 => self.repetition(kind),
            _ => None,
        };
        let text = found.unwrap_or_else(|| match kind.is_float() {
            true => self.float_operation(kind, depth - 1),
            false => self.integer_operation(kind, depth - 1),
        });
        self.scope.expressions.push((text.clone(), kind));
        text
    }

    pub(super) fn leaf(&mut self, kind: Type) -> String {
        let found = match self.below(10) {
            0..6 => self.variable(|it| it.kind.is_float() == kind.is_float()).map(|it| it.name),
            6 | 7 => {
                let array = self.array(|it| it.kind.is_float() == kind.is_float());
                array.map(|array| self.element(&array))
            }
            _ => None,
        };
        found.unwrap_or_else(|| self.literal(kind))
    }

    /// An earlier expression again, for value numbering to find or to mistake.
    fn repetition(&mut self, kind: Type) -> Option<String> {
        let mut earlier = self.scope.expressions.clone();
        earlier.retain(|(text, own)| {
            own.is_float() == kind.is_float() && text.len() < 80 && !text.contains("function")
        });
        self.random.choice(earlier).map(|(text, _)| text)
    }

    fn choice(&mut self, kind: Type, depth: i64) -> String {
        let [left, right] = [(); 2].map(|()| self.expression(kind, depth));
        if self.chance(40) && left.len() + right.len() < 60 {
            let [left, right] = [(); 2].map(|()| self.leaf(kind));
            return format!("({left} {} {right} ? {left} : {right})", self.word(COMPARISONS));
        }
        format!("({} ? {left} : {right})", self.condition(depth))
    }

    fn side_effect(&mut self, kind: Type, depth: i64) -> Option<String> {
        let (target, own) = self.target().filter(|it| it.1.is_float() == kind.is_float())?;
        Some(match self.below(4) {
            0 if own.0 != "bool" => format!("({target}{})", self.word("++ --")),
            1 if own.0 != "bool" => format!("({}{target})", self.word("++ --")),
            2 => format!("({target} = {}, {})", self.leaf(kind), self.expression(kind, depth)),
            _ => format!("({target} {} {})", self.word("= += -= *="), self.expression(kind, depth)),
        })
    }

    fn integer_operation(&mut self, kind: Type, depth: i64) -> String {
        let left = self.expression(kind, depth);
        match self.below(24) {
            0..8 => {
                format!(
                    "({left} {} {})",
                    self.word("+ + - - * & | ^"),
                    self.expression(kind, depth)
                )
            }
            8..11 => format!("({left} {} {})", self.word("+ - * & | ^"), self.literal(kind)),
            11..14 => format!("({left} {} {})", self.word("/ %"), self.divisor(depth)),
            14 | 15 => format!("({left} {} {})", self.word("<< >>"), self.shift_count(depth)),
            16 => format!("({}{left})", self.word("- ~ ! +")),
            17 | 18 => format!("(({}){left})", self.integer_type()),
            19 => self.condition(depth),
            20 => self.pick(&[format!("abs((int){left})"), format!("labs((long){left})")]),
            21 => self.truncation(kind, depth),
            // Both operands alike, as in `x - x` and `(x + y) - y`.
            22 => {
                let (same, [inner, outer]) =
                    (self.leaf(kind), [(); 2].map(|()| self.word("+ - * & | ^")));
                let first = if self.chance(50) { &left } else { &same };
                format!("(({first} {inner} {same}) {outer} {same})")
            }
            // No parentheses, so that precedence decides.
            _ => {
                let [first, second] = [(); 2].map(|()| self.word("+ - * & | ^ < == && ||"));
                format!("({left} {first} {} {second} {})", self.leaf(kind), self.leaf(kind))
            }
        }
    }

    /// A float as an integer.
    fn truncation(&mut self, kind: Type, depth: i64) -> String {
        let value = self.expression(DOUBLE, depth);
        match self.is_portable {
            true => format!("((int)fmax(fmin({value}, 1e9), -1e9))"),
            false => format!("(({kind}){value})"),
        }
    }

    pub(super) fn divisor(&mut self, depth: i64) -> String {
        if self.takes_risk() {
            return format!("({} & {})", self.expression(INT, depth), self.word("1 3 7 63"));
        }
        let value = self.leaf(INT);
        match self.below(6) {
            0 => format!("({} | 1)", self.expression(INT, depth)),
            1 => format!("(({value} & 15) + 1)"),
            2 => format!("({value} ? {value} : 3)"),
            _ => self.divisor_literal(),
        }
    }

    fn shift_count(&mut self, depth: i64) -> String {
        match self.below(4) {
            0 => format!("({} & 31)", self.expression(INT, depth)),
            1 if !self.is_portable => self.expression(INT, depth),
            _ => self.word("0 1 1 2 3 4 7 8 15 16 24 31").into(),
        }
    }

    fn float_operation(&mut self, kind: Type, depth: i64) -> String {
        let left = self.expression(kind, depth);
        let suffix = if kind == FLOAT { "f" } else { "" };
        match self.below(17) {
            // Most identities of algebra fail only on a zero of the other sign, which is rare.
            16 => {
                let zero = format!("({left} * ({}{suffix}))", self.word("0.0 -0.0"));
                let neutral = self.word("0.0 0.0 -0.0 1.0");
                format!("({zero} {} ({neutral}{suffix}))", self.word("+ + - *"))
            }
            0..6 => format!("({left} {} {})", self.word("+ + - * /"), self.expression(kind, depth)),
            6 | 7 => format!("({left} {} {})", self.word("+ - * /"), self.literal(kind)),
            8 => format!("(-{left})"),
            9 => format!("(({}){left})", self.word("float double")),
            10 | 11 => format!("(({kind}){})", self.expression(INT, depth)),
            12 | 13 => {
                let name = self.word("fabs fabs sqrt floor ceil trunc round exp log sin cos");
                format!("{name}{suffix}({left})")
            }
            14 => {
                // C does not say which of two zeros is the lesser.
                let name = self.word(if self.is_portable { "fmod pow" } else { "fmin fmax fmod" });
                format!("{name}{suffix}({left}, {})", self.expression(kind, depth))
            }
            _ => format!("fma{suffix}({left}, {}, {})", self.leaf(kind), self.leaf(kind)),
        }
    }

    pub(super) fn condition(&mut self, depth: i64) -> String {
        let kind = self.any_type();
        match self.below(12) {
            0 | 1 if depth > 0 => {
                let [left, right] = [(); 2].map(|()| self.condition(depth - 1));
                format!("({left} {} {right})", self.word("&& ||"))
            }
            2 if depth > 0 => format!("(!{})", self.condition(depth - 1)),
            3 => format!("({} % {} == {})", self.leaf(INT), self.between(2, 8), self.below(2)),
            4..7 => {
                format!("({} {} {})", self.leaf(kind), self.word(COMPARISONS), self.literal(kind))
            }
            _ => {
                let [left, right] = [(); 2].map(|()| self.expression(kind, depth));
                format!("({left} {} {right})", self.word(COMPARISONS))
            }
        }
    }
}
