//! Cranelift's IR and the machine code as text, with the origin of each line.

use std::collections::{BTreeMap, BTreeSet};

use cranelift_codegen::Context;
use cranelift_codegen::ir::{self as clif, SourceLoc};
use iced_x86::{Decoder, DecoderOptions, Formatter, Instruction, IntelFormatter, Mnemonic, OpKind};
use loupec_ir::{Function, FunctionId, Module};

use super::compile::{Compiled, Compiler};
use super::symbol::Symbol;
use super::translate::{Origin, translate};
use crate::runtime::GlobalLayout;
use crate::{Failure, Listing, ListingLine, Resources};

impl ListingLine {
    fn plain(text: String) -> Self {
        Self { text, ..Self::default() }
    }

    fn traced(text: String, function: &Function, source: SourceLoc) -> Self {
        let origin = Origin::decode(source);
        let value = if let Some(Origin::Instruction(value)) = origin { Some(value) } else { None };
        Self {
            text,
            location: origin.map(|origin| origin.location(function)).unwrap_or_default(),
            value,
        }
    }
}

/// The listings of these functions. The code is what runs when there is no timeout.
pub fn list(module: &Module, functions: &[FunctionId]) -> Result<Vec<Listing>, Failure> {
    let compiler = Compiler::new(module, GlobalLayout::of(module), Resources::default())?;
    let mut context = Context::new();
    let list_one = |&id: &FunctionId| {
        let mut translated = clif::Function::new();
        translate(&compiler, Symbol::Function(id), &mut translated);
        let compiled = compiler.compile(Symbol::Function(id), &mut context)?;
        let function = &module.functions[id];
        Ok(Listing {
            clif: clif_lines(module, function, &translated),
            assembly: assembly_lines(module, function, &compiled, &context),
        })
    };
    functions.iter().map(list_one).collect()
}

fn clif_lines(module: &Module, function: &Function, code: &clif::Function) -> Vec<ListingLine> {
    let name = |name: &clif::ExternalName| match name {
        clif::ExternalName::User(name) => {
            Symbol::decode(&code.params.user_named_funcs()[*name]).name(module)
        }
        other => other.display(None).to_string(),
    };
    let mut heading = vec![format!("function %{}{} {{", function.name, code.signature)];
    heading.extend(code.sized_stack_slots.iter().map(|(id, slot)| format!("    {id} = {slot}")));
    for (id, global) in &code.global_values {
        heading.push(format!("    {id} = symbol %{}", name(global.symbol_name())));
    }
    for (id, callee) in &code.dfg.ext_funcs {
        let signature = &code.dfg.signatures[callee.signature];
        heading.push(format!("    {id} = %{}{signature}", name(&callee.name)));
    }
    heading.extend(code.dfg.constants.iter().map(|(id, bytes)| format!("    {id} = {bytes}")));
    let mut lines: Vec<_> = heading.into_iter().map(ListingLine::plain).collect();
    for block in code.layout.blocks() {
        let mut label = String::new();
        cranelift_codegen::write::write_block_header(&mut label, code, block, 4)
            .expect("a string grows");
        lines.push(ListingLine::plain(label.trim_end().into()));
        for instruction in code.layout.block_insts(block) {
            let text = code.dfg.display_inst(instruction).to_string();
            // Cranelift's comments repeat the constants, which here stand just above.
            let text = format!("    {}", text.split("  ; ").next().unwrap_or_default());
            lines.push(ListingLine::traced(text, function, code.srcloc(instruction)));
        }
    }
    lines.push(ListingLine::plain("}".into()));
    lines
}

fn assembly_lines(
    module: &Module,
    function: &Function,
    compiled: &Compiled,
    context: &Context,
) -> Vec<ListingLine> {
    let (instructions, pool) = decode(&compiled.bytes);
    let references: BTreeMap<_, _> = compiled
        .references
        .iter()
        .map(|reference| (u64::from(reference.offset), reference.target))
        .collect();
    let is_jump = |instruction: &Instruction| {
        instruction.op0_kind() == OpKind::NearBranch64 && instruction.mnemonic() != Mnemonic::Call
    };
    let jumps = instructions.iter().filter(|instruction| is_jump(instruction));
    let targets: BTreeSet<_> = jumps.map(Instruction::near_branch64).collect();
    let labels: BTreeMap<_, _> = targets.into_iter().zip(1..).collect();
    let sources = context.compiled_code().expect("it is compiled").buffer.get_srclocs_sorted();

    let mut formatter = IntelFormatter::new();
    let options = formatter.options_mut();
    options.set_space_after_operand_separator(true);
    options.set_number_base(iced_x86::NumberBase::Decimal);
    options.set_signed_immediate_operands(true);
    let mut lines = vec![ListingLine::plain(format!("{}:", function.name))];
    for instruction in &instructions {
        let at = instruction.ip();
        lines.extend(labels.get(&at).map(|label| ListingLine::plain(format!(".L{label}:"))));
        let (mut mnemonic, mut operands) = (String::new(), String::new());
        formatter.format_mnemonic(instruction, &mut mnemonic);
        formatter.format_all_operands(instruction, &mut operands);
        if is_jump(instruction) {
            mnemonic = mnemonic.replace(" short", "");
            operands = format!(".L{}", labels[&instruction.near_branch64()]);
        } else if let Some((_, symbol)) = references.range(at..instruction.next_ip()).next() {
            operands.truncate(operands.rfind(", ").map_or(0, |comma| comma + 2));
            operands += &symbol.name(module);
        } else if instruction.is_ip_rel_memory_operand() {
            let address = instruction.ip_rel_memory_address();
            operands = operands
                .replace(&format!("[{address}]"), &format!("[.constants+{}]", address - pool));
        }
        let text = format!("    {mnemonic:<11} {operands}").trim_end().into();
        let source = sources.get(sources.partition_point(|source| u64::from(source.end) <= at));
        let source = source.filter(|source| u64::from(source.start) <= at);
        lines.push(ListingLine::traced(
            text,
            function,
            source.map(|source| source.loc).unwrap_or_default(),
        ));
    }
    for (row, bytes) in compiled.bytes[pool as usize..].chunks(16).enumerate() {
        let bytes: Vec<_> = bytes.iter().map(|byte| format!("{byte:02x}")).collect();
        lines.push(ListingLine::plain(format!(".constants+{}: {}", 16 * row, bytes.join(" "))));
    }
    lines
}

/// The instructions, and the offset of the pool of constants that follows them.
fn decode(bytes: &[u8]) -> (Vec<Instruction>, u64) {
    let mut decoder = Decoder::new(64, bytes, DecoderOptions::NONE);
    let (mut instructions, mut pool) = (Vec::new(), bytes.len() as u64);
    // Zeros pad the code up to the pool.
    while decoder.ip() < pool
        && !bytes[decoder.position()..pool as usize].iter().all(|&byte| byte == 0)
    {
        let instruction = decoder.decode();
        if instruction.is_ip_rel_memory_operand() && instruction.mnemonic() != Mnemonic::Lea {
            pool = pool.min(instruction.ip_rel_memory_address());
        }
        instructions.push(instruction);
    }
    (instructions, pool)
}
