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

    /// The program and its loss, if some way of running it at -O2 is over 10% slower than a lower level.
    fn harm(&self, row: &Row) -> Option<String> {
        let times = |are_lower| {
            let all = self.racers.iter().zip(&row.times);
            all.filter(move |(racer, _)| racer.is_lower_level() == are_lower).map(|(_, &time)| time)
        };
        let loss = times(false).max()?.div_duration_f64(times(true).min()?) - 1.0;
        (loss > 0.1).then(|| format!("{} ({:.0}%)", row.program, 100.0 * loss))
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

        let least = |at: usize| {
            let multiples =
                self.rows.iter().map(|row| row.times[at].div_duration_f64(row.times[0]));
            format!("{:.2}", multiples.fold(f64::INFINITY, f64::min))
        };
        line("the same, where it is least", (0..self.racers.len()).map(least).collect())?;

        let has_choice = self.racers.iter().filter(|racer| racer.is_peer).count() > 1;
        if let Some(lead) = self.lead(|row| self.best_peer(row)).filter(|_| has_choice) {
            writeln!(formatter, "\nThe best peer on each takes {lead:.2} times as long.")?;
        }
        if self.racers.iter().filter(|racer| racer.is_lower_level()).count() > 1 {
            let harmed: Vec<_> = self.rows.iter().filter_map(|row| self.harm(row)).collect();
            let list = if harmed.is_empty() { "none".into() } else { harmed.join(", ") };
            writeln!(formatter, "\nOver 10% slower than the faster of -O0 and -O1: {list}.")?;
        }
        Ok(())
    }
}

fn milliseconds(time: &Duration) -> String {
    let figure = time.as_secs_f64() * 1000.0;
    format!("{figure:.*}", usize::from(figure < 30.0))
}
