//! The structure of the textual IR, with names and constants still as they were written.

use std::str::FromStr;

use super::lexer::{Kind, Token, Tokens};
use super::{ParseError, VERSION, flag_words};
use crate::{Flags, FunctionId, Location, LoopMark, Opcode, Scalar, Shape, Type};

type Result<T> = std::result::Result<T, ParseError>;

#[derive(Default)]
pub(super) struct Module<'a> {
    pub source_name: String,
    pub globals: Vec<Global<'a>>,
    pub functions: Vec<Function<'a>>,
}

pub(super) struct Global<'a> {
    pub name: Token<'a>,
    pub is_constant: bool,
    pub element: Scalar,
    pub extents: Vec<u64>,
    /// Each value, with its position if it does not just follow the one before.
    pub initial: Vec<(Option<u64>, Token<'a>)>,
}

pub(super) struct Function<'a> {
    pub name: Token<'a>,
    pub is_static: bool,
    pub result: Type,
    pub origin: Option<&'a str>,
    pub location: Location,
    pub slots: Vec<Slot<'a>>,
    /// At least one. The first has the function's parameters.
    pub blocks: Vec<Block<'a>>,
}

pub(super) struct Slot<'a> {
    pub name: Token<'a>,
    pub element: Scalar,
    pub count: u64,
    pub is_uncleared: bool,
    pub location: Location,
}

pub(super) struct Block<'a> {
    pub label: Token<'a>,
    pub parameters: Vec<(Token<'a>, Type)>,
    pub mark: LoopMark,
    pub location: Location,
    pub phis: Vec<Phi<'a>>,
    pub instructions: Vec<Instruction<'a>>,
    pub terminator: Terminator<'a>,
}

pub(super) struct Phi<'a> {
    pub result: Token<'a>,
    pub ty: Type,
    /// Each value, with the label of the block that it comes from.
    pub sources: Vec<(Token<'a>, Token<'a>)>,
}

pub(super) struct Instruction<'a> {
    pub result: Option<Token<'a>>,
    pub mnemonic: Token<'a>,
    /// A call's function is a placeholder, for `callee` is yet to be looked up.
    pub opcode: Opcode,
    pub callee: Option<Token<'a>>,
    pub flags: Flags,
    /// The type that follows the mnemonic, or `void`.
    pub written_type: Type,
    pub result_type: Type,
    pub operands: Vec<Token<'a>>,
    pub location: Location,
}

pub(super) enum Terminator<'a> {
    Jump(Edge<'a>),
    Branch(Token<'a>, [Edge<'a>; 2], Location),
    Return(Option<Token<'a>>),
    Unreachable,
}

impl<'a> Terminator<'a> {
    pub fn edges_mut(&mut self) -> &mut [Edge<'a>] {
        match self {
            Self::Jump(edge) => std::slice::from_mut(edge),
            Self::Branch(_, edges, _) => edges,
            Self::Return(_) | Self::Unreachable => &mut [],
        }
    }
}

pub(super) struct Edge<'a> {
    pub label: Token<'a>,
    pub arguments: Vec<Token<'a>>,
}

pub(super) fn module(text: &str) -> Result<Module<'_>> {
    let tokens = &mut Tokens::new(text);
    let mut module = Module::default();
    tokens.skip_newlines();
    if tokens.eat("loupec-ir") {
        let version = tokens.first;
        if number::<u32>(tokens, "a version")? != VERSION {
            return Err(version.error(format!("only version {VERSION} of the IR can be read")));
        }
        tokens.end_line()?;
    }
    if tokens.eat("source") {
        let name = tokens.take(Kind::String, "a file name in quotes")?.bytes()?;
        module.source_name = String::from_utf8_lossy(&name).into_owned();
        tokens.end_line()?;
    }
    while tokens.first.kind != Kind::End {
        match tokens.first.text {
            "global" => module.globals.push(global(tokens)?),
            "static" | "function" => module.functions.push(function(tokens)?),
            _ => return Err(tokens.first.instead_of("`global` or `function`")),
        }
        tokens.end_line()?;
    }
    Ok(module)
}

fn global<'a>(tokens: &mut Tokens<'a>) -> Result<Global<'a>> {
    tokens.expect("global")?;
    let is_constant = tokens.eat("const");
    let name = tokens.take(Kind::Global, "a name such as `@a`")?;
    tokens.expect(":")?;
    let element = element_type(tokens)?;
    let extents = std::iter::from_fn(|| bracketed(tokens).transpose()).collect::<Result<_>>()?;
    let initial = match tokens.eat("=") {
        false => Vec::new(),
        true if tokens.eat("{") => {
            list(tokens, "}", |tokens| Ok((bracketed(tokens)?, operand(tokens)?)))?
        }
        true => vec![(None, operand(tokens)?)],
    };
    Ok(Global { name, is_constant, element, extents, initial })
}

