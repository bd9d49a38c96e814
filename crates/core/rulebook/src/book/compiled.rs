//! Puts rules in the place of the clauses that they cover.

use std::collections::HashMap;
use std::sync::Arc;

use workspace::Provenance;

use super::index::Index;
use super::selection::{Overrides, Selection};
use super::shelf::Shelf;
use crate::clause::{Clause, Reason};
use crate::derived;
use crate::format::NotChecked;
use crate::own_rules::OwnRules;
use crate::rule::Rule;

/// What stands for each clause, by its fingerprint.
pub(super) struct Covers<'a> {
    pub own: &'a OwnRules,
    index: &'a Index,
    overrides: &'a Overrides,
    /// The rules that cover it, lapsed or not.
    rules: HashMap<&'a str, Vec<&'a Arc<Rule>>>,
    not_checked: HashMap<&'a str, &'a NotChecked>,
}

/// What the rulebook does with one clause.
pub(super) enum Cover<'a> {
    /// These rules run in its place. There is at least one.
    Rules(Vec<&'a Arc<Rule>>),
    NotChecked {
        why: &'a str,
    },
    /// A rule that covered it has lapsed.
    Lapsed,
    Nothing,
}

impl<'a> Covers<'a> {
    pub fn new(own: &'a OwnRules, index: &'a Index, overrides: &'a Overrides) -> Self {
        let mut covers = Self {
            own,
            index,
            overrides,
            rules: HashMap::new(),
            not_checked: HashMap::new(),
        };
        for rule in &own.rules {
            for fingerprint in &rule.covers {
                covers.rules.entry(fingerprint).or_default().push(rule);
            }
        }
        for entry in &own.not_checked {
            for fingerprint in &entry.covers {
                covers.not_checked.insert(fingerprint, entry);
            }
        }
        covers
    }

    /// A rule lapses when any clause that it covers is reworded or removed.
    pub fn has_lapsed(&self, rule: &Rule) -> bool {
        !rule
            .covers
            .iter()
            .all(|fingerprint| self.index.has(fingerprint))
    }

