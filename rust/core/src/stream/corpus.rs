//! Shares the blocks of all inputs among threads.
//!
//! Each thread keeps to an input of its own while there are unopened ones, so that decompression runs side by side.
//! After that, threads take turns at the inputs that remain.

use std::hash::Hasher;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use serde::Serialize;
use twox_hash::XxHash3_64;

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

/// Which blocks of an input are read: `first`, and every `step`th after it. A resumed run starts late, and machines
/// that split an input take turns.
#[derive(Clone, Copy, Debug)]
pub struct Share {
    /// The input's place among all the inputs of the job.
    pub input: usize,
    pub first: u64,
    pub step: u64,
}

/// How far an input has been read. Between runs, every block of its share before this point has been consumed.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Position {
    pub blocks: u64,
    /// Of the whole text, once the end is reached. Names, compression and block sizes do not change it.
    pub checksum: Option<u64>,
}

enum State {
    Closed(Input),
    Open(Blocks, Box<XxHash3_64>),
    Done,
}

struct Slot {
    state: Mutex<State>,
    done: AtomicBool,
    notes: Mutex<Notes>,
    share: Share,
    position: Mutex<Position>,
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
        let slot = |(index, input)| Slot {
            state: State::Closed(input).into(),
            done: false.into(),
            notes: Mutex::default(),
            share: Share { input: index, first: 0, step: 1 },
            position: Position { blocks: 0, checksum: None }.into(),
        };
        let slots = inputs.into_iter().enumerate().map(slot).collect();
        Self { slots, unopened: 0.into(), sizes, decoders: Vec::new() }
    }

    /// Reads only a share of each input.
    pub fn share(&mut self, shares: impl IntoIterator<Item = Share>) {
        self.slots.iter_mut().zip(shares).for_each(|(slot, share)| slot.share = share);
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

    pub fn positions(&self) -> Vec<Position> {
        self.slots.iter().map(|slot| *lock(&slot.position)).collect()
    }

    fn work(&self, consumer: &mut impl Consumer, decoder: &mut Decoder, control: &Control) -> Result<()> {
        let (mut input, mut memory) = (self.choose(), Vec::new());
        while let Some(index) = input.filter(|_| !control.pause.load(Relaxed)) {
            let Some(block) = self.next_block(index, std::mem::take(&mut memory), control)? else {
                input = self.choose();
                continue;
            };
            let Share { first, step, .. } = self.slots[index].share;
            if !block.index.checked_sub(first).is_some_and(|since| since.is_multiple_of(step)) {
                memory = block.text;
                continue;
            }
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
        let (mut blocks, mut checksum) = match std::mem::replace(&mut *state, State::Done) {
            State::Closed(input) => {
                let blocks = Blocks::open(slot.share.input, input, self.sizes.block, control.bytes.clone())?;
                lock(&slot.notes).format = blocks.origin.layout.to_string();
                (blocks, Box::default())
            }
            State::Open(blocks, checksum) => (blocks, checksum),
            State::Done => return Ok(None),
        };
        let block = blocks.next(memory)?;
        if let Some(block) = &block {
            checksum.write(&block.text[block.context..]);
            lock(&slot.position).blocks += 1;
            *state = State::Open(blocks, checksum);
        } else {
            lock(&slot.position).checksum = Some(checksum.finish());
            slot.done.store(true, Relaxed);
        }
        Ok(block)
    }
}
