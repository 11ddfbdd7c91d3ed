//! The inner loops of the salience ranking.

use std::hint::select_unpredictable;

use crate::machine::vectorized;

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

type Lanes = [f32; 8];
/// How many `Lanes` of rows are evaluated at once.
const BLOCK: usize = 8;

/// Where a node's values for a block lie in the pool, and their stride: 0 for a leaf, whose value all rows share.
type Place = (u32, u32);

struct Step {
    feature: u32,
    threshold: f32,
    children: [Place; 2],
    out: u32,
}

/// Trees whose leaves are added up.
///
/// Every split is evaluated for a block of rows, from the leaves up, with no branch. With small trees that is many
/// times as fast as walking down for each row, which no processor can predict.
pub struct Forest {
    /// Each tree's splits, children first, and its root.
    trees: Vec<(Vec<Step>, Place)>,
    /// Room for one tree's splits, then all leaves.
    pool: Vec<Lanes>,
}

impl Forest {
    /// `None` unless they are trees over that many features.
    pub fn new(trees: &[Vec<Node>], features: usize) -> Option<Self> {
        let mut pool = vec![[0.0; 8]; BLOCK * trees.iter().map(Vec::len).max().unwrap_or(0)];
        let compile = |nodes: &Vec<Node>| {
            let (mut places, mut steps) = (vec![None; nodes.len()], Vec::new());
            for (at, node) in nodes.iter().enumerate().rev() {
                places[at] = Some(match *node {
                    Node::Leaf(value) => {
                        pool.push([value; 8]);
                        (pool.len() as u32 - 1, 0)
                    }
                    Node::Split { feature, threshold, children: [low, high] } => {
                        let (children, out) =
                            ([(*places.get(low)?)?, (*places.get(high)?)?], (steps.len() * BLOCK) as u32);
                        steps.push(Step {
                            feature: (feature < features).then_some(feature as u32)?,
                            threshold,
                            children,
                            out,
                        });
                        (out, 1)
                    }
                });
            }
            Some((steps, (*places.first()?)?))
        };
        Some(Self { trees: trees.iter().map(compile).collect::<Option<_>>()?, pool })
    }

    /// `features` holds one column of `rows` values after another.
    pub fn predict(&self, features: &[f32], rows: usize) -> Vec<f32> {
        let (mut sums, mut pool) = (Vec::with_capacity(rows), self.pool.clone());
        let mut columns = vec![[[0.0; 8]; BLOCK]; features.len() / rows.max(1)];
        for start in (0..rows).step_by(8 * BLOCK) {
            let size = (8 * BLOCK).min(rows - start);
            for (block, column) in columns.iter_mut().zip(features.chunks(rows)) {
                block.as_flattened_mut()[..size].copy_from_slice(&column[start..start + size]);
            }
            let sum = vectorized(
                #[inline(always)]
                || self.block(&columns, &mut pool),
            );
            sums.extend_from_slice(&sum.as_flattened()[..size]);
        }
        sums
    }

    #[inline(always)]
    fn block(&self, columns: &[[Lanes; BLOCK]], pool: &mut [Lanes]) -> [Lanes; BLOCK] {
        let at = |(start, stride): Place, lanes: usize| start as usize + lanes * stride as usize;
        let mut sums = [[0.0; 8]; BLOCK];
        for (steps, root) in &self.trees {
            for step in steps {
                for (lanes, values) in columns[step.feature as usize].iter().enumerate() {
                    let (low, high) = (pool[at(step.children[0], lanes)], pool[at(step.children[1], lanes)]);
                    let mut chosen = [0.0; 8];
                    for row in 0..8 {
                        chosen[row] = select_unpredictable(values[row] <= step.threshold, low[row], high[row]);
                    }
                    pool[step.out as usize + lanes] = chosen;
                }
            }
            for (lanes, sum) in sums.iter_mut().enumerate() {
                let leaves = pool[at(*root, lanes)];
                (0..8).for_each(|row| sum[row] += leaves[row]);
            }
        }
        sums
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
    for (row, (others, weights)) in neighbours.enumerate() {
        asked.places(row).for_each(|place| place_of[asked.columns[place] as usize] = place as u32);
        for (&other, &weight) in others.iter().zip(weights).filter(|&(_, &weight)| weight > 0.0) {
            let places = known.places(other as usize);
            for (&column, value) in known.columns[places.clone()].iter().zip(&values[places]) {
                if let Some(sum) = sums.get_mut(place_of[column as usize] as usize) {
                    (0..CHANNELS).for_each(|channel| sum[channel] += weight * f32::from(value[channel]));
                }
            }
        }
        asked.places(row).for_each(|place| place_of[asked.columns[place] as usize] = u32::MAX);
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
        assert!(forest.predict(&features, 150).into_iter().eq(expected));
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
