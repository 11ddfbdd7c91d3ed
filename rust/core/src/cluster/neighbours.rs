//! The highest values in each row of a sparse product, without the product ever being held.

use super::work::share;
use super::{Sparse, Stopped, Watch};

/// Scores row i of `left` against row j of `right` as (their product + `extra[i, j]`) / (`scales.0[i]` + `scales.1[j]`).
pub struct Scores<'a> {
    pub left: &'a Sparse<f32>,
    pub right: &'a Sparse<f32>,
    pub extra: &'a Sparse<f32>,
    pub scales: (&'a [f32], &'a [f32]),
}

/// For each row of `left`, its `top` best rows of `right` with a score above 0, best first. `watch` counts rows.
pub fn best(scores: &Scores, top: usize, threads: usize, watch: &Watch) -> Result<Sparse<f32>, Stopped> {
    let Scores { left, right, extra, scales } = *scores;
    let columns = right.transposed();
    let start = || (Vec::new(), vec![0.0; right.rows()], Vec::new());
    let search = |(done, sums, found): &mut (Vec<_>, Vec<f32>, Vec<(u32, f32)>), row: usize| {
        for &(column, value) in left.row(row) {
            columns.row(column as usize).iter().for_each(|&(other, weight)| sums[other as usize] += value * weight);
        }
        extra.row(row).iter().for_each(|&(other, value)| sums[other as usize] += value);
        let order = |a: &(u32, f32), b: &(u32, f32)| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0));
        let mut bar = 0.0;
        for (other, (sum, scale)) in sums.iter_mut().zip(scales.1).enumerate() {
            let score = std::mem::take(sum) / (scales.0[row] + scale);
            if score > bar {
                found.push((other as u32, score));
                if found.len() > 2 * top {
                    bar = found.select_nth_unstable_by(top, order).1.1;
                    found.truncate(top);
                }
            }
        }
        found.sort_unstable_by(order);
        done.push((row, found.drain(..).take(top).collect::<Vec<_>>()));
        watch.step()
    };
    let mut rows: Vec<_> = share(left.rows(), threads, start, search)?.into_iter().flat_map(|state| state.0).collect();
    rows.sort_unstable_by_key(|&(row, _)| row);
    Ok(Sparse::from_rows(rows.into_iter().map(|(_, found)| found), right.rows()))
}
