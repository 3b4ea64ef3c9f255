//! Programs that apply one operation to edge values, in a function that can be a kernel.

use std::fmt::Write;

use loupec_ir::{Constant, Opcode, Scalar, Shape, Type};

const LANES: [u8; 6] = [1, 2, 4, 8, 16, 32];

/// The number of interesting values of each type. Every pair of them is tried.
const SAMPLES: usize = 32;

fn elements() -> impl Iterator<Item = Scalar> + Clone {
    Scalar::ALL.into_iter().filter(|scalar| scalar.is_element())
}

fn samples(scalar: Scalar) -> Vec<Constant> {
    let (ty, mut random) = (Type::of(scalar), fastrand::Rng::with_seed(scalar.bits().into()));
    let mut samples: Vec<_> = if scalar.is_float() {
        let small = [0.0, -0.0, 0.5, -0.5, 1.0, -1.5, 2.5, 0.499_999_999_999_999_94, 1e-310, 1e-40];
        let edges = [127.9, 128.0, -129.0, 255.5, 256.0, 32768.0, -32769.0, 65536.0, 2147483648.0];
        let large = [-2147483649.0, 4294967295.0, 4294967296.0, 9.3e18, -9.3e18, 1.9e19, 1e300];
        let special = [f64::INFINITY, f64::NEG_INFINITY, f64::NAN];
        [&small[..], &edges, &large, &special]
            .concat()
            .iter()
            .map(|&x| Constant::float(ty, x))
            .collect()
    } else {
        let top = 1i64 << (scalar.bits() - 1);
        // The last of these rounds differently to `f32` by way of `f64`.
        let edges = [top, top.wrapping_sub(1), top + 1, (1 << 60) + (1 << 36) + 1];
        let small = [0, 1, -1, 2, -2, 3, 7, 8, 15, 16, 31, 32, 33, 63, 64, 255, 256, 65535];
        small.iter().chain(&edges).map(|&x| Constant::integer(ty, x)).collect()
    };
    samples.resize_with(SAMPLES, || match scalar.is_float() {
        true => Constant::float(ty, random.f64() * 200.0 - 100.0),
        false => Constant::from_bits(ty, random.u64(..)),
    });
    samples
}

/// One instruction, applied to columns of operands.
#[derive(Clone)]
pub struct Case {
    pub opcode: Opcode,
    pub written: Scalar,
    pub result: Scalar,
    pub columns: Vec<Vec<Constant>>,
}

impl Case {
    fn new(opcode: Opcode, written: Scalar, result: Scalar) -> Self {
        let scalars = match opcode.shape() {
            Shape::Unary | Shape::Convert => vec![written],
            Shape::Binary | Shape::Compare => vec![written; 2],
            Shape::Ternary => vec![written; 3],
            _ => vec![Scalar::Bool, written, written],
        };
        let rows = SAMPLES.pow(scalars.len().min(2) as u32);
        let column = |(position, &scalar): (usize, &Scalar)| {
            let mut samples = samples(scalar);
            if opcode.is_division() && position == 1 {
                samples.iter_mut().filter(|sample| sample.bits() == 0).for_each(|zero| {
                    *zero = Constant::integer(scalar.into(), 10);
                });
            }
            (0..rows).map(|row| samples[(row + position * (row / SAMPLES)) % SAMPLES]).collect()
        };
        Self { opcode, written, result, columns: scalars.iter().enumerate().map(column).collect() }
    }

    /// The same, with the last operand always `constant`.
    fn with_last(&self, constant: Constant) -> Self {
        let mut columns: Vec<_> =
            self.columns.iter().map(|column| column[..SAMPLES].to_vec()).collect();
        columns.last_mut().unwrap().fill(constant);
        Self { columns, ..*self }
    }

