//! Shares the blocks of all inputs among threads.
//!
//! Each thread keeps to an input of its own while there are unopened ones, so that decompression runs side by side.
//! After that, threads take turns at the inputs that remain.

use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::batch::{Batch, Decoder};
use crate::Result;
use crate::read::{Block, Blocks, Input, Notes};

/// Does one thread's work on the tokens.
pub trait Consumer: Send {
    fn take(&mut self, batch: &Batch, control: &Control) -> Result<()>;

    /// The thread's lexicon is about to start afresh: its token numbers will mean other tokens.
    fn forget_tokens(&mut self) -> Result<()> {
        Ok(())
    }

    /// No more batches will come in this run.
    fn finish(&mut self) -> Result<()> {
        Ok(())
    }
}

/// What other threads may watch and set during a run.
#[derive(Debug, Default)]
pub struct Control {
    /// Bytes read, as they are stored.
    pub bytes: Arc<AtomicU64>,
    pub tokens: AtomicU64,
    /// Ends the run once the blocks in hand are done. Another run goes on from there.
    pub pause: AtomicBool,
}

/// Sizes in bytes. Results never depend on them.
#[derive(Clone, Copy, Debug)]
pub struct Sizes {
    pub block: usize,
    /// A thread's lexicon starts afresh past this.
    pub lexicon: usize,
}

impl Default for Sizes {
    fn default() -> Self {
        Self { block: 256 << 10, lexicon: 256 << 20 }
    }
}

enum State {
    Closed(Input),
    Open(Blocks),
    Done,
}

struct Slot {
    state: Mutex<State>,
    done: AtomicBool,
    notes: Mutex<Notes>,
}

/// Inputs that are being read, once.
pub struct Corpus {
    slots: Vec<Slot>,
    unopened: AtomicUsize,
    sizes: Sizes,
    /// One a thread, kept from run to run as the consumers are.
    decoders: Vec<Decoder>,
}

/// A panic in another thread ends the run anyway, when that thread is joined.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Corpus {
    pub fn new(inputs: Vec<Input>, sizes: Sizes) -> Self {
        let slot = |input| Slot { state: State::Closed(input).into(), done: false.into(), notes: Mutex::default() };
        Self { slots: inputs.into_iter().map(slot).collect(), unopened: 0.into(), sizes, decoders: Vec::new() }
    }

    /// Feeds each consumer on a thread of its own until the end or a pause, and tells whether the end was reached.
    pub fn run<C: Consumer>(&mut self, consumers: &mut [C], control: &Control) -> Result<bool> {
        let mut decoders = std::mem::take(&mut self.decoders);
        decoders.resize_with(consumers.len(), Decoder::default);
        *self.unopened.get_mut() = 0;
        let work = |(consumer, decoder)| {
            self.work(consumer, decoder, control).inspect_err(|_| control.pause.store(true, Relaxed))
        };
        let results = crate::threads::each(consumers.iter_mut().zip(&mut decoders), work);
        self.decoders = decoders;
        results.into_iter().collect::<Result<()>>()?;
        Ok(self.slots.iter().all(|slot| slot.done.load(Relaxed)))
    }

    /// What has been read of each input.
    pub fn notes(&self) -> Vec<Notes> {
        self.slots.iter().map(|slot| lock(&slot.notes).clone()).collect()
    }

    fn work(&self, consumer: &mut impl Consumer, decoder: &mut Decoder, control: &Control) -> Result<()> {
        let (mut input, mut memory) = (self.choose(), Vec::new());
        while let Some(index) = input.filter(|_| !control.pause.load(Relaxed)) {
            let Some(block) = self.next_block(index, std::mem::take(&mut memory), control)? else {
                input = self.choose();
                continue;
            };
            if decoder.lexicon.bytes() > self.sizes.lexicon {
                consumer.forget_tokens()?;
                *decoder = Decoder::default();
            }
            let mut notes = Notes::default();
            consumer.take(&decoder.decode(&block, &mut notes)?, control)?;
            control.tokens.fetch_add(notes.tokens, Relaxed);
            lock(&self.slots[index].notes).add(notes);
            memory = block.text;
        }
        consumer.finish()
    }

    fn choose(&self) -> Option<usize> {
        let next = self.unopened.fetch_add(1, Relaxed);
        if next < self.slots.len() {
            return Some(next);
        }
        let open: Vec<_> = (0..self.slots.len()).filter(|&index| !self.slots[index].done.load(Relaxed)).collect();
        next.checked_rem(open.len()).map(|turn| open[turn])
    }

    fn next_block(&self, index: usize, memory: Vec<u8>, control: &Control) -> Result<Option<Block>> {
        let slot = &self.slots[index];
        let mut state = lock(&slot.state);
        // Until a block is in hand the input counts as done, which is what an error leaves it as.
        let mut blocks = match std::mem::replace(&mut *state, State::Done) {
            State::Closed(input) => {
                let blocks = Blocks::open(index, input, self.sizes.block, control.bytes.clone())?;
                lock(&slot.notes).format = blocks.origin.layout.to_string();
                blocks
            }
            State::Open(blocks) => blocks,
            State::Done => return Ok(None),
        };
        let block = blocks.next(memory)?;
        match block {
            Some(_) => *state = State::Open(blocks),
            None => slot.done.store(true, Relaxed),
        }
        Ok(block)
    }
}
