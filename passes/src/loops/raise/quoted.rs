//! The source's own statements, from their [markers](crate::loops::markers).
//!
//! Each has its reads and its write, but does not say what it computes: the model is only for finding
//! dependences. No scalar is forwarded, and none is private unless it is declared in a loop.

use cranelift_entity::PrimaryMap;
use loupec_ir::{Constant, Flags, Location, Opcode, Type, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::domains::Domain;
use super::statements::{Raised, bare_nest};
use super::{ONLY_COUNTS, Refusal, refuse};
use crate::loops::markers::{Deed, Marker, Markers, NamedScalar, QuotationKind};
use crate::loops::math::LoopId;
use crate::loops::model::guard::Guard;
use crate::loops::model::{
    ArrayCell, Kind, Nest, Place, ScalarVariable, Start, Statement, Subscript, VariableId,
};

/// Dependence analysis compares every access with every other.
const MOST_ACCESSES: usize = 300;

/// A marker, where it stands.
struct Marked<'a> {
    instruction: Value,
    marker: &'a Marker,
    /// The quotation that it is shown under.
    statement: usize,
    domain: &'a Domain,
}

struct Quoter<'a> {
    raised: Raised<'a>,
    nest: Nest,
    variables: FxHashMap<NamedScalar, VariableId>,
}

pub(super) fn quote(raised: Raised, guard: Guard, markers: &Markers) -> Result<Nest, Refusal> {
    let ((function, placed), mut all) =
        (&markers.placed[&raised.forms.region.function.name], Vec::new());
    gather(raised, placed, LoopId::OUTERMOST, &mut all);
    // What an inlined function does outside its own loops is the calling statement's doing.
    let mut caller: Option<(usize, &Domain)> = None;
    for marked in &mut all {
        match caller.filter(|(_, domain)| domain.loops == marked.domain.loops) {
            _ if marked.marker.owner == *function => {
                caller = Some((marked.statement, marked.domain))
            }
            Some((statement, _)) => marked.statement = statement,
            None => {}
        }
    }
    all.retain(|marked| marked.marker.deed != Deed::Call);
    let mut quoter =
        Quoter { raised, nest: bare_nest(raised, guard), variables: FxHashMap::default() };
    let gives_value = |marked: &Marked| {
        markers.quotations[marked.marker.statement].kind != QuotationKind::Declaration
    };
    let writes = all.iter().filter(|marked| marked.marker.deed.is_write() && gives_value(marked));
    let written: FxHashSet<_> =
        writes.filter_map(|marked| marked.marker.scalar.as_ref()).cloned().collect();
    all.retain(|marked| {
        marked.marker.scalar.as_ref().is_none_or(|scalar| written.contains(scalar))
    });
    all.iter().for_each(|marked| quoter.declare(marked));
    all.retain(gives_value);
    if all.len() > MOST_ACCESSES {
        return refuse(Location::UNKNOWN, "it has more accesses than the loop optimizer's budget");
    } else if all.is_empty() {
        return refuse(Location::UNKNOWN, ONLY_COUNTS);
    }

    // A statement with several writes, or with reads under a `?:`, has a piece for each.
    let mut pieces = Vec::new();
    for accesses in
        all.chunk_by(|a, b| a.statement == b.statement && a.domain.loops == b.domain.loops)
    {
        let quotation = &markers.quotations[accesses[0].statement];
        let runs =
            accesses.chunk_by(|a, b| !a.marker.deed.is_write() && a.domain.block == b.domain.block);
        let mut own: Vec<_> =
            runs.map(|run| quoter.statement(run, run[0].domain, quotation.range.start)).collect();
        let whole = match accesses
            .iter()
            .map(|marked| marked.domain)
            .min_by_key(|domain| domain.paths[0].len())
        {
            Some(widest) if own.len() > 1 => quoter.statement(&[], widest, quotation.range.start),
            _ => own.remove(0),
        };
        let piece_of = Some(quoter.nest.statements.push(whole));
        quoter.nest.quotations.push(quotation.text.clone());
        pieces.extend(own.into_iter().map(|piece| Statement { piece_of, ..piece }));
    }
    quoter.nest.statements.extend(pieces);
    Ok(quoter.nest)
}

