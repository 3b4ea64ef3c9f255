//! A race as a bar chart in SVG: each program's speed, relative to gcc -O3.

use crate::table::Table;

/// The name and the colour of each bar in a group. They differ in lightness too.
const SERIES: [(&str, &str); 3] =
    [("loupec", "#14527d"), ("loupec on one thread", "#74b3dc"), ("the best peer", "#d9822b")];

const LEFT: f64 = 150.0;
const TOP: f64 = 64.0;
const PLOT_WIDTH: f64 = 540.0;
const BAR: f64 = 11.0;
const GROUP: f64 = 42.0;

/// The picture, if gcc -O3 and loupec on one thread took part.
pub fn draw(table: &Table) -> Option<String> {
    let column = |name: &str| table.racers.iter().position(|racer| racer.name == name);
    let (gcc, one_thread) = (column("gcc -O3")?, column("loupec --threads 1")?);
    let mut groups = Vec::new();
    for row in &table.rows {
        let times = [row.times[0], row.times[one_thread], table.best_peer(row)?];
        groups.push((&row.program, times.map(|time| row.times[gcc].div_duration_f64(time))));
    }
    let unit = PLOT_WIDTH / groups.iter().flat_map(|group| group.1).fold(1.0, f64::max);
    let (width, height) = (LEFT + PLOT_WIDTH + 50.0, TOP + GROUP * groups.len() as f64 + 20.0);

    let mut parts = vec![
        format!(r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}""#),
        format!(r#"  width="{width}" font-family="sans-serif" font-size="13">"#),
        rectangle([0.0, 0.0, width, height], "white"),
        text([LEFT, 22.0], r#"font-weight="bold""#, "Times as fast as gcc -O3 -march=native"),
        rectangle([LEFT + unit, TOP - 6.0, 1.0, height - TOP - 12.0], "#999"),
        text([LEFT + unit, height - 6.0], r#"text-anchor="middle""#, "gcc -O3"),
    ];
    for (x, (name, colour)) in [LEFT, LEFT + 90.0, LEFT + 280.0].into_iter().zip(SERIES) {
        parts.extend([rectangle([x, 35.0, BAR, BAR], colour), text([x + 16.0, 45.0], "", name)]);
    }
    for (index, (program, speeds)) in (0..).zip(groups) {
        let top = TOP + GROUP * f64::from(index);
        parts.push(text([LEFT - 8.0, top + 21.0], r#"text-anchor="end""#, program));
        for ((place, speed), (_, colour)) in (0..).zip(speeds).zip(SERIES) {
            let (y, length) = (top + BAR * f64::from(place), speed * unit);
            let label = [LEFT + length + 4.0, y + 9.0];
            parts.push(rectangle([LEFT, y, length, BAR - 1.0], colour));
            parts.push(text(label, r#"font-size="10""#, &format!("{speed:.1}")));
        }
    }
    Some(parts.join("\n") + "\n</svg>\n")
}

fn rectangle([x, y, width, height]: [f64; 4], colour: &str) -> String {
    format!(r#"<rect x="{x:.1}" y="{y}" width="{width:.1}" height="{height}" fill="{colour}"/>"#)
}

fn text([x, y]: [f64; 2], attributes: &str, words: &str) -> String {
    let words = words.replace('&', "&amp;").replace('<', "&lt;");
    format!(r#"<text x="{x:.1}" y="{y}" {attributes}>{words}</text>"#)
}
