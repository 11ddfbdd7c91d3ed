//! One Markov chain.
//!
//! With f(k) the part of topic k's weight that does not depend on the column, the weights add up to
//! sum(f(k) x count of k in the column) + beta x sum(f(k)), as in SparseLDA (Yao, Mimno and McCallum 2009).
//! The first sum runs over the column's few topics, once for all the pairs of a cell, and both are then kept up to
//! date. A pair's present topic is tried first: most pairs keep it, and then nothing is searched or written.

use rand::RngExt;

use super::lists::{Entry, Lists};
use super::{Model, Settings};
use crate::cluster::work::Random;
use crate::cluster::{Sparse, Stopped, Watch};

pub struct Chain<'a> {
    counts: &'a Sparse<u32>,
    /// The topic of each pair, cell by cell. The number of topics stands for a lexical draw.
    draws: Vec<u16>,
    state: State,
}

struct State {
    settings: Settings,
    random: Random,
    /// The prior that is added to a topic's count in a row.
    row_prior: f64,
    /// The priors on a topic's adjectives and on its nouns, each summed over all of them.
    masses: (f64, f64),
    topics: Vec<Topic>,
    columns: Lists,
    /// f(k) in the current row, and its sum.
    factors: Vec<f64>,
    factor_sum: f64,
    /// The current row's number of pairs, and of lexical ones.
    row_pairs: u32,
    row_lexical: u32,
}

#[derive(Clone, Copy, Default)]
struct Topic {
    size: u32,
    in_row: u32,
    /// [`State::scale`] at the topic's size, and at one less.
    scale: f64,
    scale_without: f64,
}

impl<'a> Chain<'a> {
    /// Starts from topics drawn uniformly. In Lex-LDA half of the pairs start as lexical.
    pub fn new(counts: &'a Sparse<u32>, settings: Settings, random: Random) -> Self {
        let Settings { model, topics, beta, .. } = settings;
        let (Model::Lda { alpha: row_prior }
        | Model::Lex { alpha: row_prior, .. }
        | Model::Rooth { gamma: row_prior, .. }) = model;
        let mut state = State {
            settings,
            random,
            row_prior,
            masses: (row_prior * counts.rows() as f64, beta * counts.columns() as f64),
            topics: vec![Topic::default(); topics],
            columns: Lists::new(counts, topics),
            factors: vec![0.0; topics],
            factor_sum: 0.0,
            row_pairs: 0,
            row_lexical: 0,
        };
        let outcomes = if matches!(model, Model::Lex { .. }) { 2 * topics } else { topics };
        let mut draws = Vec::new();
        for &(column, count) in counts.iter().flatten() {
            for _ in 0..count {
                let topic = topics.min(state.random.random_range(0..outcomes as u32) as usize);
                draws.push(topic as u16);
                if topic < topics {
                    state.topics[topic].size += 1;
                    state.columns.add(column as usize, state.columns.find(column as usize, topic), topic);
                }
            }
        }
        for topic in 0..topics {
            let size = state.topics[topic].size;
            state.topics[topic].scale = state.scale(size);
            state.topics[topic].scale_without = state.scale(size.saturating_sub(1));
        }
        Self { counts, draws, state }
    }

    pub fn draws(&self) -> &[u16] {
        &self.draws
    }

    /// Draws every pair's topic anew.
    pub fn sweep(&mut self, watch: &Watch) -> Result<(), Stopped> {
        let mut rest = &mut self.draws[..];
        for row in self.counts.iter() {
            watch.check()?;
            self.state.enter_row(&rest[..pairs(row)]);
            for &(column, count) in row {
                let cell = rest.split_off_mut(..count as usize).expect("every pair has a draw");
                match self.state.settings.model {
                    Model::Lex { .. } => self.state.sample_cell::<true>(column as usize, cell),
                    _ => self.state.sample_cell::<false>(column as usize, cell),
                }
            }
        }
        watch.step()
    }

