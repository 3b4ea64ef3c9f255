//! Control-flow graphs and interference graphs in Graphviz's language.

use loupec_backend::{Declined, Kernel};
use loupec_ir::{Block, Function, Module, Printer, Terminator};

use crate::selection::Selection;

/// One graph, with a cluster for each selected function.
pub(super) fn control_flow(
    module: &Module,
    printer: Printer<'_>,
    selection: Selection<'_>,
) -> String {
    let clusters = selection.functions(module).map(|function| cluster(function, printer));
    let style = "node [shape=box, fontname=monospace];";
    format!("digraph cfg {{\n  {style}\n{}}}\n", clusters.collect::<String>())
}

fn cluster(function: &Function, printer: Printer<'_>) -> String {
    let name = escaped(&function.name);
    let node = |block: Block| format!("\"{name}/{}\"", function[block].name());
    let lines = printer.without_locations().lines(function);
    let mut text = format!("  subgraph \"cluster {name}\" {{\n");
    text += &format!("    label=\"{}\";\n", escaped(lines[0].text.trim_end_matches(" {")));
    for lines in lines.chunk_by(|first, second| first.block == second.block) {
        let Some(block) = lines[0].block else { continue };
        let label: String = lines.iter().map(|line| escaped(&line.text) + "\\l").collect();
        text += &format!("    {} [label=\"{label}\"];\n", node(block));
        let terminator = &function[block].terminator;
        let attributes = match terminator {
            Terminator::Branch { .. } => [" [label=true]", " [label=false]"],
            _ => [""; 2],
        };
        for (successor, attribute) in terminator.successors().zip(attributes) {
            text += &format!("    {} -> {}{attribute};\n", node(block), node(successor));
        }
    }
    text + "  }\n"
}

/// One graph, with a cluster for each kernel. A dashed edge is a copy, and a grey node is spilled.
pub(super) fn interference<'a>(
    kernels: impl Iterator<Item = (&'a str, Result<Kernel<'a>, Declined>)>,
) -> String {
    let mut text = String::from("graph interference {\n  node [fontname=monospace];\n");
    for (function, kernel) in kernels {
        let name = escaped(function);
        let node = |register: &str| format!("\"{name}/{}\"", escaped(register));
        text += &format!("  subgraph \"cluster {name}\" {{\n    label=\"{name}\";\n");
        if let Err(declined) = &kernel {
            text += &format!(
                "    {} [shape=none, label=\"{}\"];\n",
                node(""),
                escaped(&declined.reason)
            );
        }
        for conflict in kernel.iter().flat_map(Kernel::interference) {
            let (own, label) = (node(&conflict.name), escaped(&conflict.name));
            text += &match &conflict.register {
                Some(register) if *register == conflict.name => {
                    format!("    {own} [label=\"{label}\", shape=box];\n")
                }
                Some(register) => format!("    {own} [label=\"{label}\\n{register}\"];\n"),
                None => format!("    {own} [label=\"{label}\\nspilled\", style=filled];\n"),
            };
            for (others, style) in
                [(&conflict.neighbours, ""), (&conflict.copies, " [style=dashed]")]
            {
                for other in others.iter().filter(|&other| *other > conflict.name) {
                    text += &format!("    {own} -- {}{style};\n", node(other));
                }
            }
        }
        text += "  }\n";
    }
    text + "}\n"
}

/// Graphviz reads backslashes, quotes and HTML entities within a label.
fn escaped(text: &str) -> String {
    text.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;")
}
