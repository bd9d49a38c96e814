//! Reads the text that a database client is given to run.

use shell::Options;

use super::step::Step;
use super::verbs;
use crate::hazard::Risk;

/// The first words of the statements that lose nothing by themselves.
const SAFE_STATEMENTS: &[&str] = &[
    "SELECT", "WITH", "SHOW", "DESCRIBE", "DESC", "EXPLAIN", "PRAGMA", "CREATE", "INSERT", "BEGIN",
    "COMMIT", "ROLLBACK", "USE", "SET", ".TABLES", ".SCHEMA", ".MODE", ".HEADERS", ".DUMP",
];
/// How the commands of psql start that only look or connect.
const SAFE_PSQL_COMMANDS: &[&str] = &["\\D", "\\L", "\\X", "\\C "];
const CHANGING_WORDS: &[&str] = &["DELETE", "UPDATE", "DROP", "REPLACE", "TRUNCATE"];
const MONGO_DROPS: &[&str] = &[".dropDatabase(", ".drop(", ".deleteMany({})", ".remove({})"];

/// Programs that do much else, each with the words that make it run statements in a real database.
const WIDER_TOOLS: &[(&str, &[&str])] = &[
    ("bq", &["query"]),
    ("clickhouse", &["client"]),
    ("snow", &["sql"]),
    ("turso", &["db", "shell"]),
    ("wrangler", &["d1", "execute", "--remote"]),
];

pub fn risks(step: &Step) -> Option<Vec<Risk>> {
    let program = step.command.program.as_str();
    let code_options: &[&str] = match program {
        "psql" => &["-c", "--command"],
        "mysql" | "mariadb" | "cqlsh" | "cockroach" => &["-e", "--execute"],
        "clickhouse-client" | "sqlcmd" => &["-q", "-Q", "--query"],
        "mongo" | "mongosh" => &["--eval"],
        "sqlite3" | "duckdb" => &[],
        "redis-cli" | "valkey-cli" => return redis_risks(&step.input()?),
        _ => return loss_through_wider_tool(step),
    };
    let options = Options::read(&step.command.args, code_options);
    let mut texts = options.values(code_options);

    // The clients with no option for code take a file, and then the statements.
    if code_options.is_empty() {
        let (database, statements) = options.operands.split_first()?;
        let path = step.scope.path(database);
        if *database == ":memory:" || path.is_some_and(|path| step.scope.place.is_scratch(&path)) {
            return Some(Vec::new());
        }
        texts.extend(statements.iter().map(|word| word.as_str()));
    }
    let input = step.input();
    texts.extend(input.as_deref());

    let mut risks = Vec::new();
    for text in &texts {
        if program.starts_with("mongo") {
            risks.push(mongo_risk(text));
        } else {
            risks.extend(sql_risks(text));
        }
    }
    if texts.is_empty() || step.has_unseen_input() || options.has(&["-f", "--file"]) {
        risks.push(Risk::doubtful(
            "runs statements that are not in the command",
        ));
    }
    Some(risks)
}

/// Its options can lose data too, so anything short of a plain loss is left to the lists.
fn loss_through_wider_tool(step: &Step) -> Option<Vec<Risk>> {
    let command = step.command;
    let (_, needed) = WIDER_TOOLS
        .iter()
        .find(|(name, _)| *name == command.program)?;
    let is_given = |word: &&str| command.args.iter().any(|arg| arg == *word);
    if !needed.iter().all(is_given) || verbs::only_pretends(command) {
        return None;
    }

    let mut texts = Vec::new();
    for arg in &command.args {
        match arg.split_once('=') {
            Some((option, value)) if option.starts_with('-') => texts.push(value),
            _ => texts.push(arg.as_str()),
        }
    }
    let input = step.input();
    texts.extend(input.as_deref());
    // A lone word is a name, and no statement.
    texts.retain(|text| text.contains(char::is_whitespace));

    let mut losses: Vec<Risk> = texts.into_iter().flat_map(sql_risks).collect();
    losses.retain(|risk| matches!(risk, Risk::Destructive(_)));
    if losses.is_empty() {
        None
    } else {
        Some(losses)
    }
}

