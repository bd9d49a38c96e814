//! What a change is to blame for. Lines that it only re-spaced are not among that.

use std::collections::HashMap;

use source::diff::{FileChange, Hunk, Kind, Line};
use source::language::{Language, Purpose};

/// A line as Jev is shown it. One that the change is not to blame for has the kind `Context`.
#[derive(Debug, Clone, Copy)]
pub(crate) struct ShownLine<'c> {
    pub kind: Kind,
    pub line: &'c Line,
}

#[derive(Debug, Default)]
pub(crate) struct Blame<'c> {
    /// The hunks that hold something to judge.
    pub hunks: Vec<Vec<ShownLine<'c>>>,
    /// The numbers of the lines that were moved here, and are shown as context.
    pub moved: Vec<usize>,
}

impl<'c> Blame<'c> {
    /// Whether [`Self::of`] would find no hunk to judge.
    pub fn is_only_spacing(change: &FileChange) -> bool {
        let spacing = Spacing::of(&change.path);
        let mut hunks = change.hunks.iter();
        hunks.all(|hunk| spacing.is_all_that_differs_in(hunk))
    }

    pub fn of(change: &'c FileChange) -> Self {
        let spacing = Spacing::of(&change.path);
        let hunks: Vec<&Hunk> = change
            .hunks
            .iter()
            .filter(|hunk| !spacing.is_all_that_differs_in(hunk))
            .collect();

        let mut blame = Self::default();
        let mut copies = Copies::among(&hunks, spacing);
        for hunk in &hunks {
            let mut shown = Vec::new();
            let mut moved = Vec::new();
            for line in &hunk.lines {
                let is_blank = line.text.trim().is_empty();
                let is_copy = !is_blank && copies.take(line);
                if is_copy && line.kind == Kind::Added && !copies.is_in_place(line) {
                    moved.push(line.number);
                }
                match (line.kind, is_blank || is_copy) {
                    (Kind::Removed, true) => {}
                    (_, true) => shown.push(ShownLine {
                        kind: Kind::Context,
                        line,
                    }),
                    (kind, false) => shown.push(ShownLine { kind, line }),
                }
            }
            // A hunk that only moves lines changes their order, so it is shown as it is.
            if shown.iter().all(|line| line.kind == Kind::Context) {
                shown = hunk
                    .lines
                    .iter()
                    .map(|line| ShownLine {
                        kind: line.kind,
                        line,
                    })
                    .collect();
            } else {
                blame.moved.append(&mut moved);
            }
            blame.hunks.push(shown);
        }
        blame
    }
}

/// The lines that a change both removes and adds.
struct Copies {
    spacing: Spacing,
    /// How many copies of each line are still to be met, on the added side and on the removed.
    added: HashMap<String, usize>,
    removed: HashMap<String, usize>,
    /// For each removed line, the number of the line that now stands there.
    places: HashMap<String, Vec<usize>>,
    /// For each added line, the number of the first of the added lines that it stands among.
    run_starts: HashMap<usize, usize>,
}

impl Copies {
    fn among(hunks: &[&Hunk], spacing: Spacing) -> Self {
        let lines = || hunks.iter().flat_map(|hunk| &hunk.lines);
        let mut places: HashMap<String, Vec<usize>> = HashMap::new();
        for line in lines().filter(|line| line.kind == Kind::Removed) {
            places
                .entry(spacing.essence(&line.text))
                .or_default()
                .push(line.number);
        }

        let mut counts: HashMap<String, usize> = HashMap::new();
        let mut run_starts = HashMap::new();
        for line in lines().filter(|line| line.kind == Kind::Added && !places.is_empty()) {
            let start = run_starts
                .get(&(line.number - 1))
                .copied()
                .unwrap_or(line.number);
            run_starts.insert(line.number, start);
            let essence = spacing.essence(&line.text);
            if let Some(removed) = places.get(&essence) {
                let count = counts.entry(essence).or_default();
                *count = removed.len().min(*count + 1);
            }
        }
        Self {
            spacing,
            added: counts.clone(),
            removed: counts,
            places,
            run_starts,
        }
    }

