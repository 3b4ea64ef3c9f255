//! An answer as titles, paragraphs, tables and code, to be shown on a terminal or pasted into
//! Markdown or LaTeX.
//!
//! Whatever goes in is text, and comes out as the same text: the one piece of markup is a pair of
//! backticks around code in a paragraph. Text may have a terminal's styles, which the other
//! notations drop.

mod latex;
mod markdown;
mod terminal;

/// What a document can be written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Notation {
    /// Text in columns, with styles.
    Terminal,
    /// With GitHub's tables.
    Markdown,
    /// A fragment that needs no package, and has nothing that a slide would find fragile.
    Latex,
}

#[derive(Debug)]
pub(crate) struct Document {
    blocks: Vec<Block>,
}

#[derive(Debug)]
pub(crate) enum Block {
    Title(String),
    /// The heading of a part of what the last title covers.
    Section(String),
    /// Prose, in which backticks mark code.
    Paragraph(String),
    Table(Table),
    /// Lines whose spacing matters.
    Code(Vec<String>),
    /// Matrices of one height side by side, each with its name.
    Matrices(Vec<(String, Rows)>),
}

pub(crate) type Rows = Vec<Vec<String>>;

#[derive(Debug)]
pub(crate) struct Table {
    columns: Vec<Column>,
    rows: Rows,
    is_self_evident: bool,
}

#[derive(Debug)]
pub(crate) struct Column {
    heading: String,
    is_code: bool,
    /// What stands before each cell where there are no headings.
    lead: &'static str,
}

impl Column {
    pub(crate) fn of_words(heading: impl Into<String>) -> Self {
        Self { heading: heading.into(), is_code: false, lead: "" }
    }

    pub(crate) fn of_code(heading: impl Into<String>) -> Self {
        Self { heading: heading.into(), is_code: true, lead: "" }
    }

    /// The same column, with a sign such as an arrow to do for its heading when that is left out.
    pub(crate) fn after(self, lead: &'static str) -> Self {
        Self { lead, ..self }
    }
}

impl Table {
    /// Each row has a cell for each column.
    pub(crate) fn new(columns: impl IntoIterator<Item = Column>, rows: Rows) -> Self {
        Self { columns: Vec::from_iter(columns), rows, is_self_evident: false }
    }

    /// The same table, with no headings on a terminal.
    pub(crate) fn self_evident(self) -> Self {
        Self { is_self_evident: true, ..self }
    }

    fn headings(&self) -> Vec<String> {
        self.columns.iter().map(|column| column.heading.clone()).collect()
    }
}

impl Document {
    pub(crate) fn render(&self, notation: Notation) -> String {
        let apart = |render: fn(&Block) -> String| {
            self.blocks.iter().map(render).collect::<Vec<_>>().join("\n")
        };
        match notation {
            Notation::Terminal => terminal::render(&self.blocks),
            Notation::Markdown => apart(markdown::render),
            Notation::Latex => apart(latex::render),
        }
    }
}

impl FromIterator<Block> for Document {
    fn from_iter<Blocks: IntoIterator<Item = Block>>(blocks: Blocks) -> Self {
        Self { blocks: Vec::from_iter(blocks) }
    }
}

/// The text without its styles, on one line.
fn plain(text: &str) -> String {
    anstream::adapter::strip_str(text).to_string().replace(char::is_control, " ")
}

/// A paragraph, with its words written by `words` and what backticks enclose by `code`.
fn prose(text: &str, words: fn(&str) -> String, code: fn(&str) -> String) -> String {
    let mut written = String::new();
    let mut rest = text;
    while let Some((before, after)) = rest.split_once('`')
        && let Some((enclosed, after)) = after.split_once('`')
    {
        written += &(words(before) + &code(enclosed));
        rest = after;
    }
    written + &words(rest)
}

#[cfg(test)]
mod tests {
    use pulldown_cmark::{Event, Options, Parser};

    use super::*;

    const AWKWARD: &str = r"1. *a_b_* <i>&amp; x || y [l](u) ~~s~~ $5% #{} \ ^ -- φ·≤∞ é 注";

    fn everywhere(text: &str) -> Document {
        let columns = [Column::of_words(text), Column::of_code(text)];
        Document::from_iter([
            Block::Title(text.into()),
            Block::Section(text.into()),
            Block::Paragraph(text.into()),
            Block::Table(Table::new(columns, vec![vec![text.into(); 2]])),
            Block::Code(vec![text.into()]),
        ])
    }

    #[test]
    fn markdown_reads_back_as_the_same_text() {
        for text in [AWKWARD, "- a ` b", "+ 1"] {
            let markdown = everywhere(text).render(Notation::Markdown);
            let mut read = String::new();
            for event in
                Parser::new_ext(&markdown, Options::all() - Options::ENABLE_SMART_PUNCTUATION)
            {
                if let Event::Text(part) | Event::Code(part) = event {
                    read += &part;
                }
            }
            assert_eq!(read, text.repeat(8) + "\n", "{markdown}");
        }
    }

    #[test]
    fn latex_is_ascii_with_nothing_left_active() {
        assert!(everywhere(AWKWARD).render(Notation::Latex).is_ascii());
        let paragraph = Document::from_iter([Block::Paragraph("φ < 5% of `a_b[i--] & {}`".into())]);
        let expected =
            r"$\phi$ $<$ 5\% of \texttt{a{\char95}b[i-\kern0pt-] \& {\char123}{\char125}}";
        assert!(paragraph.render(Notation::Latex).contains(expected));
    }
}
