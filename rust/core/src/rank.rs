//! The inner loops of the salience ranking.

use std::hint::select_unpredictable;

use crate::machine::prefetch;

/// A node of a decision tree. Children come after their parent.
#[derive(Clone, Copy, Debug)]
pub enum Node {
    Leaf(f32),
    /// Rows whose feature is at most the threshold go to the first child.
    Split {
        feature: usize,
        threshold: f32,
        children: [usize; 2],
    },
}

/// How many rows are evaluated at once.
const ROWS: usize = 128;

/// A value for each row of a block.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Block([f32; ROWS]);

/// A leaf's value, or the place among its tree's steps of the split whose values it takes.
#[derive(Clone, Copy)]
enum Child {
    Leaf(f32),
    Step(u32),
}

struct Step {
    feature: u32,
    threshold: f32,
    children: [Child; 2],
}

/// Trees whose leaves are added up.
///
/// Every split is evaluated for a block of rows, from the leaves up, with no branch on a row. With small trees that is
/// many times as fast as walking down for each row, which no processor can predict.
pub struct Forest {
    /// Each tree's splits, children first, and its root.
    trees: Vec<(Vec<Step>, Child)>,
}

impl Forest {
    /// `None` unless they are trees over that many features.
    pub fn new(trees: &[Vec<Node>], features: usize) -> Option<Self> {
        let compile = |nodes: &Vec<Node>| {
            let (mut compiled, mut steps) = (vec![None; nodes.len()], Vec::new());
            for (at, node) in nodes.iter().enumerate().rev() {
                compiled[at] = Some(match *node {
                    Node::Leaf(value) => Child::Leaf(value),
                    Node::Split { feature, threshold, children: [low, high] } => {
                        let children = [(*compiled.get(low)?)?, (*compiled.get(high)?)?];
                        let feature = (feature < features).then_some(feature as u32)?;
                        steps.push(Step { feature, threshold, children });
                        Child::Step(steps.len() as u32 - 1)
                    }
                });
            }
            Some((steps, (*compiled.first()?)?))
        };
        Some(Self { trees: trees.iter().map(compile).collect::<Option<_>>()? })
    }

    /// `features` holds a column of values for each feature.
    pub fn predict(&self, features: &[&[f32]], rows: usize) -> Vec<f32> {
        let (mut sums, empty) = (Vec::with_capacity(rows), Block([0.0; ROWS]));
        let mut done = vec![empty; self.trees.iter().map(|(steps, _)| steps.len()).max().unwrap_or(0)];
        let mut columns = vec![empty; features.len()];
        for start in (0..rows).step_by(ROWS) {
            let size = ROWS.min(rows - start);
            for (block, column) in columns.iter_mut().zip(features) {
                block.0[..size].copy_from_slice(&column[start..start + size]);
            }
            sums.extend_from_slice(&add_trees(&self.trees, &columns, &mut done).0[..size]);
        }
        sums
    }
}

#[multiversion::multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn add_trees(trees: &[(Vec<Step>, Child)], columns: &[Block], done: &mut [Block]) -> Block {
    let mut sums = Block([0.0; ROWS]);
    for (steps, root) in trees {
        for (at, step) in steps.iter().enumerate() {
            let (earlier, later) = done.split_at_mut(at);
            let (out, values, bar) = (&mut later[0], &columns[step.feature as usize], step.threshold);
            let of = |at: u32| {
                let block = &earlier[at as usize].0;
                move |row: usize| block[row]
            };
            match step.children {
                [Child::Leaf(low), Child::Leaf(high)] => choose(out, values, bar, |_| low, |_| high),
                [Child::Leaf(low), Child::Step(high)] => choose(out, values, bar, |_| low, of(high)),
                [Child::Step(low), Child::Leaf(high)] => choose(out, values, bar, of(low), |_| high),
                [Child::Step(low), Child::Step(high)] => choose(out, values, bar, of(low), of(high)),
            }
        }
        match *root {
            Child::Leaf(value) => sums.0.iter_mut().for_each(|sum| *sum += value),
            Child::Step(at) => sums.0.iter_mut().zip(&done[at as usize].0).for_each(|(sum, value)| *sum += value),
        }
    }
    sums
}

