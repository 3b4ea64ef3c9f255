//! Our own back end, as its users see it.

use std::collections::BTreeSet;

use loupec_backend::{MachineCode, host_runs_kernels};
use serde_json::Value;

use crate::support::{assert_has, on_source};

/// More integers and floats than the registers pass, and all of them live through the loop.
const CROWDED: &str = r#"
    double mix(int n, long a, long b, long c, long d, long e, long f, long g, double p, double q,
               double r, double s, double t, double u, double v, double w, double x, double y) {
        for (int i = 0; i < n; i++) {
            long first = a;
            a = b + i, b = c, c = d, d = e, e = f, f = g, g = first;
            double start = p;
            p = q / 2, q = r, r = s, s = t, t = u, u = v, v = w, w = x, x = y, y = start;
        }
        return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + p - q + r - s + t - u + v - w + x - y;
    }
    int main(void) { printf("%.3f\n", mix(23, 1, 2, 3, 4, 5, 6, 7, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10)); }"#;

const SCALED: &str = r#"double x[999];
    int main(void) {
        for (int i = 0; i < 999; i++) x[i] = x[i] * 3 + i;
        printf("%g\n", x[998]);
    }"#;

fn runs_kernels() -> bool {
    MachineCode::is_supported() && host_runs_kernels()
}

fn rows(view: &str, registers: u8) -> Vec<Value> {
    let words = format!("analyze {view} -O0 --function mix --format json --registers {registers}");
    on_source(&words, CROWDED).json()["functions"][0]["rows"].as_array().unwrap().clone()
}

fn texts(list: &Value) -> impl Iterator<Item = &str> {
    list.as_array().unwrap().iter().map(|item| item.as_str().unwrap())
}

#[test]
fn a_program_runs_with_any_number_of_registers() {
    let expected = on_source("run -O0 --interpret", CROWDED).text();
    for count in 4..=16 {
        let words = format!("run -O0 --backend own --registers {count}");
        assert_eq!(on_source(&words, CROWDED).text(), expected, "{count}");
    }
}

