//! What can be told from a clause's words alone. It drops only what is plainly a command, a map,
//! process or description; when in doubt, or in a language other than English, the clause stays.

use crate::Reason;

pub(crate) struct Candidate<'a> {
    pub text: &'a str,
    pub leads: &'a [String],
    pub headings: &'a [String],
    pub is_item: bool,
    pub is_link: bool,
    pub example: Option<&'a str>,
}

/// Words that ask for something wherever they stand.
const DEMANDS: &[&str] = &[
    "must",
    "should",
    "shall",
    "never",
    "always",
    "avoid",
    "prefer",
    "preferred",
    "favor",
    "favour",
    "don't",
    "dont",
    "mustn't",
    "shouldn't",
    "cannot",
    "can't",
    "not",
    "no",
    "only",
    "instead",
    "rather",
    "required",
    "require",
    "requires",
    "need",
    "needs",
    "forbidden",
    "banned",
    "prohibited",
    "deprecated",
    "ensure",
    "mandatory",
    "ideally",
    "please",
    "recommended",
    "every",
    "all",
    "each",
    "belong",
    "belongs",
    "go",
    "goes",
    "convention",
    "sure",
    "important",
];
/// Verbs that ask for something when a sentence opens with them.
const IMPERATIVES: &[&str] = &[
    "use",
    "keep",
    "add",
    "write",
    "put",
    "place",
    "define",
    "declare",
    "name",
    "follow",
    "include",
    "implement",
    "return",
    "handle",
    "wrap",
    "import",
    "export",
    "make",
    "create",
    "document",
    "validate",
    "store",
    "set",
    "pass",
    "split",
    "limit",
    "remove",
    "leave",
    "throw",
    "log",
    "mark",
    "guard",
    "provide",
    "extract",
    "reuse",
    "sort",
    "order",
    "group",
    "treat",
    "give",
    "apply",
    "match",
    "maintain",
    "preserve",
    "do",
    "consider",
    "try",
    "test",
    "check",
    "update",
    "call",
    "cover",
    "pin",
    "escape",
    "sanitize",
    "indent",
    "be",
    "let",
    "move",
    "replace",
    "specify",
    "support",
    "utilize",
    "leverage",
    "minimize",
    "organize",
    "separate",
    "design",
    "choose",
    "stick",
    "rely",
    "aim",
    "start",
    "end",
];
/// Things that are done outside the files: a verb, and words of which one must go with it, since
/// code also runs, reads and pushes.
const ACTIONS: &[(&[&str], &[&str])] = &[
    (&["ask", "discuss", "think", "apologize", "rebase", "squash"], &[]),
    (
        &["run", "rerun", "running", "execute", "install", "launch", "restart", "build"],
        &[
            "test",
            "tests",
            "suite",
            "lint",
            "linter",
            "linters",
            "formatter",
            "build",
            "typecheck",
            "checks",
            "committing",
            "pushing",
            "locally",
            "pre-commit",
        ],
    ),
    (
        &["read", "see", "consult", "refer", "visit"],
        &["docs", "documentation", "guide", "guidelines", "readme", "contributing", "more", "details"],
    ),
    (
        &["push", "merge", "commit", "force-push"],
        &["main", "master", "branch", "remote", "origin", "force", "asked", "often", "approval"],
    ),
];
const PROCESS_PHRASES: &[&str] = &[
    "commit message",
    "commit messages",
    "pr title",
    "pr titles",
    "pr description",
    "pull request title",
    "pull request description",
    "branch name",
    "branch names",
    "a pr",
    "an issue",
    "force push",
    "conventional commits",
];
/// With one of these, a sentence may well be about the code, whatever else it says.
const CODE_WORDS: &[&str] = &[
    "function",
    "functions",
    "class",
    "classes",
    "method",
    "methods",
    "variable",
    "variables",
    "import",
    "imports",
    "comment",
    "comments",
    "type",
    "types",
    "query",
    "queries",
    "error",
    "errors",
    "component",
    "components",
    "secret",
    "secrets",
    "thread",
    "async",
    "transaction",
    "config",
    "configuration",
    "environment",
    "input",
    "todo",
    "sql",
    "handler",
    "handlers",
    "parallel",
    "concurrently",
];
const PROGRAMS: &[&str] = &[
    "npm",
    "npx",
    "pnpm",
    "yarn",
    "bun",
    "bunx",
    "node",
    "deno",
    "cargo",
    "rustup",
    "go",
    "make",
    "just",
    "uv",
    "uvx",
    "pip",
    "python",
    "python3",
    "pytest",
    "poetry",
    "tox",
    "ruff",
    "mypy",
    "pyright",
    "git",
    "gh",
    "docker",
    "kubectl",
    "zig",
    "mvn",
    "gradle",
    "dotnet",
    "bundle",
    "rake",
    "mix",
    "swift",
    "cmake",
    "prettier",
    "eslint",
    "tsc",
    "cd",
    "source",
    "bash",
    "sh",
    "brew",
    "curl",
    "turbo",
    "nx",
    "pre-commit",
    "composer",
];
const PROCESS_HEADINGS: &[&str] =
    &["commit", "commits", "pr", "prs", "pull", "git", "branch", "branches", "branching", "releasing", "communication"];
