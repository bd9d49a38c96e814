//! Children that outlive the hook that starts them.

use std::io;
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};

/// Starts `command` in its own process group with no standard streams, and does not wait.
/// A child that kept a hook's stdout open would make Claude Code wait for it.
pub fn spawn_detached(command: &mut Command) -> io::Result<()> {
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).process_group(0).spawn().map(drop)
}
