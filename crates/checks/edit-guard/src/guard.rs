//! The [`Guard`]: a project's rules and settings, and which files they reach.

use std::path::Path;
use std::sync::OnceLock;

use context::Context;
use judge::{Judge, Questions};
use ledger::{Cause, CauseKind};
use rulebook::{Clause, Method, Reason, Rulebook, Selection};
use serde_json::{Value, json};
use source::paths::{self, Machine};
use workspace::{Feature, Problem, files};

use crate::classify::{self, Classes};

/// How much of a file is read to tell whether a tool made it. `.gitattributes` needs the most.
const HEADER_BYTES: u64 = 4 << 10;
const ATTRIBUTES_BYTES: u64 = 64 << 10;

#[derive(Debug, Clone, Copy)]
pub struct Config {
    pub threshold: f64,
    /// The threshold for the clauses that have least to do with an edit.
    pub less_relevant_threshold: f64,
    pub max_questions: Option<usize>,
}

pub struct Guard<'c> {
    context: &'c Context,
    rulebook: Rulebook<'c>,
    /// Most edits under a compiled rulebook leave no question, and need neither of these.
    questions: OnceLock<Questions>,
    config: OnceLock<Config>,
    classes: OnceLock<Classes>,
}

impl Config {
    fn of(context: &Context, questions: &Questions) -> Self {
        let switches = &context.config().switches.values;
        let project = &context.config().project;
        let defaults = questions.thresholds.edit_guard;
        let threshold = switches.edit_guard_threshold.unwrap_or(defaults.flag).get();

        // A threshold that the user has set holds for every clause.
        let written: Value =
            project
                .file
                .table(&["thresholds", "edit_guard"], &json!({}), &mut Vec::new());
        let is_set = switches.edit_guard_threshold.is_some() || written.get("flag").is_some();
        let less_relevant_threshold = if is_set && written.get("less_relevant").is_none() {
            threshold
        } else {
            defaults.less_relevant.get()
        };
        Self {
            threshold,
            less_relevant_threshold,
            max_questions: switches.edit_guard_max_calls.map(usize::from),
        }
    }
}

impl<'c> Guard<'c> {
    pub fn new(context: &'c Context) -> Self {
        let guard = Self {
            context,
            rulebook: Rulebook::open(context.workspace(), context.config(), context.boundary()),
            questions: OnceLock::new(),
            config: OnceLock::new(),
            classes: OnceLock::new(),
        };
        // Reading a project's overrides is what tells the user of a mistake in them.
        if Questions::are_overridden_in(&context.config().project.file) {
            guard.questions();
        }
        guard
    }

    pub fn context(&self) -> &'c Context {
        self.context
    }

    pub fn config(&self) -> Config {
        *self
            .config
            .get_or_init(|| Config::of(self.context, self.questions()))
    }

    pub fn rulebook(&self) -> &Rulebook<'c> {
        &self.rulebook
    }

    pub(crate) fn questions(&self) -> &Questions {
        self.questions
            .get_or_init(|| Judge::of(self.context).questions(Feature::EditGuard))
    }

    pub(crate) fn classes(&self) -> &Classes {
        self.classes
            .get_or_init(|| Classes::load(self.context, self.questions()))
    }

    /// What is wrong in the settings and rule files that have been read so far.
    pub fn problems(&self) -> Vec<Problem> {
        let mut problems = self.context.config().problems.clone();
        problems.extend(self.rulebook.problems());
        problems.sort_by(|one, other| (&one.file, one.line).cmp(&(&other.file, other.line)));
        problems
    }

    /// The clauses for a file, or with `None` for the whole project, less those that Jev has
    /// classified as beyond any diff.
    pub fn clauses(&self, path: Option<&str>) -> Selection {
        let mut selection = match path {
            Some(path) => self.rulebook.for_file(path),
            None => self.rulebook.all(),
        };
        for clause in std::mem::take(&mut selection.clauses) {
            if !clause.is_deliberate
                && !clause.is_about_turn()
                && let Some(probability) = self.classes().dropped(&clause)
            {
                selection.leave_out(clause, Reason::Classified(probability));
            } else {
                selection.clauses.push(clause);
            }
        }
        selection
    }

    /// Whether the project is known to have a rule about the whole change, for any of its files.
    pub(crate) fn has_turn_rules(&self) -> bool {
        self.rulebook.rules().any(|rule| rule.is_about_turn())
            || (self.context.availability().route.is_ok()
                && classify::found_turn_clauses(self.context))
    }

    /// Why no edit of this file is checked at all.
    pub fn skips(&self, path: &str) -> Option<Cause> {
        if let Some(cause) = self.ignores(path) {
            return Some(cause);
        }
        let machine = self.machine_made(path)?;
        let clauses = self.clauses(Some(path)).clauses;
        if clauses
            .iter()
            .any(|clause| self.reaches_machine_made(clause, path))
        {
            return None;
        }
        Some(machine_cause(machine))
    }

    pub(crate) fn ignores(&self, path: &str) -> Option<Cause> {
        if !self.context.boundary().is_ignored(Path::new(path)) {
            return None;
        }
        Some(Cause::new(
            CauseKind::Ignored,
            "`ignore` in jev.toml names the file",
        ))
    }

    pub(crate) fn machine_made(&self, path: &str) -> Option<Machine> {
        let root = self.context.workspace().root();
        paths::machine_made_among(path, |name| {
            let file = root.join(name);
            if !file.is_file() {
                return None;
            }
            let length = if name == path {
                HEADER_BYTES
            } else {
                ATTRIBUTES_BYTES
            };
            files::read_start(&file, length).ok()
        })
    }

    /// Whether a clause is meant for this file although a tool made it. `vendor/` and `*.pb.go`
    /// name such files, while `src/` and `*.go` only take them in along with others.
    pub(crate) fn reaches_machine_made(&self, clause: &Clause, path: &str) -> bool {
        if forbids_changes(clause) {
            return true;
        }
        clause
            .globs
            .iter()
            .any(|glob| self.names_machine_made(glob, path))
    }

    fn names_machine_made(&self, glob: &str, path: &str) -> bool {
        let takes_in_path =
            workspace::glob::Globs::new([glob]).is_ok_and(|globs| globs.matches(path));
        if glob.starts_with('!') || !takes_in_path {
            return false;
        }
        let sample = glob.replace("**/", "").replace('*', "x");
        let sample = sample.trim_start_matches("./").trim_matches('/');
        let is_whole_name = sample == path || sample == paths::file_name(path);
        is_whole_name
            || self.machine_made(sample).is_some()
            || self.machine_made(&format!("{sample}/x")).is_some()
    }
}

/// Whether the clause says that a file must not be created, changed or deleted.
pub(crate) fn forbids_changes(clause: &Clause) -> bool {
    let method = clause.rule.as_ref().map(|rule| &rule.method);
    matches!(method, Some(Method::File(rule)) if !rule.forbid.is_empty())
}

pub(crate) fn machine_cause(machine: Machine) -> Cause {
    Cause::new(CauseKind::MachineMade, format!("it is {machine}"))
}
