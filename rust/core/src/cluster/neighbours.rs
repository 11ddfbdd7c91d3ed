//! The highest values in each row of a sparse product, without the product ever being held.

use super::work::share;
use super::{Sparse, Stopped, Watch};
use crate::machine::places;

/// The rows that are searched, stored by column.
pub struct Searched(Sparse<f32>);

/// Scores row i of `asked` against searched row j as (their product + `extra[i, j]`) / (`scales.0[i]` + `scales.1[j]`).
pub struct Scores<'a> {
    pub asked: &'a Sparse<f32>,
    pub extra: &'a Sparse<f32>,
    pub scales: (&'a [f32], &'a [f32]),
}

impl Searched {
    pub fn new(rows: &Sparse<f32>) -> Self {
        Self(rows.transposed())
    }

    /// For each asked row, its `top` best rows with a score above 0, best first. `watch` counts rows.
    pub fn best(&self, scores: &Scores, top: usize, threads: usize, watch: &Watch) -> Result<Sparse<f32>, Stopped> {
        let (Scores { asked, extra, scales }, searched) = (scores, self.0.columns());
        let start = || (Vec::new(), vec![0.0; searched], Vec::new());
        let search = |(done, sums, found): &mut (Vec<_>, Vec<f32>, Vec<(u32, f32)>), row: usize| {
            for &(column, value) in asked.row(row) {
                self.0.row(column as usize).iter().for_each(|&(other, weight)| sums[other as usize] += value * weight);
            }
            extra.row(row).iter().for_each(|&(other, value)| sums[other as usize] += value);
            highest(sums, (scales.0[row], scales.1), top, found);
            sums.fill(0.0);
            done.push((row, found.drain(..).take(top).collect::<Vec<_>>()));
            watch.step()
        };
        let states = share(asked.rows(), threads, start, search)?;
        let mut rows: Vec<_> = states.into_iter().flat_map(|state| state.0).collect();
        rows.sort_unstable_by_key(|&(row, _)| row);
        Ok(Sparse::from_rows(rows.into_iter().map(|(_, found)| found), searched))
    }
}

/// Scales the values, and finds the `top` highest above 0, and maybe more, in order.
#[multiversion::multiversion(targets("x86_64+avx2"))]
fn highest(values: &mut [f32], scales: (f32, &[f32]), top: usize, found: &mut Vec<(u32, f32)>) {
    for (value, scale) in values.iter_mut().zip(scales.1) {
        *value /= scales.0 + scale;
    }
    let order = |a: &(u32, f32), b: &(u32, f32)| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0));
    let mut bar = 0.0;
    for chunk in (0..values.len()).step_by(32) {
        for at in places(chunk, &values[chunk..], move |value| value > bar) {
            found.push((at as u32, values[at]));
        }
        if found.len() > 2 * top {
            bar = found.select_nth_unstable_by(top, order).1.1;
            found.truncate(top);
        }
    }
    found.sort_unstable_by(order);
}
