//! Functions, and the arenas of values and blocks that they own.

use std::ops::{Index, IndexMut};

use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::cfg::reverse_postorder;
use crate::name::NameSupply;
use crate::{Constant, Flags, GlobalId, Location, Name, Opcode, Scalar, Terminator, TextId, Type};

/// Anything that can be an operand, and any instruction. It belongs to one function.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Value(u32);
entity_impl!(Value, "value");

/// A basic block. It belongs to one function.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Block(u32);
entity_impl!(Block, "block");

/// The operands of an instruction.
pub type Operands = SmallVec<[Value; 4]>;

/// An operation and what it is applied to.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Instruction {
    /// What is done.
    pub opcode: Opcode,
    /// What is allowed or known.
    pub flags: Flags,
    /// What it is done to.
    pub operands: Operands,
}

impl Instruction {
    /// An instruction with no flags.
    pub fn new(opcode: Opcode, operands: &[Value]) -> Self {
        Self { opcode, flags: Flags::default(), operands: Operands::from_slice(operands) }
    }
}

/// Where a value comes from. The first four are in no block, and can be used in any.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Definition {
    /// A number. A function has one value for each, so equal constants are equal values.
    Constant(Constant),
    /// The address of a global.
    Global(GlobalId),
    /// A string literal.
    Text(TextId),
    /// The address of a local variable or array, which starts as zeros in each call.
    Slot {
        /// The type of its elements.
        element: Scalar,
        /// The number of its elements: 1 for a scalar.
        count: u64,
    },
    /// A parameter of a block. The entry block's are the function's.
    Parameter,
    /// An instruction in a block.
    Instruction(Instruction),
}

/// All that is known about a value.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ValueData {
    /// Its type.
    pub ty: Type,
    /// Where it comes from.
    pub definition: Definition,
    /// Its place in the source.
    pub location: Location,
    /// For a slot, that it does not start as zeros, so an element must be written before it is read.
    pub is_uncleared: bool,
    name: Name,
}

impl ValueData {
    fn new(ty: Type, definition: Definition, name: Name) -> Self {
        Self { ty, definition, location: Location::UNKNOWN, is_uncleared: false, name }
    }

    /// The name of a slot, a parameter or an instruction with a result.
    pub fn name(&self) -> &Name {
        &self.name
    }
}

/// What the loop optimizer has done with the loop that a block heads. It is advice to later
/// passes, and never changes what the program means.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum LoopMark {
    /// Nothing.
    #[default]
    None,
    /// It generated this loop, whose order is settled.
    Tuned,
    /// The loop runs rarely or briefly (when a guard fails, or for the iterations that do not fill
    /// a vector), so it is not worth growing.
    Fallback,
    /// The loop stands beside a generated one, and runs where that would not pay or may not run. That
    /// can be often, so it is worth the scalar passes.
    Spare,
}

/// A straight run of instructions.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct BlockData {
    /// The values that each edge into the block supplies.
    pub parameters: Vec<Value>,
    /// The instructions, in the order that they run.
    pub instructions: Vec<Value>,
    /// How control leaves.
    pub terminator: Terminator,
    /// For a loop's header, the place of its `for`, `while` or `do`.
    pub location: Location,
    /// For a loop's header, what became of the loop.
    pub mark: LoopMark,
    name: Name,
}

impl BlockData {
    /// The block's label.
    pub fn name(&self) -> &Name {
        &self.name
    }
}

/// A function. Index it with a [`Value`] or a [`Block`].
///
/// Nothing is ever taken out of the arenas: an instruction is deleted by dropping it from its
/// block, and a block by dropping the edges that lead to it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Function {
    /// Its name, unique among the module's functions and globals.
    pub name: String,
    /// The type of what it returns.
    pub result: Type,
    /// Whether it may be deleted once nothing calls it.
    pub is_static: bool,
    /// The source function that a pass made it from, if a pass made it.
    pub origin: Option<String>,
    /// Its place in the source.
    pub location: Location,
    /// Its local variables and arrays of fixed size.
    pub slots: Vec<Value>,
    /// Its blocks, the entry first. Between passes they are the reachable ones in reverse
    /// postorder (see [`Function::normalize`]), so that each definition comes before its uses.
    pub layout: Vec<Block>,
    values: PrimaryMap<Value, ValueData>,
    blocks: PrimaryMap<Block, BlockData>,
    interned: FxHashMap<Definition, Value>,
    value_names: NameSupply,
    block_names: NameSupply,
}

