//! What a pass over one function can see of the rest of the program.

use loupec_ir::{Function, Location, Module, Value};

use crate::analysis::{Globals, Wording, size_of};
use crate::{Context, Remarks};

/// A function of more instructions than this is generated code, which takes longer to optimize than
/// to run.
const LARGEST_FUNCTION: usize = 100_000;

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

/// Whether a function is small enough to optimize. One that is not gets a remark.
pub(crate) fn is_within_budget(function: &Function, remarks: &mut Remarks) -> bool {
    let size = size_of(function, &function.layout);
    if size > LARGEST_FUNCTION {
        remarks.missed(function, function.location, || {
            format!(
                "`{}` is left as it is: its size exceeds the budget of {LARGEST_FUNCTION}",
                function.name
            )
        });
    }
    size <= LARGEST_FUNCTION
}

/// Runs `transform` on each function within the budget, and says whether it changed any.
pub(crate) fn each_function(
    module: &mut Module,
    context: &mut Context,
    mut transform: impl FnMut(&mut Function, &mut Scope) -> bool,
) -> bool {
    all_functions(module, context, |function, scope| {
        is_within_budget(function, scope.remarks) && transform(function, scope)
    })
}

/// The same with no budget, for a pass that the user counts on or that pays for itself.
pub(crate) fn all_functions(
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