fn redis_risks(input: &str) -> Option<Vec<Risk>> {
    for line in input.lines() {
        if line.trim().to_lowercase().starts_with("flush") {
            return Some(vec![Risk::destructive("deletes every key")]);
        }
    }
    None
}

fn mongo_risk(text: &str) -> Risk {
    let code = without_strings_and_comments(text, "//").replace(char::is_whitespace, "");
    if MONGO_DROPS.iter().any(|call| code.contains(call)) {
        Risk::destructive("drops a database or all of a collection")
    } else {
        Risk::doubtful("runs code in a database")
    }
}

fn sql_risks(text: &str) -> Vec<Risk> {
    let mut code = String::new();
    for line in without_strings_and_comments(text, "--").lines() {
        code.push_str(&line.to_uppercase());
        // A client's own commands end with their line.
        if line.trim().starts_with(['\\', '.']) {
            code.push(';');
        }
        code.push('\n');
    }
    code.split(';').filter_map(statement_risk).collect()
}

/// `statement` is in upper case.
fn statement_risk(statement: &str) -> Option<Risk> {
    let words: Vec<&str> = statement
        .split(|character: char| character.is_whitespace() || "(),".contains(character))
        .filter(|word| !word.is_empty())
        .collect();
    let has_condition = words.contains(&"WHERE") || words.contains(&"LIMIT");
    let takes_every_row =
        !has_condition || matches!(words[..], [.., "WHERE", "TRUE" | "1" | "1=1"]);
    let drops_column = words.windows(2).any(|pair| pair == ["DROP", "COLUMN"]);
    let risk = match words[..] {
        [] => return None,
        ["DROP", what, ..] if matches!(what, "TABLE" | "DATABASE" | "SCHEMA" | "KEYSPACE") => {
            Risk::destructive(format!("drops a {} and its data", what.to_lowercase()))
        }
        ["DROP", "OWNED", ..] => Risk::destructive("drops all that a role owns"),
        [".RESTORE", ..] => Risk::destructive("replaces a database with another"),
        ["TRUNCATE", ..] => Risk::destructive("deletes every row of a table"),
        ["DELETE", ..] if takes_every_row => Risk::destructive("deletes every row of a table"),
        ["UPDATE", ..] if takes_every_row => Risk::destructive("overwrites a column in every row"),
        ["ALTER", "TABLE", ..] if drops_column => Risk::destructive("drops a column and its data"),
        _ if is_safe(statement, &words) => return None,
        _ => Risk::doubtful("runs a statement that may change data"),
    };
    Some(risk)
}

fn is_safe(statement: &str, words: &[&str]) -> bool {
    let statement = statement.trim_start();
    let starts_safely = SAFE_STATEMENTS.contains(&words[0])
        || SAFE_PSQL_COMMANDS
            .iter()
            .any(|start| statement.starts_with(start));
    starts_safely && !words.iter().any(|word| CHANGING_WORDS.contains(word))
}

/// Strings and comments are data. A string leaves `''` behind.
fn without_strings_and_comments(text: &str, line_comment: &str) -> String {
    let mut code = String::new();
    let mut rest = text;
    while let Some(next) = rest.chars().next() {
        if next == '\'' || next == '"' {
            rest = after(&rest[1..], &rest[..1]);
            code.push_str("''");
        } else if rest.starts_with(line_comment) {
            rest = after(rest, "\n");
            code.push('\n');
        } else if let Some(comment) = rest.strip_prefix("/*") {
            rest = after(comment, "*/");
            code.push(' ');
        } else {
            rest = &rest[next.len_utf8()..];
            code.push(next);
        }
    }
    code
}

/// What follows the first `closer`, or nothing if there is none.
fn after<'a>(text: &'a str, closer: &str) -> &'a str {
    match text.split_once(closer) {
        Some((_, rest)) => rest,
        None => "",
    }
}
