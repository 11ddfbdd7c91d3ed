//! Collapsed Gibbs sampling for LDA, Lex-LDA and Rooth-LDA on a matrix of pair counts.
//!
//! Rows are adjectives and columns are nouns. All three models give topic k a weight of the form
//! (count of k in the row + prior) x (count of k in the column + prior) x (a function of k's size),
//! so one sampler serves them.

mod chain;
mod lists;
#[cfg(test)]
mod tests;

use super::work::{random, share};
use super::{Sparse, Stopped, Watch};
use chain::Chain;

/// The most topics that a model can have.
pub const MAX_TOPICS: usize = u16::MAX as usize;

/// A model's own priors. Each is symmetric and above 0.
#[derive(Clone, Copy, Debug)]
pub enum Model {
    /// p(n|a) = sum of p(z|a) p(n|z), with `alpha` on p(z|a).
    Lda { alpha: f64 },
    /// LDA mixed with each adjective's own distribution of nouns, with `gamma` on that and `switch` on the mix.
    Lex { alpha: f64, gamma: f64, switch: f64 },
    /// p(a, n) = sum of p(z) p(a|z) p(n|z), with `alpha` on p(z) and `gamma` on p(a|z).
    Rooth { alpha: f64, gamma: f64 },
}

#[derive(Clone, Copy, Debug)]
pub struct Settings {
    pub model: Model,
    /// The prior on p(n|z).
    pub beta: f64,
    /// From 1 to [`MAX_TOPICS`].
    pub topics: usize,
    pub burn_in: usize,
    pub samples: usize,
    /// The number of sweeps before each sample.
    pub lag: usize,
    pub seed: u32,
}

pub struct Outcome {
    /// For each cell of the input, how often its pairs took each topic in the samples. Lexical draws are left out.
    pub tally: Sparse<u32>,
    /// The log probability of the data and the last sample together.
    pub log_joint: f64,
}

/// Runs one chain for each of `chains`, each on one thread. `watch` counts sweeps.
pub fn sample(
    counts: &Sparse<u32>,
    chains: &[Settings],
    threads: usize,
    watch: &Watch,
) -> Result<Vec<Outcome>, Stopped> {
    let job = |done: &mut Vec<_>, number: usize| {
        done.push((number, run(counts, chains[number], watch)?));
        Ok(())
    };
    let mut done: Vec<_> = share(chains.len(), threads, Vec::new, job)?.into_iter().flatten().collect();
    done.sort_by_key(|&(number, _)| number);
    Ok(done.into_iter().map(|(_, outcome)| outcome).collect())
}

fn run(counts: &Sparse<u32>, settings: Settings, watch: &Watch) -> Result<Outcome, Stopped> {
    let mut chain = Chain::new(counts, settings, random(settings.seed, 0));
    let mut tally = Sparse::from_rows(counts.iter().flatten().map(|_| []), settings.topics);
    (0..settings.burn_in).try_for_each(|_| chain.sweep(watch))?;
    for _ in 0..settings.samples {
        (0..settings.lag).try_for_each(|_| chain.sweep(watch))?;
        tally = with_sample(&tally, counts, chain.draws());
    }
    Ok(Outcome { tally, log_joint: chain.log_joint() })
}

fn with_sample(tally: &Sparse<u32>, counts: &Sparse<u32>, mut draws: &[u16]) -> Sparse<u32> {
    let topics = tally.columns();
    let mut sum = Sparse::new(topics);
    let mut cell = Vec::new();
    for (before, &(_, count)) in tally.iter().zip(counts.iter().flatten()) {
        let now = draws.split_off(..count as usize).expect("every pair has a draw");
        cell.extend(before);
        cell.extend(now.iter().filter(|&&topic| usize::from(topic) < topics).map(|&topic| (u32::from(topic), 1)));
        cell.sort_unstable();
        sum.push(cell.chunk_by(|a, b| a.0 == b.0).map(|run| (run[0].0, run.iter().map(|entry| entry.1).sum())));
        cell.clear();
    }
    sum
}
