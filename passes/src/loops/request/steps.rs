//! What each step of a request does to a schedule. Only the composite is tested for legality.

use std::collections::BTreeSet;

use super::RequestError::{self, Refused, Usage};
use super::syntax::{Step, Transformation};
use crate::loops::math::{Affine, LoopId, Matrix, Search, unimodular};
use crate::loops::model::Speller;
use crate::loops::plan::Plan;
use crate::loops::schedule::partition::{Indivisible, Partition};
use crate::loops::schedule::{LoopKind, LoopNode, Node, Path, Schedule, components};

/// A row that grows past this could overflow the new bounds.
const LARGEST_COEFFICIENT: i64 = 1 << 16;
const GREATEST_DEPTH: usize = 16;

/// The schedule that `steps` make of the plan's.
pub(super) fn composed(
    plan: &Plan,
    speller: &Speller,
    steps: &[Transformation],
) -> Result<Schedule, RequestError> {
    let mut composer = Composer { plan, speller, schedule: plan.schedule.clone() };
    let is_small = |row: &Affine| {
        row.is_modest() && row.terms().iter().all(|(_, factor)| factor.abs() <= LARGEST_COEFFICIENT)
    };
    let fits = |(path, level): &(Path, &LoopNode)| {
        path.len() <= GREATEST_DEPTH && level.rows.values().all(is_small)
    };
    for Transformation(step) in steps {
        composer.apply(step)?;
        if !composer.schedule.loops().iter().all(fits) {
            return Err(too_large());
        }
    }
    Ok(composer.schedule)
}

fn too_large() -> RequestError {
    Usage("the transformation's numbers grow too large".into())
}

struct Composer<'a> {
    plan: &'a Plan,
    speller: &'a Speller<'a>,
    schedule: Schedule,
}