    /// A program that prints each result. `literal` replaces the last operand.
    pub fn program(&self, lanes: u8, literal: Option<Constant>) -> String {
        let (rows, result) = (self.columns[0].len(), self.result);
        let vector = |scalar| Type { scalar, lanes };
        let (mut globals, mut loads, mut operands) = (String::new(), String::new(), Vec::new());
        for (index, column) in self.columns.iter().enumerate() {
            let scalar = column[0].ty().scalar;
            let values: Vec<_> = column.iter().map(Constant::to_string).collect();
            // One element ahead of the column leaves each vector unaligned, which matters without AVX.
            let (length, values) = (rows + 1, format!("{}, {}", values[0], values.join(", ")));
            writeln!(globals, "global @in{index}: {scalar}[{length}] = {{ {values} }}").unwrap();
            writeln!(loads, "%x{index} = load {} @in{index}[%row]", vector(scalar)).unwrap();
            operands.push(format!("%x{index}"));
        }
        if let Some(literal) = literal {
            *operands.last_mut().unwrap() = literal.to_string();
        }
        let is_conversion = self.opcode.shape() == Shape::Convert;
        let target = if is_conversion { format!(" to {}", vector(result)) } else { String::new() };
        let operation = format!(
            "{} {} {}{target}",
            self.opcode.mnemonic(),
            vector(self.written),
            operands.join(", ")
        );
        // It computes backward, so that a store that is too wide spoils a result.
        format!(
            "{globals}global @out: {result}[{rows}]
            function @compute() {{
            entry:
                jump compute({rows})
            compute(%end: i64):
                %i = sub i64 %end, {lanes}
                %row = add i64 %i, 1
                {loads}%r = {operation}
                store {stored} %r, @out[%i]
                %more = ne i64 %i, 0
                branch %more, compute(%i), end
            end:
                return
            }}
            {main}",
            stored = vector(result),
            main = printing_main(result, rows),
        )
    }

    fn is_valid(&self, lanes: u8) -> bool {
        let module =
            loupec_ir::parse(&self.with_last(self.columns.last().unwrap()[0]).program(lanes, None));
        module.is_ok_and(|module| loupec_ir::verify(&module).is_ok())
    }
}

/// Every valid case of the lanewise opcodes of these shapes, each with its lanes and its literal.
pub fn lanewise(shapes: &[Shape]) -> Vec<(Case, u8, Option<Constant>)> {
    let opcodes = Opcode::PLAIN.iter().filter(|opcode| shapes.contains(&opcode.shape()));
    let mut all = Vec::new();
    for &opcode in opcodes.filter(|&&opcode| opcode != Opcode::Address) {
        let pairs = elements().flat_map(|written| elements().map(move |result| (written, result)));
        let pairs = pairs.filter(|&(written, result)| match opcode.shape() {
            Shape::Convert => true,
            Shape::Compare => result == Scalar::Bool,
            _ => result == written,
        });
        let cases: Vec<_> = pairs
            .map(|(written, result)| Case::new(opcode, written, result))
            .filter(|case| case.is_valid(2))
            .collect();
        assert!(!cases.is_empty(), "{opcode:?} was not tested");
        for case in cases {
            let (start, least) = (all.len(), if case.is_valid(1) { 1 } else { 2 });
            all.extend(LANES.map(|lanes| (case.clone(), lanes, None)));
            let last = case.columns.last().unwrap();
            for (position, lanes) in [(2, 1), (18, 1), (29, 1), (5, 4), (12, 16), (7, 32)] {
                all.push((case.with_last(last[position]), lanes, Some(last[position])));
            }
            all.extract_if(start.., |(_, lanes, _)| *lanes < least).for_each(drop);
        }
    }
    all
}

/// A program that moves lanes about, with the lanes that it must print.
pub struct Movement {
    pub program: String,
    pub expected: Vec<Constant>,
}

/// Each shuffle, masked access and gather, for each type and number of lanes.
pub fn movements() -> Vec<Movement> {
    let types =
        elements().flat_map(|scalar| LANES[1..].iter().map(move |&lanes| Type { scalar, lanes }));
    types.flat_map(|ty| movements_of(ty).into_iter().chain(sums_of(ty))).collect()
}

