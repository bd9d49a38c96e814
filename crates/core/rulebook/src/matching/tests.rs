use std::sync::Arc;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use source::diff::{self, FileChange};

use super::version::Version;
use super::*;
use crate::RuleSet;

const UNWRAP: &str = "syntax.rust = { pattern = '$X.unwrap()' }";

fn rule_with(keys: &str) -> Arc<Rule> {
    let mut set = RuleSet::parse_rulebook("r", &format!("[[rule]]\nid = 'r'\ntext = 'R.'\n{keys}"));
    assert_eq!(set.problems, []);
    assert_eq!(set.rules[0].check_syntax(), Ok(()));
    set.rules.remove(0)
}

fn run(keys: &str, path: &str, before: Option<&str>, after: &str) -> Outcome {
    rule_with(keys).run_on_texts(path, before, Some(after))
}

/// The numbers of the lines that an edit of a Rust file is flagged on.
fn flagged(keys: &str, before: &str, after: &str) -> Vec<usize> {
    match run(keys, "src/a.rs", Some(before), after).verdict {
        Verdict::Passes => Vec::new(),
        Verdict::Breaks(lines) => lines.iter().map(|line| line.number).collect(),
        other => panic!("{other:?}"),
    }
}

fn in_function(body: &str) -> String {
    format!("fn f() {{\n{body}\n}}\n")
}

#[test]
fn a_match_counts_only_if_the_edit_introduced_it() {
    for (before, after, expected) in [
        ("a();", "a().unwrap();", &[2][..]),
        ("a().unwrap();", "a().unwrap();\nb();", &[]),
        ("a().unwrap();", "a().unwrap();\nb().unwrap();", &[3]),
        ("a().unwrap();", "a().unwrap();\na().unwrap();", &[3]),
        (
            "a().unwrap();\nb();\nc();",
            "b();\nc();\na().unwrap();",
            &[],
        ),
        ("let x = a().unwrap();", "let y = a().unwrap();", &[]),
        ("a().b().unwrap();", "a()\n.b()\n.unwrap();", &[]),
        ("a()\n.unwrap();", "a()\n.b()\n.unwrap();", &[]),
        ("a()\n.b();", "a()\n.b()\n.unwrap();", &[4]),
        ("a();", "// a().unwrap()\nb(\"a().unwrap()\");", &[]),
    ] {
        let lines = flagged(UNWRAP, &in_function(before), &in_function(after));
        assert_eq!(lines, expected, "{before} to {after}");
    }
}

#[test]
fn a_change_around_or_inside_old_code_can_make_it_match() {
    let in_loop = "syntax.rust = { pattern = 'query()', inside = { kind = 'for_expression', stopBy = 'end' } }";
    let before = in_function("{\nquery();\n}");
    let after = in_function("for _ in a {\nquery();\n}");
    assert_eq!(flagged(in_loop, &before, &after), [3]);
    assert!(flagged(in_loop, &after, &after.replace(" a ", " b ")).is_empty());

    let empty = "syntax.rust = { kind = 'block', regex = '^\\{\\s*\\}$' }";
    assert_eq!(flagged(empty, "fn f() {\na();\n}\n", "fn f() {\n}\n"), [1]);
}

#[test]
fn a_half_written_file_is_unchecked_and_finishing_it_is_not_blamed_for_old_code() {
    let half = "fn f() {\na().unwrap();\nif b {\nc().unwrap();\n}\n";
    let outcome = run(UNWRAP, "a.rs", Some(&in_function("a().unwrap();")), half);
    assert_eq!(
        (outcome.verdict, outcome.gap),
        (Verdict::Passes, Some(Gap::Damaged))
    );
    assert_eq!(
        flagged(UNWRAP, half, &format!("{half}d().unwrap();\n}}\n")),
        [6]
    );
}

#[test]
fn old_code_is_not_flagged_for_where_a_half_written_file_seems_to_put_it() {
    let outside_tests = "syntax.rust = { pattern = '$X.unwrap()', not = { inside = { kind = 'mod_item', stopBy = 'end' } } }";
    let file = |first: &str| {
        let rest = [PARTS[0], PARTS[2], PARTS[0], PARTS[0], PARTS[1]].concat();
        format!("mod tests {{\n\n{first}{rest}}}\n")
    };
    let (before, after) = (file(PARTS[0]), file(PARTS[8]));
    let change = FileChange {
        path: "a.rs".into(),
        hunks: diff::between(&before, &after, 0),
        ..FileChange::default()
    };
    let edited = EditedFile::new(&change, || Some(after.clone()));
    assert!(!edited.run_all(&[&rule_with(outside_tests)])[0].fires());
}

