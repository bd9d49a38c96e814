//! A file without the top-level definitions that are far from an edit.
//!
//! A parse takes time in proportion to the text, and an edit mostly lies in one function. A
//! definition that closes every bracket, string and comment that it opens can be left out without
//! changing how the rest is read. Which lines those are is a guess from the layout, so the tree of
//! what remains must confirm it.

use std::ops::{Range, RangeInclusive};

use super::parser::{LARGEST_FILE, lines_of};
use super::sight::is_trapping;
use super::tree::Tree;
use crate::language::Grammar;

/// The marks that can open something that goes on past the end of a line, each with its closer.
const PAIRS: [(&str, &str); 4] = [("{", "}"), ("(", ")"), ("[", "]"), ("/*", "*/")];
const QUOTES: [&str; 4] = ["\"", "\"\"\"", "'''", "`"];
/// How many definitions are kept on each side of an edit. The edit can change what a rule makes of
/// the first, and that may hang on the second.
const MARGIN: usize = 2;
/// A piece that this many do not close is taken to hold a stray mark.
const MOST_JOINED: usize = 16;

/// The text with some runs of lines emptied, so that every line keeps its number.
#[derive(Debug)]
pub struct Trimmed {
    text: String,
    /// The numbers of the emptied lines, in order.
    left_out: Vec<Range<usize>>,
    /// The numbers of the lines that it was cut around, in order.
    wanted: Vec<usize>,
}

/// A run of lines that looks like one top-level definition, with its comments and attributes.
struct Piece {
    lines: Range<usize>,
    bytes: Range<usize>,
    has_body: bool,
    /// Whether it is known to close all that it opens.
    is_closed: bool,
}

