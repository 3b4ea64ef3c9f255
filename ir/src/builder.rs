//! Appending instructions to a block.

use crate::{
    Block, Constant, Edge, Flags, Function, Instruction, Location, Opcode, Terminator, Type, Value,
};

/// Appends instructions to the end of a block, just as they are asked for.
///
/// To insert in the middle, take the block's instructions out with [`std::mem::take`] and
/// [`keep`](Builder::keep) the old ones between the new.
pub struct Builder<'a> {
    /// The function being built.
    pub function: &'a mut Function,
    /// The block that instructions go to.
    pub block: Block,
    /// The place in the source that they get.
    pub location: Location,
}

impl<'a> Builder<'a> {
    /// A builder at the end of `block`.
    pub fn new(function: &'a mut Function, block: Block) -> Self {
        Self { function, block, location: Location::UNKNOWN }
    }

    /// Appends an instruction that exists already.
    pub fn keep(&mut self, instruction: Value) {
        self.function[self.block].instructions.push(instruction);
    }

    /// Appends any instruction, with a result of type `ty`.
    pub fn flagged(&mut self, opcode: Opcode, flags: Flags, ty: Type, operands: &[Value]) -> Value {
        let instruction = Instruction { flags, ..Instruction::new(opcode, operands) };
        let value = self.function.add_instruction(instruction, ty, self.location);
        self.keep(value);
        value
    }

    /// Appends an instruction with no flags and a result of type `ty`.
    pub fn instruction(&mut self, opcode: Opcode, ty: Type, operands: &[Value]) -> Value {
        self.flagged(opcode, Flags::default(), ty, operands)
    }

    /// Appends an instruction that has no result.
    pub fn effect(&mut self, opcode: Opcode, operands: &[Value]) -> Value {
        self.instruction(opcode, Type::VOID, operands)
    }

    /// The integer constant `value`, wrapped to `ty`.
    pub fn integer(&mut self, ty: Type, value: i64) -> Value {
        self.function.integer(ty, value)
    }

    /// The floating-point constant `value`, rounded to `ty`.
    pub fn float(&mut self, ty: Type, value: f64) -> Value {
        self.function.constant(Constant::float(ty, value))
    }

    /// The constant `true` or `false`.
    pub fn boolean(&mut self, value: bool) -> Value {
        self.function.constant(Constant::boolean(value))
    }

    /// Appends an operation whose result has its operand's type.
    pub fn unary(&mut self, opcode: Opcode, operand: Value) -> Value {
        self.instruction(opcode, self.function.type_of(operand), &[operand])
    }

    /// Appends an operation whose result has its operands' type.
    pub fn binary(&mut self, opcode: Opcode, left: Value, right: Value) -> Value {
        self.instruction(opcode, self.function.type_of(left), &[left, right])
    }

    /// Appends an operation whose right operand is an integer constant.
    pub fn binary_with(&mut self, opcode: Opcode, left: Value, right: i64) -> Value {
        let right = self.integer(self.function.type_of(left), right);
        self.binary(opcode, left, right)
    }

    /// Appends a comparison.
    pub fn compare(&mut self, opcode: Opcode, left: Value, right: Value) -> Value {
        let ty = Type::BOOL.with_lanes(self.function.type_of(left).lanes);
        self.instruction(opcode, ty, &[left, right])
    }

    /// Appends `condition ? if_true : if_false`.
    pub fn select(&mut self, condition: Value, if_true: Value, if_false: Value) -> Value {
        let ty = self.function.type_of(if_true);
        self.instruction(Opcode::Select, ty, &[condition, if_true, if_false])
    }

    /// Appends a load from the [`Access`](crate::Access) with these operands.
    pub fn load(&mut self, ty: Type, access: &[Value]) -> Value {
        self.instruction(Opcode::Load, ty, access)
    }

    /// Appends a store to the [`Access`](crate::Access) with these operands.
    pub fn store(&mut self, value: Value, access: &[Value]) -> Value {
        self.effect(Opcode::Store, &[&[value], access].concat())
    }

    /// Ends the block.
    pub fn terminate(&mut self, terminator: Terminator) {
        self.function[self.block].terminator = terminator;
    }

    /// Ends the block with a jump.
    pub fn jump(&mut self, target: Block, arguments: &[Value]) {
        self.terminate(Terminator::Jump(Edge::new(target, arguments)));
    }

    /// Ends the block with a branch.
    pub fn branch(&mut self, condition: Value, if_true: Edge, if_false: Edge) {
        let (edges, location) = ([if_true, if_false], self.location);
        self.terminate(Terminator::Branch { condition, edges, location });
    }
}
