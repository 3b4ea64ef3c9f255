//! Flattening a module into steps that each work on one lane.
//!
//! A vector takes one register for each lane and a pointer two, subscripts become arithmetic, and
//! an edge becomes moves. Values that are used only in their own block share registers with those
//! of other blocks, which keeps frames small enough for deep recursion.

mod lanes;

use cranelift_entity::{EntitySet, PrimaryMap, SecondaryMap};
use loupec_ir::{
    Block, Definition, Edge, Function, FunctionId, Module, Opcode, Scalar, Shape, Terminator, Type,
    Value,
};
use rustc_hash::FxHashMap;

use super::memory::{Contents, Local, Pointer, Source};
use super::steps::{FlatBlock, FlatFunction, List, Place, Program, Register, Step};
use crate::runtime::{GlobalLayout, SlotLayout};

impl<'a> Program<'a> {
    pub fn new(module: &'a Module) -> Self {
        // The first constants are the pointers: `null`, and then one to each global.
        let globals = module.globals.keys().map(Pointer::to_global);
        let pointers = globals.flat_map(|pointer| [pointer.position, pointer.key]);
        let mut constant_registers = FxHashMap::default();
        let mut program = Self {
            module,
            globals: GlobalLayout::of(module),
            functions: PrimaryMap::new(),
            blocks: Vec::new(),
            steps: Vec::new(),
            origins: Vec::new(),
            constants: [0, 0].into_iter().chain(pointers).collect(),
            lists: Vec::new(),
        };
        for (id, function) in &module.functions {
            let flattener = Flattener {
                program: &mut program,
                constant_registers: &mut constant_registers,
                function,
                origin: (id, None),
                registers: SecondaryMap::new(),
                block_numbers: SecondaryMap::new(),
                next_register: 0,
            };
            let flat = flattener.flatten();
            program.functions.push(flat);
        }
        program
    }
}

struct Flattener<'p, 'a> {
    program: &'p mut Program<'a>,
    constant_registers: &'p mut FxHashMap<u64, Register>,
    function: &'a Function,
    origin: (FunctionId, Option<Value>),
    /// The register of each value's first lane.
    registers: SecondaryMap<Value, Option<Register>>,
    block_numbers: SecondaryMap<Block, u32>,
    next_register: Register,
}

impl Flattener<'_, '_> {
    fn flatten(mut self) -> FlatFunction {
        let function = self.function;
        let entry = self.program.blocks.len() as u32;
        for (number, &block) in (entry..).zip(&function.layout) {
            self.block_numbers[block] = number;
        }
        let parameters = function.layout[1..].iter().flat_map(|&block| &function[block].parameters);
        let lasting = function.parameters().iter().chain(&function.slots).chain(parameters);
        for value in lasting.copied().chain(used_in_other_blocks(function)) {
            self.assign(value);
        }
        let first_temporary = self.next_register;
        let mut registers = first_temporary;
        for &block in &function.layout {
            self.next_register = first_temporary;
            self.block(block);
            registers = registers.max(self.next_register);
        }
        let layout = SlotLayout::of(function, &function.slots);
        FlatFunction { entry, registers: registers as usize, layout, slots: self.slots() }
    }

    fn slots(&self) -> Vec<Local> {
        let function = self.function;
        let mut cleared = EntitySet::new();
        cleared.extend(function.slots_to_clear());
        let local = |&slot: &Value| {
            let Definition::Slot { element, count } = function[slot].definition else {
                unreachable!("a function lists only slots as its slots")
            };
            let contents = match cleared.contains(slot) {
                true => Contents::Zeros,
                false if function[slot].is_uncleared => Contents::Nothing,
                false => Contents::Unseen,
            };
            Local { source: Source::Local(self.origin.0, slot), element, count, contents }
        };
        function.slots.iter().map(local).collect()
    }

