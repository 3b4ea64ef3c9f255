//! What a pass over one function can see of the rest of the program.

use std::hint::black_box;
use std::num::NonZeroUsize;
use std::sync::Mutex;
use std::thread;

use cranelift_entity::EntitySet;
use loupec_ir::{Block, Function, Location, Module, Value};

use crate::analysis::{Globals, Wording, size_of};
use crate::remark::{Anchor, Mentions, fallback_values};
use crate::{Context, Options, Remarks, Verdict};

/// A function of more instructions than this is generated code, which takes longer to optimize than
/// to run.
const LARGEST_FUNCTION: usize = 100_000;

/// In a larger module, threads take batches of this many functions.
const BATCH: usize = 256;

const STACK_BYTES: usize = 8 << 20;

/// The address space that a thread takes: its stack, and a heap of its own under glibc.
const THREAD_BYTES: usize = STACK_BYTES + (64 << 20);

/// The module's globals, and the means to remark on a function in the source's words.
#[non_exhaustive]
pub struct Scope<'a> {
    /// The module's globals.
    pub globals: &'a Globals,
    /// The user's choices.
    pub options: &'a Options,
    /// Where remarks go.
    pub remarks: &'a mut Remarks,
    /// The values of the function that are not worth a remark.
    fallback: EntitySet<Value>,
}

impl<'a> Scope<'a> {
    pub(crate) fn new(globals: &'a Globals, context: &'a mut Context) -> Self {
        let Context { options, remarks, .. } = context;
        Self { globals, options, remarks, fallback: EntitySet::new() }
    }

    /// Says what the pass did to `value`.
    pub fn applied(
        &mut self,
        function: &Function,
        value: Value,
        say: impl FnOnce(Wording) -> String,
    ) {
        self.say(Verdict::Applied, function, function[value].location, Anchor::Subject(value), say);
    }

    /// Says what the pass did at a place.
    pub fn applied_at(
        &mut self,
        function: &Function,
        at: Location,
        say: impl FnOnce(Wording) -> String,
    ) {
        self.say(Verdict::Applied, function, at, Anchor::Place, say);
    }

    /// Says why the pass left `value` alone.
    pub fn missed(
        &mut self,
        function: &Function,
        value: Value,
        say: impl FnOnce(Wording) -> String,
    ) {
        self.say(Verdict::Missed, function, function[value].location, Anchor::Subject(value), say);
    }

    /// Says why the pass left a place alone.
    pub fn missed_at(
        &mut self,
        function: &Function,
        at: Location,
        say: impl FnOnce(Wording) -> String,
    ) {
        self.say(Verdict::Missed, function, at, Anchor::Place, say);
    }

    /// Warns the programmer about `value`.
    pub(crate) fn warning(
        &mut self,
        function: &Function,
        value: Value,
        say: impl FnOnce(Wording) -> String,
    ) {
        self.say(Verdict::Warning, function, function[value].location, Anchor::Subject(value), say);
    }

    /// Says what the pass did, or did not do, to the loop with this header.
    pub(crate) fn on_loop(
        &mut self,
        verdict: Verdict,
        function: &Function,
        header: Block,
        message: impl FnOnce() -> String,
    ) {
        let at = function[header].location;
        self.remarks.add(verdict, function, at, Anchor::Loop(Some(header)), message);
    }

