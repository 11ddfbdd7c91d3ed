//! Tells an input's format from its first lines.

use super::Tagset;
use super::columns::{Columns, Sentences};
use super::text::Lines;

#[derive(Clone, Debug, PartialEq)]
pub enum Layout {
    /// Tagged text, one token a line.
    Columns(Columns),
    /// Raw text.
    Text(Lines),
}

impl Layout {
    pub fn detect(head: &str) -> Self {
        let rows: Vec<Vec<&str>> = head
            .lines()
            .filter(|line| !line.trim().is_empty() && (line.contains('\t') || !line.starts_with(['<', '#'])))
            .map(|line| line.split('\t').collect())
            .collect();
        let most = |test: &dyn Fn(&[&str]) -> bool| 2 * rows.iter().filter(|row| test(row)).count() > rows.len();
        let conllu = most(&|row| row.len() == 10 && row[0].starts_with(|c: char| c.is_ascii_digit()));
        let (form, tag, lemma) = if conllu { (1, 4, 2) } else { (0, 1, 2) };
        let marked = head.lines().any(|line| line.starts_with("<s>") || line.starts_with("<s "));
        if !conllu && !marked && !most(&|row| row.len() >= 3) {
            return Self::Text(Lines::Paragraphs);
        }
        let known =
            |set: &Tagset| rows.iter().filter(|row| row.get(tag).is_some_and(|t| set.map(t, "").is_some())).count();
        let (tagset, _) = Tagset::all().max_by_key(|(_, set)| known(set)).expect("there are tag sets");
        let sentences = match (conllu, marked) {
            (true, _) => Sentences::BlankLines,
            (_, true) => Sentences::Markup,
            _ => Sentences::Punctuation,
        };
        let width = rows.first().map_or(3, Vec::len);
        Self::Columns(Columns { conllu, form, tag, lemma, width, tagset, sentences })
    }

    /// Where to end a block within `text`, which is whole lines: the end, and the start of the context that the
    /// next block repeats.
    pub fn cut(&self, text: &[u8]) -> Option<(usize, usize)> {
        match self {
            Self::Columns(columns) => columns.cut(text),
            Self::Text(lines) => lines.cut(text).map(|end| (end, end)),
        }
    }
}

impl std::fmt::Display for Layout {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Columns(Columns { conllu: true, tagset, .. }) => write!(f, "CoNLL-U, {tagset} tags"),
            Self::Columns(Columns { tagset, .. }) => write!(f, "vertical (form, tag, lemma), {tagset} tags"),
            Self::Text(_) => write!(f, "raw text, a paragraph a line"),
        }
    }
}
