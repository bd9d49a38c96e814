//! A whole change against the rules that only a whole change can break.
//!
//! This file gathers the facts: which rules the change calls for, and whether their `requires` are
//! met. `request` writes the one request about the others, and `review` makes findings of it all.
//! The hook, `keryx check` and `replay` differ only in where the [`WholeChange`] comes from.

mod request;
mod review;

use std::cell::OnceCell;
use std::path::Path;
use std::rc::Rc;
use std::time::Duration;

use context::Caller;
use indexmap::IndexMap;
use ledger::{Cause, CauseKind};
use rulebook::{Clause, EditedFile, Rule, Verdict};
use source::diff::{FileChange, Kind, Line, Status};
use workspace::glob::Globs;
use workspace::{BranchStart, ChangedNames, GitError, ProjectPath, Tip, Withheld};

pub(crate) use request::Recheck;
pub use review::TurnReview;

use crate::blame::Blame;
use crate::finding::{Finding, undoing_hash};
use crate::guard::Guard;
use crate::plan::{Redacted, unless_waived};

/// What the ledger calls a row that is about no one file.
pub const WHOLE_CHANGE: &str = "(the whole change)";

/// A flag stands while any of this many lines of its file's change does.
const MOST_SUSPECTS: usize = 40;
/// For each call of git in a hook, which has four seconds in all.
const TIME_FOR_GIT: Duration = Duration::from_millis(800);

/// The files of a change. Their lines are read only where a rule needs them.
pub struct WholeChange<'a> {
    /// Each file's path and status. Any hunks here are not looked at.
    pub files: Vec<&'a FileChange>,
    /// Reads the file at this position. `None` if its lines are not known.
    pub read: &'a dyn Fn(usize) -> Option<Lines>,
    /// How much of the branch counts towards `requires`. With `None`, the change stands alone.
    pub branch: Option<Tip<'a>>,
    /// The commit that holds the change, unless it is in the working tree or the index.
    pub commit: Option<&'a str>,
}

/// One file's change.
pub struct Lines {
    pub change: FileChange,
    /// The whole text after the change, if the caller has it.
    pub text: Option<String>,
}

pub struct TurnPlan<'a, 'c> {
    guard: &'a Guard<'c>,
    change: &'a WholeChange<'a>,
    /// What is flagged if a rule that some file calls for is not kept, by the rule's fingerprint.
    /// The flag is on the first file that called.
    called: IndexMap<String, Finding>,
    /// Whether the file at each position calls for a rule that Jev judges.
    is_caller: Vec<bool>,
    rechecks: Vec<Recheck>,
    branch: OnceCell<Result<Branch, GitError>>,
    shortfall: Option<Cause>,
}

#[derive(Default)]
struct Branch {
    start: BranchStart,
    changed: ChangedNames,
}

impl<'c> Guard<'c> {
    pub fn plan_turn<'a>(&'a self, change: &'a WholeChange<'a>) -> TurnPlan<'a, 'c> {
        let mut plan = TurnPlan {
            guard: self,
            change,
            called: IndexMap::new(),
            is_caller: vec![false; change.files.len()],
            rechecks: Vec::new(),
            branch: OnceCell::new(),
            shortfall: None,
        };
        for (position, header) in change.files.iter().enumerate() {
            let clauses = self.turn_clauses(&header.path);
            if !clauses.is_empty() {
                plan.add_calls(position, clauses);
            }
        }
        plan
    }

    /// The rules about a whole change that a change of this file can call for.
    pub(crate) fn turn_clauses(&self, path: &str) -> Vec<Clause> {
        let mut clauses = self.rulebook().turn_clauses_for(path);
        if clauses.is_empty() || self.ignores(path).is_some() {
            return Vec::new();
        }
        // What git ignores is no part of a change.
        if self.context().boundary().check_privacy(Path::new(path)) == Err(Withheld::GitIgnored) {
            return Vec::new();
        }
        if self.machine_made(path).is_some() {
            clauses.retain(|clause| self.reaches_machine_made(clause, path));
        }
        clauses
    }

    fn edited<'l>(&'l self, lines: &'l Lines, commit: Option<&'l str>) -> Rc<EditedFile<'l>> {
        Rc::new(EditedFile::new(&lines.change, move || {
            lines
                .text
                .clone()
                .or_else(|| self.text_after(&lines.change, commit))
        }))
    }
}