const COMMAND_HEADINGS: &[&str] =
    &["commands", "command", "scripts", "installation", "install", "prerequisites", "running", "quickstart"];
const OVERVIEW_HEADINGS: &[&str] = &[
    "overview",
    "background",
    "context",
    "resources",
    "references",
    "links",
    "contents",
    "about",
    "introduction",
    "layout",
    "map",
];
const NEGATIONS: &[&str] = &[
    "never",
    "bad",
    "don't",
    "dont",
    "don'ts",
    "donts",
    "avoid",
    "forbidden",
    "prohibited",
    "banned",
    "wrong",
    "incorrect",
    "anti-patterns",
    "antipatterns",
    "anti-pattern",
    "pitfalls",
    "mistakes",
    "not",
    "disallowed",
];
const APPROVALS: &[&str] = &["good", "correct", "right", "do", "better", "preferred", "prefer", "instead"];
/// How a sentence about the project, the file or its reader opens.
const INTRODUCTIONS: &[&str] = &["this", "these", "here", "here's", "welcome", "that's", "you", "for"];

/// The lower-case words outside code spans.
struct Words(Vec<String>);

impl Words {
    fn of(text: &str) -> Self {
        let prose = text
            .split('`')
            .step_by(2)
            .flat_map(|part| part.split(|c: char| !c.is_alphanumeric() && !"'’-".contains(c)));
        Self(
            prose
                .filter(|word| word.contains(char::is_alphabetic))
                .map(|word| word.to_lowercase().replace('’', "'"))
                .collect(),
        )
    }

    fn has(&self, list: &[&str]) -> bool {
        self.0.iter().any(|word| list.contains(&word.as_str()))
    }

    /// The first word that is not a demand or an adverb, as "run" in "Always run".
    fn verb(&self) -> &str {
        const BEFORE_VERB: &[&str] = &[
            "always",
            "never",
            "do",
            "not",
            "don't",
            "please",
            "first",
            "then",
            "you",
            "must",
            "should",
            "only",
            "also",
            "important",
        ];
        self.0.iter().map(String::as_str).find(|word| !BEFORE_VERB.contains(word)).unwrap_or_default()
    }

    fn has_phrase(&self, phrases: &[&str]) -> bool {
        let text = format!(" {} ", self.0.join(" "));
        phrases.iter().any(|phrase| {
            text.match_indices(phrase)
                .any(|(at, _)| text[..at].ends_with(' ') && text[at + phrase.len()..].starts_with(' '))
        })
    }
}

fn code_spans(text: &str) -> impl Iterator<Item = &str> {
    text.split('`').skip(1).step_by(2)
}

fn is_command(span: &str) -> bool {
    let mut words = span.trim_start_matches("$ ").split_whitespace().skip_while(|word| word.contains('='));
    let program = words.next().unwrap_or_default();
    let rest: Vec<&str> = words.collect();
    (PROGRAMS.contains(&program) && !rest.is_empty() && !span.contains('('))
        || program.ends_with(".sh")
        || rest.iter().any(|word| word.starts_with("--") && word.len() > 2)
}

fn is_path(span: &str) -> bool {
    !span.contains([' ', '('])
        && (span.contains('/')
            || span.rsplit_once('.').is_some_and(|(stem, end)| !stem.is_empty() && (1..=4).contains(&end.len())))
}