impl Composer<'_> {
    fn apply(&mut self, step: &Step) -> Result<(), RequestError> {
        match step {
            Step::Interchange(first, second) => self.interchange(first, second),
            Step::Reverse(name) => self.reverse(name),
            Step::Skew(name, by, factor) => self.skew(name, by, *factor),
            Step::Matrix(matrix) => self.multiply(matrix),
            Step::Tile(sizes) => self.tile(sizes),
            Step::Shift(label, name, by) => self.shift(label, name, *by),
            Step::Fuse(first, second) => self.fuse(first, second),
            Step::Distribute(name) => self.distribute(name),
            Step::Partition(block) => self.partition(*block),
        }
    }

    /// Exchanges two loops, first distributing the outer one if they are not perfectly nested.
    fn interchange(&mut self, first: &str, second: &str) -> Result<(), RequestError> {
        for index in (0..self.nested(first, second)?.len()).rev() {
            let [outer, inner] = self.nested(first, second)?.swap_remove(index);
            let band = self.schedule.isolate(&outer, &inner);
            self.schedule.interchange(&band, inner.len() - outer.len());
        }
        Ok(())
    }

    fn reverse(&mut self, name: &str) -> Result<(), RequestError> {
        for path in self.named(name)? {
            self.schedule.transform(&[path], &unimodular::reversal(1, 0));
        }
        Ok(())
    }

    fn skew(&mut self, name: &str, by: &str, factor: i64) -> Result<(), RequestError> {
        let named = self.named(name)?;
        for pair in self.nested(name, by)? {
            let (skewed, added) = if named.contains(&pair[1]) { (1, 0) } else { (0, 1) };
            let is_outside = |&id: &_| !self.schedule.at(&pair[added]).contains(id);
            if let Some(statement) = self.schedule.at(&pair[skewed]).statements().find(is_outside) {
                let label = self.plan.nest.label(statement);
                return Err(Usage(format!("{label} is in `{name}` but not in `{by}`")));
            }
            self.schedule.transform(&pair, &unimodular::skewing(2, skewed, added, factor));
        }
        Ok(())
    }

    fn multiply(&mut self, matrix: &Matrix) -> Result<(), RequestError> {
        let band = self.band(matrix.rows.len(), "the matrix")?;
        let determinant = unimodular::determinant(matrix).map_err(|_| too_large())?;
        let harm = match determinant {
            1 | -1 => {
                self.schedule.transform(&band, matrix);
                return Ok(());
            }
            0 => "give several iterations the same place",
            _ => "leave holes between the iterations",
        };
        let flaw = format!("has determinant {determinant}, not 1 or -1");
        Err(Refused(format!("the matrix {matrix} {flaw}, so it would {harm}")))
    }

    fn tile(&mut self, sizes: &[i64]) -> Result<(), RequestError> {
        let band = self
            .band(sizes.len(), "`tile`")
            .or_else(|error| self.deepest_band(sizes.len()).ok_or(error))?;
        let point_loops: Vec<_> = band.iter().map(|path| self.schedule.at(path).clone()).collect();
        for (level, &size) in point_loops.into_iter().zip(sizes).rev() {
            self.schedule.wrap(&band[0], level.origin, level.rows, LoopKind::Tiles(size));
            self.schedule.at_mut(&band[0]).alias = level.alias;
        }
        Ok(())
    }

    fn shift(&mut self, label: &str, name: &str, by: i64) -> Result<(), RequestError> {
        let nest = &self.plan.nest;
        let statement =
            nest.statements.keys().find(|&id| nest.label(id).eq_ignore_ascii_case(label));
        let unknown = format!("the nest has no statement `{label}`; `loupec deps` lists them");
        let statement = statement.ok_or(Usage(unknown))?;
        let path =
            self.named(name)?.into_iter().find(|path| self.schedule.at(path).contains(statement));
        let path = path.ok_or(Usage(format!("{label} is not in the loop `{name}`")))?;
        self.schedule.shift(&path, &[statement], by);
        Ok(())
    }

    fn fuse(&mut self, first: &str, second: &str) -> Result<(), RequestError> {
        for [earlier, mut later] in self.pairs(first, second)? {
            let (depth, (sequence, start)) =
                (earlier.len() - 1, self.schedule.sequence_of(&earlier));
            let are_siblings = later.len() == earlier.len() && later[..depth] == earlier[..depth];
            // Only plain statements, such as the start of a sum, may lie between the two.
            if are_siblings
                && let Some(between) = sequence.get(start + 1..later[depth])
                && between.iter().all(|node| node.as_loop().is_none())
            {
                sequence[start..later[depth]].rotate_left(1);
                later[depth] -= 1;
                self.schedule.fuse(&later);
                return Ok(());
            }
        }
        let advice = "fuse the loops around them first";
        Err(Usage(format!("`{first}` and `{second}` do not follow each other; {advice}")))
    }

    fn distribute(&mut self, name: &str) -> Result<(), RequestError> {
        let paths = self.named(name)?;
        if paths.len() == 1 && self.schedule.at(&paths[0]).rows.len() == 1 {
            let problem = "has only one statement, so there is nothing to distribute";
            return Err(Usage(format!("`{name}` {problem}")));
        }
        for path in paths.iter().rev() {
            let mut edges = self.schedule.unsatisfied(path, &self.plan.dependences);
            edges.retain(|rest| {
                !rest.dependence.is_reorderable() && rest.pairs().search() != Search::Empty
            });
            let statements = self.schedule.node(path).statements();
            let mut parts = components(&statements, &edges, &[]);
            // Split a cycle all the same: the test of legality will name the dependence that it breaks.
            if parts.len() == 1 {
                parts = statements.chunks(1).map(Vec::from).collect();
            }
            self.schedule.distribute(path, &parts);
        }
        Ok(())
    }

    /// Puts a loop over the chains around everything, for each dimension of the partition. A loop over
    /// blocks of chains leaves those of one block interleaved, in the order that they had.
    fn partition(&mut self, block: Option<i64>) -> Result<(), RequestError> {
        let Plan { nest, dependences, .. } = self.plan;
        if self.schedule.loops().iter().any(|(_, level)| level.alias.is_some()) {
            return Err(Usage("the nest is partitioned already".into()));
        }
        let partition = Partition::of(nest, dependences).map_err(|why| match why {
            Indivisible::Tied(id) => format!(
                "the nest has no affine partition: once both ends of {} have the same P, only a \
                 constant P is left",
                dependences[id].text(self.speller)
            ),
            Indivisible::Because(reason) => format!("the nest cannot be partitioned: {reason}"),
        });
        let partition = partition.map_err(Refused)?;
        let kind = block.map_or(LoopKind::Sequential, LoopKind::Tiles);
        let dimensions: Vec<_> = partition.names(nest).into_iter().zip(partition.rows()).collect();
        for (name, rows) in dimensions.into_iter().rev() {
            let (alias, body) = (Some(name), std::mem::take(&mut self.schedule.nodes));
            let chains = LoopNode { alias, body, ..LoopNode::new(LoopId::OUTERMOST, rows, kind) };
            self.schedule.nodes.push(Node::Loop(chains));
        }
        Ok(())
    }

    fn name(&self, level: &LoopNode) -> String {
        level.alias.clone().unwrap_or_else(|| self.plan.nest.loop_name(level.origin))
    }

    /// The loops with this name: several, if it has been distributed.
    fn named(&self, name: &str) -> Result<Vec<Path>, RequestError> {
        let all = self.schedule.paths(|_, level| level.kind.is_point_loop());
        let mut paths = all.clone();
        paths.retain(|path| match self.schedule.at(path) {
            LoopNode { alias: Some(alias), .. } => alias == name,
            level => self.plan.nest.is_named(level.origin, name),
        });
        let names = |paths: &[Path]| {
            let levels = paths.iter().map(|path| self.schedule.at(path));
            let names: BTreeSet<_> = levels.map(|level| (level.origin, self.name(level))).collect();
            Vec::from_iter(names.iter().map(|(_, name)| format!("`{name}`")))
        };
        let (found, all) = (names(&paths), names(&all).join(", "));
        match found.len() {
            0 => Err(Usage(format!("the nest has no loop `{name}`; its loops are {all}"))),
            1 => Ok(paths),
            _ => Err(Usage(format!("`{name}` could be any of {}", found.join(", ")))),
        }
    }

    /// Each loop with one of the names and each with the other, both ways round.
    fn pairs(&self, first: &str, second: &str) -> Result<Vec<[Path; 2]>, RequestError> {
        let (firsts, seconds, mut pairs) = (self.named(first)?, self.named(second)?, Vec::new());
        for (a, b) in firsts.iter().flat_map(|a| seconds.iter().map(move |b| (a, b))) {
            pairs.extend([[a.clone(), b.clone()], [b.clone(), a.clone()]]);
        }
        Ok(pairs)
    }

    /// Those pairs of which the second loop lies inside the first.
    fn nested(&self, first: &str, second: &str) -> Result<Vec<[Path; 2]>, RequestError> {
        let mut pairs = self.pairs(first, second)?;
        pairs.retain(|[outer, inner]| inner.len() > outer.len() && inner.starts_with(outer));
        let apart = format!("neither of `{first}` and `{second}` lies inside the other");
        if pairs.is_empty() { Err(Usage(apart)) } else { Ok(pairs) }
    }

    /// The outermost `depth` of the loops that all statements share, tiles aside.
    fn band(&self, depth: usize, what: &str) -> Result<Vec<Path>, RequestError> {
        let mut band = self.schedule.common_band();
        band.retain(|path| self.schedule.at(path).kind.is_point_loop());
        let name = |path: &Path| self.name(self.schedule.at(path));
        let names = Vec::from_iter(band.iter().map(name)).join("`, `");
        let shared = if band.is_empty() { "none" } else { &format!("only `{names}`") };
        let shared = format!("of the loops the nest's statements share {shared}");
        let too_shallow = Usage(format!("{what} needs a depth of {depth}, but {shared}"));
        band.get(..depth).map(Vec::from).ok_or(too_shallow)
    }

    /// The loops around the one body that lies `depth` deep, once it is distributed into a perfect
    /// nest of its own.
    fn deepest_band(&mut self, depth: usize) -> Option<Vec<Path>> {
        let [inner] = &self.schedule.paths(|path, _| path.len() == depth)[..] else { return None };
        let is_untiled = self.schedule.along(inner).into_iter().all(LoopNode::is_sequential);
        let outer = is_untiled.then(|| self.schedule.isolate(&inner[..1], inner))?;
        Some((0..depth).map(|inward| [&outer[..], &vec![0; inward]].concat()).collect())
    }
}
