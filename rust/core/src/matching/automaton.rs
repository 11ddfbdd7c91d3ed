//! Runs many zones at once, at one table look-up a token.
//!
//! The product of the zones' automata is built a transition at a time, when the corpus first asks for it. Built in
//! advance, it could be exponentially large.

use std::sync::Arc;

use foldhash::HashMap;
use regex_automata::hybrid::LazyStateID;
use regex_automata::hybrid::dfa::Cache;
use regex_automata::{Anchored, util::start};

use super::classes::Membership;
use super::zone::Zone;

/// A set of patterns, a bit for each.
pub type Mask = u128;

/// Tokens that are in just the same classes, and so are alike to every rule.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Letter(pub u32);

impl Letter {
    pub const EDGE: Self = Self(0);
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct StateId(u32);

impl StateId {
    pub const START: Self = Self(0);
    const UNKNOWN: Self = Self(u32::MAX);
}

const MOST_STATES: usize = 1 << 17;

/// Distinct zones, each with the patterns that it belongs to.
pub type Zones = Vec<(Arc<Zone>, Mask)>;

/// The zones that can still go either way, each in its own state.
type Open = Vec<(u8, LazyStateID)>;

/// Takes one cache line.
#[repr(align(64))]
pub struct State {
    /// Patterns that match what has been read.
    pub matches: Mask,
    /// Patterns that match whatever follows.
    pub sure: Mask,
    /// Patterns that match now or may yet.
    pub possible: Mask,
    open: Box<[(u8, LazyStateID)]>,
}

pub struct Automaton {
    zones: Zones,
    caches: Vec<Cache>,
    states: Vec<State>,
    known: HashMap<(Mask, Open), StateId>,
    /// For each letter. Those that these zones spell alike share a column, which keeps `next` in the cache.
    columns: Vec<u32>,
    spellings: HashMap<Vec<u8>, u32>,
    /// For each state a row of `width` columns.
    next: Vec<StateId>,
    width: usize,
    /// The automaton grew past its limits, and what it has said since is void.
    pub overflowed: bool,
}

impl Automaton {
    pub fn new(zones: &Zones) -> Self {
        let mut caches: Vec<_> = zones.iter().map(|(zone, _)| zone.dfa.create_cache()).collect();
        let anchored = start::Config::new().anchored(Anchored::Yes);
        let start = |((zone, _), cache): (&(Arc<Zone>, _), _)| zone.dfa.start_state(cache, &anchored).ok();
        let starts = (0..).zip(zones.iter().zip(&mut caches).map(start)).collect();
        let (states, known, columns, spellings, next) = Default::default();
        let zones = zones.clone();
        let mut automaton =
            Self { zones, caches, states, known, columns, spellings, next, width: 0, overflowed: false };
        automaton.state_for(0, starts);
        automaton
    }

    #[inline(always)]
    pub fn state(&self, id: StateId) -> &State {
        &self.states[id.0 as usize]
    }

    #[inline(always)]
    pub fn step(&mut self, from: StateId, letter: Letter, alphabet: &[Membership]) -> StateId {
        let column = self.columns.get(letter.0 as usize);
        match column.and_then(|&column| self.next.get(from.0 as usize * self.width + column as usize)) {
            Some(&next) if next != StateId::UNKNOWN => next,
            _ => self.build_step(from, letter, alphabet),
        }
    }

    #[cold]
    fn build_step(&mut self, from: StateId, letter: Letter, alphabet: &[Membership]) -> StateId {
        let (from, letter) = (from.0 as usize, letter.0 as usize);
        for member in &alphabet[self.columns.len()..] {
            let (spelling, new) = (self.zones.iter().flat_map(|(zone, _)| zone.spell(member)), self.spellings.len());
            self.columns.push(*self.spellings.entry(spelling.collect()).or_insert(new as u32));
        }
        if self.spellings.len() > self.width {
            (self.next, self.width) = (Vec::new(), self.spellings.len().next_multiple_of(16));
        }
        let advance = |&(index, state): &(u8, LazyStateID)| {
            let (zone, cache) = (&self.zones[usize::from(index)].0, &mut self.caches[usize::from(index)]);
            (index, zone.spell(&alphabet[letter]).try_fold(state, |at, byte| zone.dfa.next_state(cache, at, byte).ok()))
        };
        let advanced = self.states[from].open.iter().map(advance).collect();
        let next = self.state_for(self.states[from].sure, advanced);
        self.next.resize(self.states.len() * self.width, StateId::UNKNOWN);
        self.next[from * self.width + self.columns[letter] as usize] = next;
        next
    }

    fn state_for(&mut self, mut sure: Mask, zones: Vec<(u8, Option<LazyStateID>)>) -> StateId {
        let (mut matches, mut possible, mut open) = (0, 0, Open::new());
        for (index, state) in zones {
            let ((zone, mask), cache) = (&self.zones[usize::from(index)], &mut self.caches[usize::from(index)]);
            let Some((state, end)) = state.and_then(|at| Some((at, zone.dfa.next_eoi_state(cache, at).ok()?))) else {
                self.overflowed = true;
                continue;
            };
            if end.is_match() && zone.settles {
                sure |= mask;
            } else if !state.is_dead() {
                matches |= if end.is_match() { *mask } else { 0 };
                possible |= mask;
                open.push((index, state));
            }
        }
        if self.states.len() == MOST_STATES {
            self.overflowed = true;
            return StateId::START;
        }
        *self.known.entry((sure, open)).or_insert_with_key(|(_, open)| {
            let (matches, possible) = (matches | sure, possible | sure);
            self.states.push(State { matches, sure, possible, open: open[..].into() });
            StateId(self.states.len() as u32 - 1)
        })
    }
}