fn movements_of(ty: Type) -> Vec<Movement> {
    let (scalar, lanes, half) = (ty.scalar, usize::from(ty.lanes), ty.with_lanes(ty.lanes / 2));
    let input: Vec<_> = samples(scalar).into_iter().rev().collect();
    let (is_wanted, index) = (|lane: usize| lane % 3 != 1, |lane: usize| (lane * 7 + 3) % SAMPLES);
    let zero = Constant::zero(scalar.into());
    let list =
        |item: &dyn Fn(usize) -> String, count| Vec::from_iter((0..count).map(item)).join(", ");
    let [mask, bytes, words, longs] =
        [Scalar::Bool, Scalar::I8, Scalar::I32, Scalar::I64].map(|it| ty.with_scalar(it));
    let globals = format!(
        "global @in: {scalar}[{SAMPLES}] = {{ {} }}
        global @mask: bool[{SAMPLES}] = {{ {} }}
        global @index: i32[{SAMPLES}] = {{ {} }}
        global @long_index: i64[{SAMPLES}] = {{ {2} }}
        global @byte_index: i8[{SAMPLES}] = {{ {} }}\n",
        list(&|lane| input[lane].to_string(), SAMPLES),
        list(&|lane| is_wanted(lane).to_string(), SAMPLES),
        list(&|lane| (index(lane) as i64 - 5).to_string(), SAMPLES),
        list(&|lane| ((index(lane) + 128) as i8).to_string(), SAMPLES),
    );
    let scalars: String =
        (0..lanes).map(|lane| format!("%s{lane} = load {scalar} @in[{}]\n", index(lane))).collect();
    let names = list(&|lane| format!("%s{lane}"), lanes);
    let constants = list(&|lane| input[lane].to_string(), lanes);
    let extracts: String = (0..lanes)
        .map(|lane| {
            format!(
                "%e{lane} = extract {ty} %x, {lane}\nstore {scalar} %e{lane}, @out[{}]\n",
                lanes - 1 - lane
            )
        })
        .collect();
    let (x, stored) = (format!("%x = load {ty} @in\n"), format!("\nstore {ty} %r, @out"));
    let (m, middle) =
        (format!("%m = load {mask} @mask\n"), format!("%p = element {scalar} @in[5]\n"));
    let (masked, gathered) = (|lane| is_wanted(lane).then_some(lane), |lane| Some(index(lane)));
    type Source<'a> = &'a dyn Fn(usize) -> Option<usize>;
    // The sources are the input, and the input reversed. A third is the first again.
    let shuffle = |sources: &str, choice: &dyn Fn(usize) -> usize| {
        let choices = list(&|lane| choice(lane).to_string(), lanes);
        format!("{x}%y = reverse {ty} %x\n%r = shuffle {ty} {sources}, {choices}{stored}")
    };
    let chosen = |choice: usize| {
        Some(if choice / lanes == 1 { 2 * lanes - 1 - choice } else { choice % lanes })
    };
    let (spliced, odd, third) = (|lane| lane + lanes - 1, |lane| 2 * lane + 1, |lane| 3 * lane + 2);
    let (interleaved, anywhere) =
        (|lane| lane % 2 * lanes + lane / 2, |lane| (lane * lane * 5 + 3) % (3 * lanes));
    let cases: [(String, Source); 22] = [
        (shuffle("%x", &|lane| lane / 2), &|lane| Some(lane / 2)),
        (shuffle("%x, %y", &spliced), &|lane| chosen(spliced(lane))),
        (shuffle("%x, %y", &odd), &|lane| chosen(odd(lane))),
        (shuffle("%x, %y", &interleaved), &|lane| chosen(interleaved(lane))),
        (shuffle("%x, %y, %x", &third), &|lane| chosen(third(lane))),
        (shuffle("%x, %y, %x", &anywhere), &|lane| chosen(anywhere(lane))),
        (format!("{x}{m}store.compressed {ty} %x, @out, %m"), &|lane| {
            (0..lanes).filter(|&lane| is_wanted(lane)).nth(lane)
        }),
        (format!("{x}%r = reverse {ty} %x{stored}"), &|lane| Some(lanes - 1 - lane)),
        (format!("{x}{extracts}"), &|lane| Some(lanes - 1 - lane)),
        (format!("{scalars}%r = splat {ty} %s1{stored}"), &|_| Some(index(1))),
        (format!("{scalars}%r = pack {ty} {names}{stored}"), &gathered),
        (
            format!(
                "{scalars}%q = pack {ty} {names}\n%r = pack {ty} {names}\nstore {ty} %q, @out{stored}"
            ),
            &gathered,
        ),
        (format!("%r = pack {ty} {constants}{stored}"), &Some),
        (format!("{m}%r = load.masked {ty} @in, %m{stored}"), &masked),
        (format!("{x}{m}store.masked {ty} %x, @out, %m"), &masked),
        (
            format!(
                "{middle}%n = load {words} @index\n%i = sext {words} %n to {longs}\n%r = gather {ty} %p, %i{stored}"
            ),
            &gathered,
        ),
        (
            format!("{middle}%i = load {longs} @long_index\n%r = gather {ty} %p, %i{stored}"),
            &gathered,
        ),
        (
            format!(
                "%p = element {scalar} @in[-128]\n%n = load {bytes} @byte_index\n%i = zext {bytes} %n to {longs}\n%r = gather {ty} %p, %i{stored}"
            ),
            &gathered,
        ),
        // Indices that have been overwritten cannot be loaded again.
        (
            format!(
                "{middle}%n = load {words} @index\nstore i32 0, @index\njump next\nnext:\n%i = sext {words} %n to {longs}\n%r = gather {ty} %p, %i{stored}"
            ),
            &gathered,
        ),
        (
            format!(
                "{middle}%i = load {longs} @long_index\njump next\nnext:\nstore i64 0, @long_index\n%r = gather {ty} %p, %i{stored}"
            ),
            &gathered,
        ),
        // The parts of a vector are all read before any is written.
        (
            format!(
                "%q = load {ty} @in\nstore {ty} %q, @out[1]\n%y = load {ty} @out[1]\nstore {ty} %y, @out[2]\n%r = load {ty} @out[2]{stored}\nstore {scalar} {zero}, @out[{lanes}]"
            ),
            &Some,
        ),
        (
            format!(
                "{x}%l = low {ty} %x\n%h = high {ty} %x\nstore {half} %h, @out\nstore {half} %l, @out[{}]",
                lanes / 2
            ),
            &|lane| Some((lane + lanes / 2) % lanes),
        ),
    ];
    let movement = |(code, source): (String, Source)| Movement {
        program: format!(
            "{globals}global @out: {scalar}[{}]\nfunction @compute() {{\nentry:\n{code}\nreturn\n}}\n{}",
            lanes + 2,
            printing_main(scalar, lanes + 1)
        ),
        // One more element shows a store that is too wide.
        expected: (0..lanes)
            .map(source)
            .chain([None])
            .map(|it| it.map_or(zero, |it| input[it]))
            .collect(),
    };
    // The last takes halves, which must be vectors.
    let count = cases.len() - usize::from(lanes < 4);
    cases.into_iter().take(count).map(movement).collect()
}

