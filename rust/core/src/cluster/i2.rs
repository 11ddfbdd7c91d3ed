//! Clustering by the I2 criterion: maximise the sum, over clusters, of the length of the cluster's summed rows.
//!
//! Nearly all the time goes into the products of one row with every cluster's sum. Sums are kept only for columns
//! that many rows use, 16 clusters side by side so that a product is a run of vector instructions. A rare column is
//! looked up in the rows that share it. So memory follows the non-zeros, not clusters x columns.

use rand::seq::{SliceRandom, index};

use super::work::{Random, random, share};
use super::{Sparse, Stopped, Watch};

const LANES: usize = 16;
/// A move must gain more than the rounding error of `f32`, or two equal rows could trade places for ever.
const LEAST_GAIN: f32 = 1e-6;
/// The label of a row that is in no cluster yet.
const NOWHERE: u32 = u32::MAX;

#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Lanes([f32; LANES]);

pub struct Settings {
    /// From 1 to the number of rows.
    pub clusters: usize,
    /// At least 1.
    pub trials: usize,
    pub max_passes: usize,
    pub seed: u32,
    pub threads: usize,
}

/// The outcome of one trial.
#[derive(Debug, PartialEq)]
pub struct Partition {
    pub labels: Vec<u32>,
    pub i2: f64,
    pub passes: usize,
    trial: usize,
}

/// The best of several trials on rows of unit length. `watch` counts trials.
pub fn cluster(rows: &Sparse<f32>, settings: &Settings, watch: &Watch) -> Result<Partition, Stopped> {
    let better = |a: Partition, b: Partition| if (a.i2, b.trial) > (b.i2, a.trial) { a } else { b };
    let rows = Rows::new(rows, settings.clusters);
    let trial = |best: &mut Option<Partition>, number| {
        let found = Trial::new(&rows, settings.clusters).run(settings, number, watch)?;
        *best = best.take().into_iter().chain([found]).reduce(better);
        watch.step()
    };
    let best = share(settings.trials, settings.threads, || None, trial)?;
    Ok(best.into_iter().flatten().reduce(better).expect("there is at least one trial"))
}

/// The matrix, split by how many rows use a column.
struct Rows {
    common: Sparse<f32>,
    /// Each row's product with itself over the common columns.
    common_squares: Vec<f32>,
    rare: Sparse<f32>,
    rare_by_column: Sparse<f32>,
}

impl Rows {
    fn new(rows: &Sparse<f32>, clusters: usize) -> Self {
        let sizes = rows.column_sizes();
        let part = |keep: &dyn Fn(usize) -> bool| {
            let mut kept = 0..;
            let ids: Vec<Option<u32>> = sizes.iter().map(|&size| keep(size).then(|| kept.next()).flatten()).collect();
            let renumber = |&(column, value): &(u32, f32)| Some((ids[column as usize]?, value));
            Sparse::from_rows(rows.iter().map(|row| row.iter().filter_map(renumber)), kept.start as usize)
        };
        // A column with one entry adds only to its row's length, which is known to be 1.
        let limit = clusters.div_ceil(LANES);
        let rare = part(&|size| size > 1 && size <= limit);
        let common = part(&|size| size > limit);
        let common_squares = common.iter().map(|row| row.iter().map(|(_, value)| value * value).sum()).collect();
        Self { common, common_squares, rare_by_column: rare.transposed(), rare }
    }
}

struct Trial<'a> {
    rows: &'a Rows,
    labels: Vec<u32>,
    sizes: Vec<u32>,
    /// For each block of clusters, for each common column.
    sums: Vec<Lanes>,
    squares: Vec<f64>,
    lengths: Vec<f32>,
    /// The current row's product with the other rows of each cluster, padded to whole blocks.
    products: Vec<f32>,
    gains: Vec<f32>,
}

impl<'a> Trial<'a> {
    fn new(rows: &'a Rows, clusters: usize) -> Self {
        let blocks = clusters.div_ceil(LANES);
        Self {
            rows,
            labels: vec![NOWHERE; rows.common.rows()],
            sizes: vec![0; clusters],
            sums: vec![Lanes::default(); blocks * rows.common.columns()],
            squares: vec![0.0; clusters],
            lengths: vec![0.0; clusters],
            products: vec![0.0; blocks * LANES],
            gains: vec![0.0; clusters],
        }
    }

    fn run(mut self, settings: &Settings, trial: usize, watch: &Watch) -> Result<Partition, Stopped> {
        let mut random = random(settings.seed, trial);
        self.seed(&mut random, watch)?;
        let mut order: Vec<usize> = (0..self.labels.len()).collect();
        let mut passes = 0;
        let mut moved = true;
        while moved && passes < settings.max_passes {
            order.shuffle(&mut random);
            moved = false;
            for &row in &order {
                watch.check()?;
                moved |= self.improve(row);
            }
            passes += 1;
        }
        let i2 = self.squares.iter().map(|square| square.max(0.0).sqrt()).sum();
        Ok(Partition { labels: self.labels, i2, passes, trial })
    }

