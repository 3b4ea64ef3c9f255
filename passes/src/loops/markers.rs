//! Markers, which remember each read and write of the source while the passes prepare a nest.
//!
//! `deps --as-written` needs the passes to find counters, bounds and subscripts. But they also forward
//! scalars and drop loads, which are what it is about. So each access first gets a marker beside it:
//! an instruction of output, which no pass moves or drops, and whose operands are the subscripts.

use std::ops::Range;

use loupec_ir::{
    Access, Block, ControlFlowGraph, Definition, Function, FunctionId, GlobalId, Instruction,
    Location, Module, Opcode, Type, Value,
};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::{Loop, LoopForest, accessed_type};
use crate::edit::add_preheaders;

/// A statement or a condition of the source, as it was typed.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Quotation {
    /// The places of its instructions.
    pub range: Range<Location>,
    /// What to show for it.
    pub text: String,
    /// What it is.
    pub kind: QuotationKind,
}

impl Quotation {
    /// One with these fields.
    pub fn new(range: Range<Location>, text: String, kind: QuotationKind) -> Self {
        Self { range, text, kind }
    }
}

/// What a [`Quotation`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum QuotationKind {
    /// Anything but the following.
    Statement,
    /// A declaration that gives no value.
    Declaration,
    /// The condition of a loop.
    LoopCondition,
}

/// A scalar variable of the source.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum NamedScalar {
    Global(GlobalId),
    Local(FunctionId, Value),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Deed {
    Read,
    Write,
    /// The write that brings a variable into being.
    Declaration,
    /// The accesses that inlining puts after this are the statement's too.
    Call,
}

#[derive(Clone, Debug)]
pub(crate) struct Marker {
    /// The position of its statement among the quotations.
    pub(crate) statement: usize,
    /// The function that that is in, which inlining does not change.
    pub(crate) owner: FunctionId,
    pub(crate) deed: Deed,
    pub(crate) ty: Type,
    /// The variable with its name, unless the access goes through subscripts or a pointer.
    pub(crate) scalar: Option<(NamedScalar, String)>,
}

#[derive(Debug)]
pub(crate) struct Markers {
    pub(crate) quotations: Vec<Quotation>,
    /// For the name of each function, its id and the instructions that stand for markers.
    pub(crate) placed: FxHashMap<String, (FunctionId, FxHashMap<Value, Marker>)>,
}

impl NamedScalar {
    fn at(id: FunctionId, function: &Function, address: &[Value]) -> Option<Self> {
        let &[base] = address else { return None };
        match function[base].definition {
            Definition::Global(global) => Some(Self::Global(global)),
            Definition::Slot { .. } => Some(Self::Local(id, base)),
            _ => None,
        }
    }

    fn with_name(self, module: &Module) -> (Self, String) {
        match self {
            Self::Global(global) => (self, module.globals[global].name.clone()),
            Self::Local(id, slot) => {
                (self, module.functions[id][slot].name().stem.as_deref().unwrap_or_default().into())
            }
        }
    }
}

/// A load, a store or a call of the front end's IR, in a statement.
struct SourceAccess {
    instruction: Value,
    block: Block,
    marker: Marker,
}

impl SourceAccess {
    fn scalar(&self) -> Option<NamedScalar> {
        self.marker.scalar.as_ref().map(|&(scalar, _)| scalar)
    }
}

impl Deed {
    pub(crate) fn is_write(self) -> bool {
        matches!(self, Self::Write | Self::Declaration)
    }
}

/// Adds the markers to a module that has been through no pass, and returns them by their numbers.
/// `quotations` are in the source's order.
pub(crate) fn mark(module: &mut Module, quotations: &[Quotation]) -> Vec<Marker> {
    for function in module.functions.values_mut() {
        add_preheaders(function, &LoopForest::of(function));
    }
    let survey = |(id, function)| (LoopForest::of(function), accesses(module, id, quotations));
    let surveys: Vec<_> = module.functions.iter().map(survey).collect();
    let (mut changing, mut markers) = (FxHashSet::default(), Vec::new());
    for ((id, function), (forest, accesses)) in module.functions.iter().zip(&surveys) {
        changing.extend(changing_scalars(id, function, forest, accesses));
    }
    for (function, (forest, mut accesses)) in module.functions.values_mut().zip(surveys) {
        let is_test = |access: &SourceAccess| {
            quotations[access.marker.statement].kind == QuotationKind::LoopCondition
        };
        let counters = counters(&forest, &accesses, &is_test);
        accesses.retain(|access| {
            access.scalar().is_none_or(|scalar| {
                let root = forest.around(access.block).last();
                changing.contains(&scalar)
                    && root.is_none_or(|root| !counters.contains(&(root, scalar)))
            })
        });
        let (graph, mut ahead_of) = (ControlFlowGraph::new(function), FxHashMap::default());
        for access @ SourceAccess { instruction, block, marker } in &accesses {
            let mut operands = vec![function.integer(Type::I64, markers.len() as i64)];
            let address = function.access(*instruction).filter(|_| marker.scalar.is_none());
            operands.extend(address.iter().flat_map(|address| address.operands()));
            let print = Instruction::new(Opcode::Print, &operands);
            let print = function.add_instruction(print, Type::I32, function[*instruction].location);
            markers.push(marker.clone());
            // A loop's test must stay simple. A scalar that is no counter it may as well read once on
            // entry, and if it reads a cell that the nest writes, the nest has no model.
            let tested =
                forest.innermost(*block).filter(|_| is_test(access) && !marker.deed.is_write());
            match tested.and_then(|id| forest.preheader(id, function, &graph)) {
                Some(preheader) => {
                    function[preheader].instructions.extend(access.scalar().map(|_| print))
                }
                None => _ = ahead_of.insert(*instruction, print),
            }
        }
        for block in function.layout.clone() {
            let with_marker =
                |&value: &Value| ahead_of.get(&value).copied().into_iter().chain([value]);
            function[block].instructions =
                function[block].instructions.iter().flat_map(with_marker).collect();
        }
    }
    markers
}

