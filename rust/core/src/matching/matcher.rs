//! Finds the pairs of a batch, looking outward from each concept and stopping at the first barrier.

use std::ops::Range;
use std::sync::Arc;

use super::Grammar;
use super::automaton::{Automaton, Letter, Mask, StateId};
use super::entries::{Entries, Entry};
use super::grammar::{Action, Patterns};
use crate::machine::prefetch;
use crate::read::TokenId;
use crate::stream::Batch;
use crate::{Error, Result};

/// How many tokens of context a pattern can see on either side. The limit keeps endless sentences linear.
const REACH: usize = 64;

/// Where the concept stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Side {
    Left,
    Right,
}

impl Side {
    pub fn name(self) -> &'static str {
        ["left", "right"][self as usize]
    }
}

/// Places in a batch.
#[derive(Clone, Copy, Debug)]
pub struct Pair {
    /// The concept, or a pronoun that stands for it.
    pub concept: usize,
    /// The concept itself.
    pub head: usize,
    pub property: usize,
    pub side: Side,
    /// The patterns that match.
    pub(super) patterns: Mask,
}

impl Pair {
    pub fn connector(&self) -> Range<usize> {
        self.concept.min(self.property) + 1..self.concept.max(self.property)
    }
}

struct Automata {
    concept: Automaton,
    connector: Automaton,
    property: Automaton,
}

/// One thread's matcher.
pub struct Matcher {
    pub(super) grammar: Arc<Grammar>,
    pub(super) entries: Entries,
    sides: [Automata; 2],
    before_pronoun: Automaton,
    after_pronoun: Automaton,
    modifiers: Automaton,
    /// The places of concepts and pronouns in the batch.
    sites: Vec<u32>,
}

/// The letters from `at` outward, which end at an edge at the latest.
#[inline(always)]
fn outward<'a>(entries: &'a [Entry], ids: &'a [TokenId], at: usize, step: isize) -> impl Iterator<Item = Letter> + 'a {
    (0..=REACH as isize).map(move |distance| entries[ids[at.wrapping_add_signed(distance * step)].index()].letter)
}

impl Matcher {
    pub fn new(grammar: Arc<Grammar>) -> Self {
        let automata = |side: &Patterns| Automata {
            concept: Automaton::new(&side.concept),
            connector: Automaton::new(&side.connector),
            property: Automaton::new(&side.property),
        };
        Self {
            entries: Entries::new(grammar.clone()),
            sides: grammar.sides.each_ref().map(automata),
            before_pronoun: Automaton::new(&grammar.pronouns.before),
            after_pronoun: Automaton::new(&grammar.pronouns.after),
            modifiers: Automaton::new(&grammar.modifiers),
            sites: Vec::new(),
            grammar,
        }
    }

    /// Finds the pairs that the grammar counts, in the order of their concepts.
    pub fn find(&mut self, batch: &Batch, pairs: &mut Vec<Pair>) -> Result<()> {
        self.search::<false>(batch, pairs)
    }

    /// Finds every concept and property within the window, whatever the rules say.
    pub fn find_candidates(&mut self, batch: &Batch, pairs: &mut Vec<Pair>) -> Result<()> {
        self.search::<true>(batch, pairs)
    }

    pub fn is_counted(&self, pair: &Pair) -> bool {
        counts(&self.grammar, pair.side, pair.patterns)
    }

    /// The name and description of each rule that decided a pair: its blocks, or else its type and flags.
    pub fn reasons(&self, pair: &Pair) -> Vec<(&str, &str)> {
        let side = &self.grammar.sides[pair.side as usize];
        let (blocks, types) = (pair.patterns & side.blocks, pair.patterns & side.types);
        let flags = if types == 0 { 0 } else { pair.patterns & side.flags };
        let deciding = if blocks != 0 { blocks } else { types & types.wrapping_neg() | flags };
        let mut patterns: Vec<_> = side.all.iter().enumerate().filter(|(bit, _)| deciding >> bit & 1 == 1).collect();
        patterns.sort_by_key(|(_, pattern)| matches!(pattern.action, Action::Flag(_)));
        patterns.dedup_by_key(|(_, pattern)| &pattern.rule);
        patterns.iter().map(|(_, pattern)| (pattern.rule.as_str(), pattern.about.as_str())).collect()
    }

