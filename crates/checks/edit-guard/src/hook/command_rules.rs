//! Tells an agent which of the project's rules the command that it just ran broke.

use command_rules::{Breach, Line, questions};
use context::{Context, Entry, Hook};
use ledger::{Flag, Outcome};

use super::command::UNKNOWN_FILE;
use crate::finding::flag_line;

const WHAT_TO_DO: &str = "The command has been run. Keep to the rule from here on, and tell the user \
                          if anything needs undoing.";

/// The text for the agent, if the line broke a rule.
pub(super) fn check(line: &str, hook: &Hook) -> Option<String> {
    let read = Line::read(line, hook.origin())?;
    let context = hook.context()?;
    let checked = read.check(&context, Some(hook));
    let mut breaches = checked.breaches;
    if breaches.iter().any(|breach| breach.asks) && questions::take(line, hook) {
        breaches.retain(|breach| !breach.asks);
    }
    let Some(first) = breaches.first() else {
        context.record(Entry::not_checked(checked.shortfall?).about(UNKNOWN_FILE));
        return None;
    };

    let is_shown = !context.config().project.is_in_shadow();
    let mut entry = Entry::new(Outcome::Flagged).about(&first.command);
    entry.flags = breaches
        .iter()
        .map(|breach| flag_of(breach, is_shown))
        .collect();
    context.record(entry);
    if !is_shown {
        return None;
    }
    Some(render(&breaches, &context))
}

fn flag_of(breach: &Breach, shown: bool) -> Flag {
    Flag {
        clause: breach.clause.id.clone(),
        fingerprint: breach.clause.fingerprint.clone(),
        file: UNKNOWN_FILE.to_owned(),
        line: 1,
        code: breach.command.clone(),
        probability: None,
        threshold: None,
        shown,
    }
}

fn render(breaches: &[Breach], context: &Context) -> String {
    let mut lines = Vec::new();
    for breach in breaches {
        lines.push(flag_line(&breach.clause, &format!("`{}`", breach.command)));
    }
    for breach in breaches {
        lines.push(text::one_line(&format!(
            "{}: {}",
            breach.clause.id, breach.explanation
        )));
    }
    lines.push(WHAT_TO_DO.to_owned());
    context.redact(&lines.join("\n")).into_owned()
}