impl Trimmed {
    /// Keeps the definitions that hold the `wanted` lines, and a margin on each side of them. `None`
    /// if that leaves nothing out.
    pub fn around(
        wanted: impl IntoIterator<Item = usize>,
        text: &str,
        grammar: Grammar,
    ) -> Option<Self> {
        // Ruby's strings and blocks open and close in more ways than marks can count.
        if grammar == Grammar::Ruby || text.len() > LARGEST_FILE {
            return None;
        }
        let mut wanted: Vec<usize> = wanted.into_iter().collect();
        wanted.sort_unstable();
        let pieces = joined_until_closed(&pieces_of(text), text);
        let with_bodies: Vec<&Piece> = pieces.iter().filter(|piece| piece.has_body).collect();

        let mut trimmed = Self {
            text: String::new(),
            left_out: Vec::new(),
            wanted,
        };
        for piece in &pieces {
            let code = &text[piece.bytes.clone()];
            if !piece.has_body
                || trimmed.wants_any(reach_of(piece, &with_bodies))
                || !piece.is_closed
            {
                trimmed.text.push_str(code);
            } else {
                trimmed.text.push_str(&"\n".repeat(piece.lines.len()));
                trimmed.left_out.push(piece.lines.clone());
            }
        }
        if trimmed.left_out.is_empty() {
            return None;
        }
        Some(trimmed)
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// Whether this tree of the text is what the whole file's would be on the kept lines: it has no
    /// error, no line was taken from the middle of anything, and the margins hold definitions.
    pub fn is_confirmed_by(&self, tree: &Tree) -> bool {
        let mut definitions = Vec::new();
        for node in tree.top_level_nodes() {
            if !self.keeps_all(lines_of(node)) {
                return false;
            }
            if !is_trapping(node.kind()) {
                definitions.push(lines_of(node));
            }
        }
        !tree.has_errors()
            && self
                .left_out
                .iter()
                .all(|gap| self.has_margins(gap, &definitions))
    }

    fn has_margins(&self, gap: &Range<usize>, definitions: &[RangeInclusive<usize>]) -> bool {
        let next = definitions.partition_point(|lines| *lines.start() < gap.start);
        let above = next.checked_sub(MARGIN).map(|index| &definitions[index]);
        let below = definitions.get(next + MARGIN - 1);
        let start = above.map_or(0, |lines| *lines.start());
        let end = below.map_or(usize::MAX, |lines| lines.end() + 1);
        !self.wants_any(start..end)
    }

    fn wants_any(&self, numbers: Range<usize>) -> bool {
        let next = self
            .wanted
            .partition_point(|number| *number < numbers.start);
        self.wanted
            .get(next)
            .is_some_and(|number| *number < numbers.end)
    }

    fn keeps_all(&self, numbers: RangeInclusive<usize>) -> bool {
        let next = self
            .left_out
            .partition_point(|lines| lines.end <= *numbers.start());
        self.left_out
            .get(next)
            .is_none_or(|lines| lines.start > *numbers.end())
    }
}

/// The lines in whose margin a piece stands.
fn reach_of(piece: &Piece, with_bodies: &[&Piece]) -> Range<usize> {
    let index = with_bodies.partition_point(|other| other.lines.start < piece.lines.start);
    let above = index.checked_sub(MARGIN).map(|index| with_bodies[index]);
    let below = with_bodies.get(index + MARGIN);
    let start = above.map_or(0, |piece| piece.lines.start);
    start..below.map_or(usize::MAX, |piece| piece.lines.end)
}

/// A piece starts at a line with no indentation, after a blank line or a lone closing brace.
fn pieces_of(text: &str) -> Vec<Piece> {
    let mut pieces: Vec<Piece> = Vec::new();
    let mut offset = 0;
    let mut previous = "";
    for (index, line) in text.split_inclusive('\n').enumerate() {
        let code = line.trim_end();
        let is_indented = code.starts_with([' ', '\t']);
        let is_start = !code.is_empty() && !is_indented && matches!(previous, "" | "}");
        let (next_number, end) = (index + 2, offset + line.len());
        match pieces.last_mut() {
            Some(piece) if !is_start => {
                piece.lines.end = next_number;
                piece.bytes.end = end;
                piece.has_body |= is_indented;
            }
            _ => pieces.push(Piece {
                lines: index + 1..next_number,
                bytes: offset..end,
                has_body: false,
                is_closed: false,
            }),
        }
        offset = end;
        previous = code;
    }
    pieces
}

/// Unindented text in a long string cuts a definition into pieces, which are put together again. A
/// stray mark in a string or a comment leaves its piece open, which only costs time.
fn joined_until_closed(pieces: &[Piece], text: &str) -> Vec<Piece> {
    let marks: Vec<OpenMarks> = pieces
        .iter()
        .map(|piece| OpenMarks::of(&text[piece.bytes.clone()]))
        .collect();
    let mut joined = Vec::new();
    let mut first = 0;
    while first < pieces.len() {
        let mut open = OpenMarks::default();
        let closer = marks[first..].iter().take(MOST_JOINED).position(|more| {
            open.add(more);
            open.are_closed()
        });
        let run = &pieces[first..=first + closer.unwrap_or(0)];
        let last = &run[run.len() - 1];
        joined.push(Piece {
            lines: run[0].lines.start..last.lines.end,
            bytes: run[0].bytes.start..last.bytes.end,
            has_body: run.iter().any(|piece| piece.has_body),
            is_closed: closer.is_some(),
        });
        first += run.len();
    }
    joined
}

/// For each pair of marks, how many more open than close, and for each quote, how many there are.
#[derive(Default)]
struct OpenMarks {
    pairs: [isize; PAIRS.len()],
    quotes: [isize; QUOTES.len()],
}

impl OpenMarks {
    fn of(code: &str) -> Self {
        let count = |mark: &str| match mark.as_bytes() {
            [byte] => memchr::memchr_iter(*byte, code.as_bytes()).count() as isize,
            bytes => memchr::memmem::find_iter(code.as_bytes(), bytes).count() as isize,
        };
        Self {
            pairs: PAIRS.map(|(opener, closer)| count(opener) - count(closer)),
            quotes: QUOTES.map(count),
        }
    }

    fn add(&mut self, other: &Self) {
        let ours = self.pairs.iter_mut().chain(&mut self.quotes);
        for (count, more) in ours.zip(other.pairs.iter().chain(&other.quotes)) {
            *count += more;
        }
    }

    fn are_closed(&self) -> bool {
        self.pairs.iter().all(|count| *count == 0) && self.quotes.iter().all(|count| count % 2 == 0)
    }
}
