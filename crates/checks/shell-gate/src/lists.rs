//! The lists of commands and names in `rules/shell`. The head of `destructive.txt` explains the
//! format of a rule.

use std::path::Path;
use std::sync::LazyLock;

use shell::{Command, Word};

use crate::hazard::Risk;

const DESTRUCTIVE_TEXT: &str = include_str!("../../../../rules/shell/destructive.txt");

/// The lines of a list. Only those for a command's program are parsed.
type List = LazyLock<Vec<Line>>;

static DESTRUCTIVE: List = LazyLock::new(|| lines(DESTRUCTIVE_TEXT));
static DOUBTFUL: List =
    LazyLock::new(|| lines(include_str!("../../../../rules/shell/doubtful.txt")));
static HARMLESS: List =
    LazyLock::new(|| lines(include_str!("../../../../rules/shell/harmless.txt")));
static GENERATED: LazyLock<Vec<&str>> =
    LazyLock::new(|| names(include_str!("../../../../rules/shell/generated.txt")));
static OUTPUT_FOLDERS: LazyLock<Vec<&str>> =
    LazyLock::new(|| names(include_str!("../../../../rules/shell/output-folders.txt")));

const DATABASE_ENDINGS: &[&str] = &[
    ".db", ".db3", ".sqlite", ".sqlite3", ".duckdb", ".rdb", ".mdb", ".realm",
];

/// The risk that the destructive or the doubtful list gives a command.
pub fn listed_risk(command: &Command) -> Option<Risk> {
    if let Some(rule) = find_rule(&DESTRUCTIVE, command) {
        return Some(Risk::destructive(rule.effect));
    }
    Some(Risk::doubtful(find_rule(&DOUBTFUL, command)?.effect))
}

pub fn is_destructive(command: &Command) -> bool {
    find_rule(&DESTRUCTIVE, command).is_some()
}

/// Whether the destructive list has been through this program's commands.
pub fn knows_losses_of(program: &str) -> bool {
    rules_for(&DESTRUCTIVE, program).next().is_some()
}

pub fn is_harmless(command: &Command) -> bool {
    find_rule(&HARMLESS, command).is_some()
}

/// Whether any list has a rule for this program.
pub fn knows_program(program: &str) -> bool {
    [&DESTRUCTIVE, &DOUBTFUL, &HARMLESS]
        .iter()
        .any(|list| rules_for(list, program).next().is_some())
}

/// Whether only a build, a package manager or an editor makes files of this name.
pub fn is_generated_name(name: &str) -> bool {
    GENERATED.iter().any(|pattern| fits(pattern, name))
}

/// Whether builds often write to a folder of this name. People use such names too.
pub fn is_output_folder_name(name: &str) -> bool {
    OUTPUT_FOLDERS.iter().any(|pattern| fits(pattern, name))
}

/// Whether it has a name of either kind, or lies in a folder that has.
pub fn looks_generated(path: &Path) -> bool {
    path.iter()
        .filter_map(|name| name.to_str())
        .any(|name| is_generated_name(name) || is_output_folder_name(name))
}

/// Whether it is a database or a file of secrets, which nobody can simply write again.
pub fn is_precious(path: &Path) -> bool {
    let name = path
        .file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .to_lowercase();
    workspace::is_secret_file(&name) || DATABASE_ENDINGS.iter().any(|ending| name.ends_with(ending))
}

/// A rule that is not parsed yet.
struct Line {
    programs: Choices,
    has_wildcard: bool,
    text: &'static str,
}

/// One line of a list.
struct Rule {
    programs: Choices,
    /// The options that must be given, anywhere.
    required: Vec<Choices>,
    /// The options, operands and settings that must not be.
    forbidden: Vec<Choices>,
    /// The operands that must be given, in this order.
    operands: Vec<Operand>,
    /// The options whose value is the next word, which is then no operand.
    valued: Vec<Choices>,
    /// What the command does. It is empty in the harmless list.
    effect: &'static str,
}

