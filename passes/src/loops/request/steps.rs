//! What each step of a request does to a schedule. Only the composite is tested for legality.

use super::RequestError::{self, Refused, Usage};
use super::syntax::Step;
use crate::loops::math::{Affine, Matrix};
use crate::loops::plan::Plan;
use crate::loops::schedule::{Level, Manner, Path, Rows, Schedule, components, isolated};

/// A row that grows past this could overflow the new bounds.
const LARGEST_COEFFICIENT: i64 = 1 << 16;

/// The schedule that `steps` make of the plan's.
pub(super) fn composed<'a>(
    plan: &Plan,
    steps: impl Iterator<Item = &'a Step>,
) -> Result<Schedule, RequestError> {
    let mut editor = Editor { plan, schedule: plan.schedule.clone() };
    for step in steps {
        editor.apply(step)?;
        let levels = editor.schedule.paths().into_iter().map(|path| editor.schedule.at(&path));
        let is_small = |row: &Affine| {
            row.terms().iter().all(|term| term.1.abs() <= LARGEST_COEFFICIENT) && row.is_modest()
        };
        if !levels.flat_map(|level| level.rows.values()).all(is_small)
            || editor.schedule.paths().iter().any(|path| path.len() > 16)
        {
            return Err(Usage("the transformation's numbers grow too large".into()));
        }
    }
    Ok(editor.schedule)
}

struct Editor<'a> {
    plan: &'a Plan,
    schedule: Schedule,
}

