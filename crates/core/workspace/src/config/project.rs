//! `.metaproject/jev.toml`.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::json;

use super::sources::{POLICY_FILE, SettingsFile};
use super::toml_file::TomlFile;
use super::values::{CommandPrefix, any_case};
use crate::glob::Globs;
use crate::problem::Problem;
use crate::root::Workspace;

/// The format that this build reads. A file with no `version` is version 1.
const VERSION: u32 = 1;

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ProjectConfig {
    version: u32,
    #[serde(deserialize_with = "any_case")]
    mode: GuardMode,
    /// `None` means the default pack.
    pub packs: Option<Vec<String>>,
    pub compaction: CompactionConfig,
    pub done_check: DoneCheckConfig,
    pub shell_gate: ShellGateConfig,
    pub merge_gate: MergeGateConfig,

    // These have the form that other files have too, so each is read from `file` by the reader of
    // those: `ignore` by the boundary, the rules by the rulebook, and the questions by the judge.
    ignore: IgnoredAny,
    sources: IgnoredAny,
    rule: IgnoredAny,
    clause: IgnoredAny,
    questions: IgnoredAny,
    thresholds: IgnoredAny,

    #[serde(skip)]
    pub file: TomlFile,
    /// Where the file is. Empty if there is none on disk.
    #[serde(skip)]
    pub path: PathBuf,
}

#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum GuardMode {
    #[default]
    Show,
    /// Flags go to the ledger only.
    Shadow,
}

#[derive(Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct CompactionConfig {
    /// In UTF-16 units, with the header.
    pub budget: usize,
    /// From the project's root.
    pub note_files: Vec<String>,
}

impl CompactionConfig {
    const SMALLEST_BUDGET: usize = 2_000;
    /// Claude Code gives the model only a preview of more.
    const LARGEST_BUDGET: usize = 10_000;
    const MOST_NOTE_FILES: usize = 20;

    fn keep_to_limits(&mut self, file: &TomlFile, problems: &mut Vec<Problem>) {
        let (smallest, largest) = (Self::SMALLEST_BUDGET, Self::LARGEST_BUDGET);
        if !(smallest..=largest).contains(&self.budget) {
            let message = format!("`budget` must be from {smallest} to {largest}");
            problems.push(file.problem_at(&["compaction", "budget"], &message));
            self.budget = self.budget.clamp(smallest, largest);
        }
        let most = Self::MOST_NOTE_FILES;
        if self.note_files.len() > most {
            let message = format!("only the first {most} note files are read");
            problems.push(file.problem_at(&["compaction", "note_files"], &message));
            self.note_files.truncate(most);
        }
    }
}

impl Default for CompactionConfig {
    fn default() -> Self {
        Self {
            budget: Self::LARGEST_BUDGET,
            note_files: Vec::new(),
        }
    }
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct DoneCheckConfig {
    #[serde(deserialize_with = "any_case")]
    pub tell: Tell,
    pub commands: CheckCommands,
}

/// When a flag at a stop goes further than the ledger.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Tell {
    /// The main agent hears only with a person present, since another turn replaces a headless
    /// run's result.
    #[default]
    Attended,
    Always,
    Never,
}

/// A project's own checks, each by the words that its command starts with.
#[derive(Debug, Default, Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct CheckCommands {
    pub test: Vec<CommandPrefix>,
    pub build: Vec<CommandPrefix>,
    pub lint: Vec<CommandPrefix>,
}

/// A repository can only tighten the gate. What loosens it is in [`super::UserShellGate`].
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ShellGateConfig {
    #[serde(deserialize_with = "any_case")]
    pub doubtful: DoubtfulMode,
    /// Branches that are shared, beyond the usual ones.
    pub shared_branches: Vec<String>,
}

#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum DoubtfulMode {
    /// Ask only when Jev is sure of a loss.
    #[default]
    Sure,
    /// Ask when Jev finds a loss likely.
    Ask,
    /// Only record Jev's answer.
    Shadow,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct MergeGateConfig {
    /// Paths that are sensitive here, beyond those whose names say so.
    pub sensitive: Globs,
    /// Whether Jev is shown the changed lines of sensitive files and tests.
    pub excerpts: bool,
}

impl ProjectConfig {
    /// Whether the edit guard's flags go to the ledger only.
    pub fn is_in_shadow(&self) -> bool {
        self.mode == GuardMode::Shadow
    }

    /// Reads the nearest file up to the root, or else the main checkout's.
    pub(super) fn read(workspace: &Workspace, problems: &mut Vec<Problem>) -> Self {
        let nearest = workspace.settings_files(POLICY_FILE).into_iter().next();
        let Some(SettingsFile { path, text }) = nearest else {
            return Self::default();
        };
        let name = match path.strip_prefix(workspace.root()) {
            Ok(name) => name,
            Err(_) => Path::new(POLICY_FILE),
        };
        let name = name.to_string_lossy().into_owned();
        match text {
            Ok(text) => Self {
                path,
                ..Self::parse(&name, &text, problems)
            },
            Err(error) => {
                problems.push(Problem::in_file(name, error));
                Self::default()
            }
        }
    }

    /// `name` is what problems call the file.
    pub fn parse(name: &str, text: &str, problems: &mut Vec<Problem>) -> Self {
        let file = TomlFile::parse(name, text);
        let mut found = file.syntax_errors().to_vec();
        let mut config: Self = file.table(&[], &json!({}), &mut found);
        if config.version > VERSION {
            let message = "this version of the format needs a newer keryx";
            found.push(file.problem_at(&["version"], message));
        }
        config.compaction.keep_to_limits(&file, &mut found);
        if let Err(doubt) = super::ignore_list::IgnoreList::read(&file, Path::new("")) {
            doubt.add_to(&mut found);
        }

        found.sort_by_key(|problem| problem.line);
        problems.append(&mut found);
        Self { file, ..config }
    }
}