fn sentences(text: &str) -> impl Iterator<Item = &str> {
    text.split(". ").flat_map(|sentence| sentence.split("; "))
}

pub(crate) fn is_directive(text: &str) -> bool {
    let opens_with_order = |part: &str| {
        !part.trim_start().starts_with('`')
            && Words::of(part).0.first().is_some_and(|verb| IMPERATIVES.contains(&verb.as_str()))
    };
    let parts =
        sentences(text).flat_map(|sentence| sentence.split([',', ':', '—', '('])).flat_map(|part| part.split(" - "));
    Words::of(text).has(DEMANDS)
        || parts.into_iter().any(opens_with_order)
        || Words::of(text).has_phrase(&["we use", "have to", "has to"])
}

pub(crate) fn no_rule(clause: &Candidate) -> Option<Reason> {
    let text = clause.text;
    let words = Words::of(text);
    let heading = Words::of(clause.headings.last().map_or("", String::as_str));
    let lead = clause.leads.last().map_or("", String::as_str);
    let is_foreign = words.0.iter().filter(|word| !word.is_ascii()).count() * 4 > words.0.len();
    let is_governed =
        clause.headings.last().is_some_and(|heading| negates(heading)) || is_directive(lead) || negates(lead);
    let asks = is_foreign || is_governed || is_directive(text);
    let shows_command = code_spans(text)
        .chain(code_spans(lead))
        .chain(clause.example.and_then(|example| example.lines().next()))
        .any(is_command);
    let mut orders = sentences(text).enumerate().filter(|(index, sentence)| *index == 0 || is_directive(sentence));

    if ["[not-checkable", "[state:pr]", "[state:report]"].iter().any(|mark| text.contains(mark)) {
        Some(Reason::Marked)
    } else if clause.is_link || text.split_whitespace().all(|word| word.starts_with('@') || word.starts_with("http")) {
        Some(Reason::Map)
    } else if shows_command
        && !is_foreign
        && (!asks
            || heading.has(COMMAND_HEADINGS)
            || (words.0.len() <= 4 && !is_governed && code_spans(text).all(is_command)))
    {
        Some(Reason::Command)
    } else if orders.all(|(_, sentence)| is_process(sentence))
        || (heading.has(PROCESS_HEADINGS) && heading.0.len() <= 4 && is_about_process(&words, &heading))
    {
        Some(Reason::Process)
    } else if clause.is_item && text.starts_with('`') && text.contains("` (default") {
        Some(Reason::Description)
    } else if asks || is_about_conventions(&heading) {
        None
    } else if clause.is_item && is_map_entry(text) {
        Some(Reason::Map)
    } else {
        // Any other statement may be a convention: "Times are stored in UTC."
        let introduces = !clause.is_item
            && clause.example.is_none()
            && (text.ends_with(':')
                || words.0.first().is_some_and(|first| INTRODUCTIONS.contains(&first.as_str()))
                    && !words.has(&["use", "uses"]));
        (introduces || heading.has(OVERVIEW_HEADINGS)).then_some(Reason::Description)
    }
}

fn is_process(sentence: &str) -> bool {
    let words = Words::of(sentence);
    let has_object = |verbs: &[&str], objects: &[&str]| {
        objects.is_empty() || words.has(objects) || (verbs.contains(&"run") && code_spans(sentence).any(is_command))
    };
    let is_action = ACTIONS.iter().any(|(verbs, objects)| verbs.contains(&words.verb()) && has_object(verbs, objects));
    !words.has(CODE_WORDS) && (is_action || words.has_phrase(PROCESS_PHRASES))
}

/// A "PR checklist" lists things that the code must have, so the heading alone settles nothing.
fn is_about_process(words: &Words, heading: &Words) -> bool {
    !heading.has(&["checklist", "review", "before"])
        && !words.has(CODE_WORDS)
        && !words.has(&["code", "test", "tests", "file", "files"])
}

fn is_about_conventions(heading: &Words) -> bool {
    heading.has(&["conventions", "convention", "style", "naming", "rules", "standards", "patterns", "formatting"])
}

/// `path` - what it is, or what it is: `path`.
fn is_map_entry(text: &str) -> bool {
    let mut spans = code_spans(text).peekable();
    spans.peek().is_some_and(|span| is_path(span))
        && (text.starts_with('`') || (text.ends_with('`') && text.contains(": `")))
}

