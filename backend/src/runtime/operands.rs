//! The operands of an instruction of input or output, and the memory that they lead to.

use loupec_ir::{Definition, Function, Scalar, Texts, Value};

use crate::Failure;

/// An engine's memory. Each gives the runtime a word of its own choosing for a pointer.
pub(crate) trait Cells {
    fn load_byte(&mut self, pointer: u64, index: u64) -> Result<u8, Failure>;
    fn store(&mut self, pointer: u64, index: u64, scalar: Scalar, bits: u64)
    -> Result<(), Failure>;
}

/// The operands that are yet to be taken, each as a value of the IR and as a word.
pub(crate) struct Operands<'a> {
    pub function: &'a Function,
    pub values: &'a [Value],
    pub words: &'a [u64],
    pub cells: &'a mut dyn Cells,
}

/// A place for a string: a pointer, and the characters that its array has from there on.
#[derive(Clone, Copy)]
pub(super) struct Buffer {
    pointer: u64,
    room: u64,
}

impl Operands<'_> {
    pub(super) fn word(&mut self) -> u64 {
        self.values.split_off_first();
        *self.words.split_off_first().expect("the verifier counts the operands")
    }

    pub(super) fn buffer(&mut self) -> Buffer {
        Buffer { pointer: self.word(), room: self.word() }
    }

    /// A literal or a string in memory, up to its end or to `limit` characters.
    pub(super) fn string(&mut self, texts: &Texts, limit: usize) -> Result<Vec<u8>, Failure> {
        if let Definition::Text(text) = self.function[self.values[0]].definition {
            self.word();
            let characters = texts[text].iter().copied().take_while(|&byte| byte != 0);
            return Ok(characters.take(limit).collect());
        }
        let (Buffer { pointer, room }, mut string) = (self.buffer(), Vec::new());
        while string.len() < limit {
            if string.len() as u64 == room {
                return Err(Failure::fault(match room {
                    0 => "a string is NULL, or starts at the end of its array",
                    _ => "a string is not terminated: there is no '\\0' in the rest of its array",
                }));
            }
            match self.cells.load_byte(pointer, string.len() as u64)? {
                0 => break,
                character => string.push(character),
            }
        }
        Ok(string)
    }

    /// Writes `string` and its terminator.
    pub(super) fn fill(&mut self, buffer: Buffer, string: &[u8]) -> Result<(), Failure> {
        let (Buffer { pointer, room }, needed) = (buffer, string.len() as u64 + 1);
        if needed > room {
            return Err(Failure::fault(format!(
                "a string is out of bounds: with its '\\0' it needs room for {needed}, but its array \
                 has room for {room}"
            )));
        }
        (0..).zip(string.iter().chain(&[0])).try_for_each(|(index, &character)| {
            self.cells.store(pointer, index, Scalar::I8, character.into())
        })
    }
}
