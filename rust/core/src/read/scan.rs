//! Finds line ends and separators 64 bytes at a time, with the vector instructions that every x86-64 and Arm
//! processor has. Lines of tagged text are about 13 bytes long, too short to repay a call to `memchr` each.

use wide::u8x16;

/// A bit for each of the 64 bytes from `at` that equals `byte`.
#[inline(always)]
pub fn mask(text: &[u8], at: usize, byte: u8) -> u64 {
    let Some(window) = text[at..].first_chunk::<64>() else {
        return text[at..].iter().rev().fold(0, |bits, &other| bits << 1 | u64::from(other == byte));
    };
    let bits = |lane: &[u8; 16]| u64::from(u8x16::from(*lane).simd_eq(u8x16::splat(byte)).to_bitmask());
    window.as_chunks().0.iter().rev().fold(0, |all, lane| all << 16 | bits(lane))
}

/// How many bytes `line_ends` looks at in one call.
pub const STRETCH: usize = 16 << 10;

/// Room for the ends of a stretch's lines, and for those that are written past them.
pub type Ends = [u32; STRETCH + 16];

/// The positions of the newlines in the stretch of `text` that starts at `from`.
#[inline(always)]
pub fn line_ends<'a>(text: &[u8], from: usize, ends: &'a mut Ends) -> &'a [u32] {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx512vbmi2") && is_x86_feature_detected!("avx512bw") {
        // SAFETY: the processor has these instructions.
        return unsafe { compressed::line_ends(text, from, ends) };
    }
    gather(text, from, ends, lowest)
}

/// Eight at a time, needed or not, so that the loop's exit can be predicted.
#[inline(always)]
fn lowest(at: u32, bits: &mut u64) -> [u32; 8] {
    std::array::from_fn(|_| at + std::mem::replace(bits, *bits & bits.wrapping_sub(1)).trailing_zeros())
}

/// `take` gives the positions of the lowest `N` bits of a mask that starts at a position, and clears those bits.
#[inline(always)]
fn gather<'a, const N: usize>(
    text: &[u8],
    from: usize,
    ends: &'a mut Ends,
    take: impl Fn(u32, &mut u64) -> [u32; N],
) -> &'a [u32] {
    let mut found = 0;
    for at in (from..text.len().min(from + STRETCH)).step_by(64) {
        let mut bits = mask(text, at, b'\n');
        let mut next = found;
        found += bits.count_ones() as usize;
        loop {
            ends[next..next + N].copy_from_slice(&take(at as u32, &mut bits));
            next += N;
            if bits == 0 {
                break;
            }
        }
    }
    &ends[..found]
}

/// Newer x86-64 processors turn a mask into positions in one step, which is three times as fast.
#[cfg(target_arch = "x86_64")]
mod compressed {
    use std::arch::x86_64::*;

    #[target_feature(enable = "avx512vbmi2,avx512bw,bmi2,popcnt")]
    pub fn line_ends<'a>(text: &[u8], from: usize, ends: &'a mut super::Ends) -> &'a [u32] {
        let places = bytemuck::cast(std::array::from_fn::<u8, 64, _>(|at| at as u8));
        super::gather::<16>(text, from, ends, |at, bits| {
            let first = _mm512_cvtepu8_epi32(_mm512_castsi512_si128(_mm512_maskz_compress_epi8(*bits, places)));
            *bits = _pdep_u64(!0xffff, *bits);
            bytemuck::cast(_mm512_add_epi32(first, _mm512_set1_epi32(at as i32)))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_the_newlines_that_a_plain_search_finds() {
        for gap in [1, 2, 7, 13, 100] {
            let text: Vec<u8> = (0..40_000).map(|i| if i % gap == 0 { b'\n' } else { b'a' }).collect();
            let starts = || (0..text.len()).step_by(STRETCH);
            let found: Vec<_> = starts().flat_map(|at| line_ends(&text, at, &mut [0; _]).to_vec()).collect();
            assert!(memchr::memchr_iter(b'\n', &text).map(|at| at as u32).eq(found.iter().copied()));
            assert!(starts().flat_map(|at| gather(&text, at, &mut [0; _], lowest).to_vec()).eq(found));
        }
    }
}