#[test]
fn test_code_is_known_however_far_above_it_opens() {
    let filler = "fn g() {}\n".repeat(100);
    let file = |production: &str, test: &str| {
        format!(
            "fn f() {{ {production} }}\n#[cfg(test)]\nmod tests {{\n{filler}fn h() {{ {test} }}\n}}\n"
        )
    };
    let (before, after) = (file("", ""), file("a().unwrap();", "b().unwrap();"));
    for search in [UNWRAP, "pattern = 'unwrap'"] {
        assert_eq!(
            flagged(&format!("{search}\ncode = 'production'"), &before, &after),
            [1]
        );
        assert_eq!(
            flagged(&format!("{search}\ncode = 'test'"), &before, &after),
            [104]
        );
    }
    let production = format!("{UNWRAP}\ncode = 'production'");
    let (in_test, moved_out) = (file("", "a().unwrap();"), file("a().unwrap();", ""));
    assert_eq!(flagged(&production, &in_test, &moved_out), [1]);
}

#[test]
fn only_in_keeps_a_rule_to_new_files_or_new_definitions() {
    let before = in_function("a();");
    let after = "fn f() {\na().unwrap();\n}\nfn g() {\nb().unwrap();\n}\n";
    assert_eq!(
        flagged(
            &format!("{UNWRAP}\nonly_in = 'new-definitions'"),
            &before,
            after
        ),
        [5]
    );
    let new_files = format!("{UNWRAP}\nonly_in = 'new-files'");
    assert!(flagged(&new_files, &before, after).is_empty());
    assert!(run(&new_files, "a.rs", None, after).fires());
}

#[test]
fn a_removed_match_is_flagged_where_it_stood_unless_it_only_moved() {
    for search in ["syntax.rust = 'authorize()'", "pattern = 'authorize'"] {
        let keys = format!("{search}\nlines = 'removed'");
        let before = in_function("a();\nauthorize();\nb();\nc();");
        assert_eq!(
            flagged(&keys, &before, &in_function("a();\nb();\nc();")),
            [3]
        );
        assert!(
            flagged(
                &keys,
                &before,
                &in_function("a();\nb();\nc();\nauthorize();")
            )
            .is_empty()
        );
    }
}

#[test]
fn a_gate_opens_for_a_change_in_its_match_or_a_removed_line() {
    let before = "fn f() {\nunsafe {\na();\n}\nb();\n}\n";
    let by_syntax = "when_syntax.rust = { kind = 'unsafe_block' }";
    for (gate, after, expected) in [
        (by_syntax, before.replace("a()", "c()"), true),
        (by_syntax, before.replace("a();\n", ""), true),
        (by_syntax, before.replace("b()", "c()"), false),
        ("when = 'b\\('", before.replace("b();\n", ""), true),
        ("when = 'b\\('", before.replace("a();\n", ""), false),
    ] {
        assert_eq!(
            run(gate, "a.rs", Some(before), &after).fires(),
            expected,
            "{gate}: {after}"
        );
    }
}

#[test]
fn a_syntax_rule_is_asked_in_code_with_no_grammar_and_ignores_other_files() {
    let verdict = |path| run(UNWRAP, path, None, "a().unwrap()\n").verdict;
    assert_eq!(verdict("a.swift"), Verdict::Ask(Vec::new()));
    assert_eq!(verdict("a.py"), Verdict::Passes);
    assert_eq!(verdict("a.md"), Verdict::Passes);
    assert!(
        run(
            "syntax.typescript = 'eval($A)'",
            "a.tsx",
            None,
            "eval(<b/>);\n"
        )
        .fires()
    );
    assert!(
        run(
            "syntax.cpp = { kind = 'new_expression' }",
            "a.h",
            None,
            "int* a = new int;\n"
        )
        .fires()
    );
}

#[test]
fn a_rule_about_files_goes_by_the_path_and_what_was_done() {
    for (keys, path, before, expected) in [
        ("forbid = 'edit'", "a.rs", Some("old"), true),
        ("forbid = 'edit'", "a.rs", Some("new"), false),
        ("forbid = ['modify', 'delete']", "a.rs", None, false),
        ("forbid = 'create'", "a.rs", None, true),
        ("place = 'tests/'", "src/a.rs", None, true),
        ("place = 'tests/'", "tests/a.rs", None, false),
        ("place = 'tests/'", "src/a.rs", Some("old"), false),
        ("name = '^[a-z_]+\\.rs$'", "Src/a_b.rs", None, false),
        ("name = '^[a-z_]+\\.rs$'", "src/aB.rs", None, true),
    ] {
        assert_eq!(
            run(keys, path, before, "new").fires(),
            expected,
            "{keys} on {path}"
        );
    }
}

