//! The one reader of `[[rule]]` and `[[not_checked]]`, for `rulebook.toml`, `jev.toml` and packs.

use std::collections::{BTreeMap, HashSet};
use std::mem;
use std::num::NonZeroUsize;
use std::sync::Arc;

use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::json;
use source::language::{Grammar, Language};
use source::syntax::{self, RuleSpec};
use workspace::Problem;
use workspace::config::{Located, Probability, TomlFile, any_case};
use workspace::glob::Globs;

use crate::commands::CommandRule;
use crate::pattern::Pattern;
use crate::rule::{
    Action, Code, Example, FileRule, Method, OnlyIn, Origin, PathScope, Rule, Search, Side,
};

/// The most rules that are read from one file.
pub const MOST_RULES: usize = 1_000;
/// The format of `rulebook.toml` that this build reads.
const VERSION: u32 = 1;

/// What one file holds. An entry with a mistake in it is left out and named among the problems.
#[derive(Debug, Default)]
pub struct RuleSet {
    pub rules: Vec<Arc<Rule>>,
    pub not_checked: Vec<NotChecked>,
    /// How many rules were left out for standing past [`MOST_RULES`].
    pub past_limit: usize,
    /// The fingerprints that the rules which were left out name.
    pub covered_by_broken: Vec<String>,
    pub problems: Vec<Problem>,
}

/// What can still be read of a `[[rule]]` that has a mistake elsewhere.
#[derive(Deserialize)]
struct CoversOnly {
    #[serde(default)]
    covers: Vec<String>,
}

/// Clauses that nothing is to check.
#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NotChecked {
    pub covers: Vec<String>,
    pub why: String,
    #[serde(skip)]
    pub file: String,
    #[serde(skip)]
    pub line: usize,
}

/// The top level of `rulebook.toml`. Its lists are read item by item.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct RulebookFile {
    version: u32,
    rule: IgnoredAny,
    not_checked: IgnoredAny,
}

type SyntaxTable = BTreeMap<String, RuleSpec>;

/// A `[[rule]]` as it is written. docs/reference.md describes each key.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct RuleTable {
    id: String,
    text: String,
    covers: Vec<String>,
    threshold: Option<Probability>,
    matches: Vec<Example>,
    passes: Vec<Example>,

    paths: Globs,
    exclude: Globs,
    docs: Option<bool>,
    #[serde(deserialize_with = "any_case")]
    code: Code,
    only_in: Option<AnyCase<OnlyIn>>,

    pattern: Option<Pattern>,
    syntax: SyntaxTable,
    unless: Option<Pattern>,
    unless_explained: bool,
    #[serde(deserialize_with = "any_case")]
    lines: Side,
    soft: bool,

    when: Option<Pattern>,
    when_syntax: SyntaxTable,

    forbid: Option<Actions>,
    place: Globs,
    name: Option<Pattern>,

    max_lines: Option<NonZeroUsize>,

    #[serde(deserialize_with = "any_case")]
    over: Over,
    requires: Globs,

    command: Option<Pattern>,
    ask: bool,
    unless_asked: OneOrMore,
    needs_pass: OneOrMore,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a string, or a list of strings")]
enum OneOrMore {
    One(String),
    More(Vec<String>),
}

impl Default for OneOrMore {
    fn default() -> Self {
        Self::More(Vec::new())
    }
}

impl OneOrMore {
    fn as_slice(&self) -> &[String] {
        match self {
            Self::One(text) => std::slice::from_ref(text),
            Self::More(texts) => texts,
        }
    }
}

#[derive(Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Over {
    #[default]
    Edit,
    Turn,
}

#[derive(Deserialize)]
#[serde(
    untagged,
    expecting = "expected \"edit\", \"create\", \"modify\" or \"delete\", or a list of them"
)]
enum Actions {
    One(AnyCase<Action>),
    Many(Vec<AnyCase<Action>>),
}

