use std::collections::HashMap;

use super::*;

/// Two adjectives and three nouns, with one pair that occurs twice.
const PAIRS: [(usize, usize); 5] = [(0, 0), (0, 0), (0, 1), (1, 1), (1, 2)];
const TOPICS: usize = 3;
const BETA: f64 = 0.4;

/// The probability of the pairs and their draws, from the model's story told with Polya urns.
fn joint(model: Model, draws: &[u16]) -> f64 {
    let mut urns = HashMap::<(&str, usize), Vec<usize>>::new();
    let mut take = |urn, colour, colours: usize, prior: f64| {
        let taken = urns.entry(urn).or_default();
        let same = taken.iter().filter(|&&other| other == colour).count();
        let chance = (same as f64 + prior) / (taken.len() as f64 + colours as f64 * prior);
        taken.push(colour);
        chance
    };
    let step = |(&(a, n), &z): (&(usize, usize), &u16)| {
        let z = usize::from(z);
        match model {
            Model::Lda { alpha } => take(("z|a", a), z, TOPICS, alpha) * take(("n|z", z), n, 3, BETA),
            Model::Rooth { alpha, gamma } => {
                take(("z", 0), z, TOPICS, alpha) * take(("a|z", z), a, 2, gamma) * take(("n|z", z), n, 3, BETA)
            }
            Model::Lex { gamma, switch, .. } if z == TOPICS => {
                take(("s|a", a), 1, 2, switch) * take(("n|a", a), n, 3, gamma)
            }
            Model::Lex { alpha, switch, .. } => {
                take(("s|a", a), 0, 2, switch) * take(("z|a", a), z, TOPICS, alpha) * take(("n|z", z), n, 3, BETA)
            }
        }
    };
    PAIRS.iter().zip(draws).map(step).product()
}

fn matches_exact_posterior(model: Model, outcomes: usize) {
    const SWEEPS: usize = 2_000_000;
    let counts = Sparse::from_csr(&[0, 2, 4], &[0, 1, 1, 2], &[2, 1, 1, 1], 3).unwrap();
    let settings = Settings { model, beta: BETA, topics: TOPICS, burn_in: 0, samples: 0, lag: 0, seed: 0 };
    let mut chain = Chain::new(&counts, settings, random(1, 0));
    let mut seen = vec![0.0; outcomes.pow(5)];
    for sweep in 0..SWEEPS {
        chain.sweep(&Watch::default()).unwrap();
        seen[chain.draws().iter().rfold(0, |state, &z| state * outcomes + usize::from(z))] += 1.0 / SWEEPS as f64;
        if sweep < 100 {
            assert!((chain.log_joint() - joint(model, chain.draws()).ln()).abs() < 1e-9);
        }
    }
    let draws = |state: usize| [0, 1, 2, 3, 4].map(|pair| (state / outcomes.pow(pair) % outcomes) as u16);
    let exact: Vec<f64> = (0..seen.len()).map(|state| joint(model, &draws(state))).collect();
    let evidence: f64 = exact.iter().sum();
    let distance: f64 = exact.iter().zip(&seen).map(|(exact, seen)| (exact / evidence - seen).abs() / 2.0).sum();
    assert!(distance < 0.01, "total variation {distance}");
}

#[test]
fn lda_matches_exact_posterior() {
    matches_exact_posterior(Model::Lda { alpha: 0.3 }, TOPICS);
}

#[test]
fn rooth_matches_exact_posterior() {
    matches_exact_posterior(Model::Rooth { alpha: 0.7, gamma: 0.2 }, TOPICS);
}

#[test]
fn lex_matches_exact_posterior() {
    matches_exact_posterior(Model::Lex { alpha: 0.3, gamma: 0.15, switch: 0.8 }, TOPICS + 1);
}

#[test]
fn the_tally_adds_samples_and_leaves_out_lexical_draws() {
    let counts = Sparse::from_csr(&[0, 2], &[0, 1], &[3, 1], 2).unwrap();
    let empty = Sparse::from_rows([[], []].into_iter(), 2);
    let tally = with_sample(&with_sample(&empty, &counts, &[1, 0, 1, 2]), &counts, &[2, 1, 1, 2]);
    assert_eq!(tally.iter().collect::<Vec<_>>(), [&[(0, 1), (1, 4)][..], &[]]);
}