    fn search<const ALL: bool>(&mut self, batch: &Batch, pairs: &mut Vec<Pair>) -> Result<()> {
        pairs.clear();
        self.entries.update(batch.lexicon);
        let mut sites = std::mem::take(&mut self.sites);
        sites.clear();
        let tallies = &mut self.entries.tallies[..];
        for (chunk, ids) in batch.ids.chunks(64).enumerate() {
            // Gathering bits leaves the look-ups free to overlap, which a branch or a push for each would not.
            let mut bits = ids.iter().rev().fold(0, |bits: u64, id| {
                let tally = &mut tallies[id.index()];
                *tally += 2;
                bits << 1 | u64::from(*tally & 1)
            });
            while bits != 0 {
                sites.push(64 * chunk as u32 + bits.trailing_zeros());
                bits &= bits - 1;
            }
        }
        batch.ids[..batch.start].iter().for_each(|id| tallies[id.index()] -= 2);
        for (index, at) in sites.iter().map(|&at| at as usize).enumerate().filter(|&(_, at)| at >= batch.start) {
            // The entries of the words around a concept are mostly far from the cache.
            let ahead =
                sites.get(index + 3).and_then(|&at| batch.ids.get((at as usize).saturating_sub(4)..at as usize + 5));
            ahead.unwrap_or_default().iter().for_each(|id| prefetch(&self.entries.all[id.index()]));
            let is_concept = self.entries.all[batch.ids[at].index()].concept;
            if let Some(head) = if is_concept { Some(at) } else { self.antecedent(batch.ids, at) } {
                self.look::<ALL>(batch.ids, at, head, Side::Right, pairs);
                self.look::<ALL>(batch.ids, at, head, Side::Left, pairs);
            }
        }
        self.sites = sites;
        let sides = self.sides.iter().flat_map(|side| [&side.concept, &side.connector, &side.property]);
        if sides.chain([&self.before_pronoun, &self.after_pronoun, &self.modifiers]).any(|each| each.overflowed) {
            return Err(Error::Grammar(
                "the rules need more states than the limit; simplify the longest patterns".into(),
            ));
        }
        Ok(())
    }

    #[inline(always)]
    fn look<const ALL: bool>(
        &mut self,
        ids: &[TokenId],
        concept: usize,
        head: usize,
        side: Side,
        pairs: &mut Vec<Pair>,
    ) {
        let (grammar, entries, alphabet) = (&*self.grammar, &self.entries.all[..], &self.entries.alphabet[..]);
        let (rules, automata) = (&grammar.sides[side as usize], &mut self.sides[side as usize]);
        let step = if side == Side::Left { 1 } else { -1 };
        let word = entries[ids[head].index()].word;
        let near = automata.concept.settle(Mask::MAX, outward(entries, ids, concept, -step), alphabet);
        let hopeful = |patterns: Mask| ALL || grammar.file.keep_untyped || patterns & rules.types != 0;
        let (mut state, mut property) = (StateId::START, concept);
        for _ in 0..=grammar.window {
            property = property.wrapping_add_signed(step);
            let (entry, connector) = (&entries[ids[property].index()], automata.connector.state(state));
            let barred = !ALL && connector.sure & near & rules.barriers != 0;
            if entry.letter == Letter::EDGE || barred || !hopeful(near & connector.possible) {
                break;
            }
            let so_far = near & connector.matches;
            if entry.property != 0 && entry.word != word && hopeful(so_far) {
                let patterns = automata.property.settle(so_far, outward(entries, ids, property, step), alphabet);
                if ALL || counts(grammar, side, patterns) {
                    pairs.push(Pair { concept, head, property, side, patterns });
                }
            }
            state = automata.connector.step(state, entry.letter, alphabet);
        }
    }

    /// The concept that the pronoun at `at` stands for: the nearest word that a rule accepts, if that is a concept.
    fn antecedent(&mut self, ids: &[TokenId], at: usize) -> Option<usize> {
        let rules = self.pronoun_patterns(ids, at, Mask::MAX / 3);
        let first = (rules != 0).then(|| rules.trailing_zeros())?;
        let start_of =
            |end: usize| (end.saturating_sub(2 * REACH)..end).rfind(|&at| ids[at].is_edge()).map(|at| at + 1);
        let mut sentence = start_of(at)?..at;
        if self.grammar.pronouns.previous_sentence[first as usize / 2] {
            let end = ids[..sentence.start].iter().rposition(|&id| id != TokenId::SENTENCE)? + 1;
            sentence = start_of(end)?..end;
        }
        let head = sentence.rfind(|&at| self.pronoun_patterns(ids, at, 2 << first) != 0)?;
        self.entries.all[ids[head].index()].concept.then_some(head)
    }

    fn pronoun_patterns(&mut self, ids: &[TokenId], at: usize, wanted: Mask) -> Mask {
        let Entries { all, alphabet, .. } = &self.entries;
        let before = self.before_pronoun.settle(wanted, outward(all, ids, at, -1), alphabet);
        self.after_pronoun.settle(before, outward(all, ids, at, 1), alphabet)
    }

    /// The longest run of tokens before `head` that may form a phrase with it as a concept, or as a property.
    #[inline]
    pub(super) fn modifier(&mut self, ids: &[TokenId], head: usize, of_property: bool) -> Range<usize> {
        let Entries { all, alphabet, .. } = &self.entries;
        let (bit, mut state, mut start) = (1 << u32::from(of_property), StateId::START, head);
        for (distance, letter) in (1..).zip(outward(all, ids, head - 1, -1)) {
            if letter == Letter::EDGE || self.modifiers.state(state).possible & bit == 0 {
                break;
            }
            state = self.modifiers.step(state, letter, alphabet);
            start = if self.modifiers.state(state).matches & bit == 0 { start } else { head - distance };
        }
        start..head
    }
}

#[inline(always)]
fn counts(grammar: &Grammar, side: Side, patterns: Mask) -> bool {
    let rules = &grammar.sides[side as usize];
    patterns & rules.blocks == 0 && (grammar.file.keep_untyped || patterns & rules.types != 0)
}
