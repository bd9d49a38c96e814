//! One tool call's edits, from the host's account of them to the reply.

use std::path::{Path, PathBuf};

use context::{Context, Entry, Hook};
use host::{Cell, Edit, Edits, Reply};
use ledger::detail::EditDetail;
use ledger::{Cause, CauseKind};
use rulebook::{Clause, EditedFile};
use workspace::{Provenance, Withheld};

use super::command::ShellCommand;
use super::memory::{Memory, News, Recipient};
use super::open_flags::OpenFlags;
use super::turn::{Unshown, remember};
use super::{chances, disk, notices};
use crate::finding::{Finding, MOST_SHOWN, sort_for_showing};
use crate::guard::Guard;
use crate::plan::Author;
use crate::review::{MOST_FLAGS_STORED, Review};

const MOST_FILES_AT_ONCE: usize = 8;
const MOST_UNSEEN_NAMED: usize = 100;
const MOST_UNSEEN_REMEMBERED: usize = 200;

/// One edit, ready to be checked.
struct Job {
    context: Context,
    /// The context of the superproject, if the file is in a submodule.
    outer: Option<Context>,
    edit: Edit,
    author: Author,
}

/// One edit's review, with what the session's memory needs.
struct Checked<'j> {
    review: Review<'j>,
    context: &'j Context,
    /// The file's absolute path, since agents in different worktrees share a session.
    file: String,
    is_shadow: bool,
    /// The ids of the earlier flags whose lines this edit changed or fixed.
    reacted_to: Vec<String>,
}

/// One finding of one edit.
#[derive(Clone)]
struct Candidate {
    edit: usize,
    index: usize,
    finding: Finding,
}

/// `command` is the shell command that made the edits, if one did.
pub(super) fn run(edits: &Edits, command: Option<&ShellCommand>, hook: &Hook) -> Reply {
    notices::tell_of_changed_settings(edits, hook);
    record_unseen(&edits.unseen, command, hook);
    let jobs: Vec<Job> = edits
        .edits
        .iter()
        .filter_map(|edit| prepare(edit, command, hook))
        .collect();
    let Some(first) = jobs.first() else {
        return Reply::silent();
    };

    let memory = Memory::load(&hook.session().shared());
    let checked = judge::side_by_side(&jobs, MOST_FILES_AT_ONCE, |job| review(job, &memory, hook));
    let checked: Vec<Checked> = checked.into_iter().flatten().collect();
    let news = news_for_agent(&checked, hook);
    keep_for_the_stop(&news[news.len().min(MOST_SHOWN)..], &checked, hook);
    for (edit, one) in checked.into_iter().enumerate() {
        let shown = &news[..news.len().min(MOST_SHOWN)];
        one.review.record(|index| {
            shown
                .iter()
                .any(|shown| shown.edit == edit && shown.index == index)
        });
    }

    if news.is_empty() {
        return Reply::silent();
    }
    let findings: Vec<&Finding> = news.iter().map(|candidate| &candidate.finding).collect();
    Reply::context(Finding::render(&findings, MOST_SHOWN, &first.context))
}

/// A flag that the ledger had no room for has no id, and is not followed.
fn keep_for_the_stop(unshown: &[Candidate], checked: &[Checked], hook: &Hook) {
    let mut kept = Vec::new();
    for candidate in unshown
        .iter()
        .filter(|candidate| candidate.index < MOST_FLAGS_STORED)
    {
        let one = &checked[candidate.edit];
        kept.push(Unshown::new(
            one.review.flag_id(candidate.index),
            &candidate.finding,
            one.context,
        ));
    }
    Unshown::keep(kept, hook);
}

fn record_unseen(files: &[PathBuf], command: Option<&ShellCommand>, hook: &Hook) {
    let Some(context) = files.first().and_then(|first| hook.context_for(first)) else {
        return;
    };
    let guard = Guard::new(&context);
    let mut names = Vec::new();
    for (position, file) in files.iter().enumerate() {
        let Some(name) = context.workspace().name_of(file) else {
            continue;
        };
        if position < MOST_UNSEEN_REMEMBERED {
            remember::unseen(&name, author_of(file, command), &guard, hook);
        }
        if names.len() >= MOST_UNSEEN_NAMED || guard.skips(&name).is_none() {
            names.push(String::from(name));
        }
    }
    let Some(first) = names.first().cloned() else {
        return;
    };
    let files = text::counted(names.len(), "file", "files");
    let cause = Cause::new(
        CauseKind::NoHunks,
        format!("the agent changed {files}, and no diff shows how"),
    );
    names.truncate(MOST_UNSEEN_NAMED);
    let detail = EditDetail {
        files: names,
        ..EditDetail::default()
    };
    context.record(Entry::not_checked(cause).about(&first).with_detail(detail));
}

/// Names the edit from its root and completes it from disk, or records why it is not checked.
fn prepare(edit: &Edit, command: Option<&ShellCommand>, hook: &Hook) -> Option<Job> {
    let context = hook.context_for(&edit.file)?;
    let Some(name) = context.workspace().name_of(&edit.file) else {
        context.record(Entry::skipped(Withheld::Outside.into()));
        return None;
    };
    let mut edit = edit.clone();
    edit.change.path = name.into();
    if edit.is_from_patch {
        disk::widen(&mut edit.change.hunks, &edit.file);
    }
    let author = author_of(&edit.file, command);
    Some(Job {
        outer: superproject_of(&context, hook),
        context,
        edit,
        author,
    })
}

fn author_of(file: &Path, command: Option<&ShellCommand>) -> Author {
    match command {
        Some(command) if !command.names(file) => Author::Tool,
        _ => Author::Hand,
    }
}

