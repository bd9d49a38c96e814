//! The end of an agent's turn: rules about its whole change, and flags that it was never shown.
//!
//! `remember` notes each edit in the `journal`. At the stop, `net` works out the agent's own net
//! change from that, `open` follows the flags of earlier changes, and `unshown` has the flags that
//! did not fit into an edit's reply. `Hook::deliver` decides who hears of it all.

mod journal;
mod net;
mod open;
mod own_lines;
pub(super) mod remember;
mod unshown;
mod waiting;

use std::path::{Path, PathBuf};

use context::{Context, Delivery, Entry, Hook, StopFlags};
use host::{Reply, Stop};
use ledger::detail::EditDetail;
use ledger::{Cause, CauseKind, Outcome};
use workspace::Tip;

pub(super) use unshown::Unshown;

use super::memory::{Memory, News, Recipient};
use crate::finding::Finding;
use crate::guard::Guard;
use crate::turn::{TurnReview, WHOLE_CHANGE, WholeChange};
use journal::Journal;
use open::OpenTurnFlags;

/// The most flags that are told at a stop.
const MOST_TOLD: usize = 20;
/// What the sentences around the flags may take of a host's limit on context.
const ROOM_FOR_ADVICE: usize = 1_000;
const FOR_THE_AGENT: &str = "These flags are about all that you changed in this turn, so a fault may lie in another file than the one named. Fix each real violation now, and say why any other is none.";

/// One checkout's whole change, reviewed.
struct Reviewed<'c> {
    review: TurnReview<'c>,
    context: &'c Context,
}

/// A flag that this agent has not heard of.
struct NewFlag {
    id: String,
    root: PathBuf,
    finding: Finding,
    /// Whether an edit raised it, so that it is in the ledger already.
    is_from_an_edit: bool,
}

pub(super) fn on_stop(stop: &Stop, hook: &Hook) -> Reply {
    let journal = Journal::due(hook);
    let unshown = Unshown::load(hook);
    if journal.is_none() && unshown.is_empty() {
        return Reply::silent();
    }
    if let Some(reason) = waiting::reason(stop, hook) {
        if let Some(journal) = journal {
            pause(&journal, reason, hook);
        }
        return Reply::silent();
    }

    let contexts = journal
        .as_ref()
        .map(|journal| contexts_in_reach(journal, hook))
        .unwrap_or_default();
    let mut reviewed = Vec::new();
    if let Some(journal) = journal {
        reviewed.extend(
            contexts
                .iter()
                .filter_map(|context| review(&journal, context, hook)),
        );
        journal.mark_checked(hook);
    }
    if reviewed.is_empty() && unshown.is_empty() {
        return Reply::silent();
    }
    Unshown::forget_all(hook);
    let news = news_for_agent(&reviewed, &unshown, hook);
    let (delivery, told) = tell(&news, stop, hook);
    record(reviewed, told, hook);
    delivery.reply
}

fn pause(journal: &Journal, reason: &str, hook: &Hook) {
    journal.pause(hook);
    if !journal.edits.iter().any(|edited| edited.is_in_reach) {
        return;
    }
    let cause = Cause::new(CauseKind::Waiting, reason);
    // A worker or a headless run may never stop again.
    let entry = if hook.origin().is_attended && hook.origin().agent_id.is_none() {
        Entry::skipped(cause)
    } else {
        Entry::not_checked(cause)
    };
    hook.record(entry.about(WHOLE_CHANGE));
}

/// The checkouts in which a rule covers a changed file, or an earlier flag waits to be closed.
fn contexts_in_reach(journal: &Journal, hook: &Hook) -> Vec<Context> {
    let mut contexts = Vec::new();
    for root in journal.roots() {
        let mut own = journal.edits.iter().filter(|edited| edited.root == root);
        let in_reach = own.clone().find(|edited| edited.is_in_reach);
        if in_reach.is_none() && OpenTurnFlags::load(hook.session_workspace(), root).is_empty() {
            continue;
        }
        if let Some(edited) = in_reach.or(own.next()) {
            let context = hook.context_for(&root.join(&edited.name));
            // A worktree that is gone leaves its files' paths to the checkout around it.
            contexts.extend(context.filter(|context| context.workspace().root() == root));
        }
    }
    contexts
}

fn review<'c>(journal: &Journal, context: &'c Context, hook: &Hook) -> Option<Reviewed<'c>> {
    let guard = Guard::new(context);
    let workspace = context.workspace();
    let files = net::files_in(workspace.root(), &journal.edits);
    let change = WholeChange {
        files: files.iter().map(|file| &file.header).collect(),
        read: &|position| files[position].read(&guard),
        branch: Some(Tip::WorkingTree),
        commit: None,
    };
    let mut plan = guard.plan_turn(&change);
    let mut open = OpenTurnFlags::load(hook.session_workspace(), workspace.root());
    let meets_a_flag = open.hold_against(&mut plan, &guard);
    if plan.is_empty() && !meets_a_flag {
        return None;
    }
    let mut review = plan.review();
    open.settle(&mut review, workspace.branch());
    if review.findings.is_empty() {
        hook.withdraw_from_parent();
    }
    Some(Reviewed { review, context })
}

