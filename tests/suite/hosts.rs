//! Hosts with limits: little address space, no executable memory, few threads, a terminal.

use std::io::{self, Read};

use loupec::{Options, RunOptions, Source};

#[cfg(target_os = "linux")]
mod linux;

/// An input that, like a terminal, has more to give after it has ended.
struct Terminal(Vec<&'static [u8]>);

impl Read for Terminal {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.remove(0).read(buffer)
    }
}

#[test]
fn the_end_of_the_input_is_final() {
    let text = r#"int main(void) {
        int n = 0, first = scanf("%d", &n), second = scanf("%d", &n);
        printf("%d %d %d %d", first, second, n, getchar());
    }"#;
    let program = loupec::compile(Source::new("a.c", text), &Options::default()).unwrap();
    for interprets in [false, true] {
        let mut options = RunOptions::default();
        options.interprets = interprets;
        let (mut input, mut output) = (Terminal(vec![b"4", b"2", b"", b"7\n", b""]), Vec::new());
        program.run(&options, &mut input, &mut output).unwrap();
        assert_eq!(String::from_utf8_lossy(&output), "1 -1 42 -1");
    }
}
