//! Which calls a copy of a function serves.
//!
//! After inlining and specializing, one line of the source has several versions, and what holds in
//! one need not hold in another: `n > 4` may be always true for one call and always false for the next.

use std::sync::Arc;

use loupec_ir::{Block, Function, Location, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Anchor;

/// The most calls that one remark names.
const MOST_NAMED: usize = 4;

/// A call in the source.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub struct CallSite {
    /// Its place.
    pub location: Location,
    /// The function that it is in.
    pub function: String,
    callee: String,
}

impl CallSite {
    fn new(caller: &Function, call: Value, callee: &Function) -> Self {
        let [function, callee] = [caller, callee].map(|it| it.source_name().to_owned());
        Self { location: caller[call].location, function, callee }
    }
}

/// A call, then the call of the function that it is in, and so on outward.
pub(super) type CallChain = Arc<[CallSite]>;

/// The code that a remark is about.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum CodeVersion {
    /// The function that the line is in.
    General,
    /// The copy that these calls run.
    For(Vec<CallChain>),
    /// The copy for one of these calls: a rewrite has lost track of which.
    Among(Vec<CallChain>),
}

/// The copies in one function.
#[derive(Clone, Debug, Default)]
struct Copies {
    values: FxHashMap<Value, CallChain>,
    blocks: FxHashMap<Block, CallChain>,
    inlined: Vec<CallChain>,
    /// The calls that the whole function is a copy for.
    specialized_for: Vec<CallSite>,
}

/// The copies in each function, by its name.
#[derive(Clone, Debug, Default)]
pub(crate) struct Versions {
    functions: FxHashMap<String, Copies>,
    /// The calls that have copies, by their line.
    calls: FxHashMap<u32, FxHashSet<CallSite>>,
}

impl Versions {
    /// Notes that `call` is inlined, with these copies of the callee's values and of its blocks.
    pub(crate) fn add_inlined(
        &mut self,
        (caller, call, callee): (&Function, Value, &Function),
        values: &[(Value, Value)],
        blocks: &[Block],
    ) {
        let site = self.add_call(caller, call, callee);
        let within = self.functions.get(&callee.name).cloned().unwrap_or_default();
        let direct = CallChain::from([site.clone()]);
        let through = |inner: &CallChain| inner.iter().chain([&site]).cloned().collect();
        let chain = |inner: Option<&CallChain>| inner.map_or(direct.clone(), through);
        let copies = self.functions.entry(caller.name.clone()).or_default();
        copies.values.extend(values.iter().map(|(old, new)| (*new, chain(within.values.get(old)))));
        let blocks = callee.layout.iter().zip(blocks);
        copies.blocks.extend(blocks.map(|(old, new)| (*new, chain(within.blocks.get(old)))));
        copies.inlined.extend(within.inlined.iter().map(through).chain([direct.clone()]));
    }

    /// Notes that `call` now goes to `copy`, a clone of `callee`.
    pub(crate) fn add_specialized(
        &mut self,
        (caller, call, callee): (&Function, Value, &Function),
        copy: &Function,
    ) {
        let site = self.add_call(caller, call, callee);
        if !self.functions.contains_key(&copy.name) {
            let within = self.functions.get(&callee.name).cloned().unwrap_or_default();
            self.functions.insert(copy.name.clone(), within);
        }
        self.functions.entry(copy.name.clone()).or_default().specialized_for.push(site);
    }

    fn add_call(&mut self, caller: &Function, call: Value, callee: &Function) -> CallSite {
        let mut site = CallSite::new(caller, call, callee);
        let inlined = self.functions.get(&caller.name).and_then(|copies| copies.values.get(&call));
        if let Some(chain) = inlined {
            site.function.clone_from(&chain[0].callee);
        }
        self.calls.entry(site.location.line).or_default().insert(site.clone());
        site
    }

    /// The version of the source's function `owner` that `anchor` in `function` belongs to.
    pub(super) fn of(&self, function: &Function, anchor: Anchor, owner: &str) -> CodeVersion {
        // `f.specialized.task1` is cut out of `f.specialized`, and has values of its own.
        let parents = std::iter::successors(Some(&*function.name), |name| {
            name.rsplit_once('.').map(|(parent, _)| parent)
        });
        let mut known = parents.filter_map(|name| self.functions.get_key_value(name));
        let Some((name, copies)) = known.next() else { return CodeVersion::General };
        let is_of_owner = |chain: &&CallChain| chain[0].callee == owner;
        let exact = match anchor {
            _ if *name != function.name => None,
            Anchor::Subject(value) | Anchor::Near(value) => copies.values.get(&value),
            Anchor::Loop(Some(header)) => copies.blocks.get(&header),
            Anchor::Loop(None) | Anchor::Place => None,
        };
        let inlined: Vec<_> = match exact.filter(is_of_owner) {
            Some(chain) => vec![chain.clone()],
            None => copies.inlined.iter().filter(is_of_owner).cloned().collect(),
        };
        let outer = copies.specialized_for.iter().cloned();
        match &inlined[..] {
            [_, _, ..] => CodeVersion::Among(inlined),
            [] if copies.specialized_for.is_empty() => CodeVersion::General,
            [_] if copies.specialized_for.is_empty() => CodeVersion::For(inlined),
            _ => {
                let inner = || inlined.iter().flat_map(|chain| chain.iter().cloned());
                CodeVersion::For(outer.map(|site| inner().chain([site]).collect()).collect())
            }
        }
    }

    /// "the call on line 14 via line 19 in `main`", with `conjunction` between several.
    pub(super) fn describe(&self, chains: &[CallChain], conjunction: &str) -> String {
        let place = |site: &CallSite| {
            let Location { line, column } = site.location;
            let is_rival = |other: &CallSite| other.callee == site.callee && other != site;
            match self.calls[&line].iter().any(is_rival) {
                true => format!("line {line} (column {column})"),
                false => format!("line {line}"),
            }
        };
        let host = |chain: &CallChain| chain[chain.len() - 1].function.clone();
        let mut texts = Vec::new();
        for (position, chain) in chains.iter().enumerate().take(MOST_NAMED) {
            let mut text = Vec::from_iter(chain.iter().map(place)).join(" via ");
            let next = chains.get(position + 1).filter(|_| position + 1 < MOST_NAMED);
            if next.map(host) != Some(host(chain)) {
                text += &format!(" in `{}`", host(chain));
            }
            texts.push(text);
        }
        if chains.len() > MOST_NAMED {
            texts.push(format!("{} more", chains.len() - MOST_NAMED));
        }
        let last = texts.pop().unwrap_or_default();
        match conjunction {
            _ if texts.is_empty() => format!("the call on {last}"),
            "or" => format!("the call on {} or {last}", texts.join(", ")),
            _ => format!("the calls on {} {conjunction} {last}", texts.join(", ")),
        }
    }
}
