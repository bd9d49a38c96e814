//! One thing that a project asks for, and the reasons for leaving one out.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use workspace::glob::Globs;
use workspace::{Provenance, Withheld, short_hash};

use crate::bans::Ban;
use crate::commands::CommandRule;
use crate::reach::Reach;
use crate::rule::{Method, Origin, Rule};

/// A clause of a rule file, or a [`Rule`] in the place of one. The fields that the cache skips are
/// set each time the clause is chosen.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Clause {
    /// `<rule file>#<heading slug>-<n>`. A rule has that of the first clause that it covers, so
    /// that a flag leads to what people wrote, or its own `id` if it covers none.
    pub id: String,
    /// A hash of `text`, so it holds when the clause moves.
    pub fingerprint: String,
    /// It is complete in itself: it starts with its parent items, and a heading that negates it.
    pub text: String,
    /// The other headings above it, outermost first.
    pub headings: Vec<String>,
    pub example: Option<String>,
    /// The other names that it answers to.
    pub aliases: Vec<Alias>,
    /// The files that the titles above it speak of.
    pub(crate) reach: Reach,
    /// The code that it plainly forbids, if it does.
    pub(crate) ban: Option<Ban>,
    /// Whether all that it says is not to change the files that it is for.
    pub(crate) forbids_changes: bool,
    /// Whether its words are plainly about a whole change.
    pub(crate) reads_as_turn_rule: bool,
    pub file: String,
    pub line: usize,
    /// The files that it is for, in words.
    #[serde(skip)]
    pub scope: String,
    /// The globs with which its rule or its rule file names those files.
    #[serde(skip)]
    pub globs: Arc<[String]>,
    /// How it is checked. With no rule, Jev is asked about it on every edit.
    #[serde(skip)]
    pub rule: Option<Arc<Rule>>,
    #[serde(skip)]
    pub threshold: Option<f64>,
    /// Whether it is a rule, or a clause that `jev.toml` switches on. Nothing second-guesses those.
    #[serde(skip)]
    pub is_deliberate: bool,
    /// Where its words came from, which decides whether they may be sent.
    #[serde(skip)]
    pub source: Provenance,
}

/// The id and the fingerprint that a sentence of a clause has on its own.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Alias {
    pub id: String,
    pub fingerprint: String,
    /// Whether the sentence only adds to the rule, as an exception does.
    pub is_part: bool,
}

impl Clause {
    /// A clause that Jev is asked about on every file.
    pub fn new(id: String, text: String, file: &str, line: usize) -> Self {
        let text = with_single_spaces(&text);
        let fingerprint = short_hash(&[text.to_lowercase().trim_end_matches('.')]);
        Self::with_fingerprint(id, fingerprint, text, file, line)
    }

    fn with_fingerprint(
        id: String,
        fingerprint: String,
        text: String,
        file: &str,
        line: usize,
    ) -> Self {
        Self {
            id,
            fingerprint,
            text,
            headings: Vec::new(),
            example: None,
            aliases: Vec::new(),
            reach: Reach::default(),
            ban: None,
            forbids_changes: false,
            reads_as_turn_rule: false,
            file: file.to_owned(),
            line,
            scope: String::new(),
            globs: Arc::default(),
            rule: None,
            threshold: None,
            is_deliberate: false,
            source: Provenance::Session,
        }
    }

    /// Every fingerprint and id that it answers to, its own first.
    pub fn names(&self) -> impl Iterator<Item = &String> {
        let aliases = self.aliases.iter();
        [&self.fingerprint, &self.id]
            .into_iter()
            .chain(aliases.flat_map(|alias| [&alias.fingerprint, &alias.id]))
    }

    /// Its own fingerprint, and then those of its aliases.
    pub fn fingerprints(&self) -> impl Iterator<Item = &String> {
        let aliases = self.aliases.iter().map(|alias| &alias.fingerprint);
        [&self.fingerprint].into_iter().chain(aliases)
    }

    /// The fingerprints under which flags of the rule itself may be stored. A flag of an exception
    /// that was asked alone says nothing about its rule.
    pub fn fingerprints_of_rule(&self) -> impl Iterator<Item = &String> {
        self.fingerprints()
            .filter(|fingerprint| !self.is_name_of_part(fingerprint))
    }

    pub fn has_name(&self, name: &str) -> bool {
        self.names().any(|known| known == name)
    }

    /// Whether `name` is that of an exception or the like, and not of the rule itself.
    pub fn is_name_of_part(&self, name: &str) -> bool {
        let is_named = |alias: &Alias| alias.fingerprint == name || alias.id == name;
        self.aliases
            .iter()
            .any(|alias| alias.is_part && is_named(alias))
    }