impl Function {
    /// A function with an empty entry block, whose parameters will be the function's.
    pub fn new(name: impl Into<String>, result: Type) -> Self {
        let mut function = Self {
            name: name.into(),
            result,
            is_static: false,
            origin: None,
            location: Location::UNKNOWN,
            slots: Vec::new(),
            layout: Vec::new(),
            values: PrimaryMap::new(),
            blocks: PrimaryMap::new(),
            interned: FxHashMap::default(),
            value_names: NameSupply::default(),
            block_names: NameSupply::default(),
        };
        function.add_block("entry");
        function
    }

    /// The block that runs first. No edge leads to it.
    #[inline]
    pub fn entry(&self) -> Block {
        self.layout[0]
    }

    /// The function's parameters.
    pub fn parameters(&self) -> &[Value] {
        &self[self.entry()].parameters
    }

    /// The name that the source has for this code.
    pub fn source_name(&self) -> &str {
        self.origin.as_deref().unwrap_or(&self.name)
    }

    /// Every instruction, in layout order.
    pub fn instructions(&self) -> impl Iterator<Item = Value> + '_ {
        self.layout.iter().flat_map(|&block| self[block].instructions.iter().copied())
    }

    /// A table with a default entry for each value. Unlike an empty one, it need not grow.
    pub fn value_table<Entry: Clone + Default>(&self) -> SecondaryMap<Value, Entry> {
        let mut table = SecondaryMap::new();
        table.resize(self.values.len());
        table
    }

    /// The same for each block.
    pub fn block_table<Entry: Clone + Default>(&self) -> SecondaryMap<Block, Entry> {
        let mut table = SecondaryMap::new();
        table.resize(self.blocks.len());
        table
    }

    /// The block of each instruction and parameter.
    pub fn defining_blocks(&self) -> SecondaryMap<Value, Option<Block>> {
        let mut blocks = self.value_table();
        for &block in &self.layout {
            for &value in self[block].parameters.iter().chain(&self[block].instructions) {
                blocks[value] = Some(block);
            }
        }
        blocks
    }

    /// Drops the unreachable blocks and puts the others in reverse postorder.
    pub fn normalize(&mut self) {
        self.layout = reverse_postorder(self);
    }
}

/// Looking at values.
impl Function {
    /// The type of `value`.
    #[inline]
    pub fn type_of(&self, value: Value) -> Type {
        self[value].ty
    }

    /// The instruction that `value` is, if it is one.
    #[inline]
    pub fn instruction(&self, value: Value) -> Option<&Instruction> {
        match &self[value].definition {
            Definition::Instruction(instruction) => Some(instruction),
            _ => None,
        }
    }

    /// The instruction that `value` is, to be changed.
    #[inline]
    pub fn instruction_mut(&mut self, value: Value) -> Option<&mut Instruction> {
        match &mut self[value].definition {
            Definition::Instruction(instruction) => Some(instruction),
            _ => None,
        }
    }

    /// An instruction's opcode and operands, for patterns like `Some((Opcode::Add, &[x, y]))`.
    #[inline]
    pub fn operation(&self, value: Value) -> Option<(Opcode, &[Value])> {
        self.instruction(value).map(|instruction| (instruction.opcode, &instruction.operands[..]))
    }

    /// The opcode of `value`, if it is an instruction.
    #[inline]
    pub fn opcode(&self, value: Value) -> Option<Opcode> {
        self.instruction(value).map(|instruction| instruction.opcode)
    }

    /// The operands of `value`: none unless it is an instruction.
    #[inline]
    pub fn operands(&self, value: Value) -> &[Value] {
        self.instruction(value).map_or(&[], |instruction| &instruction.operands)
    }

    /// The flags of `value`: none unless it is an instruction.
    #[inline]
    pub fn flags(&self, value: Value) -> Flags {
        self.instruction(value).map_or_else(Flags::default, |instruction| instruction.flags)
    }

    /// The constant that `value` is, if it is one.
    #[inline]
    pub fn as_constant(&self, value: Value) -> Option<Constant> {
        match self[value].definition {
            Definition::Constant(constant) => Some(constant),
            _ => None,
        }
    }

    /// The signed value of an integer constant.
    #[inline]
    pub fn as_integer(&self, value: Value) -> Option<i64> {
        self.as_constant(value).filter(|known| known.ty().scalar.is_integer()).map(Constant::signed)
    }

    /// Whether the instruction may run where the program would not have run it.
    pub fn is_speculatable(&self, value: Value) -> bool {
        match self.operation(value) {
            Some((opcode, &[_, divisor])) if opcode.is_division() => {
                self.as_integer(divisor).is_some_and(|divisor| divisor != 0 && divisor != -1)
            }
            Some((opcode, _)) => opcode.is_pure(),
            None => false,
        }
    }
}

/// Making values and blocks. [`Builder`](crate::Builder) is the convenient way to add instructions.
impl Function {
    /// The value of `constant`.
    pub fn constant(&mut self, constant: Constant) -> Value {
        self.intern(constant.ty(), Definition::Constant(constant))
    }

