//! The text of a file on one side of an edit, with its syntax tree.

use std::cell::OnceCell;

use source::diff::{FileChange, Kind, Line};
use source::language::Grammar;
use source::paths;
use source::syntax::{Outline, ParseError, Tree, Trimmed};

/// Why a rule could not look at all of an edit.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum Gap {
    #[error("the file is too large, or is not as the edit left it")]
    NoText,
    #[error(transparent)]
    NotParsed(#[from] ParseError),
    #[error("the changed lines do not parse")]
    Damaged,
}

pub(super) struct Version<'d> {
    path: &'d str,
    grammar_of_code: Option<Grammar>,
    indentation_is_meaning: bool,
    pub text: String,
    /// The lines that only this version has, in order.
    changed: Vec<ChangedLine<'d>>,
    /// The lines above which the other version has lines that this one lacks.
    seams: Vec<usize>,
    /// What was left out of the text, if anything was.
    trimmed: Option<Trimmed>,
    trees: [OnceCell<Result<Tree, ParseError>>; Grammar::ALL.len()],
    outline: OnceCell<Outline>,
}

struct ChangedLine<'d> {
    /// Its number in this version. The diff numbers even removed lines by the new file.
    number: usize,
    in_diff: &'d Line,
}

impl<'d> Version<'d> {
    fn new(path: &'d str, text: String) -> Self {
        Self {
            path,
            grammar_of_code: paths::grammar_of_code(path),
            indentation_is_meaning: paths::indentation_is_meaning(path),
            text,
            changed: Vec::new(),
            seams: Vec::new(),
            trimmed: None,
            trees: Default::default(),
            outline: OnceCell::new(),
        }
    }

    /// `None` if `text` is not what the diff leads to, as when a formatter has run since.
    pub fn after(diff: &'d FileChange, text: &str) -> Option<Self> {
        let text = text.trim_start_matches('\u{feff}');
        let lines: Vec<&str> = text.lines().collect();
        let mut version = Self::new(&diff.path, text.to_owned());
        for line in diff.lines() {
            if line.kind == Kind::Removed {
                version.seams.push(line.number);
                continue;
            }
            // A host's patch may have lost its tabs, and may end in a line that is not there.
            let written = lines.get(line.number - 1).copied().unwrap_or_default();
            if written.trim() != line.text.trim() {
                return None;
            }
            if line.kind == Kind::Added {
                version.changed.push(ChangedLine {
                    number: line.number,
                    in_diff: line,
                });
            }
        }
        Some(version)
    }

    /// As [`Self::after`], without the definitions that are far from the diff's lines.
    pub fn after_near_edit(diff: &'d FileChange, text: &str) -> Option<Self> {
        let numbers = diff.lines().map(|line| line.number);
        let trimmed = paths::grammar_of_code(&diff.path)
            .and_then(|grammar| Trimmed::around(numbers, text, grammar));
        let mut version = Self::after(diff, trimmed.as_ref().map_or(text, Trimmed::text))?;
        version.trimmed = trimmed;
        Some(version)
    }

    /// The version that comes of undoing the diff.
    pub fn before(diff: &'d FileChange, after: &Self) -> Self {
        let mut version = Self::new(&diff.path, String::new());
        let mut lines: Vec<&str> = Vec::new();
        let mut unread = after.text.lines();
        let mut next_number = 1;
        for line in diff.lines().filter(|line| line.kind != Kind::Context) {
            let kept = line.number.saturating_sub(next_number);
            lines.extend(unread.by_ref().take(kept));
            next_number += kept;
            if line.kind == Kind::Added {
                unread.next();
                next_number += 1;
                version.seams.push(lines.len() + 1);
            } else {
                lines.push(&line.text);
                version.changed.push(ChangedLine {
                    number: lines.len(),
                    in_diff: line,
                });
            }
        }
        lines.extend(unread);
        version.text = lines.join("\n") + "\n";
        version
    }

    pub fn tree(&self, grammar: Grammar) -> Result<&Tree, Gap> {
        let tree = self.trees[grammar as usize].get_or_init(|| Tree::parse(grammar, &self.text));
        tree.as_ref().map_err(|error| Gap::NotParsed(*error))
    }

    /// The trees that have been asked for so far.
    pub fn parsed_trees(&self) -> impl Iterator<Item = &Tree> {
        self.trees.iter().filter_map(OnceCell::get).flatten()
    }

    pub fn trimmed(&self) -> Option<&Trimmed> {
        self.trimmed.as_ref()
    }

    /// `None` for a language with no grammar.
    pub fn outline(&self) -> Result<Option<&Outline>, Gap> {
        let Some(grammar) = self.grammar_of_code else {
            return Ok(None);
        };
        let tree = self.tree(grammar)?;
        Ok(Some(self.outline.get_or_init(|| tree.outline(self.path))))
    }

    /// As [`Self::outline`], if it can be trusted about this line.
    pub fn outline_at(&self, number: usize) -> Result<Option<&Outline>, Gap> {
        if let Some(grammar) = self.grammar_of_code
            && !self.tree(grammar)?.is_clean(number..=number)
        {
            return Err(Gap::Damaged);
        }
        self.outline()
    }

    /// The diff's line, if only this version has the line of this number.
    pub fn changed_line(&self, number: usize) -> Option<&'d Line> {
        let index = self
            .changed
            .binary_search_by_key(&number, |line| line.number)
            .ok()?;
        Some(self.changed[index].in_diff)
    }

    pub fn changed_numbers(&self) -> impl Iterator<Item = usize> {
        self.changed.iter().map(|line| line.number)
    }

    pub fn changed_lines(&self) -> impl Iterator<Item = &'d Line> {
        self.changed.iter().map(|line| line.in_diff)
    }

    /// Where one of the diff's changed lines stands in this version.
    pub fn number_of(&self, line: &Line) -> Option<usize> {
        let first = self
            .changed
            .partition_point(|changed| changed.in_diff.number < line.number);
        let found = self.changed[first..]
            .iter()
            .find(|changed| changed.in_diff == line)?;
        Some(found.number)
    }

    /// A line's place among the lines that both versions have, which is the same in both.
    pub fn place_among_kept(&self, number: usize) -> Option<usize> {
        match self
            .changed
            .binary_search_by_key(&number, |line| line.number)
        {
            Ok(_) => None,
            Err(changed_above) => Some(number - changed_above),
        }
    }

    /// How many of these lines only this version has.
    pub fn count_changed(&self, first: usize, last: usize) -> usize {
        let above = self.changed.partition_point(|line| line.number < first);
        self.changed.partition_point(|line| line.number <= last) - above
    }

    /// Whether the edit changed any of these lines, or what stands between them.
    pub fn is_touched(&self, first: usize, mut last: usize) -> bool {
        if self.count_changed(first, last) > 0 {
            return true;
        }
        // Where no brace closes a block, its last lines can go and leave no trace inside it.
        if self.indentation_is_meaning {
            last += 1;
        }
        let next_seam = self
            .seams
            .get(self.seams.partition_point(|seam| *seam <= first));
        next_seam.is_some_and(|seam| *seam <= last)
    }
}