struct Operand {
    choices: Choices,
    /// Whether any number of other operands may come first.
    after_gap: bool,
}

/// Alternatives such as `rm|remove|delete-*`.
#[derive(Clone, Copy)]
struct Choices(&'static str);

/// The lines of a list, without its comments and its indented examples.
fn entries(list: &'static str) -> impl Iterator<Item = &'static str> {
    list.lines()
        .filter(|line| !line.is_empty() && !line.starts_with(['#', ' ']))
}

fn lines(list: &'static str) -> Vec<Line> {
    let line = |text: &'static str| {
        let programs = text.split(' ').next().unwrap_or(text);
        Line {
            programs: Choices(programs),
            has_wildcard: programs.contains('*'),
            text,
        }
    };
    entries(list).map(line).collect()
}

fn names(list: &'static str) -> Vec<&'static str> {
    entries(list).flat_map(str::split_whitespace).collect()
}

fn rules_for(list: &'static List, program: &str) -> impl Iterator<Item = Rule> {
    // Every command is held against hundreds of lines, and one search rules out nearly all.
    let name = program.to_ascii_lowercase();
    list.iter()
        .filter(move |line| line.has_wildcard || line.programs.0.contains(&name))
        .filter(move |line| line.programs.include(program))
        .map(|line| Rule::parse(line.text))
}

fn find_rule(list: &'static List, command: &Command) -> Option<Rule> {
    rules_for(list, &command.program).find(|rule| rule.matches(command))
}

impl Rule {
    fn parse(line: &'static str) -> Self {
        let (terms, effect) = line.split_once(" => ").unwrap_or((line, ""));
        let mut terms = terms.split_whitespace();
        let mut rule = Self {
            programs: Choices(terms.next().unwrap_or_default()),
            required: Vec::new(),
            forbidden: Vec::new(),
            operands: Vec::new(),
            valued: Vec::new(),
            effect,
        };
        let mut after_gap = false;
        for term in terms {
            if term == "..." {
                after_gap = true;
            } else if let Some(absent) = term.strip_prefix('!') {
                rule.forbidden.push(Choices(absent));
            } else if let Some(options) = term.strip_suffix("=VALUE") {
                rule.valued.push(Choices(options));
            } else if term.starts_with('-') {
                rule.required.push(Choices(term));
            } else {
                let choices = Choices(term);
                rule.operands.push(Operand { choices, after_gap });
                after_gap = false;
            }
        }
        rule
    }

    fn matches(&self, command: &Command) -> bool {
        self.programs.include(&command.program)
            && self.required.iter().all(|term| term.is_given_to(command))
            && !self.forbidden.iter().any(|term| term.is_given_to(command))
            && has_operands(&self.without_known_values(&command.args), &self.operands, 0)
    }

    fn without_known_values<'w>(&self, args: &'w [Word]) -> Vec<&'w Word> {
        let mut kept = Vec::new();
        let mut words = args.iter();
        while let Some(word) = words.next() {
            if self.valued.iter().any(|options| options.include(word)) {
                words.next();
            } else {
                kept.push(word);
            }
        }
        kept
    }
}

/// Whether the arguments from `start` on hold the `wanted` operands.
fn has_operands(args: &[&Word], wanted: &[Operand], start: usize) -> bool {
    let Some((next, later)) = wanted.split_first() else {
        return true;
    };
    for at in start..args.len() {
        if args[at].starts_with(['-', '+']) {
            continue;
        }
        if next.choices.include(args[at]) && has_operands(args, later, at + 1) {
            return true;
        }
        // A word right after an option may be its value, so it may be passed over.
        let may_be_a_value = at > 0 && args[at - 1].starts_with('-') && !args[at - 1].contains('=');
        if !next.after_gap && !may_be_a_value {
            return false;
        }
    }
    false
}

