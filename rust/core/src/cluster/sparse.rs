//! Compressed sparse rows.

/// The arrays do not describe a matrix.
#[derive(Debug, thiserror::Error)]
#[error("the arrays do not describe a sparse matrix")]
pub struct Malformed;

/// A matrix as rows of (column, value).
#[derive(Clone, Debug, PartialEq)]
pub struct Sparse<T> {
    starts: Vec<usize>,
    entries: Vec<(u32, T)>,
    columns: usize,
}

impl<T: Copy + Default> Sparse<T> {
    /// Takes SciPy's three arrays.
    pub fn from_csr(starts: &[usize], indices: &[u32], values: &[T], columns: usize) -> Result<Self, Malformed> {
        let sound = starts.first() == Some(&0)
            && starts.last() == Some(&indices.len())
            && starts.is_sorted()
            && values.len() == indices.len()
            && indices.iter().all(|&column| (column as usize) < columns);
        let entries = indices.iter().copied().zip(values.iter().copied()).collect();
        sound.then(|| Self { starts: starts.to_vec(), entries, columns }).ok_or(Malformed)
    }

    /// Gives SciPy's three arrays.
    pub fn into_csr(self) -> (Vec<usize>, Vec<u32>, Vec<T>) {
        let (indices, values) = self.entries.into_iter().unzip();
        (self.starts, indices, values)
    }

    pub(super) fn new(columns: usize) -> Self {
        Self { starts: vec![0], entries: Vec::new(), columns }
    }

    pub(super) fn from_rows<R: IntoIterator<Item = (u32, T)>>(rows: impl Iterator<Item = R>, columns: usize) -> Self {
        let mut matrix = Self::new(columns);
        rows.for_each(|row| matrix.push(row));
        matrix
    }

    pub(super) fn push(&mut self, row: impl IntoIterator<Item = (u32, T)>) {
        self.entries.extend(row);
        self.starts.push(self.entries.len());
    }

    pub fn rows(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn columns(&self) -> usize {
        self.columns
    }

    pub(super) fn row(&self, row: usize) -> &[(u32, T)] {
        &self.entries[self.starts[row]..self.starts[row + 1]]
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &[(u32, T)]> {
        (0..self.rows()).map(|row| self.row(row))
    }

    /// The number of entries in each column.
    pub(super) fn column_sizes(&self) -> Vec<usize> {
        let mut sizes = vec![0; self.columns];
        self.entries.iter().for_each(|&(column, _)| sizes[column as usize] += 1);
        sizes
    }

    pub(super) fn transposed(&self) -> Self {
        let mut starts = vec![0];
        for size in self.column_sizes() {
            starts.push(starts[starts.len() - 1] + size);
        }
        let mut next = starts.clone();
        let mut entries = vec![(0, T::default()); self.entries.len()];
        for (row, cells) in self.iter().enumerate() {
            for &(column, value) in cells {
                entries[next[column as usize]] = (row as u32, value);
                next[column as usize] += 1;
            }
        }
        Self { starts, entries, columns: self.rows() }
    }
}
