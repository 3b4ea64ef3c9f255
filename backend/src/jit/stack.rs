//! The stacks that machine code runs on, and how large they need to be.
//!
//! A stack lies at a fixed place in an aligned region, so its pointer alone tells when it is full.
//! Only the part that the code can reach is mapped:
//!
//! ```text
//! 0                      FLOOR                          REGION
//! |        | overhang    |    frames    |               |
//!                         <-- grows ---- top
//! ```

use rustc_hash::FxHashMap;

use super::compile::Compiled;
use super::helpers::Helper;
use super::host::Mapping;
use super::symbol::Symbol;
use crate::Failure;
use crate::runtime::{Budget, PAGE, has_room, refused};

const REGION: u64 = 1 << 29;
const FLOOR: u64 = 1 << 26;

/// The stack is exhausted when the stack pointer has none of these bits.
pub(super) const STACK_MASK: u64 = REGION - FLOOR;

/// The overhang of a program with such frames still fits below the floor.
pub(super) const LARGEST_FRAME: u64 = FLOOR / 4;

/// Helpers call the user's streams, which may count on as much stack as a Rust thread has.
const HELPER_BYTES: u64 = 2 << 20;

/// More than the frames of the helpers that lie between a `parallel` and its task.
const PARALLEL_BYTES: u64 = 32 << 10;

/// The regions in which a place is sought: the first 2 TiB of the address space.
const REGIONS: u64 = 1 << 12;

/// The bytes of a stack, above and below its floor.
#[derive(Clone, Copy)]
pub(super) struct StackSize {
    frames: u64,
    overhang: u64,
}

/// The stacks of one run.
pub(super) struct StackSizes {
    pub first: StackSize,
    pub assistant: StackSize,
}

impl StackSizes {
    pub fn of(functions: &[Compiled], main: Symbol, budget: &Budget) -> Self {
        let graph: CallGraph = functions.iter().map(|code| (code.symbol, code)).collect();
        let tasks = graph.keys().copied().filter(|symbol| matches!(symbol, Symbol::Task(_)));
        let allowed = budget.call_stack.min(STACK_MASK);
        let first = match most_frame_bytes(&graph, vec![main]) {
            Some(bytes) => bytes.min(allowed),
            None => share_of_host(allowed, functions.iter().any(uses_arrays)),
        };
        // A task that runs on the first thread must not fail on another.
        let assistant = most_frame_bytes(&graph, tasks.collect()).unwrap_or(first).min(first);
        // Below the floor may lie a task's entry, the frame that it calls, and the helpers' frames.
        let largest = functions.iter().map(|code| code.frame).max().unwrap_or(0);
        let overhang = (2 * largest + HELPER_BYTES).next_multiple_of(PAGE);
        let size = |frames: u64| StackSize { frames: frames.next_multiple_of(16), overhang };
        Self { first: size(first), assistant: size(assistant) }
    }
}

impl StackSize {
    pub fn bytes(self) -> u64 {
        self.frames + self.overhang
    }
}

type CallGraph<'a> = FxHashMap<Symbol, &'a Compiled>;

/// A bound on the frames of any chain of calls from `roots`, unless they reach a recursion.
fn most_frame_bytes(graph: &CallGraph, roots: Vec<Symbol>) -> Option<u64> {
    let callees = |caller: Symbol| {
        let targets = graph[&caller].references.iter().map(|reference| reference.target);
        targets.filter(|target| graph.contains_key(target))
    };
    let mut callers: FxHashMap<_, usize> = FxHashMap::default();
    let mut pending = roots.clone();
    while let Some(symbol) = pending.pop() {
        let count = callers.entry(symbol).or_default();
        *count += 1;
        if *count == 1 {
            pending.extend(callees(symbol));
        }
    }
    // Kahn's topological sort: a function is counted after its last caller, so never on a cycle.
    let (mut pending, mut bytes) = (roots, PARALLEL_BYTES);
    while let Some(symbol) = pending.pop() {
        let count = callers.get_mut(&symbol).expect("it was reached above");
        *count -= 1;
        if *count == 0 {
            bytes += graph[&symbol].frame;
            bytes += if let Symbol::Task(_) = symbol { PARALLEL_BYTES } else { 0 };
            pending.extend(callees(symbol));
        }
    }
    callers.values().all(|&count| count == 0).then_some(bytes)
}

fn uses_arrays(code: &Compiled) -> bool {
    let allocators = [Helper::Allocate, Helper::ReserveSlots].map(Symbol::Helper);
    code.references.iter().any(|reference| allocators.contains(&reference.target))
}

/// How much of the `wanted` bytes a recursion gets. A stack cannot grow once it is in use, so it
/// takes most of the room that the host has, or half if local arrays will want some too.
fn share_of_host(wanted: u64, uses_arrays: bool) -> u64 {
    let mut bytes = wanted;
    while bytes > HELPER_BYTES && !has_room(bytes + if uses_arrays { bytes } else { bytes / 8 }) {
        bytes -= bytes / 16;
    }
    bytes
}

pub(super) struct CallStack {
    mapping: Mapping,
}

impl CallStack {
    /// The stack of the thread of this `rank`, which only says where to start looking.
    pub fn new(size: StackSize, rank: usize) -> Result<Self, Failure> {
        // To reserve enough for an aligned part to lie within would take a whole region more.
        for region in 1 + rank as u64..REGIONS {
            let start = (region * REGION + FLOOR - size.overhang) as usize;
            let mapping =
                Mapping::near(start, size.bytes()).map_err(|cause| refused(size.bytes(), cause))?;
            if mapping.range().start.addr() == start {
                return Ok(Self { mapping });
            }
        }
        Err(refused(size.bytes(), "the host has no place for a stack"))
    }

    pub fn top(&self) -> *mut u8 {
        self.mapping.range().end
    }
}