/// One of an enum's words, written in any letter case.
#[derive(Deserialize)]
#[serde(transparent, bound = "T: DeserializeOwned")]
struct AnyCase<T>(#[serde(deserialize_with = "any_case")] T);

#[derive(Debug, thiserror::Error)]
enum Mistake {
    #[error("a rule needs an `id` with no spaces, and a `text`")]
    Unnamed,
    #[error("another rule already has the id `{0}`")]
    SameId(String),
    #[error("a rule takes `{0}` or `{1}`, not both")]
    TwoMethods(&'static str, &'static str),
    #[error("`{key}` goes with {needs}")]
    Stray {
        key: &'static str,
        needs: &'static str,
    },
    #[error("in `needs_pass`, {0}")]
    BadCheck(String),
    #[error(transparent)]
    UnknownLanguage(#[from] source::language::UnknownGrammar),
}

impl RuleSet {
    /// Reads the text of a `rulebook.toml`. `name` is what problems call the file.
    pub fn parse_rulebook(name: &str, text: &str) -> Self {
        let file = TomlFile::parse(name, text);
        let mut problems = file.syntax_errors().to_vec();
        let top: RulebookFile = file.table(&[], &json!({}), &mut problems);
        let mut set = if top.version > VERSION {
            // Its keys may mean something else, so its clauses are better asked.
            let message = "this version of the format needs a newer keryx";
            problems.push(file.problem_at(&["version"], message));
            Self::default()
        } else {
            Self::read(&file, Origin::Rulebook)
        };
        set.problems.append(&mut problems);
        set.problems.sort_by_key(|problem| problem.line);
        set
    }

    /// Reads the entries of a parsed file. It compiles no syntax rule; see [`Rule::check_syntax`].
    pub fn read(file: &TomlFile, origin: Origin) -> Self {
        let mut set = Self::default();
        let mut tables = file.list::<RuleTable>("rule", &mut set.problems);
        if let Some(first_past) = tables.get(MOST_RULES) {
            let message = format!("only the first {MOST_RULES} rules of a file are read");
            set.problems
                .push(file.problem_on(first_past.line, &message));
            set.past_limit = tables.len() - MOST_RULES;
            tables.truncate(MOST_RULES);
        }

        let mut ids = HashSet::new();
        for Located { value, line } in tables {
            let rule = if ids.insert(value.id.clone()) {
                value.into_rule(origin, file.name(), line)
            } else {
                Err(Mistake::SameId(value.id))
            };
            match rule {
                Ok(rule) => set.rules.push(Arc::new(rule)),
                Err(mistake) => set
                    .problems
                    .push(file.problem_on(line, &mistake.to_string())),
            }
        }
        if !set.problems.is_empty() {
            let usable: HashSet<usize> = set.rules.iter().map(|rule| rule.line).collect();
            for Located { value, line } in file.list::<CoversOnly>("rule", &mut Vec::new()) {
                if !usable.contains(&line) {
                    set.covered_by_broken
                        .extend(tidy_fingerprints(&value.covers));
                }
            }
        }

        if origin == Origin::Rulebook {
            for Located { value, line } in file.list::<NotChecked>("not_checked", &mut set.problems)
            {
                set.not_checked.push(NotChecked {
                    covers: tidy_fingerprints(&value.covers),
                    why: value.why,
                    file: file.name().to_owned(),
                    line,
                });
            }
        }
        set
    }
}

fn tidy_fingerprints(written: &[String]) -> Vec<String> {
    written
        .iter()
        .map(|fingerprint| fingerprint.trim().to_ascii_lowercase())
        .collect()
}

impl RuleTable {
    fn into_rule(mut self, origin: Origin, file: &str, line: usize) -> Result<Rule, Mistake> {
        let has_space = self.id.contains(char::is_whitespace);
        if self.id.is_empty() || has_space || self.text.trim().is_empty() {
            return Err(Mistake::Unnamed);
        }
        self.check_has_one_method()?;
        self.check_has_no_stray_key()?;
        let method = self.take_method()?;
        Ok(Rule {
            id: self.id,
            text: self.text,
            covers: tidy_fingerprints(&self.covers),
            scope: PathScope {
                paths: self.paths,
                exclude: self.exclude,
                docs: self.docs.unwrap_or(true),
            },
            code: self.code,
            only_in: self.only_in.map(|word| word.0),
            method,
            threshold: self.threshold.map(Probability::get),
            matches: self.matches,
            passes: self.passes,
            origin,
            file: file.to_owned(),
            line,
        })
    }

    fn finding_key(&self) -> Option<&'static str> {
        first_written([
            ("pattern", self.pattern.is_some()),
            ("syntax", !self.syntax.is_empty()),
        ])
    }

    fn gate_key(&self) -> Option<&'static str> {
        first_written([
            ("when", self.when.is_some()),
            ("when_syntax", !self.when_syntax.is_empty()),
        ])
    }

    fn file_key(&self) -> Option<&'static str> {
        first_written([
            ("forbid", self.forbid.is_some()),
            ("place", !self.place.is_empty()),
            ("name", self.name.is_some()),
        ])
    }

    fn check_has_one_method(&self) -> Result<(), Mistake> {
        // A turn's question may have a gate, so those two count as one.
        let asking_key = first_written([("over", self.over == Over::Turn)]).or(self.gate_key());
        let command_key = first_written([("command", self.command.is_some())]);
        let length_key = first_written([("max_lines", self.max_lines.is_some())]);
        let keys = [
            self.finding_key(),
            asking_key,
            self.file_key(),
            length_key,
            command_key,
        ];
        let mut written = keys.into_iter().flatten();
        match (written.next(), written.next()) {
            (Some(one), Some(other)) => Err(Mistake::TwoMethods(one, other)),
            _ => Ok(()),
        }
    }

    /// A key that would do nothing is refused, since its writer expects it to do something.
    fn check_has_no_stray_key(&self) -> Result<(), Mistake> {
        let stray = |key, needs| Err(Mistake::Stray { key, needs });
        let option_of_finding = first_written([
            ("unless", self.unless.is_some() && self.command.is_none()),
            ("unless_explained", self.unless_explained),
            ("lines", self.lines == Side::Removed),
            ("soft", self.soft),
        ]);
        if let (Some(key), None) = (option_of_finding, self.finding_key()) {
            return stray(key, "`pattern` or `syntax`");
        }
        if !self.requires.is_empty() && self.over != Over::Turn {
            return stray("requires", "`over = \"turn\"`");
        }
        let option_of_command = first_written([
            ("ask", self.ask),
            ("unless_asked", !self.unless_asked.as_slice().is_empty()),
            ("needs_pass", !self.needs_pass.as_slice().is_empty()),
        ]);
        if let (Some(key), None) = (option_of_command, &self.command) {
            return stray(key, "`command`");
        }
        let option_of_code = first_written([
            ("code", self.code != Code::Any),
            ("only_in", self.only_in.is_some()),
        ]);
        if let (Some(key), Some(_)) = (option_of_code, &self.command) {
            return stray(key, "a rule about code");
        }
        let is_about_files = self.file_key().is_some() || self.max_lines.is_some();
        if self.only_in.is_some() && (is_about_files || self.lines == Side::Removed) {
            return stray("only_in", "a rule about added code");
        }
        Ok(())
    }

    fn take_method(&mut self) -> Result<Method, Mistake> {
        if let Some(pattern) = self.command.take() {
            return Ok(Method::Command(self.take_command_rule(pattern)?));
        }
        if self.file_key().is_some() {
            return Ok(Method::File(self.take_file_rule()));
        }
        if let Some(most) = self.max_lines {
            return Ok(Method::Length {
                most_lines: most.get(),
            });
        }
        if self.finding_key().is_some() {
            let search = Search {
                unless: self.unless.take(),
                unless_explained: self.unless_explained,
                ..search_for(self.pattern.take(), mem::take(&mut self.syntax))?
            };
            return Ok(Method::Find {
                search,
                side: self.lines,
                is_soft: self.soft,
            });
        }

        let mut gate = None;
        if self.gate_key().is_some() {
            gate = Some(search_for(
                self.when.take(),
                mem::take(&mut self.when_syntax),
            )?);
        }
        Ok(match self.over {
            Over::Edit => Method::Ask { gate },
            Over::Turn => Method::Turn {
                requires: mem::take(&mut self.requires),
                gate,
            },
        })
    }

    fn take_command_rule(&mut self, pattern: Pattern) -> Result<CommandRule, Mistake> {
        let mut needs_pass = Vec::new();
        for check in self.needs_pass.as_slice() {
            needs_pass.push(check.clone().try_into().map_err(Mistake::BadCheck)?);
        }
        Ok(CommandRule {
            pattern,
            unless: self.unless.take(),
            ask: self.ask,
            unless_asked: self.unless_asked.as_slice().to_vec(),
            needs_pass,
        })
    }

    fn take_file_rule(&mut self) -> FileRule {
        let forbid = match self.forbid.take() {
            None => Vec::new(),
            Some(Actions::One(action)) => vec![action.0],
            Some(Actions::Many(actions)) => actions.iter().map(|action| action.0).collect(),
        };
        FileRule {
            forbid,
            place: mem::take(&mut self.place),
            name: self.name.take(),
        }
    }
}

/// The first of these keys that the table has.
fn first_written<const N: usize>(keys: [(&'static str, bool); N]) -> Option<&'static str> {
    let (key, _) = keys.into_iter().find(|(_, is_written)| *is_written)?;
    Some(key)
}

fn search_for(pattern: Option<Pattern>, table: SyntaxTable) -> Result<Search, Mistake> {
    let mut search = Search {
        pattern,
        ..Search::default()
    };
    for (name, spec) in table {
        let unknown = match name.parse::<Grammar>() {
            Ok(grammar) => {
                let rule = syntax::Rule::new(grammar, spec);
                search.syntax.insert(grammar, rule);
                continue;
            }
            Err(unknown) => unknown,
        };
        match Language::named(&name).or_else(|| Language::with_extension(&name)) {
            Some(language) if language.grammar.is_none() => search.without_grammar.push(language),
            _ => return Err(unknown.into()),
        }
    }
    for grammar in Grammar::ALL {
        if let Some(lender) = grammar.borrows_rules_from()
            && let Some(lent) = search.syntax.get(&lender)
        {
            let borrowed = syntax::Rule::new(grammar, lent.spec().clone());
            search.syntax.entry(grammar).or_insert(borrowed);
        }
    }
    Ok(search)
}
