//! What a pass over one function can see of the rest of the program.

use loupec_ir::{Function, Location, Module, Value};

use crate::analysis::{Globals, Wording};
use crate::{Context, Remarks};

/// The module's globals, and the means to remark on a function in the source's words.
pub(crate) struct Scope<'a> {
    pub globals: &'a Globals,
    pub remarks: &'a mut Remarks,
}

impl Scope<'_> {
    /// Says what the pass did to `value`.
    pub fn applied(
        &mut self,
        function: &Function,
        value: Value,
        say: impl FnOnce(Wording) -> String,
    ) {
        if self.is_from_source(function, value) {
            self.applied_at(function, function[value].location, say);
        }
    }

    /// Says what the pass did at a place.
    pub fn applied_at(
        &mut self,
        function: &Function,
        at: Location,
        say: impl FnOnce(Wording) -> String,
    ) {
        self.remarks.applied(function, at, || say(Wording::new(function, self.globals)));
    }

    /// Says why the pass left `value` alone.
    pub fn missed(
        &mut self,
        function: &Function,
        value: Value,
        say: impl FnOnce(Wording) -> String,
    ) {
        if self.is_from_source(function, value) {
            self.missed_at(function, function[value].location, say);
        }
    }

    /// Says why the pass left a place alone.
    pub fn missed_at(
        &mut self,
        function: &Function,
        at: Location,
        say: impl FnOnce(Wording) -> String,
    ) {
        self.remarks.missed(function, at, || say(Wording::new(function, self.globals)));
    }

    fn is_from_source(&self, function: &Function, value: Value) -> bool {
        !self.remarks.generated.contains(&function[value].location)
    }
}

/// Runs `transform` on every function, and says whether it changed any.
pub(crate) fn each_function(
    module: &mut Module,
    context: &mut Context,
    mut transform: impl FnMut(&mut Function, &mut Scope) -> bool,
) -> bool {
    let mut scope = Scope { globals: &module.globals, remarks: &mut context.remarks };
    module
        .functions
        .values_mut()
        .fold(false, |changed, function| transform(function, &mut scope) | changed)
}