    fn block(&mut self, block: Block) {
        let data = &self.function[block];
        self.program.blocks.push(FlatBlock {
            function: self.origin.0,
            block,
            first_step: self.program.steps.len() as u32,
            operations: data.instructions.len() as u32 + 1,
        });
        if block == self.function.entry() {
            for parameter in array_parameters(self.function) {
                self.origin.1 = Some(parameter);
                let pointer = self.lane(parameter, 0);
                self.push(Step::Span { pointer });
            }
        }
        for &value in &data.instructions {
            self.origin.1 = Some(value);
            self.instruction(value);
        }
        self.origin.1 = None;
        match &data.terminator {
            Terminator::Jump(edge) => self.edge(edge),
            Terminator::Branch { condition, edges: [if_true, if_false], .. } => {
                let condition = self.lane(*condition, 0);
                self.when(condition, |this| this.edge(if_true));
                self.edge(if_false);
            }
            Terminator::Return(result) => {
                let results = self.list(None, result.as_slice());
                self.push(Step::Return { results });
            }
            _ => self.push(Step::Unreachable),
        }
    }

    fn edge(&mut self, edge: &Edge) {
        let targets = self.lanes(&self.function[edge.target].parameters);
        let mut sources = self.lanes(&edge.arguments);
        // The moves happen at once, so a parameter that an earlier move overwrites is saved first.
        for (source, &target) in sources.iter_mut().zip(&targets) {
            if (targets[0]..target).contains(source) {
                let saved = self.temporary();
                self.push(Step::Move { to: saved, x: *source });
                *source = saved;
            }
        }
        for (x, to) in sources.into_iter().zip(targets).filter(|(x, to)| x != to) {
            self.push(Step::Move { to, x });
        }
        self.push(Step::Jump { block: self.block_numbers[edge.target] });
    }

    fn instruction(&mut self, value: Value) {
        let (opcode, operands) = self.function.operation(value).expect("it is in a block");
        let (ty, to) = (self.function.type_of(value), self.assign(value));
        let step = match (opcode.shape(), opcode) {
            (_, Opcode::Address) => Step::Address { to, pointer: self.lane(operands[0], 0) },
            (
                _,
                Opcode::Any
                | Opcode::Count
                | Opcode::Sum
                | Opcode::DotProducts
                | Opcode::AbsoluteDifferences,
            ) => {
                return self.add_up(value, to);
            }
            (_, Opcode::CompressedStore) => return self.store_compressed(value),
            _ if opcode.is_lanewise() || opcode.shape() == Shape::Shuffle => {
                return (0..width(ty)).for_each(|lane| self.one_lane(value, to, lane));
            }
            (_, Opcode::Load) if ty == Type::POINTER => {
                Step::LoadPointer { to, place: self.place(value, ty.scalar) }
            }
            (_, Opcode::Store) if self.function.type_of(operands[0]) == Type::POINTER => {
                let place = self.place(value, Scalar::Pointer);
                Step::StorePointer { x: self.lane(operands[0], 0), place }
            }
            (_, Opcode::Load) if operands.len() == 1 && !ty.is_vector() => {
                Step::LoadVariable { to, place: self.place(value, ty.scalar) }
            }
            (_, Opcode::Load) => {
                let place = self.place(value, ty.scalar);
                for (to, lane) in (to..).zip(0..ty.lanes) {
                    self.push(Step::Load { to, place: Place { lane, ..place } });
                }
                return;
            }
            (_, Opcode::Store) => {
                let place = self.place(value, self.function.type_of(operands[0]).scalar);
                for (x, lane) in self.lanes(&operands[..1]).into_iter().zip(0..) {
                    self.push(Step::Store { x, place: Place { lane, ..place } });
                }
                return;
            }
            (_, Opcode::MaskedLoad | Opcode::MaskedStore | Opcode::Gather) => {
                let written = self.function.written_type(value);
                return (0..written.lanes).for_each(|lane| self.access_lane(value, to, lane));
            }
            (_, Opcode::Element(scalar)) => Step::Element { to, place: self.place(value, scalar) },
            (_, Opcode::Zero(scalar)) => {
                let [pointer, count] = self.first(operands, 0);
                Step::Zero { pointer, count, scalar }
            }
            (_, Opcode::Allocate(scalar)) => {
                Step::Allocate { to, count: self.lane(operands[0], 0), scalar }
            }
            (_, Opcode::Release) => Step::Release { pointer: self.lane(operands[0], 0) },
            (_, Opcode::Reserve) => Step::Reserve { to, bytes: self.lane(operands[0], 0) },
            (_, Opcode::Malloc(scalar)) => {
                let [count, lock] = self.first(operands, 0);
                Step::Malloc { to, count, lock, scalar }
            }
            (_, Opcode::Free) => {
                let [lock, first] = self.first(operands, 0);
                Step::Free { lock, first }
            }
            (_, Opcode::Volatile) => Step::Move { to, x: self.lane(operands[0], 0) },
            (_, Opcode::CheckBounds) => {
                let [index, low, high] = self.first(operands, 0);
                Step::CheckBounds { index, low, high }
            }
            (_, Opcode::CheckAddress) => {
                let [index, low, high] = self.first(operands, 0);
                Step::CheckAddress { index, low, high }
            }
            (Shape::Check, _) => Step::Check { opcode, operands: self.list(None, operands) },
            (_, Opcode::Call(callee)) => {
                Step::Call { callee, to, arguments: self.list(None, operands) }
            }
            (_, Opcode::Parallel(callee)) => return self.parallel(callee, operands),
            _ => Step::InputOutput { opcode, to, operands: self.list(None, operands) },
        };
        self.push(step);
    }

