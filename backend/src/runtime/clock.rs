//! The time, as `clock`, `time` and their kin read it.

use std::time::Duration;

use loupec_system::{Instant, calendar_time};

/// How far each reading advances a simulated clock. A loop that waits for a second soon ends.
const TICK: Duration = Duration::from_millis(1);

/// When a simulated run begins: the start of the year 2000.
const SIMULATED_DATE: Duration = Duration::from_secs(946_684_800);

pub(super) enum Clock {
    Real { start: Instant },
    Simulated { elapsed: Duration },
}

impl Clock {
    pub fn start(is_simulated: bool) -> Self {
        match is_simulated {
            true => Self::Simulated { elapsed: Duration::ZERO },
            false => Self::Real { start: Instant::now() },
        }
    }

    /// The time since the run began, or since 1970.
    pub fn read(&mut self, is_calendar: bool) -> Duration {
        match self {
            Self::Real { .. } if is_calendar => calendar_time(),
            Self::Real { start } => start.elapsed(),
            Self::Simulated { elapsed } => {
                *elapsed += TICK;
                if is_calendar { SIMULATED_DATE + *elapsed } else { *elapsed }
            }
        }
    }
}
