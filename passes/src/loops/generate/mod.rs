//! From the scanned loops back to SSA, behind the guard and beside the original nest.
//!
//! The code is structured, so SSA needs no analysis: the generator keeps the current value of each
//! variable in a *register*, and [`control`] adds block parameters where paths join. Its other state
//! is in three parts, each with a file of its own: a [builder] that knows affine forms, the
//! [`enclosing`] loops, and the [`arrays`].

mod arrays;
mod builder;
mod control;
mod enclosing;
mod entry;
mod guard;
mod interleaving;
mod irregular;
mod loops;
mod roles;
mod scalar_replacement;
mod search;
mod speculation;
mod statements;
mod threads;

use std::collections::BTreeMap;

use loupec_ir::{Edge, Target, Value};

use self::arrays::{Address, Arrays};
use self::builder::NestBuilder;
use self::enclosing::Enclosing;
pub(crate) use self::entry::install;
pub(crate) use self::threads::Tasks;
use crate::loops::math::Affine;
use crate::loops::model::{Nest, StatementId, VariableId};
use crate::loops::scan::{Ast, Code};

/// Something whose current value the generator keeps.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Register {
    /// A variable, and which of the jammed iterations that it is private to this is.
    Variable(VariableId, Vec<i64>),
    /// A cell that is kept out of memory for the length of a loop.
    Promoted(Address),
    /// A cell that the previous iteration wrote.
    Carried(Address),
    /// What the lanes of this strip hand on in a variable, until their assignment is reached.
    Handed(VariableId),
    /// The last strip in which a statement had work.
    LastStrip(StatementId),
    /// The first iteration that a loop which speculates has not done.
    Progress,
    /// How many iterations that loop ran one by one, when its lanes last gave up.
    Stretch,
}

struct Generator<'a> {
    nest: &'a Nest,
    ast: &'a Ast,
    target: Target,
    builder: NestBuilder<'a>,
    enclosing: Enclosing<'a>,
    arrays: Arrays,
    registers: BTreeMap<Register, Value>,
    /// The way that lanes take to give up their strip.
    escape: Option<Edge>,
    tasks: &'a mut Tasks,
}

impl<'a> Generator<'a> {
    fn sequence(&mut self, body: &'a [Code]) {
        for code in body {
            match code {
                Code::For(level) => self.counted(level, &level.bounds),
                Code::Threads(threads) => self.threads(threads),
                Code::Run(instance) => {
                    self.enclosing.copies().iter().for_each(|copy| self.statement(instance, copy))
                }
                Code::If(forms, body) => {
                    let condition = self.builder.all_hold(forms.iter().cloned());
                    self.when(condition, |this| this.assuming(forms, |this| this.sequence(body)));
                }
            }
        }
    }

    /// Emits code in which `facts` are at least zero.
    fn assuming(&mut self, facts: &'a [Affine], emit: impl FnOnce(&mut Self)) {
        self.inside(self.enclosing.with_facts(facts), emit);
    }

    fn inside(&mut self, enclosing: Enclosing<'a>, emit: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.enclosing, enclosing);
        emit(self);
        self.enclosing = outer;
    }

    /// Ends the straight run of code: its stores reach memory, and its values are forgotten.
    fn settle(&mut self) {
        self.arrays.forget(&mut self.builder, &self.enclosing, |_| true);
        self.builder.forget_forms();
    }
}
