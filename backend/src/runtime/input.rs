//! What `scanf` and `getchar` read from.

use std::io::{self, BufRead, BufReader, BufWriter, ErrorKind, Read, Write};

use crate::Streams;

const BUFFER_BYTES: usize = 1 << 15;

/// Bytes, of which one can be seen ahead.
pub(super) trait Input {
    fn peek(&mut self) -> io::Result<Option<u8>>;
    fn advance(&mut self);
}

impl Input for &[u8] {
    fn peek(&mut self) -> io::Result<Option<u8>> {
        Ok(self.first().copied())
    }

    fn advance(&mut self) {
        self.split_off_first();
    }
}

/// Standard input, with the output that a prompt goes to.
pub(super) struct Terminal<'a> {
    input: BufReader<&'a mut (dyn Read + Send)>,
    /// A terminal can be read again after its end, but as in C the end is final.
    has_input_ended: bool,
    pub output: BufWriter<&'a mut (dyn Write + Send)>,
    is_interactive: bool,
}

impl<'a> Terminal<'a> {
    pub fn new<'s: 'a>(streams: Streams<'s>) -> Self {
        Self {
            input: BufReader::with_capacity(BUFFER_BYTES, streams.input),
            has_input_ended: false,
            output: BufWriter::with_capacity(BUFFER_BYTES, streams.output),
            is_interactive: streams.is_interactive,
        }
    }

    pub fn show_finished_lines(&mut self) -> io::Result<()> {
        let is_due = self.is_interactive && self.output.buffer().contains(&b'\n');
        if is_due { self.output.flush() } else { Ok(()) }
    }
}

impl Input for Terminal<'_> {
    /// As in C, an input that cannot be read has ended.
    #[inline]
    fn peek(&mut self) -> io::Result<Option<u8>> {
        if self.input.buffer().is_empty() && !self.has_input_ended {
            // The read may wait for someone who has yet to see the prompt.
            self.output.flush()?;
            while self.input.fill_buf().is_err_and(|error| error.kind() == ErrorKind::Interrupted) {
            }
            self.has_input_ended = self.input.buffer().is_empty();
        }
        Ok(self.input.buffer().first().copied())
    }

    #[inline]
    fn advance(&mut self) {
        self.input.consume(1);
    }
}
