//! Adding functions to a module.

use loupec_ir::{Function, Module};
use rustc_hash::FxHashSet;

/// Hands out names that no function or global of a module has.
pub struct FreshNames(FxHashSet<String>);

impl FreshNames {
    /// Takes note of the names that `module` has.
    pub fn new(module: &Module) -> Self {
        let globals = module.globals.values().map(|global| global.name.clone());
        let functions = module.functions.values().map(|function| function.name.clone());
        Self(globals.chain(functions).collect())
    }

    /// The first of endless `candidates` that is still free.
    pub fn claim(&mut self, mut candidates: impl Iterator<Item = String>) -> String {
        candidates.find(|name| self.0.insert(name.clone())).expect("the numbers do not end")
    }

    /// Marks `function` as made from `model`, and names it `model.suffix`.
    pub fn derive(&mut self, function: &mut Function, model: &Function, suffix: &str) {
        let stem = format!("{}.{suffix}", model.name);
        let names =
            [stem.clone()].into_iter().chain((2..).map(|number| format!("{stem}.{number}")));
        function.name = self.claim(names);
        function.origin = Some(model.source_name().to_owned());
        function.location = model.location;
        function.is_static = true;
    }
}

/// A function with the name and the parameters of `model`, and no code yet.
pub(crate) fn emptied(model: &Function) -> Function {
    let mut function = Function::new(&model.name, model.result);
    (function.is_static, function.location) = (model.is_static, model.location);
    function.origin.clone_from(&model.origin);
    for &parameter in model.parameters() {
        let stem = model[parameter].name().stem.as_deref();
        function.add_parameter(function.entry(), model.type_of(parameter), stem);
    }
    function
}
