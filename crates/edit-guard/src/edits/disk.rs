//! Line text from the file itself. A formatter may have changed the file since the edit, so the
//! patch stands wherever the two disagree.

use std::path::Path;

use project::files;
use syntax::diff::{Hunk, Kind, Line};

const LARGEST_FILE: u64 = 32 << 20;

/// More above than below: a function's signature and a block's comment come first.
const LINES_ABOVE: usize = 12;
const LINES_BELOW: usize = 5;

pub(super) fn read(file: &Path) -> Option<String> {
    files::read_text(file, LARGEST_FILE).ok()
}

/// Gives a patch line its real indentation, if it is otherwise the same line.
pub(super) fn restore(line: &mut Line, real: &str) -> bool {
    let real = real.trim_start_matches('\u{feff}');
    let is_same = line.text.trim_start() == real.trim_start();
    if is_same && line.text != real {
        real.clone_into(&mut line.text);
    }
    is_same
}

pub(super) fn widen(hunks: &mut [Hunk], text: &str) {
    let first_number = |hunk: &Hunk| hunk.lines.first().map_or(1, |line| line.number);
    let next_number = |hunk: &Hunk| {
        hunk.lines.last().map_or(1, |line| line.number.saturating_add(usize::from(line.kind != Kind::Removed)))
    };
    let needed = hunks.iter().map(next_number).max().unwrap_or(0).saturating_add(LINES_BELOW);
    let disk: Vec<&str> = text.lines().take(needed).collect();
    let context = |numbers: std::ops::Range<usize>| {
        numbers.map_while(|number| Some(Line::new(Kind::Context, number, disk.get(number - 1)?)))
    };
    let mut shown_until = 1;
    for index in 0..hunks.len() {
        let following = hunks.get(index + 1).map_or(usize::MAX, first_number);
        let hunk = &mut hunks[index];
        let mut kept = hunk.lines.iter_mut().filter(|line| line.kind != Kind::Removed);
        if kept.all(|line| disk.get(line.number - 1).is_some_and(|real| restore(line, real))) {
            let changed = || hunk.lines.iter().filter(|line| line.kind != Kind::Context).map(|line| line.number);
            let above = changed().min().unwrap_or(1).saturating_sub(LINES_ABOVE).max(shown_until)..first_number(hunk);
            let below = next_number(hunk)..changed().max().unwrap_or(0).saturating_add(LINES_BELOW + 1).min(following);
            hunk.lines.splice(..0, context(above));
            hunk.lines.extend(context(below));
        }
        shown_until = next_number(hunk);
    }
}
