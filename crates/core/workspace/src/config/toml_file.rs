//! A TOML file that a user wrote, with the line of each value, read past its mistakes.

use serde::Deserialize;
use serde::de::{DeserializeOwned, IntoDeserializer};
use serde_json::{Map, Value};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::lenient::{self, Mistake};
use super::unclosed;
use crate::problem::Problem;

/// Later ones mostly follow from these.
const MOST_SYNTAX_ERRORS: usize = 20;

#[derive(Debug, Default)]
pub struct TomlFile {
    name: String,
    content: Value,
    place: Place,
    syntax_errors: Vec<Problem>,
    /// The header lines of tables with a syntax error, where the parser's repair is only a guess.
    broken_tables: Vec<usize>,
}

/// The line of a value, and of each value in it, in the order of its keys or items.
#[derive(Debug, Default)]
struct Place {
    line: usize,
    inner: Vec<Place>,
}

/// A table of a list such as `[[rule]]`, with the line that it starts on.
#[derive(Debug)]
pub struct Located<T> {
    pub value: T,
    pub line: usize,
}

impl TomlFile {
    /// `name` is what problems call the file.
    pub fn parse(name: &str, text: &str) -> Self {
        let file = Self::parse_past(name, text, &[]);
        if file.syntax_errors.is_empty() {
            return file;
        }
        let mended = unclosed::mend(text);
        Self::parse_past(name, &mended.text, &mended.unclosed)
    }

    /// `unclosed` holds the lines of values that were taken out of the text for never closing.
    fn parse_past(name: &str, text: &str, unclosed: &[usize]) -> Self {
        const NEVER_CLOSED: &str = "a bracket, brace or quote that opens here is never closed";
        let (table, errors) = DeTable::parse_recoverable(text);
        let mut converter = Converter::new(text);
        let (content, place) = converter.table(table.into_inner(), 1);

        let mut file = Self {
            name: name.to_owned(),
            content,
            place,
            ..Self::default()
        };
        let mut mistakes: Vec<(usize, &str)> =
            unclosed.iter().map(|line| (*line, NEVER_CLOSED)).collect();
        for error in &errors {
            let line = converter.line_at(error.span().map_or(0, |span| span.start));
            mistakes.push((line, error.message()));
        }
        mistakes.sort_by_key(|(line, _)| *line);

        for (line, message) in mistakes {
            if let Some(header) = converter.headers.range(..=line).next_back() {
                file.broken_tables.push(*header);
            }
            if file.syntax_errors.len() < MOST_SYNTAX_ERRORS {
                file.problem_on(line, message)
                    .add_to(&mut file.syntax_errors);
            }
        }
        file
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn syntax_errors(&self) -> &[Problem] {
        &self.syntax_errors
    }

    pub fn has(&self, key: &str) -> bool {
        self.content.get(key).is_some()
    }

    pub(crate) fn content(&self) -> &Value {
        &self.content
    }

    /// The table under `keys`, laid over `defaults`, which must be a valid `T` by themselves. Each
    /// key that is wrong is left out and reported.
    pub fn table<T: DeserializeOwned>(
        &self,
        keys: &[&str],
        defaults: &Value,
        problems: &mut Vec<Problem>,
    ) -> T {
        let written = keys.iter().fold(&self.content, |value, key| &value[key]);
        // With no defaults and no mistake there is nothing to copy, and a rulebook is large.
        if defaults.as_object().is_some_and(Map::is_empty)
            && written.is_object()
            && let Ok(value) = lenient::read_strictly(written)
        {
            return value;
        }
        let (value, mistakes) = lenient::read_over(defaults, written.clone());
        for mistake in mistakes {
            problems.push(self.locate(keys, &mistake));
        }
        value
    }

    /// The items of a list, such as the `[[rule]]` tables. One with a mistake is left out whole,
    /// since the rest of it may then mean something else.
    pub fn list<T: DeserializeOwned>(
        &self,
        key: &str,
        problems: &mut Vec<Problem>,
    ) -> Vec<Located<T>> {
        let items = match &self.content[key] {
            Value::Null => &[],
            Value::Array(items) => items.as_slice(),
            single => std::slice::from_ref(single),
        };
        let mut valid = Vec::new();
        for (index, item) in items.iter().enumerate() {
            let keys = [key, &index.to_string()];
            let line = self.line_of(&keys);
            if self.broken_tables.contains(&line) {
                continue;
            }
            match lenient::read_strictly(item) {
                Ok(value) => valid.push(Located { value, line }),
                Err(mistake) => problems.push(self.locate(&keys, &mistake)),
            }
        }
        valid
    }

    /// A mistake in the value under `keys`.
    pub fn problem_at(&self, keys: &[&str], message: &str) -> Problem {
        self.problem_on(self.line_of(keys), message)
    }

    pub fn problem_on(&self, line: usize, message: &str) -> Problem {
        Problem {
            line: Some(line),
            ..Problem::in_file(&self.name, message)
        }
    }

    fn locate(&self, outer_keys: &[&str], mistake: &Mistake) -> Problem {
        let mut keys = outer_keys.to_vec();
        keys.extend(mistake.keys.iter().map(String::as_str));
        self.problem_at(&keys, &mistake.message)
    }

    /// The line of the value under `keys`, or of the deepest one on the way that exists.
    fn line_of(&self, keys: &[&str]) -> usize {
        let (mut value, mut place) = (&self.content, &self.place);
        for key in keys {
            let Some((position, inner)) = part_of(value, key) else {
                break;
            };
            (value, place) = (inner, &place.inner[position]);
        }
        place.line
    }
}

/// The value under a key of a table or a position of a list, and how many stand before it.
fn part_of<'v>(value: &'v Value, key: &str) -> Option<(usize, &'v Value)> {
    match value {
        Value::Object(fields) => {
            let position = fields.keys().position(|name| name == key)?;
            Some((position, &fields[key]))
        }
        Value::Array(items) => {
            let position = key.parse().ok()?;
            Some((position, items.get(position)?))
        }
        _ => None,
    }
}