    /// Puts each row with the nearest of some random rows.
    fn seed(&mut self, random: &mut Random, watch: &Watch) -> Result<(), Stopped> {
        let clusters = self.sizes.len();
        for (cluster, row) in index::sample(random, self.labels.len(), clusters).into_iter().enumerate() {
            self.multiply(row);
            self.place(row, cluster);
        }
        let mut nearest = Vec::new();
        for row in 0..self.labels.len() {
            if self.labels[row] == NOWHERE {
                watch.check()?;
                self.multiply(row);
                nearest.push((row, highest(&self.products[..clusters])));
            }
        }
        for (row, cluster) in nearest {
            watch.check()?;
            self.multiply(row);
            self.place(row, cluster);
        }
        Ok(())
    }

    /// Moves the row to the cluster where it adds most, and tells whether that is another one.
    fn improve(&mut self, row: usize) -> bool {
        let home = self.labels[row] as usize;
        if self.sizes[home] == 1 {
            return false;
        }
        self.multiply(row);
        // |s + x| - |s|, written so that no digits cancel.
        let gain = |length: f32, product: f32| {
            let growth = 2.0 * product + 1.0;
            growth / ((length * length + growth).max(0.0).sqrt() + length)
        };
        for ((out, &length), &product) in self.gains.iter_mut().zip(&self.lengths).zip(&self.products) {
            *out = gain(length, product);
        }
        let without = (self.squares[home] - f64::from(2.0 * self.products[home] + 1.0)).max(0.0).sqrt();
        self.gains[home] = f32::NEG_INFINITY;
        let rival = highest(&self.gains);
        let lead = gain(without as f32, self.products[home]) - self.gains[rival];
        let moves = lead < -LEAST_GAIN;
        if moves {
            self.add(row, home, -1);
            self.place(row, rival);
        }
        moves
    }

    fn place(&mut self, row: usize, cluster: usize) {
        self.labels[row] = cluster as u32;
        self.add(row, cluster, 1);
    }

    /// Adds the row that was last multiplied to a cluster, or with -1 takes it away.
    fn add(&mut self, row: usize, cluster: usize, sign: i8) {
        let sums = &mut self.sums[cluster / LANES * self.rows.common.columns()..];
        for &(column, value) in self.rows.common.row(row) {
            sums[column as usize].0[cluster % LANES] += f32::from(sign) * value;
        }
        self.sizes[cluster] = self.sizes[cluster].wrapping_add_signed(sign.into());
        self.squares[cluster] += f64::from(sign) * (2.0 * f64::from(self.products[cluster]) + 1.0);
        self.lengths[cluster] = self.squares[cluster].max(0.0).sqrt() as f32;
    }

    fn multiply(&mut self, row: usize) {
        let Rows { common, common_squares, rare, rare_by_column } = self.rows;
        products(common.row(row), &self.sums, &mut self.products);
        if let Some(own) = self.products.get_mut(self.labels[row] as usize) {
            *own -= common_squares[row];
        }
        for &(column, value) in rare.row(row) {
            for &(other, weight) in rare_by_column.row(column as usize) {
                if other as usize != row
                    && let Some(product) = self.products.get_mut(self.labels[other as usize] as usize)
                {
                    *product += value * weight;
                }
            }
        }
    }
}

/// The place of the first highest value.
fn highest(values: &[f32]) -> usize {
    let top = values.iter().copied().fold(f32::NEG_INFINITY, f32::max);
    values.iter().position(|&value| value == top).unwrap_or(0)
}

/// Every vector width adds in the same order, so all machines agree.
#[multiversion::multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn products(row: &[(u32, f32)], sums: &[Lanes], out: &mut [f32]) {
    let columns = sums.len() / (out.len() / LANES);
    let (fours, rest) = row.as_chunks::<4>();
    for (block, out) in out.as_chunks_mut::<LANES>().0.iter_mut().enumerate() {
        let sums = &sums[block * columns..][..columns];
        // Four running totals, so that an addition need not wait for the one before.
        let [mut a, mut b, mut c, mut d] = [[0.0; LANES]; 4];
        for four in fours {
            add_scaled(&mut a, sums, four[0]);
            add_scaled(&mut b, sums, four[1]);
            add_scaled(&mut c, sums, four[2]);
            add_scaled(&mut d, sums, four[3]);
        }
        for &entry in rest {
            add_scaled(&mut a, sums, entry);
        }
        for lane in 0..LANES {
            out[lane] = (a[lane] + b[lane]) + (c[lane] + d[lane]);
        }
    }
}

#[inline(always)]
fn add_scaled(total: &mut [f32; LANES], sums: &[Lanes], (column, value): (u32, f32)) {
    let sum = sums[column as usize].0;
    for lane in 0..LANES {
        total[lane] += value * sum[lane];
    }
}
