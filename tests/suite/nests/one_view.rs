//! `deps` and `explain` see a nest alike, however its bounds, counters and body are disguised.

use super::*;
use loupec::passes::loops::NestReport;

/// Ways to write the same nest. Each replaces some text, and keeps every line where it is.
const DISGUISES: [(&str, &str); 7] = [
    ("for (int ", "for ("),
    ("1 * n + ", "1 * MIN(n, n * 2 - 1) + "),
    ("1 * n + ", "1 * lengths[n & 3] + "),
    ("1 * n + ", "1 * twice(n) / 2 + "),
    (") ^ 21;", ") ^ 21; spare = i; total += spare;"),
    (") ^ 21;", ") ^ 21; clear(i);"),
    (") ^ 21;", ") ^ 21; if (a[0][0] == 5) return;"),
];

const HELPERS: &str = "int i, j, k, p, q, r, spare, total, lengths[4]; long rows[99][8]; \
    int twice(int x) { return 2 * x; } \
    void clear(int row) { for (int z = 0; z < 8; z++) rows[row][z] = 0; } ";

fn disguised(random: &mut Rng) -> String {
    let source = imperfect(random, 30, 3).source();
    let mut kernel = source[..source.find("void fill").unwrap()].to_owned();
    for (plain, disguise) in DISGUISES.into_iter().filter(|_| random.u8(..4) == 0) {
        kernel = kernel.replace(plain, disguise);
    }
    format!("#define MIN(x, y) ((x) < (y) ? (x) : (y))\n{HELPERS}{kernel}")
}

fn nests_of_kernel(program: &Program) -> Vec<NestReport> {
    let mut nests = describe(program.module(), &Request::default(), false).unwrap();
    // Line 2 has the loop of `clear`, which `deps` lists under that function.
    nests.retain(|nest| nest.function == "kernel" && nest.location.line > 2);
    nests
}

#[test]
fn deps_and_explain_agree_on_what_is_modelled_and_what_is_parallel() {
    let mut options = Options::default();
    // With these left out, remarks are about the loops in the order that they were written.
    (options.disabled, options.wants_remarks) =
        (["schedule", "tile", "unroll-rows"].map(String::from).into(), true);
    let mut tally = BTreeMap::new();
    for mut random in cases(300) {
        let source = disguised(&mut random);
        let mut program = Program::translate(Source::new("nest.c", &source), &options).unwrap();
        let written = nests_of_kernel(&program);
        while program.next_pass().unwrap().name != "reductions" {
            program.run_next_pass().unwrap();
        }
        // A statement that the next one overwrites is gone for `-O2`, with its dependences.
        if program.remarks().iter().any(|remark| remark.pass == "dse") {
            continue;
        }
        let verdicts = |nests: &[NestReport]| {
            Vec::from_iter(nests.iter().map(|nest| (nest.location, nest.parallel.clone())))
        };
        assert_eq!(verdicts(&written), verdicts(&nests_of_kernel(&program)), "{source}");
        while program.next_pass().unwrap().name != "vectorize" {
            program.run_next_pass().unwrap();
        }

        for nest in &written {
            let mut remarks = program.remarks();
            remarks.retain(|remark| remark.location == nest.location);
            let says = |text: &str| remarks.iter().any(|remark| remark.message.contains(text));
            let refusal = nest.obstacle.as_deref().unwrap_or_default();
            let is_refused =
                says(&format!("cannot model this nest: {refusal}")) || says("as a search");
            assert_eq!(is_refused, nest.obstacle.is_some(), "{source}");
            *tally.entry(if is_refused { "refused" } else { "modelled" }).or_insert(0) += 1;
            for (name, &is_parallel) in nest.loops.iter().zip(&nest.parallel) {
                let is_free = says(&format!("`{name}` carries no dependence"));
                // A sum into a cell binds threads alone, and the remark says so.
                let carries = says(&format!("`{name}` carries the")) && !says("this cell cannot");
                assert!(if is_parallel { !carries } else { !is_free }, "`{name}` in\n{source}");
                *tally.entry("parallel").or_insert(0) += usize::from(is_free);
                *tally.entry("carrying").or_insert(0) += usize::from(carries);
            }
        }
    }
    assert!(tally.len() == 4 && tally.values().all(|&count| count >= 10), "{tally:?}");
}