/// Turns the parser's tree into plain values, which one reader can take from TOML and JSON alike.
struct Converter<'t> {
    text: &'t str,
    line_starts: Vec<usize>,
    /// The lines of the `[table]` and `[[table]]` headers.
    headers: std::collections::BTreeSet<usize>,
}

impl<'t> Converter<'t> {
    fn new(text: &'t str) -> Self {
        let later_starts = text.match_indices('\n').map(|(end, _)| end + 1);
        Self {
            text,
            line_starts: [0].into_iter().chain(later_starts).collect(),
            headers: Default::default(),
        }
    }

    fn line_at(&self, offset: usize) -> usize {
        self.line_starts.partition_point(|start| *start <= offset)
    }

    fn table(&mut self, table: DeTable, line: usize) -> (Value, Place) {
        let mut fields = Map::with_capacity(table.len());
        let mut inner = Vec::with_capacity(table.len());
        for (key, value) in table {
            let (value, place) = self.value(value);
            fields.insert(key.into_inner().into_owned(), value);
            inner.push(place);
        }
        (Value::Object(fields), Place { line, inner })
    }

    fn value(&mut self, value: Spanned<DeValue>) -> (Value, Place) {
        let span = value.span();
        let line = self.line_at(span.start);
        let written = self.text.get(span.clone()).unwrap_or_default();
        let mut inner = Vec::new();
        let value = match value.into_inner() {
            DeValue::Table(table) => {
                if written.starts_with('[') {
                    self.headers.insert(line);
                }
                return self.table(table, line);
            }
            DeValue::Array(items) => {
                let mut values = Vec::new();
                for item in items {
                    let (value, place) = self.value(item);
                    values.push(value);
                    inner.push(place);
                }
                Value::Array(values)
            }
            // A number that JSON cannot hold stays as its text, which no setting takes for a number.
            scalar => match Value::deserialize(Spanned::new(span, scalar).into_deserializer()) {
                Ok(value) if !value.is_null() => value,
                _ => written.into(),
            },
        };
        (value, Place { line, inner })
    }
}
