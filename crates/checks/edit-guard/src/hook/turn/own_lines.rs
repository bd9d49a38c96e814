//! An agent's net change to one file, apart from what others did to it in the meantime.
//!
//! Each edit is remembered as [`Run`]s. At the stop they are undone, newest first, in the file as it
//! then stands. What is left is the file without this agent's work, and the two are compared.

use std::hash::{DefaultHasher, Hash, Hasher};

use serde::{Deserialize, Serialize};
use source::diff::{FileChange, Kind, Line};

/// Of a run that is no longer whole, this many lines are looked for, this far from where they were.
const MOST_LINES_SOUGHT: usize = 2_000;
const FARTHEST_DRIFT: usize = 200;

/// Lines that one edit put in the place of others. Added lines are kept as hashes, since the file
/// has their text.
#[derive(Debug, Default, Clone, Serialize, Deserialize)]
pub(super) struct Run {
    /// Where it started when it was written, from 0.
    at: usize,
    /// The line above it, which locates a run that added nothing.
    above: Option<LineHash>,
    added: Vec<LineHash>,
    removed: Vec<Removed>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
struct Removed {
    hash: LineHash,
    /// It is redacted.
    text: String,
}

/// It ignores indentation, which hosts and formatters change.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
struct LineHash(u32);

impl LineHash {
    fn of(text: &str) -> Self {
        let mut hasher = DefaultHasher::new();
        text.trim().hash(&mut hasher);
        Self(hasher.finish() as u32)
    }
}

impl Run {
    /// About how many bytes it takes as JSON.
    pub fn size(&self) -> usize {
        let removed: usize = self.removed.iter().map(|line| line.text.len() + 30).sum();
        60 + 11 * self.added.len() + removed
    }
}

/// The runs of one edit, from the top down. `redact` gives a removed line's text as it may be kept.
pub(super) fn runs_of(change: &FileChange, redact: impl Fn(&Line) -> String) -> Vec<Run> {
    let is_changed = |line: &Line| line.kind != Kind::Context;
    let mut runs = Vec::new();
    for hunk in &change.hunks {
        let mut above = None;
        for lines in hunk
            .lines
            .chunk_by(|one, next| is_changed(one) == is_changed(next))
        {
            if !is_changed(&lines[0]) {
                above = lines.last().map(|line| LineHash::of(&line.text));
                continue;
            }
            let mut run = Run {
                at: lines[0].number - 1,
                above,
                ..Run::default()
            };
            for line in lines {
                let hash = LineHash::of(&line.text);
                match line.kind {
                    Kind::Removed => run.removed.push(Removed {
                        hash,
                        text: redact(line),
                    }),
                    Kind::Added | Kind::Context => run.added.push(hash),
                }
            }
            runs.push(run);
        }
    }
    runs
}

/// A file from which an agent's edits are being taken out.
pub(super) struct Undoing<'t> {
    hashes: Vec<LineHash>,
    texts: Vec<&'t str>,
    /// Whether some run was rewritten by another hand, so that it could not be found.
    pub lost_a_run: bool,
}

impl<'t> Undoing<'t> {
    pub fn of(text: &'t str) -> Self {
        let texts: Vec<&str> = text.lines().collect();
        Self {
            hashes: texts.iter().map(|line| LineHash::of(line)).collect(),
            texts,
            lost_a_run: false,
        }
    }

    /// Undoes one edit. Going from the bottom up keeps the places of the runs above.
    pub fn undo(&mut self, runs: &'t [Run]) {
        for run in runs.iter().rev() {
            if run.added.is_empty() {
                self.put_back(run);
            } else if let Some(start) = self.nearest(&run.added, run) {
                self.replace(start, run.added.len(), run);
            } else {
                self.undo_line_by_line(run);
            }
        }
    }

    pub fn text(&self) -> String {
        self.texts.iter().flat_map(|line| [line, "\n"]).collect()
    }

    fn put_back(&mut self, run: &'t Run) {
        let below_its_anchor = run.above.and_then(|above| self.nearest(&[above], run));
        let start = match below_its_anchor {
            // The anchor may be as common as a brace, so the old place wins where it still fits.
            _ if self.has_above(run.at, run) => run.at,
            Some(anchor) => anchor + 1,
            None => run.at.min(self.hashes.len()),
        };
        let removed: Vec<LineHash> = run.removed.iter().map(|line| line.hash).collect();
        if !self.hashes[start..].starts_with(&removed) {
            self.replace(start, 0, run);
        }
    }

