//! One quick look at every byte: how many lines there are, and which passes could find anything.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Survey {
    pub lines: u64,
    /// An escape character or a zero byte.
    pub has_controls: bool,
    pub has_non_ascii: bool,
    pub has_ampersand: bool,
}

const LANES: usize = 32;

impl Survey {
    pub fn of(text: &[u8]) -> Self {
        #[cfg(target_arch = "x86_64")]
        if std::arch::is_x86_feature_detected!("avx2") {
            // SAFETY: the processor has AVX2, as was just checked.
            #[expect(unsafe_code)]
            return unsafe { Self::with_avx2(text) };
        }
        Self::portable(text)
    }

    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx2")]
    #[expect(unsafe_code)]
    fn with_avx2(text: &[u8]) -> Self {
        use std::arch::x86_64::*;

        let (blocks, rest) = text.as_chunks::<LANES>();
        let (each, zero) = (|byte: u8| _mm256_set1_epi8(byte.cast_signed()), _mm256_setzero_si256());
        let (mut sums, mut high, mut ampersands, mut least) = (zero, zero, zero, each(1));
        for run in blocks.chunks(u8::MAX.into()) {
            let mut counts = zero;
            for block in run {
                // SAFETY: `block` is 32 bytes long, and this load needs no alignment.
                let bytes = unsafe { _mm256_loadu_si256(block.as_ptr().cast()) };
                counts = _mm256_sub_epi8(counts, _mm256_cmpeq_epi8(bytes, each(b'\n')));
                high = _mm256_or_si256(high, bytes);
                ampersands = _mm256_or_si256(ampersands, _mm256_cmpeq_epi8(bytes, each(b'&')));
                least = _mm256_min_epu8(least, _mm256_min_epu8(bytes, _mm256_xor_si256(bytes, each(0x1b))));
            }
            sums = _mm256_add_epi64(sums, _mm256_sad_epu8(counts, zero));
        }
        let sums = [
            _mm256_extract_epi64::<0>(sums),
            _mm256_extract_epi64::<1>(sums),
            _mm256_extract_epi64::<2>(sums),
            _mm256_extract_epi64::<3>(sums),
        ];
        let any = |lanes| _mm256_movemask_epi8(lanes) != 0;
        let (lines, has_controls) =
            (sums.iter().sum::<i64>().cast_unsigned(), any(_mm256_cmpeq_epi8(least, zero)));
        let most = Self { lines, has_controls, has_non_ascii: any(high), has_ampersand: any(ampersands) };
        if rest.is_empty() { most } else { most.and(Self::portable(rest)) }
    }

    /// Written lane by lane and without branches, which the compiler turns into vector code.
    fn portable(text: &[u8]) -> Self {
        let (blocks, rest) = text.as_chunks::<LANES>();
        let mut padded = [b' '; LANES];
        padded[..rest.len()].copy_from_slice(rest);
        let (mut lines, [mut controls, mut high, mut ampersands]) = (0, [[0_u8; LANES]; 3]);
        for run in blocks.chunks(u8::MAX.into()).chain([&[padded][..]]) {
            let mut counts = [0_u8; LANES];
            for block in run {
                for (lane, &byte) in block.iter().enumerate() {
                    let mask = |holds: bool| u8::from(holds).wrapping_neg();
                    counts[lane] = counts[lane].wrapping_sub(mask(byte == b'\n'));
                    controls[lane] |= mask(byte == 0x1b) | mask(byte == 0);
                    high[lane] |= byte;
                    ampersands[lane] |= mask(byte == b'&');
                }
            }
            lines += counts.iter().map(|count| u64::from(*count)).sum::<u64>();
        }
        let any = |lanes: [u8; LANES]| !lanes.is_ascii();
        Self { lines, has_controls: any(controls), has_non_ascii: any(high), has_ampersand: any(ampersands) }
    }

    pub fn and(self, other: Self) -> Self {
        Self {
            lines: self.lines + other.lines,
            has_controls: self.has_controls || other.has_controls,
            has_non_ascii: self.has_non_ascii || other.has_non_ascii,
            has_ampersand: self.has_ampersand || other.has_ampersand,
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
        fn both_forms_agree_with_a_plain_count(lines in 0..20_000_usize, tail in "[a\n]{0,70}[\\x00\\x1bé&a]{0,2}") {
            let text = "\n".repeat(lines) + &tail;
            let plain = Survey {
                lines: text.matches('\n').count() as u64,
                has_controls: text.contains(['\0', '\x1b']),
                has_non_ascii: !text.is_ascii(),
                has_ampersand: text.contains('&'),
            };
            prop_assert_eq!((Survey::of(text.as_bytes()), Survey::portable(text.as_bytes())), (plain, plain));
        }
    }
}
