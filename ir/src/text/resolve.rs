//! From syntax to a module: looks up the names, and types each constant by where it stands.

use rustc_hash::FxHashMap;

use super::lexer::{Kind, Token};
use super::{ParseError, syntax};
use crate::signature::{operand_types, wrong_count};
use crate::{
    Block, Constant, Definition, Edge, Function, FunctionId, Global, GlobalId, Instruction, Module,
    Name, Opcode, Scalar, Terminator, Type, Value,
};

type Result<T> = std::result::Result<T, ParseError>;

/// What the names of one kind stand for.
struct Scope<'a, T>(FxHashMap<&'a str, T>);

impl<'a, T: Copy> Scope<'a, T> {
    fn new() -> Self {
        Self(FxHashMap::default())
    }

    fn define(&mut self, name: Token<'a>, meaning: T) -> Result<()> {
        match self.0.insert(name.text, meaning) {
            Some(_) => Err(name.error(format!("`{}` is defined twice", name.text))),
            None => Ok(()),
        }
    }

    fn find(&self, name: Token<'_>) -> Result<T> {
        let meaning = self.0.get(name.text).copied();
        meaning.ok_or_else(|| name.error(format!("`{}` is not defined", name.text)))
    }
}

#[derive(Clone, Copy)]
enum Symbol {
    Global(GlobalId),
    Function(FunctionId),
}

/// The names within one function.
struct Locals<'a> {
    values: Scope<'a, Value>,
    blocks: Scope<'a, Block>,
}

pub(super) fn module(syntax: &syntax::Module<'_>) -> Result<Module> {
    let mut module = Module { source_name: syntax.source_name.clone(), ..Module::default() };
    let mut symbols = Scope::new();
    for written in &syntax.globals {
        symbols.define(written.name, Symbol::Global(module.globals.push(global(written)?)))?;
    }
    let mut declared = Vec::new();
    for written in &syntax.functions {
        let (function, locals) = declare(written)?;
        let id = module.functions.push(function);
        symbols.define(written.name, Symbol::Function(id))?;
        declared.push((written, id, locals));
    }
    for (written, id, locals) in declared {
        let mut resolver = Resolver { module: &mut module, id, symbols: &symbols, locals };
        written.blocks.iter().try_for_each(|block| resolver.block(block))?;
        module.functions[id].normalize();
    }
    Ok(module)
}

fn global(written: &syntax::Global<'_>) -> Result<Global> {
    let mut global = Global::new(written.name.name(), written.element, written.extents.clone());
    global.is_constant = written.is_constant;
    let (mut next, count) = (0, global.count());
    for &(position, token) in &written.initial {
        let position = position.unwrap_or(next);
        if position < next {
            return Err(token.error("the positions in an initializer must increase"));
        } else if position >= count {
            return Err(token.error(format!("this lies past the end of `{}`", written.name.text)));
        }
        let bits = constant(token, written.element.into())?.bits();
        global.initial.extend((bits != 0).then_some((position, bits)));
        next = position + 1;
    }
    Ok(global)
}

/// Makes everything in a function that has a name, so that a use may come before its definition.
fn declare<'a>(written: &syntax::Function<'a>) -> Result<(Function, Locals<'a>)> {
    let mut function = Function::new(written.name.name(), written.result);
    function.is_static = written.is_static;
    function.origin = written.origin.map(str::to_owned);
    function.location = written.location;
    let mut locals = Locals { values: Scope::new(), blocks: Scope::new() };
    let mut define = |function: &mut Function, name: Token<'a>, value| {
        function.set_name(value, Name::parse(name.name()));
        locals.values.define(name, value)
    };
    for slot in &written.slots {
        let value = function.add_slot("slot", slot.element, slot.count);
        function[value].location = slot.location;
        function[value].is_uncleared = slot.is_uncleared;
        define(&mut function, slot.name, value)?;
    }
    for (position, written) in written.blocks.iter().enumerate() {
        let block = if position == 0 { function.entry() } else { function.add_block("block") };
        function.set_label(block, Name::parse(written.label.text));
        function[block].mark = written.mark;
        function[block].location = written.location;
        locals.blocks.define(written.label, block)?;
        for &(name, ty) in &written.parameters {
            let value = function.add_parameter(block, ty, None);
            define(&mut function, name, value)?;
        }
        for instruction in &written.instructions {
            if let Some(name) = instruction.result {
                let value = declare_instruction(&mut function, instruction);
                define(&mut function, name, value)?;
            }
        }
    }
    Ok((function, locals))
}

fn declare_instruction(function: &mut Function, written: &syntax::Instruction<'_>) -> Value {
    let instruction = Instruction::new(written.opcode, &[]);
    function.add_instruction(instruction, written.result_type, written.location)
}

/// Fills in the blocks of a function that has been declared.
struct Resolver<'r, 'a> {
    module: &'r mut Module,
    id: FunctionId,
    symbols: &'r Scope<'a, Symbol>,
    locals: Locals<'a>,
}

impl Resolver<'_, '_> {
    fn function(&mut self) -> &mut Function {
        &mut self.module.functions[self.id]
    }

