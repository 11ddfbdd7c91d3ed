//! The two inner loops of the salience ranking.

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

pub fn is_tree(nodes: &[Node], features: usize) -> bool {
    let sound = |(at, node): (usize, &Node)| match *node {
        Node::Leaf(_) => true,
        Node::Split { feature, children, .. } => {
            feature < features && children.iter().all(|child| (at + 1..nodes.len()).contains(child))
        }
    };
    !nodes.is_empty() && nodes.iter().enumerate().all(sound)
}

/// How many rows are evaluated at once.
const BLOCK: usize = 32;

/// For each row the sum of its leaves. `features` holds one column of `rows` values after another.
///
/// Every node is evaluated for a block of rows, from the leaves up. With small trees that is several times as fast
/// as walking down for each row, whose branches cannot be predicted.
pub fn predict(trees: &[Vec<Node>], features: &[f32], rows: usize) -> Vec<f32> {
    let mut sums = Vec::with_capacity(rows + BLOCK);
    let mut columns = vec![[0.0; BLOCK]; features.len() / rows.max(1)];
    let mut values = vec![[0.0; BLOCK]; trees.iter().map(Vec::len).max().unwrap_or(0)];
    for start in (0..rows).step_by(BLOCK) {
        let size = BLOCK.min(rows - start);
        for (block, column) in columns.iter_mut().zip(features.chunks(rows)) {
            block[..size].copy_from_slice(&column[start..start + size]);
        }
        let mut sum = [0.0; BLOCK];
        vectorized(
            #[inline(always)]
            || {
                for tree in trees {
                    for (at, node) in tree.iter().enumerate().rev() {
                        values[at] = match *node {
                            Node::Leaf(leaf) => [leaf; BLOCK],
                            Node::Split { feature, threshold, children: [low, high] } => {
                                let (column, low, high) = (&columns[feature], &values[low], &values[high]);
                                let mut value = [0.0; BLOCK];
                                for row in 0..BLOCK {
                                    value[row] = select_unpredictable(column[row] <= threshold, low[row], high[row]);
                                }
                                value
                            }
                        };
                    }
                    (0..BLOCK).for_each(|row| sum[row] += values[0][row]);
                }
            },
        );
        sums.extend_from_slice(&sum[..size]);
    }
    sums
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
        assert!(predict(&[deep, vec![Node::Leaf(0.5)]], &features, 150).into_iter().eq(expected));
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
