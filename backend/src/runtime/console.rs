//! A program's input, output and stopwatch.

use std::io::{self, BufRead, BufReader, BufWriter, ErrorKind, Read, Write};
use std::sync::Arc;

use cranelift_entity::SecondaryMap;
use loupec_ir::format::{self, Direction, Piece};
use loupec_ir::{Module, Opcode, Scalar, TextId};
use loupec_system::Instant;

use super::{print, scan};
use crate::failure::Stop;
use crate::{Failure, Streams};

const BUFFER_BYTES: usize = 1 << 15;
const END_OF_FILE: i32 = -1;

pub(crate) struct Console<'a> {
    module: &'a Module,
    input: BufReader<&'a mut (dyn Read + Send)>,
    /// A terminal can be read again after its end, but as in C the end is final.
    has_input_ended: bool,
    output: BufWriter<&'a mut (dyn Write + Send)>,
    is_interactive: bool,
    /// The formats that have been used, for output and for input.
    formats: [SecondaryMap<TextId, Option<Arc<[Piece]>>>; 2],
    stopwatch: Instant,
}

impl<'a> Console<'a> {
    pub fn new<'s: 'a>(module: &'a Module, streams: Streams<'s>) -> Self {
        Self {
            module,
            input: BufReader::with_capacity(BUFFER_BYTES, streams.input),
            has_input_ended: false,
            output: BufWriter::with_capacity(BUFFER_BYTES, streams.output),
            is_interactive: streams.is_interactive,
            formats: Default::default(),
            stopwatch: Instant::now(),
        }
    }

    /// Carries out an instruction of input or output, and returns its result.
    ///
    /// An operand that is a text is given by its number. `scanf` hands each value that it has read
    /// to `store`, with the pointer that it is for.
    pub fn perform(
        &mut self,
        opcode: Opcode,
        operands: &[u64],
        mut store: impl FnMut(u64, Scalar, u64),
    ) -> Result<u64, Stop> {
        let result = match opcode {
            Opcode::Print => {
                let pieces = self.format(operands[0], Direction::Output);
                let (texts, arguments) = (&self.module.texts, &operands[1..]);
                let count = print::print(&mut self.output, &pieces, arguments, texts)?;
                self.show_finished_lines()?;
                i32::try_from(count).unwrap_or(-1)
            }
            Opcode::Scan => {
                let pieces = self.format(operands[0], Direction::Input);
                let mut pointers = operands[1..].iter();
                let assigned = scan::scan(self, &pieces, |scalar, bits| {
                    store(*pointers.next().expect("the verifier counts the pointers"), scalar, bits)
                })?;
                assigned.unwrap_or(END_OF_FILE)
            }
            Opcode::PutCharacter => {
                self.output.write_all(&[operands[0] as u8])?;
                self.show_finished_lines()?;
                i32::from(operands[0] as u8)
            }
            Opcode::GetCharacter => {
                self.peek()?.inspect(|_| self.advance()).map_or(END_OF_FILE, i32::from)
            }
            Opcode::Exit => return Err(Stop::Exit(operands[0] as i32)),
            Opcode::StartTimer => {
                self.stopwatch = Instant::now();
                0
            }
            Opcode::StopTimer => {
                let milliseconds = self.stopwatch.elapsed().as_secs_f64() * 1e3;
                // A closed standard error is no reason to stop the program.
                writeln!(loupec_system::stderr(), "timer: {milliseconds:.3} ms").ok();
                0
            }
            _ => unreachable!("{opcode:?} is not input or output"),
        };
        Ok(u64::from(result as u32))
    }

    /// Flushes the output, and turns the way that the program ended into the run's result.
    pub fn finish(mut self, ending: Result<i32, Stop>) -> Result<i32, Failure> {
        let flushed = self.output.flush();
        match ending {
            Ok(status) | Err(Stop::Exit(status)) => {
                flushed.map(|()| status).map_err(Failure::Output)
            }
            Err(Stop::Failure(failure)) => Err(failure),
        }
    }

    /// The next byte of the input. As in C, an input that cannot be read has ended.
    #[inline]
    pub(super) fn peek(&mut self) -> io::Result<Option<u8>> {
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
    pub(super) fn advance(&mut self) {
        self.input.consume(1);
    }

    fn show_finished_lines(&mut self) -> io::Result<()> {
        let is_due = self.is_interactive && self.output.buffer().contains(&b'\n');
        if is_due { self.output.flush() } else { Ok(()) }
    }

    fn format(&mut self, text: u64, direction: Direction) -> Arc<[Piece]> {
        let text = TextId::from_u32(text as u32);
        let parse = || format::parse(&self.module.texts[text], direction);
        let known = &mut self.formats[direction as usize][text];
        known.get_or_insert_with(|| parse().expect("the verifier checks formats").into()).clone()
    }
}