fn superproject_of(context: &Context, hook: &Hook) -> Option<Context> {
    let inner = context.workspace();
    let is_linked_worktree = inner.main_checkout() != inner.root();
    if is_linked_worktree || hook.origin().session_dir.starts_with(inner.root()) {
        return None;
    }
    let outer = hook.context_for(inner.root())?;
    let outer_root = outer.workspace().root();
    if inner.root() == outer_root || !inner.root().starts_with(outer_root) {
        return None;
    }
    Some(outer)
}

/// The superproject's own clauses for a file in a submodule. Those of the submodule's rule files
/// are the submodule's to compile and to tune.
fn outer_clauses(outer: &Context, job: &Job) -> Vec<Clause> {
    let Some(name) = outer.workspace().name_of(&job.edit.file) else {
        return Vec::new();
    };
    let guard = Guard::new(outer);
    if guard.skips(&name).is_some() {
        return Vec::new();
    }
    let inner_root = job.context.workspace().root();
    let mut clauses = guard.clauses(Some(&name)).clauses;
    clauses.retain(|clause| {
        let is_inner =
            matches!(&clause.source, Provenance::Rules(file) if file.starts_with(inner_root));
        !clause.is_from_pack() && (clause.written_rule().is_some() || !is_inner)
    });
    clauses
}

fn clauses_for(job: &Job, guard: &Guard) -> Vec<Clause> {
    let selection = guard.clauses(Some(&job.edit.change.path));
    notices::tell_of_lapsed_rules(&selection, &job.context);
    for problem in guard.problems() {
        job.context.tell_problem(&problem);
    }
    let mut clauses = selection.clauses;
    if let Some(outer) = &job.outer {
        for clause in outer_clauses(outer, job) {
            if clauses
                .iter()
                .all(|known| known.fingerprint != clause.fingerprint)
            {
                clauses.push(clause);
            }
        }
    }
    clauses
}

fn review<'j>(job: &'j Job, memory: &Memory, hook: &Hook) -> Option<Checked<'j>> {
    let Job { context, edit, .. } = job;
    let path = edit.change.path.as_str();
    let guard = Guard::new(context);
    // A formatter may be rewriting the file right now, so the host's own copy is the surer one.
    let edited = EditedFile::new(&edit.change, || match &edit.original {
        Some(original) => Some(disk::patched(original, &edit.change)),
        None => guard.read_file(path),
    });
    let clauses = clauses_for(job, &guard);
    remember::edit(edit, job.author, &clauses, &guard, hook);
    let mut plan = match guard.plan_edited(edited, clauses, job.author) {
        Ok(plan) => plan,
        Err(cause) => {
            context.record(Entry::skipped(cause).about(path));
            return None;
        }
    };
    plan.add_source(&edit.file);

    let file = context.workspace().root().join(path);
    let file = file.to_string_lossy().into_owned();
    let open_flags = OpenFlags::load(context.workspace(), &file, memory.unfixed_in(&file));
    open_flags.add_rechecks(&mut plan);
    let mut review = guard.review(&plan);
    let reacted_to = open_flags.settle(&guard, &plan, &mut review);
    if let Some(cell) = &edit.cell {
        place_in_notebook(&mut review.findings, cell);
    }
    Some(Checked {
        review,
        context,
        file,
        is_shadow: context.config().project.is_in_shadow(),
        reacted_to,
    })
}

fn place_in_notebook(findings: &mut [Finding], cell: &Cell) {
    let name = cell.id.as_deref().unwrap_or("without an id");
    for finding in findings {
        finding.cell = Some(format!("cell {name}, line {}", finding.line));
        finding.line = cell.file_line(finding.line);
    }
}

/// The findings that this agent has not seen, in the order in which they are shown.
fn news_for_agent(checked: &[Checked], hook: &Hook) -> Vec<Candidate> {
    let store = hook.session().shared();
    if checked
        .iter()
        .all(|one| one.review.findings.is_empty() && one.reacted_to.is_empty())
    {
        return Vec::new();
    }
    let agent = hook.origin().agent_id.as_deref();
    Memory::update(&store, |memory| {
        let mut news = Vec::new();
        for (edit, one) in checked.iter().enumerate() {
            memory.note_reactions(&one.reacted_to, &one.review.detail.acted_on);
            if !one.is_shadow {
                news.extend(news_in(one, edit, hook, memory));
            }
        }
        sort_for_showing(&mut news, |candidate| &candidate.finding);

        let reply_id = ledger::new_id();
        for shown in news.iter().take(MOST_SHOWN) {
            let one = &checked[shown.edit];
            let recipient = Recipient {
                agent,
                file: &one.file,
            };
            memory.remember(
                one.review.flag_id(shown.index),
                &reply_id,
                recipient,
                &shown.finding,
            );
        }
        news
    })
}

fn news_in(checked: &Checked, edit: usize, hook: &Hook, memory: &Memory) -> Vec<Candidate> {
    let recipient = Recipient {
        agent: hook.origin().agent_id.as_deref(),
        file: &checked.file,
    };
    let mut news = Vec::new();
    for (index, finding) in checked.review.findings.iter().enumerate() {
        let chances = || chances::to_react(&finding.clause.id, hook);
        match memory.news_value(recipient, finding, chances) {
            News::New => news.push(Candidate {
                edit,
                index,
                finding: finding.clone(),
            }),
            News::AlreadyShown => {}
            News::Muted => notices::tell_of_muting(&finding.clause, checked.context),
        }
    }
    news
}
