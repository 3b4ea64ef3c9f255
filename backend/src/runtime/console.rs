//! A program's dealings with the world: input and output, its arguments, the time and `rand`.

use std::io::{self, BufWriter, Write};
use std::sync::Arc;

use cranelift_entity::SecondaryMap;
use loupec_ir::format::{self, Direction, Piece};
use loupec_ir::{Module, Opcode, TextId};
use loupec_system::Instant;

use super::clock::Clock;
use super::input::{Input, Terminal};
use super::random::Random;
use super::{Operands, print, scan};
use crate::failure::Stop;
use crate::{Environment, Failure};

const END_OF_FILE: i32 = -1;
const STANDARD_OUTPUT: u32 = 1;
const STANDARD_ERROR: u32 = 2;

pub(crate) struct Console<'a> {
    module: &'a Module,
    terminal: Terminal<'a>,
    is_quiet: bool,
    /// The formats that have been used, for output and for input.
    formats: [SecondaryMap<TextId, Option<Arc<[Piece]>>>; 2],
    /// End to end, with a zero after each.
    arguments: Vec<u8>,
    stopwatch: Instant,
    clock: Clock,
    random: Random,
}

impl<'a> Console<'a> {
    pub fn new<'s: 'a>(module: &'a Module, environment: Environment<'s>) -> Self {
        let given = environment.arguments.iter().map(Vec::as_slice);
        let arguments = [module.source_name.as_bytes()].into_iter().chain(given);
        Self {
            module,
            terminal: Terminal::new(environment.streams),
            is_quiet: environment.is_quiet,
            formats: Default::default(),
            arguments: arguments.flat_map(|word| word.iter().copied().chain([0])).collect(),
            stopwatch: Instant::now(),
            clock: Clock::start(environment.has_simulated_clock),
            random: Random::seeded(1),
        }
    }

    /// Carries out an instruction, and returns its result. A text is given by its number.
    pub fn perform(&mut self, opcode: Opcode, operands: &mut Operands) -> Result<u64, Stop> {
        let result = match opcode {
            Opcode::Print => self.print_to(STANDARD_OUTPUT, operands)?,
            Opcode::PrintTo => self.print_to(operands.word() as u32, operands)?,
            Opcode::PrintInto => self.print_into(operands)?,
            Opcode::Scan => {
                let pieces = self.format(operands.word(), Direction::Input);
                scan::scan(&mut self.terminal, &pieces, operands)?.unwrap_or(END_OF_FILE)
            }
            Opcode::ScanFrom => {
                let string = operands.string(&self.module.texts, usize::MAX)?;
                let pieces = self.format(operands.word(), Direction::Input);
                scan::scan(&mut &string[..], &pieces, operands)?.unwrap_or(END_OF_FILE)
            }
            Opcode::PutCharacter => {
                let character = operands.word() as u8;
                self.terminal.output.write_all(&[character])?;
                self.terminal.show_finished_lines()?;
                character.into()
            }
            Opcode::GetCharacter => {
                let next = self.terminal.peek()?;
                next.inspect(|_| self.terminal.advance()).map_or(END_OF_FILE, i32::from)
            }
            Opcode::Flush => self.terminal.output.flush().map(|()| 0)?,
            Opcode::Exit => return Err(Stop::Exit(operands.word() as i32)),
            Opcode::StartTimer => {
                self.stopwatch = Instant::now();
                0
            }
            Opcode::StopTimer => {
                let milliseconds = self.stopwatch.elapsed().as_secs_f64() * 1e3;
                writeln!(self.standard_error(), "timer: {milliseconds:.3} ms").ok();
                0
            }
            Opcode::Clock => return Ok(self.clock.read(operands.word() != 0).as_nanos() as u64),
            Opcode::Random => self.random.next() as i32,
            Opcode::Seed => {
                self.random = Random::seeded(operands.word() as u32);
                0
            }
            Opcode::Argument => {
                let position = usize::try_from(operands.word()).unwrap_or(usize::MAX);
                self.arguments.get(position).map_or(END_OF_FILE, |&byte| byte.into())
            }
            _ => unreachable!("{opcode:?} is not input or output"),
        };
        Ok(u64::from(result as u32))
    }

    /// Flushes the output, and turns the way that the program ended into the run's result.
    pub fn finish(mut self, ending: Result<i32, Stop>) -> Result<i32, Failure> {
        let flushed = self.terminal.output.flush();
        match ending {
            Ok(status) | Err(Stop::Exit(status)) => {
                flushed.map(|()| status).map_err(Failure::Output)
            }
            Err(Stop::Failure(failure)) => Err(failure),
        }
    }

    fn print_to(&mut self, stream: u32, operands: &mut Operands) -> Result<i32, Stop> {
        let (pieces, texts) = (self.format(operands.word(), Direction::Output), &self.module.texts);
        let count = match stream {
            STANDARD_OUTPUT => print::print(&mut self.terminal.output, &pieces, operands, texts)?,
            STANDARD_ERROR => {
                // Where both streams go to one place, what they say then keeps its order.
                self.terminal.output.flush()?;
                let mut errors = BufWriter::new(self.standard_error());
                match print::print(&mut errors as &mut dyn Write, &pieces, operands, texts) {
                    // A closed standard error is no reason to stop the program.
                    Err(Stop::Failure(Failure::Output(_))) => usize::MAX,
                    count => count?,
                }
            }
            _ => usize::MAX,
        };
        self.terminal.show_finished_lines()?;
        Ok(i32::try_from(count).unwrap_or(END_OF_FILE))
    }

    fn print_into(&mut self, operands: &mut Operands) -> Result<i32, Stop> {
        let (buffer, size) = (operands.buffer(), operands.word());
        let pieces = self.format(operands.word(), Direction::Output);
        let mut start = Start { bytes: Vec::new(), limit: size.saturating_sub(1) };
        let count =
            print::print(&mut start as &mut dyn Write, &pieces, operands, &self.module.texts)?;
        if size > 0 {
            operands.fill(buffer, &start.bytes)?;
        }
        Ok(i32::try_from(count).unwrap_or(END_OF_FILE))
    }

    fn standard_error(&self) -> Box<dyn Write> {
        if self.is_quiet { Box::new(io::sink()) } else { Box::new(loupec_system::stderr()) }
    }

    fn format(&mut self, text: u64, direction: Direction) -> Arc<[Piece]> {
        let text = TextId::from_u32(text as u32);
        let parse = || format::parse(&self.module.texts[text], direction);
        let known = &mut self.formats[direction as usize][text];
        known.get_or_insert_with(|| parse().expect("the verifier checks formats").into()).clone()
    }
}

/// Keeps the start of what is written to it.
struct Start {
    bytes: Vec<u8>,
    limit: u64,
}

impl Write for Start {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let kept = (self.limit - self.bytes.len() as u64).min(bytes.len() as u64) as usize;
        self.bytes.try_reserve(kept)?;
        self.bytes.extend(&bytes[..kept]);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
