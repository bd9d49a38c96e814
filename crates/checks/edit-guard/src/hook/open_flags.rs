//! The flags that stand in one file, and which of them an edit closes.
//!
//! A flag closes when its rule no longer fires on its code. A local rule is simply run again. Jev
//! is asked again about a judged flag, in the edit's own request, when the edit comes near it.

use std::collections::{HashMap, HashSet};

use ledger::Store;
use ledger::detail::Rewritten;
use rulebook::{Clause, Method, Rule, Side};
use serde::{Deserialize, Serialize};
use source::diff::{Kind, Line, Status};
use workspace::{Workspace, short_hash};

use crate::finding::{Finding, change_hash, undoing_hash};
use crate::guard::Guard;
use crate::plan::{Plan, Recheck};
use crate::review::{MOST_FLAGS_STORED, Review};

/// The most flags that are followed in one file. An older one closes only when its line goes.
const MOST_FOLLOWED: usize = 200;
/// The most flags that one edit asks about again, and the most bytes that each question quotes.
const MOST_RECHECKS: usize = 5;
const LONGEST_RECHECK: usize = 3_000;

/// They are kept for the file and not the session, since another session may make the fix.
pub(super) struct OpenFlags {
    store: Store,
    name: String,
    flags: Vec<OpenFlag>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct OpenFlag {
    pub id: String,
    pub fingerprint: String,
    pub suspects: Vec<String>,
}

/// What an edit did to a flag.
enum Effect {
    None,
    /// It changed one of the flag's lines, and the flag stands.
    Tried,
    /// It turned the flagged line into this one, which still breaks the rule.
    Rewrote(Line),
    Fixed,
}

/// What a clause's own rule says of the file as it now stands.
enum Rerun {
    Lines(Vec<Line>),
    /// For a rule about the file as a whole.
    File {
        is_fixed: bool,
    },
    /// Only Jev can say.
    Judged,
    /// The rule could not be run, or is about lines that are no longer there.
    Unknown,
}

impl Rerun {
    /// `flagged` are the numbers of the lines that may still hold a flag.
    fn of(clause: &Clause, flagged: &[usize], guard: &Guard, plan: &Plan) -> Self {
        let Some(rule) = finding_rule(clause, plan.path()) else {
            return Self::Judged;
        };
        match rule.method {
            Method::File(_) => Self::File {
                is_fixed: is_as_committed(guard, plan),
            },
            Method::Length { most_lines } => Self::File {
                is_fixed: plan
                    .edited()
                    .length()
                    .is_some_and(|length| length <= most_lines),
            },
            Method::Find {
                side: Side::Added, ..
            } => match plan.edited().standing_matches(rule, flagged) {
                Some(lines) => Self::Lines(lines),
                None => Self::Unknown,
            },
            _ => Self::Unknown,
        }
    }
}

impl OpenFlags {
    /// `file` is an absolute path. `shown` are the session's own unfixed flags in it, which stand in
    /// for a list that was lost or never written.
    pub fn load(workspace: &Workspace, file: &str, shown: Vec<OpenFlag>) -> Self {
        let store = Store::open_flags(workspace);
        let name = short_hash(&[file]);
        let flags = store.load(&name).unwrap_or(shown);
        Self { store, name, flags }
    }

    pub fn has(&self, id: &str) -> bool {
        self.flags.iter().any(|flag| flag.id == id)
    }

    /// Adds a question for each judged flag that has a line in the edit's sight.
    pub fn add_rechecks(&self, plan: &mut Plan) {
        let mut asked = HashSet::new();
        for flag in self.flags.iter().rev() {
            if asked.len() < MOST_RECHECKS
                && let Some(recheck) = flag.recheck(plan)
                && asked.insert(recheck.question_id.clone())
            {
                plan.add_recheck(recheck);
            }
        }
    }