fn news_for_agent(reviewed: &[Reviewed], unshown: &[Unshown], hook: &Hook) -> Vec<NewFlag> {
    let memory = Memory::load(&hook.session().shared());
    let agent = hook.origin().agent_id.as_deref();
    let mut news = Vec::new();
    for Reviewed { review, context } in reviewed {
        if context.config().project.is_in_shadow() {
            continue;
        }
        let root = context.workspace().root();
        for (index, finding) in review.findings.iter().enumerate() {
            let file = root.join(&finding.file);
            let recipient = Recipient {
                agent,
                file: &file.to_string_lossy(),
            };
            // Each stop that tells of a flag gives a turn to react in, so none need be counted.
            match memory.news_value(recipient, finding, || None) {
                News::Muted => super::notices::tell_of_muting(&finding.clause, context),
                // Each change that lacks what a rule asks for is news, whichever lines it has.
                News::New | News::AlreadyShown => news.push(NewFlag {
                    id: review.flag_id(index),
                    root: root.to_owned(),
                    finding: finding.clone(),
                    is_from_an_edit: false,
                }),
            }
        }
    }

    for of_one_root in unshown.chunk_by(|one, next| one.root == next.root) {
        let Some(context) = context_at(&of_one_root[0].root, hook) else {
            continue;
        };
        for flag in of_one_root {
            if let Some(finding) = flag.if_still_news(&memory, &context, hook) {
                news.push(NewFlag {
                    id: flag.id.clone(),
                    root: flag.root.clone(),
                    finding,
                    is_from_an_edit: true,
                });
            }
        }
    }
    news
}

fn context_at(root: &Path, hook: &Hook) -> Option<Context> {
    hook.context_for(&root.join("any"))
}

/// Returns the delivery, and the flags that someone hears of through it.
fn tell<'n>(news: &'n [NewFlag], stop: &Stop, hook: &Hook) -> (Delivery, &'n [NewFlag]) {
    let Some(context) = news.first().and_then(|first| context_at(&first.root, hook)) else {
        return (Delivery::to_nobody(), &[]);
    };
    let findings: Vec<&Finding> = news.iter().map(|flag| &flag.finding).collect();
    let room = hook
        .origin()
        .longest_context
        .saturating_sub(ROOM_FOR_ADVICE);
    let mut most = findings.len().min(MOST_TOLD);
    let mut lines = Finding::render(&findings, most, &context);
    while most > 1 && host::context_length(&lines) > room {
        most -= 1;
        lines = Finding::render(&findings, most, &context);
    }

    let flags = StopFlags {
        lines: &lines,
        for_the_agent: FOR_THE_AGENT,
        for_the_parent: &for_the_parent(&context, hook),
    };
    let delivery = hook.deliver(&flags, stop, context.config().project.done_check.tell);
    let told = if delivery.is_heard {
        &news[..most]
    } else {
        &[]
    };
    (delivery, told)
}

fn for_the_parent(context: &Context, hook: &Hook) -> String {
    let worker = hook.origin().agent_id.as_deref().unwrap_or_default();
    let root = context.workspace().root();
    let mut place = String::new();
    if root != hook.session_workspace().root() {
        place = format!(" in {}", text::escaped(&root.to_string_lossy()));
    }
    format!(
        "These flags are about what worker {worker} changed{place}. It has not been told, so see that each real violation is fixed."
    )
}

fn record(reviewed: Vec<Reviewed>, told: &[NewFlag], hook: &Hook) {
    let mut fixed = Vec::new();
    for Reviewed { review, .. } in reviewed {
        fixed.extend(review.detail.acted_on.clone());
        let ids: Vec<String> = (0..review.findings.len())
            .map(|index| review.flag_id(index))
            .collect();
        review.record(|index| told.iter().any(|flag| flag.id == ids[index]));
    }

    let mut late: Vec<&NewFlag> = told.iter().collect();
    late.retain(|flag| flag.is_from_an_edit);
    for of_one_root in late.chunk_by(|one, next| one.root == next.root) {
        let detail = EditDetail {
            told: of_one_root.iter().map(|flag| flag.id.clone()).collect(),
            ..EditDetail::default()
        };
        if let Some(context) = context_at(&of_one_root[0].root, hook) {
            // The edits were counted when they were checked.
            context.record(
                Entry::new(Outcome::Skipped)
                    .about(WHOLE_CHANGE)
                    .with_detail(detail),
            );
        }
    }

    if told.is_empty() && fixed.is_empty() {
        return;
    }
    let (agent, reply_id) = (hook.origin().agent_id.as_deref(), ledger::new_id());
    Memory::update(&hook.session().shared(), |memory| {
        memory.note_reactions(&[], &fixed);
        // A worker never sees its own flags, and so cannot have passed them over.
        if agent.is_some() {
            return;
        }
        for flag in told {
            let file = flag.root.join(&flag.finding.file);
            let recipient = Recipient {
                agent,
                file: &file.to_string_lossy(),
            };
            memory.remember(flag.id.clone(), &reply_id, recipient, &flag.finding);
        }
    });
}
