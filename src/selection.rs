//! Which functions to show.

use loupec_ir::{Function, Module, Printer};

/// The function of this name with the code outlined from it, or else all of them.
#[derive(Clone, Copy)]
pub(crate) struct Selection<'a>(pub Option<&'a str>);

impl Selection<'_> {
    pub const ALL: Self = Self(None);

    pub fn has_name(self, name: &str) -> bool {
        self.0.is_none_or(|selected| selected == name)
    }

    pub fn has(self, function: &Function) -> bool {
        self.has_name(&function.name) || self.has_name(function.source_name())
    }

    pub fn functions(self, module: &Module) -> impl Iterator<Item = &Function> {
        module.functions.values().filter(move |function| self.has(function))
    }

    /// The IR of the selected functions, or of the whole module.
    pub fn text(self, module: &Module, printer: Printer<'_>) -> String {
        if self.0.is_none() {
            return printer.to_string();
        }
        let texts = self.functions(module).map(|function| printer.function(function));
        texts.collect::<Vec<_>>().join("\n")
    }
}