    fn place(&mut self, value: Value, scalar: Scalar) -> Place {
        let access = self.function.access(value).expect("it names an element");
        let mut index = match access.first() {
            Some(first) => self.lane(first, 0),
            None => self.constant(0),
        };
        let to = if access.rank() > 1 { self.temporary() } else { index };
        for subscript in access.inner() {
            let [extent, inner] = self.first(&[subscript.extent, subscript.index], 0);
            if matches!(self.function.opcode(value), Some(Opcode::Element(_))) {
                // An `element` may lie anywhere, as long as nothing is accessed there.
                self.arithmetic(Opcode::Multiply, to, index, extent);
                self.arithmetic(Opcode::Add, to, to, inner);
            } else {
                self.push(Step::Subscript { to, row: index, index: inner, extent });
            }
            index = to;
        }
        let (base, bytes) = (self.lane(access.base(), 0), scalar.bytes() as u8);
        Place { base, index, lane: 0, scalar, bytes }
    }

    /// A loop that calls each task.
    fn parallel(&mut self, callee: FunctionId, operands: &[Value]) {
        let (task, is_more) = (self.temporary(), self.temporary());
        let (zero, one, count) = (self.constant(0), self.constant(1), self.lane(operands[0], 0));
        self.push(Step::Move { to: task, x: zero });
        self.push(Step::Fork);
        let head = self.program.steps.len() as u32;
        let (opcode, scalar) = (Opcode::SignedLess, Scalar::I64);
        self.push(Step::Compare { opcode, scalar, to: is_more, x: task, y: count });
        self.when(is_more, |this| {
            let arguments = this.list(Some(task), &operands[1..]);
            this.push(Step::Call { callee, to: is_more, arguments });
            this.push(Step::EndTask);
            this.arithmetic(Opcode::Add, task, task, one);
            this.push(Step::Goto { target: head });
        });
        self.push(Step::Join);
    }

    /// Skips the steps that `body` adds unless `condition` holds.
    fn when(&mut self, condition: Register, body: impl FnOnce(&mut Self)) {
        let test = self.program.steps.len();
        self.push(Step::Unreachable);
        body(self);
        let target = self.program.steps.len() as u32;
        self.program.steps[test] = Step::Unless { condition, target };
    }

