//! A document as a fragment of LaTeX. It is all ASCII and uses the kernel's commands alone, so it
//! suits any engine, class and font encoding.

use super::{Block, Rows, Table, plain, prose};

/// About how many characters of small type fit across a slide.
const LINE_WIDTH: usize = 70;
/// A `tabular` cannot be broken over pages, so a table with more lines than this becomes several.
const PAGE_HEIGHT: usize = 40;

const ZERO_WIDTH_SPACE: char = '\u{200b}';

pub(super) fn render(block: &Block) -> String {
    let heading = |space, font, text| {
        format!("\\{space}\\noindent\\{font}{{{}}}\\par\\nopagebreak\n", words(text))
    };
    match block {
        Block::Title(text) => heading("bigskip", "textbf", text),
        Block::Section(text) => heading("medskip", "textit", text),
        Block::Paragraph(text) => {
            format!("{{\\noindent\\raggedright {}\\par}}\n", prose(text, words, code))
        }
        Block::Table(contents) => table(contents),
        Block::Code(lines) => listing(lines),
        Block::Matrices(matrices) => {
            let matrices: Vec<_> = matrices.iter().map(|(name, rows)| matrix(name, rows)).collect();
            format!("\\begin{{center}}\n{}\n\\end{{center}}\n", matrices.join("\\qquad\n"))
        }
    }
}

fn table(table: &Table) -> String {
    let length = |cell: &String| plain(cell).chars().count();
    let headings = table.headings();
    let longest = |column: usize| {
        table.rows.iter().chain([&headings]).map(|row| length(&row[column])).fold(1, usize::max)
    };
    let natural: Vec<_> = (0..headings.len()).map(longest).collect();
    let widths = narrowed(&natural);
    let wraps = widths != natural;
    let total = widths.iter().map(|width| width + 2).sum::<usize>() as f64;
    let specification = |width: &usize| match wraps {
        true => {
            let share = (*width + 2) as f64 / total - 0.001;
            format!("p{{\\dimexpr{share:.3}\\linewidth-2\\tabcolsep}}")
        }
        false => "l".into(),
    };
    let specification: String = widths.iter().map(specification).collect();

    let line = |cells: Vec<String>| {
        let ragged = if wraps { "\\raggedright " } else { "" };
        let cells: Vec<_> = cells.iter().map(|cell| format!("{ragged}{cell}")).collect();
        format!("{} \\tabularnewline\n", cells.join(" & "))
    };
    let mut pages = vec![String::new()];
    let mut used = 0;
    for row in &table.rows {
        let heights = row.iter().zip(&widths).map(|(cell, &width)| length(cell).div_ceil(width));
        let height = heights.fold(1, usize::max);
        if used > 0 && used + height > PAGE_HEIGHT {
            pages.push(String::new());
            used = 0;
        }
        used += height;
        let cells = table.columns.iter().zip(row).zip(&widths).map(|((column, cell), &width)| {
            let cell = breakable(&plain(cell), width);
            if column.is_code { code(&cell) } else { words(&cell) }
        });
        *pages.last_mut().expect("there is a first page") += &line(cells.collect());
    }
    let headings = line(headings.iter().map(|heading| words(heading)).collect());
    let tabular = |rows: &String| {
        format!(
            "{{\\smallskip\\noindent\\footnotesize\\def\\arraystretch{{1.2}}%\n\
             \\begin{{tabular}}{{{specification}}}\n\\hline\n\
             {headings}\\hline\n{rows}\\hline\n\\end{{tabular}}\\par\\smallskip}}\n"
        )
    };
    pages.iter().map(tabular).collect()
}

/// A cell, with places to break any word that would run into the next column: after punctuation,
/// or else at the column's edge.
fn breakable(cell: &str, width: usize) -> String {
    let mut marked = String::new();
    for word in cell.split_inclusive(' ') {
        let (is_long, mut unbroken) = (word.trim_end().chars().count() > width, 0);
        for character in word.chars() {
            marked.push(character);
            unbroken += 1;
            if is_long && (unbroken == width || "._[(".contains(character)) {
                marked.push(ZERO_WIDTH_SPACE);
                unbroken = 0;
            }
        }
    }
    marked
}

/// The widths of columns, with the widest cut back until all fit on a line.
fn narrowed(widths: &[usize]) -> Vec<usize> {
    let cut_to = |limit: usize| widths.iter().map(move |&width| width.min(limit));
    let fits = |&limit: &usize| cut_to(limit).map(|width| width + 2).sum::<usize>() <= LINE_WIDTH;
    cut_to((8..=LINE_WIDTH).rfind(fits).unwrap_or(8)).collect()
}

/// `verbatim` would be simpler, but cannot stand in a slide or in a command's argument.
fn listing(lines: &[String]) -> String {
    let line = |line: &String| {
        let line = plain(line);
        let text = line.trim_start();
        let indent = line.len() - text.len();
        let text = escaped(text, true).replace("  ", " \\ ").replace("\\  ", "\\ \\ ");
        let (margin, hang) = (indent as f64 / 2.0, indent as f64 / 2.0 + 2.0);
        format!("\\noindent\\hangindent={hang}em\\hspace*{{{margin}em}}{text}\\par\n")
    };
    format!(
        "{{\\smallskip\\footnotesize\\ttfamily\\frenchspacing\\raggedright\\parskip=0pt\n{}\\smallskip}}\n",
        lines.iter().map(line).collect::<String>()
    )
}

