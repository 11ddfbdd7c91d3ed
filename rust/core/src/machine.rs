//! What the hot loops ask of the processor and the system: huge pages, prefetching and wide vectors.

use std::ops::{Deref, DerefMut};

use memmap2::MmapMut;

/// Zeroed memory that takes room only once it is used, on huge pages where the system has them.
/// The tables are read at random, and on small pages much of that time goes to translating addresses.
pub struct Pages(MmapMut);

impl Pages {
    pub fn new(bytes: usize) -> Pages {
        let map = MmapMut::map_anon(bytes).expect("out of memory for a table of words");
        // Only a hint, which some kernels refuse.
        #[cfg(target_os = "linux")]
        let _ = map.advise(memmap2::Advice::HugePage);
        Pages(map)
    }
}

impl Deref for Pages {
    type Target = [u8];

    #[inline(always)]
    fn deref(&self) -> &[u8] {
        &self.0
    }
}

impl DerefMut for Pages {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [u8] {
        &mut self.0
    }
}

/// Starts to fetch a value from memory.
#[inline(always)]
pub fn prefetch<T>(address: *const T) {
    let _address: *const i8 = address.cast();
    // SAFETY: every x86-64 processor has this instruction, which only hints, and takes any address.
    #[cfg(target_arch = "x86_64")]
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(_address);
    }
}

/// Runs code that is marked `#[inline(always)]` with the widest vector instructions that the processor has.
#[multiversion::multiversion(targets("x86_64+avx512vl+avx512bw+bmi1+bmi2+popcnt", "x86_64+avx2+bmi1+bmi2+popcnt"))]
pub fn vectorized<T>(work: impl FnOnce() -> T) -> T {
    work()
}

/// The places, counted from `first`, of those of the first 32 items that pass a test which few pass. The tests become
/// vector instructions, where a branch for each item would be slow.
#[inline(always)]
pub fn places<T: Copy, F: Fn(T) -> bool>(
    first: usize,
    items: &[T],
    test: F,
) -> impl Iterator<Item = usize> + use<T, F> {
    let gather = |items: &[T]| items.iter().enumerate().fold(0, |bits, (at, &item)| bits | u32::from(test(item)) << at);
    let mut bits = if let Some(chunk) = items.first_chunk::<32>() { gather(chunk) } else { gather(items) };
    std::iter::from_fn(move || {
        let at = (bits != 0).then(|| first + bits.trailing_zeros() as usize)?;
        bits &= bits - 1;
        Some(at)
    })
}