/// Each operation that adds up the lanes of this type.
fn sums_of(ty: Type) -> Vec<Movement> {
    let (scalar, lanes, input) = (ty.scalar, usize::from(ty.lanes), samples(ty.scalar));
    let movement = |operation: &str,
                    result: Scalar,
                    x: &[Constant],
                    term: &dyn Fn(Constant, Constant) -> i64,
                    group: usize| {
        let y: Vec<_> = x.iter().copied().rev().collect();
        let terms: Vec<_> = (0..lanes).map(|lane| term(x[lane], y[lane])).collect();
        let total =
            |terms: &[i64]| match terms.iter().fold(0, |sum: i64, &term| sum.wrapping_add(term)) {
                sum if result == Scalar::Bool => Constant::boolean(sum > 0),
                sum => Constant::integer(result.into(), sum),
            };
        let expected: Vec<_> = terms.chunks(group).map(total).collect();
        let [x, y] =
            [x, &y].map(|all| Vec::from_iter(all.iter().map(Constant::to_string)).join(", "));
        let stored = Type { scalar: result, lanes: expected.len() as u8 };
        let program = format!(
            "global @x: {scalar}[{SAMPLES}] = {{ {x} }}\nglobal @y: {scalar}[{SAMPLES}] = {{ {y} }}
            global @out: {result}[{SAMPLES}]\nfunction @compute() {{\nentry:
            %x = load {ty} @x\n%y = load {ty} @y\n{operation}\nstore {stored} %r, @out\nreturn\n}}\n{}",
            printing_main(result, expected.len())
        );
        Movement { program, expected }
    };
    let (first, mut all) = (&|x: Constant, _| x.bits() as i64, Vec::new());
    if scalar == Scalar::Bool {
        // The comparison leaves true in the lanes beyond a short vector's.
        let wide = ty.with_scalar(Scalar::I32);
        let compared = format!("%w = zext {ty} %x to {wide}\n%m = eq {wide} %w, 0\n");
        for zeros in [0, 1, lanes] {
            let x =
                Vec::from_iter((0..SAMPLES).map(|lane| Constant::boolean(lane + zeros < lanes)));
            for (name, result) in [("any", Scalar::Bool), ("count", Scalar::I64)] {
                all.push(movement(&format!("%r = {name} {ty} %x"), result, &x, first, lanes));
                all.push(movement(
                    &format!("{compared}%r = {name} {ty} %m"),
                    result,
                    &x,
                    &|x, _| 1 - x.bits() as i64,
                    lanes,
                ));
            }
        }
    } else if scalar.is_integer() {
        all.push(movement(&format!("%r = sum {ty} %x"), scalar, &input, first, lanes));
    }
    if scalar == Scalar::I16 && lanes >= 8 {
        let operation = format!("%r = dot {ty} %x, %y");
        for x in [&input[..], &[Constant::integer(Type::I16, -32768); SAMPLES]] {
            all.push(movement(&operation, Scalar::I32, x, &|x, y| x.signed() * y.signed(), 2));
        }
    } else if scalar == Scalar::I8 && lanes >= 16 {
        let difference = |x: Constant, y: Constant| x.bits().abs_diff(y.bits()) as i64;
        all.push(movement(&format!("%r = sad {ty} %x, %y"), Scalar::I64, &input, &difference, 8));
    }
    all
}

