//! The moves from one schedule to another. None asks whether it is legal.

use super::{LoopKind, LoopNode, Node, Path, Rows, Schedule};
use crate::loops::math::{LoopId, Matrix, unimodular};
use crate::loops::model::StatementId;

impl Schedule {
    /// Multiplies the rows of some nested loops, outermost first, by `matrix`.
    pub(crate) fn transform(&mut self, paths: &[Path], matrix: &Matrix) {
        let old: Vec<_> = paths.iter().map(|path| self.at(path).clone()).collect();
        for ((path, factors), heir) in paths.iter().zip(&matrix.rows).zip(heirs(matrix)) {
            let level = self.at_mut(path);
            (level.origin, level.alias) = (old[heir].origin, old[heir].alias.clone());
            for (statement, row) in &mut level.rows {
                let terms = old.iter().zip(factors).filter(|(_, factor)| **factor != 0);
                *row = terms.map(|(old, &factor)| old.rows[statement].clone() * factor).sum();
            }
        }
    }

    /// Exchanges the loop at `path` with the one `depth` levels down its band.
    pub(crate) fn interchange(&mut self, path: &[usize], depth: usize) {
        let band: Vec<_> = (0..=depth).map(|inward| [path, &vec![0; inward]].concat()).collect();
        self.transform(&band, &unimodular::interchange(band.len(), 0, depth));
    }

    /// Makes `statements` run so many iterations of the loop at `path` later.
    pub(crate) fn shift(&mut self, path: &[usize], statements: &[StatementId], iterations: i64) {
        let rows = self.at_mut(path).rows.iter_mut().filter(|(id, _)| statements.contains(id));
        rows.for_each(|(_, row)| row.constant += iterations);
    }

    /// Moves the body of the loop after `path` to the end of the loop at `path`.
    pub(crate) fn fuse(&mut self, path: &[usize]) {
        let (sequence, position) = self.sequence_of(path);
        if let Node::Loop(second) = sequence.remove(position + 1) {
            let first = self.at_mut(path);
            first.rows.extend(second.rows);
            first.body.extend(second.body);
        }
    }

    /// Puts a new loop around the one at `path`.
    pub(crate) fn wrap(&mut self, path: &[usize], origin: LoopId, rows: Rows, kind: LoopKind) {
        let slot = self.at_mut(path);
        let inner = std::mem::replace(slot, LoopNode::new(origin, rows, kind));
        slot.body.push(Node::Loop(inner));
    }
}

/// For each row of a matrix, the old loop whose name the new one gets. A row that is just one old
/// loop keeps that name, so `j + 2i` under `i` is still `j`.
fn heirs(Matrix { rows }: &Matrix) -> Vec<usize> {
    let mut order: Vec<_> = (0..rows.len()).collect();
    order.sort_by_key(|&row| rows[row].iter().filter(|&&entry| entry != 0).count());
    let mut heirs = vec![rows.len(); rows.len()];
    for row in order {
        let free = (0..rows.len()).filter(|column| !heirs.contains(column));
        let best = free.min_by_key(|&column| (rows[row][column] == 0, column != row));
        heirs[row] = best.expect("the matrix is square");
    }
    heirs
}
