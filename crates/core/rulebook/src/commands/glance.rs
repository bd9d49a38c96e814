//! A look at the `command` keys alone. Reading all of a project's rules takes longer than the rest
//! of a hook, and nearly every command matches none.

use serde::Deserialize;
use workspace::{Workspace, files};

use super::Spellings;
use crate::own_rules::{LARGEST_RULEBOOK, RULEBOOK_FILE};
use crate::pattern::Pattern;

const KEY: &str = "command";

/// It may take for a rule what is none, and never overlooks one.
#[derive(Debug, Default)]
pub struct Glance {
    patterns: Vec<Pattern>,
    /// Whether a value does not stand alone on its line, so that only the whole file can tell.
    is_in_doubt: bool,
}

#[derive(Deserialize)]
struct Line {
    command: Pattern,
}

impl Glance {
    pub fn at(workspace: &Workspace) -> Self {
        let mut glance = Self::default();
        if let Some(settings) = workspace.policy_text() {
            glance.read(&settings);
        }
        let rulebook = workspace.folder_for(RULEBOOK_FILE).join(RULEBOOK_FILE);
        if let Ok(rulebook) = files::read_text(&rulebook, LARGEST_RULEBOOK) {
            glance.read(&rulebook);
        }
        glance
    }

    pub(super) fn read(&mut self, toml: &str) {
        for start in memchr::memmem::find_iter(toml.as_bytes(), KEY) {
            let after_key = toml[start + KEY.len()..].trim_start_matches(['"', '\'', ' ', '\t']);
            let Some(rest) = after_key.strip_prefix('=') else {
                continue;
            };
            let value = rest.lines().next().unwrap_or_default();
            match toml::from_str::<Line>(&format!("{KEY} ={value}")) {
                Ok(line) => self.patterns.push(line.command),
                Err(_) => self.is_in_doubt |= value.trim_start().starts_with(['"', '\'', '{']),
            }
        }
    }

    pub fn finds_no_rule(&self) -> bool {
        self.patterns.is_empty() && !self.is_in_doubt
    }

    pub fn could_match(&self, command: &Spellings) -> bool {
        let matches = |pattern| command.match_as_a_command(pattern);
        self.is_in_doubt || self.patterns.iter().any(matches)
    }
}
