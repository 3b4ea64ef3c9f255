//! `rand`, with glibc's sequence: the additive generator r(i) = r(i - 31) + r(i - 3), of which each
//! result is all but the lowest bit. See Knuth, The Art of Computer Programming, section 3.2.2.

const LONG_LAG: usize = 31;
const SHORT_LAG: usize = 3;

pub(super) struct Random {
    /// The latest terms, as a ring.
    terms: [u32; LONG_LAG],
    oldest: usize,
}

impl Random {
    /// The first terms come from Park and Miller's generator, and ten rounds are then thrown away.
    pub fn seeded(seed: u32) -> Self {
        let mut terms = [seed.max(1); LONG_LAG];
        for next in 1..LONG_LAG {
            let previous = i64::from(terms[next - 1].cast_signed());
            terms[next] = (16_807 * previous).rem_euclid(i32::MAX.into()) as u32;
        }
        let mut random = Self { terms, oldest: SHORT_LAG };
        for _ in 0..10 * LONG_LAG {
            random.next();
        }
        random
    }

    pub fn next(&mut self) -> u32 {
        let recent = self.terms[(self.oldest + LONG_LAG - SHORT_LAG) % LONG_LAG];
        let term = self.terms[self.oldest].wrapping_add(recent);
        self.terms[self.oldest] = term;
        self.oldest = (self.oldest + 1) % LONG_LAG;
        term >> 1
    }
}