#[inline(always)]
fn choose(out: &mut Block, values: &Block, bar: f32, low: impl Fn(usize) -> f32, high: impl Fn(usize) -> f32) {
    for row in 0..ROWS {
        out.0[row] = select_unpredictable(values.0[row] <= bar, low(row), high(row));
    }
}

/// The order that keeps sorted groups together and puts the highest values first. Ties keep their places.
pub fn ordered(groups: &[i64], values: &[f32]) -> Vec<i64> {
    // As integers, the bits of floats sort as the floats do, once those of negative ones are turned round.
    let falling = |value: f32| (value + 0.0).to_bits() ^ if value < 0.0 { 0 } else { 0x7fff_ffff };
    let mut keys: Vec<_> = (0..).zip(values).map(|(at, &value)| u64::from(falling(value)) << 32 | at).collect();
    let mut rest = &mut keys[..];
    for group in groups.chunk_by(i64::eq) {
        rest.split_off_mut(..group.len()).unwrap_or_default().sort_unstable();
    }
    keys.into_iter().map(|key| i64::from(key as u32)).collect()
}

/// Sparse rows: row `r` has the columns `columns[starts[r]..starts[r + 1]]`.
#[derive(Clone, Copy)]
pub struct Sparse<'a> {
    pub starts: &'a [i64],
    pub columns: &'a [u32],
}

impl Sparse<'_> {
    fn places(&self, row: usize) -> std::ops::Range<usize> {
        self.starts[row] as usize..self.starts[row + 1] as usize
    }
}

/// How many values a known cell has.
pub const CHANNELS: usize = 8;

/// For each asked cell, the weighted sum of the same column's `values` in the known rows that are its row's neighbours.
///
/// This is a sparse matrix product, at the asked cells only: the whole product is a hundred times as large.
/// An asked row has each column once.
pub fn neighbour_sums<'a>(
    asked: Sparse,
    neighbours: impl Iterator<Item = (&'a [u32], &'a [f32])>,
    known: Sparse,
    values: &[[u8; CHANNELS]],
    width: usize,
) -> Vec<[f32; CHANNELS]> {
    let mut sums = vec![[0.0; CHANNELS]; asked.columns.len()];
    let mut place_of = vec![u32::MAX; width];
    let mut met = Vec::new();
    for (row, (others, weights)) in neighbours.enumerate() {
        asked.places(row).for_each(|place| place_of[asked.columns[place] as usize] = place as u32);
        for (turn, (&other, &weight)) in
            others.iter().zip(weights).enumerate().filter(|&(_, (_, &weight))| weight > 0.0)
        {
            let next = others.get(turn + 1).map_or(0..0, |&next| known.places(next as usize));
            known.columns[next.clone()].iter().step_by(16).for_each(|column| prefetch(column));
            values[next].iter().step_by(8).for_each(|value| prefetch(value));
            let places = known.places(other as usize);
            met.resize(met.len().max(places.len()), (0, 0));
            add_row((&known.columns[places.clone()], &values[places]), weight, &place_of, &mut met, &mut sums);
        }
        asked.places(row).for_each(|place| place_of[asked.columns[place] as usize] = u32::MAX);
    }
    sums
}

#[multiversion::multiversion(targets("x86_64+avx2"))]
fn add_row(
    row: (&[u32], &[[u8; CHANNELS]]),
    weight: f32,
    place_of: &[u32],
    met: &mut [(u32, u32)],
    sums: &mut [[f32; CHANNELS]],
) {
    // Whether a column is asked for cannot be predicted, so those that are get listed with no branch.
    let mut found = 0;
    for (at, &column) in (0..).zip(row.0) {
        let place = place_of[column as usize];
        met[found] = (at, place);
        found += usize::from(place != u32::MAX);
    }
    for &(at, place) in &met[..found] {
        let (sum, value) = (sums[place as usize], row.1[at as usize]);
        sums[place as usize] = std::array::from_fn(|channel| sum[channel] + weight * f32::from(value[channel]));
    }
}