    fn block(&mut self, written: &syntax::Block<'_>) -> Result<()> {
        let block = self.locals.blocks.find(written.label)?;
        for written in &written.instructions {
            let value = match written.result {
                Some(name) => self.locals.values.find(name)?,
                None => declare_instruction(self.function(), written),
            };
            let instruction = self.instruction(written)?;
            self.function()[value].definition = Definition::Instruction(instruction);
            self.function()[block].instructions.push(value);
        }
        self.function()[block].terminator = self.terminator(&written.terminator)?;
        Ok(())
    }

    fn instruction(&mut self, written: &syntax::Instruction<'_>) -> Result<Instruction> {
        let syntax::Instruction { mnemonic, flags, written_type, operands, .. } = written;
        let opcode = match (written.opcode, written.callee) {
            (Opcode::Call(_), Some(name)) => Opcode::Call(self.callee(name)?),
            (Opcode::Parallel(_), Some(name)) => Opcode::Parallel(self.callee(name)?),
            (opcode, _) => opcode,
        };
        let bytes = |given: &Token<'_>| (given.kind == Kind::String).then(|| given.bytes());
        let literals = operands.iter().map(|given| bytes(given).transpose());
        let literals = literals.collect::<Result<Vec<_>>>()?;
        let literals: Vec<_> = literals.iter().map(Option::as_deref).collect();
        let types = operand_types(self.module, opcode, *written_type, &literals)
            .map_err(|message| mnemonic.error(message))?;
        let operands = self.values(written.callee.unwrap_or(*mnemonic), operands, &types)?;
        Ok(Instruction { opcode, flags: *flags, operands: operands.into() })
    }

    fn callee(&self, name: Token<'_>) -> Result<FunctionId> {
        match self.symbols.find(name)? {
            Symbol::Function(callee) => Ok(callee),
            Symbol::Global(_) => Err(name.error(format!("`{}` is not a function", name.text))),
        }
    }

    fn terminator(&mut self, written: &syntax::Terminator<'_>) -> Result<Terminator> {
        Ok(match written {
            syntax::Terminator::Jump(edge) => Terminator::Jump(self.edge(edge)?),
            syntax::Terminator::Branch(condition, [if_true, if_false], location) => {
                let condition = self.value(*condition, Type::BOOL)?;
                let edges = [self.edge(if_true)?, self.edge(if_false)?];
                Terminator::Branch { condition, edges, location: *location }
            }
            syntax::Terminator::Return(result) => {
                let ty = self.function().result;
                Terminator::Return(result.map(|result| self.value(result, ty)).transpose()?)
            }
            syntax::Terminator::Unreachable => Terminator::Unreachable,
        })
    }

    fn edge(&mut self, written: &syntax::Edge<'_>) -> Result<Edge> {
        let target = self.locals.blocks.find(written.label)?;
        let function = self.function();
        let parameters = function[target].parameters.iter();
        let types: Vec<_> = parameters.map(|&parameter| function.type_of(parameter)).collect();
        Ok(Edge { target, arguments: self.values(written.label, &written.arguments, &types)? })
    }

    fn values(
        &mut self,
        user: Token<'_>,
        given: &[Token<'_>],
        types: &[Type],
    ) -> Result<Vec<Value>> {
        if given.len() != types.len() {
            return Err(user.error(wrong_count(user.text, types.len(), given.len())));
        }
        given.iter().zip(types).map(|(&token, &ty)| self.value(token, ty)).collect()
    }

    fn value(&mut self, token: Token<'_>, ty: Type) -> Result<Value> {
        let value = match token.kind {
            Kind::Local => self.locals.values.find(token)?,
            Kind::Global => match self.symbols.find(token)? {
                Symbol::Global(global) => self.function().global(global),
                Symbol::Function(_) => return Err(token.error("a function is not a value")),
            },
            Kind::String => {
                let text = self.module.texts.intern(&token.bytes()?);
                self.function().text(text)
            }
            _ => self.function().constant(constant(token, ty)?),
        };
        // The verifier would object too, but only here can the operand be pointed at.
        match self.function().type_of(value) {
            found if found == ty => Ok(value),
            found => Err(token.error(format!("expected a value of type {ty}, not {found}"))),
        }
    }
}

fn constant(token: Token<'_>, ty: Type) -> Result<Constant> {
    let bits = match (ty.scalar, token.text) {
        (Scalar::Bool, "false") | (Scalar::Pointer, "null") => Some(0),
        (Scalar::Bool, "true") => Some(1),
        (Scalar::F32, text) => text.parse::<f32>().ok().map(|number| number.to_bits().into()),
        (Scalar::F64, text) => text.parse::<f64>().ok().map(f64::to_bits),
        (scalar, text) if scalar.is_integer() => {
            let signed_or_unsigned = -(1 << (scalar.bits() - 1))..1 << scalar.bits();
            let number = text.parse::<i128>().ok();
            number.filter(|number| signed_or_unsigned.contains(number)).map(|number| number as u64)
        }
        _ => None,
    };
    let constant = bits.map(|bits| Constant::from_bits(ty, bits));
    constant.ok_or_else(|| token.instead_of(&format!("a value of type {ty}")))
}
