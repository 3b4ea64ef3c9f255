//! The times of a race, and their form in Markdown.

use std::fmt;
use std::time::Duration;

use crate::racer::Racer;

pub struct Table {
    /// The first is the one that the others are compared with.
    pub racers: Vec<Racer>,
    pub rows: Vec<Row>,
}

pub struct Row {
    pub program: String,
    /// One for each racer.
    pub times: Vec<Duration>,
}

impl Table {
    /// The time of the fastest peer, if there is any peer.
    pub fn best_peer(&self, row: &Row) -> Option<Duration> {
        let times = self.racers.iter().zip(&row.times);
        times.filter(|(racer, _)| racer.is_peer).map(|(_, &time)| time).min()
    }

    /// The geometric mean of how many times as fast the first racer is as `rival`.
    fn lead(&self, rival: impl Fn(&Row) -> Option<Duration>) -> Option<f64> {
        let logarithm = |row: &Row| Some(rival(row)?.div_duration_f64(row.times[0]).ln());
        let sum: f64 = self.rows.iter().map(logarithm).sum::<Option<_>>()?;
        Some((sum / self.rows.len() as f64).exp())
    }
}

impl fmt::Display for Table {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut line = |first: &str, cells: Vec<String>| {
            writeln!(formatter, "| {first} | {} |", cells.join(" | "))
        };
        line("milliseconds", self.racers.iter().map(|racer| racer.name.clone()).collect())?;
        line("---", vec!["--:".into(); self.racers.len()])?;
        for Row { program, times } in &self.rows {
            line(program, times.iter().map(milliseconds).collect())?;
        }
        let leads = (0..self.racers.len()).filter_map(|at| self.lead(|row| Some(row.times[at])));
        line("time, as a multiple of the first", leads.map(|lead| format!("{lead:.2}")).collect())?;

        let has_choice = self.racers.iter().filter(|racer| racer.is_peer).count() > 1;
        match self.lead(|row| self.best_peer(row)).filter(|_| has_choice) {
            Some(lead) => {
                writeln!(formatter, "\nThe best peer on each takes {lead:.2} times as long.")
            }
            None => Ok(()),
        }
    }
}

fn milliseconds(time: &Duration) -> String {
    let figure = time.as_secs_f64() * 1000.0;
    format!("{figure:.*}", usize::from(figure < 30.0))
}