/// Lines from which files are drawn. Between them they put calls in tests, strings, comments and
/// blocks with no indentation, and leave some files half written.
const PARTS: [&str; 14] = [
    "fn f() {\n    a();\n}\n",
    "fn g() {\n    a().unwrap();\n}\n\n",
    "fn h() {\n    for _ in a {\n        query();\n    }\n}\n",
    "fn i() {\n    query();\n}\n\n",
    "#[test]\nfn j() {\n    b().unwrap();\n}\n\n",
    "#[cfg(test)]\n",
    "use a::b;\n\n",
    "const A: &str = r#\"\n\nfn k() {\n    c().unwrap();\n}\n\nfn l() {\n    a();\n}\n\n\"#;\n",
    "const B: &str = r#\"\n\n",
    "\"#;\n\n",
    "/*\n\n",
    "*/\n\n",
    "mod tests {\n\n",
    "}\n\n",
];

/// Whether the part opens or closes a string, a comment or a block, and leaves the rest to another.
fn is_unpaired(part: &str) -> bool {
    PARTS[8..].contains(&part)
}

fn flags_line_of_kind(outcome: &Outcome, kind: Kind) -> bool {
    match &outcome.verdict {
        Verdict::Breaks(lines) => lines.iter().any(|line| line.kind == kind),
        _ => false,
    }
}

/// Mostly whole definitions, so that most files parse.
fn part() -> impl Strategy<Value = &'static str> {
    prop_oneof![
        12 => proptest::sample::select(&PARTS[..5]),
        1 => proptest::sample::select(&PARTS[5..]),
    ]
}

proptest! {

    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn looking_near_an_edit_finds_what_the_whole_file_does(
        parts in proptest::collection::vec(part(), 6..14),
        wrapper in proptest::sample::select(&[("", ""), (PARTS[8], PARTS[9]), (PARTS[10], PARTS[11]), (PARTS[12], PARTS[13])][..]),
        place in 0..6usize,
        new_part in part(),
    ) {
        let file = |parts: &[&str]| [wrapper.0, &parts.concat(), wrapper.1].concat();
        let before = file(&parts);
        let moves_a_boundary = is_unpaired(parts[place]) || is_unpaired(new_part);
        let mut parts = parts;
        parts[place] = new_part;
        let after = file(&parts);
        let change = FileChange { path: "a.rs".into(), hunks: diff::between(&before, &after, 0), ..FileChange::default() };

        for keys in [
            &format!("{UNWRAP}\ncode = 'production'"),
            "syntax.rust = { pattern = 'query()', inside = { kind = 'for_expression', stopBy = 'end' } }",
            "syntax.rust = 'query()'\nlines = 'removed'",
            "syntax.rust = { kind = 'function_item', follows = { regex = 'unwrap' }, precedes = { regex = 'query' } }",
            "syntax.rust = { pattern = '$X.unwrap()', not = { inside = { stopBy = 'end', follows = { regex = 'test', stopBy = { not = { kind = 'attribute_item' } } } } } }",
        ] {
            let rule = rule_with(keys);
            let edited = || EditedFile::new(&change, || Some(after.clone()));
            let (near, whole) = (edited().run(&[&rule]), edited().run_all(&[&rule]));
            if whole[0].gap == Some(Gap::Damaged) {
                // Two mistakes far from the edit can be left out together, and then its own lines are read.
                prop_assert!(!flags_line_of_kind(&near[0], Kind::Context), "{}", keys);
            } else if moves_a_boundary && !near[0].fires() {
                // Far text that a string no longer holds is not looked at, but no added line is missed.
                prop_assert!(!flags_line_of_kind(&whole[0], Kind::Added), "{}", keys);
            } else {
                prop_assert_eq!(near, whole, "{}", keys);
            }
        }
    }

    #[test]
    fn a_match_stands_near_a_line_if_it_does_in_the_whole_file(
        parts in proptest::collection::vec(proptest::sample::select(&PARTS[..8]), 10..20),
        number in 1..30usize,
    ) {
        let text = parts.concat() + "fn last() {}\n";
        let change = change_between("a.rs", Some(&parts.concat()), Some(&text));
        let rule = rule_with(&format!("{UNWRAP}\ncode = 'production'"));
        let edited = EditedFile::new(&change, || Some(text.clone()));
        let is_among = |lines: Vec<Line>| lines.iter().any(|line| line.number == number);

        let expected = match rule.run_on_texts("a.rs", None, Some(&text)).verdict {
            Verdict::Breaks(lines) => is_among(lines),
            _ => false,
        };
        prop_assert_eq!(edited.standing_matches(&rule, &[number]).map(is_among), Some(expected));
    }

    #[test]
    fn undoing_a_diff_gives_the_old_text(old in "([abc]\n){1,12}", new in "([abc]\n){0,12}", context in 0..3usize) {
        let change = FileChange { hunks: diff::between(&old, &new, context), ..FileChange::default() };
        let after = Version::after(&change, &new).unwrap();
        prop_assert_eq!(Version::before(&change, &after).text, old);
    }
}