impl TurnPlan<'_, '_> {
    /// Whether the change calls for no rule, so that there is nothing to review.
    pub fn is_empty(&self) -> bool {
        self.called.is_empty() && self.rechecks.is_empty() && self.shortfall.is_none()
    }

    /// The clauses that the change calls for.
    pub fn clauses(&self) -> impl Iterator<Item = &Clause> {
        self.called.values().map(|finding| &finding.clause)
    }

    fn add_calls(&mut self, position: usize, mut clauses: Vec<Clause>) {
        // One caller is all that `requires` needs, and reading the others would be wasted.
        clauses.retain(|clause| {
            clause.requires().is_none() || !self.called.contains_key(&clause.fingerprint)
        });
        if self.has_a_question_that_cannot_be_asked() {
            clauses.retain(|clause| clause.requires().is_some());
        }
        if clauses.is_empty() {
            return;
        }
        let lines = (self.change.read)(position);
        let Some(lines) = lines.filter(|lines| !lines.change.binary) else {
            return self.add_calls_unseen(position, clauses);
        };
        if Blame::is_only_spacing(&lines.change) {
            return;
        }

        let edited = self.guard.edited(&lines, self.change.commit);
        let redacted = Redacted::new(Rc::clone(&edited), self.guard.context());
        let (mut known, new): (Vec<Clause>, Vec<Clause>) = clauses
            .into_iter()
            .partition(|clause| self.called.contains_key(&clause.fingerprint));
        self.add_calls_by_lines(&new, position, &edited, &redacted);

        // A rule that is asked anyway can only make this file a caller, and one rule is enough for that.
        known.sort_by_key(|clause| clause.rule.as_deref().is_some_and(Rule::may_parse));
        for clause in known {
            if self.is_caller[position] {
                break;
            }
            self.add_calls_by_lines(&[clause], position, &edited, &redacted);
        }
    }

    /// Then the stop counts as not judged, and the agent should not wait while more gates are tried.
    fn has_a_question_that_cannot_be_asked(&self) -> bool {
        let context = self.guard.context();
        matches!(context.caller(), Caller::Hook { .. })
            && context.availability().route.is_err()
            && self.clauses().any(|clause| clause.requires().is_none())
    }

    fn add_calls_by_lines(
        &mut self,
        clauses: &[Clause],
        position: usize,
        edited: &EditedFile,
        redacted: &Redacted,
    ) {
        let guard = self.guard;
        let rules: Vec<&Rule> = clauses
            .iter()
            .filter_map(|clause| clause.rule.as_deref())
            .collect();
        for (clause, outcome) in clauses.iter().zip(edited.run(&rules)) {
            let Verdict::Ask(gate_lines) = outcome.verdict else {
                continue;
            };
            let Some(gate_lines) = unless_waived(clause, edited.diff(), gate_lines) else {
                continue;
            };
            if gate_lines.is_empty() && self.is_left_in_doubt(clause, position) {
                continue;
            }
            self.add_call(clause, position, || {
                finding_in(guard, clause, edited.diff(), gate_lines, redacted)
            });
        }
    }

    /// For a file that is known to have changed, though not how.
    fn add_calls_unseen(&mut self, position: usize, clauses: Vec<Clause>) {
        let header = self.change.files[position];
        for clause in clauses {
            let could_concern = clause
                .rule
                .as_ref()
                .is_some_and(|rule| rule.could_concern(header));
            if could_concern && !self.is_left_in_doubt(&clause, position) {
                self.add_call(&clause, position, || finding_on_file(&clause, &header.path));
            }
        }
    }

