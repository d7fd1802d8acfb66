//! The first pass of the scanner: which samples of a text could be a piece of an anchor.

use logdoc_rules::pieces::{STRIDE, hash};

/// The samples in a block, one bit each in its result.
pub const SAMPLES: usize = 64;
pub const BLOCK: usize = SAMPLES * STRIDE;
/// A block's bytes, and those after them that its last sample reads.
type Block = [u8; BLOCK + 8 - STRIDE];

const WORD_BITS: u32 = 15;
/// Where in a hash the numbers of its three bits lie.
const BITS: [i32; 3] = [12, 7, 2];

/// A Bloom filter of 128 KiB, with all of a hash's bits in one word.
pub struct Filter(Box<[u32; 1 << WORD_BITS]>);

fn word(hash: u32) -> usize {
    (hash >> (32 - WORD_BITS)) as usize
}

fn blocks(text: &[u8]) -> impl Iterator<Item = &Block> {
    (0..).step_by(BLOCK).map_while(|at| text.get(at..)?.first_chunk())
}

impl Filter {
    pub fn new(hashes: impl Iterator<Item = u32>) -> Self {
        let mut words: Box<[u32; _]> = vec![0; 1 << WORD_BITS].try_into().expect("it has that length");
        for hash in hashes {
            words[word(hash)] |= BITS.iter().fold(0, |bits, at| bits | 1 << (hash >> at & 31));
        }
        Self(words)
    }

    pub fn passes(&self, hash: u32) -> bool {
        BITS.iter().fold(1, |all, at| all & self.0[word(hash)] >> (hash >> at & 31)) == 1
    }

    /// Gives each block of `text` a word of `passed`, in which bit `n` is set where its sample `n` passes.
    pub fn run(&self, text: &[u8], passed: &mut [u64]) {
        #[cfg(target_arch = "x86_64")]
        if std::arch::is_x86_feature_detected!("avx2") {
            // SAFETY: the processor has AVX2, as was just checked.
            #[expect(unsafe_code)]
            return unsafe { self.run_avx2(text, passed) };
        }
        self.run_portable(text, passed);
    }

    /// Hashing, loading and testing are loops of their own, so that the first and last become vector code on any
    /// processor, with or without a gather.
    fn run_portable(&self, text: &[u8], passed: &mut [u64]) {
        for (block, passed) in blocks(text).zip(passed) {
            let hashes: [u32; SAMPLES] =
                std::array::from_fn(|sample| hash(std::array::from_fn(|at| block[sample * STRIDE + at])));
            let words = hashes.map(|hash| self.0[word(hash)]);
            let flags: [u8; SAMPLES] = std::array::from_fn(|sample| {
                BITS.iter().fold(1, |all, at| all & words[sample] >> (hashes[sample] >> at & 31)) as u8
            });
            // The multiplication moves the low bit of each of eight bytes into the top byte.
            let pack = |eight: &[u8; 8]| u64::from_le_bytes(*eight).wrapping_mul(0x0102_0408_1020_4080) >> 56;
            *passed = flags.as_chunks().0.iter().rev().fold(0, |bits, eight| bits << 8 | pack(eight));
        }
    }

    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx2")]
    #[expect(unsafe_code)]
    fn run_avx2(&self, text: &[u8], passed: &mut [u64]) {
        use std::arch::x86_64::*;

        use logdoc_rules::pieces::{MASK, MULTIPLIERS};

        let each = |word: u32| _mm256_set1_epi32(word.cast_signed());
        for (block, passed) in blocks(text).zip(passed) {
            let half = |at: usize, which: usize| {
                let bytes: &[u8] = &block[at + 4 * which..][..32];
                // SAFETY: `bytes` is 32 bytes long, and this load needs no alignment.
                let loaded = unsafe { _mm256_loadu_si256(bytes.as_ptr().cast()) };
                _mm256_mullo_epi32(
                    _mm256_and_si256(loaded, each((MASK >> (32 * which)) as u32)),
                    each(MULTIPLIERS[which]),
                )
            };
            let mut bits = 0;
            for first in (0..SAMPLES).step_by(8) {
                let hash = _mm256_add_epi32(half(first * STRIDE, 0), half(first * STRIDE, 1));
                let index = _mm256_srli_epi32::<{ 32 - WORD_BITS as i32 }>(hash);
                // SAFETY: each index has WORD_BITS bits, and the table has that power of two of 4-byte words.
                let words = unsafe { _mm256_i32gather_epi32::<4>(self.0.as_ptr().cast(), index) };
                let bit = |number| _mm256_srlv_epi32(words, _mm256_and_si256(number, each(31)));
                let two = _mm256_and_si256(
                    bit(_mm256_srli_epi32::<{ BITS[0] }>(hash)),
                    bit(_mm256_srli_epi32::<{ BITS[1] }>(hash)),
                );
                let all = _mm256_slli_epi32::<31>(_mm256_and_si256(
                    two,
                    bit(_mm256_srli_epi32::<{ BITS[2] }>(hash)),
                ));
                bits |= u64::from(_mm256_movemask_ps(_mm256_castsi256_ps(all)).cast_unsigned()) << first;
            }
            *passed = bits;
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 64, rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn the_vector_kernel_agrees_with_its_portable_twin(block: Block, chosen: u64, noise in 0..60_000_u32) {
            let of = |sample: usize| hash(std::array::from_fn(|at| block[sample * STRIDE + at]));
            let wanted = (0..SAMPLES).filter(|sample| chosen >> sample & 1 == 1).map(of);
            let filter = Filter::new(wanted.chain((0..noise).map(|it| it.wrapping_mul(0x9e37_79b1))));
            let plain = (0..SAMPLES).fold(0, |bits, sample| bits | u64::from(filter.passes(of(sample))) << sample);
            let (mut vector, mut portable) = ([0], [0]);
            filter.run(&block, &mut vector);
            filter.run_portable(&block, &mut portable);
            prop_assert_eq!((vector, portable, plain & chosen), ([plain], [plain], chosen));
        }
    }
}
