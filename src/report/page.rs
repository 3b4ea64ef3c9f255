//! Putting the page's frame, style, script and data into one file.

use pulldown_cmark::{Event, Options, Parser};
use serde::Serialize;

macro_rules! scripts {
    ($($name:literal)+) => {
        [$(include_str!(concat!("../../page/src/", $name, ".js"))),+]
    };
}

/// The script's modules, each after those that it imports.
const SCRIPTS: &[&str] = &scripts! {
    "dom" "data" "state" "storage" "theme" "follow" "code" "section" "remarks" "source" "timeline" "changes" "layout"
    "graphs" "machine" "allocation" "registers" "cost"
    "nests/matrix" "nests/omega" "nests/model" "nests/legality" "nests/scene" "nests/chains"
    "nests/names" "nests/picture" "nests/figures" "nests/statements" "nests/controls"
    "nests/verdict" "nests/view"
    "frame" "main"
};

const STYLE: &str = concat!(
    include_str!("../../page/src/style/base.css"),
    include_str!("../../page/src/style/frame.css"),
    include_str!("../../page/src/style/code.css"),
    include_str!("../../page/src/style/figures.css"),
    include_str!("../../page/src/style/nests.css"),
);

pub(super) fn assemble(data: &impl Serialize) -> String {
    let frame = include_str!("../../page/src/frame.html");
    let script: String = SCRIPTS.iter().map(|module| without_imports(module)).collect();
    // With no `<` in it, nothing in the data can end its element. It goes in last, so that nothing
    // in it is taken for a placeholder.
    let data = serde_json::to_string(data).expect("its keys are strings").replace('<', "\\u003c");
    let page = frame.replacen("/* STYLE */", STYLE, 1);
    page.replacen("/* SCRIPT */", &script, 1).replacen("\"DATA\"", &data, 1)
}

/// Once the modules are joined, they share one scope.
fn without_imports(module: &str) -> String {
    let mut is_in_import = false;
    let is_kept = |line: &&str| {
        let is_dropped = is_in_import || line.starts_with("import ");
        is_in_import = is_dropped && !line.trim_end().ends_with(';');
        !is_dropped
    };
    module.split_inclusive('\n').filter(is_kept).collect()
}

/// A pass's explanation as HTML. Any HTML in it stays text.
pub(super) fn markdown(text: &str) -> String {
    let events = Parser::new_ext(text, Options::ENABLE_TABLES).map(|event| match event {
        Event::Html(text) | Event::InlineHtml(text) => Event::Text(text),
        other => other,
    });
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, events);
    html
}
