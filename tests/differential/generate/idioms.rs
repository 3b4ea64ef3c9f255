//! Everyday inner loops: the kinds that the vectorizer has a mechanism for, their near misses, and
//! mixtures of them. They come from a grammar, in which `<name>` stands for any line of that rule.

use super::scalars::{LONG, Type};
use super::{Array, Generator};

/// The most iterations of a loop, and the room that a subscript has on either side.
const LONGEST: i64 = 210;
const ROOM: i64 = 24;

/// `T` is the type of the arrays. `i` starts at 0 and stays below `n`, `k` is a
/// small number that is known only at run time, and `p` and `q` point into `x` or `y`.
#[rustfmt::skip]
const GRAMMAR: &[(&str, &[&str])] = &[
    ("head", &[
        "for (i = 0; i < n; i++)", "for (i = 0; i < n; i++)", "for (int i = 0; i < n; i++)",
        "for (long i = 0; i <= n - 1; i++)", "for (unsigned i = 0; i < n; i++)",
        "for (i = n - 1; i >= 0; i--)", "for (i = 0; i < n; i += step)", "for (i = 0; i < n; i += 2)",
        "for (i = 0; i != n; i++)", "for (i = k & 7; i < n; i++)",
    ]),
    ("search", &[
        "for (i = 0; i < n && <test>; i++)", "for (i = 0; x[i] != stop; i++)", "for (i = n + 5; y[i] != stop; i--)",
        "for (i = 0; i < n && p[i] == q[i]; i++)", "for (i = 0; x[i] != stop && i < n; i++)",
    ]),
    ("statement", &[
        "<store>", "<store>", "<group>", "<unrolled>", "<hand>", "<record>", "<record>", "<filter>",
        "<sum>", "<leave>", "<narrow>", "<branch>", "<ring>", "<distance>", "<checked>", "<scalar>",
    ]),
    ("in", &["x", "x", "x", "p", "y"]),
    ("out", &["z", "z", "z", "y", "q"]),
    ("index", &[
        "i", "i", "i", "i", "i", "i + 1", "i + 4", "2 * i", "2 * i + 1", "3 * i + 2", "4 * i", "n - i",
        "2 * (n - i)", "i * step", "at[i]", "at[i] + i", "i + offset", "<wrapped>",
    ]),
    ("wrapped", &[
        "(i + 1) % n", "(i + n - 1) % n", "i > 0 ? i - 1 : 0", "i + 1 < n ? i + 1 : n - 1", "i == 0 ? n - 1 : i - 1",
        "(i + offset) & 63", "(i + offset) % (k + 21)", "8 + (i - k) % 40 / 5", "i < k ? i + 3 : i", "(unsigned char)(i + 200)",
    ]),
    ("read", &["<in>[i]", "<in>[i]", "<in>[<index>]", "rgb[i][<part>]", "u[round % 2][i + 1]", "rgb[at[i]][<part>]"]),
    ("part", &["0", "1", "2"]),
    ("value", &["<read>", "<read>", "<read> + <read>", "<read> * 3 - <read>", "<read> - key", "i", "<read> / 2"]),
    ("relation", &["<", ">", "<=", ">=", "==", "!="]),
    ("test", &[
        "<read> <relation> key", "<read> <relation> key", "<read> <relation> <read>", "x[i] > key && y[i] < x[i]",
        "x[i] == key || y[i] == key", "i % 3 == k", "!(x[i] > key)",
    ]),
    ("store", &[
        "<out>[<index>] = <value>;", "<out>[i] += <value>;", "if (<test>) <out>[i] = <value>;",
        "u[(round + 1) % 2][i] = u[round % 2][i + 1] + <value>;", "u[k & 1][i + 1] = u[round & 1][i] + 1;",
        "z[c++] = <value>;",
    ]),
    ("checked", &[
        "z[i] = x[at[i]] * y[i] + 1;", "sum += p[at[i] - 1];", "if (at[i] < 100) z[i] = x[2 * at[i]] + y[i] * 2;",
        "z[i] = <value> + 100 / at[i];", "assert(at[i] > 0); z[i] = <value>;", "z[i] = y[at[i]] * 3 + x[200 - at[i] / 2];",
    ]),
    ("group", &[
        "<out>[2 * i] = <value>; <out>[2 * i + 1] = <value>;",
        "rgb[i][0] = <value>; rgb[i][1] += key; rgb[i][2] = <value>;",
        "rgb[i][0] *= 2; rgb[i][1] *= 3; rgb[i][2] *= key;",
        "{ T t = rgb[i][0]; rgb[i][0] = rgb[i][2]; rgb[i][2] = t; }",
        "z[2 * i] = x[2 * i] * y[2 * i] - x[2 * i + 1] * y[2 * i + 1]; z[2 * i + 1] = x[2 * i] * y[2 * i + 1] + x[2 * i + 1] * y[2 * i];",
        "for (int j = 0; j < 3; j++) rgb[i][j] = rgb[i][j] / 2 + <in>[3 * i + j];",
    ]),
    ("unrolled", &[
        "z[2 * i] += key * x[2 * i]; z[2 * i + 1] += x[2 * i + 1] * key;",
        "z[4 * i] = x[4 * i] + y[4 * i]; z[4 * i + 1] = x[4 * i + 1] + y[4 * i + 1]; z[4 * i + 2] = x[4 * i + 2] - y[4 * i + 2]; z[4 * i + 3] = <in>[4 * i + 3] + y[4 * i + 3];",
        "z[i] = <in>[i + 4] * 3; z[i + 1] = <in>[i + 5] * 3; z[i + 2] = x[i + 6] * 5; z[i + 3] = x[i + 7] * 3;",
        "y[0] += <in>[i]; y[1] += <in>[i + 1]; y[2] += x[i + 2]; y[3] += x[i + 3];",
    ]),
    ("hand", &[
        "z[i] = <value> - first; first = <value>;", "{ T t = y[i]; y[i] = t - first; first = t; }",
        "z[i] = first + 2 * second; second = first; first = <value>;", "first = <value>; z[i] = first * second;",
        "z[i] = first; first = first + <read>;", "sum += <read> > first; first = <read>;", "second = first; first = second / 2 + <read>;",
    ]),
    ("record", &[
        "if (x[i] <relation> best) best = x[i];", "if (x[i] < best) { best = x[i]; place = i; }",
        "if (p[i] >= best) best = p[i], place = i;", "if (x[i] <relation> x[place]) place = i;",
        "if (<test>) place = i;", "if (<test>) { best = <value>; place = i; }", "best = fmax(best, <read>);",
        "if (x[i] > best) { second = best; best = x[i]; } else if (x[i] > second) second = x[i];",
        "if (place == 0 && <test>) place = i;", "best = <read> > best ? <read> : best;",
    ]),
    ("filter", &[
        "if (<test>) <out>[c++] = <value>;", "if (<test>) few[c++] = <value>;", "if (y[i] <relation> key) y[c++] = y[i];",
        "if (<test>) z[c++] = x[i]; else y[d++] = x[i];", "if (<test>) { z[c] = x[i]; at[c] = i; c++; }",
        "if (<test>) z[c] = x[i]; if (<test>) c++;", "if (<test>) z[++d] = x[i];", "if (<test>) continue; z[k + 3 + d++] = x[i];",
    ]),
    ("sum", &[
        "sum += <value>;", "sum += <read> * <read>;", "sum += abs(x[i] - y[i]);", "if (<test>) sum++;", "if (<test>) sum += <read>;",
        "sum += x[i] > y[i] ? x[i] - y[i] : y[i] - x[i];", "sum += (x[i] - p[i]) * (x[i] - p[i]);", "sum -= <read>;",
    ]),
    ("leave", &["if (<test>) break;", "if (<read> == key) break;", "if (x[i] == key) return i;", "if (x[i] > key) { place = i; break; }"]),
    ("limit", &["255", "255", "127", "32767", "65535", "254"]),
    ("floor", &["0", "0", "-128", "-32768", "1"]),
    ("sign", &["+", "-"]),
    ("narrow", &[
        "{ int s = <read> <sign> <read>; z[i] = s > <limit> ? <limit> : s; }",
        "{ int s = <read> <sign> <read>; z[i] = s > 255 ? 255 : s < 0 ? 0 : s; }",
        "{ int s = x[i] <sign> y[i]; if (s > 32767) s = 32767; if (s < -32768) s = -32768; z[i] = s; }",
        "{ int s = x[i] <sign> y[i]; s = s < <floor> ? <floor> : s; z[i] = s > 127 ? 127 : s; }",
        "z[i] = (<read> + <read> + <part>) / 2;", "z[i] = (int)(77 * <read> + 150 * <read>) >> (<part> + 7);",
        "z[i] = abs(<read> - <read>);", "z[i] = x[i] > y[i] ? x[i] - y[i] : <part>;", "z[i] = x[i] * y[i] / 255;",
    ]),
    ("branch", &[
        "if (i < k * 9) z[i] = <value>; else y[i] = <value>;", "if (i == 0) z[i] = 1; else z[i] = x[i - 1];",
        "if (i == 0 || i == n - 1) z[i] = 0; else z[i] = x[i - 1] + x[i + 1];",
        "if (<test>) z[i] = sqrt(fabs(x[i])) / 3;", "z[i] = x[i] > key ? 50.0 / (1 + y[i] * y[i]) : <value>;",
    ]),
    ("ring", &[
        "z[i] = x[place] + x[i]; place = i;", "<out>[i] = <in>[<wrapped>] + <in>[<wrapped>];", "y[i] += y[<wrapped>];",
        "z[i] += x[d]; d = d + 1 == k + 21 ? 0 : d + 1;", "<out>[<wrapped>] = <value>;",
    ]),
    ("scalar", &[
        "if (place >= 0) place = y[place] > key ? at[place] : at[place] / 2;", "first = y[at[i]] > key ? x[at[i]] : few[at[i] / 4];",
        "{ int t = at[i] - 90; if (t % 2 == 0) z[i] = t / 2; else z[i] = t / 4; }", "z[i] = 2 * <read>;",
        "{ int t = at[i] - k; if ((t & 3) <relation> 0) z[i] = t / 4; }",
        "if (at[i] & 1) place = ((unsigned)place * at[i] + 5) % (unsigned)(k + 3);",
        "z[i] = x[(unsigned char)at[i]] + few[at[i] & 63];", "y[(signed char)at[i] / 8 + 16] += 1;",
    ]),
    ("lag", &["2", "3", "4", "8", "12", "17", "k", "k", "step"]),
    ("distance", &["y[i + 24] = y[i + 24 - <lag>] / 2 + <read>;", "q[i + <lag> + 2] = p[i + 2] / 2 + 1;"]),
];

