//! Code for the oldest processor that is supported, run on this one. Its instructions demand the
//! same alignment everywhere, so no emulator is needed.

use std::fmt::Write;

use cranelift_codegen::settings::Configurable;
use loupec_ir::{Module, Opcode, Scalar, Shape, Type};

use super::{Compiler, GlobalLayout, MachineCode};
use crate::{Failure, Resources, Streams, interpret};

/// The elements of each operand's array.
const LENGTH: u32 = 20;

fn for_nehalem(module: &Module) -> MachineCode<'_> {
    let mut processor = cranelift_native::builder_with_options(false).unwrap();
    processor.enable("nehalem").unwrap();
    let (globals, resources) = (GlobalLayout::of(module), Resources::default());
    let compiler = Compiler::for_processor(processor, module, globals, resources).unwrap();
    assert!(!compiler.has_avx);
    MachineCode { functions: compiler.compile_program(None).unwrap(), compiler, resources }
}

fn output(engine: impl FnOnce(Streams) -> Result<i32, Failure>) -> String {
    let (mut input, mut output) = (std::io::empty(), Vec::new());
    engine(Streams { input: &mut input, output: &mut output, is_interactive: false }).unwrap();
    String::from_utf8(output).unwrap()
}

/// Prints the lanes of one operation, whose operands are loaded one element into globals (`@`) or
/// slots (`%`). There is no such program if the operation does not take these types.
fn program(opcode: Opcode, ty: Type, converted: Scalar, sigil: char) -> Option<Module> {
    let (scalars, result) = match opcode.shape() {
        Shape::Unary => (vec![ty.scalar], ty.scalar),
        Shape::Binary => (vec![ty.scalar; 2], ty.scalar),
        Shape::Ternary => (vec![ty.scalar; 3], ty.scalar),
        Shape::Compare => {
            let fits = |mask: &Scalar| mask.is_integer() && mask.bytes() == ty.scalar.bytes();
            (vec![ty.scalar; 2], Scalar::ALL.into_iter().find(fits)?)
        }
        Shape::Select => (vec![Scalar::Bool, ty.scalar, ty.scalar], ty.scalar),
        Shape::Convert => (vec![ty.scalar], converted),
        _ => return None,
    };
    if opcode.shape() != Shape::Convert && converted != ty.scalar {
        return None;
    }
    let vector = |scalar| Type { scalar, lanes: ty.lanes };
    let [mut globals, mut slots, mut copies, mut loads] = [const { String::new() }; 4];
    for (index, &scalar) in (0..).zip(&scalars) {
        let element = |position: u32| match (scalar, 1 + position * (3 + 2 * index) % 11) {
            (Scalar::Bool, number) => (number % 2 == 0).to_string(),
            (_, number) if scalar.is_float() => format!("{number}.5"),
            (_, number) => number.to_string(),
        };
        let elements: Vec<_> = (0..LENGTH).map(element).collect();
        let (elements, ty) = (elements.join(", "), vector(scalar));
        writeln!(globals, "global @in{index}: {scalar}[{LENGTH}] = {{ {elements} }}").ok()?;
        writeln!(slots, "slot %in{index}: {scalar}[{LENGTH}]").ok()?;
        writeln!(copies, "%copy{index} = load {ty} @in{index}[1]").ok()?;
        writeln!(copies, "store {ty} %copy{index}, %in{index}[1]").ok()?;
        writeln!(loads, "%x{index} = load {ty} {sigil}in{index}[1]").ok()?;
    }
    let operands: Vec<_> = (0..scalars.len()).map(|index| format!("%x{index}")).collect();
    let (mnemonic, operands, stored) = (opcode.mnemonic(), operands.join(", "), vector(result));
    let operation = format!("{mnemonic} {ty} {operands}");
    let computation = match opcode.shape() {
        Shape::Convert => format!("%result = {operation} to {stored}"),
        // Narrowing a mask to store it would use it twice, and then Cranelift folds no load.
        Shape::Compare => {
            format!(
                "%mask = {operation}\n%result = zext {} %mask to {stored}",
                vector(Scalar::Bool)
            )
        }
        _ => format!("%result = {operation}"),
    };
    let print = match result {
        Scalar::F64 => "printf \"%.17e \", %y".into(),
        Scalar::I64 => "printf \"%lu \", %y".into(),
        Scalar::F32 => "%wide = fwiden f32 %y to f64\nprintf \"%.17e \", %wide".into(),
        _ => format!("%wide = zext {result} %y to i64\nprintf \"%lu \", %wide"),
    };
    let text = format!(
        "{globals}global @out: {result}[{LENGTH}]
        function @main() -> i32 {{
            {slots}
        entry:
            {copies}{loads}{computation}
            store {stored} %result, @out[1]
            jump print(1)
        print(%i: i64):
            %y = load {result} @out[%i]
            {print}
            %next = add i64 %i, 1
            %done = eq i64 %next, {LENGTH}
            branch %done, end, print(%next)
        end:
            return 0
        }}"
    );
    loupec_ir::parse(&text).ok().filter(|module| loupec_ir::verify(module).is_ok())
}

#[test]
#[cfg_attr(not(all(target_arch = "x86_64", unix)), ignore = "this host has no machine code")]
fn without_avx_each_vector_operation_takes_unaligned_operands() {
    let elements = Scalar::ALL.into_iter().filter(|scalar| scalar.is_element());
    let pairs = elements.clone().flat_map(|from| elements.clone().map(move |to| (from, to)));
    for &opcode in
        Opcode::PLAIN.iter().filter(|&&opcode| opcode.is_lanewise() && opcode != Opcode::Address)
    {
        let mut programs = 0;
        for ((scalar, converted), sigil) in
            pairs.clone().flat_map(|pair| [(pair, '@'), (pair, '%')])
        {
            let ty = Type { scalar, lanes: (16 / scalar.bytes()) as u8 };
            let Some(module) = program(opcode, ty, converted, sigil) else { continue };
            let expected = output(|streams| interpret(&module, Resources::default(), streams));
            assert_eq!(output(|streams| for_nehalem(&module).run(streams)), expected, "{module}");
            programs += 1;
        }
        assert!(programs > 0, "{opcode:?} was not tested");
    }
}
