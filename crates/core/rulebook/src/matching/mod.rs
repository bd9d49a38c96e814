//! Runs rules on one edit.
//!
//! An [`EditedFile`] holds a diff, and reads and parses the file's two versions only when a rule
//! needs them. `lines` finds what a regex matches and `trees` what a syntax rule does.

mod edited;
mod examples;
mod lines;
mod standing;
#[cfg(test)]
mod tests;
mod trees;
mod version;

use source::diff::{FileChange, Kind, Line, Status};
use source::paths;

pub use edited::{EditedFile, Surroundings};
pub use version::Gap;

use crate::rule::{Action, Code, FileRule, Method, OnlyIn, Origin, Rule, Search, Side};
use trees::TreeMatches;

/// The most lines that one rule reports in one edit. More would tell the agent nothing new.
const MOST_LINES: usize = 50;

/// What one rule made of one edit.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Outcome {
    pub verdict: Verdict,
    /// Why some or all of the edit could not be held against the rule.
    pub gap: Option<Gap>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Verdict {
    Passes,
    /// These lines break the rule.
    Breaks(Vec<Line>),
    /// These lines break a soft rule, unless Jev finds that its exception holds.
    MayBreak(Vec<Line>),
    /// Jev is to be asked about the edit. The lines are those that passed the gate, if it has one.
    Ask(Vec<Line>),
}

/// The lines that a search found.
#[derive(Debug, Default)]
struct Found {
    lines: Vec<Line>,
    gap: Option<Gap>,
}

impl Outcome {
    fn of(verdict: Verdict) -> Self {
        Self { verdict, gap: None }
    }

    /// Whether the edit is flagged or put to Jev.
    pub fn fires(&self) -> bool {
        self.verdict != Verdict::Passes
    }
}

impl Rule {
    /// Runs the rule on a file's two texts, whatever its `paths` say. With no `before` the file is
    /// new, and with no `after` it was deleted. A turn rule asks if the change calls for it, and a
    /// command rule always passes.
    pub fn run_on_texts(&self, path: &str, before: Option<&str>, after: Option<&str>) -> Outcome {
        let diff = change_between(path, before, after);
        let edited = EditedFile::new(&diff, || after.map(str::to_owned));
        edited.run(&[self]).remove(0)
    }
}

fn change_between(path: &str, before: Option<&str>, after: Option<&str>) -> FileChange {
    let status = match (before, after) {
        (None, _) => Status::Added,
        (Some(_), None) => Status::Deleted,
        (Some(_), Some(_)) => Status::Modified,
    };
    FileChange {
        path: path.to_owned(),
        status,
        hunks: source::diff::between(before.unwrap_or(""), after.unwrap_or(""), 3),
        ..FileChange::default()
    }
}

