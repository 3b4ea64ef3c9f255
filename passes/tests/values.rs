//! The analyses of values against what random programs really compute. Their integers have 8 bits,
//! so they wrap all the time.

use cranelift_entity::SecondaryMap;
use fastrand::Rng;
use loupec_ir::Opcode::{self, *};
use loupec_ir::meaning::evaluate;
use loupec_ir::{
    Block, Builder, Constant, Edge, Function, Module, Scalar, Terminator, Type, Value, verify,
};
use loupec_passes::analysis::{Alias, Aliases, Effects, Induction, Ranges};
use loupec_passes::{Context, Options, Pass};

const ARITHMETIC: [Opcode; 18] = [
    Add,
    Add,
    Subtract,
    Multiply,
    SignedDivide,
    UnsignedDivide,
    SignedRemainder,
    UnsignedRemainder,
    And,
    Or,
    Xor,
    ShiftLeft,
    SignedShiftRight,
    UnsignedShiftRight,
    SignedMinimum,
    SignedMaximum,
    UnsignedMinimum,
    UnsignedMaximum,
];
const COMPARISONS: [Opcode; 8] = [
    Equal,
    NotEqual,
    SignedLess,
    SignedLess,
    SignedLessOrEqual,
    SignedGreater,
    UnsignedLess,
    UnsignedGreaterOrEqual,
];

struct Generator<'a> {
    builder: Builder<'a>,
    random: Rng,
    variables: [Value; 3],
    arrays: [Value; 2],
}

impl Generator<'_> {
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())]
    }

    fn variable(&mut self) -> Value {
        self.variables[self.random.usize(..3)]
    }

    fn operand(&mut self) -> Value {
        let (variable, constant) =
            (self.variable(), self.pick(&[0, 1, 1, 2, 5, 9, 100, 127, -1, -3, -128]));
        if self.random.bool() {
            self.builder.load(Type::I8, &[variable])
        } else {
            self.builder.integer(Type::I8, constant)
        }
    }

    fn test(&mut self, variable: Value, if_true: Block, if_false: Block) {
        let (opcode, left, right) =
            (self.pick(&COMPARISONS), self.builder.load(Type::I8, &[variable]), self.operand());
        let condition = self.builder.compare(opcode, left, right);
        self.builder.branch(condition, Edge::new(if_true, &[]), Edge::new(if_false, &[]));
    }

    fn statements(&mut self, depth: u32) {
        for _ in 0..self.random.usize(1..4) {
            let variable = self.variable();
            match self.random.u32(0..if depth == 0 { 3 } else { 6 }) {
                0 | 1 => {
                    let (opcode, left, right) =
                        (self.pick(&ARITHMETIC), self.operand(), self.operand());
                    let result = self.builder.binary(opcode, left, right);
                    self.builder.store(result, &[variable]);
                }
                2 => {
                    let (index, offset) =
                        (self.builder.load(Type::I8, &[variable]), self.pick(&[0, 1]));
                    let index = self.builder.binary_with(Add, index, offset);
                    let (index, array) = (
                        self.builder.instruction(ZeroExtend, Type::I64, &[index]),
                        self.arrays[self.random.usize(..2)],
                    );
                    let stored = self.operand();
                    self.builder.store(stored, &[array, index]);
                }
                kind => self.compound(variable, kind > 3, depth - 1),
            }
        }
    }

    fn compound(&mut self, variable: Value, is_loop: bool, depth: u32) {
        let [head, body, after] =
            ["head", "body", "after"].map(|stem| self.builder.function.add_block(stem));
        if self.random.bool() {
            let start = self.operand();
            self.builder.store(start, &[variable]);
        }
        self.builder.jump(head, &[]);
        self.builder.block = head;
        self.test(variable, body, after);
        self.builder.block = body;
        self.statements(depth);
        let (counter, step) = (self.builder.load(Type::I8, &[variable]), self.pick(&[1, 1, -1, 3]));
        let next = self.builder.binary_with(Add, counter, step);
        self.builder.store(next, &[variable]);
        self.builder.jump(if is_loop { head } else { after }, &[]);
        self.builder.block = after;
    }
}

/// A random function of three integers, in SSA form. For an odd seed its loops test at the bottom.
fn sample(seed: u64) -> Function {
    let mut function = Function::new("f", Type::VOID);
    let entry = function.entry();
    let variables = ["a", "b", "c"].map(|name| function.add_slot(name, Scalar::I8, 1));
    let arrays = ["p", "q"].map(|name| function.add_slot(name, Scalar::I8, 256));
    let mut builder = Builder::new(&mut function, entry);
    for variable in variables {
        let parameter = builder.function.add_parameter(entry, Type::I8, None);
        builder.store(parameter, &[variable]);
    }
    let mut generator = Generator { builder, random: Rng::with_seed(seed), variables, arrays };
    generator.statements(2);
    generator.builder.terminate(Terminator::Return(None));
    function.normalize();
    let mut module = Module::default();
    let id = module.functions.push(function);
    for name in &["ssa", "rotate"][..=seed as usize % 2] {
        Pass::named(name).unwrap().run(&mut module, &mut Context::new(Options::default()));
    }
    verify(&module).unwrap();
    module.functions[id].clone()
}