    /// The integer constant `value`, wrapped to `ty`.
    pub fn integer(&mut self, ty: Type, value: i64) -> Value {
        self.constant(Constant::integer(ty, value))
    }

    /// The address of `global`.
    pub fn global(&mut self, global: GlobalId) -> Value {
        self.intern(Type::POINTER, Definition::Global(global))
    }

    /// The value of a string literal.
    pub fn text(&mut self, text: TextId) -> Value {
        self.intern(Type::TEXT, Definition::Text(text))
    }

    /// The address of a new local variable or array.
    pub fn add_slot(&mut self, stem: &str, element: Scalar, count: u64) -> Value {
        let slot = self.add_value(Type::POINTER, Definition::Slot { element, count }, Some(stem));
        self.slots.push(slot);
        slot
    }

    /// A new last parameter of `block`. The caller adds an argument to each edge that leads there.
    pub fn add_parameter(&mut self, block: Block, ty: Type, stem: Option<&str>) -> Value {
        let parameter = self.add_value(ty, Definition::Parameter, stem);
        self[block].parameters.push(parameter);
        parameter
    }

    /// A new instruction, which is in no block until the caller puts it in one.
    pub fn add_instruction(&mut self, instruction: Instruction, ty: Type, at: Location) -> Value {
        let value = self.add_value(ty, Definition::Instruction(instruction), None);
        self[value].location = at;
        value
    }

    /// A new, empty block at the end of the layout.
    pub fn add_block(&mut self, stem: &str) -> Block {
        let block = self.blocks.push(BlockData {
            parameters: Vec::new(),
            instructions: Vec::new(),
            terminator: Terminator::Unreachable,
            location: Location::UNKNOWN,
            mark: LoopMark::None,
            name: self.block_names.fresh(Some(stem)),
        });
        self.layout.push(block);
        block
    }

    /// Names `value` after a variable of the source, with a version of its own.
    pub fn rename(&mut self, value: Value, stem: &str) {
        self.values[value].name = self.value_names.fresh(Some(stem));
    }

    /// Names the instruction or merge `value` after the same variable as `model`, unless it has one
    /// of its own. A rewrite calls this so that `%sum.2` does not become `%41`.
    pub fn inherit_name(&mut self, value: Value, model: Value) {
        let is_merge = || {
            self[value].definition == Definition::Parameter && !self.parameters().contains(&value)
        };
        let is_temporary =
            self[value].name.stem.is_none() && (self.instruction(value).is_some() || is_merge());
        if let Some(stem) = self[model].name.stem.clone().filter(|_| is_temporary) {
            self.rename(value, &stem);
        }
    }

    /// Gives `value` exactly this name, which the caller knows to be free.
    pub(crate) fn set_name(&mut self, value: Value, name: Name) {
        self.value_names.reserve(&name);
        self.values[value].name = name;
    }

    /// Gives `block` exactly this label, which the caller knows to be free.
    pub(crate) fn set_label(&mut self, block: Block, name: Name) {
        self.block_names.reserve(&name);
        self.blocks[block].name = name;
    }

    /// Whether `value` lies within this function's arena.
    pub(crate) fn has_value(&self, value: Value) -> bool {
        self.values.is_valid(value)
    }

    /// Whether `block` lies within this function's arena.
    pub(crate) fn has_block(&self, block: Block) -> bool {
        self.blocks.is_valid(block)
    }

    fn add_value(&mut self, ty: Type, definition: Definition, stem: Option<&str>) -> Value {
        let name = if ty == Type::VOID { Name::default() } else { self.value_names.fresh(stem) };
        self.values.push(ValueData::new(ty, definition, name))
    }

    fn intern(&mut self, ty: Type, definition: Definition) -> Value {
        *self.interned.entry(definition).or_insert_with_key(|definition| {
            self.values.push(ValueData::new(ty, definition.clone(), Name::default()))
        })
    }
}

impl Index<Value> for Function {
    type Output = ValueData;

    #[inline]
    fn index(&self, value: Value) -> &ValueData {
        &self.values[value]
    }
}

impl IndexMut<Value> for Function {
    #[inline]
    fn index_mut(&mut self, value: Value) -> &mut ValueData {
        &mut self.values[value]
    }
}

impl Index<Block> for Function {
    type Output = BlockData;

    #[inline]
    fn index(&self, block: Block) -> &BlockData {
        &self.blocks[block]
    }
}

impl IndexMut<Block> for Function {
    #[inline]
    fn index_mut(&mut self, block: Block) -> &mut BlockData {
        &mut self.blocks[block]
    }
}
