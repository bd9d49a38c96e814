//! The net change of an agent's edits in one checkout, file by file.

use std::cell::OnceCell;
use std::path::Path;

use indexmap::IndexMap;
use source::diff::{self, FileChange, Status};

use super::journal::Edited;
use super::own_lines::Undoing;
use crate::guard::Guard;
use crate::turn::Lines;

/// As many as an edit has around it, so that the redactor sees as much.
const CONTEXT_LINES: usize = 12;

pub(super) struct NetFile<'j> {
    /// It has no hunks.
    pub header: FileChange,
    /// Oldest first.
    edits: Vec<&'j Edited>,
    /// A file is read for the rules that it calls for, and again for the request.
    change: OnceCell<Option<FileChange>>,
}

/// A file that the agent made and removed again is left out.
pub(super) fn files_in<'j>(root: &Path, edits: &'j [Edited]) -> Vec<NetFile<'j>> {
    let mut by_name: IndexMap<&str, Vec<&Edited>> = IndexMap::new();
    for edited in edits.iter().filter(|edited| edited.root == root) {
        by_name.entry(&edited.name).or_default().push(edited);
    }
    let mut files = Vec::new();
    for (name, edits) in by_name {
        let status = match (edits[0].is_new, root.join(name).is_file()) {
            (true, false) => continue,
            (true, true) => Status::Added,
            (false, true) => Status::Modified,
            (false, false) => Status::Deleted,
        };
        let links = edits.iter().filter_map(|edited| edited.link.as_ref());
        let mut other_paths: Vec<String> = links
            .map(|link| link.to_string_lossy().into_owned())
            .collect();
        other_paths.dedup();
        let header = FileChange {
            path: name.to_owned(),
            other_paths,
            status,
            ..FileChange::default()
        };
        files.push(NetFile {
            header,
            edits,
            change: OnceCell::new(),
        });
    }
    files
}

impl NetFile<'_> {
    /// `None` if which of the file's lines are this agent's cannot be told.
    pub fn read(&self, guard: &Guard) -> Option<Lines> {
        let change = self.change.get_or_init(|| self.undo_and_compare(guard));
        Some(Lines {
            change: change.clone()?,
            text: None,
        })
    }

    fn undo_and_compare(&self, guard: &Guard) -> Option<FileChange> {
        let now = match self.header.status {
            Status::Deleted => String::new(),
            _ => guard.read_file(&self.header.path)?,
        };
        let mut undoing = Undoing::of(&now);
        let mut has_unknown_lines = false;
        for edited in self.edits.iter().rev() {
            match &edited.runs {
                Some(runs) => undoing.undo(runs),
                None => has_unknown_lines = true,
            }
        }
        has_unknown_lines |= undoing.lost_a_run || self.header.status == Status::Deleted;

        let hunks = diff::between(&undoing.text(), &now, CONTEXT_LINES);
        if hunks.is_empty() && has_unknown_lines && !self.is_as_committed(guard) {
            return None;
        }
        Some(FileChange {
            hunks,
            ..self.header.clone()
        })
    }

    /// Tells an edit that git took back from one that a formatter rewrote. A command's unseen edit
    /// may have been committed since, so that is never taken for undone.
    fn is_as_committed(&self, guard: &Guard) -> bool {
        if self.edits.iter().any(|edited| edited.runs.is_none())
            || self.header.status != Status::Modified
        {
            return false;
        }
        let git = guard.context().workspace().git();
        let listed = git.text(["status", "--porcelain", "--", &self.header.path]);
        listed.is_ok_and(|listed| listed.is_empty())
    }
}