/// Runs a function for a while, and shows `observe` each block after it has run, with the block
/// before it and the latest value of everything.
fn execute(
    function: &Function,
    seed: u64,
    mut observe: impl FnMut(Block, Block, &dyn Fn(Value) -> i64),
) {
    let mut random = Rng::with_seed(seed);
    let mut values = SecondaryMap::<Value, Option<Constant>>::new();
    let mut arguments: Vec<_> =
        (0..3).map(|_| Constant::integer(Type::I8, random.i64(..) >> random.u32(56..64))).collect();
    let (mut previous, mut block) = (function.entry(), function.entry());
    for _ in 0..300 {
        function[block]
            .parameters
            .iter()
            .zip(&arguments)
            .for_each(|(&it, &argument)| values[it] = Some(argument));
        for &value in
            function[block].instructions.iter().filter(|&&it| function.opcode(it) != Some(Store))
        {
            let (opcode, operands) = function.operation(value).unwrap();
            let operands: Vec<_> = operands
                .iter()
                .map(|&it| values[it].or(function.as_constant(it)).unwrap())
                .collect();
            let Some(result) = evaluate(opcode, function.type_of(value), &operands) else { return };
            values[value] = Some(result);
        }
        let known = |value| values[value].or(function.as_constant(value)).unwrap();
        observe(previous, block, &|value| known(value).signed());
        let terminator = &function[block].terminator;
        let position = terminator.operand().is_some_and(|condition| known(condition).bits() == 0);
        let Some(edge) = terminator.edges().get(usize::from(position)) else { return };
        arguments = edge.arguments.iter().map(|&argument| known(argument)).collect();
        (previous, block) = (block, edge.target);
    }
}

#[test]
fn every_value_lies_in_its_range_and_decided_comparisons_hold() {
    let mut decided = 0;
    for function in (0..600).map(sample) {
        let mut claims = SecondaryMap::<Block, Vec<_>>::new();
        Ranges::new(&function).visit(|known, block, value| match function.operation(value) {
            Some((opcode, &[x, y])) if function.type_of(value) == Type::BOOL => {
                // Read as signed, `true` is -1.
                let outcome = known.decides(opcode, x, y).map(|outcome| -i64::from(outcome));
                decided += usize::from(outcome.is_some());
                claims[block].extend(outcome.map(|outcome| (value, outcome..=outcome)));
            }
            Some((Store, _)) => {}
            _ if function.type_of(value) == Type::BOOL => {}
            _ => claims[block].push((value, known.range(value).low..=known.range(value).high)),
        });
        for seed in 0..6 {
            execute(&function, seed, |_, block, value_of| {
                claims[block]
                    .iter()
                    .for_each(|(value, range)| assert!(range.contains(&value_of(*value))));
            });
        }
    }
    assert!(decided > 100);
}

#[test]
fn counters_step_evenly_and_as_often_as_predicted() {
    let mut predicted = 0;
    for function in (0..600).map(sample) {
        let induction = Induction::new(&function);
        for id in induction.forest.loops() {
            let (counters, test) =
                (induction.counters(&function, id), induction.exit_test(&function, id));
            let passes = test.and_then(|test| Some((test.block, test.passes(&function)? as i64)));
            let mut iteration = 0;
            execute(&function, 0, |previous, block, value_of| {
                let was_inside = induction.forest.contains(id, previous);
                if block == induction.forest[id].header {
                    iteration = if was_inside { iteration + 1 } else { 0 };
                    for it in &counters {
                        assert_eq!(
                            value_of(it.value) as i8,
                            (value_of(it.start) + iteration * value_of(it.step)) as i8
                        );
                    }
                } else if passes.is_some_and(|(from, _)| from == previous)
                    && !induction.forest.contains(id, block)
                {
                    assert_eq!(passes, Some((previous, iteration)));
                    predicted += 1;
                }
            });
        }
    }
    assert!(predicted > 20);
}

#[test]
fn accesses_that_do_not_alias_have_different_addresses() {
    let mut told_by_subscript = 0;
    for function in (0..600).map(sample) {
        let effects = Effects::default();
        execute(&function, 0, |_, block, value_of| {
            let stores = || {
                function[block]
                    .instructions
                    .iter()
                    .copied()
                    .filter(|&it| function.opcode(it) == Some(Store))
            };
            let address =
                |store| (function.operands(store)[1], value_of(function.operands(store)[2]));
            for (first, second) in
                stores().flat_map(|first| stores().map(move |second| (first, second)))
            {
                let relation = Aliases::new(&function, &effects).relation(first, second);
                assert!(
                    relation == Alias::May
                        || (relation == Alias::Must) == (address(first) == address(second))
                );
                told_by_subscript += usize::from(relation == Alias::No("their subscripts differ"));
            }
        });
    }
    assert!(told_by_subscript > 0);
}
