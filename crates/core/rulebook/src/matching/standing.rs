//! What a rule finds in a file as it now stands, whoever wrote it.

use source::diff::Line;
use source::syntax::Trimmed;

use super::edited::EditedFile;
use super::{MOST_LINES, Outcome, Verdict, change_between};
use crate::rule::{Rule, Side};

impl EditedFile<'_> {
    /// The lines that the rule finds among those of the edit and those of these `numbers`, and
    /// perhaps some others. `None` if that cannot be told.
    pub fn standing_matches(&self, rule: &Rule, numbers: &[usize]) -> Option<Vec<Line>> {
        let text = self.text()?;
        let outcome = match self.run_as_new_around(numbers, rule) {
            Some(outcome) => outcome,
            None => rule.run_on_texts(self.path(), None, Some(text)),
        };
        match outcome.verdict {
            _ if outcome.gap.is_some() => None,
            Verdict::Passes => Some(Vec::new()),
            // At the limit there may be more.
            Verdict::Breaks(lines) | Verdict::MayBreak(lines) if lines.len() < MOST_LINES => {
                Some(lines)
            }
            _ => None,
        }
    }

    /// Runs the rule as if the definitions around those lines were a new file. `None` if only the
    /// whole file can tell.
    fn run_as_new_around(&self, numbers: &[usize], rule: &Rule) -> Option<Outcome> {
        let syntax = rule.search()?.syntax_for(self.path());
        if syntax.is_some_and(|syntax| syntax.needs_whole_file()) {
            return None;
        }
        let edited_numbers = self.diff().lines().map(|line| line.number);
        let wanted = edited_numbers.chain(numbers.iter().copied());
        let trimmed = Trimmed::around(wanted, self.text()?, self.grammar_of_code?)?;

        let diff = change_between(self.path(), None, Some(trimmed.text()));
        let part = EditedFile::new(&diff, || None);
        let outcome = part.run_all(&[rule]).remove(0);
        let mut trees = part.version(Side::Added).ok()?.parsed_trees();
        if !trees.all(|tree| trimmed.is_confirmed_by(tree)) {
            return None;
        }
        Some(outcome)
    }
}
