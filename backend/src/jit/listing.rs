//! Cranelift's IR and the machine code as text, with the origin of each line.

use std::collections::{BTreeMap, BTreeSet};

use cranelift_codegen::Context;
use cranelift_codegen::ir as clif;
use iced_x86::{Decoder, DecoderOptions, Formatter, Instruction, IntelFormatter, Mnemonic, OpKind};
use loupec_ir::{Function, FunctionId, Module};

use super::compile::{Compiled, Compiler};
use super::symbol::Symbol;
use super::translate::translate;
use crate::origin::Origin;
use crate::runtime::GlobalLayout;
use crate::{BackendOptions, Failure, Listing, ListingLine, Resources};

/// The listings of these functions, as Cranelift compiles them for a run with no timeout.
pub fn list(module: &Module, functions: &[FunctionId]) -> Result<Vec<Listing>, Failure> {
    list_with(module, functions, BackendOptions::default())
}

/// The same, with the back ends that `options` choose.
pub fn list_with(
    module: &Module,
    functions: &[FunctionId],
    options: BackendOptions,
) -> Result<Vec<Listing>, Failure> {
    let compiler = Compiler::new(module, GlobalLayout::of(module), Resources::default(), options)?;
    let mut context = Context::new();
    let list_one = |&id: &FunctionId| {
        let (function, symbol, mut translated) =
            (&module.functions[id], Symbol::Function(id), clif::Function::new());
        translate(&compiler, symbol, &mut translated);
        let kernel = compiler.kernel(symbol);
        let is_kernel = kernel.is_some();
        let (origins, compiled) = match kernel {
            Some(encoded) => (encoded.origins.clone(), Compiled::of_kernel(symbol, encoded)),
            None => {
                let compiled = compiler.compile(symbol, &mut context)?;
                (cranelift_origins(&context), compiled)
            }
        };
        let assembly = assembly_lines(module, function, &compiled, &origins);
        Ok(Listing { clif: clif_lines(module, function, &translated), is_kernel, assembly })
    };
    functions.iter().map(list_one).collect()
}

/// The offsets at which the origin of the code changes.
fn cranelift_origins(context: &Context) -> Vec<(u32, Option<Origin>)> {
    let sources = context.compiled_code().expect("it is compiled").buffer.get_srclocs_sorted();
    sources.iter().flat_map(|it| [(it.start, Origin::decode(it.loc)), (it.end, None)]).collect()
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
            lines.push(ListingLine::traced(
                text,
                function,
                Origin::decode(code.srcloc(instruction)),
            ));
        }
    }
    lines.push(ListingLine::plain("}".into()));
    lines
}

fn assembly_lines(
    module: &Module,
    function: &Function,
    compiled: &Compiled,
    origins: &[(u32, Option<Origin>)],
) -> Vec<ListingLine> {
    let Decoded { instructions, tables, pool } = decode(&compiled.bytes, origins);
    let references: BTreeMap<_, _> = compiled
        .references
        .iter()
        .map(|reference| (u64::from(reference.offset), reference.target))
        .collect();
    let is_jump = |instruction: &Instruction| {
        instruction.op0_kind() == OpKind::NearBranch64 && instruction.mnemonic() != Mnemonic::Call
    };
    let jumps = instructions.iter().filter(|instruction| is_jump(instruction));
    let entries = tables.values().flatten().copied();
    let targets: BTreeSet<_> = jumps.map(Instruction::near_branch64).chain(entries).collect();
    let labels: BTreeMap<_, _> = targets.into_iter().zip(1..).collect();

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
            let name = match address.checked_sub(pool) {
                Some(offset) => format!("[.constants+{offset}]"),
                None => "[.cases]".into(),
            };
            operands = operands.replace(&format!("[{address}]"), &name);
        }
        let text = format!("    {mnemonic:<11} {operands}").trim_end().into();
        let earlier = &origins[..origins.partition_point(|&(start, _)| u64::from(start) <= at)];
        lines.push(ListingLine::traced(text, function, earlier.last().and_then(|it| it.1)));
        let entry =
            |target| ListingLine::plain(format!("    {:<11} .L{}", ".case", labels[target]));
        lines.extend(tables.get(&at).into_iter().flatten().map(entry));
    }
    for (row, bytes) in compiled.bytes[pool as usize..].chunks(16).enumerate() {
        let bytes: Vec<_> = bytes.iter().map(|byte| format!("{byte:02x}")).collect();
        lines.push(ListingLine::plain(format!(".constants+{}: {}", 16 * row, bytes.join(" "))));
    }
    lines
}

struct Decoded {
    instructions: Vec<Instruction>,
    /// The targets of each jump through a table, by the offset of the jump.
    tables: BTreeMap<u64, Vec<u64>>,
    /// The offset of the constants that follow the instructions.
    pool: u64,
}

fn decode(bytes: &[u8], origins: &[(u32, Option<Origin>)]) -> Decoded {
    let mut tables = BTreeMap::new();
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
        if instruction.mnemonic() == Mnemonic::Jmp && instruction.op0_kind() == OpKind::Register {
            // Cranelift puts the table right after the jump, as part of the same instruction.
            let start = decoder.position();
            let ends = origins.iter().map(|origin| origin.0 as usize);
            let end = ends.filter(|&end| end > start).min().unwrap_or(start);
            let target =
                |&entry| (start as u64).wrapping_add_signed(i32::from_le_bytes(entry).into());
            tables.insert(
                instruction.ip(),
                bytes[start..end].as_chunks().0.iter().map(target).collect(),
            );
            decoder.set_position(end).expect("the table is within the code");
            decoder.set_ip(end as u64);
        }
        instructions.push(instruction);
    }
    Decoded { instructions, tables, pool }
}