#[test]
fn a_spilled_value_can_be_both_the_last_operand_and_the_result() {
    let each = |text: &str| String::from_iter((1..=18).map(|k| text.replace('#', &k.to_string())));
    for (kind, update) in [("double", "a# = x * # - a#;"), ("long", "a# = (x + #) << (a# & 7);")] {
        let (declarations, updates) = (each(&format!("{kind} a# = #;")), each(update));
        let source = format!(
            "{kind} f(int n) {{
                {declarations}
                for ({kind} x = 1; x < n; x++) {{ {updates} }}
                return {} 0;
            }}
            int main(void) {{ printf(\"%.0f\", (double)f(8)); }}",
            each("a# * # + ")
        );
        let expected = on_source("run -O0 --interpret", &source).text();
        for count in [4, 16] {
            let words = format!("run -O0 --backend own --registers {count}");
            assert_eq!(on_source(&words, &source).text(), expected, "{kind} {count}");
        }
    }
}

#[test]
fn the_width_and_the_back_end_decide_who_compiles_a_loop() {
    if !runs_kernels() {
        return;
    }
    let is_wide =
        |options| on_source(&format!("emit asm {options}"), SCALED).text().contains("ymm");
    assert!(["", "--vector-bits 256", "--cache 32K,1M", "--backend own"].into_iter().all(is_wide));
    let narrow = ["--vector-bits 128", "--vector-bits 128 --cache 32K,1M", "--backend cranelift"];
    assert!(!narrow.into_iter().any(is_wide));
}

#[test]
fn a_reordered_sum_is_the_same_at_every_width() {
    let source = r#"float x[9001], y[9001];
        int main(void) {
            for (int i = 0; i < 9001; i++) x[i] = 1.0f / (i + 1), y[i] = i % 7 - 2.9f;
            float sum = 0;
            for (int i = 0; i < 9001; i++) sum += x[i] * y[i];
            printf("%.9e\n", sum);
        }"#;
    let ways = ["--vector-bits 128", "--vector-bits 256", "--backend cranelift", "--interpret"];
    let outputs = ways.map(|way| on_source(&format!("run --fast-math {way}"), source).text());
    assert_eq!(BTreeSet::from(outputs.clone()).len(), 1, "{outputs:?}");
    assert_ne!(outputs[0], on_source("run", source).text());
}

#[test]
fn subscripts_that_lie_in_memory_need_no_gather_instruction() {
    let gathers = |subscript| {
        let source = format!(
            "int at[999]; float table[64], y[999];
            void f(void) {{ for (int i = 0; i < 999; i++) y[i] = table[{subscript}] * y[i] + 1; }}"
        );
        let code = on_source("emit mir --vector-bits 256", source).text();
        assert!(code.contains("vmulps.256"), "{code}");
        code.contains("vpgather")
    };
    assert!(!gathers("at[i]") && gathers("at[i] & 63"));
}

#[test]
fn an_address_keeps_no_old_counter_alive() {
    let has_displacement = |step| {
        let source = format!(
            "int f(int a[], long i) {{ for (; a[i + 1] < 0; i += {step}) {{}} return i > 0; }}"
        );
        let words = "emit mir -O0 --passes ssa,simplify,simplify-cfg,cse --backend own";
        on_source(words, source).text().contains("*4 + 4]")
    };
    assert!(!has_displacement(1) && has_displacement(2));
}

#[test]
fn a_product_and_a_sum_are_fused_only_under_contract() {
    let is_fused = |options| {
        let words = format!("emit mir --vector-bits 256 {options}");
        on_source(&words, SCALED).text().contains("vfmadd231pd.256")
    };
    assert!(is_fused("--fp contract") && !is_fused(""));
}

#[test]
fn a_kernel_stops_when_its_time_is_up() {
    let source = "int a[999];
        int main(void) {
            for (long t = 0; t < 1000000000000; t++) for (int i = 0; i < 999; i++) a[i] += t;
            printf(\"%d\", a[0]);
        }";
    for options in ["--threads 1", "--threads 2", "-O1 --backend own --registers 4"] {
        on_source(&format!("run --timeout 0.1 {options}"), source).fails(70, &["time limit"]);
    }
}

#[test]
fn the_machine_ir_has_virtual_registers_and_says_what_is_declined() {
    let text = on_source("emit mir -O0", CROWDED).text();
    assert_has(&text, &["kernel mix:", "vdivsd", "%i.1", "unless `--backend own` is given"]);
    assert_has(&text, &["`main` is left to Cranelift: it calls `mix`"]);
}

#[test]
fn the_call_that_is_blamed_is_the_one_among_the_vectors() {
    let source = "double x[999];
        int main(void) {
            scanf(\"%lf\", &x[0]);
            for (int i = 0; i < 999; i++) x[i] = exp(x[i]) / (x[i] * x[i] + 3) + sqrt(x[i]);
            printf(\"%g\", x[998]);
        }";
    let remarks = on_source("explain --only backend --vector-bits 256 --threads 1", source).text();
    assert_has(&remarks, &["it calls `exp`"]);
}

#[test]
fn registers_that_interfere_never_share_one() {
    for count in [4, 7, 16] {
        let nodes = rows("interference", count);
        let register_of = |name| &nodes.iter().find(|it| it["node"] == name).unwrap()["register"];
        for node in nodes.iter().filter(|node| node["register"] != "spilled") {
            assert!(
                texts(&node["neighbours"]).all(|it| *register_of(it) != node["register"]),
                "{node}"
            );
        }
        assert!(nodes.iter().any(|node| node["degree"].as_u64() > Some(8)));
    }
}

#[test]
fn fewer_registers_spill_more_and_the_scan_and_the_remarks_say_why() {
    let spilled =
        |count| rows("intervals", count).iter().filter(|it| it["register"] == "spilled").count();
    assert!(spilled(4) > spilled(7) && spilled(7) > spilled(16));
    let steps = rows("allocation", 4);
    assert!(steps.is_sorted_by_key(|step| step["position"].as_u64()));
    assert!(steps.iter().any(|step| step["reason"].as_str().unwrap().starts_with("none is free")));
    let remarks = on_source("explain -O0 --backend own --registers 4", CROWDED).text();
    let count = format!("`mix` spills {} intervals", spilled(4));
    assert_has(&remarks, &[&count, "none of the 4 general registers is free"]);
    assert_has(&remarks, &["Cranelift compiles `main`: it calls `mix`"]);
}

#[test]
fn the_graph_for_graphviz_has_each_edge_once() {
    let words = "analyze interference -O0 --function mix --format dot --registers 4";
    let graph = on_source(words, CROWDED).text();
    let edges = graph.lines().filter(|line| line.contains(" -- ") && !line.contains("dashed"));
    let degrees = rows("interference", 4).into_iter().map(|node| node["degree"].as_u64().unwrap());
    assert_eq!(2 * edges.count() as u64, degrees.sum::<u64>());
}

#[test]
fn options_that_make_no_sense_are_refused() {
    for (words, cause) in [
        ("run --registers 3", "from 4"),
        ("run --registers 17", "to 16"),
        ("run --vector-bits 512", "128 and 256"),
        ("run --backend cranelift --registers 8", "switches off"),
        ("analyze intervals --format dot", "only `analyze interference`"),
        ("emit mir --function main.kernel1", "`--function main` also shows"),
    ] {
        on_source(words, SCALED).fails(2, &[cause]);
    }
}

#[test]
fn a_call_outside_a_loop_does_not_put_its_sum_in_memory() {
    let source = r#"double w[4000];
        int main(void) {
            double sum = 0;
            for (int round = 0; round < 300; round++) {
                for (int i = 0; i < 4000; i++) sum += w[i];
                if (sum == 5) printf("%d\n", round);
            }
            puts("total");
            printf("%g\n", sum);
        }"#;
    if !runs_kernels() {
        return;
    }
    let code = on_source("emit asm -O1", source).text();
    let block = code.split("\n.L").find(|block| block.contains("addsd")).unwrap();
    let body = &block[..block.find("\n    j").unwrap()];
    assert!(body.contains("addsd") && !body.contains("rsp"), "{body}");
}