impl EditedFile<'_> {
    /// The outcome of each rule, in their order. The caller has chosen the rules for the path.
    pub fn run(&self, rules: &[&Rule]) -> Vec<Outcome> {
        if rules.iter().any(|rule| self.is_needed_whole_by(rule)) {
            return self.run_all(rules);
        }
        self.look_near_edit(|file| file.run_all(rules))
    }

    fn is_needed_whole_by(&self, rule: &Rule) -> bool {
        let Some(syntax) = rule
            .search()
            .and_then(|search| search.syntax_for(self.path()))
        else {
            return false;
        };
        rule.could_concern(self.diff())
            && syntax.needs_whole_file()
            && self.text().is_some_and(|text| syntax.could_match(text))
    }

    fn run_all(&self, rules: &[&Rule]) -> Vec<Outcome> {
        let relevant = rules.iter().filter(|rule| rule.could_concern(self.diff()));
        let matches = TreeMatches::new(self, relevant.filter_map(|rule| rule.search()));
        rules
            .iter()
            .map(|rule| self.run_one(rule, &matches))
            .collect()
    }

    fn run_one(&self, rule: &Rule, matches: &TreeMatches) -> Outcome {
        if !rule.could_concern(self.diff()) {
            return Outcome::of(Verdict::Passes);
        }
        match &rule.method {
            Method::Ask { gate } | Method::Turn { gate, .. } => {
                self.run_gate(rule, gate.as_ref(), matches)
            }
            Method::Find {
                search,
                side,
                is_soft,
            } => {
                let found = self.find(rule, search, *side, matches);
                let verdict = if found.lines.is_empty() {
                    // A derived check finds the plainest breaks, and Jev is asked about the others.
                    if rule.origin == Origin::Derived || rule.lacks_grammar_for(self.path()) {
                        return self.run_gate(rule, None, matches);
                    }
                    Verdict::Passes
                } else if *is_soft {
                    Verdict::MayBreak(found.lines)
                } else {
                    Verdict::Breaks(found.lines)
                };
                Outcome {
                    verdict,
                    gap: found.gap,
                }
            }
            Method::File(_) | Method::Length { .. }
                if rule.code == Code::Test && !paths::is_test(self.path()) =>
            {
                Outcome::of(Verdict::Passes)
            }
            Method::File(file_rule) if self.breaks_file_rule(file_rule) => {
                let lines = vec![self.line_for_whole_file()];
                if rule.is_exact() {
                    Outcome::of(Verdict::Breaks(lines))
                } else {
                    Outcome::of(Verdict::MayBreak(lines))
                }
            }
            Method::Length { most_lines } if self.outgrows(*most_lines) => {
                Outcome::of(Verdict::Breaks(vec![self.line_for_whole_file()]))
            }
            Method::File(_) | Method::Length { .. } | Method::Command(_) => {
                Outcome::of(Verdict::Passes)
            }
        }
    }

    fn find(&self, rule: &Rule, search: &Search, side: Side, matches: &TreeMatches) -> Found {
        let mut found = matches.made_by_edit(rule, search, side);
        let by_regex = lines::made_by_edit(self, search, side);
        let mut candidates = std::mem::take(&mut found.lines);
        candidates.extend(by_regex);
        candidates.sort_by_key(|line| line.number);
        candidates.dedup();

        for line in candidates {
            if found.lines.len() == MOST_LINES {
                break;
            }
            if lines::is_let_off(self, search, &line) {
                continue;
            }
            match self.is_in_reach(rule, &line) {
                Ok(true) => found.lines.push(line),
                Ok(false) => {}
                Err(gap) => found.gap = Some(gap),
            }
        }
        found
    }

    /// In any doubt the question is asked, since a gate only saves work.
    fn run_gate(&self, rule: &Rule, gate: Option<&Search>, matches: &TreeMatches) -> Outcome {
        let is_in_reach = |line: &Line| self.is_in_reach(rule, line).unwrap_or(true);
        let mut is_open = true;
        if let Some(gate) = gate {
            let mut found = matches.touched_by_edit(gate);
            // In `jev.toml` a gate has always looked at added lines alone.
            let sees_removed = rule.origin == Origin::Rulebook;
            found
                .lines
                .extend(lines::passing_gate(self, gate, sees_removed));
            found.lines.retain(is_in_reach);
            if !found.lines.is_empty() {
                found.lines.sort_by_key(|line| line.number);
                found.lines.dedup();
                return Outcome::of(Verdict::Ask(found.lines));
            }
            is_open = found.gap.is_some()
                || (gate.pattern.is_none() && rule.lacks_grammar_for(self.path()));
        }
        if is_open && self.changed_lines().any(is_in_reach) {
            return Outcome::of(Verdict::Ask(Vec::new()));
        }
        Outcome::of(Verdict::Passes)
    }

    /// Whether the line is the kind of code that the rule's `code` and `only_in` ask for.
    fn is_in_reach(&self, rule: &Rule, line: &Line) -> Result<bool, Gap> {
        if rule.code != Code::Any && self.is_test_code(line)? != (rule.code == Code::Test) {
            return Ok(false);
        }
        if rule.only_in == Some(OnlyIn::NewDefinitions) {
            return self.is_in_new_definition(line);
        }
        Ok(true)
    }

    fn breaks_file_rule(&self, file_rule: &FileRule) -> bool {
        let path = self.path();
        let action = match self.diff().status {
            Status::Added | Status::Renamed { .. } => Action::Create,
            Status::Deleted => Action::Delete,
            Status::Modified if self.diff().hunks.is_empty() && !self.diff().binary => {
                return false;
            }
            Status::Modified => Action::Modify,
        };
        if file_rule.forbid.contains(&Action::Edit) || file_rule.forbid.contains(&action) {
            return true;
        }
        let is_misplaced = !file_rule.place.is_empty() && !file_rule.place.matches(path);
        let name = paths::file_name(path);
        let is_misnamed = file_rule
            .name
            .as_ref()
            .is_some_and(|pattern| !pattern.is_match(name));
        action == Action::Create && (is_misplaced || is_misnamed)
    }

    /// A file that was too long already is old code, for which the edit does not answer.
    fn outgrows(&self, most_lines: usize) -> bool {
        let count = |kind| self.diff().lines_of(kind).count();
        let growth = count(Kind::Added).saturating_sub(count(Kind::Removed));
        if growth == 0 {
            return false;
        }
        self.length()
            .is_some_and(|length| length > most_lines && length <= most_lines + growth)
    }

    /// A flag on a whole file stands on its first added line, or else on its first removed one.
    fn line_for_whole_file(&self) -> Line {
        let added = self.changed_lines().find(|line| line.kind == Kind::Added);
        match added.or_else(|| self.changed_lines().next()) {
            Some(line) => line.clone(),
            None => Line::new(Kind::Added, 1, ""),
        }
    }
}