    /// Every rule that names the clause, whether it runs or not.
    pub fn rules_naming(&self, clause: &Clause) -> Vec<&'a Arc<Rule>> {
        let mut naming: Vec<&Arc<Rule>> = Vec::new();
        for fingerprint in clause.fingerprints() {
            for rule in self.rules.get(fingerprint.as_str()).into_iter().flatten() {
                if !naming.iter().any(|known| Arc::ptr_eq(known, rule)) {
                    naming.push(rule);
                }
            }
        }
        naming
    }

    /// Entries may name a clause by the fingerprints of its sentences, but then by all of them. An
    /// exception that was added under a compiled rule would otherwise go unnoticed.
    fn is_named_whole(&self, clause: &Clause) -> bool {
        let is_named = |fingerprint: &str| {
            self.rules.contains_key(fingerprint) || self.not_checked.contains_key(fingerprint)
        };
        let (parts, rule): (Vec<_>, Vec<_>) =
            clause.aliases.iter().partition(|alias| alias.is_part);
        is_named(&clause.fingerprint)
            || (rule.iter().any(|alias| is_named(&alias.fingerprint))
                && parts.iter().all(|alias| is_named(&alias.fingerprint)))
    }

    pub fn cover_of(&self, clause: &Clause) -> Cover<'a> {
        let naming = self.rules_naming(clause);
        // The rule that is out of use may be the one that stood for half of the clause.
        if naming.iter().any(|rule| self.has_lapsed(rule)) {
            return Cover::Lapsed;
        }
        let is_under_broken_rule = clause
            .fingerprints()
            .any(|known| self.own.covered_by_broken.contains(known));
        if is_under_broken_rule || !self.is_named_whole(clause) {
            return Cover::Nothing;
        }
        let mut running = naming.clone();
        running.retain(|rule| self.why_not_run(rule).is_none());
        if !running.is_empty() {
            return Cover::Rules(running);
        }
        if let Some(why) = naming.iter().find_map(|rule| self.why_not_run(rule)) {
            return Cover::NotChecked { why };
        }
        match clause
            .fingerprints()
            .find_map(|known| self.not_checked.get(known.as_str()))
        {
            Some(entry) => Cover::NotChecked { why: &entry.why },
            None => Cover::Nothing,
        }
    }

    fn why_not_run(&self, rule: &Arc<Rule>) -> Option<&'static str> {
        if self.overrides.is_empty() {
            return None;
        }
        let mut clause = Clause::of_rule(rule, Provenance::Session);
        if self.overrides.apply(&mut clause, None, None) == Some(Reason::SwitchedOff) {
            return Some("its rule is switched off in jev.toml");
        }
        None
    }

    /// The wanted rules for `target`, and then those of the `written` clauses that nothing covers.
    pub fn apply(
        &self,
        written: Selection,
        target: Option<&str>,
        is_wanted: fn(&Rule) -> bool,
        shelf: &Shelf,
    ) -> Selection {
        let mut selection = Selection::default();
        let holding = clauses_that_hold(&written);
        for rule in self.own.rules.iter().filter(|rule| is_wanted(rule)) {
            let mut clause = Clause::of_rule(rule, self.source_of(rule, shelf));
            let covered = rule
                .covers
                .iter()
                .find_map(|fingerprint| holding.get(fingerprint.as_str()));
            let reason = self.why_left_out(rule, &clause, covered.is_some(), target);
            // `jev.toml` may name the rule by its own id, which the next step replaces.
            match self
                .overrides
                .apply(&mut clause, reason.clone(), target)
                .or(reason)
            {
                Some(reason) => selection.leave_out(clause, reason),
                None => selection
                    .clauses
                    .push(standing_for(clause, covered.copied())),
            }
        }

        selection.left_out.extend(written.left_out);
        for mut clause in written.clauses {
            match self.cover_of(&clause) {
                Cover::Rules(rules) => {
                    selection.leave_out(clause, Reason::Compiled(rules[0].id.clone()))
                }
                Cover::NotChecked { why } if !clause.is_deliberate => {
                    selection.leave_out(clause, Reason::NotChecked(why.to_owned()));
                }
                Cover::NotChecked { .. } | Cover::Lapsed | Cover::Nothing => {
                    clause.rule = derived::rule_for(&clause, target);
                    selection.clauses.push(clause);
                }
            }
        }
        selection
    }

    fn why_left_out(
        &self,
        rule: &Rule,
        clause: &Clause,
        covers_a_clause_here: bool,
        target: Option<&str>,
    ) -> Option<Reason> {
        if self.has_lapsed(rule) {
            return Some(Reason::Lapsed);
        }
        if target.is_some() && rule.is_about_commands() {
            return Some(Reason::ScopedElsewhere("shell commands".to_owned()));
        }
        // Its own regex and examples would match.
        if target == Some(&rule.file) && rule.search().is_some() {
            return Some(Reason::OwnFile);
        }
        if target.is_some_and(|path| !rule.scope.covers(path)) {
            return Some(Reason::ScopedElsewhere(clause.scope.clone()));
        }
        // A rule never reaches further than the clauses that it stands for.
        if !rule.covers.is_empty() && !covers_a_clause_here {
            return Some(Reason::ScopedElsewhere("where its clauses hold".to_owned()));
        }
        None
    }

    /// A rule's text restates its clauses, so it may leave only if its own file and each of those
    /// may. Of a clause with several copies, one that may leave is enough.
    fn source_of(&self, rule: &Rule, shelf: &Shelf) -> Provenance {
        for fingerprint in &rule.covers {
            let mut copies = self.index.sources_of(fingerprint);
            if copies.iter().all(|source| shelf.is_withheld(source))
                && let Some(withheld) = copies.pop()
            {
                return withheld;
            }
        }
        self.own.source_of(rule)
    }
}

/// The clauses that hold for the target, whether or not they looked like rules, by fingerprint.
fn clauses_that_hold(written: &Selection) -> HashMap<&str, &Clause> {
    let mut holding = HashMap::new();
    for clause in &written.clauses {
        for fingerprint in clause.fingerprints() {
            holding.insert(fingerprint.as_str(), clause);
        }
    }
    for left_out in &written.left_out {
        if let Some(clause) = &left_out.clause
            && left_out.reason.is_only_a_guess()
        {
            for fingerprint in clause.fingerprints() {
                holding.entry(fingerprint).or_insert(clause);
            }
        }
    }
    holding
}

/// Gives a rule the id of the clause that it covers, and what `jev.toml` says of that clause.
fn standing_for(mut rule: Clause, covered: Option<&Clause>) -> Clause {
    if let Some(covered) = covered {
        rule.id.clone_from(&covered.id);
        rule.threshold = rule.threshold.or(covered.threshold);
        if rule.globs.is_empty() {
            rule.globs = Arc::clone(&covered.globs);
            rule.scope.clone_from(&covered.scope);
        }
    }
    rule
}