    /// For a run that a formatter or another agent has since changed, or that git took back.
    fn undo_line_by_line(&mut self, run: &'t Run) {
        let removed: Vec<LineHash> = run.removed.iter().map(|line| line.hash).collect();
        let is_taken_back = !removed.is_empty() && self.nearest(&removed, run).is_some();
        if is_taken_back {
            return;
        }
        let mut first = None;
        for hash in run.added.iter().take(MOST_LINES_SOUGHT) {
            let Some(place) = self.nearest(&[*hash], run) else {
                continue;
            };
            // A brace or a blank line could be anyone's, and so could a line far from the run.
            let is_near = place.abs_diff(run.at) <= run.added.len() + FARTHEST_DRIFT;
            if is_near && self.texts[place].contains(char::is_alphanumeric) {
                self.hashes.remove(place);
                self.texts.remove(place);
                first = Some(first.unwrap_or(place).min(place));
            }
        }
        match first {
            Some(start) => self.replace(start, 0, run),
            None => self.lost_a_run = true,
        }
    }

    /// Where these lines stand: below the run's own line above if they do, and nearest to its place.
    fn nearest(&self, wanted: &[LineHash], run: &Run) -> Option<usize> {
        // Most runs have not moved, and nothing could be nearer.
        let from_its_place = self.hashes.get(run.at..).unwrap_or_default();
        if from_its_place.starts_with(wanted) && self.has_above(run.at, run) {
            return Some(run.at);
        }
        let starts = self.hashes.windows(wanted.len()).enumerate();
        let found = starts
            .filter(|(_, lines)| *lines == wanted)
            .map(|(start, _)| start);
        found.min_by_key(|start| (!self.has_above(*start, run), start.abs_diff(run.at)))
    }

    fn has_above(&self, place: usize, run: &Run) -> bool {
        let above = place
            .checked_sub(1)
            .map(|line| self.hashes.get(line).copied());
        match run.above {
            Some(hash) => above == Some(Some(hash)),
            None => place == run.at && place <= self.hashes.len(),
        }
    }

    fn replace(&mut self, start: usize, length: usize, run: &'t Run) {
        let range = start..start + length;
        self.hashes
            .splice(range.clone(), run.removed.iter().map(|line| line.hash));
        self.texts
            .splice(range, run.removed.iter().map(|line| line.text.as_str()));
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use source::diff;

    use super::*;

    fn edit(before: &str, after: &str) -> Vec<Run> {
        let change = FileChange {
            hunks: diff::between(before, after, 3),
            ..FileChange::default()
        };
        runs_of(&change, |line| line.text.clone())
    }

    fn without(edits: &[Vec<Run>], now: &str) -> String {
        let mut undoing = Undoing::of(now);
        for runs in edits.iter().rev() {
            undoing.undo(runs);
        }
        undoing.text()
    }

    #[test]
    fn another_agents_lines_stay_where_ones_own_are_taken_out() {
        let own = [edit("a\nb\nc\nd\n", "a\nmine\nc\n")];
        assert_eq!(
            without(&own, "theirs\nmore\na\nmine\nc\n"),
            "theirs\nmore\na\nb\nc\nd\n"
        );
    }

    #[test]
    fn an_edit_that_git_took_back_leaves_nothing() {
        for after in ["a\nmine\nc\n", "a\nc\n", "a\nb\nmine\nc\n"] {
            assert_eq!(
                without(&[edit("a\nb\nc\n", after)], "a\nb\nc\n"),
                "a\nb\nc\n"
            );
        }
    }

    #[test]
    fn what_a_formatter_left_of_a_run_is_still_ones_own() {
        let own = [edit("a\nz\n", "a\none\nf(x,y)\ntwo\nz\n")];
        assert_eq!(
            without(&own, "a\n  one\nf(x, y)\ntwo\nz\n"),
            "a\nf(x, y)\nz\n"
        );
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn undoing_every_edit_gives_the_first_text(versions in proptest::collection::vec(proptest::sample::subsequence(Vec::from_iter("abcdefgh".chars()), 0..8).prop_shuffle(), 2..5)) {
            let texts: Vec<String> = versions.iter().map(|lines| lines.iter().flat_map(|line| [*line, '\n']).collect()).collect();
            let edits: Vec<Vec<Run>> = texts.windows(2).map(|pair| edit(&pair[0], &pair[1])).collect();
            prop_assert_eq!(&without(&edits, texts.last().unwrap()), &texts[0]);
        }
    }
}
