//! One edited file, and the facts about its lines.

use std::cell::{LazyCell, OnceCell};
use std::rc::Rc;

use source::diff::{FileChange, Kind, Line, Status};
use source::language::Grammar;
use source::paths;
use source::syntax::{Definition, Outline, Tree};

use super::version::{Gap, Version};
use crate::rule::Side;

/// A diff, with the file's text before and after it. Nothing is read or parsed until a rule or a
/// caller needs it, and nothing twice.
pub struct EditedFile<'d> {
    diff: &'d FileChange,
    text: Rc<LazyText<'d>>,
    /// The same edit in a file without the definitions that are far from it, which is quicker to
    /// parse. In that one, this is `None`.
    near: Option<Box<Self>>,
    /// What the path says. Each rule asks that for each line.
    is_test_file: bool,
    pub(super) grammar_of_code: Option<Grammar>,

    after: OnceCell<Option<Version<'d>>>,
    before: OnceCell<Version<'d>>,
    lowercase: OnceCell<String>,
}

type LazyText<'d> = LazyCell<Option<String>, Box<dyn FnOnce() -> Option<String> + 'd>>;

/// Where in its file a line stands.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Surroundings {
    pub function: Option<String>,
    pub type_name: Option<String>,
    pub is_test_code: bool,
}

/// A line of the diff, in the version that has it.
struct Position<'v, 'd> {
    version: &'v Version<'d>,
    number: usize,
}

impl<'d> EditedFile<'d> {
    /// `read` gives the file's whole text after the edit.
    pub fn new(diff: &'d FileChange, read: impl FnOnce() -> Option<String> + 'd) -> Self {
        let text: Rc<LazyText> = Rc::new(LazyCell::new(Box::new(move || text_after(diff, read))));
        let near = Self::of_parts(diff, Rc::clone(&text), None);
        Self::of_parts(diff, text, Some(Box::new(near)))
    }

    fn of_parts(diff: &'d FileChange, text: Rc<LazyText<'d>>, near: Option<Box<Self>>) -> Self {
        Self {
            diff,
            text,
            near,
            is_test_file: paths::is_test(&diff.path),
            grammar_of_code: paths::grammar_of_code(&diff.path),

            after: OnceCell::new(),
            before: OnceCell::new(),
            lowercase: OnceCell::new(),
        }
    }