/// Adds the markers in a loop, in the order that an iteration passes them.
fn gather<'a>(
    raised: Raised<'a>,
    markers: &'a FxHashMap<Value, Marker>,
    id: LoopId,
    all: &mut Vec<Marked<'a>>,
) {
    let (region, shape) = (raised.forms.region, &raised.forms.region.loops[id]);
    for &block in [shape.header].iter().chain(&shape.body) {
        if let Some(inner) = region.headed_by(block).filter(|&inner| inner != id) {
            gather(raised, markers, inner, all);
            continue;
        }
        let domain = &raised.domains.of_block[&block];
        let marked = |&instruction| {
            let marker = markers.get(&instruction)?;
            Some(Marked { instruction, marker, statement: marker.statement, domain })
        };
        all.extend(region.function[block].instructions.iter().filter_map(marked));
    }
}

impl Quoter<'_> {
    /// Adds the variable that `marked` is the first access to, if it is.
    fn declare(&mut self, Marked { marker, domain, .. }: &Marked) {
        let Some((scalar, name)) = &marker.scalar else { return };
        let private_to =
            if marker.deed == Deed::Declaration { domain.loops.clone() } else { Vec::new() };
        if marker.deed == Deed::Declaration || !self.variables.contains_key(scalar) {
            let variable = add_variable(&mut self.nest.variables, name, marker.ty, private_to);
            self.variables.entry(*scalar).or_insert(variable);
        }
    }

    /// The statement that makes `accesses`, of which only the last may be a write.
    fn statement(&mut self, accesses: &[Marked], domain: &Domain, location: Location) -> Statement {
        let (mut reads, mut target) = (Vec::new(), None);
        for marked in accesses {
            match (self.place(marked), marked.marker.deed.is_write()) {
                (place, true) => target = Some(place),
                (place, false) => reads.push(self.nest.expressions.add(
                    Kind::Read(place),
                    marked.marker.ty,
                    location,
                )),
            }
        }
        let Nest { expressions, variables, .. } = &mut self.nest;
        let nowhere =
            || Place::Variable(add_variable(variables, "", Type::VOID, domain.loops.clone()));
        let unknown = Kind::Constant(Constant::boolean(true));
        Statement {
            condition: (!domain.is_affine())
                .then(|| expressions.add(unknown, Type::BOOL, location)),
            ..domain.statement(
                target.unwrap_or_else(nowhere),
                expressions.add(
                    Kind::Operation(Opcode::Pack, Flags::default(), reads),
                    Type::I32,
                    location,
                ),
                location,
            )
        }
    }

    fn place(&mut self, &Marked { instruction, marker, .. }: &Marked) -> Place {
        if let Some((scalar, _)) = &marker.scalar {
            return Place::Variable(self.variables[scalar]);
        }
        let (located, Nest { expressions, pieces, .. }) =
            (&self.raised.accesses.cells[&instruction], &mut self.nest);
        let subscripts =
            located.subscripts.iter().zip(&located.pieces).map(|subscript| match subscript {
                (Ok(form), _) => Subscript::Affine(form.clone()),
                (Err(value), its_pieces) => {
                    let index =
                        expressions.add(Kind::Invariant(*value), Type::I64, Location::UNKNOWN);
                    pieces.add(index, its_pieces.as_ref());
                    Subscript::Computed(index)
                }
            });
        Place::Cell(ArrayCell { array: located.array, subscripts: subscripts.collect() })
    }
}

fn add_variable(
    variables: &mut PrimaryMap<VariableId, ScalarVariable>,
    name: &str,
    ty: Type,
    private_to: Vec<LoopId>,
) -> VariableId {
    variables.push(ScalarVariable { name: name.into(), ty, private_to, start: Start::Nothing })
}
