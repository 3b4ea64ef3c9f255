//! Calls of functions, of tasks and of the runtime's helpers.

use cranelift_codegen::ir::{self as clif, AbiParam, InstBuilder, Signature, types};
use loupec_ir::{Function, Opcode, Value};

use super::Translator;
use super::memory::FLAGS;
use super::values::{Parts, REGISTER_BYTES, part_types};
use crate::jit::helpers::Helper;
use crate::jit::symbol::Symbol;
use crate::site::Site;

/// The room for each part among a task's arguments, and for each operand of input or output.
const PART_BYTES: i32 = REGISTER_BYTES as i32;
const WORD_BYTES: i32 = 8;

impl Translator<'_> {
    pub(super) fn call(&mut self, value: Value, opcode: Opcode, operands: &[Value]) -> Parts {
        let passed = self.passed(operands);
        self.emit_delayed_loads();
        match opcode {
            Opcode::Call(callee) => {
                let results: Vec<_> = part_types(self.type_of(value)).collect();
                self.call_symbol(Symbol::Function(callee), &passed, &results)
            }
            Opcode::Parallel(callee) => {
                let entry = self.callee(Symbol::Task(callee), &[types::I64; 2], &[]);
                let entry = self.ins().func_addr(types::I64, entry);
                let arguments = self.spill(&passed[1..], PART_BYTES);
                self.call_helper(Helper::Parallel, &[entry, passed[0], arguments], None)
            }
            Opcode::Volatile => passed.into_iter().collect(),
            _ => {
                let (helper, rest) = match opcode {
                    Opcode::Reserve => (Helper::Reserve, passed.to_vec()),
                    Opcode::Free => (Helper::Free, passed.to_vec()),
                    Opcode::Malloc(scalar) => (
                        Helper::Malloc,
                        vec![passed[0], passed[1], self.word(scalar.bytes().into())],
                    ),
                    _ => (Helper::InputOutput, vec![self.spill_words(&passed)]),
                };
                let arguments = [vec![self.site(value)], rest].concat();
                self.call_helper(helper, &arguments, part_types(self.type_of(value)).next())
            }
        }
    }

    /// The function that unpacks the arguments of a `parallel`, and calls its callee.
    pub(super) fn task_entry(&mut self) {
        self.builder.func.signature = self.signature(&[types::I64; 2], &[]);
        let block = self.builder.create_block();
        self.builder.append_block_params_for_function_params(block);
        self.builder.switch_to_block(block);
        let &[task, packed] = self.builder.block_params(block) else { unreachable!("it has two") };
        let mut arguments = vec![task];
        for (index, parameter) in (0..).zip(&self.signature_of(self.function).params[1..]) {
            arguments.push(self.ins().load(
                parameter.value_type,
                FLAGS,
                packed,
                index * PART_BYTES,
            ));
        }
        self.call_symbol(Symbol::Function(self.id), &arguments, &[]);
        self.ins().return_(&[]);
    }

    /// Stores each scalar in the frame as a word, and returns their address.
    pub(super) fn spill_words(&mut self, scalars: &[clif::Value]) -> clif::Value {
        let as_word = |&scalar| match self.register_type(scalar).is_int() {
            true => self.resize_scalar(types::I64, scalar, false),
            false => scalar,
        };
        let words: Vec<_> = scalars.iter().map(as_word).collect();
        self.spill(&words, WORD_BYTES)
    }

    /// Stores `parts` in the frame, `stride` bytes apart, and returns their address.
    fn spill(&mut self, parts: &[clif::Value], stride: i32) -> clif::Value {
        let buffer = self.operand_buffer.unwrap_or_else(|| self.frame_slot(PART_BYTES as u32));
        let size =
            &mut self.builder.func.sized_stack_slots[*self.operand_buffer.insert(buffer)].size;
        *size = (*size).max(parts.len() as u32 * stride as u32);
        let address = self.ins().stack_addr(types::I64, buffer, 0);
        for (index, &part) in (0..).zip(parts) {
            self.ins().store(FLAGS, part, address, index * stride);
        }
        address
    }

    pub(super) fn site(&mut self, value: Value) -> clif::Value {
        self.word(Site::new(self.id, value).0)
    }

    pub(super) fn call_helper(
        &mut self,
        helper: Helper,
        arguments: &[clif::Value],
        result: Option<clif::Type>,
    ) -> Parts {
        self.call_symbol(Symbol::Helper(helper), arguments, result.as_slice())
    }

    pub(super) fn call_symbol(
        &mut self,
        symbol: Symbol,
        arguments: &[clif::Value],
        results: &[clif::Type],
    ) -> Parts {
        let parameters: Vec<_> =
            arguments.iter().map(|&argument| self.register_type(argument)).collect();
        let callee = self.callee(symbol, &parameters, results);
        let call = self.ins().call(callee, arguments);
        // It is cheaper to make the address again than to keep it across a call.
        self.recent_globals = None;
        self.builder.inst_results(call).into()
    }

    fn callee(
        &mut self,
        symbol: Symbol,
        parameters: &[clif::Type],
        results: &[clif::Type],
    ) -> clif::FuncRef {
        let key = (symbol, self.signature(parameters, results));
        if let Some(&known) = self.callees.get(&key) {
            return known;
        }
        let signature = self.builder.import_signature(key.1.clone());
        let name = clif::ExternalName::User(
            self.builder.func.declare_imported_user_function(symbol.encode()),
        );
        let colocated = matches!(symbol, Symbol::Function(_) | Symbol::Task(_));
        let callee = self.builder.import_function(clif::ExtFuncData {
            name,
            signature,
            colocated,
            patchable: false,
        });
        self.callees.insert(key, callee);
        callee
    }

    pub(super) fn signature_of(&self, function: &Function) -> Signature {
        let parameters =
            function.parameters().iter().flat_map(|&value| part_types(function.type_of(value)));
        self.signature(
            &parameters.collect::<Vec<_>>(),
            &part_types(function.result).collect::<Vec<_>>(),
        )
    }

    fn signature(&self, parameters: &[clif::Type], results: &[clif::Type]) -> Signature {
        let list = |types: &[clif::Type]| types.iter().map(|&ty| AbiParam::new(ty)).collect();
        let call_conv = self.compiler.isa.default_call_conv();
        Signature { params: list(parameters), returns: list(results), call_conv }
    }
}
