//! Seeded jobs on threads, which another thread can watch and stop.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;

pub(super) type Random = Xoshiro256PlusPlus;

/// The generator of one job. It hangs on the job's number, so the thread that takes the job does not matter.
pub(super) fn random(seed: u32, job: usize) -> Random {
    Random::seed_from_u64(u64::from(seed) << 32 | job as u64)
}

/// The work was stopped through its [`Watch`].
#[derive(Debug, thiserror::Error)]
#[error("stopped")]
pub struct Stopped;

/// Shared between a computation and whoever waits for it.
#[derive(Default)]
pub struct Watch {
    steps: AtomicUsize,
    stop: AtomicBool,
}

impl Watch {
    /// The number of steps (trials, sweeps) done so far.
    pub fn steps(&self) -> usize {
        self.steps.load(Relaxed)
    }

    /// Makes the computation return [`Stopped`] soon.
    pub fn stop(&self) {
        self.stop.store(true, Relaxed);
    }

    pub(super) fn check(&self) -> Result<(), Stopped> {
        if self.stop.load(Relaxed) { Err(Stopped) } else { Ok(()) }
    }

    pub(super) fn step(&self) -> Result<(), Stopped> {
        self.steps.fetch_add(1, Relaxed);
        self.check()
    }
}

/// Folds jobs `0..jobs` into one state for each thread. Threads take the next job when they are free.
pub(super) fn share<S: Send>(
    jobs: usize,
    threads: usize,
    start: impl Fn() -> S + Sync,
    job: impl Fn(&mut S, usize) -> Result<(), Stopped> + Sync,
) -> Result<Vec<S>, Stopped> {
    let next = AtomicUsize::new(0);
    let work = || {
        let mut state = start();
        std::iter::repeat_with(|| next.fetch_add(1, Relaxed))
            .take_while(|&number| number < jobs)
            .try_for_each(|number| job(&mut state, number))?;
        Ok(state)
    };
    std::thread::scope(|scope| {
        let others: Vec<_> = (1..threads.min(jobs)).map(|_| scope.spawn(work)).collect();
        std::iter::once(work()).chain(others.into_iter().map(|other| other.join().expect("a job panicked"))).collect()
    })
}