/// For each row, the sum of the `values` of its group's other rows, each weighted by the eighth power of the cosine of
/// their vectors. Those have `width` numbers each, and a length of 127. Groups are sorted.
#[multiversion::multiversion(targets("x86_64+avx2"))]
pub fn likeness_sums(groups: &[i64], vectors: &[i8], width: usize, values: &[[f32; 4]]) -> Vec<[f32; 4]> {
    let (mut sums, mut start, mut wide) = (vec![[0.0; 4]; groups.len()], 0, Vec::<[i16; 16]>::new());
    let lanes = width.div_ceil(16);
    for group in groups.chunk_by(i64::eq) {
        wide.clear();
        wide.resize(group.len() * lanes, [0; 16]);
        for (to, from) in wide.chunks_mut(lanes).zip(vectors[start * width..].chunks(width)) {
            to.as_flattened_mut().iter_mut().zip(from).for_each(|(to, &from)| *to = from.into());
        }
        for (one, a) in (start..).zip(wide.chunks(lanes)) {
            for (other, b) in (start..one).zip(wide.chunks(lanes)) {
                // Vectors of this length have products that fit, whatever the parts add up to on the way.
                let mut parts = [0i16; 16];
                for (a, b) in a.iter().zip(b) {
                    parts = std::array::from_fn(|at| parts[at].wrapping_add(a[at] * b[at]));
                }
                let cosine = f32::from(parts.into_iter().fold(0, i16::wrapping_add).max(0)) / (127.0 * 127.0);
                let square = cosine * cosine;
                let weight = (square * square) * (square * square);
                for (to, from) in [(one, other), (other, one)] {
                    sums[to] = std::array::from_fn(|at| sums[to][at] + weight * values[from][at]);
                }
            }
        }
        start += group.len();
    }
    sums
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn trees_add_up_across_blocks() {
        let split = |feature, threshold, children| Node::Split { feature, threshold, children };
        let deep =
            vec![split(0, 9.0, [1, 2]), Node::Leaf(1.0), split(1, 0.0, [3, 4]), Node::Leaf(2.0), Node::Leaf(4.0)];
        let features: Vec<f32> = (0..150).chain((0..150).map(|row| row % 2)).map(|value| value as f32).collect();
        let expected = (0..150).map(|row| if row <= 9 { 1.5 } else { [2.5, 4.5][row % 2] });
        assert!(Forest::new(std::slice::from_ref(&deep), 1).is_none());
        let forest = Forest::new(&[deep, vec![Node::Leaf(0.5)]], 2).unwrap();
        assert!(forest.predict(&[&features[..150], &features[150..]], 150).into_iter().eq(expected));
    }

    #[test]
    fn likeness_counts_only_others_of_the_group() {
        let values = [1.0, 2.0, 4.0, 8.0].map(|value| [value; 4]);
        let sums = likeness_sums(&[0, 0, 0, 1], &[127, 0, -127, 0, 127, 0, 127, 0], 2, &values);
        assert_eq!(sums, [4.0, 0.0, 1.0, 0.0].map(|sum| [sum; 4]));
    }

    #[test]
    fn sums_only_the_asked_cells() {
        let known = Sparse { starts: &[0, 2, 3], columns: &[0, 2, 2] };
        let asked = Sparse { starts: &[0, 2, 3], columns: &[1, 2, 0] };
        let neighbours = [(&[0, 1][..], &[0.5, 2.0][..]), (&[1], &[1.0])];
        let sums = neighbour_sums(asked, neighbours.into_iter(), known, &[[1; 8], [2; 8], [3; 8]], 3);
        assert_eq!(sums, [[0.0; 8], [7.0; 8], [0.0; 8]]);
    }
}