impl Choices {
    fn include(self, word: &str) -> bool {
        self.0.split('|').any(|pattern| fits(pattern, word))
    }

    /// Whether the command has one of them as an option, as an operand or in its environment.
    fn is_given_to(self, command: &Command) -> bool {
        let mut args = command.args.iter();
        if self.0.starts_with('-') {
            return self
                .0
                .split('|')
                .any(|option| has_option(&command.args, option));
        }
        if args.any(|arg| !arg.starts_with('-') && self.include(arg)) {
            return true;
        }
        let mut settings = command.assignments.iter();
        self.0.contains('=')
            && settings
                .any(|setting| self.include(&format!("{}={}", setting.name, setting.value.text)))
    }
}

/// An option that is written with its value, as `--mode=all`, may also be given as two words.
fn has_option(args: &[Word], option: &str) -> bool {
    if args.iter().any(|arg| gives_option(arg, option)) {
        return true;
    }
    let Some((name, value)) = option.split_once('=') else {
        return false;
    };
    args.windows(2)
        .any(|pair| pair[0] == name && fits(value, &pair[1]))
}

/// Whether `arg` is `option`, alone, with a value, or in a cluster such as `-rf`.
fn gives_option(arg: &str, option: &str) -> bool {
    if let [b'-', letter] = option.as_bytes() {
        let Some(cluster) = arg.strip_prefix('-') else {
            return false;
        };
        return cluster.bytes().all(|byte| byte.is_ascii_alphabetic())
            && cluster.as_bytes().contains(letter);
    }
    let name = arg.split('=').next().unwrap_or(arg);
    fits(option, arg) || fits(option, name)
}

/// A `*` stands for any beginning or ending. Case counts only in a pattern with a single `*`.
fn fits(pattern: &str, word: &str) -> bool {
    if let Some(end) = pattern.strip_prefix('*') {
        return match end.strip_suffix('*') {
            Some(middle) => word
                .to_ascii_lowercase()
                .contains(&middle.to_ascii_lowercase()),
            None => word.ends_with(end),
        };
    }
    match pattern.strip_suffix('*') {
        Some(start) => word.starts_with(start),
        None => word.eq_ignore_ascii_case(pattern),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_risk_says_what_it_does_and_no_harmless_line_does() {
        for rule in DESTRUCTIVE
            .iter()
            .chain(DOUBTFUL.iter())
            .map(|line| Rule::parse(line.text))
        {
            assert_ne!(rule.effect, "", "{}", rule.programs.0);
        }
        for rule in HARMLESS.iter().map(|line| Rule::parse(line.text)) {
            assert_eq!(rule.effect, "");
        }
    }

    #[test]
    fn programs_are_listed_in_lower_case() {
        for line in DESTRUCTIVE.iter().chain(&*DOUBTFUL).chain(&*HARMLESS) {
            assert_eq!(line.programs.0, line.programs.0.to_ascii_lowercase());
        }
    }

    /// tests/e2e/shell_gate_tools.rs checks the tier of each example.
    #[test]
    fn every_destructive_rule_has_examples_and_is_what_catches_its_own() {
        let lines: Vec<&str> = DESTRUCTIVE_TEXT.lines().collect();
        for entry in entries(DESTRUCTIVE_TEXT) {
            let examples = lines.iter().skip_while(|line| **line != entry).skip(1);
            let examples: Vec<_> = examples
                .take_while(|line| line.starts_with(' '))
                .map(|line| line.trim())
                .collect();
            let asking: Vec<_> = examples
                .iter()
                .filter_map(|line| line.strip_prefix("asks "))
                .collect();
            assert!(
                !asking.is_empty() && asking.len() < examples.len(),
                "{entry}"
            );
            for example in asking {
                assert!(
                    Rule::parse(entry).matches(&shell::parse(example).unwrap()[0]),
                    "{example}"
                );
            }
        }
    }
}
