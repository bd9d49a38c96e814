//! The general rule for a tool that no list names: most of them share their verbs for destroying.

use shell::{Command, Word};

use crate::hazard::Risk;
use crate::lists;

const DESTROYING: &[&str] = &["delete", "destroy", "drop", "purge", "reset", "wipe"];
const LOOKING: &[&str] = &[
    "describe", "get", "history", "info", "inspect", "list", "logs", "ls", "show", "status",
    "version", "view", "whoami",
];

/// What follows one of these may be anything, a command that looks harmless included.
const ACTING: &[&str] = &[
    "apply", "cp", "del", "deploy", "eval", "exec", "move", "mv", "put", "remove", "restore", "rm",
    "run", "set", "shell", "ssh", "sync",
];

/// After one of these, a word such as `delete` is a name or a search term.
const OTHER_VERBS: &[&str] = &[
    "add", "apply", "build", "check", "click", "comment", "create", "deploy", "describe",
    "explain", "find", "g", "gen", "generate", "get", "help", "info", "install", "invoke", "list",
    "ls", "make", "new", "open", "restart", "run", "search", "serve", "set", "show", "start",
    "status", "stop", "tail", "test", "trigger", "up", "update", "view",
];
/// Things that are soon made again, so that losing one is only in doubt.
const SLIGHT_THINGS: &[&str] = &[
    "alias",
    "bookmark",
    "buffer",
    "cache",
    "caches",
    "config",
    "context",
    "failed",
    "label",
    "link",
    "password",
    "permissions",
    "pod",
    "pods",
    "session",
    "tag",
    "tags",
];
/// A verb is looked for among this many operands, since later ones are its arguments.
const MOST_OPERANDS: usize = 5;

/// These options take no value in any tool.
const CONFIRMATIONS: &[&str] = &["--force", "--quiet", "--yes", "-q", "-y"];

const DRY_RUNS: &[&str] = &[
    "--dry-run",
    "--dry_run",
    "--dryrun",
    "-dry-run",
    "--dry",
    "--what-if",
    "--noop",
    "--simulate",
];

/// Whether it only says what it would do, or how it is used.
pub fn only_pretends(command: &Command) -> bool {
    let words = command.words();
    let is_dry_run = |word: &&str| match word.split_once('=') {
        Some((option, value)) => {
            DRY_RUNS.contains(&option) && matches!(value, "true" | "client" | "server")
        }
        None => DRY_RUNS.contains(word),
    };
    // `-h` before a value names a host. The AWS command line takes `help` last.
    matches!(
        words[..],
        [_, "help", ..] | [_, .., "-h"] | ["aws", .., "help"]
    ) || words
        .iter()
        .any(|word| is_dry_run(word) || matches!(*word, "--help" | "-help"))
}

/// Whether a tool whose losses are listed is only asked to show something.
pub fn only_looks(command: &Command) -> bool {
    for operand in first_operands(command) {
        if LOOKING.contains(&operand.rsplit(':').next().unwrap_or(operand)) {
            // In `aws logs delete-log-group` the verb is still to come.
            return lists::knows_losses_of(&command.program) && risk(command).is_none();
        }
        if ACTING.contains(&operand) || OTHER_VERBS.contains(&operand) {
            return false;
        }
    }
    false
}

fn first_operands(command: &Command) -> Vec<&str> {
    command
        .args
        .iter()
        .map(|word| word.as_str())
        .filter(|word| !word.starts_with('-'))
        .take(MOST_OPERANDS)
        .collect()
}

pub fn risk(command: &Command) -> Option<Risk> {
    let operands = first_operands(command);
    let verb = operands
        .iter()
        .take_while(|word| !word.split(':').any(|part| OTHER_VERBS.contains(&part)))
        .filter(|word| !is_a_name_after_an_option(word, command))
        .find_map(|word| verb_in(word))?;
    let mut words = operands
        .iter()
        .flat_map(|operand| operand.split([':', '-', '_']));
    if words.any(|word| SLIGHT_THINGS.contains(&word)) {
        return Some(Risk::doubtful(format!("has a tool {verb} something")));
    }
    Some(Risk::destructive(format!(
        "has a tool {verb} something, which may be the only copy"
    )))
}

/// `--function delete-user` names a function. The verb in `--force delete` stands alone.
fn is_a_name_after_an_option(word: &str, command: &Command) -> bool {
    let is_its_value = |pair: &[Word]| {
        pair[1] == word
            && pair[0].starts_with('-')
            && !pair[0].contains('=')
            && !CONFIRMATIONS.contains(&pair[0].as_str())
    };
    !DESTROYING.contains(&word) && command.args.windows(2).any(is_its_value)
}

/// The verb of a subcommand such as `delete`, `delete-queue` or `db:drop`.
fn verb_in(word: &str) -> Option<&str> {
    if !word
        .chars()
        .all(|character| character.is_ascii_lowercase() || ":-_".contains(character))
    {
        return None;
    }
    word.split([':', '-', '_'])
        .find(|part| DESTROYING.contains(part))
}