fn matrix(name: &str, rows: &Rows) -> String {
    let formula = |text: &String| {
        let character = |character: char| match mathematical(character) {
            Some(command) => format!("{{{command}}}"),
            None if character.is_ascii_alphanumeric() || "+-<=>.".contains(character) => {
                character.into()
            }
            None if character == '*' => "{*}".into(),
            None => format!("\\mbox{{{}}}", words(&character.to_string())),
        };
        text.chars().map(character).collect::<String>()
    };
    let columns = "r".repeat(rows.iter().map(Vec::len).fold(1, usize::max));
    let rows: Vec<_> =
        rows.iter().map(|row| Vec::from_iter(row.iter().map(formula)).join(" & ")).collect();
    format!(
        "\\mbox{{${} = \\left[\\begin{{array}}{{{columns}}} {} \\end{{array}}\\right]$}}",
        formula(&name.to_owned()),
        rows.join(" \\\\ ")
    )
}

fn code(text: &str) -> String {
    format!("\\texttt{{{}}}", escaped(text, true))
}

fn words(text: &str) -> String {
    escaped(text, false)
}

fn escaped(text: &str, is_typewritten: bool) -> String {
    let mut escaped = String::new();
    let text = plain(text);
    let mut characters = text.chars().peekable();
    while let Some(character) = characters.next() {
        let is_doubled = characters.peek() == Some(&character);
        let written = match character {
            '#' | '%' | '&' => format!("\\{character}"),
            // Only a typewriter's font is sure to have all of ASCII, each at its own code.
            '$' | '\\' | '^' | '_' | '{' | '}' | '~' | '"' | '`' if is_typewritten => {
                format!("{{\\char{}}}", character as u32)
            }
            '$' | '\\' | '^' | '_' | '~' | '"' | '`' => code(&character.to_string()),
            '{' | '}' => format!("$\\{character}$"),
            '<' | '>' | '|' if !is_typewritten => format!("${character}$"),
            // At the start of a row, these would belong to the command that ends the row before.
            '[' | '*' if escaped.is_empty() => format!("{{{character}}}"),
            // Pairs of these have ligatures.
            '-' | '<' | '>' | ',' | '\'' if is_doubled => format!("{character}\\kern0pt"),
            ZERO_WIDTH_SPACE => "\\allowbreak{}".into(),
            ' '..='~' => {
                escaped.push(character);
                continue;
            }
            _ => match (mathematical(character), accented(character)) {
                (Some(command), _) => format!("${command}$"),
                (_, Some(letter)) => letter,
                // pdfLaTeX stops at a character that it has no glyph for.
                _ => format!("$\\langle$U+{:04X}$\\rangle$", character as u32),
            },
        };
        escaped += &written;
    }
    escaped
}

/// What writes `character` in a formula, if it is a Greek letter or a mathematical sign.
fn mathematical(character: char) -> Option<&'static str> {
    const SIGNS: &str = r"α\alpha β\beta γ\gamma δ\delta ε\varepsilon ζ\zeta η\eta θ\theta ι\iota
        κ\kappa λ\lambda μ\mu ν\nu ξ\xi π\pi ρ\rho σ\sigma τ\tau υ\upsilon φ\phi χ\chi ψ\psi ω\omega
        Γ\Gamma Δ\Delta Θ\Theta Λ\Lambda Ξ\Xi Π\Pi Σ\Sigma Φ\Phi Ψ\Psi Ω\Omega
        ·\cdot ×\times ÷\div −- ±\pm ≤\le ≥\ge ≠\ne ≡\equiv ≈\approx ∞\infty ∣\mid ∤\not\mid
        ∪\cup ∩\cap ∈\in ∉\notin ⊆\subseteq ∅\emptyset ⊤\top ⊥\bot ∧\wedge ∨\vee ¬\neg ∀\forall
        ∃\exists →\to ←\gets ↦\mapsto ⇒\Rightarrow ⇔\Leftrightarrow …\ldots
        ⌊\lfloor ⌋\rfloor ⌈\lceil ⌉\rceil ′{}' ²{}^2 ³{}^3 ⁺{}^+ ⁻{}^- ¹{}^1
        ₀{}_0 ₁{}_1 ₂{}_2 ₃{}_3 ₄{}_4 ₅{}_5 ₆{}_6 ₇{}_7 ₈{}_8 ₉{}_9 ₙ{}_n";
    let mut signs = SIGNS.split_whitespace();
    signs.find_map(|sign| sign.strip_prefix(character))
}

/// What writes `character`, if it is a Western European letter.
fn accented(character: char) -> Option<String> {
    const ACCENTS: [(&str, &str, &str); 6] = [
        ("`", "àèìòùÀÈÌÒÙ", "aeiouAEIOU"),
        ("'", "áéíóúýÁÉÍÓÚÝ", "aeiouyAEIOUY"),
        ("^", "âêîôûÂÊÎÔÛ", "aeiouAEIOU"),
        ("\"", "äëïöüÿÄËÏÖÜ", "aeiouyAEIOU"),
        ("~", "ãñõÃÑÕ", "anoANO"),
        ("c", "çÇ", "cC"),
    ];
    ACCENTS.iter().find_map(|(accent, marked, bare)| {
        let (_, letter) = marked.chars().zip(bare.chars()).find(|pair| pair.0 == character)?;
        Some(format!("\\{accent}{{{letter}}}"))
    })
}