    /// The log probability of the pairs and their draws, with the distributions integrated out.
    pub fn log_joint(&mut self) -> f64 {
        let rising = |prior: f64, count: u32| (0..count).map(|step| (prior + f64::from(step)).ln()).sum::<f64>();
        let state = &mut self.state;
        let Settings { model, topics, beta, .. } = state.settings;
        let entries = (0..self.counts.columns()).flat_map(|column| state.columns.get(column));
        let mut total: f64 = entries.map(|entry| rising(beta, entry.count)).sum();
        for topic in &state.topics {
            total -= rising(state.masses.1, topic.size);
            if let Model::Rooth { alpha, .. } = model {
                total += rising(alpha, topic.size) - rising(state.masses.0, topic.size);
            }
        }
        let mut rest = &self.draws[..];
        for row in self.counts.iter() {
            let mut draws = rest.split_off(..pairs(row)).expect("every pair has a draw");
            state.enter_row(draws);
            let (lexical, topical) = (state.row_lexical, state.row_pairs - state.row_lexical);
            total += state.topics.iter().map(|topic| rising(state.row_prior, topic.in_row)).sum::<f64>();
            if let Model::Lda { alpha } | Model::Lex { alpha, .. } = model {
                total -= rising(alpha * topics as f64, topical);
            }
            if let Model::Lex { gamma, switch, .. } = model {
                total += rising(switch, topical) + rising(switch, lexical) - rising(2.0 * switch, state.row_pairs);
                total -= rising(gamma * self.counts.columns() as f64, lexical);
                for &(_, count) in row {
                    let cell = draws.split_off(..count as usize).expect("every pair has a draw");
                    total += rising(gamma, state.lexical(cell));
                }
            }
        }
        match model {
            Model::Rooth { alpha, .. } => total - rising(alpha * topics as f64, self.draws.len() as u32),
            _ => total,
        }
    }
}

impl State {
    /// The part of a topic's weight that depends on its size alone.
    #[inline]
    fn scale(&self, size: u32) -> f64 {
        let size = f64::from(size);
        match self.settings.model {
            Model::Rooth { alpha, .. } => (size + alpha) / ((size + self.masses.0) * (size + self.masses.1)),
            _ => 1.0 / (size + self.masses.1),
        }
    }

    fn lexical(&self, draws: &[u16]) -> u32 {
        draws.iter().filter(|&&draw| usize::from(draw) == self.topics.len()).count() as u32
    }

    /// The weight of a lexical draw, on the scale of the topics' weights. The counts leave out the pair in hand.
    #[inline]
    fn lexical_weight(&self, in_row: u32, in_cell: u32) -> f64 {
        let Model::Lex { alpha, gamma, switch } = self.settings.model else { return 0.0 };
        let (lexical, topical) = (f64::from(in_row), f64::from(self.row_pairs - 1 - in_row));
        (lexical + switch) * (f64::from(in_cell) + gamma) * (topical + alpha * self.topics.len() as f64)
            / ((lexical + gamma * self.columns.columns() as f64) * (topical + switch))
    }

    /// A row's topic counts are not stored: counting them again is cheap, and takes no memory.
    fn enter_row(&mut self, draws: &[u16]) {
        self.topics.iter_mut().for_each(|topic| topic.in_row = 0);
        for &draw in draws {
            if let Some(topic) = self.topics.get_mut(usize::from(draw)) {
                topic.in_row += 1;
            }
        }
        (self.row_pairs, self.row_lexical) = (draws.len() as u32, self.lexical(draws));
        self.factor_sum = 0.0;
        for (factor, topic) in self.factors.iter_mut().zip(&self.topics) {
            *factor = (f64::from(topic.in_row) + self.row_prior) * topic.scale;
            self.factor_sum += *factor;
        }
    }

    #[inline]
    fn weight(&self, entry: &Entry) -> f64 {
        f64::from(entry.count) * self.factors[entry.topic as usize]
    }

    #[inline]
    fn column_sum(&self, column: usize) -> f64 {
        let (fours, rest) = self.columns.get(column).as_chunks::<4>();
        let four = |[a, b, c, d]: &[Entry; 4]| (self.weight(a) + self.weight(b)) + (self.weight(c) + self.weight(d));
        fours.iter().map(four).sum::<f64>() + rest.iter().map(|entry| self.weight(entry)).sum::<f64>()
    }

