//! Array elements. The range of every counter is known, so a subscript is in bounds unless it is
//! meant not to be.

use super::scalars::INT;
use super::{Array, Counter, Generator};

/// An integer expression whose value lies in `low..=high`.
struct Bounded {
    text: String,
    low: i64,
    high: i64,
}

impl Generator {
    pub(super) fn element(&mut self, array: &Array) -> String {
        // Mostly the innermost counters in order, as people write them.
        let mut counters = self.scope.counters.clone();
        if self.chance(30) {
            self.random.shuffle(&mut counters);
        } else if counters.len() > array.extents.len() && self.chance(50) {
            counters.remove(self.random.usize(..counters.len()));
        }
        let mut subscripts = String::new();
        for &extent in array.extents.iter().rev() {
            subscripts = format!("[{}]{subscripts}", self.subscript(extent, counters.pop()));
        }
        format!("{}{subscripts}", array.name)
    }

    fn subscript(&mut self, extent: i64, counter: Option<Counter>) -> String {
        // A subscript that no guard can vouch for keeps its check, which matters where it may fail.
        let is_irregular = self.chance(if self.scope.is_affine { 2 + self.risk } else { 30 });
        let form = counter.filter(|_| !is_irregular).map(|counter| self.affine(&counter));
        let Some(form) = form.filter(|form| form.high - form.low < extent) else {
            return match is_irregular {
                true => self.irregular(extent),
                false => self.below(extent.min(5)).to_string(),
            };
        };
        let (least, most) = (-form.low, extent - 1 - form.high);
        let offset = match self.takes_risk() {
            true => self.pick(&[least - 1, most + 1, most + 1, most + 2]),
            false => self.pick(&[0, 0, 0, 0, 1, 1, -1, -1, 2, -2, 3, 4, most]).clamp(least, most),
        };
        match offset {
            0 => form.text,
            ..0 => format!("{} - {}", form.text, -offset),
            _ => format!("{} + {offset}", form.text),
        }
    }

    /// A form in `counter` that is affine, or nearly so.
    fn affine(&mut self, counter: &Counter) -> Bounded {
        let Counter { name, low, high } = counter.clone();
        let other = self.pick(&self.scope.counters.clone());
        let size = self.pick(&self.sizes.clone());
        let (text, low, high) = match self.below(48) {
            0 | 1 => (format!("{name} + {}", other.name), low + other.low, high + other.high),
            2 => (format!("{name} - {}", other.name), low - other.high, high - other.low),
            3 | 4 => (format!("2 * {name}"), 2 * low, 2 * high),
            5 | 6 => (format!("{high} - {name}"), 0, high - low),
            7 => (format!("{} - {name}", size.name), size.low - high, size.high - low),
            8 => (format!("{name} + {}", size.name), low + size.low, high + size.high),
            9 | 10 if low >= 0 && other.low >= 0 => {
                let text = format!("{} * {} + {name}", other.name, size.name);
                (text, low, other.high * size.high + high)
            }
            11 if low >= 0 => (format!("{name} / 2"), low / 2, high / 2),
            12 if low >= 0 => (format!("({name} + 1) % 5"), 0, 4),
            13 => (format!("(unsigned char){name}"), 0, if low < 0 { 255 } else { high.min(255) }),
            14 if low + other.low >= 0 => (format!("({name} + {}) % 2", other.name), 0, 1),
            15 => (format!("({name} >> 1)"), low >> 1, high >> 1),
            16 => (format!("({name} < 3 ? {name} : {name} + 2)"), low, high + 2),
            _ => (name, low, high),
        };
        Bounded { text, low, high }
    }

    /// A subscript that depends on data.
    fn irregular(&mut self, extent: i64) -> String {
        let value = match self.chance(50) {
            true => self.variable(|it| !it.kind.is_float()).map(|it| it.name),
            false => None,
        };
        let value = value.unwrap_or_else(|| self.leaf(INT));
        match (self.below(3), self.takes_risk()) {
            // So far out that a load which overtook its check would die of a signal.
            (0 | 1, true) => format!("({value} * 1000000000000L)"),
            (_, true) => format!("({value} % {})", extent + 1),
            (0, _) => format!("({value} & {})", (1 << extent.ilog2()) - 1),
            (1, _) => format!("((unsigned){value} % {extent})"),
            _ => format!("({value} >= 0 && {value} < {extent} ? {value} : 0)"),
        }
    }
}
