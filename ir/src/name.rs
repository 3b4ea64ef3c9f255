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

impl Name {
    /// The name that prints as `text`.
    pub(crate) fn parse(text: &str) -> Self {
        let number = |digits: &str| {
            let is_canonical = digits.len() < 10 && !digits.starts_with(['0', '+']);
            digits.parse().ok().filter(|_| is_canonical)
        };
        let versioned = text.rsplit_once('.').filter(|(stem, _)| !stem.is_empty());
        if let Some(version) = number(text).or((text == "0").then_some(0)) {
            Self { stem: None, version }
        } else if let Some((stem, Some(version))) = versioned.map(|(stem, end)| (stem, number(end)))
        {
            Self { stem: Some(stem.into()), version }
        } else {
            Self { stem: Some(text.into()), version: 0 }
        }
    }
}

/// Whether the textual IR allows `character` in a name.
pub(crate) fn is_name_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || "_.$-".contains(character) || !character.is_ascii()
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
                // Without a version of its own, the stem `x.1` would print like version 1 of `x`.
                None if stem.ends_with(|last: char| last.is_ascii_digit())
                    && Name::parse(stem).stem.as_deref() != Some(stem) =>
                {
                    Name { stem: Some(stem.into()), version: 1 }
                }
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
