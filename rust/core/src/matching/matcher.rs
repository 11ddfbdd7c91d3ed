//! Finds the pairs of a batch, looking outward from each concept and stopping at the first barrier.

use std::ops::Range;
use std::sync::Arc;

use super::Grammar;
use super::automaton::{Automaton, Letter, Mask, StateId};
use super::cursor::{Cursor, REACH};
use super::entries::{Entries, Sign};
use super::grammar::{Action, Patterns};
use crate::machine::{places, prefetch, vectorized};
use crate::read::TokenId;
use crate::stream::Batch;
use crate::{Error, Result};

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

/// The automata of one thread.
struct Search {
    grammar: Arc<Grammar>,
    sides: [Automata; 2],
    before_pronoun: Automaton,
    after_pronoun: Automaton,
    modifiers: Automaton,
}

/// One thread's matcher.
pub struct Matcher {
    pub(super) grammar: Arc<Grammar>,
    pub(super) entries: Entries,
    /// For each token of the batch.
    pub(super) signs: Vec<Sign>,
    /// The places of its concepts and pronouns.
    sites: Vec<usize>,
    search: Search,
}

impl Matcher {
    pub fn new(grammar: Arc<Grammar>) -> Self {
        let automata = |side: &Patterns| Automata {
            concept: Automaton::new(&side.concept),
            connector: Automaton::new(&side.connector),
            property: Automaton::new(&side.property),
        };
        let search = Search {
            grammar: grammar.clone(),
            sides: grammar.sides.each_ref().map(automata),
            before_pronoun: Automaton::new(&grammar.pronouns.before),
            after_pronoun: Automaton::new(&grammar.pronouns.after),
            modifiers: Automaton::new(&grammar.modifiers),
        };
        Self { entries: Entries::new(grammar.clone()), signs: Vec::new(), sites: Vec::new(), search, grammar }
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
        gather(&self.entries.signs, batch.ids, &mut self.signs);
        self.sites.clear();
        vectorized(
            #[inline(always)]
            || {
                for chunk in (batch.start..batch.ids.len()).step_by(32) {
                    for at in places(chunk, &self.signs[chunk..], |sign| sign.is(Sign::CONCEPT | Sign::PRONOUN)) {
                        self.sites.push(at);
                    }
                }
            },
        );
        let tallies = &mut self.entries.tallies[..];
        if self.grammar.is_selective() {
            self.sites.iter().for_each(|&at| tallies[batch.ids[at].index()] += 1);
        } else {
            batch.ids[batch.start..].iter().for_each(|id| tallies[id.index()] += 1);
        }
        let text = &mut Cursor { batch, entries: &mut self.entries, signs: &mut self.signs };
        for &at in &self.sites {
            let head = if text.signs[at].is(Sign::CONCEPT) { Some(at) } else { self.search.antecedent(text, at) };
            if let Some(head) = head {
                prefetch(text.entry(head));
                self.search.look::<ALL>(text, at, head, Side::Right, pairs);
                self.search.look::<ALL>(text, at, head, Side::Left, pairs);
            }
        }
        // By now their entries have arrived.
        pairs.retain(|pair| text.entry(pair.head).word != text.entry(pair.property).word);
        self.search.check()
    }

    /// The longest run of tokens before `head` that may form a phrase with it as a concept, or as a property.
    #[inline]
    pub(super) fn modifier(&mut self, batch: &Batch, head: usize, of_property: bool) -> Range<usize> {
        let text = &mut Cursor { batch, entries: &mut self.entries, signs: &mut self.signs };
        let automaton = &mut self.search.modifiers;
        let (bit, mut state, mut start) = (1 << u32::from(of_property), StateId::START, head);
        for at in (0..head).rev().take(REACH + 1) {
            let letter = text.sign(at).letter();
            if letter == Letter::EDGE || automaton.state(state).possible & bit == 0 {
                break;
            }
            state = automaton.step(state, letter, &text.entries.alphabet);
            start = if automaton.state(state).matches & bit == 0 { start } else { at };
        }
        start..head
    }
}

impl Search {
    fn check(&self) -> Result<()> {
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
        text: &mut Cursor,
        concept: usize,
        head: usize,
        side: Side,
        pairs: &mut Vec<Pair>,
    ) {
        let grammar = &*self.grammar;
        let (rules, automata) = (&grammar.sides[side as usize], &mut self.sides[side as usize]);
        let step = if side == Side::Left { 1 } else { -1 };
        let near = text.settle(&mut automata.concept, Mask::MAX, concept, -step);
        let hopeful = |patterns: Mask| ALL || grammar.file.keep_untyped || patterns & rules.types != 0;
        let (mut state, mut property) = (StateId::START, concept);
        for _ in 0..=grammar.window {
            let connector = automata.connector.state(state);
            if !ALL && connector.sure & near & rules.barriers != 0 || !hopeful(near & connector.possible) {
                break;
            }
            property = property.wrapping_add_signed(step);
            let (sign, so_far) = (text.sign(property), near & connector.matches);
            if sign.letter() == Letter::EDGE {
                break;
            }
            prefetch(text.entry(property));
            if sign.is(Sign::PROPERTY) && hopeful(so_far) {
                let patterns = text.settle(&mut automata.property, so_far, property, step);
                if ALL || counts(grammar, side, patterns) {
                    pairs.push(Pair { concept, head, property, side, patterns });
                }
            }
            state = automata.connector.step(state, sign.letter(), &text.entries.alphabet);
        }
    }

    /// The concept that the pronoun at `at` stands for: the nearest word that a rule accepts, if that is a concept.
    fn antecedent(&mut self, text: &mut Cursor, at: usize) -> Option<usize> {
        let (ids, rules) = (text.batch.ids, self.pronoun_patterns(text, at, Mask::MAX / 3));
        let first = (rules != 0).then(|| rules.trailing_zeros())?;
        let start_of =
            |end: usize| (end.saturating_sub(2 * REACH)..end).rfind(|&at| ids[at].is_edge()).map(|at| at + 1);
        let mut sentence = start_of(at)?..at;
        if self.grammar.pronouns.previous_sentence[first as usize / 2] {
            let end = ids[..sentence.start].iter().rposition(|&id| id != TokenId::SENTENCE)? + 1;
            sentence = start_of(end)?..end;
        }
        let head = sentence.rfind(|&at| self.pronoun_patterns(text, at, 2 << first) != 0)?;
        text.sign(head).is(Sign::CONCEPT).then_some(head)
    }

    fn pronoun_patterns(&mut self, text: &mut Cursor, at: usize, wanted: Mask) -> Mask {
        let before = text.settle(&mut self.before_pronoun, wanted, at, -1);
        text.settle(&mut self.after_pronoun, before, at, 1)
    }
}

/// Looks up the sign of each token, fetching those of rare ones well ahead.
fn gather(table: &[Sign], ids: &[TokenId], signs: &mut Vec<Sign>) {
    let ahead = ids.get(128..).unwrap_or_default();
    signs.clear();
    signs.extend(ids.iter().zip(ahead).map(|(id, later)| {
        prefetch(table.as_ptr().wrapping_add(later.index()));
        table[id.index()]
    }));
    signs.extend(ids[ahead.len()..].iter().map(|id| table[id.index()]));
}

#[inline(always)]
fn counts(grammar: &Grammar, side: Side, patterns: Mask) -> bool {
    let rules = &grammar.sides[side as usize];
    patterns & rules.blocks == 0 && (grammar.file.keep_untyped || patterns & rules.types != 0)
}
