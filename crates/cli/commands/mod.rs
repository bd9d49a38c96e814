//! One file for each command.

pub mod auth;
pub mod ci_triage;
pub mod compact;
pub mod completions;
pub mod doctor;
pub mod edit_guard;
pub mod external;
pub mod install;
pub mod merge_gate;
pub mod profile;
pub mod rules;
pub mod select;
pub mod shell_gate;
pub mod status;

use std::path::Path;

/// Where a command works. The project is found from here, upwards.
pub fn here() -> &'static Path {
    Path::new(".")
}
