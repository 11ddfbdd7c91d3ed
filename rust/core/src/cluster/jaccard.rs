//! The nearest-row search of BidirClus.

use super::work::share;
use super::{Sparse, Stopped, Watch};

/// A row, the row nearest to it and their distance.
pub type Link = (u32, u32, f64);

/// Links each row to the nearest of those whose Jaccard similarity with it is at least `least`, which is above 0.
///
/// The distance is the Jaccard distance of two rows times the Euclidean distance of their `points`, which all have
/// `width` numbers. Ties go to the higher similarity, then to the first row. Only rows that share a column are ever
/// compared.
pub fn nearest(
    rows: &Sparse<u8>,
    points: &[f64],
    width: usize,
    least: f64,
    threads: usize,
    watch: &Watch,
) -> Result<Vec<Link>, Stopped> {
    // With the rows in order of size, those of a size that can reach `least` are a run in each column.
    let mut order: Vec<u32> = (0..rows.rows() as u32).collect();
    order.sort_by_key(|&row| rows.row(row as usize).len());
    let sorted = Sparse::from_rows(order.iter().map(|&row| rows.row(row as usize).iter().copied()), rows.columns());
    let sizes: Vec<u32> = sorted.iter().map(|row| row.len() as u32).collect();
    let columns = sorted.transposed();
    let point = |row: u32| &points[row as usize * width..][..width];

    let start = || (Vec::new(), vec![0u32; order.len()], vec![0u32; order.len() + 1]);
    let search = |(links, shared, met): &mut (Vec<Link>, Vec<u32>, Vec<u32>), rank: usize| {
        let (row, size) = (order[rank], f64::from(sizes[rank]));
        let low = sizes.partition_point(|&other| f64::from(other) / size < least) as u32;
        let high = sizes.partition_point(|&other| size / f64::from(other) >= least) as u32;
        let mut found = 0;
        for &(column, _) in sorted.row(rank) {
            let column = columns.row(column as usize);
            let run = column.partition_point(|entry| entry.0 < low)..column.partition_point(|entry| entry.0 < high);
            for &(other, _) in &column[run] {
                // Written without a branch, which would be mispredicted half of the time.
                met[found] = other;
                found += usize::from(shared[other as usize] == 0);
                shared[other as usize] += 1;
            }
        }
        let mut best = (f64::INFINITY, 1.0, row);
        for &other in &met[..found] {
            let both = f64::from(std::mem::take(&mut shared[other as usize]));
            let similarity = both / (size + f64::from(sizes[other as usize]) - both);
            if similarity >= least && other as usize != rank {
                let other = order[other as usize];
                let square: f64 = point(row).iter().zip(point(other)).map(|(a, b)| (a - b) * (a - b)).sum();
                let candidate = ((1.0 - similarity) * square.sqrt(), 1.0 - similarity, other);
                if candidate < best {
                    best = candidate;
                }
            }
        }
        links.extend((best.2 != row).then_some((row, best.2, best.0)));
        watch.check()
    };
    let mut links: Vec<Link> =
        share(order.len(), threads, start, search)?.into_iter().flat_map(|state| state.0).collect();
    links.sort_by_key(|link| link.0);
    Ok(links)
}
