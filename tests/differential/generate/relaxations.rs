//! Nests whose subscripts are their counters in any order, as in Floyd and Warshall's algorithm.
//! What a loop carries then often touches one iteration, and each statement wants its own order.

use super::scalars::Type;
use super::{Array, Counter, Generator, Variable};

const KIND: Type = Type("unsigned");

impl Generator {
    /// The first size whose cube is within the budget.
    pub(super) fn relaxation_size(&self) -> Option<Counter> {
        let fits = |size: &&Counter| self.scope.trips * size.high.pow(3) <= self.scope.budget;
        self.sizes.iter().find(fits).cloned()
    }

    pub(super) fn relaxation(&mut self, size: &Counter) {
        let arrays = [(); 3].map(|()| self.square_array(size.high));
        let head = |name: &str| format!("for (int {name} = 0; {name} < {}; {name}++)", size.name);
        self.block(head("i"), |this| {
            this.block(head("j"), |this| {
                for written in &arrays[..this.pick(&[1, 2, 2, 2])] {
                    // The last array is only read, which leaves the loops free to part.
                    let any = this.pick(&arrays);
                    let read = this.pick(&[written, written, &arrays[2], &arrays[2], &any]);
                    this.block(head("k"), |this| this.relax(written, read));
                }
            });
        });
        let name = self.hash(KIND, &arrays[..2]);
        if self.may_print() {
            self.line(KIND.print(&name));
        }
        self.scope.variables.push(Variable { name, kind: KIND, is_writable: true });
        self.work += self.scope.trips * size.high.pow(3);
    }

    fn square_array(&mut self, side: i64) -> Array {
        let (name, factor) = (self.name("r"), self.between(2, 40));
        self.line(format!("{KIND} {name}[{side}][{side}];"));
        let array = Array { name, kind: KIND, extents: vec![side, side], is_writable: true };
        self.each_element(&array, |element| format!("{element} = i * {factor} + j;"));
        array
    }

    fn relax(&mut self, written: &Array, read: &Array) {
        let [target, source] = [written, read].map(|array| {
            let mut counters = ["i", "j", "k"];
            self.random.shuffle(&mut counters);
            format!("{}[{}][{}]", array.name, counters[0], counters[1])
        });
        self.line(format!("{target} = ({target} * 3 + {source});"));
    }
}