fn function<'a>(tokens: &mut Tokens<'a>) -> Result<Function<'a>> {
    let is_static = tokens.eat("static");
    tokens.expect("function")?;
    let name = tokens.take(Kind::Global, "a name such as `@f`")?;
    tokens.expect("(")?;
    let parameters = list(tokens, ")", parameter)?;
    let result = if tokens.eat("->") { ty(tokens)? } else { Type::VOID };
    let origin = tokens.eat("from").then(|| tokens.take(Kind::Global, "a name such as `@f`"));
    let origin = origin.transpose()?.map(Token::name);
    let location = location(tokens)?;
    tokens.expect("{")?;
    tokens.end_line()?;

    let mut slots = Vec::new();
    while !is_at_label(tokens) && tokens.eat("slot") {
        slots.push(slot(tokens)?);
    }
    let mut blocks = vec![block(tokens)?];
    if let Some((name, _)) = std::mem::replace(&mut blocks[0].parameters, parameters).first() {
        return Err(name.error("the first block's parameters go after the function's name"));
    }
    while !tokens.eat("}") {
        blocks.push(block(tokens)?);
    }
    Ok(Function { name, is_static, result, origin, location, slots, blocks })
}

fn slot<'a>(tokens: &mut Tokens<'a>) -> Result<Slot<'a>> {
    let name = tokens.take(Kind::Local, "a name such as `%x`")?;
    tokens.expect(":")?;
    let (element, count) = (element_type(tokens)?, bracketed(tokens)?.unwrap_or(1));
    let (is_uncleared, location) = (tokens.eat("uncleared"), location(tokens)?);
    tokens.end_line()?;
    Ok(Slot { name, element, count, is_uncleared, location })
}

fn parameter<'a>(tokens: &mut Tokens<'a>) -> Result<(Token<'a>, Type)> {
    let name = tokens.take(Kind::Local, "a parameter such as `%x: i32`")?;
    tokens.expect(":")?;
    Ok((name, ty(tokens)?))
}

/// No instruction has `:` or `(` as its second token, so any word can be a label.
fn is_at_label(tokens: &Tokens<'_>) -> bool {
    tokens.first.kind == Kind::Word && matches!(tokens.second.text, ":" | "(")
}

fn block<'a>(tokens: &mut Tokens<'a>) -> Result<Block<'a>> {
    if !is_at_label(tokens) {
        return Err(tokens.first.instead_of("a label such as `entry:`"));
    }
    let label = tokens.advance();
    let parameters = if tokens.eat("(") { list(tokens, ")", parameter)? } else { Vec::new() };
    tokens.expect(":")?;
    let mark =
        [("tuned", LoopMark::Tuned), ("fallback", LoopMark::Fallback), ("spare", LoopMark::Spare)]
            .into_iter()
            .find(|(word, _)| tokens.eat(word))
            .map_or(LoopMark::None, |(_, mark)| mark);
    let location = location(tokens)?;
    let (mut phis, mut instructions) = (Vec::new(), Vec::new());
    loop {
        tokens.end_line()?;
        if is_at_label(tokens) || tokens.first.text == "}" {
            let ends = "`jump`, `branch`, `return` or `unreachable`";
            return Err(label.error(format!("the block `{}` must end with {ends}", label.text)));
        }
        if let Some(terminator) = terminator(tokens)? {
            tokens.end_line()?;
            return Ok(Block { label, parameters, mark, location, phis, instructions, terminator });
        }
        let result = result(tokens)?;
        if tokens.first.text != "phi" {
            instructions.push(instruction(tokens, result)?);
        } else if instructions.is_empty() {
            phis.push(phi(tokens, result)?);
        } else {
            return Err(tokens.first.error("a `phi` must come before its block's instructions"));
        }
    }
}

/// The `%x =` that starts a line, if one does.
fn result<'a>(tokens: &mut Tokens<'a>) -> Result<Option<Token<'a>>> {
    if tokens.first.kind != Kind::Local {
        return Ok(None);
    }
    let name = tokens.take(Kind::Local, "a name such as `%x`")?;
    tokens.expect("=")?;
    Ok(Some(name))
}

