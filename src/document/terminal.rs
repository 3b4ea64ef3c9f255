//! A document on a terminal, where indentation shows what belongs to a section.

use super::{Block, Rows};
use crate::columns::aligned;
use crate::style::{BOLD, styled};

pub(super) fn render(blocks: &[Block]) -> String {
    let (mut text, mut margin) = (String::new(), "");
    for block in blocks {
        let lines = match block {
            Block::Title(title) => {
                let gap = if text.is_empty() { "" } else { "\n" };
                text += &format!("{gap}{}\n", styled(BOLD, title));
                margin = "";
                continue;
            }
            Block::Section(heading) => {
                text += &format!("  {}\n", styled(BOLD, heading));
                margin = "    ";
                continue;
            }
            Block::Paragraph(paragraph) => vec![paragraph.clone()],
            Block::Table(table) if table.is_self_evident => aligned(table.rows.iter().map(|row| {
                let cells = table.columns.iter().zip(row);
                cells.map(|(column, cell)| format!("{}{cell}", column.lead)).collect()
            })),
            Block::Table(table) => {
                aligned([table.headings()].into_iter().chain(table.rows.clone()))
            }
            Block::Code(lines) => lines.clone(),
            Block::Matrices(matrices) => side_by_side(matrices),
        };
        text.extend(lines.iter().map(|line| format!("{margin}{line}\n")));
    }
    text
}

pub(super) fn side_by_side(matrices: &[(String, Rows)]) -> Vec<String> {
    let mut lines: Rows = Vec::new();
    for (name, rows) in matrices {
        let width = rows.iter().flatten().map(|entry| entry.chars().count()).max().unwrap_or(0);
        lines.resize(rows.len(), Vec::new());
        for (line, (number, row)) in lines.iter_mut().zip(rows.iter().enumerate()) {
            let entries: String = row.iter().map(|entry| format!(" {entry:>width$}")).collect();
            line.push(if number == 0 { format!("{name} =") } else { String::new() });
            line.push(format!("[{entries} ]"));
        }
    }
    aligned(lines.into_iter())
}
