//! Fits the network in floating point, and rounds it for the tagger.

use std::array::from_fn;
use std::cmp::Reverse;

use hashbrown::HashMap;
use rand::seq::SliceRandom;
use rand::{Rng, RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use strudel_core::tag::context::{Facts, STATES, States, walk};
use strudel_core::tag::features::{Feature, describe};
use strudel_core::tag::model::{CENTRE, HIDDEN, Lexicon, Model, SUM_SHIFT, Table, WINDOW};
use strudel_core::tag::{Tag, TagSet};

use crate::data::Sentence;

/// The learning rate, which falls to zero by the end.
const RATE: f32 = 0.45;
/// The share of features dropped at each step, out of 256.
const DROPOUT: u64 = 51;
/// How many weighted uses a feature needs to get rows, if neighbours see it and if not.
const LEAST_WIDE: u32 = 400;
const LEAST_NARROW: u32 = 50;
/// One unit of a rounded weight.
const STEP: f32 = 1.0 / 64.0;
const OUTPUT_STEP: f32 = 1.0 / 1024.0;

/// Labelled text, and how to learn from it.
pub struct Source<'a> {
    pub sentences: &'a [Sentence],
    /// How many times each sentence is seen.
    pub passes: usize,
    /// How much each token counts when features are selected.
    pub weight: u32,
    /// Whether its conventions are the ones to follow. A row of weights absorbs how the others differ.
    pub is_standard: bool,
}

type Vector = [f32; HIDDEN];

/// Rows of weights, each with the sum of its squared gradients, for AdaGrad.
struct Rows(Vec<Vector>, Vec<f32>);

impl Rows {
    fn random(len: usize, spread: f32, rng: &mut impl Rng) -> Rows {
        Rows((0..len).map(|_| from_fn(|_| rng.random_range(-spread..=spread))).collect(), vec![1.0; len])
    }

    fn descend(&mut self, row: usize, gradient: &Vector, squared: f32, rate: f32) {
        self.1[row] += squared;
        let step = rate / self.1[row].sqrt();
        self.0[row].iter_mut().zip(gradient).for_each(|(weight, slope)| *weight -= step * slope);
    }
}

fn dot(a: &Vector, b: &Vector) -> f32 {
    let lanes: [f32; 16] = from_fn(|lane| (0..HIDDEN / 16).map(|at| a[at * 16 + lane] * b[at * 16 + lane]).sum());
    lanes.iter().sum()
}

struct Word {
    facts: Facts,
    /// The first rows of the features that neighbours see.
    wide: Vec<u32>,
    narrow: Vec<u32>,
}

struct Network {
    /// The features' rows, then the states', then the one for other conventions.
    input: Rows,
    first_state: usize,
    output: Rows,
    bias: [f32; Tag::COUNT],
    active: Vec<usize>,
    rng: Xoshiro256PlusPlus,
}

impl Network {
    /// Predicts one token's tag and learns from the right ones.
    fn learn(&mut self, window: &[&Word], states: States, right: TagSet, is_standard: bool, rate: f32) -> Tag {
        self.active.clear();
        for (place, word) in window.iter().enumerate() {
            self.active.extend(word.wide.iter().map(|&first| first as usize + place));
        }
        self.active.extend(window[CENTRE].narrow.iter().map(|&row| row as usize));
        // Dropping features at random keeps the network from leaning on a word that it has memorized.
        let kept = 1.0 / (1.0 - DROPOUT as f32 / 256.0);
        self.active.retain(|_| self.rng.next_u64() % 256 >= DROPOUT);
        let mut hidden = [0.0; HIDDEN];
        let add =
            |sum: &mut Vector, row: &Vector, scale: f32| sum.iter_mut().zip(row).for_each(|(a, b)| *a += scale * b);
        for &row in &self.active {
            add(&mut hidden, &self.input.0[row], kept);
        }
        for state in states.into_iter().chain((!is_standard).then_some(STATES)) {
            add(&mut hidden, &self.input.0[self.first_state + state], 1.0);
            self.active.push(self.first_state + state);
        }
        let hidden = hidden.map(|unit| unit.max(0.0));

        let candidates = window[CENTRE].facts.tags;
        let mut odds = [0.0; Tag::COUNT];
        let mut best = (f32::MIN, Tag::NN);
        for tag in candidates {
            let score = self.bias[tag.index()] + dot(&hidden, &self.output.0[tag.index()]);
            odds[tag.index()] = score;
            best = if score > best.0 { (score, tag) } else { best };
        }
        let (mut all, mut good) = (0.0, 0.0);
        for tag in candidates {
            let odds = &mut odds[tag.index()];
            *odds = (*odds - best.0).max(-30.0).exp();
            all += *odds;
            good += if right.has(tag) { *odds } else { 0.0 };
        }
        // With no right candidate there is nothing to learn, and when the network is already sure, too little.
        if good == 0.0 || good > 0.997 * all {
            return best.1;
        }
        // A model's label that the network finds very unlikely is often wrong, so it counts for less.
        let trust = if is_standard { 1.0 } else { (good / all).powf(0.3) };
        let (mut gradient, size) = ([0.0; HIDDEN], dot(&hidden, &hidden));
        for tag in candidates {
            let at = tag.index();
            let error = trust * (odds[at] / all - if right.has(tag) { odds[at] / good } else { 0.0 });
            add(&mut gradient, &self.output.0[at], error);
            self.output.descend(at, &hidden.map(|unit| unit * error), size * error * error, rate);
            self.bias[at] -= 0.01 * rate * error;
        }
        let gradient = from_fn(|at| if hidden[at] > 0.0 { gradient[at] } else { 0.0 });
        let squared = dot(&gradient, &gradient);
        for &row in &self.active {
            self.input.descend(row, &gradient, squared, rate);
        }
        best.1
    }
}