fn phi<'a>(tokens: &mut Tokens<'a>, result: Option<Token<'a>>) -> Result<Phi<'a>> {
    let mnemonic = tokens.advance();
    let result = result.ok_or_else(|| mnemonic.error("a `phi` needs a name, as in `%x = phi`"))?;
    let (ty, mut sources) = (ty(tokens)?, Vec::new());
    while sources.is_empty() || tokens.eat(",") {
        if !tokens.eat("[") {
            return Err(tokens.first.instead_of("a value and a label, as in `[%x, entry]`"));
        }
        let value = operand(tokens)?;
        tokens.expect(",")?;
        sources.push((value, tokens.take(Kind::Word, "a block's label")?));
        tokens.expect("]")?;
    }
    // A parameter has no place in the source.
    location(tokens)?;
    Ok(Phi { result, ty, sources })
}

fn terminator<'a>(tokens: &mut Tokens<'a>) -> Result<Option<Terminator<'a>>> {
    Ok(Some(if tokens.eat("jump") {
        Terminator::Jump(edge(tokens)?)
    } else if tokens.eat("branch") {
        let condition = operand(tokens)?;
        let mut next_edge = || tokens.expect(",").and_then(|()| edge(tokens));
        Terminator::Branch(condition, [next_edge()?, next_edge()?], location(tokens)?)
    } else if tokens.eat("return") {
        Terminator::Return((!tokens.is_at_end_of_line()).then(|| operand(tokens)).transpose()?)
    } else if tokens.eat("unreachable") {
        Terminator::Unreachable
    } else {
        return Ok(None);
    }))
}

fn edge<'a>(tokens: &mut Tokens<'a>) -> Result<Edge<'a>> {
    let label = tokens.take(Kind::Word, "a block's label")?;
    let arguments = if tokens.eat("(") { list(tokens, ")", operand)? } else { Vec::new() };
    Ok(Edge { label, arguments })
}

fn instruction<'a>(tokens: &mut Tokens<'a>, result: Option<Token<'a>>) -> Result<Instruction<'a>> {
    let mnemonic = tokens.take(Kind::Word, "an instruction")?;
    let flags = flags(tokens);
    let (opcode, written_type) = opcode_and_type(tokens, mnemonic)?;
    let callee = opcode.callee().map(|_| tokens.take(Kind::Global, "a function")).transpose()?;
    let operands = operands(tokens, opcode)?;
    let result_type = result_type(tokens, opcode, written_type)?;
    if let Some(name) = result.filter(|_| result_type == Type::VOID) {
        return Err(name.error(format!("this `{}` has no result to name", mnemonic.text)));
    }
    let location = location(tokens)?;
    Ok(Instruction {
        result,
        mnemonic,
        opcode,
        callee,
        flags,
        written_type,
        result_type,
        operands,
        location,
    })
}

fn flags(tokens: &mut Tokens<'_>) -> Flags {
    let mut flags = Flags::default();
    while let Some((_, flag)) =
        flag_words(&mut flags).into_iter().find(|(word, _)| tokens.eat(word))
    {
        *flag = true;
    }
    flags
}

fn opcode_and_type(tokens: &mut Tokens<'_>, mnemonic: Token<'_>) -> Result<(Opcode, Type)> {
    let placeholder = FunctionId::from_u32(0);
    let opcode = match mnemonic.text {
        "element" => Opcode::Element(element_type(tokens)?),
        "zero" => Opcode::Zero(element_type(tokens)?),
        "allocate" => Opcode::Allocate(element_type(tokens)?),
        "malloc" => Opcode::Malloc(element_type(tokens)?),
        "call" => Opcode::Call(placeholder),
        "parallel" => Opcode::Parallel(placeholder),
        word => *(Opcode::PLAIN.iter().find(|opcode| opcode.mnemonic() == word))
            .ok_or_else(|| mnemonic.instead_of("an instruction"))?,
    };
    let has_type = match opcode {
        Opcode::Load | Opcode::Store | Opcode::CheckDivisor | Opcode::Volatile => true,
        Opcode::MaskedLoad | Opcode::MaskedStore | Opcode::CompressedStore | Opcode::Gather => true,
        Opcode::Call(_) => tokens.first.kind == Kind::Word,
        _ => opcode.is_lanewise() || opcode.shape() == Shape::Shuffle,
    };
    Ok((opcode, if has_type { ty(tokens)? } else { Type::VOID }))
}