/// Whether a heading turns what is under it into things not to do.
pub(crate) fn negates(heading: &str) -> bool {
    let words = Words::of(heading);
    let is_both =
        words.has(&["dos", "do's", "good", "vs", "and"]) && words.has(APPROVALS) || words.has(&["dos", "do's"]);
    !is_both
        && ((words.0.len() <= 5 && words.has(NEGATIONS))
            || heading.contains(['❌', '🚫', '⛔'])
            || ["禁止", "避免", "금지"].iter().any(|word| heading.contains(word)))
}

/// Whether a sentence introduces a list.
pub(crate) fn is_lead_in(text: &str) -> bool {
    text.ends_with([':', '：'])
        || (text.split_whitespace().count() <= 5
            && !text.contains(['.', '。', '`'])
            && text.chars().count() <= 40
            && !stands_alone(text))
}

/// Whether a lead-in asks for something of its own, beside what it introduces.
pub(crate) fn stands_alone(lead: &str) -> bool {
    match lead.rsplit_once(". ") {
        Some((earlier, _)) => is_directive(earlier),
        None => !lead.ends_with([':', '：']) && Words::of(lead).0.len() >= 3 && is_directive(lead),
    }
}

pub(crate) fn is_rule_heading(heading: &str, has_example: bool) -> bool {
    let words = Words::of(heading);
    let orders = words.0.first().is_some_and(|first| {
        ["never", "always", "avoid", "prefer", "use", "don't", "do", "no", "keep"].contains(&first.as_str())
    });
    let length = heading.split_whitespace().count();
    (length >= 3 && (orders || words.has(&["must", "should"]))) || (has_example && length >= 2)
}

/// "Bad:", "✅ Correct", "Example:".
pub(crate) fn is_example_label(text: &str) -> bool {
    let words = Words::of(text);
    let is_label_word = |word: &String| {
        [NEGATIONS, APPROVALS, &["example", "examples", "for", "this", "like", "of", "pattern", "usage"]]
            .iter()
            .any(|list| list.contains(&word.as_str()))
    };
    words.0.len() <= 3 && !text.contains('`') && words.0.iter().all(is_label_word)
}

pub(crate) fn shows_good_or_bad(example: &str) -> bool {
    let is_verdict = |line: &str| {
        let comment = ["//", "# ", "/*", "-- "]
            .iter()
            .find_map(|mark| line.split_once(mark))
            .map_or(line, |(_, comment)| comment);
        let is_label = comment.len() < line.len() || is_example_label(line);
        is_label
            && Words::of(comment)
                .0
                .first()
                .is_some_and(|first| NEGATIONS.contains(&first.as_str()) || APPROVALS.contains(&first.as_str()))
    };
    example.contains(['✅', '❌', '✓', '✗']) || example.lines().any(is_verdict)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn reason(markdown: &str) -> Option<Reason> {
        crate::split("R.md", markdown).pop().unwrap().1
    }

    #[test]
    fn what_a_diff_can_break_stays() {
        for rule in [
            "- Never read env vars directly.",
            "- Never push to an array while iterating over it.",
            "- Never commit secrets.",
            "- Run queries inside a transaction.",
            "- Never execute user-supplied strings.",
            "- 2-space indentation",
            "Times are stored in UTC.",
            "- `src/api/` - all HTTP calls go here",
            "## PR checklist\n- Changelog updated",
            "| Kind | Case |\n|---|---|\n| Types | PascalCase |",
        ] {
            assert_eq!(reason(rule), None, "{rule}");
        }
    }

    #[test]
    fn commands_maps_process_and_introductions_go() {
        for (text, expected) in [
            ("- Build: `cargo build`", Reason::Command),
            ("- `src/` - the library", Reason::Map),
            ("- [Guide](docs/guide.md)", Reason::Map),
            ("- Always run the tests before committing.", Reason::Process),
            ("- Never push to main.", Reason::Process),
            ("## Commit messages\n- Use the imperative mood.", Reason::Process),
            ("This file gives guidance to agents.", Reason::Description),
            ("- Keep it tidy. [not-checkable: taste]", Reason::Marked),
        ] {
            assert_eq!(reason(text), Some(expected), "{text}");
        }
    }
}
