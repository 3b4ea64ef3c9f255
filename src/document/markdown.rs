//! A document as Markdown.

use super::{Block, Column, Table, plain, prose, terminal};

pub(super) fn render(block: &Block) -> String {
    match block {
        Block::Title(title) => format!("### {}\n", words(title)),
        Block::Section(heading) => format!("#### {}\n", words(heading)),
        Block::Paragraph(text) => paragraph(text),
        Block::Table(contents) => table(contents),
        Block::Code(lines) => fenced(lines),
        Block::Matrices(matrices) => fenced(&terminal::side_by_side(matrices)),
    }
}

fn paragraph(text: &str) -> String {
    let mut text = prose(text.trim(), words, code);
    // `- x` and `1. x` would start lists.
    let digits = text.bytes().take_while(u8::is_ascii_digit).count();
    if text[digits..].starts_with(['-', '+', '.', ')']) {
        text.insert(digits, '\\');
    }
    text + "\n"
}

fn table(table: &Table) -> String {
    let line = |cells: Vec<String>| format!("| {} |\n", cells.join(" | "));
    let cell = |(column, cell): (&Column, &String)| match column.is_code {
        // Even within code, a bar would end the cell.
        true => code(cell).replace('|', "\\|"),
        false => words(cell),
    };
    let mut text = line(table.columns.iter().map(|column| words(&column.heading)).collect());
    text += &format!("|{}\n", "---|".repeat(table.columns.len()));
    for row in &table.rows {
        text += &line(table.columns.iter().zip(row).map(cell).collect());
    }
    text
}

fn fenced(lines: &[String]) -> String {
    let text: String = lines.iter().map(|line| plain(line) + "\n").collect();
    let fence = fence(&text, 3);
    format!("{fence}text\n{text}{fence}\n")
}

fn code(text: &str) -> String {
    let text = plain(text);
    let fence = if text.is_empty() { String::new() } else { fence(&text, 1) };
    let space = if text.contains('`') { " " } else { "" };
    format!("{fence}{space}{text}{space}{fence}")
}

/// More backticks than `text` has in a row.
fn fence(text: &str, at_least: usize) -> String {
    let longest = text.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(at_least.max(longest + 1))
}

fn words(text: &str) -> String {
    let mut escaped = String::new();
    for character in plain(text).chars() {
        if r"\`*_[]<>&|~#$".contains(character) {
            escaped.push('\\');
        }
        escaped.push(character);
    }
    escaped
}