/// A `main` that calls `@compute`, and prints `count` elements of `@out`.
fn printing_main(scalar: Scalar, count: usize) -> String {
    let print = match scalar {
        Scalar::F64 => "printf \"%.17e\\n\", %y".into(),
        Scalar::I64 => "printf \"%lu\\n\", %y".into(),
        Scalar::F32 => "%wide = fwiden f32 %y to f64\nprintf \"%.17e\\n\", %wide".into(),
        _ => format!("%wide = zext {scalar} %y to i64\nprintf \"%lu\\n\", %wide"),
    };
    format!(
        "function @main() -> i32 {{
        entry:
            call @compute()
            jump print(0)
        print(%j: i64):
            %y = load {scalar} @out[%j]
            {print}
            %next = add i64 %j, 1
            %done = eq i64 %next, {count}
            branch %done, end, print(%next)
        end:
            return 0
        }}"
    )
}

/// What no single operation needs: a frame, its clearing, and a check that fails. Its subscript is 7.
pub const FRAME: &str = r#"function @compute() {
    slot %local: i64[100]
    entry:
        jump fill(3)
    fill(%i: i64):
        %old = load i64 %local[%i]
        %next = add i64 %i, 1
        %new = add i64 %old, %i
        store i64 %new, %local[%next]
        %more = slt i64 %next, 5
        branch %more, fill(%next), end
    end:
        %sum = load i64 %local[5]
        check.bounds %sum, 0, 4, "out"
        return
    }
    function @main() -> i32 {
    entry:
        call @compute()
        return 0
    }"#;
