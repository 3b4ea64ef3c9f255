//! The rewrites that range analysis justifies. See `ranges.md`.

use cranelift_entity::SecondaryMap;
use loupec_ir::Opcode::*;
use loupec_ir::{Builder, Constant, Function, Scalar, Shape, Type, Value};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use crate::analysis::{Knowledge, Ranges, ValueRange, Wording, incoming_arguments};
use crate::edit::{Outcome, Scope, each_function, rewrite};
use crate::{Action, Level, Pass};

pub(crate) static PASS: Pass = Pass {
    name: "ranges",
    summary: "Removes the checks, tests and sign corrections that the ranges of values make \
              needless",
    explanation: include_str!("ranges.md"),
    level: Some(Level::O1),
    action: Action::Transform(|module, context| each_function(module, context, run)),
};

/// The most merges that a counter which wraps round is followed through.
const MOST_MERGES: usize = 16;

#[derive(Clone, Copy)]
enum Rule {
    CheckPasses,
    Decided(bool),
    /// The result is this operand.
    Operand(usize),
    Unsigned,
    Narrow,
    NoOverflow,
    PowerOfTwo,
    /// The dividend of a remainder is at most the divisor's magnitude.
    WrapsRound,
    /// The dividend of a remainder is less than twice the divisor.
    SubtractsOnce,
}

/// Where the values of a function come from.
struct Origins {
    incoming: SecondaryMap<Value, SmallVec<[Value; 2]>>,
    /// The position in the layout of each value's block, counted from 1.
    positions: SecondaryMap<Value, usize>,
}

impl Origins {
    fn new(function: &Function) -> Self {
        let mut positions = function.value_table();
        for (position, &block) in (1..).zip(&function.layout) {
            let defined = function[block].parameters.iter().chain(&function[block].instructions);
            defined.for_each(|&value| positions[value] = position);
        }
        Self { incoming: incoming_arguments(function), positions }
    }
}

fn run(function: &mut Function, scope: &mut Scope) -> bool {
    let origins = Origins::new(function);
    let mut rules = function.value_table::<Option<Rule>>();
    let mut changed = false;
    Ranges::new(function).visit(|known, _, value| {
        rules[value] = choose(function, known, &origins, value);
        changed |= rules[value].is_some();
        match rules[value] {
            Some(rule) => {
                scope.applied(function, value, |words| explain(function, known, words, value, rule))
            }
            None if scope.remarks.is_wanted() => explain_miss(function, known, value, scope),
            None => {}
        }
    });
    if changed {
        rewrite(function, |builder, value| {
            rules[value].map_or(Outcome::Keep, |rule| apply(builder, value, rule))
        });
    }
    changed
}

fn choose(function: &Function, known: &Knowledge, origins: &Origins, value: Value) -> Option<Rule> {
    let (opcode, operands) = function.operation(value)?;
    let ty = function.type_of(*operands.first()?);
    if ty.is_vector() || !(ty.scalar.is_integer() || opcode.shape() == Shape::Check) {
        return None;
    }
    let passes = |is_proved: bool| is_proved.then_some(Rule::CheckPasses);
    match (opcode, operands) {
        (CheckBounds | CheckAddress, &[index, low, high, _]) => passes(
            known.proves(low, index, 0)
                && known.proves(index, high, -i64::from(opcode == CheckBounds)),
        ),
        (CheckDivisor, &[divisor, _]) => passes(known.is_nonzero(divisor)),
        (CheckExtent, &[extent, _]) => passes(known.range(extent).low >= 0),
        (CheckAssert | CheckAssume | CheckUse, &[condition, _]) => {
            passes(known.range(condition).low == 1)
        }
        (_, &[x, y]) if opcode.shape() == Shape::Compare => {
            known.decides(opcode, x, y).map(Rule::Decided)
        }
        (SignedMinimum | SignedMaximum, &[x, y]) => {
            let lesser = [(x, y), (y, x)].iter().position(|&(x, y)| known.proves(x, y, 0))?;
            Some(Rule::Operand(if opcode == SignedMinimum { lesser } else { 1 - lesser }))
        }
        (Absolute, &[x]) => (known.range(x).low >= 0).then_some(Rule::Operand(0)),
        (_, &[x, y]) if opcode.is_division() => {
            choose_division(function, known, origins, value, x, y)
        }
        _ => None,
    }
}

