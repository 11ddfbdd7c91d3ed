//! The topic counts of every column, as short lists in one block of memory.

use crate::cluster::Sparse;

#[derive(Clone, Copy, Default)]
pub struct Entry {
    pub topic: u32,
    pub count: u32,
}

pub struct Lists {
    /// The start and length of each list.
    spans: Vec<(u32, u32)>,
    entries: Vec<Entry>,
}

impl Lists {
    /// Empty lists. A column cannot hold more topics than it has pairs, which bounds the memory.
    pub fn new(counts: &Sparse<u32>, topics: usize) -> Self {
        let mut room = vec![0; counts.columns()];
        counts.iter().flatten().for_each(|&(column, count)| room[column as usize] += count);
        let mut end = 0;
        let spans = room.iter().map(|&pairs| {
            let start = end;
            end += pairs.min(topics as u32);
            (start, 0)
        });
        Self { spans: spans.collect(), entries: vec![Entry::default(); end as usize] }
    }

    pub fn columns(&self) -> usize {
        self.spans.len()
    }

    #[inline]
    pub fn get(&self, column: usize) -> &[Entry] {
        let (start, length) = self.spans[column];
        &self.entries[start as usize..][..length as usize]
    }

    /// Where a topic is in a column's list, or the list's length if it is not there.
    #[inline]
    pub fn find(&self, column: usize, topic: usize) -> usize {
        let list = self.get(column);
        list.iter().position(|entry| entry.topic as usize == topic).unwrap_or(list.len())
    }

    /// Counts one more of `topic`, which [`Self::find`] puts at `place`, and returns its count before.
    #[inline]
    pub fn add(&mut self, column: usize, place: usize, topic: usize) -> u32 {
        let (start, length) = &mut self.spans[column];
        let list = &mut self.entries[*start as usize..];
        if place == *length as usize {
            *length += 1;
            list[place] = Entry { topic: topic as u32, count: 0 };
        }
        let before = list[place].count;
        list[place].count += 1;
        // Common topics drift to the front, where searches end sooner.
        if before >= list[place / 2].count {
            list.swap(place, place / 2);
        }
        before
    }

    /// Counts one less of the topic at `place`. If that empties it, the last entry takes its place.
    #[inline]
    pub fn remove(&mut self, column: usize, place: usize) {
        let (start, length) = &mut self.spans[column];
        let list = &mut self.entries[*start as usize..];
        list[place].count -= 1;
        if list[place].count == 0 {
            *length -= 1;
            list[place] = list[*length as usize];
        }
    }
}
