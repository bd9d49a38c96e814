//! Every setting, as one typed [`Config`] that is read once.
//!
//! | File | Type |
//! |---|---|
//! | `.metaproject/jev.toml` | [`ProjectConfig`] |
//! | `review.jev` in `.metaproject/tasks.config.json`, the personal switches and `auth.json` | [`Switches`] |
//! | The rest of `auth.json` | [`UserConfig`] |
//!
//! To add a setting, add a field to one of those. Serde does the rest: a value that is wrong or
//! unknown is named among the problems, and costs only its own key.

pub(crate) mod displaced;
mod document;
pub(crate) mod ignore_list;
mod lenient;
mod personal;
mod project;
mod route;
pub(crate) mod sources;
mod switches;
mod toml_file;
mod unclosed;
mod user;
mod values;

pub use displaced::forget_displaced;
pub use document::{Document, LARGEST_SETTINGS, SettingsError, SettingsLock, confined};
pub use personal::PersonalSwitches;
pub use project::{
    CheckCommands, CompactionConfig, DoneCheckConfig, DoubtfulMode, MergeGateConfig, ProjectConfig,
    ShellGateConfig, Tell,
};
pub use route::NoRoute;
pub use sources::{POLICY_FILE, SWITCHES_FILE};
pub(crate) use switches::external_in;
pub use switches::{Setter, Switch, SwitchValues, Switches};
pub use toml_file::{Located, TomlFile};
pub use user::{PlannerConfig, PlannerEndpoint, UserConfig, UserShellGate};
pub use values::{CommandLine, CommandPrefix, Probability, any_case};

use crate::problem::Problem;
use crate::root::Workspace;

#[derive(Debug)]
pub struct Config {
    pub user: UserConfig,
    pub switches: Switches,
    pub project: ProjectConfig,
    /// The mistakes in all of the above.
    pub problems: Vec<Problem>,
}

impl Config {
    /// `session` is the project that the agent's session started in, where that is another one.
    pub fn read(workspace: &Workspace, session: Option<&Workspace>) -> Self {
        let mut problems = Vec::new();
        let user = UserConfig::read(&mut problems);
        let switches = Switches::read(workspace, session, user.document(), &mut problems);
        let project = ProjectConfig::read(workspace, &mut problems);
        Self {
            user,
            switches,
            project,
            problems,
        }
    }
}