    pub fn diff(&self) -> &'d FileChange {
        self.diff
    }

    pub fn path(&self) -> &'d str {
        &self.diff.path
    }

    /// The whole text after the edit, if it can be had.
    pub fn text(&self) -> Option<&str> {
        Some(&self.version(Side::Added).ok()?.text)
    }

    /// How many lines the file has after the edit, if its text can be had.
    pub fn length(&self) -> Option<usize> {
        Some(self.text()?.lines().count())
    }

    /// Where one of the diff's lines stands. `None` where the language has no grammar, or the line
    /// does not parse.
    pub fn surroundings(&self, line: &Line) -> Option<Surroundings> {
        let describe = |outline: &Outline, number| Surroundings {
            function: outline
                .enclosing_function(number)
                .map(|function| function.name.clone()),
            type_name: outline.enclosing_type(number).map(str::to_owned),
            is_test_code: outline.is_test_code(number),
        };
        self.look_near_edit(|file| file.with_outline(line, describe).ok()?)
    }

    /// Looks at the definitions near the edit, and at the whole file only if their trees leave a
    /// doubt that the answer is the same.
    pub(super) fn look_near_edit<T>(&self, look: impl Fn(&Self) -> T) -> T {
        if let Some(near) = &self.near
            && !self.is_parsed()
        {
            let answer = look(near);
            if near.stands_for_whole_file() {
                return answer;
            }
        }
        look(self)
    }

    fn is_parsed(&self) -> bool {
        matches!(self.after.get(), Some(Some(after)) if after.parsed_trees().next().is_some())
    }

    fn stands_for_whole_file(&self) -> bool {
        let Some(Some(after)) = self.after.get() else {
            return true;
        };
        let Some(trimmed) = after.trimmed() else {
            return true;
        };
        let mut old_trees = self
            .before
            .get()
            .into_iter()
            .flat_map(Version::parsed_trees);
        after
            .parsed_trees()
            .all(|tree| trimmed.is_confirmed_by(tree))
            && !old_trees.any(Tree::has_errors)
    }

    /// The added and removed lines that are not blank.
    pub(super) fn changed_lines(&self) -> impl Iterator<Item = &'d Line> + use<'d> {
        self.diff
            .lines()
            .filter(|line| line.kind != Kind::Context && !line.text.trim().is_empty())
    }

    /// Every changed line in ASCII lower case, for a regex's quick test.
    pub(super) fn lowercase(&self) -> &str {
        self.lowercase.get_or_init(|| {
            let mut text = String::new();
            for line in self.changed_lines() {
                text.push_str(&line.text);
                text.push('\n');
            }
            text.make_ascii_lowercase();
            text
        })
    }

    /// The version that has the lines of this side.
    pub(super) fn version(&self, side: Side) -> Result<&Version<'d>, Gap> {
        let after = self.after.get_or_init(|| self.read_after());
        let after = after.as_ref().ok_or(Gap::NoText)?;
        Ok(match side {
            Side::Added => after,
            Side::Removed => self
                .before
                .get_or_init(|| Version::before(self.diff, after)),
        })
    }

    fn read_after(&self) -> Option<Version<'d>> {
        let text = self.text.as_deref()?;
        match self.near {
            Some(_) => Version::after(self.diff, text),
            None => Version::after_near_edit(self.diff, text),
        }
    }

    fn position(&self, line: &Line) -> Result<Position<'_, 'd>, Gap> {
        if line.kind != Kind::Removed {
            return Ok(Position {
                version: self.version(Side::Added)?,
                number: line.number,
            });
        }
        let version = self.version(Side::Removed)?;
        Ok(Position {
            version,
            number: version.number_of(line).unwrap_or(line.number),
        })
    }

    /// The outline around a line, and the line's number in it. `None` with no grammar.
    pub(super) fn with_outline<T>(
        &self,
        line: &Line,
        look: impl FnOnce(&Outline, usize) -> T,
    ) -> Result<Option<T>, Gap> {
        if self.grammar_of_code.is_none() {
            return Ok(None);
        }
        let Position { version, number } = self.position(line)?;
        Ok(version
            .outline_at(number)?
            .map(|outline| look(outline, number)))
    }

    pub(super) fn is_test_code(&self, line: &Line) -> Result<bool, Gap> {
        if self.is_test_file {
            return Ok(true);
        }
        Ok(self.with_outline(line, Outline::is_test_code)? == Some(true))
    }

    /// An added line outside every definition, such as a constant, counts as a new one.
    pub(super) fn is_in_new_definition(&self, line: &Line) -> Result<bool, Gap> {
        if line.kind == Kind::Removed {
            return Ok(false);
        }
        if self.diff.status == Status::Added {
            return Ok(true);
        }
        let Some(Some(name)) = self.with_outline(line, innermost_name)? else {
            return Ok(line.kind == Kind::Added);
        };
        let Some(old) = self.version(Side::Removed)?.outline()? else {
            return Ok(true);
        };
        let has_that_name = |definition: &Definition| old.full_name(definition) == name;
        Ok(!old.definitions().iter().any(has_that_name))
    }
}

fn text_after(diff: &FileChange, read: impl FnOnce() -> Option<String>) -> Option<String> {
    if matches!(diff.status, Status::Modified | Status::Renamed { .. }) {
        return read();
    }
    // The diff of a new or a deleted file holds all of it.
    let mut text = String::new();
    for line in diff.lines().filter(|line| line.kind != Kind::Removed) {
        text.push_str(&line.text);
        text.push('\n');
    }
    Some(text)
}

fn innermost_name(outline: &Outline, number: usize) -> Option<String> {
    let mut definitions = outline.definitions().iter();
    let innermost = definitions.rfind(|definition| definition.lines.contains(&number))?;
    Some(outline.full_name(innermost))
}
