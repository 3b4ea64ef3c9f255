//! gcc compiles a nest as it was written, as `deps` prints it and as `emit loops` prints it. All three
//! must leave the same arrays and results.

use std::fs;
use std::process::Command;

use serde_json::Value as Json;

use super::generate::{ARRAYS, Kernel, LARGEST_SIZE, LEAST_COUNT, LENGTH};
use crate::nests::case::cases;
use crate::support::{folder, on_source};

/// How many nests go into one file.
const BATCH: usize = 30;

/// What the printed code takes for granted. A check that stays has passed in the source too.
const PRELUDE: &str = "#include <limits.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#define min(x, y) ({ __auto_type x_ = (x); __auto_type y_ = (y); x_ < y_ ? x_ : y_; })
#define max(x, y) ({ __auto_type x_ = (x); __auto_type y_ = (y); x_ > y_ ? x_ : y_; })
#define old(cell) cell
#define check_bounds(...)
#define check_divisor(...)
static long floor_div(long x, long y) { return x / y - (x % y < 0); }
static const long block = 3;
static int runs, fallbacks;
";

#[test]
fn gcc_computes_the_same_from_what_is_printed() {
    if !cfg!(all(target_arch = "x86_64", target_os = "linux")) || gcc("int main(void) {}").is_err()
    {
        return println!("There is no gcc for x86-64 Linux, so nothing is compared with it.");
    }
    let kernels: Vec<_> = cases(BATCH as u64).map(Kernel::new).collect();
    let compared: Vec<_> = kernels.chunks(BATCH).map(compare).collect();
    let [by_deps, by_emit] = [0, 1].map(|view| compared.iter().map(|it| it[view]).sum::<usize>());
    println!(
        "of {} nests, gcc ran {by_deps} from deps and {by_emit} from emit loops",
        kernels.len()
    );
    assert!(by_deps.min(by_emit) * 4 > kernels.len() * 3, "too few nests have a model");
}

/// The numbers of nests that `deps` and `emit loops` have printed.
fn compare(kernels: &[Kernel]) -> [usize; 2] {
    let arrays: String =
        ARRAYS.iter().map(|(ty, name)| format!("{ty} {name}[{LENGTH}]; ")).collect();
    let mut source =
        format!("{arrays}int grid[{LENGTH}][{LENGTH}]; unsigned total; double results[4];\n");
    for (number, kernel) in kernels.iter().enumerate() {
        source += &kernel.function(&format!("source_{number}"), &kernel.nest);
    }
    let described = on_source("deps --format json", &source).json();
    let listing = on_source("emit loops", &source).text();

    let (mut versions, mut trials, mut counts) = (Vec::new(), String::new(), [0, 0]);
    for (number, kernel) in kernels.iter().enumerate() {
        let function = format!("source_{number}");
        let printed =
            [from_deps(&described, &function, kernel), from_listing(&listing, &function, kernel)];
        for (view, nest) in printed.into_iter().enumerate() {
            let Some(nest) = nest else { continue };
            let locals = kernel.locals.iter().map(|local| format!("{} {}; ", local.ty, local.name));
            let name = format!("{}_{number}", ["deps", "emit"][view]);
            trials += &format!("TRY({function}, {name}, {});\n", versions.len());
            versions.push((
                kernel,
                kernel.function(&name, &format!("{{ {}\n{nest}}}", String::from_iter(locals))),
            ));
            counts[view] += 1;
        }
    }
    let functions: String = versions.iter().map(|(_, text)| text.as_str()).collect();
    let program = format!("{PRELUDE}{source}{functions}{}", harness(&trials));
    let failures = gcc(&program).unwrap_or_else(|problem| panic!("{problem}"));
    let shown = failures.lines().map(|line| {
        let (kernel, text) = &versions[line.parse::<usize>().unwrap()];
        format!("{}is printed as\n{text}\n", kernel.function("source", &kernel.nest))
    });
    assert!(failures.is_empty(), "{}", String::from_iter(shown));
    counts
}

