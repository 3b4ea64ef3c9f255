//! Two levels of data cache, each 8-way set-associative with 64-byte lines, that evict the line
//! that was least recently used. A store fetches its line as a load does. Nothing is prefetched.

use super::observer::Observer;

const LINE_BYTES: u64 = 64;
const WAYS: usize = 8;

pub(super) struct Caches {
    pub levels: [Cache; 2],
}

impl Caches {
    pub fn new(bytes: [u64; 2]) -> Self {
        Self { levels: bytes.map(Cache::new) }
    }
}

impl Observer for Caches {
    #[inline]
    fn access(&mut self, address: u64, _is_write: bool) {
        let line = address / LINE_BYTES;
        if !self.levels[0].hits(line) {
            self.levels[1].hits(line);
        }
    }

    fn sweep(&mut self, address: u64, bytes: u64, _stride: u32) {
        if bytes > 0 {
            let lines = address / LINE_BYTES..(address + bytes).div_ceil(LINE_BYTES);
            lines.for_each(|line| self.access(line * LINE_BYTES, true));
        }
    }
}

pub(super) struct Cache {
    /// The lines in each set, the most recently used first. Line 0 is never accessed.
    sets: Vec<[u64; WAYS]>,
    pub misses: u64,
}

impl Cache {
    fn new(bytes: u64) -> Self {
        let sets = (bytes / LINE_BYTES) as usize / WAYS;
        Self { sets: vec![[0; WAYS]; sets.max(1)], misses: 0 }
    }

    #[inline]
    fn hits(&mut self, line: u64) -> bool {
        let count = self.sets.len() as u64;
        let index = if count.is_power_of_two() { line & (count - 1) } else { line % count };
        let mut moved = line;
        for way in &mut self.sets[index as usize] {
            moved = std::mem::replace(way, moved);
            if moved == line {
                return true;
            }
        }
        self.misses += 1;
        false
    }
}