impl Generator {
    /// Writes a function with a few such loops, and one that tries it on many lengths. Returns a call of that.
    pub(super) fn idiom(&mut self) -> String {
        let kind = Type(self.pick(&[
            "int",
            "int",
            "float",
            "double",
            "unsigned char",
            "unsigned char",
            "short",
            "signed char",
            "unsigned short",
            "long",
        ]));
        let total = if kind.is_float() {
            self.word("int double")
        } else {
            self.word("int int long unsigned")
        };
        let (long, risks) = (4 * LONGEST + 2 * ROOM, !self.is_portable && self.chance(30));
        let shapes = [
            ("x", vec![long]),
            ("y", vec![long]),
            ("z", vec![long]),
            ("rgb", vec![LONGEST + ROOM, 3]),
            ("u", vec![2, LONGEST + ROOM]),
        ];
        let few = ("few", vec![if risks { 70 } else { 3 * LONGEST }]);
        let array = |(name, extents): (&str, _)| Array {
            name: name.into(),
            kind,
            extents,
            is_writable: true,
        };
        let arrays: Vec<_> = shapes.into_iter().chain([few]).map(array).collect();
        self.line(format!("#define T {kind}"));
        arrays
            .iter()
            .for_each(|it| self.line(format!("T {}{};", it.name, super::brackets(&it.extents))));
        self.line(format!("int at[{long}];"));

        let [kernel, driver] = ["function", "function"].map(|stem| self.name(stem));
        self.block(format!("static long {kernel}(T p[], T q[], int n, int k, int round, T key)"), |this| {
            this.line(format!("{total} sum = k;"));
            this.line("T first = 1, second = 2, best = p[0], stop = 99;");
            this.line("int i = -1, c = round % 3, d = 0, place = 0, step = round % 4 == 3 ? 3 : 1, offset = round * round % 23;");
            for _ in 0..this.pick(&[1, 1, 1, 1, 2, 3]) {
                this.everyday_loop();
            }
            this.line(r#"printf("%g %g %g %g\n", (double)sum, (double)first, (double)second, (double)best);"#);
            this.line("return i + 1000L * c + 1000000L * d + 1000000000L * place;");
        });
        self.block(format!("static int {driver}(void)"), |this| {
            this.block("for (int round = 0; round < 9; round++)", |this| {
                this.try_idiom(&kernel, &arrays, risks)
            });
            this.line("return 0;");
        });
        format!("{driver}()")
    }

    fn everyday_loop(&mut self) {
        let head = if self.chance(15) { "<search>" } else { "<head>" };
        let head = self.expand(head);
        self.block(head, |this| {
            for _ in 0..this.pick(&[1, 1, 1, 2, 2, 3]) {
                let statement = this.expand("<statement>");
                this.line(statement);
            }
        });
    }

    /// Fills the arrays, calls the `kernel`, and prints what it has done.
    fn try_idiom(&mut self, kernel: &str, arrays: &[Array], risks: bool) {
        let (modulus, scale) = (self.word("3 11 97 97 256 65536"), self.word("1 1 7 331"));
        for array in &arrays[..5] {
            let noise = format!(
                "(i * i * {} + i * round + {}) % {modulus}",
                self.between(1, 9),
                self.below(9)
            );
            let value = self.pick(&[
                format!("{noise} * {scale} - 2"),
                noise,
                "i / 3 % 90".into(),
                "-i % 90".into(),
            ]);
            self.each_element(array, |element| format!("{element} = {value};"));
        }
        self.line(format!(
            "for (int i = 0; i < {LONGEST} + 4; i++) at[i] = 1 + (i * 29 + round) % {LONGEST};"
        ));
        let (place, step) = (self.below(LONGEST), self.between(1, 23));
        let somewhere = format!("({place} + round * {step}) % {LONGEST}");
        if arrays[0].kind.is_float() && !self.is_portable {
            let special = self.pick(&["-0.0", "x[0] * 0 / (x[0] * 0)", "1e38 * 1e300"]);
            self.line(format!("x[{somewhere}] = {special};"));
        }
        if risks {
            let wrong = self.word("0 -1 100000");
            self.line(format!("if (round > 5) at[{somewhere}] = {wrong};"));
        }
        let stops = if risks { "if (round < 7) " } else { "" };
        self.line(format!("{stops}x[{place} * round % {LONGEST}] = y[5] = y[0] = 99;"));
        let pointers = self.pick(&[
            "x, y",
            "x, y",
            "y, z",
            "y, y",
            "y, &y[3]",
            "&y[5], y",
            "x, z",
            "&x[2], &z[round]",
            "&x[round], &y[1]",
        ]);
        let length = self.pick(&[somewhere.clone(), somewhere, "round * 8".into(), "129".into()]);
        let key = self.pick(&["round", "2", "x[round * 23]", "round * 11"]);
        let lag = self.pick(&["round * 3 - 2", "round", "16", "1"]);
        self.line(LONG.print(&format!("{kernel}({pointers}, {length}, {lag}, round, {key})")));
        let hash = self.hash(LONG, &arrays[1..]);
        self.line(LONG.print(&hash));
    }

    /// `text`, with a random line of its rule for each `<name>`.
    fn expand(&mut self, text: &str) -> String {
        let mut text = text.to_owned();
        while let Some((name, lines)) =
            GRAMMAR.iter().find(|(name, _)| text.contains(&format!("<{name}>")))
        {
            text = text.replacen(&format!("<{name}>"), self.pick(lines), 1);
        }
        text
    }
}