    /// For a file whose lines could not be held to the rule's gate. If the rule needs a line, the
    /// change counts as unchecked.
    fn is_left_in_doubt(&mut self, clause: &Clause, position: usize) -> bool {
        let rule = clause.rule.as_deref();
        if !rule.is_some_and(Rule::needs_a_line_to_call_for_it) {
            return false;
        }
        let path = &self.change.files[position].path;
        let message = format!("the changed lines of {path} could not be held to a rule's `when`");
        self.shortfall = Some(Cause::new(CauseKind::NoHunks, message));
        true
    }

    fn add_call(&mut self, clause: &Clause, position: usize, finding: impl FnOnce() -> Finding) {
        self.called
            .entry(clause.fingerprint.clone())
            .or_insert_with(finding);
        self.is_caller[position] |= clause.requires().is_none();
    }

    /// Whether the change itself adds or changes one of these files.
    pub(crate) fn supplies(&self, requires: &Globs) -> bool {
        let mut files = self.change.files.iter().enumerate();
        files.any(|(position, header)| {
            if header.status == Status::Deleted || !requires.matches(&header.path) {
                return false;
            }
            // An edit that was taken back supplies nothing.
            let is_undone = |lines: Lines| {
                header.status == Status::Modified
                    && !lines.change.binary
                    && lines.change.hunks.is_empty()
            };
            !(self.change.read)(position).is_some_and(is_undone)
        })
    }

    /// Git is asked only when the change itself falls short.
    fn is_met(&self, requires: &Globs) -> Result<bool, &GitError> {
        if self.supplies(requires) {
            return Ok(true);
        }
        let branch = self.branch.get_or_init(|| self.read_branch());
        Ok(branch.as_ref()?.changed.has_one_of(requires))
    }

    fn read_branch(&self) -> Result<Branch, GitError> {
        let context = self.guard.context();
        let workspace = context.workspace();
        let (Some(tip), Some(_)) = (self.change.branch, workspace.common_dir()) else {
            return Ok(Branch::default());
        };
        let mut git = workspace.git().without_fetching();
        if matches!(context.caller(), Caller::Hook { .. }) {
            git = git.with_timeout(TIME_FOR_GIT);
        }
        let start = git.start_of_branch(workspace.branch().as_deref(), tip)?;
        let wanted: Vec<&Globs> = self.clauses().filter_map(Clause::requires).collect();
        Ok(Branch {
            changed: git.changed_since(start.commit.as_deref(), tip, &wanted)?,
            start,
        })
    }
}

fn finding_on_file(clause: &Clause, path: &str) -> Finding {
    Finding {
        clause: clause.clone(),
        file: ProjectPath::new(path),
        line: 1,
        code: String::new(),
        judgment: None,
        range: None,
        cell: None,
        suspects: Vec::new(),
    }
}

/// The flag stands on the first line that passed the gate, or else on the first changed line.
fn finding_in(
    guard: &Guard,
    clause: &Clause,
    change: &FileChange,
    mut lines: Vec<Line>,
    redacted: &Redacted,
) -> Finding {
    if lines.is_empty() {
        // A lone brace would stand for ever.
        let is_telling =
            |line: &&Line| line.kind != Kind::Context && line.text.contains(char::is_alphanumeric);
        lines.extend(change.lines().filter(is_telling).cloned());
    }
    if lines.iter().any(|line| line.kind == Kind::Added) {
        lines.retain(|line| line.kind == Kind::Added);
    }
    let mut finding = finding_on_file(clause, &change.path);
    let Some(first) = lines.first() else {
        return finding;
    };
    finding.line = first.number;
    if guard.may_store_code_of(&change.path) {
        finding.code = redacted.stored_code(first);
        // Even the hash of a secret is better not stored.
        let plain = lines.iter().filter(|line| redacted.text(line) == line.text);
        finding.suspects = plain.take(MOST_SUSPECTS).map(undoing_hash).collect();
    }
    finding
}
