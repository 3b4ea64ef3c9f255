//! Strength reduction of induction variables, and exit-test replacement. See `induction.md`.
//!
//! Read more in Cooper, Simpson and Vick, "Operator Strength Reduction" (2001).

use cranelift_entity::SecondaryMap;
use loupec_ir::Opcode::*;
use loupec_ir::{
    Block, Builder, Function, LoopMark, Replacements, Scalar, Terminator, Type, Value,
};

use crate::analysis::{
    Counter, ExitTest, Induction, Loop, LoopForest, Ranges, ValueRange, has_loop, use_counts,
};
use crate::edit::{Scope, add_preheaders, each_function};
use crate::{Action, Level, Pass};

pub(crate) static PASS: Pass = Pass {
    name: "induction",
    summary: "Turns a multiple of a loop's counter into a running sum",
    explanation: include_str!("induction.md"),
    level: Some(Level::O1),
    action: Action::Transform(|module, context| each_function(module, context, run)),
};

/// The most running sums that one loop gains, since each takes a register.
const MOST_SUMS: usize = 4;

/// `(counter + offset) * factor`, where the offset and the factor are invariant.
struct Product {
    value: Value,
    counter: Counter,
    offset: Option<Value>,
    factor: Value,
}

/// What is to be done to one loop.
struct Rewriting {
    preheader: Block,
    header: Block,
    latch: Block,
    products: Vec<Product>,
    /// The exit test, if the first product could take its counter's place altogether.
    test: Option<ExitTest>,
}

fn run(function: &mut Function, scope: &mut Scope) -> bool {
    if !has_loop(function) {
        return false;
    }
    let changed = add_preheaders(function, &LoopForest::of(function));
    let induction = Induction::new(function);
    let uses = use_counts(function);
    let mut plans: Vec<_> =
        induction.forest.loops().filter_map(|id| plan(function, &induction, id, &uses)).collect();
    if plans.iter().any(|plan| plan.test.is_some()) {
        drop_tests_that_could_wrap(function, &mut plans);
    }
    let mut replacements = Replacements::default();
    for plan in &plans {
        for (position, product) in plan.products.iter().enumerate() {
            let test = plan.test.filter(|_| position == 0);
            scope.applied_at(function, function[product.value].location, |words| {
                let what = match words.is_written(product.value) {
                    true => format!("`{}`", words.expression(product.value)),
                    false => "the multiplication in this address".into(),
                };
                let counter = words.name(product.counter.value);
                let ending = if test.is_some() {
                    format!("; the exit test now uses it, and `{counter}` goes")
                } else {
                    String::new()
                };
                format!(
                    "{what} became a running sum, which steps whenever `{counter}` does{ending}"
                )
            });
            scope.remarks.note_replaced(function, function[product.value].location);
            let sum = add_running_sum(function, plan, product, test);
            replacements.insert(product.value, sum);
        }
    }
    for block in function.layout.clone() {
        function[block].instructions.retain(|&value| !replacements.contains(value));
    }
    replacements.apply(function);
    changed || !plans.is_empty()
}

fn plan(
    function: &Function,
    induction: &Induction,
    id: Loop,
    uses: &SecondaryMap<Value, u32>,
) -> Option<Rewriting> {
    let data = &induction.forest[id];
    // In an outer loop, a multiplication costs less than a register held across the inner ones.
    let (&[latch], true) = (&data.latches[..], data.children.is_empty()) else { return None };
    if function[data.header].mark == LoopMark::Fallback {
        return None;
    }
    let counters = induction.counters(function, id);
    let is_invariant = |value| induction.is_invariant(id, value);
    let split = |value| match function.operation(value)? {
        (opcode, &[x, y]) if is_invariant(y) => Some((opcode, x, y)),
        (opcode, &[x, y]) if is_invariant(x) => Some((opcode, y, x)),
        _ => None,
    };
    let product = |&value: &Value| {
        let (Multiply, scaled, factor) = split(value)? else { return None };
        let (varying, offset) = match split(scaled) {
            Some((Add, varying, offset)) => (varying, Some(offset)),
            _ => (scaled, None),
        };
        let counter = *counters.iter().find(|counter| counter.value == varying)?;
        // One shift or `lea` is as cheap as the addition.
        let is_cheap = function
            .as_integer(factor)
            .is_some_and(|factor| factor.count_ones() <= 1 || matches!(factor, 3 | 5 | 9));
        (!is_cheap).then_some(Product { value, counter, offset, factor })
    };
    let blocks = data.blocks.iter().filter(|&&block| induction.runs_every_iteration(id, block));
    let products: Vec<_> = blocks
        .flat_map(|&block| &function[block].instructions)
        .filter_map(product)
        .take(MOST_SUMS)
        .collect();
    let first = products.first()?;
    let test = induction.exit_test(function, id).filter(|test| {
        let Counter { value, next, .. } = test.counter;
        let multiples = products
            .iter()
            .filter(|product| product.counter == test.counter && product.offset.is_none())
            .count();
        // Its own step, the back edge and the test are the counter's only other uses.
        (first.counter, first.offset) == (test.counter, None)
            && (uses[value] + uses[next]) as usize == multiples + 3
            && function.as_integer(first.factor).is_some_and(|factor| factor > 0)
            && (Equal..=SignedGreaterOrEqual).contains(&test.opcode)
    });
    let preheader = induction.forest.preheader(id, function, &induction.graph)?;
    Some(Rewriting { preheader, header: data.header, latch, products, test })
}

