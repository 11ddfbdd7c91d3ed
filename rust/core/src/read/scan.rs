//! Finds line ends and separators 64 bytes at a time, with the vector instructions that every x86-64 and Arm
//! processor has. Lines of tagged text are about 13 bytes long, too short to repay a call to `memchr` each.

use wide::u8x16;

/// A bit for each of the 64 bytes from `at` that equals `byte`.
#[inline(always)]
pub fn mask(text: &[u8], at: usize, byte: u8) -> u64 {
    let Some(window) = text[at..].first_chunk::<64>() else {
        return text[at..].iter().rev().fold(0, |bits, &other| bits << 1 | u64::from(other == byte));
    };
    let bits = |lane: &[u8; 16]| u64::from(u8x16::new(*lane).simd_eq(u8x16::splat(byte)).to_bitmask());
    window.as_chunks().0.iter().rev().fold(0, |all, lane| all << 16 | bits(lane))
}

/// How many bytes `line_ends` looks at in one call.
pub const STRETCH: usize = 16 << 10;

/// The positions of the newlines in the stretch of `text` that starts at `from`.
#[inline(always)]
pub fn line_ends<'a>(text: &[u8], from: usize, ends: &'a mut [u32; STRETCH + 8]) -> &'a [u32] {
    let mut found = 0;
    for at in (from..text.len().min(from + STRETCH)).step_by(64) {
        let mut bits = mask(text, at, b'\n');
        let (mut next, count) = (found, bits.count_ones() as usize);
        found += count;
        // Eight at a time, needed or not, so that the loop's exit can be predicted.
        loop {
            for end in &mut ends[next..next + 8] {
                *end = at as u32 + bits.trailing_zeros();
                bits &= bits.wrapping_sub(1);
            }
            next += 8;
            if bits == 0 {
                break;
            }
        }
    }
    &ends[..found]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_the_newlines_that_a_plain_search_finds() {
        for gap in [1, 2, 7, 13, 100] {
            let text: Vec<u8> = (0..9000).map(|i| if i % gap == 0 { b'\n' } else { b'a' }).collect();
            let found = (0..text.len()).step_by(STRETCH).flat_map(|at| line_ends(&text, at, &mut [0; _]).to_vec());
            assert!(found.eq(memchr::memchr_iter(b'\n', &text).map(|at| at as u32)));
        }
    }
}
