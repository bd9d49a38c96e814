//! The [`Rulebook`]: which clauses and rules apply to a file.
//!
//! `chooser` walks the rule files, `compiled` puts rules in the place of the clauses that they
//! cover, and `index` knows which of the covered clauses the whole project still has.

mod chooser;
mod compiled;
mod coverage;
mod index;
mod selection;
mod shelf;

use std::collections::HashSet;
use std::sync::OnceLock;

use workspace::{Boundary, Config, Problem, Workspace};

pub use coverage::{ClauseCoverage, Coverage, CoverageReport, Lapsed};
pub use selection::{LeftOut, Selection};

use crate::clause::Clause;
use crate::own_rules::OwnRules;
use crate::rule::{Origin, Rule};
use chooser::Chooser;
use compiled::Covers;
use index::Index;
use selection::Overrides;
use shelf::Shelf;

/// Stands for whatever lies in a folder.
const ANY_FILE: &str = "any";

/// Each folder and file is read once, however many paths it is asked about.
pub struct Rulebook<'a> {
    workspace: &'a Workspace,
    config: &'a Config,
    own: OwnRules,
    overrides: Overrides,
    shelf: Shelf<'a>,
    index: OnceLock<Index>,
}

impl<'a> Rulebook<'a> {
    pub fn open(workspace: &'a Workspace, config: &'a Config, boundary: &'a Boundary) -> Self {
        let mut problems = Vec::new();
        let own = OwnRules::read(workspace, &config.project, &mut problems);
        Self::with(own, workspace, config, boundary, problems)
    }

    /// A rulebook that is good only for [`Self::for_commands_in`].
    pub fn open_for_commands(
        workspace: &'a Workspace,
        config: &'a Config,
        boundary: &'a Boundary,
    ) -> Self {
        let mut problems = Vec::new();
        let own = OwnRules::read_for_commands(workspace, &config.project, &mut problems);
        Self::with(own, workspace, config, boundary, problems)
    }

    fn with(
        own: OwnRules,
        workspace: &'a Workspace,
        config: &'a Config,
        boundary: &'a Boundary,
        mut problems: Vec<Problem>,
    ) -> Self {
        let overrides = Overrides::read(&config.project.file, &mut problems);
        Self {
            workspace,
            config,
            own,
            overrides,
            shelf: Shelf::new(workspace, config, boundary, problems),
            index: OnceLock::new(),
        }
    }

    /// `path` is root-relative, and need not exist.
    pub fn for_file(&self, path: &str) -> Selection {
        self.above(path, Some(path), |_| true)
    }

    /// Of the clauses for a file, those about a whole change. A stop asks this of each changed file.
    pub fn turn_clauses_for(&self, path: &str) -> Vec<Clause> {
        let mut clauses = self.above(path, Some(path), Rule::is_about_turn).clauses;
        clauses.retain(Clause::is_about_turn);
        clauses
    }

    /// The rules for a command that runs in this root-relative folder. A rule file's globs name
    /// files, and so do not narrow what it says of commands.
    pub fn for_commands_in(&self, folder: &str) -> Vec<Clause> {
        let inside = format!("{folder}/{ANY_FILE}");
        let inside = inside.trim_start_matches('/');
        let mut clauses = self.above(inside, None, Rule::is_about_commands).clauses;
        clauses.retain(|clause| {
            let rule = clause.written_rule();
            rule.is_some_and(|rule| rule.scope.covers(inside))
        });
        clauses
    }

    /// What the rule files above `path` say of `target`, or with `None` of any file.
    fn above(&self, path: &str, target: Option<&str>, is_wanted: fn(&Rule) -> bool) -> Selection {
        let mut folders = vec![""];
        for (slash, _) in path.match_indices('/') {
            folders.push(&path[..=slash]);
        }
        let written = Chooser::new(&self.shelf, &self.overrides, target).choose(&folders);
        let mut index = Index::of(&written, &self.own);
        // A covered clause that is not above this file may stand elsewhere, or may be gone.
        if !index.has_every_cover(&self.own) {
            index.add(self.project_index());
        }
        Covers::new(&self.own, &index, &self.overrides).apply(
            written,
            target,
            is_wanted,
            &self.shelf,
        )
    }

    /// The clauses of the whole project, whatever their scope.
    pub fn all(&self) -> Selection {
        let written = self.written();
        let index = Index::of(&written, &self.own);
        Covers::new(&self.own, &index, &self.overrides).apply(written, None, |_| true, &self.shelf)
    }

    /// The clauses of the project's rule files, before any rule takes the place of one.
    pub fn written(&self) -> Selection {
        let folders = self.shelf.all_folders();
        let folders: Vec<&str> = folders.iter().map(String::as_str).collect();
        Chooser::new(&self.shelf, &self.overrides, None).choose(&folders)
    }

    /// How each clause of the project's rule files is checked.
    pub fn coverage(&self) -> CoverageReport {
        let written = self.written();
        let index = Index::of(&written, &self.own);
        CoverageReport::of(written, &Covers::new(&self.own, &index, &self.overrides))
    }

    /// The rules that can be used: `jev.toml`'s, the rulebook's and then the packs'.
    pub fn rules(&self) -> impl Iterator<Item = &std::sync::Arc<Rule>> {
        self.own.rules.iter()
    }

    /// Where the project's `rulebook.toml` is, if it has one.
    pub fn compiled_file(&self) -> Option<&std::path::Path> {
        self.own.rulebook_path.as_deref()
    }

    /// How many rules were not read, for standing past [`MOST_RULES`](crate::MOST_RULES).
    pub fn rules_past_limit(&self) -> usize {
        self.own.past_limit
    }

    /// What was wrong in the files that have been read so far.
    pub fn problems(&self) -> Vec<Problem> {
        self.shelf.problems()
    }

    /// The checks that are too slow for every edit. What they find joins the problems.
    pub fn audit(&self) {
        for rule in self.rules().filter(|rule| rule.origin != Origin::Pack) {
            if let Some(example) = rule.failing_example() {
                let (id, example) = (&rule.id, example.describe());
                self.shelf.report(Problem {
                    file: rule.file.clone(),
                    line: Some(rule.line),
                    message: format!("the rule `{id}` gets its own example wrong: {example}"),
                });
            }
        }

        let all = self.all();
        let mut known: HashSet<&str> = self.rules().map(|rule| rule.id.as_str()).collect();
        for clause in all.every_clause() {
            known.extend(clause.names().map(String::as_str));
        }
        for (key, entry) in self.overrides.iter() {
            if !known.contains(key.as_str()) {
                let message =
                    format!("no clause is `{key}`; it may have been reworded, see `keryx rules`");
                self.shelf
                    .report(self.config.project.file.problem_on(entry.line, &message));
            }
        }
    }

    fn project_index(&self) -> &Index {
        self.index.get_or_init(|| {
            Index::of_project(self.workspace, self.config, &self.own, || self.written())
        })
    }
}