fn choose_division(
    function: &Function,
    known: &Knowledge,
    origins: &Origins,
    value: Value,
    x: Value,
    y: Value,
) -> Option<Rule> {
    let (opcode, scalar) = (function.opcode(value)?, function.type_of(value).scalar);
    let (dividend, divisor) = (known.range(x), known.range(y));
    let is_signed = matches!(opcode, SignedDivide | SignedRemainder);
    let is_remainder = matches!(opcode, SignedRemainder | UnsignedRemainder);
    let (is_natural, constant) = (dividend.low >= 0, function.as_integer(y));
    let is_mask = constant.is_some_and(|divisor| divisor > 0 && (divisor as u64).is_power_of_two());
    let narrow = ValueRange::new(0, u32::MAX.into());
    Some(if is_remainder && is_natural && known.proves(x, y, -1) {
        Rule::Operand(0)
    } else if shifted_one(function, y).is_some() && (is_natural || !is_signed) {
        Rule::PowerOfTwo
    } else if is_remainder
        && let Some((extension @ (ZeroExtend | SignExtend), &[power])) = function.operation(y)
        && shifted_one(function, power).is_some()
        // With its sign extended, `1 << 31` is a power of two only to a signed remainder.
        && (if is_signed { is_natural } else { extension == ZeroExtend })
    {
        Rule::PowerOfTwo
    } else if is_remainder
        && !(is_mask && (is_natural || !is_signed))
        && (is_natural && known.proves(x, y, 0) || counts_round(function, known, origins, value))
    {
        Rule::WrapsRound
    } else if is_remainder && is_natural && !is_mask && dividend.high / 2 < divisor.low {
        Rule::SubtractsOnce
    } else if scalar == Scalar::I64
        && constant.is_none()
        && narrow.includes(dividend)
        && narrow.includes(divisor)
    {
        Rule::Narrow
    } else if is_signed && is_natural && divisor.low >= 0 {
        Rule::Unsigned
    } else {
        let cannot_overflow =
            dividend.low > ValueRange::of_type(scalar).low || !divisor.contains(-1);
        let is_news = is_signed && constant.is_none() && !function.flags(value).no_overflow;
        return (is_news && cannot_overflow).then_some(Rule::NoOverflow);
    })
}

/// The `k` of `1 << k`.
fn shifted_one(function: &Function, value: Value) -> Option<Value> {
    match function.operation(value)? {
        (ShiftLeft, &[one, count]) if function.as_integer(one) == Some(1) => Some(count),
        _ => None,
    }
}

/// Whether `remainder` is `(x + 1) % n`, where `x` is only ever that same remainder or a start
/// below `n`, and `n` does not change meanwhile. By induction, `0 <= x < |n|`.
fn counts_round(
    function: &Function,
    known: &Knowledge,
    origins: &Origins,
    remainder: Value,
) -> bool {
    let &[sum, divisor] = function.operands(remainder) else { return false };
    let Some((Add, &[x, one])) = function.operation(sum) else { return false };
    let (mut seen, mut pending) = (FxHashSet::default(), vec![x]);
    let (mut last_given, mut first_merge) = (origins.positions[divisor], usize::MAX);
    while let Some(value) = pending.pop() {
        if value == remainder || function.as_integer(value) == Some(0) || !seen.insert(value) {
            continue;
        }
        match function.operation(value) {
            _ if seen.len() > MOST_MERGES => return false,
            _ if known.range(value).low >= 0 && known.proves(value, divisor, -1) => {
                last_given = last_given.max(origins.positions[value]);
            }
            Some((Select, [_, choices @ ..])) => pending.extend(choices),
            _ if origins.incoming[value].is_empty() => return false,
            _ => {
                first_merge = first_merge.min(origins.positions[value]);
                pending.extend(&origins.incoming[value]);
            }
        }
    }
    // The divisor and the starts are defined before every merge, so no way round recomputes one of
    // them without also starting the count afresh.
    function.as_integer(one) == Some(1) && last_given < first_merge
}

fn apply(builder: &mut Builder, value: Value, rule: Rule) -> Outcome {
    let instruction =
        builder.function.instruction_mut(value).expect("a rule is for an instruction");
    let (opcode, operands) = (instruction.opcode, instruction.operands.clone());
    let is_remainder = matches!(opcode, SignedRemainder | UnsignedRemainder);
    let unsigned = if is_remainder { UnsignedRemainder } else { UnsignedDivide };
    let (x, y) = (operands[0], operands[operands.len() - 1]);
    Outcome::Replace(match rule {
        Rule::CheckPasses => return Outcome::Delete,
        Rule::NoOverflow => {
            instruction.flags.no_overflow = true;
            return Outcome::Keep;
        }
        Rule::Decided(outcome) => builder.boolean(outcome),
        Rule::Operand(position) => operands[position],
        Rule::Unsigned => builder.binary(unsigned, x, y),
        Rule::Narrow => {
            let [x, y] = [x, y].map(|operand| builder.instruction(Truncate, Type::I32, &[operand]));
            let result = builder.binary(unsigned, x, y);
            builder.instruction(ZeroExtend, Type::I64, &[result])
        }
        Rule::PowerOfTwo if is_remainder => {
            let mask = match builder.function.operation(y) {
                Some((ZeroExtend | SignExtend, &[power])) => {
                    let narrow = builder.binary_with(Add, power, -1);
                    builder.instruction(ZeroExtend, builder.function.type_of(y), &[narrow])
                }
                _ => builder.binary_with(Add, y, -1),
            };
            builder.binary(And, x, mask)
        }
        Rule::PowerOfTwo => {
            let count = shifted_one(builder.function, y).expect("the rule was chosen for it");
            builder.binary(UnsignedShiftRight, x, count)
        }
        Rule::WrapsRound => {
            let limit = if opcode == SignedRemainder { builder.unary(Absolute, y) } else { y };
            let is_at_end = builder.compare(Equal, x, limit);
            let zero = builder.function.constant(Constant::zero(builder.function.type_of(x)));
            builder.select(is_at_end, zero, x)
        }
        Rule::SubtractsOnce => {
            // If x < y the difference wraps, and is the greater.
            let difference = builder.binary(Subtract, x, y);
            builder.binary(UnsignedMinimum, x, difference)
        }
    })
}

