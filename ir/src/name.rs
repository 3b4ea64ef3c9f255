//! The names of values and blocks, which stay the same from pass to pass.

use std::fmt;
use std::sync::Arc;

use rustc_hash::FxHashMap;

/// A name such as `sum.2`: the source's word for a thing, and a version that makes it unique in
/// its function. Version 0 is not printed. A temporary has only the number.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Name {
    /// The word, if there is one.
    pub stem: Option<Arc<str>>,
    /// What tells this name from others with its stem.
    pub version: u32,
}

impl fmt::Display for Name {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.stem, self.version) {
            (None, number) => write!(formatter, "{number}"),
            (Some(stem), 0) => formatter.write_str(stem),
            (Some(stem), version) => write!(formatter, "{stem}.{version}"),
        }
    }
}

/// Hands out names, each once.
#[derive(Clone, Debug, Default)]
pub(crate) struct NameSupply {
    next_versions: FxHashMap<Arc<str>, u32>,
    next_temporary: u32,
}

impl NameSupply {
    pub(crate) fn fresh(&mut self, stem: Option<&str>) -> Name {
        let name = match stem {
            None => Name { stem: None, version: self.next_temporary },
            Some(stem) => match self.next_versions.get_key_value(stem) {
                Some((stem, &version)) => Name { stem: Some(stem.clone()), version },
                None => Name { stem: Some(stem.into()), version: 0 },
            },
        };
        self.reserve(&name);
        name
    }

    /// Keeps `fresh` from ever returning `name`.
    pub(crate) fn reserve(&mut self, name: &Name) {
        let next = match &name.stem {
            None => &mut self.next_temporary,
            Some(stem) => self.next_versions.entry(stem.clone()).or_default(),
        };
        *next = (*next).max(name.version + 1);
    }
}
