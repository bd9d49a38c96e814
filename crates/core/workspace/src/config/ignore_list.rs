//! `ignore` in one `jev.toml`.
//!
//! Paths that the user meant to keep in must not go out because of a typing mistake. So where
//! the list is in any doubt, there is no list, and nothing may be sent.

use std::path::Path;

use serde::Deserialize;
use serde_json::Value;

use super::toml_file::TomlFile;
use crate::glob::{Globs, OneOrMany};
use crate::problem::Problem;

const KEY: &str = "ignore";

/// How many typing slips away from `ignore` a key is still taken to be meant as that.
const MOST_SLIPS: usize = 2;

#[derive(Debug, Default, Clone)]
pub(crate) struct IgnoreList {
    /// In lower case, since many file systems take `Legacy/` and `legacy/` for one folder.
    globs: Globs,
}

impl IgnoreList {
    /// `folder` is the one that holds the file's `.metaproject`, where that is known.
    pub fn read(file: &TomlFile, folder: &Path) -> Result<Self, Problem> {
        if let Some(error) = file.syntax_errors().first() {
            return Err(error.clone());
        }
        if let Some(keys) = find_stray(file.content(), &[]) {
            let message = "`ignore` must be spelled so, and stand above the first [table]";
            return Err(file.problem_at(&keys, message));
        }
        if file.has("external") {
            let message = "`external` belongs in tasks.config.json; see `keryx external --help`";
            return Err(file.problem_at(&["external"], message));
        }
        let written = &file.content()[KEY];
        if written.is_null() {
            return Ok(Self::default());
        }

        let doubt = |message: &str| file.problem_at(&[KEY], message);
        let patterns = OneOrMany::deserialize(written)
            .map_err(|_| doubt("`ignore` must be a list of globs"))?
            .into_vec();
        for pattern in &patterns {
            if let Some(advice) = what_is_doubtful(pattern, folder) {
                return Err(doubt(&format!("`{pattern}` in `ignore` {advice}")));
            }
        }
        let globs = Globs::new(patterns.iter().flat_map(|pattern| readings(pattern)));
        match globs {
            Ok(globs) => Ok(Self { globs }),
            Err(error) => Err(doubt(&format!("in `ignore`, {error}"))),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.globs.is_empty()
    }

    pub fn matches(&self, path: &str) -> bool {
        self.globs.matches(&path.to_lowercase())
    }
}

/// A pattern in lower case, and if it has brackets, once more with those as plain characters, since
/// web frameworks have folders such as `[id]`.
fn readings(pattern: &str) -> Vec<String> {
    // A comma is only found between braces here, where a space after it is no part of a name.
    let pattern = pattern.to_lowercase().replace(", ", ",");
    if pattern.contains('[') && !pattern.contains('\\') {
        return vec![pattern.replace('[', "[[]"), pattern];
    }
    vec![pattern]
}

/// The keys that lead to something which looks like `ignore`, but is not in its place or spelling.
fn find_stray<'v>(value: &'v Value, outer: &[&'v str]) -> Option<Vec<&'v str>> {
    if let Value::Array(items) = value {
        return items.iter().find_map(|item| find_stray(item, outer));
    }
    for (key, inner) in value.as_object()? {
        let keys = [outer, &[key.as_str()]].concat();
        if keys == [KEY] {
            continue;
        }
        // The names of a project's own questions are free.
        let is_a_name = outer.first() == Some(&"questions") && inner.is_object();
        if !is_a_name && is_meant_as_ignore(key, outer.is_empty()) {
            return Some(keys);
        }
        if let Some(found) = find_stray(inner, &keys) {
            return Some(found);
        }
    }
    None
}

fn is_meant_as_ignore(key: &str, is_at_top: bool) -> bool {
    let key = key.to_lowercase();
    // Inside a `[[rule]]`, `exclude` is a key of its own.
    key.contains("ignor")
        || strsim::damerau_levenshtein(&key, KEY) <= MOST_SLIPS
        || (is_at_top && key.starts_with("exclu"))
}

/// Why a pattern is unlikely to name what its writer meant.
fn what_is_doubtful(pattern: &str, folder: &Path) -> Option<&'static str> {
    let pattern = pattern.trim().trim_start_matches('!');
    let mut outside_braces = pattern.split(['{', '}']).step_by(2);
    let holds_several = outside_braces.any(|part| part.contains([',', ';', '|', '\n', '\t']))
        || ["/ ", " *", " /", " #", " ."]
            .iter()
            .any(|gap| pattern.contains(gap));
    if holds_several {
        return Some("looks like several paths; give each its own quotes, in a list");
    }
    let quotes = ['"', '\'', '`', '“', '”', '‘', '’'];
    if pattern.starts_with(quotes) || pattern.ends_with(quotes) {
        return Some("has a quote inside its quotes");
    }
    if pattern.starts_with('[') && pattern.ends_with(']') && pattern.contains(['/', '.', '"', '\''])
    {
        return Some("looks like a list inside quotes");
    }
    let mut after_backslashes = pattern.split('\\').skip(1);
    if after_backslashes.any(|rest| !rest.starts_with(['[', ']', '{', '}', '(', ')', '?', ' '])) {
        return Some("has a backslash; write folders with `/`");
    }
    if pattern.starts_with('^') || pattern.ends_with('$') {
        return Some("looks like a regular expression; write a glob");
    }
    let is_absolute = folder.parent().is_some() && Path::new(pattern).starts_with(folder);
    if is_absolute || pattern.starts_with("~/") || pattern.split('/').any(|part| part == "..") {
        return Some("must be written from the project's root");
    }
    if pattern.trim_matches(['.', '/']).is_empty() {
        return Some("names no path; for everything, write `**`");
    }
    if pattern.contains("//") || pattern.contains("/./") || pattern.ends_with("/.") {
        return Some("has an empty step after a slash");
    }
    None
}