fn operands<'a>(tokens: &mut Tokens<'a>, opcode: Opcode) -> Result<Vec<Token<'a>>> {
    if opcode.shape() == Shape::Call {
        tokens.expect("(")?;
        return list(tokens, ")", operand);
    }
    let mut operands = Vec::new();
    if !tokens.is_at_end_of_line() && tokens.first.text != "at" {
        operands.push(operand(tokens)?);
        while tokens.eat(",") {
            operands.push(operand(tokens)?);
        }
    }
    let base_position = match opcode {
        Opcode::Load | Opcode::Element(_) => 0,
        Opcode::Store => 1,
        _ => return Ok(operands),
    };
    if operands.len() != base_position + 1 {
        let form = ["an element, as in `%a[%i]`", "a value and an element, as in `%x, %a[%i]`"];
        let culprit = operands.last().unwrap_or(&tokens.first);
        return Err(culprit.error(format!(
            "`{}` takes {}",
            opcode.mnemonic(),
            form[base_position]
        )));
    }
    while tokens.eat("[") {
        operands.push(operand(tokens)?);
        if operands.len() > base_position + 2 {
            tokens.expect("of")?;
            operands.push(operand(tokens)?);
        }
        tokens.expect("]")?;
    }
    Ok(operands)
}

fn result_type(tokens: &mut Tokens<'_>, opcode: Opcode, written: Type) -> Result<Type> {
    use Opcode::*;
    Ok(match (opcode.shape(), opcode) {
        (Shape::Convert, _) => tokens.expect("to").and_then(|()| ty(tokens))?,
        (Shape::Compare, _) => written.with_scalar(Scalar::Bool),
        _ if let Some(taken) = opcode.type_taken_from(written) => taken,
        _ if let Some(fixed) = opcode.fixed_result() => fixed,
        (_, Store | MaskedStore | CompressedStore | CheckDivisor) => Type::VOID,
        _ => written,
    })
}

fn operand<'a>(tokens: &mut Tokens<'a>) -> Result<Token<'a>> {
    let token = tokens.advance();
    match (token.kind, token.text) {
        (Kind::Local | Kind::Global | Kind::Number | Kind::String, _)
        | (Kind::Word, "true" | "false" | "nan" | "inf" | "null") => Ok(token),
        _ => Err(token.instead_of("a value")),
    }
}

fn ty(tokens: &mut Tokens<'_>) -> Result<Type> {
    let token = tokens.advance();
    let named = |name| Scalar::ALL.into_iter().find(|scalar| scalar.name() == name).map(Type::of);
    let vector = || {
        let (name, lanes) = token.text.rsplit_once('x')?;
        Some(named(name)?.with_lanes(lanes.parse().ok().filter(|&lanes| lanes > 1)?))
    };
    named(token.text).or_else(vector).ok_or_else(|| token.instead_of("a type such as `i32`"))
}

fn element_type(tokens: &mut Tokens<'_>) -> Result<Scalar> {
    let token = tokens.first;
    let element = ty(tokens).ok().filter(|ty| !ty.is_vector() && ty.scalar.is_storable());
    element.map(|ty| ty.scalar).ok_or_else(|| token.instead_of("an element type such as `i32`"))
}

fn location(tokens: &mut Tokens<'_>) -> Result<Location> {
    if !tokens.eat("at") {
        return Ok(Location::UNKNOWN);
    }
    let line = number(tokens, "a line number")?;
    tokens.expect(":")?;
    Ok(Location { line, column: number(tokens, "a column number")? })
}

/// A number in square brackets, if one is next.
fn bracketed(tokens: &mut Tokens<'_>) -> Result<Option<u64>> {
    if !tokens.eat("[") {
        return Ok(None);
    }
    let count = number(tokens, "a number of elements")?;
    tokens.expect("]")?;
    Ok(Some(count))
}

fn number<T: FromStr>(tokens: &mut Tokens<'_>, description: &str) -> Result<T> {
    let token = tokens.advance();
    token.text.parse().map_err(|_| token.instead_of(description))
}

/// Items with commas between them, up to `close`. They may take several lines.
fn list<'a, T>(
    tokens: &mut Tokens<'a>,
    close: &str,
    mut item: impl FnMut(&mut Tokens<'a>) -> Result<T>,
) -> Result<Vec<T>> {
    let mut items = Vec::new();
    tokens.skip_newlines();
    while !tokens.eat(close) {
        items.push(item(tokens)?);
        tokens.skip_newlines();
        if tokens.first.text != close && !tokens.eat(",") {
            return Err(tokens.first.instead_of(&format!("`,` or `{close}`")));
        }
        tokens.skip_newlines();
    }
    Ok(items)
}