/// Multiplying both sides of a test keeps its outcome only if nothing wraps.
fn drop_tests_that_could_wrap(function: &Function, plans: &mut [Rewriting]) {
    let mut plan_of = SecondaryMap::<Value, Option<usize>>::new();
    for (index, plan) in plans.iter().enumerate() {
        if let Some(test) = plan.test {
            (plan_of[test.counter.value], plan_of[test.counter.next]) = (Some(index), Some(index));
        }
    }
    Ranges::new(function).visit(|known, _, value| {
        if let Some(Rewriting { products, test, .. }) =
            plan_of[value].map(|index| &mut plans[index])
        {
            let fits = |value| {
                ValueRange::exact(
                    Multiply,
                    Scalar::I64,
                    known.range(value),
                    known.range(products[0].factor),
                )
                .is_some()
            };
            *test = test.filter(|test| {
                fits(value)
                    && if value == test.counter.next {
                        known.is_exact(value)
                    } else {
                        fits(test.bound)
                    }
            });
        }
    });
}

/// Adds a parameter that equals `product` in every iteration, and returns what stands for it. If the
/// sum is to decide `test`, it is kept in 64 bits, where it does not wrap.
fn add_running_sum(
    function: &mut Function,
    plan: &Rewriting,
    product: &Product,
    test: Option<ExitTest>,
) -> Value {
    let (narrow, location) = (function.type_of(product.value), function[product.value].location);
    let ty = if test.is_some() { Type::I64 } else { narrow };
    let mut builder = Builder { function, block: plan.preheader, location };
    let times_factor = |builder: &mut Builder, value: Value| {
        let [value, factor] = [value, product.factor].map(|operand| match ty == narrow {
            true => operand,
            false => builder.instruction(SignExtend, ty, &[operand]),
        });
        builder.binary(Multiply, value, factor)
    };
    let start = product
        .offset
        .map_or(product.counter.start, |offset| builder.binary(Add, product.counter.start, offset));
    let (start, step) =
        (times_factor(&mut builder, start), times_factor(&mut builder, product.counter.step));
    let bound = test.map(|test| times_factor(&mut builder, test.bound));

    let sum = builder.function.add_parameter(plan.header, ty, Some("running"));
    builder.block =
        test.filter(|test| test.tested == test.counter.next).map_or(plan.latch, |test| test.block);
    let next = builder.binary(Add, sum, step);
    for (block, argument) in [(plan.preheader, start), (plan.latch, next)] {
        let edges = builder.function[block].terminator.edges_mut().iter_mut();
        edges
            .filter(|edge| edge.target == plan.header)
            .for_each(|edge| edge.arguments.push(argument));
    }
    if let Some((test, bound)) = test.zip(bound) {
        builder.block = test.block;
        replace_test(
            &mut builder,
            test,
            if test.tested == test.counter.next { next } else { sum },
            bound,
        );
    }
    if ty == narrow {
        return sum;
    }
    builder.block = plan.header;
    let truncated = builder.instruction(Truncate, narrow, &[sum]);
    builder.function[plan.header].instructions.rotate_right(1);
    truncated
}

fn replace_test(builder: &mut Builder, test: ExitTest, tested: Value, bound: Value) {
    let old = builder.function[test.block].terminator.operand().expect("it ends in a branch");
    let (opcode, operands) = builder.function.operation(old).expect("it is a comparison");
    let (x, y) = if operands[0] == test.tested { (tested, bound) } else { (bound, tested) };
    let new = builder.compare(opcode, x, y);
    if let Terminator::Branch { condition, .. } = &mut builder.function[test.block].terminator {
        *condition = new;
    }
}
