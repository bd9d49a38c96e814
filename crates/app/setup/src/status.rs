//! How the whole set-up stands, for `keryx status` and `keryx doctor`.

use std::path::Path;

use context::Context;
use edit_guard::Guard;
use jiff::Timestamp;
use judge::Questions;
use ledger::RecentFlag;
use rule_tools::Counts;
use serde::Serialize;
use workspace::{Feature, Problem, Workspace};

use crate::Scope;
use crate::client::Client;
pub use crate::hook_status::{HookStatus, Installation, Today};
use crate::hooks::{HOOKS, Hook};
use crate::settings_file::SettingsFile;
use crate::trust;

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct GuardConfig {
    pub enabled: bool,
    pub threshold: f64,
    pub max_calls: Option<usize>,
    pub shadow: bool,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct FlagSummary {
    pub rule_id: String,
    pub clause_id: String,
    pub file: String,
    pub line: usize,
    /// Null for a rule that was decided locally.
    pub probability: Option<f64>,
    pub at: Timestamp,
    pub id: String,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Status {
    pub config: GuardConfig,
    pub recent_flags: Vec<FlagSummary>,
    pub shell_edits_covered: bool,
    /// The provider, host and model.
    pub route: Option<String>,
    /// How the clauses of the project's rule files are checked.
    pub rules: Counts,
    pub problems: Vec<Problem>,
    pub hooks: Vec<HookStatus>,
    pub hosts: Vec<HostStatus>,
}

/// An agent in which some hook is installed.
#[derive(Debug, Serialize)]
pub struct HostStatus {
    pub name: Client,
    pub hooks: Vec<&'static str>,
    /// Why it would skip them, each with the step that the user can take.
    pub obstacles: Vec<String>,
}

impl Status {
    pub fn read(dir: &Path) -> Self {
        Self::read_for(dir, None)
    }

    /// With `only`, it looks at the entries of that client alone, and the hooks that can work there.
    pub fn read_for(dir: &Path, only: Option<Client>) -> Self {
        let context = Context::in_background(Feature::EditGuard, dir);
        let guard = Guard::new(&context);
        let mut problems = problems(&guard);
        let mut files = Vec::new();
        for client in only.map_or(Client::ALL.to_vec(), |client| vec![client]) {
            let found = SettingsFile::all(context.workspace(), client);
            files.extend(found.readable);
            for error in found.errors {
                problems.push(Problem::in_file(
                    format!("{} settings", client.title()),
                    error,
                ));
            }
        }

        let tally = context.ledger().today();
        let status_of =
            |hook: &Hook| HookStatus::of(hook, &context, &files, tally.of(hook.feature), only);
        let can_work = |hook: &&Hook| only.is_none_or(|client| !client.events(hook).is_empty());
        let hooks: Vec<HookStatus> = HOOKS.iter().filter(can_work).map(status_of).collect();
        let config = guard.config();
        Self {
            config: GuardConfig {
                enabled: context.availability().enabled,
                threshold: config.threshold,
                max_calls: config.max_questions,
                shadow: context.config().project.is_in_shadow(),
            },
            recent_flags: tally.recent_flags.iter().rev().map(summary).collect(),
            shell_edits_covered: covers_shell_edits(&files),
            route: describe_route(&context),
            rules: Counts::of(&guard),
            problems,
            hosts: hosts(&hooks, context.workspace()),
            hooks,
        }
    }
}

fn hosts(hooks: &[HookStatus], workspace: &Workspace) -> Vec<HostStatus> {
    let mut hosts = Vec::new();
    for client in Client::ALL {
        let is_installed =
            |hook: &&HookStatus| hook.installations.iter().any(|found| found.host == client);
        let installed: Vec<_> = hooks
            .iter()
            .filter(is_installed)
            .map(|hook| hook.name)
            .collect();
        if !installed.is_empty() {
            hosts.push(HostStatus {
                name: client,
                hooks: installed,
                obstacles: trust::obstacles(client, workspace),
            });
        }
    }
    hosts
}

/// The mistakes in the settings, the rules and the questions.
fn problems(guard: &Guard) -> Vec<Problem> {
    guard.rulebook().audit();
    let mut problems = guard.problems();
    let project = &guard.context().config().project;
    Questions::of(Feature::EditGuard, &project.file, &mut problems);
    problems
}

/// The guard must hear of commands, and the user's own settings must ask for their diffs.
fn covers_shell_edits(files: &[SettingsFile]) -> bool {
    let hears_commands = |file: &SettingsFile| {
        let entries = file.entries(Hook::EDIT_GUARD);
        file.plugin_switch() == Some(true)
            || entries.iter().any(|entry| entry.matcher.contains("Bash"))
    };
    let asks_for_diffs =
        |file: &SettingsFile| file.scope == Scope::User && file.is_true("bashEditDiffEnabled");
    let claudes = || files.iter().filter(|file| file.client == Client::Claude);
    claudes().any(hears_commands) && claudes().any(asks_for_diffs)
}

fn describe_route(context: &Context) -> Option<String> {
    let route = context.config().user.route().ok()?;
    let (provider, host) = (route.provider.name(), route.endpoint.host());
    Some(format!("{provider} at {host}, model {}", route.model))
}

fn summary(recent: &RecentFlag) -> FlagSummary {
    let flag = &recent.flag;
    let (rule_id, clause_id) = flag
        .clause
        .rsplit_once('#')
        .unwrap_or(("pattern", &flag.clause));
    FlagSummary {
        rule_id: rule_id.to_owned(),
        clause_id: clause_id.to_owned(),
        file: flag.file.clone(),
        line: flag.line,
        probability: flag.probability,
        at: recent.at,
        id: recent.id.clone(),
    }
}