/// The features worth their rows: a table from each to its first row, and the number of rows.
fn select(sources: &[Source], lexicon: &Lexicon) -> (Table<'static>, usize) {
    let mut forms = HashMap::<&str, u32>::from([("", u32::MAX / 2)]);
    for source in sources {
        for &(form, _) in source.sentences.iter().flatten() {
            *forms.entry(form).or_default() += source.weight;
        }
    }
    let (mut counts, mut folded) = (HashMap::<Feature, u32>::new(), String::new());
    for (form, count) in forms {
        describe(form, lexicon, &mut folded, |feature| *counts.entry(feature).or_default() += count);
    }

    let mut features: Vec<_> =
        counts.into_iter().filter(|(f, count)| *count >= if f.wide { LEAST_WIDE } else { LEAST_NARROW }).collect();
    features.sort_by_key(|&(feature, count)| (Reverse(count), feature));
    let (mut entries, mut rows) = (Vec::new(), 0);
    for (feature, _) in features {
        entries.push((feature.hash, rows));
        rows += if feature.wide { WINDOW } else { 1 };
    }
    eprintln!("features: {} in {rows} rows", entries.len());
    // Spare rows, in case the last feature is mistaken for a wide one.
    (Table(Table::build(&entries).leak()), rows + WINDOW)
}

/// Trains a model. The same sources give the same weights.
pub fn train(sources: &[Source], lexicon: Lexicon<'static>) -> Model<'static> {
    let (features, rows) = select(sources, &lexicon);
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(0);
    let mut lessons = Vec::new();
    for source in sources {
        for sentence in source.sentences {
            lessons.extend(std::iter::repeat_n((sentence, source.is_standard), source.passes));
        }
    }
    lessons.shuffle(&mut rng);
    let mut network = Network {
        input: Rows::random(rows + STATES + 1, 0.02, &mut rng),
        first_state: rows,
        output: Rows::random(Tag::COUNT, 0.3, &mut rng),
        bias: [0.0; Tag::COUNT],
        active: Vec::new(),
        rng: Xoshiro256PlusPlus::seed_from_u64(1),
    };

    let (mut known, mut folded) = (HashMap::<String, &Word>::new(), String::new());
    let mut word = |form: &str| {
        *known.entry_ref(form).or_insert_with(|| {
            let (mut wide, mut narrow) = (Vec::new(), Vec::new());
            let facts = describe(form, &lexicon, &mut folded, |feature| {
                let rows = if feature.wide { &mut wide } else { &mut narrow };
                rows.extend(features.get(feature.hash).map(|row| row as u32));
            });
            Box::leak(Box::new(Word { facts, wide, narrow }))
        })
    };
    let mut tags = Vec::new();
    for (done, &(sentence, is_standard)) in lessons.iter().enumerate() {
        let rate = RATE * (1.0 - done as f32 / lessons.len() as f32);
        let mut words = vec![word(""); sentence.len() + 2 * CENTRE];
        // Some sentences lose their case, so that text in small letters or in capitals is tagged well too.
        let case = rng.random_range(0..50);
        for (place, &(form, _)) in words[CENTRE..].iter_mut().zip(sentence) {
            *place = match case {
                0 => word(&form.to_lowercase()),
                1 => word(&form.to_uppercase()),
                _ => word(form),
            };
        }
        let facts: Vec<_> = words[CENTRE..][..sentence.len()].iter().map(|word| word.facts).collect();
        walk(&facts, &mut tags, |at, states| {
            network.learn(&words[at..at + WINDOW], states, sentence[at].1, is_standard, rate)
        });
    }
    rounded(&network, lexicon, features)
}

fn rounded(network: &Network, lexicon: Lexicon<'static>, features: Table<'static>) -> Model<'static> {
    let rows = network.first_state;
    let bytes =
        |rows: &[Vector], step: f32| rows.iter().map(|row| row.map(|x| (x / step).round() as i8)).collect::<Vec<_>>();
    let sum_step = STEP * (1 << SUM_SHIFT) as f32;
    let output: Vec<_> = network.output.0.iter().map(|row| row.map(|x| (x / OUTPUT_STEP).round() as i16)).collect();
    Model {
        lexicon,
        features,
        rows: bytes(&network.input.0[..rows], STEP).leak(),
        states: bytes(&network.input.0[rows..][..STATES], sum_step).leak(),
        output: output.leak(),
        bias: network.bias.map(|bias| (bias / sum_step / OUTPUT_STEP).round() as i32).to_vec().leak(),
    }
}
