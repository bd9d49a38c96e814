//! Our entries in one of Claude Code's settings files.

use std::path::Path;

use project::{Document, Project, SettingsError, User};
use serde::Serialize;
use serde_json::Value;

use crate::Hook;

const KERYX_MARK: &str = "_keryxManaged";
const KERYX_GUARD: &str = "jev-edit-guard-hooks";

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Scope {
    /// The main checkout's `settings.local.json`, which covers all its worktrees.
    Local,
    /// The tracked `settings.json`.
    Shared,
    User,
}

impl Scope {
    pub const ALL: [Self; 3] = [Self::Local, Self::Shared, Self::User];
    pub(crate) const LOCAL_FILE: &str = ".claude/settings.local.json";
}

/// One entry of ours.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Entry {
    pub event: String,
    pub matcher: String,
    /// The program and its arguments.
    pub command: Vec<String>,
}

impl Entry {
    /// Written by the TypeScript keryx, for `keryx review jev-edit-guard --hook claude`.
    pub fn is_keryx_own(&self) -> bool {
        self.command.len() > 1
    }
}

pub(crate) struct ClaudeSettings {
    pub scope: Scope,
    pub document: Document,
    original: Document,
}

/// The command of a settings entry, if it runs this hook.
fn command_of(entry: &Value, hook: &Hook) -> Option<Vec<String>> {
    let command = entry["command"].as_str()?;
    let words = match entry["args"].as_array() {
        Some(arguments) => {
            [command].into_iter().chain(arguments.iter().filter_map(Value::as_str)).map(str::to_owned).collect()
        }
        None => shlex::split(command)?,
    };
    let is_ours = match words.as_slice() {
        [program] => Path::new(program).ends_with(hook.binary),
        [.., review, name, option, _] => {
            hook == Hook::EDIT_GUARD && [review, name, option] == ["review", hook.binary, "--hook"]
        }
        _ => false,
    };
    is_ours.then_some(words)
}

impl ClaudeSettings {
    pub fn read(project: &Project, scope: Scope) -> Result<Self, SettingsError> {
        let document = match scope {
            Scope::Local => Document::read_within(project.main_checkout(), Scope::LOCAL_FILE)?,
            Scope::Shared => Document::read_within(project.root(), ".claude/settings.json")?,
            Scope::User => Document::read(&User::claude_dir().ok_or(SettingsError::NoHome)?.join("settings.json"))?,
        };
        Ok(Self { scope, original: document.clone(), document })
    }

    pub fn is_true(&self, key: &str) -> bool {
        self.document.get(&[key]) == Some(&Value::Bool(true))
    }

    /// Whether this file turns our plugin on or off.
    pub fn plugin_switch(&self) -> Option<bool> {
        self.document
            .get(&["enabledPlugins"])?
            .as_object()?
            .iter()
            .find(|(name, _)| name.starts_with("keryx@"))?
            .1
            .as_bool()
    }

    pub fn entries(&self, hook: &Hook) -> Vec<Entry> {
        let mut found = Vec::new();
        for (event, groups) in self.document.get(&["hooks"]).and_then(Value::as_object).into_iter().flatten() {
            for group in groups.as_array().into_iter().flatten() {
                let commands =
                    group["hooks"].as_array().into_iter().flatten().filter_map(|entry| command_of(entry, hook));
                let matcher = group["matcher"].as_str().unwrap_or_default();
                found.extend(commands.map(|command| Entry {
                    event: event.clone(),
                    matcher: matcher.to_owned(),
                    command,
                }));
            }
        }
        found
    }

    /// Makes the hook's entries exactly the table's. One that is already right stays where it is.
    pub fn install(&mut self, hook: &Hook, command: &str) -> Result<(), SettingsError> {
        let wanted: Vec<(&str, Value)> =
            hook.events.iter().map(|(event, matcher)| (*event, hook.group(*matcher, command, &[]))).collect();
        let path = self.document.path().to_owned();
        let events = self.document.object_mut(&["hooks"])?;
        for (event, group) in &wanted {
            let wrong_shape =
                || SettingsError::Shape { path: path.clone(), what: format!("`hooks.{event}`"), expected: "a list" };
            let groups = events
                .entry(*event)
                .or_insert_with(|| Value::Array(Vec::new()))
                .as_array_mut()
                .ok_or_else(wrong_shape)?;
            if !groups.contains(group) {
                groups.push(group.clone());
            }
        }
        self.remove_except(hook, &wanted);
        Ok(())
    }

    pub fn uninstall(&mut self, hook: &Hook) {
        self.remove_except(hook, &[]);
    }

    /// Whatever this leaves empty goes too; what was empty before stays.
    fn remove_except(&mut self, hook: &Hook, kept: &[(&str, Value)]) {
        fn prune(list: &mut Value, mut keep: impl FnMut(&mut Value) -> bool) -> bool {
            let Some(items) = list.as_array_mut().filter(|items| !items.is_empty()) else { return true };
            items.retain_mut(|item| keep(item));
            !items.is_empty()
        }
        let fields = &mut self.document.fields;
        if let Some(events) = fields.get_mut("hooks").and_then(Value::as_object_mut).filter(|events| !events.is_empty())
        {
            events.retain(|event, groups| {
                prune(groups, |group| {
                    kept.iter().any(|(kept_event, kept_group)| kept_event == event && kept_group == group)
                        || group
                            .get_mut("hooks")
                            .is_none_or(|entries| prune(entries, |entry| command_of(entry, hook).is_none()))
                })
            });
            if events.is_empty() {
                fields.shift_remove("hooks");
            }
        }
        if hook == Hook::EDIT_GUARD
            && fields.get_mut(KERYX_MARK).is_some_and(|marks| !prune(marks, |mark| mark != KERYX_GUARD))
        {
            fields.shift_remove(KERYX_MARK);
        }
    }

    /// Returns whether there was anything to write.
    pub fn save(&self) -> Result<bool, SettingsError> {
        let changed = self.document.fields != self.original.fields;
        if changed {
            self.document.save()?;
        }
        Ok(changed)
    }
}
