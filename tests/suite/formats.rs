//! Markdown, LaTeX and SVG.
