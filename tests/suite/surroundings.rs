//! What a program gets from outside: its arguments, the time, standard error and the heap.

use crate::support::{MODES, assert_has, command, finish, folder, on_file, on_source};

#[test]
fn the_words_after_two_dashes_are_the_arguments() {
    let source = r#"int main(int argc, char *argv[]) {
        for (char **word = argv + 1; *word; word++) printf("[%s]", *word);
        return argc + atoi(argv[1]);
    }"#;
    let folder = folder(&[("echo.c", source)]);
    for mode in MODES {
        let mut command = command(&format!("run {mode}"));
        command.arg(folder.path().join("echo.c")).args(["--", "10", "", "-O0", "é b"]);
        let run = finish(&mut command, b"");
        assert_eq!((run.status, &*run.output), (Some(15), "[10][][-O0][é b]"), "{mode}");
    }
    on_source("run", source).fails(70, &["NULL"]);
}

#[test]
fn the_file_may_follow_the_dashes_and_a_second_file_is_no_argument() {
    let folder = folder(&[("-a.c", "int main(int argc, char **argv) { return 10 + argc; }")]);
    let run = |words| finish(command(words).current_dir(folder.path()), b"");
    assert_eq!(run("run -- -a.c").status, Some(11));
    assert_eq!(run("run -- -a.c x y").status, Some(13));
    run("run ./-a.c b.c").fails(2, &["after `--`"]);
}

#[test]
fn check_blames_no_pass_for_the_time() {
    let source = r#"int main(void) {
        struct timespec now;
        clock_gettime(CLOCK_MONOTONIC, &now);
        srand(time(NULL));
        printf("%ld %ld %d\n", now.tv_nsec, clock(), rand());
    }"#;
    let folder = folder(&[("timed.c", source)]);
    assert_has(&on_file("check", &folder.path().join("timed.c")).text(), &["correct"]);
}

#[test]
fn a_simulated_clock_starts_with_the_year_2000_and_a_real_one_does_not() {
    let source = "int main(void) { time_t now = time(NULL); fputs(ctime(&now), stdout); }";
    assert_eq!(on_source("run --stats", source).output, "Sat Jan  1 00:00:00 2000\n");
    assert!(!on_source("run", source).text().contains("2000"));
}

#[test]
fn standard_error_is_a_stream_of_its_own() {
    let source = r#"int main(void) { fputs("out", stdout); fprintf(stderr, "%d!", 1); }"#;
    for mode in MODES {
        let run = on_source(&format!("run {mode}"), source);
        assert_eq!((&*run.output, &*run.errors), ("out", "1!"), "{mode}");
    }
}

#[test]
fn malloc_returns_null_past_the_limit_and_free_makes_room() {
    let source = r#"int main(void) {
        for (int round = 0; round < 3; round++) {
            char *first = malloc(30 << 20), *second = malloc(30 << 20), *huge = calloc(-1, 8);
            printf("%d%d%d ", first != NULL, second != NULL, huge != NULL);
            free(first), free(second);
        }
    }"#;
    for mode in MODES {
        let run = on_source(&format!("run --max-memory 64M {mode}"), source);
        assert_eq!(run.text(), "100 100 100 ", "{mode}");
    }
}