impl Editor<'_> {
    fn apply(&mut self, step: &Step) -> Result<(), RequestError> {
        match step {
            Step::Interchange(first, second) => self.interchange(first, second)?,
            Step::Reverse(name) => {
                for path in self.named(name)? {
                    self.schedule
                        .at_mut(&path)
                        .rows
                        .values_mut()
                        .for_each(|row| *row = -row.clone());
                }
            }
            Step::Skew(own, other, factor) => self.skew(own, other, *factor)?,
            Step::Matrix(matrix) => self.multiply(matrix)?,
            Step::Tile(sizes) => {
                let paths = self.tileable(sizes.len())?;
                let tiles: Vec<_> = paths
                    .iter()
                    .map(|path| {
                        (self.schedule.at(path).origin, self.schedule.at(path).rows.clone())
                    })
                    .collect();
                for ((origin, rows), &size) in tiles.into_iter().zip(sizes).rev() {
                    self.schedule.wrap(&paths[0], origin, rows, Manner::Tiles(size));
                }
            }
            Step::Shift(label, name, by) => {
                let nest = &self.plan.nest;
                let statement = (0..nest.statements.len())
                    .find(|&it| nest.label(it).eq_ignore_ascii_case(label));
                let statement = statement.ok_or_else(|| {
                    Usage(format!("the nest has no statement `{label}`; `loupec deps` lists them"))
                })?;
                let path = self
                    .named(name)?
                    .into_iter()
                    .find(|path| self.schedule.at(path).rows.contains_key(&statement));
                let path =
                    path.ok_or_else(|| Usage(format!("{label} is not in the loop `{name}`")))?;
                self.schedule
                    .at_mut(&path)
                    .rows
                    .entry(statement)
                    .and_modify(|row| row.constant += by);
            }
            Step::Fuse(first, second) => self.fuse(first, second)?,
            Step::Distribute(name) => {
                self.named(name)?.iter().rev().try_for_each(|path| self.distribute(path, name))?
            }
        }
        Ok(())
    }

    /// The loops with this name: several, if it has been distributed.
    fn named(&self, name: &str) -> Result<Vec<Path>, RequestError> {
        let nest = &self.plan.nest;
        let mut paths = self.schedule.paths();
        paths.retain(|path| self.schedule.at(path).manner.visits_points());
        let names = |paths: &[Path]| {
            let mut origins: Vec<_> =
                paths.iter().map(|path| self.schedule.at(path).origin).collect();
            origins.sort_unstable();
            origins.dedup();
            origins
                .into_iter()
                .map(|origin| format!("`{}`", nest.loop_name(origin)))
                .collect::<Vec<_>>()
        };
        let all = names(&paths).join(", ");
        paths.retain(|path| nest.is_named(self.schedule.at(path).origin, name));
        match &names(&paths)[..] {
            [] => Err(Usage(format!("the nest has no loop `{name}`; its loops are {all}"))),
            [_] => Ok(paths),
            several => Err(Usage(format!("`{name}` could be any of {}", several.join(", ")))),
        }
    }

    /// The pairs of a loop with one of the names and a loop inside it with the other.
    fn nested(&self, first: &str, second: &str) -> Result<Vec<(Path, Path)>, RequestError> {
        let (firsts, seconds) = (self.named(first)?, self.named(second)?);
        let pairs = firsts
            .iter()
            .flat_map(|own| seconds.iter().flat_map(move |other| [(own, other), (other, own)]));
        let pairs =
            pairs.filter(|(outer, inner)| inner.len() > outer.len() && inner.starts_with(outer));
        let pairs: Vec<_> = pairs.map(|(outer, inner)| (outer.clone(), inner.clone())).collect();
        if pairs.is_empty() {
            return Err(Usage(format!(
                "neither of `{first}` and `{second}` lies inside the other"
            )));
        }
        Ok(pairs)
    }

    /// Exchanges two loops, first distributing the outer one if they are not perfectly nested.
    fn interchange(&mut self, first: &str, second: &str) -> Result<(), RequestError> {
        for index in (0..self.nested(first, second)?.len()).rev() {
            let (outer, inner) = self.nested(first, second)?.swap_remove(index);
            let band = isolated(&mut self.schedule, &outer, &inner);
            self.schedule.interchange(&band, inner.len() - outer.len());
        }
        Ok(())
    }

    fn skew(&mut self, own: &str, other: &str, factor: i64) -> Result<(), RequestError> {
        let skewed = self.named(own)?;
        for (outer, inner) in self.nested(own, other)? {
            let (changed, added) =
                if skewed.contains(&inner) { (inner, outer) } else { (outer, inner) };
            let added = self.schedule.at(&added).rows.clone();
            for (statement, row) in &mut self.schedule.at_mut(&changed).rows {
                let lacking = || {
                    Usage(format!(
                        "{} is in `{own}` but not in `{other}`",
                        self.plan.nest.label(*statement)
                    ))
                };
                *row = row.clone() + added.get(statement).ok_or_else(lacking)?.clone() * factor;
            }
        }
        Ok(())
    }

    /// The outermost `count` of the loops that all statements share, tiles aside.
    fn band(&self, count: usize, what: &str) -> Result<Vec<Path>, RequestError> {
        let shared = self.schedule.shared();
        let points = (0..shared.len()).filter(|&depth| shared[depth].manner.visits_points());
        let paths: Vec<_> = points.map(|depth| vec![0; depth + 1]).collect();
        paths.get(..count).map(<[_]>::to_vec).ok_or_else(|| {
            let names: Vec<_> = paths
                .iter()
                .map(|path| {
                    format!("`{}`", self.plan.nest.loop_name(self.schedule.at(path).origin))
                })
                .collect();
            let shared =
                if names.is_empty() { "none".into() } else { format!("only {}", names.join(", ")) };
            Usage(format!(
                "{what} needs a depth of {count}, but of the loops the nest's statements share {shared}"
            ))
        })
    }

    /// The loops to tile. Past those that all statements share, they are the ones around the one
    /// body that lies so deep, which is distributed into a perfect nest of its own.
    fn tileable(&mut self, count: usize) -> Result<Vec<Path>, RequestError> {
        self.band(count, "`tile`").or_else(|too_shallow| {
            let mut deepest = self.schedule.paths();
            deepest.retain(|path| path.len() == count);
            let is_plain =
                |path| self.schedule.along(path).iter().all(|it| it.manner == Manner::Plain);
            let inner = match &deepest[..] {
                [only] if is_plain(only) => only,
                _ => return Err(too_shallow),
            };
            let outer = isolated(&mut self.schedule, &inner[..1], inner);
            Ok((0..count).map(|depth| [&outer[..], &vec![0; depth]].concat()).collect())
        })
    }

    fn multiply(&mut self, matrix: &Matrix) -> Result<(), RequestError> {
        let paths = self.band(matrix.rows.len(), "the matrix")?;
        match matrix.determinant() {
            Some(1 | -1) => {}
            Some(other) => {
                let harm = if other == 0 {
                    "give several iterations the same place"
                } else {
                    "leave holes between the iterations"
                };
                return Err(Refused(format!(
                    "the matrix {matrix} has determinant {other}, not 1 or -1, so it would {harm}"
                )));
            }
            None => return Err(Usage("the transformation's numbers grow too large".into())),
        }
        let old: Vec<Level> = paths.iter().map(|path| self.schedule.at(path).clone()).collect();
        for ((path, row), heir) in paths.iter().zip(&matrix.rows).zip(heirs(matrix)) {
            let combined = |statement| {
                row.iter()
                    .zip(&old)
                    .map(|(&factor, level)| level.rows[&statement].clone() * factor)
                    .sum()
            };
            let rows: Rows =
                old[0].statements().map(|statement| (statement, combined(statement))).collect();
            let level = self.schedule.at_mut(path);
            (level.rows, level.origin) = (rows, old[heir].origin);
        }
        Ok(())
    }

    fn fuse(&mut self, first: &str, second: &str) -> Result<(), RequestError> {
        let (firsts, seconds) = (self.named(first)?, self.named(second)?);
        let mut pairs = firsts
            .iter()
            .flat_map(|own| seconds.iter().flat_map(move |other| [(own, other), (other, own)]));
        // Only plain statements, such as the start of a sum, may lie between the two.
        let found = pairs.find_map(|(own, next)| {
            let ((&position, outer), (&next, its_outer)) =
                own.split_last().zip(next.split_last())?;
            let between = self
                .schedule
                .body_mut(outer)
                .get(position + 1..next)
                .filter(|_| outer == its_outer)?;
            between.iter().all(|node| node.level().is_none()).then_some((outer, position, next))
        });
        let apart = || {
            Usage(format!(
                "`{first}` and `{second}` do not follow each other; fuse the loops around them first"
            ))
        };
        let (outer, position, next) = found.ok_or_else(apart)?;
        self.schedule.body_mut(outer)[position..next].rotate_left(1);
        self.schedule.fuse(&[outer, &[next - 1]].concat());
        Ok(())
    }

    fn distribute(&mut self, path: &[usize], name: &str) -> Result<(), RequestError> {
        let level = self.schedule.at(path);
        let mut statements: Vec<_> =
            self.schedule.placements().into_iter().map(|placement| placement.0).collect();
        statements.retain(|statement| level.rows.contains_key(statement));
        let mut open = self.plan.judge().open_at(&self.schedule, path);
        open.retain(|open| {
            !open.pairs().is_empty() && !self.plan.judge().may_reorder(open.dependence)
        });
        let parts = match components(&statements, &open, &[]) {
            _ if statements.len() == 1 && self.named(name)?.len() == 1 => {
                return Err(Usage(format!(
                    "`{name}` has only one statement, so there is nothing to distribute"
                )));
            }
            // Split a cycle all the same: the test of legality will name the dependence that it breaks.
            parts if parts.len() == 1 => {
                statements.iter().map(|&statement| vec![statement]).collect()
            }
            parts => parts,
        };
        self.schedule.distribute(path, &parts);
        Ok(())
    }
}

/// For each row of a matrix, the old loop whose name the new one gets. A row that is just one old
/// loop keeps that name, so `j + 2i` under `i` is still `j`.
fn heirs(matrix: &Matrix) -> Vec<usize> {
    let size = matrix.rows.len();
    let mut order: Vec<_> = (0..size).collect();
    order.sort_by_key(|&row| matrix.rows[row].iter().filter(|&&entry| entry != 0).count());
    let mut heirs = vec![size; size];
    for row in order {
        let free = (0..size).filter(|column| !heirs.contains(column));
        heirs[row] = free
            .min_by_key(|&column| (matrix.rows[row][column] == 0, column != row))
            .expect("the matrix is square");
    }
    heirs
}