    /// Whether the line has a copy on the other side that no earlier line has claimed.
    fn take(&mut self, line: &Line) -> bool {
        let counts = match line.kind {
            Kind::Added => &mut self.added,
            Kind::Removed => &mut self.removed,
            Kind::Context => return false,
        };
        if counts.is_empty() {
            return false;
        }
        match counts.get_mut(&self.spacing.essence(&line.text)) {
            Some(count) if *count > 0 => {
                *count -= 1;
                true
            }
            _ => false,
        }
    }

    /// Whether an added copy stands among the very lines that replaced its original.
    fn is_in_place(&self, line: &Line) -> bool {
        let places = self.places.get(&self.spacing.essence(&line.text));
        match (places, self.run_starts.get(&line.number)) {
            (Some(places), Some(start)) => places.contains(start),
            _ => false,
        }
    }
}

/// Which spaces carry meaning in a file.
#[derive(Debug, Clone, Copy)]
struct Spacing {
    indentation_matters: bool,
    /// In a command line or a sentence, any space parts two things. In code, only some do.
    every_space_matters: bool,
}

impl Spacing {
    fn of(path: &str) -> Self {
        let language = Language::of(path);
        let is_free_form = language.is_some_and(|language| match language.name {
            "Shell" | "PowerShell" => false,
            "JSON" => true,
            _ => language.purpose == Purpose::Code,
        });
        Self {
            indentation_matters: language.is_some_and(|language| language.indentation_is_meaning),
            every_space_matters: !is_free_form,
        }
    }

    /// Whether the hunk's two sides are the same text in the same order.
    fn is_all_that_differs_in(self, hunk: &Hunk) -> bool {
        let is_one_sided = |kind| hunk.lines.iter().all(|line| line.kind == kind);
        if is_one_sided(Kind::Added) || is_one_sided(Kind::Removed) {
            return hunk.lines.iter().all(|line| line.text.trim().is_empty());
        }
        // Most hunks are told apart by this count, which takes no copy of their text.
        let visible_characters_of = |kind| -> usize {
            let lines = hunk.lines.iter().filter(|line| line.kind == kind);
            let characters = lines.flat_map(|line| line.text.chars());
            characters
                .filter(|character| !character.is_whitespace())
                .count()
        };
        visible_characters_of(Kind::Added) == visible_characters_of(Kind::Removed)
            && self.side_without(hunk, Kind::Added) == self.side_without(hunk, Kind::Removed)
    }

    fn side_without(self, hunk: &Hunk, left_out: Kind) -> String {
        let mut side = String::new();
        for line in hunk.lines.iter().filter(|line| line.kind != left_out) {
            let essence = self.essence(&line.text);
            if essence.is_empty() {
                continue;
            }
            let break_matters = self.indentation_matters || self.every_space_matters;
            if break_matters {
                side.push('\n');
            } else if parts_two_words(&side, &essence) {
                side.push(' ');
            }
            side.push_str(&essence);
        }
        side
    }

    /// The line without the spaces that carry no meaning. Those between quotes always do.
    fn essence(self, line: &str) -> String {
        let code = line.trim();
        let mut essence = String::with_capacity(line.len());
        if self.indentation_matters && !code.is_empty() {
            essence.push_str(&line[..line.len() - line.trim_start().len()]);
        }
        let mut open_quote = None;
        let mut is_after_space = false;
        let mut is_escaped = false;
        for (offset, character) in code.char_indices() {
            if open_quote.is_none() && character.is_whitespace() {
                is_after_space = true;
                continue;
            }
            if is_after_space
                && (self.every_space_matters || parts_two_words(&essence, &code[offset..]))
            {
                essence.push(' ');
            }
            is_after_space = false;
            essence.push(character);

            if !is_escaped && open_quote == Some(character) {
                open_quote = None;
            } else if open_quote.is_none() && matches!(character, '"' | '\'' | '`') {
                open_quote = Some(character);
            }
            is_escaped = character == '\\' && !is_escaped;
        }
        essence
    }
}

fn parts_two_words(before: &str, after: &str) -> bool {
    let is_word = |character: char| character.is_alphanumeric() || character == '_';
    before.ends_with(is_word) && after.starts_with(is_word)
}