fn explain(
    function: &Function,
    known: &Knowledge,
    words: Wording,
    value: Value,
    rule: Rule,
) -> String {
    let (operands, text) = (function.operands(value), || words.expression(value));
    let first =
        || format!("`{}` is in {}", operand(function, words, value, 0), known.range(operands[0]));
    let last = || operand(function, words, value, operands.len() - 1);
    let consequence = match rule {
        Rule::CheckPasses => {
            let why = match (function.opcode(value), operands) {
                (Some(CheckBounds), &[_, _, high, _]) if words.can_name(high) => {
                    format!("{} and below `{}`", first(), words.name(high))
                }
                (Some(CheckAddress | CheckExtent), _) => first(),
                _ => "the way here has shown that".into(),
            };
            return format!("removed {}: {why}", words.phrase(value));
        }
        Rule::Decided(outcome) => format!("is always {outcome} here: {}", first()),
        Rule::Operand(position) => {
            format!("is always `{}`: {}", operand(function, words, value, position), first())
        }
        Rule::Unsigned => format!("needs no correction for a sign: {}", first()),
        Rule::Narrow => format!("divides in 32 bits: {}, and `{}` fits too", first(), last()),
        Rule::NoOverflow => {
            "needs no guard against overflow: it never divides the most negative integer by -1"
                .into()
        }
        Rule::PowerOfTwo => format!(
            "became a mask or shift: `{}` is a power of two, and the dividend is not negative",
            last()
        ),
        Rule::WrapsRound => format!(
            "became a compare and a conditional move: the dividend counts up to `{}` and no further",
            last()
        ),
        Rule::SubtractsOnce => {
            format!("became a conditional subtraction: {}, less than twice `{}`", first(), last())
        }
    };
    format!("`{}` {consequence}", text())
}

/// An operand by the name that the source has for it there, unless operands may have changed places.
fn operand(function: &Function, words: Wording, value: Value, position: usize) -> String {
    match function.opcode(value) {
        Some(opcode) if opcode.swapped().is_some() => {
            words.name(function.operands(value)[position])
        }
        _ => words.operand_of(value, position),
    }
}

/// Says all that would have to be known of the first operand, since a part of it would not help.
fn explain_miss(function: &Function, known: &Knowledge, value: Value, scope: &mut Scope) {
    let is_increment = |x| match function.operation(x) {
        Some((Add, &[_, one])) => function.as_integer(one) == Some(1),
        _ => false,
    };
    let could_be_cheaper = |x, y| {
        function.as_constant(y).is_some() || shifted_one(function, y).is_some() || is_increment(x)
    };
    // Each need is a relation with a value, or else with zero.
    let (what, needs) = match function.operation(value) {
        _ if function.type_of(value).is_vector() => return,
        Some((CheckBounds, &[index, low, high, _])) => {
            let lower = (!known.proves(low, index, 0)).then_some((">=", Some(low)));
            ("stays", [lower, (!known.proves(index, high, -1)).then_some(("<", Some(high)))])
        }
        Some((CheckDivisor, _)) => ("stays", [Some(("!=", None)), None]),
        Some((SignedDivide | SignedRemainder, &[x, y]))
            if known.range(x).low < 0 && could_be_cheaper(x, y) =>
        {
            ("must allow for a negative dividend", [Some((">=", None)), None])
        }
        Some((SignedRemainder | UnsignedRemainder, &[x, y])) if is_increment(x) => {
            ("cannot become a conditional move", [Some(("<=", Some(y))), None])
        }
        _ => return,
    };
    scope.missed(function, value, |words| {
        let (phrase, needs) = (words.phrase(value), || needs.iter().flatten());
        if !needs().filter_map(|&(_, bound)| bound).all(|bound| words.can_name(bound)) {
            return format!("{phrase} {what}: the limit is known only at run time");
        }
        let (name, range) = (words.operand_of(value, 0), known.range(function.operands(value)[0]));
        // `x & 7 < n` would not mean what it seems to.
        let is_loose = [" & ", " | ", " ^ ", " ? "].iter().any(|symbol| name.contains(symbol));
        let side = if is_loose { format!("({name})") } else { name.clone() };
        let claim = |&(relation, bound): &(&str, Option<Value>)| {
            format!("{side} {relation} {}", bound.map_or("0".into(), |bound| words.name(bound)))
        };
        let claim = Vec::from_iter(needs().map(claim)).join(" && ");
        format!(
            "{phrase} {what}: `{name}` is in {range}, which does not show `{claim}`\n\
             a test before it, or `[[assume({claim})]]`, would"
        )
    });
}