    /// Notes in the review what became of the old flags, and adds its new ones. Returns the ids of
    /// the flags that the edit reacted to.
    pub fn settle(&self, guard: &Guard, plan: &Plan, review: &mut Review) -> Vec<String> {
        let mut reacted_to = Vec::new();
        let mut rewritten = Vec::new();
        let reruns = self.rerun_rules(guard, plan);
        for flag in &self.flags {
            match flag.effect_of_edit(reruns.get(flag.fingerprint.as_str()), guard, plan, review) {
                Effect::None => continue,
                Effect::Tried => {}
                Effect::Rewrote(line) => {
                    if guard.may_store_code_of(plan.path()) {
                        let code =
                            text::start(plan.stored_code(&line).trim(), ledger::LONGEST_LINE)
                                .to_owned();
                        review.detail.rewritten.push(Rewritten {
                            id: flag.id.clone(),
                            code,
                        });
                    }
                    rewritten.push(OpenFlag {
                        suspects: vec![undoing_hash(&line)],
                        ..flag.clone()
                    });
                }
                // The worklog finds the waiver and hides the flag, which nobody has fixed.
                Effect::Fixed
                    if flag
                        .clause(plan)
                        .is_some_and(|clause| plan.writes_waiver_of(clause)) => {}
                Effect::Fixed => {
                    review.detail.acted_on.push(flag.id.clone());
                    // Putting a forbidden file back as it was is not one more edit of it.
                    review.findings.retain(|finding| {
                        finding.clause.fingerprint != flag.fingerprint
                            || !is_about_files(&finding.clause)
                    });
                }
            }
            reacted_to.push(flag.id.clone());
        }
        if !reacted_to.is_empty() || !review.findings.is_empty() {
            self.save(rewritten, review);
        }
        reacted_to
    }

    /// Runs each flagged rule once, however many flags it has.
    fn rerun_rules(&self, guard: &Guard, plan: &Plan) -> HashMap<&str, Rerun> {
        let mut reruns = HashMap::new();
        if self.flags.is_empty() {
            return reruns;
        }
        let lines = lines_among(&self.flags, plan).unwrap_or_default();
        let flagged: Vec<usize> = lines.iter().map(|line| line.number).collect();
        for flag in &self.flags {
            if let Some(clause) = flag.clause(plan) {
                reruns
                    .entry(flag.fingerprint.as_str())
                    .or_insert_with(|| Rerun::of(clause, &flagged, guard, plan));
            }
        }
        reruns
    }

    fn save(&self, rewritten: Vec<OpenFlag>, review: &Review) {
        self.store.update(&self.name, |flags: &mut Vec<OpenFlag>| {
            if flags.is_empty() {
                flags.clone_from(&self.flags);
            }
            flags.retain(|flag| !review.detail.acted_on.contains(&flag.id));
            flags.retain(|flag| rewritten.iter().all(|newer| newer.id != flag.id));
            flags.extend(rewritten);
            for (index, finding) in review.findings.iter().enumerate().take(MOST_FLAGS_STORED) {
                flags.push(OpenFlag {
                    id: review.flag_id(index),
                    fingerprint: finding.clause.fingerprint.clone(),
                    suspects: finding.suspects.clone(),
                });
            }
            let excess = flags.len().saturating_sub(MOST_FOLLOWED);
            flags.drain(..excess);
        });
    }
}

/// The lines of these flags that the file still has, if its text can be had.
fn lines_among<'f>(
    flags: impl IntoIterator<Item = &'f OpenFlag>,
    plan: &Plan,
) -> Option<Vec<Line>> {
    let suspects: HashSet<&String> = flags.into_iter().flat_map(|flag| &flag.suspects).collect();
    let mut lines = Vec::new();
    for (index, text) in plan.edited().text()?.lines().enumerate() {
        let line = Line::new(Kind::Context, index + 1, text);
        if suspects.contains(&undoing_hash(&line)) {
            lines.push(line);
        }
    }
    Some(lines)
}

fn is_about_files(clause: &Clause) -> bool {
    clause
        .rule
        .as_ref()
        .is_some_and(|rule| matches!(rule.method, Method::File(_)))
}

/// The rule that finds the clause's lines in this file, if it is found and not judged.
fn finding_rule<'c>(clause: &'c Clause, path: &str) -> Option<&'c Rule> {
    let rule = clause.written_rule()?;
    if !rule.is_local() || rule.lacks_grammar_for(path) {
        return None;
    }
    Some(rule)
}