    #[inline]
    fn sample_cell<const LEX: bool>(&mut self, column: usize, draws: &mut [u16]) {
        let (beta, lexical) = (self.settings.beta, self.topics.len());
        let mut cell_lexical = if LEX { self.lexical(draws) } else { 0 };
        let mut column_sum = self.column_sum(column);
        for draw in draws {
            let old = usize::from(*draw);
            let mut point: f64 = self.random.random();
            if LEX && old == lexical {
                let stay = self.lexical_weight(self.row_lexical - 1, cell_lexical - 1);
                point = point * (stay + column_sum + beta * self.factor_sum) - stay;
                if point < 0.0 {
                    continue;
                }
                self.row_lexical -= 1;
                cell_lexical -= 1;
            } else {
                let place = self.columns.find(column, old);
                let count = f64::from(self.columns.get(column)[place].count);
                let Topic { in_row, scale_without, .. } = self.topics[old];
                let factor = (f64::from(in_row - 1) + self.row_prior) * scale_without;
                let stay = factor * (count - 1.0 + beta);
                let (other_columns, other_factors) =
                    (column_sum - count * self.factors[old], self.factor_sum - self.factors[old]);
                let own_word = if LEX { self.lexical_weight(self.row_lexical, cell_lexical) } else { 0.0 };
                point = point * (stay + own_word + other_columns + beta * other_factors) - stay;
                if point < 0.0 {
                    continue;
                }
                self.columns.remove(column, place);
                self.shrink(old);
                point -= own_word;
                // The old topic has had its chance, so it is hidden while the new one is chosen.
                self.factors[old] = 0.0;
                let chosen = (point >= 0.0).then(|| self.choose(column, point, other_columns));
                self.factors[old] = factor;
                (column_sum, self.factor_sum) = (other_columns + (count - 1.0) * factor, other_factors + factor);
                if let Some((topic, place)) = chosen {
                    column_sum += self.grow(column, place, topic);
                    *draw = topic as u16;
                } else {
                    self.row_lexical += 1;
                    cell_lexical += 1;
                    *draw = lexical as u16;
                }
                continue;
            }
            let (topic, place) = self.choose(column, point, column_sum);
            column_sum += self.grow(column, place, topic);
            *draw = topic as u16;
        }
    }

    /// The topic at `point` along the weights, and its place in the column's list.
    #[inline]
    fn choose(&self, column: usize, mut point: f64, column_sum: f64) -> (usize, usize) {
        if point < column_sum {
            let list = self.columns.get(column);
            if let Some(place) = passing(list, point, |entry| self.weight(entry)) {
                return (list[place].topic as usize, place);
            }
        }
        // Only a rounding error can leave the point outside the weights.
        point = (point - column_sum).max(0.0) / self.settings.beta;
        let topic = passing(&self.factors, point, |&factor| factor).unwrap_or(self.factors.len() - 1);
        (topic, self.columns.find(column, topic))
    }

    #[inline]
    fn shrink(&mut self, topic: usize) {
        let Topic { size, in_row, scale_without: scale, .. } = self.topics[topic];
        let scale_without = self.scale(size.saturating_sub(2));
        self.topics[topic] = Topic { size: size - 1, in_row: in_row - 1, scale, scale_without };
    }

    /// Gives a topic one more pair, and returns the change in the column's sum.
    #[inline]
    fn grow(&mut self, column: usize, place: usize, topic: usize) -> f64 {
        let Topic { size, in_row, scale: scale_without, .. } = self.topics[topic];
        let scale = self.scale(size + 1);
        self.topics[topic] = Topic { size: size + 1, in_row: in_row + 1, scale, scale_without };
        let factor = (f64::from(in_row + 1) + self.row_prior) * scale;
        let change = factor - std::mem::replace(&mut self.factors[topic], factor);
        self.factor_sum += change;
        factor + change * f64::from(self.columns.add(column, place, topic))
    }
}

/// The first item at which the running sum of weights passes `point`.
#[inline]
fn passing<T>(items: &[T], mut point: f64, weight: impl Fn(&T) -> f64) -> Option<usize> {
    items.iter().position(|item| {
        point -= weight(item);
        point < 0.0
    })
}

fn pairs(row: &[(u32, u32)]) -> usize {
    row.iter().map(|&(_, count)| count as usize).sum()
}
