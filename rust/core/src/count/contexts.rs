//! Counts content words and their neighbours, for the models that the article compares Strudel with.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use foldhash::HashMap;

use crate::read::Token;
use crate::stream::{Batch, Consumer, Control};
use crate::{Error, Result};

/// A common noun, adjective or lexical verb as its lemma and part of speech: `tiger-n`.
fn content_word(token: Token) -> Option<String> {
    let pos = match token.tag.name().get(..2)? {
        "NN" => 'n',
        "JJ" => 'j',
        "VV" => 'v',
        _ => return None,
    };
    token.lemma.starts_with(char::is_alphabetic).then(|| format!("{}-{pos}", token.lemma.to_lowercase()))
}

/// One thread's frequencies of content words.
#[derive(Default)]
pub struct Frequencies {
    pub words: HashMap<String, u64>,
    tokens: Vec<(Option<String>, u64)>,
}

impl Consumer for Frequencies {
    fn take(&mut self, batch: &Batch, _: &Control) -> Result<()> {
        let new = batch.lexicon.ids_from(self.tokens.len());
        self.tokens.extend(new.map(|id| (content_word(batch.lexicon.get(id)), 0)));
        batch.ids[batch.start..].iter().for_each(|id| self.tokens[id.index()].1 += 1);
        Ok(())
    }

    fn forget_tokens(&mut self) -> Result<()> {
        for (word, count) in self.tokens.drain(..) {
            if let Some(word) = word.filter(|_| count > 0) {
                *self.words.entry(word).or_default() += count;
            }
        }
        Ok(())
    }

    fn finish(&mut self) -> Result<()> {
        self.forget_tokens()
    }
}

/// Which words of a sentence are neighbours.
#[derive(Clone, Copy, Debug)]
pub enum Context {
    /// Those at most this many tokens apart. Each counts 1.
    Window(usize),
    /// Those joined by up to three dependency edges. Each counts 6 / edges, so that the sums are exact.
    Paths,
}

/// Paths are followed between tokens this far apart at most, so that an endless sentence takes linear time.
const REACH: usize = 200;

/// A table of words by words. Threads share it, because a copy for each would take 200 MB.
pub struct Cooccurrences {
    places: HashMap<String, Place>,
    width: usize,
    context: Context,
    cells: Vec<AtomicU32>,
}

#[derive(Clone, Copy, Default)]
struct Place {
    row: Option<u32>,
    column: Option<u32>,
}

impl Cooccurrences {
    pub fn new(rows: Vec<String>, columns: Vec<String>, context: Context) -> Self {
        let (width, cells) = (columns.len(), (0..rows.len() * columns.len()).map(|_| 0.into()).collect());
        let mut places = HashMap::<_, Place>::default();
        rows.into_iter().zip(0..).for_each(|(word, row)| places.entry(word).or_default().row = Some(row));
        columns.into_iter().zip(0..).for_each(|(word, at)| places.entry(word).or_default().column = Some(at));
        Self { places, width, context, cells }
    }

    /// What one thread counts with.
    pub fn consumer(&self) -> impl Consumer {
        Neighbours { table: self, tokens: Vec::new() }
    }

    /// The counts, row by row.
    pub fn into_cells(self) -> Vec<u32> {
        self.cells.into_iter().map(AtomicU32::into_inner).collect()
    }
}

struct Neighbours<'a> {
    table: &'a Cooccurrences,
    tokens: Vec<Place>,
}

impl Consumer for Neighbours<'_> {
    fn take(&mut self, batch: &Batch, _: &Control) -> Result<()> {
        let Cooccurrences { places, width, context, cells } = self.table;
        let place = |id| content_word(batch.lexicon.get(id)).and_then(|word| places.get(&word).copied());
        let new = batch.lexicon.ids_from(self.tokens.len());
        self.tokens.extend(new.map(|id| place(id).unwrap_or_default()));
        let (mut columns, mut heads) = (Vec::new(), Vec::new());
        for sentence in batch.sentences() {
            let reach = if let Context::Window(window) = context { *window } else { REACH };
            if matches!(context, Context::Paths) {
                let problem = "the sentence has no dependency parse; give CoNLL-U with its HEAD column filled in";
                let heads_of = sentence.tokens.clone().map(|at| batch.head(at)).collect::<Option<_>>();
                heads = heads_of.ok_or_else(|| Error::input(&batch.block.origin.name, Some(sentence.line), problem))?;
            }
            let words = || batch.ids[sentence.tokens.clone()].iter().map(|id| self.tokens[id.index()]).enumerate();
            columns.clear();
            columns.extend(words().filter_map(|(at, place)| Some((at, place.column? as usize))));
            for (at, row) in words().filter_map(|(at, place)| Some((at, place.row? as usize))) {
                let near = &columns[columns.partition_point(|&(other, _)| other + reach < at)..];
                for &(other, column) in near.iter().take_while(|&&(other, _)| other <= at + reach) {
                    let weight = match context {
                        _ if other == at => continue,
                        Context::Window(_) => 1,
                        Context::Paths => path_length(&heads, at, other).map_or(0, |edges| 6 / edges),
                    };
                    cells[row * width + column].fetch_add(weight, Relaxed);
                }
            }
        }
        Ok(())
    }

    fn forget_tokens(&mut self) -> Result<()> {
        self.tokens.clear();
        Ok(())
    }
}

/// The edges between two tokens, if they are three or fewer. `heads` holds offsets, with 0 for a root.
fn path_length(heads: &[isize], one: usize, other: usize) -> Option<u32> {
    let head = |&at: &usize| at.checked_add_signed(heads[at]).filter(|&head| head != at && head < heads.len());
    let ancestors = |at| std::iter::successors(Some(at), head).zip(0..=3);
    let meetings = ancestors(one).flat_map(|(a, up)| ancestors(other).filter(move |b| a == b.0).map(move |b| up + b.1));
    meetings.min().filter(|&edges| edges <= 3)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_go_through_the_nearest_common_head() {
        // Big tigers hunt small deer: big -> tigers -> hunt <- deer <- small.
        let heads = [1, 1, 0, 1, -2];
        assert_eq!([1, 2, 3, 4].map(|other| path_length(&heads, 0, other)), [Some(1), Some(2), None, Some(3)]);
    }

    #[test]
    fn a_broken_parse_does_no_harm() {
        assert_eq!(path_length(&[1, -1, 99, -99], 0, 1), Some(1));
        assert_eq!(path_length(&[1, -1, 99, -99], 2, 3), None);
    }
}
