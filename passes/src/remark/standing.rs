//! From all that was said to what still holds, said once.
//!
//! A pass speaks each time that it runs and for each copy of the code, and it cannot know what later
//! passes will do.

use std::collections::BTreeSet;

use loupec_ir::{Location, Module};
use rustc_hash::{FxHashMap, FxHashSet};

use super::source::{OperationKind, kind_of};
use super::versions::{CallChain, CodeVersion};
use super::{Record, Remark, Remarks, Verdict, fallback_values};

impl Record {
    /// The question that the record answers: what a pass does with a piece of code.
    fn question(&self) -> (&str, Location, Option<OperationKind>, &CodeVersion) {
        (&self.remark.pass, self.remark.location, self.subject.map(kind_of), &self.version)
    }
}

impl Remarks {
    /// The remarks that hold of `module`, which the passes so far have made, in the source's order.
    /// With each comes the number of the run that made it, counting each [`Self::begin_pass`] from 1.
    pub fn standing(&self, module: &Module) -> Vec<(usize, Remark)> {
        let mut records: Vec<_> = self.records.iter().collect();
        self.drop_overtaken_misses(&mut records, module);
        drop_later_answers(&mut records);
        drop_disputed(&mut records);
        drop_half_said(&mut records);
        let mut standing = self.merge_versions(&records);
        standing.sort_by_key(|(_, remark)| remark.location);
        standing
    }

    /// A miss stands only if the pass's latest run still reports it, and if it is about a check or
    /// an access, only while that is there.
    fn drop_overtaken_misses(&self, records: &mut Vec<&Record>, module: &Module) {
        if records.iter().all(|record| record.remark.verdict != Verdict::Missed) {
            return;
        }
        let latest: FxHashMap<_, _> = self.runs.iter().zip(1..).collect();
        let mut survivors = FxHashSet::default();
        for function in module.functions.values() {
            let fallback = fallback_values(function);
            for value in function.instructions().filter(|&value| !fallback.contains(value)) {
                let kind = function.opcode(value).map(kind_of);
                survivors.insert((function.source_name(), function[value].location, kind));
            }
        }
        records.retain(|Record { remark, run, host, subject, .. }| {
            let effect = subject.filter(|opcode| !opcode.is_pure() && !opcode.is_division());
            let survives = |opcode| {
                let places = [remark.location, Location::UNKNOWN];
                places.iter().any(|&at| survivors.contains(&(host, at, Some(kind_of(opcode)))))
            };
            remark.verdict != Verdict::Missed
                || latest.get(&remark.pass).is_none_or(|latest| latest == run)
                    && effect.is_none_or(survives)
        });
    }

    /// Makes one remark of those that differ only in their version, and says which versions they are.
    fn merge_versions(&self, records: &[&Record]) -> Vec<(usize, Remark)> {
        let mut groups = Vec::<Vec<&Record>>::new();
        let mut positions = FxHashMap::default();
        for &record in records {
            let position = *positions.entry(&record.remark).or_insert(groups.len());
            groups.resize_with(groups.len().max(position + 1), Vec::new);
            groups[position].push(record);
        }
        let is_general =
            |group: &[&Record]| group.iter().any(|record| record.version == CodeVersion::General);
        let place = |record: &Record| (record.run, record.remark.location);
        let special = groups.iter().filter(|group| !is_general(group));
        let special: FxHashSet<_> = special.flatten().map(|record| place(record)).collect();

        let merge = |group: &Vec<&Record>| {
            let mut remark = group[0].remark.clone();
            if !is_general(group) {
                let (chains, conjunction) = calls_of(group);
                qualify(
                    &mut remark,
                    &format!("for {}", self.versions.describe(&chains, conjunction)),
                );
                let outermost = chains.iter().map(|chain| chain[chain.len() - 1].clone());
                remark.calls = BTreeSet::from_iter(outermost).into_iter().collect();
            } else if special.contains(&place(group[0])) {
                let qualifier = format!("in the general version of `{}`", remark.function);
                qualify(&mut remark, &qualifier);
            }
            (group[0].run, remark)
        };
        groups.iter().map(merge).collect()
    }
}

/// Once a run of a pass has dealt with a piece of code, later runs see only what it has left.
fn drop_later_answers(records: &mut Vec<&Record>) {
    let mut first_runs = FxHashMap::default();
    records.retain(|record| {
        let first_run = first_runs.get(&record.question()).copied();
        if first_run.is_none() && record.remark.verdict != Verdict::Missed {
            first_runs.insert(record.question(), record.run);
        }
        // With no place of its own, as in IR that has none, it may be about any other code.
        !record.has_place || first_run.is_none_or(|run| run == record.run)
    });
}

/// What differs from one unrolled iteration to the next does not hold of the source.
fn drop_disputed(records: &mut Vec<&Record>) {
    let mut answers = FxHashMap::<_, FxHashSet<_>>::default();
    for record in records.iter().filter(|record| record.is_on_copy) {
        answers.entry(record.question()).or_default().insert(&record.remark.message);
    }
    records.retain(|record| {
        !record.is_on_copy || record.subject.is_none() || answers[&record.question()].len() == 1
    });
}

/// "`n > 4` is always true" adds nothing to "`n > 4` is always true, so the branch goes".
fn drop_half_said(records: &mut Vec<&Record>) {
    let with_consequence = records.iter().filter_map(|Record { remark, run, .. }| {
        Some((*run, remark.location, remark.message.split_once(", so ")?.0))
    });
    let findings: FxHashSet<_> = with_consequence.collect();
    records.retain(|Record { remark, run, .. }| {
        !findings.contains(&(*run, remark.location, &*remark.message))
    });
}

/// The calls that a group of records is about, and the word that goes between them.
fn calls_of(group: &[&Record]) -> (Vec<CallChain>, &'static str) {
    let (mut sure, mut possible, mut guesses) = (BTreeSet::new(), BTreeSet::new(), 0);
    for record in group {
        match &record.version {
            CodeVersion::General => {}
            CodeVersion::For(chains) => sure.extend(chains.iter().cloned()),
            CodeVersion::Among(chains) => {
                possible.extend(chains.iter().cloned());
                guesses += usize::from(!record.is_on_copy);
            }
        }
    }
    let is_each = guesses >= possible.difference(&sure).count();
    let chains = match is_each {
        true => &sure | &possible,
        false if sure.is_empty() => possible,
        false => sure.clone(),
    };
    // What holds for a call holds however that call is reached.
    let is_implied =
        |chain: &&CallChain| (1..chain.len()).any(|end| chains.contains(&chain[..end]));
    let named = chains.iter().filter(|chain| !is_implied(chain)).cloned().collect();
    (named, if is_each || !sure.is_empty() { "and" } else { "or" })
}

/// Ends the remark's first line with `qualifier`.
fn qualify(remark: &mut Remark, qualifier: &str) {
    let end = remark.message.find('\n').unwrap_or(remark.message.len());
    remark.message.insert_str(end, &format!(" [{qualifier}]"));
}
