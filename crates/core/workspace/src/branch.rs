//! What a branch has changed, by name alone, with few enough calls of git for a hook.

use std::panic::resume_unwind;
use std::thread;

use crate::git::{Git, GitError, USUAL_DEFAULT_BRANCHES};
use crate::glob::Globs;

const REMOTES_DEFAULT: &str = "refs/remotes/origin/HEAD";

const NAMES_OF_CHANGED_FILES: [&str; 7] = [
    "diff",
    "--name-only",
    "-z",
    "--no-renames",
    "--no-relative",
    "--diff-filter=d",
    "--ignore-submodules=dirty",
];

/// Where the work on a branch is taken to end.
#[derive(Debug, Clone, Copy)]
pub enum Tip<'a> {
    /// With the untracked files.
    WorkingTree,
    Index,
    /// By its id.
    Commit(&'a str),
}

/// Where the work on a branch began.
#[derive(Debug, Default)]
pub struct BranchStart {
    /// `None` before the first commit.
    pub commit: Option<String>,
    /// Whether the branch left the default one there. On the default branch itself the start is the
    /// last commit that was pushed, or with no remote the last commit.
    pub is_a_fork: bool,
}

impl Git<'_> {
    /// `branch` is the name of the branch that ends at `tip`, if it has one.
    pub fn start_of_branch(self, branch: Option<&str>, tip: Tip) -> Result<BranchStart, GitError> {
        let head = match tip {
            Tip::Commit(id) => id,
            Tip::WorkingTree | Tip::Index => "HEAD",
        };
        let mut bases = self.copies_of_default_branch()?;
        let own_name = format!("refs/heads/{}", branch.unwrap_or_default());
        let is_a_fork = !bases.contains(&own_name);
        bases.retain(|base| *base != own_name);
        if !bases.is_empty() {
            // Given several, git finds the newest commit that the first shares with any other.
            let arguments = ["merge-base", head].into_iter();
            match self.text(arguments.chain(bases.iter().map(String::as_str))) {
                Ok(start) => {
                    let commit = Some(start.trim().to_owned());
                    return Ok(BranchStart { commit, is_a_fork });
                }
                // The branch is an orphan, or the clone is too shallow to tell.
                Err(GitError::Failed(_)) => {}
                Err(other) => return Err(other),
            }
        }
        let commit = match self.commit(head) {
            Ok(id) => Some(id),
            Err(GitError::UnknownRef(_)) => None,
            Err(other) => return Err(other),
        };
        Ok(BranchStart {
            commit,
            is_a_fork: false,
        })
    }

    /// The full names of the default branch here and on `origin`, of those that exist.
    fn copies_of_default_branch(self) -> Result<Vec<String>, GitError> {
        let format = "--format=%(refname) %(symref)";
        let listed = self.text(["for-each-ref", format, "refs/heads", "refs/remotes/origin"])?;
        let refs: Vec<(&str, &str)> = listed
            .lines()
            .filter_map(|line| line.split_once(' '))
            .collect();
        let remotes_own = refs.iter().find(|(name, _)| *name == REMOTES_DEFAULT);
        let named = remotes_own.and_then(|(_, target)| target.strip_prefix("refs/remotes/origin/"));
        for name in named.into_iter().chain(USUAL_DEFAULT_BRANCHES) {
            let mut copies = vec![
                format!("refs/heads/{name}"),
                format!("refs/remotes/origin/{name}"),
            ];
            copies.retain(|copy| refs.iter().any(|(known, _)| known == copy));
            if !copies.is_empty() {
                return Ok(copies);
            }
        }
        Ok(Vec::new())
    }

    /// The files that were added or changed after the commit `start`. With none, that is all files.
    /// Those that none of `wanted` match may be left out, which spares git most of a large tree. With
    /// an empty list, none is left out.
    pub fn changed_since(
        self,
        start: Option<&str>,
        tip: Tip,
        wanted: &[&Globs],
    ) -> Result<ChangedNames, GitError> {
        let pathspecs: Vec<String> = wanted.iter().flat_map(|globs| globs.pathspecs()).collect();
        let wanted_names = |arguments: &[&str]| {
            let mut all = vec!["--no-literal-pathspecs"];
            all.extend(arguments);
            all.push("--");
            all.extend(pathspecs.iter().map(String::as_str));
            self.names(all)
        };
        let diff =
            |revisions: &[&str]| wanted_names(&[&NAMES_OF_CHANGED_FILES, revisions].concat());

        let tracked = || match (start, tip) {
            (Some(start), Tip::WorkingTree) => diff(&["--end-of-options", start]),
            (Some(start), Tip::Index) => diff(&["--cached", "--end-of-options", start]),
            (Some(start), Tip::Commit(id)) => diff(&["--end-of-options", start, id]),
            (None, Tip::WorkingTree | Tip::Index) => wanted_names(&["ls-files", "-z"]),
            (None, Tip::Commit(id)) => {
                self.names(["ls-tree", "-rz", "--name-only", "--end-of-options", id])
            }
        };
        if !matches!(tip, Tip::WorkingTree) {
            return Ok(ChangedNames(tracked()?));
        }

        // Each of the two walks the tree, and neither needs the other.
        thread::scope(|scope| {
            let untracked =
                scope.spawn(|| wanted_names(&["ls-files", "-z", "--others", "--exclude-standard"]));
            let mut names = tracked()?;
            names.extend(
                untracked
                    .join()
                    .unwrap_or_else(|panic| resume_unwind(panic))?,
            );
            Ok(ChangedNames(names))
        })
    }
}

#[derive(Debug, Default)]
pub struct ChangedNames(Vec<String>);

impl ChangedNames {
    pub fn has_one_of(&self, globs: &Globs) -> bool {
        self.0.iter().any(|name| globs.matches(name))
    }
}
