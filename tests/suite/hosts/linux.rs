//! What only Linux can impose on a process, or tell about it.

mod memory;

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use crate::support::{Run, command, finish, folder};

/// Fills `a` on several threads, says so, and waits for the end of its input.
const PARALLEL: &str = r#"double a[1000][1000];
    int main(void) {
        for (int i = 0; i < 1000; i++) for (int j = 0; j < 1000; j++) a[i][j] = sin(i + j);
        printf("%.3f\n", a[999][999]);
        getchar();
    }"#;

/// Runs the binary by way of a `launcher`, which restricts its own process and then becomes it.
fn launched(launcher: &[&str], words: &str, input: &str) -> Run {
    let loupec = command(words);
    let mut command = Command::new(launcher[0]);
    command.args(&launcher[1..]).arg(loupec.get_program()).args(loupec.get_args());
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    finish(&mut command, input.as_bytes())
}

#[test]
fn a_host_that_refuses_executable_memory_interprets() {
    // `prctl(PR_SET_MDWE, PR_MDWE_REFUSE_EXEC_GAIN)`, which fails on a kernel before 6.3.
    let script = "import ctypes, os, sys
if ctypes.CDLL(None).prctl(*map(ctypes.c_ulong, [65, 1, 0, 0, 0])): sys.exit(77)
os.execv(sys.argv[1], sys.argv[1:])";
    let source = r#"int main(void) { printf("%d", 6 * 7); }"#;
    let run = launched(&["python3", "-c", script], "run -", source);
    match run.status {
        Some(77) => eprintln!("skipped: this kernel cannot refuse executable memory"),
        _ => assert_eq!(run.text(), "42"),
    }
}

#[test]
#[cfg(target_arch = "x86_64")]
fn a_run_has_as_many_threads_as_it_is_allowed() {
    let folder = folder(&[("a.c", PARALLEL)]);
    for threads in [1, 3] {
        // `--timeout` is left out, since it has a thread of its own.
        let mut command = command(&format!("run --threads {threads}"));
        let mut child = command.arg(folder.path().join("a.c")).spawn().unwrap();
        let line = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let found = fs::read_dir(format!("/proc/{}/task", child.id())).unwrap().count();
        assert!(child.wait().unwrap().success());
        assert_eq!((&*line, found), ("-0.053", threads));
    }
}