fn accesses(module: &Module, owner: FunctionId, quotations: &[Quotation]) -> Vec<SourceAccess> {
    let function = &module.functions[owner];
    let mut first_stores = FxHashMap::default();
    for instruction in function.instructions() {
        if let Some((Opcode::Store, &[_, base])) = function.operation(instruction) {
            first_stores.entry(base).or_insert(instruction);
        }
    }
    let access = |block: Block, instruction: Value| {
        let at = function[instruction].location;
        let statement = quotations.partition_point(|quotation| quotation.range.end <= at);
        quotations.get(statement).filter(|found| found.range.contains(&at))?;
        let address = function.access(instruction).map_or(&[][..], Access::operands);
        let scalar =
            NamedScalar::at(owner, function, address).map(|scalar| scalar.with_name(module));
        // The front end gives a local its first value where it is declared.
        let declares = matches!(scalar, Some((NamedScalar::Local(_, slot), _)) if first_stores.get(&slot) == Some(&instruction));
        let deed = match function.opcode(instruction)? {
            Opcode::Load => Deed::Read,
            Opcode::Store if declares => Deed::Declaration,
            Opcode::Store => Deed::Write,
            Opcode::Call(_) => Deed::Call,
            _ => return None,
        };
        let ty = if deed == Deed::Call { Type::VOID } else { accessed_type(function, instruction) };
        Some(SourceAccess {
            instruction,
            block,
            marker: Marker { statement, owner, deed, ty, scalar },
        })
    };
    let in_block = |&block: &Block| {
        function[block].instructions.iter().filter_map(move |&value| access(block, value))
    };
    function.layout.iter().flat_map(in_block).collect()
}

/// The scalars that a function may write while some loop runs. A marker on any other would only
/// hinder the passes.
fn changing_scalars(
    id: FunctionId,
    function: &Function,
    forest: &LoopForest,
    accesses: &[SourceAccess],
) -> Vec<NamedScalar> {
    let mut changing = Vec::new();
    for access in accesses {
        let is_global = matches!(access.scalar(), Some(NamedScalar::Global(_)));
        let may_repeat =
            forest.innermost(access.block).is_some() || is_global && function.name != "main";
        changing.extend(access.scalar().filter(|_| may_repeat && access.marker.deed.is_write()));
        if access.marker.deed == Deed::Call {
            let passed = function.operands(access.instruction).iter();
            changing
                .extend(passed.filter_map(|&pointer| NamedScalar::at(id, function, &[pointer])));
        }
    }
    changing
}

/// The scalars that a loop both tests and writes, each with the outermost loop around that one.
fn counters(
    forest: &LoopForest,
    accesses: &[SourceAccess],
    is_test: &dyn Fn(&SourceAccess) -> bool,
) -> FxHashSet<(Loop, NamedScalar)> {
    let in_loop = |access: &SourceAccess| Some((forest.innermost(access.block)?, access.scalar()?));
    let writes = accesses.iter().filter(|access| access.marker.deed.is_write());
    let written: FxHashSet<_> = writes.filter_map(in_loop).collect();
    let tested = accesses.iter().filter(|access| is_test(access)).filter_map(in_loop);
    let with_root =
        |(id, scalar): (Loop, _)| Some((forest.around(forest[id].header).last()?, scalar));
    tested.filter(|key| written.contains(key)).filter_map(with_root).collect()
}

impl Markers {
    /// Turns each marker in the prepared `module` into an instruction whose result no one uses: a load
    /// of its cell, so that raising finds the subscripts, or for a scalar any harmless one.
    pub(crate) fn collect(
        module: &mut Module,
        markers: &[Marker],
        quotations: &[Quotation],
    ) -> Self {
        let mut placed = FxHashMap::default();
        for id in module.functions.keys() {
            let mut own = FxHashMap::default();
            for value in Vec::from_iter(module.functions[id].instructions()) {
                let function = &module.functions[id];
                let Some((Opcode::Print, &[number, ref address @ ..])) = function.operation(value)
                else {
                    continue;
                };
                let Some(position) = function.as_integer(number) else { continue };
                let mut marker = markers[position as usize].clone();
                // Inlining may have shown which variable a pointer stands for.
                let revealed =
                    NamedScalar::at(id, function, address).map(|scalar| scalar.with_name(module));
                marker.scalar = marker.scalar.or(revealed);
                let (instruction, ty) = match marker.scalar.is_some() || address.is_empty() {
                    true => (Instruction::new(Opcode::Not, &[number]), Type::I64),
                    false => (Instruction::new(Opcode::Load, address), marker.ty),
                };
                let data = &mut module.functions[id][value];
                (data.definition, data.ty) = (Definition::Instruction(instruction), ty);
                own.insert(value, marker);
            }
            placed.insert(module.functions[id].name.clone(), (id, own));
        }
        Self { quotations: quotations.to_vec(), placed }
    }
}
