//! Recursion that is too deep or too slow to run without the passes that remove it.

use crate::support::on_source;

#[test]
fn a_hundred_million_calls_need_no_stack() {
    let source = r#"
        long tail(long n, long sum) { return n == 0 ? sum : tail(n - 1, sum + n); }
        long accumulated(long n) { return n == 0 ? 0 : n + accumulated(n - 1); }
        bool is_odd(long n);
        bool is_even(long n) { return n == 0 ? true : is_odd(n - 1); }
        bool is_odd(long n) { return n != 0 && is_even(n - 1); }
        int main(void) {
            printf("%ld %ld %d\n", tail(100000000, 0), accumulated(100000000), is_even(100000000));
        }"#;
    for level in ["-O1", "-O2"] {
        assert_eq!(
            on_source(&format!("run {level}"), source).text(),
            "5000000050000000 5000000050000000 1\n"
        );
    }
}

#[test]
fn tables_work_on_threads_and_keep_run_time_errors() {
    let source = r#"
        long results[3000];
        long fib(int n, int d) { return n < 2 ? n / d : fib(n - 1, d) + fib(n - 2, d); }
        int main(void) {
            for (int i = 0; i < 3000; i++) results[i] = fib(i % 91, 1);
            for (int i = 0; i < 3000; i++) assert(results[i] == results[i % 91]);
            printf("%ld\n", results[90]);
            return fib(90, 0);
        }"#;
    assert_eq!(
        on_source("run --threads 4 --timeout 60", source).fails(70, &["zero"]).output,
        "2880067194370816120\n"
    );
}

#[test]
fn an_accumulator_regroups_floats_only_by_permission() {
    let source = r#"
        double harmonic(int n) { return n == 0 ? 0 : 1.0 / n + harmonic(n - 1); }
        int main(void) { printf("%.17g", harmonic(1000)); }"#;
    assert_eq!(on_source("run -O1", source).text(), "7.4854708605503433");
    assert_eq!(on_source("run -O1 --fp reassociate", source).text(), "7.4854708605503406");
}

#[test]
fn partial_results_do_not_stay_on_each_level_of_a_recursion() {
    let source = r#"
        int a[1000000] = {1};
        long walk(int depth, int n) {
            if (depth == 0) return 0;
            long squares = 0, sum = 0, bits = 0;
            int length = depth == 1 ? n : 2;
            for (int i = 0; i < length; i++) { squares += a[i] * a[i]; sum += a[i]; bits ^= a[i]; }
            return walk(depth - 1, n) * 3 % 1000 + squares + sum + bits;
        }
        int main(void) { printf("%ld", walk(100000, getchar() + 1000001)); }"#;
    assert!(on_source("emit ir", source).text().contains("parallel @"));
    let [plain, optimized] = ["-O0", "-O2"]
        .map(|level| on_source(&format!("run {level} --max-memory 160M"), source).text());
    assert_eq!(plain, optimized);
}