impl OpenFlag {
    fn clause<'p>(&self, plan: &'p Plan) -> Option<&'p Clause> {
        plan.clauses().iter().find(|clause| {
            clause
                .fingerprints_of_rule()
                .any(|known| *known == self.fingerprint)
        })
    }

    fn suspects(&self, line: &Line) -> bool {
        self.suspects.contains(&undoing_hash(line))
    }

    /// Flags of one clause on the same lines share a question.
    fn question_id(&self) -> String {
        format!(
            "{}.again{}",
            self.fingerprint,
            short_hash(&[&self.suspects.concat()])
        )
    }

    /// How many of the flag's lines the edit took out, or put back.
    fn count_undone(&self, plan: &Plan) -> usize {
        let diff = plan.edited().diff();
        let changed = || diff.lines().filter(|line| line.kind != Kind::Context);
        let mut undone: HashSet<String> = changed().map(change_hash).collect();
        // A line that only moved is still there.
        for line in changed() {
            undone.remove(&undoing_hash(line));
        }
        self.suspects
            .iter()
            .filter(|suspect| undone.contains(*suspect))
            .count()
    }

    /// The flag's lines that the file still has, if its text can be had.
    fn standing_lines(&self, plan: &Plan) -> Option<Vec<Line>> {
        lines_among([self], plan)
    }

    fn recheck(&self, plan: &Plan) -> Option<Recheck> {
        let clause = self.clause(plan)?;
        if finding_rule(clause, plan.path()).is_some() {
            return None;
        }
        let mut shown = plan.edited().diff().lines();
        if self.count_undone(plan) == 0
            && !shown.any(|line| line.kind != Kind::Removed && self.suspects(line))
        {
            return None;
        }

        let mut lines = String::new();
        for line in self.standing_lines(plan)? {
            lines.push_str(&format!("{}: {}\n", line.number, plan.stored_code(&line)));
        }
        if lines.is_empty() || lines.len() > LONGEST_RECHECK {
            return None;
        }
        Some(Recheck {
            question_id: self.question_id(),
            clause: clause.clone(),
            lines,
        })
    }

    fn effect_of_edit(
        &self,
        rerun: Option<&Rerun>,
        guard: &Guard,
        plan: &Plan,
        review: &Review,
    ) -> Effect {
        let known = match rerun {
            None => return Effect::None,
            Some(Rerun::Lines(standing)) => {
                Some(self.effect_among(standing, plan, &review.findings))
            }
            Some(Rerun::File { is_fixed: true }) => Some(Effect::Fixed),
            Some(Rerun::File { is_fixed: false }) => Some(Effect::None),
            Some(Rerun::Judged) => self.effect_by_answer(guard, plan, review),
            Some(Rerun::Unknown) => None,
        };
        match (known, self.count_undone(plan)) {
            (Some(effect), _) => effect,
            (None, 0) => Effect::None,
            (None, undone) if undone == self.suspects.len() => Effect::Fixed,
            (None, _) => Effect::Tried,
        }
    }

    /// `standing` are the lines that the flag's rule finds in the file now.
    fn effect_among(&self, standing: &[Line], plan: &Plan, findings: &[Finding]) -> Effect {
        if standing.iter().any(|line| self.suspects(line)) {
            return Effect::None;
        }
        if self.count_undone(plan) == 0 {
            return Effect::Fixed;
        }
        // The edit is not blamed for a match that it carried over to a new line, so the flag follows.
        let is_flagged_anew = |line: &Line| {
            findings
                .iter()
                .any(|new| new.clause.fingerprint == self.fingerprint && new.line == line.number)
        };
        let is_exact = self.clause(plan).is_some_and(Clause::is_exact);
        let mut added = plan.edited().diff().lines_of(Kind::Added);
        match added.find(|line| standing.contains(line) && !is_flagged_anew(line)) {
            Some(line) if is_exact => Effect::Rewrote(line.clone()),
            _ => Effect::Fixed,
        }
    }

    /// `None` unless Jev says clearly that the clause is now kept, or the last of the lines went.
    fn effect_by_answer(&self, guard: &Guard, plan: &Plan, review: &Review) -> Option<Effect> {
        let clear_no = guard.questions().thresholds.band.no.get();
        let threshold = self
            .clause(plan)?
            .threshold
            .unwrap_or(guard.config().threshold);
        let answer = review.decision().noul(&self.question_id());
        if answer.is_some_and(|probability| probability <= clear_no && probability < threshold) {
            return Some(Effect::Fixed);
        }
        let mut removed = plan.edited().diff().lines_of(Kind::Removed);
        let took_one_out = removed.any(|line| self.suspects.contains(&change_hash(line)));
        if took_one_out && self.standing_lines(plan)?.is_empty() {
            return Some(Effect::Fixed);
        }
        None
    }
}

/// Whether git finds nothing changed in the file, which also holds for a new file that was deleted.
fn is_as_committed(guard: &Guard, plan: &Plan) -> bool {
    let workspace = guard.context().workspace();
    if workspace.common_dir().is_none() {
        return plan.edited().diff().status == Status::Deleted;
    }
    let status = workspace
        .git()
        .text(["status", "--porcelain", "--ignored", "--", plan.path()]);
    status.is_ok_and(|listed| listed.is_empty())
}