    fn say(
        &mut self,
        verdict: Verdict,
        function: &Function,
        at: Location,
        anchor: Anchor,
        say: impl FnOnce(Wording) -> String,
    ) {
        if !self.remarks.is_wanted() && verdict != Verdict::Warning {
            return;
        }
        let mentions = Mentions::default();
        let words = Wording::new(function, self.globals);
        let message = say(words.quoting(self.remarks.source.as_deref(), &mentions));
        let anchor = match (anchor, mentions.first.get()) {
            (Anchor::Place, Some(value)) => Anchor::Near(value),
            _ => anchor,
        };
        let is_in_fallback = matches!(
            anchor,
            Anchor::Subject(value) | Anchor::Near(value) if self.fallback.contains(value)
        );
        let is_beside_source = is_in_fallback || mentions.has_made_up_name.get();
        if !is_beside_source || verdict == Verdict::Warning || !self.remarks.is_built_in() {
            self.remarks.add(verdict, function, at, anchor, || message);
        }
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
pub fn each_function(
    module: &mut Module,
    context: &mut Context,
    transform: impl Fn(&mut Function, &mut Scope) -> bool + Sync,
) -> bool {
    all_functions(module, context, |function, scope| {
        is_within_budget(function, scope.remarks) && transform(function, scope)
    })
}

/// The same with no budget, for a pass that the user counts on or that pays for itself.
pub(crate) fn all_functions(
    module: &mut Module,
    context: &mut Context,
    transform: impl Fn(&mut Function, &mut Scope) -> bool + Sync,
) -> bool {
    let (globals, options) = (&module.globals, &context.options);
    let run = |functions: &mut [&mut Function], remarks: &mut Remarks| {
        functions.iter_mut().fold(false, |changed, function| {
            let fallback = remarks.is_wanted().then(|| fallback_values(function));
            let fallback = fallback.unwrap_or_default();
            transform(function, &mut Scope { globals, options, remarks, fallback }) | changed
        })
    };
    let mut functions: Vec<_> = module.functions.values_mut().collect();
    if functions.len() <= BATCH {
        return run(&mut functions, &mut context.remarks);
    }
    // Each batch has its own remarks, so that their order does not depend on the threads.
    let mut batches: Vec<_> =
        functions.chunks_mut(BATCH).map(|batch| (batch, context.remarks.branch(), false)).collect();
    on_threads(context.options.threads, &mut batches, |(functions, remarks, changed)| {
        *changed = run(functions, remarks)
    });
    batches.into_iter().fold(false, |any, (_, remarks, changed)| {
        context.remarks.merge(remarks);
        any | changed
    })
}

fn on_threads<T: Send>(limit: Option<NonZeroUsize>, items: &mut [T], work: impl Fn(&mut T) + Sync) {
    let threads = limit.or_else(|| thread::available_parallelism().ok());
    let threads = threads.map_or(1, usize::from).min(items.len());
    // Under a limit on memory, they leave at least three quarters of it to the work itself.
    let fit = |&count: &usize| has_room(THREAD_BYTES.saturating_mul(4 * count));
    let assistants = (1..threads).take_while(fit).count();
    let pending = Mutex::new(items.iter_mut());
    let claim = || pending.lock().expect("no one works while holding the lock").next();
    let drain = || std::iter::from_fn(claim).for_each(&work);
    thread::scope(|scope| {
        let spawn = |_| thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, drain);
        // A thread that cannot start leaves its part to the others.
        (0..assistants).map(spawn).for_each(drop);
        drain();
    });
}

/// Whether the host would grant `bytes` now. Without `black_box`, the unused request may be dropped.
fn has_room(bytes: usize) -> bool {
    black_box(&mut Vec::<u8>::new()).try_reserve_exact(bytes).is_ok()
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;
    use std::sync::Condvar;
    use std::time::Duration;

    use super::*;

    #[test]
    fn items_are_shared_among_as_many_threads_as_are_allowed() {
        for threads in [1, 3] {
            // No thread goes on before each has taken an item, unless some never comes.
            let (arrived, arrival) = (Mutex::new(HashSet::new()), Condvar::new());
            on_threads(NonZeroUsize::new(threads), &mut [(); 3000], |()| {
                let mut seen = arrived.lock().unwrap();
                if seen.insert(thread::current().id()) {
                    arrival.notify_all();
                    let patience = Duration::from_secs(60);
                    drop(arrival.wait_timeout_while(seen, patience, |seen| seen.len() < threads));
                }
            });
            assert_eq!(arrived.into_inner().unwrap().len(), threads);
        }
    }
}