    fn arithmetic(&mut self, opcode: Opcode, to: Register, x: Register, y: Register) {
        self.push(Step::Binary { opcode, scalar: Scalar::I64, to, x, y });
    }

    fn push(&mut self, step: Step) {
        self.program.steps.push(step);
        self.program.origins.push(self.origin);
    }

    fn temporary(&mut self) -> Register {
        self.next_register += 1;
        self.next_register - 1
    }

    fn assign(&mut self, value: Value) -> Register {
        *self.registers[value].get_or_insert_with(|| {
            let first = self.next_register;
            self.next_register += Register::from(width(self.function.type_of(value)));
            first
        })
    }

    fn constant(&mut self, bits: u64) -> Register {
        *self.constant_registers.entry(bits).or_insert_with(|| {
            self.program.constants.push(bits);
            !(self.program.constants.len() as Register - 1)
        })
    }

    fn lane(&mut self, value: Value, lane: u8) -> Register {
        match self.function[value].definition {
            Definition::Constant(null) if null.ty() == Type::POINTER => !Register::from(lane),
            Definition::Constant(constant) => self.constant(constant.bits()),
            Definition::Global(global) => {
                !(2 * (global.as_u32() as Register + 1) + Register::from(lane))
            }
            Definition::Text(text) => self.constant(text.as_u32().into()),
            _ => self.assign(value) + Register::from(lane),
        }
    }

    /// One lane of each of the first `N` operands.
    fn first<const N: usize>(&mut self, operands: &[Value], lane: u8) -> [Register; N] {
        std::array::from_fn(|position| self.lane(operands[position], lane))
    }

    fn lanes(&mut self, values: &[Value]) -> Vec<Register> {
        let function = self.function;
        let lanes = |&value| (0..width(function.type_of(value))).map(move |lane| (value, lane));
        values.iter().flat_map(lanes).map(|(value, lane)| self.lane(value, lane)).collect()
    }

    fn list(&mut self, first: Option<Register>, rest: &[Value]) -> List {
        let (start, rest) = (self.program.lists.len() as u32, self.lanes(rest));
        self.program.lists.extend(first.into_iter().chain(rest));
        List { start, end: self.program.lists.len() as u32 }
    }
}

/// The number of registers that a value takes.
fn width(ty: Type) -> u8 {
    if ty == Type::POINTER { 2 } else { ty.lanes }
}

/// Each parameter `%a` that `%a.low` and `%a.high` follow. In a function that a pass has made,
/// names promise nothing.
fn array_parameters(function: &Function) -> impl Iterator<Item = Value> {
    let stem = |parameter: Value| function[parameter].name().stem.as_deref();
    let is_end = move |array: Value, end: Value, suffix: &str| {
        let rest = stem(end).zip(stem(array)).and_then(|(end, array)| end.strip_prefix(array));
        rest == Some(suffix) && function.type_of(end) == Type::I64
    };
    let parameters = if function.origin.is_none() { function.parameters() } else { &[] };
    parameters.array_windows().filter_map(move |&[array, low, high]| {
        let is_pointer = function.type_of(array) == Type::POINTER;
        (is_pointer && is_end(array, low, ".low") && is_end(array, high, ".high")).then_some(array)
    })
}

/// The instructions whose results are used outside their own blocks.
fn used_in_other_blocks(function: &Function) -> Vec<Value> {
    let (homes, mut found) = (function.defining_blocks(), EntitySet::new());
    for &block in &function.layout {
        let operands =
            function[block].instructions.iter().flat_map(|&user| function.operands(user));
        for value in operands.copied().chain(function[block].terminator.uses()) {
            if homes[value] != Some(block) {
                found.insert(value);
            }
        }
    }
    function.instructions().filter(|&value| found.contains(value)).collect()
}
