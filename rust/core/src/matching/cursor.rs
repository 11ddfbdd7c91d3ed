//! A batch as the automata read it: a sign for each token, side by side, so that a search waits for no memory.

use super::automaton::{Automaton, Letter, Mask, StateId};
use super::entries::{Entries, Entry, Sign};
use crate::stream::Batch;

/// How many tokens of context a pattern can see on either side. The limit keeps endless sentences linear.
pub const REACH: usize = 64;

pub struct Cursor<'a> {
    pub batch: &'a Batch<'a>,
    pub entries: &'a mut Entries,
    pub signs: &'a mut [Sign],
}

impl Cursor<'_> {
    #[inline(always)]
    pub fn sign(&mut self, at: usize) -> Sign {
        if self.signs[at] == Sign::PENDING { self.work_out(at) } else { self.signs[at] }
    }

    #[cold]
    fn work_out(&mut self, at: usize) -> Sign {
        self.signs[at] = self.entries.sign(self.batch.lexicon, self.batch.ids[at]);
        self.signs[at]
    }

    /// The entry of a token whose sign has been read.
    #[inline(always)]
    pub fn entry(&self, at: usize) -> &Entry {
        &self.entries.all[self.batch.ids[at].index()]
    }

    /// Which of the `wanted` patterns match the tokens from `at` outward. Reading ends at an edge, or once they are
    /// settled.
    #[inline(always)]
    pub fn settle(&mut self, automaton: &mut Automaton, wanted: Mask, mut at: usize, step: isize) -> Mask {
        let mut state = StateId::START;
        for _ in 0..=REACH {
            let letter = self.sign(at).letter();
            state = automaton.step(state, letter, &self.entries.alphabet);
            let known = automaton.state(state);
            if (known.possible ^ known.sure) & wanted == 0 || letter == Letter::EDGE {
                break;
            }
            at = at.wrapping_add_signed(step);
        }
        automaton.state(state).sure & wanted
    }
}