    /// A rule as a clause, under the rule's own id.
    pub fn of_rule(rule: &Arc<Rule>, source: Provenance) -> Self {
        // Two rules may share their words and differ in pattern or paths.
        let fingerprint = short_hash(&[&rule.id, &rule.text]);
        let text = with_single_spaces(&rule.text);
        Self {
            scope: rule.scope.describe(),
            globs: rule.scope.paths.patterns().map(str::to_owned).collect(),
            rule: Some(Arc::clone(rule)),
            threshold: rule.threshold,
            is_deliberate: true,
            source,
            ..Self::with_fingerprint(rule.id.clone(), fingerprint, text, &rule.file, rule.line)
        }
    }

    /// Its rule, unless that was only derived from its own words. A clause with none is not compiled.
    pub fn written_rule(&self) -> Option<&Arc<Rule>> {
        self.rule
            .as_ref()
            .filter(|rule| rule.origin != Origin::Derived)
    }

    /// Whether its own words forbid one unmistakable thing, which is found with no key.
    pub fn is_plain_ban(&self) -> bool {
        self.ban.is_some() || self.forbids_changes
    }

    pub fn is_from_pack(&self) -> bool {
        self.rule
            .as_ref()
            .is_some_and(|rule| rule.origin == Origin::Pack)
    }

    /// Whether it is held against a whole change, and not against each edit.
    pub fn is_about_turn(&self) -> bool {
        self.rule.as_ref().is_some_and(|rule| rule.is_about_turn())
    }

    /// The files of which a whole change must touch one, if its rule names any.
    pub fn requires(&self) -> Option<&Globs> {
        self.rule.as_ref()?.requires()
    }

    pub fn command_rule(&self) -> Option<&CommandRule> {
        match &self.rule.as_ref()?.method {
            Method::Command(rule) => Some(rule),
            _ => None,
        }
    }

    /// Whether it is checked with no key.
    pub fn is_local(&self) -> bool {
        self.rule.as_ref().is_some_and(|rule| rule.is_local())
    }

    /// Whether a match alone settles it, so that it has no use for a threshold.
    pub fn is_exact(&self) -> bool {
        self.rule.as_ref().is_some_and(|rule| rule.is_exact())
    }

    /// How it is checked, in the words of `keryx rules`.
    pub fn describe_check(&self) -> &'static str {
        match &self.rule {
            Some(rule) => rule.describe_check(),
            None => "jev",
        }
    }

    /// What Jev reads.
    pub fn statement(&self) -> String {
        let mut statement = String::new();
        for heading in &self.headings {
            statement.push_str(heading);
            statement.push_str(" > ");
        }
        statement.push_str(&self.text);
        if let Some(example) = &self.example {
            statement.push('\n');
            statement.push_str(example);
        }
        statement
    }
}

fn with_single_spaces(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, thiserror::Error)]
pub enum Reason {
    #[error("a command")]
    Command,
    #[error("a map of files, or a link")]
    Map,
    #[error("about process, not code")]
    Process,
    #[error("describes, and asks for nothing")]
    Description,
    #[error("marked as not checkable")]
    Marked,
    #[error("the same as {0}")]
    Duplicate(String),
    #[error("scoped to {0}")]
    ScopedElsewhere(String),
    #[error("meant for {0}")]
    MeantFor(String),
    #[error(
        "not loaded: a rule file only points to it; to use it, list it in `sources` in .metaproject/jev.toml"
    )]
    OnlyLinked,
    #[error("named by `claudeMdExcludes` in Claude Code's settings")]
    Excluded,
    #[error(
        "has no scope, so its tool attaches it only on request; to use it, list it in `sources` in .metaproject/jev.toml"
    )]
    OnRequest,
    #[error("switched off in jev.toml")]
    SwitchedOff,
    #[error("this is the file being edited")]
    OwnFile,
    #[error("personal or git-ignored; `jev.personal_rules` in your auth.json lets it count")]
    Personal,
    #[error("not read, because {0}")]
    #[serde(skip)]
    Private(Withheld),
    #[error("not read: {0}")]
    Unreadable(String),
    #[error(
        "Jev judged that no change could break it (p={0:.2}); `enabled = true` in jev.toml overrides that"
    )]
    Classified(f64),
    #[error("compiled as the rule `{0}`")]
    Compiled(String),
    #[error("not checked: {0}")]
    NotChecked(String),
    #[error("lapsed, because a clause that it covers was reworded or removed")]
    Lapsed,
}

impl Reason {
    /// Whether the clause holds for the file, and was left out only for seeming to be no rule. A
    /// rule that covers it knows better.
    pub fn is_only_a_guess(&self) -> bool {
        !matches!(
            self,
            Self::Duplicate(_)
                | Self::ScopedElsewhere(_)
                | Self::OnRequest
                | Self::OnlyLinked
                | Self::Excluded
                | Self::SwitchedOff
                | Self::OwnFile
                | Self::Personal
                | Self::Private(_)
                | Self::Unreadable(_)
                | Self::Compiled(_)
                | Self::NotChecked(_)
                | Self::Lapsed
        )
    }
}