/// A `main` that prints the number of each version that differs from its source. It fails if the
/// printed code has too often not run.
fn harness(trials: &str) -> String {
    let each = |action: &str| String::from_iter(ARRAYS.map(|(_, name)| action.replace('@', name)));
    let (fill, mix) =
        (each("@[at] = (int)(next = next * 69069 + 1) >> at % 29; "), each("MIX(@[at]); "));
    format!(
        "static unsigned long state(void) {{
            unsigned long hash = total;
            #define MIX(x) {{ __auto_type value = x; unsigned long bits = 0; \\
                if (value == value) memcpy(&bits, &value, sizeof value); hash = hash * 1000003 + bits; }}
            for (int at = 0; at < {LENGTH}; at++) {{ {mix} MIX(results[at % 4]); }}
            for (int row = 100; row < 300; row++) for (int at = 100; at < 300; at++) hash = hash * 31 + grid[row][at];
            return hash;
        }}
        static void reset(void) {{
            unsigned next = total = 12345;
            for (int at = 0; at < {LENGTH}; at++) {{ {fill} results[at % 4] = 0; }}
            for (int row = 100; row < 300; row++) memcpy(grid[row], &a[row - 100], 200 * sizeof(int)), memcpy(&grid[row][200], b, 200 * sizeof(int));
        }}
        static const int sizes[][3] = {{{{{LARGEST_SIZE}, 7, -77777}}, {{4, {LARGEST_SIZE}, 1234567890}}, {{0, 5, 2}}, {{6, 0, -1}}}};
        #define RUN(function) (reset(), function(sizes[at][0], sizes[at][1], sizes[at][2]), state())
        #define TRY(source, version, number) for (int at = 0; at < 4; at++) {{ \\
            unsigned long expected = RUN(source); \\
            if (runs++, RUN(version) != expected) {{ printf(\"%d\\n\", number); break; }} }}
        int main(void) {{ {trials} return fallbacks * 5 > runs; }}\n"
    )
}

/// Loops that try every value of each counter, around the statements under their domains.
fn from_deps(described: &Json, function: &str, kernel: &Kernel) -> Option<String> {
    let nest = described["nests"].as_array()?.iter().find(|nest| nest["function"] == function)?;
    let items = |list: &Json| list.as_array().cloned().unwrap_or_default();
    let texts =
        |list: &Json| Vec::from_iter(items(list).iter().map(|it| it.as_str().unwrap().to_owned()));
    if nest["modelled"] != true {
        return None;
    }
    let mut code = String::new();
    for note in texts(&nest["scalars"]).iter().filter(|note| note.contains("is a temporary")) {
        let quoted: Vec<_> = note.split('`').collect();
        code += &format!("{} {};\n", quoted[3], quoted[1]);
    }
    let (mut open, bare) = (Vec::new(), |name: &str| name.split('@').next().unwrap().to_owned());
    for statement in items(&nest["statements"]) {
        let loops = texts(&statement["loops"]);
        while !loops.starts_with(&open) {
            open.pop();
            code += "}\n";
        }
        for name in loops[open.len()..].iter().map(|name| bare(name)) {
            let (first, step) =
                if kernel.counters[&*name].1 { (-LEAST_COUNT, "--") } else { (LEAST_COUNT, "++") };
            code += &format!(
                "for (long {name} = {first}; labs({name}) <= -({LEAST_COUNT}); {name}{step}) {{\n"
            );
        }
        open = loops;
        // The domain is about integers, and the statement about counters of the source's types.
        let typed = open.iter().map(|name| bare(name)).map(|name| {
            format!(
                "long {name}_value = {name}; {} {name} = {name}_value; ",
                kernel.counters[&*name].0
            )
        });
        let (domain, text) =
            (texts(&statement["domain"]).join(" && "), statement["text"].as_str()?);
        code += &format!("if ({domain}) {{ {}\n    {text} }}\n", String::from_iter(typed));
    }
    let guard = texts(&nest["assumptions"]).join(" && ");
    Some(guarded(&guard, &(code + &"}\n".repeat(open.len())), kernel))
}

/// The new nest, with its temporaries declared.
fn from_listing(listing: &str, function: &str, kernel: &Kernel) -> Option<String> {
    let heading = format!(", in {function}\n");
    let nest = listing.split_once(&heading)?.1.split("\n\n").next()?;
    let declared = |line: &str| match line
        .strip_prefix("// temporary: ")
        .map(|it| it.split_once('[').ok_or(it))
    {
        Some(Ok((row, _))) => {
            let (ty, name) = row.rsplit_once(' ').unwrap();
            format!("{ty} {name}_cells[400], *{name} = {name}_cells + 200;\n")
        }
        Some(Err(scalar)) => format!("{scalar};\n"),
        None => format!("{line}\n"),
    };
    let guard = nest.lines().next()?.strip_prefix("// the original nest runs unless ");
    let code = String::from_iter(nest.lines().map(declared));
    (!nest.starts_with("// not modelled")).then(|| guarded(guard.unwrap_or(""), &code, kernel))
}

/// `code`, with the original nest for when the guard fails. All subscripts are in bounds, so that is
/// only where a negative number is compared as unsigned, or a flat subscript overruns its row.
fn guarded(guard: &str, code: &str, kernel: &Kernel) -> String {
    let guard = if guard.is_empty() { "true" } else { guard };
    format!("if ({guard}) {{\n{code}}} else {{ fallbacks++; {} }}", kernel.nest)
}

/// What the program prints.
fn gcc(program: &str) -> Result<String, String> {
    let folder = folder(&[("program.c", program)]);
    let [source, binary] = ["program.c", "program"].map(|name| folder.path().join(name));
    let mut gcc = Command::new("gcc");
    gcc.args("-O0 -w -fwrapv -ffp-contract=off -fno-builtin -frounding-math".split(' '));
    let compiled = gcc.arg(&source).arg("-o").arg(&binary).arg("-lm").output();
    let compiled = compiled.map_err(|error| error.to_string())?;
    if !fs::exists(&binary).is_ok_and(|exists| exists) {
        return Err(String::from_utf8_lossy(&compiled.stderr).into());
    }
    let finished = Command::new(binary).output().map_err(|error| error.to_string())?;
    let output = String::from_utf8_lossy(&finished.stdout).into_owned();
    if finished.status.success() {
        Ok(output)
    } else {
        Err(format!("{}\n{output}", finished.status))
    }
}
