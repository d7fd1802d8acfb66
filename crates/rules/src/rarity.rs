//! Chooses the pieces of an anchor that healthy logs are least likely to contain.

use crate::pieces::STRIDE;

/// Words that training logs repeat, in two degrees. A poor list costs speed, never a match.
const ON_EVERY_LINE: &str = " step train_time training train_loss loss= loss: val_loss validation evaluation accuracy epoch \
    iteration global_step grad_norm time_ms event_type namespace metadata lineno\": value logging_writer.py: /workspace/ \
    interval_start init_start num_examples accumulated duration preemption_count distributed initialization ";
const COMMON: &str = " batch_size learning_rate samples tokens throughput seconds elapsed timestamp info debug warning logger \
    metrics score file rank world_size local_rank device cuda torch. tensor model. module. self. return import from python \
    weight layer forward backward optimizer parameter attention dtype float memory allocated checkpoint saving loading \
    dataset config default initialized running starting finished completed version number count total nccl channel \
    connected the and for with not this that is in of to on at none true false valid operation block spec result \
    submission_runner parser enabled available variable check group using scale output input image generate inference \
    runtime argument float32 support kernel error storage unused suppress following transformers benchmark prediction \
    function implemented deprecated state_dict segmentation eval_data warmup pretrained precision cannot consider please \
    instead packages triton num_heads cache shape size type class test_ update instance config.json batch-size \
    /usr/local/lib/ /home/ /opt/ .py 00000 ----- ===== ";

/// The length of the stretches whose frequency is estimated.
const GRAM: usize = 5;
const SLOTS: usize = 1 << 15;
/// What one appearance in each list counts for, against one in an anchor.
const WEIGHTS: [u16; 2] = [2000, 200];

/// How common each gram is. What many anchors share is the field's everyday vocabulary.
pub struct Common(Vec<u16>);

fn slot(gram: &[u8]) -> usize {
    let folded = gram.iter().fold(0_u64, |word, byte| word << 8 | u64::from(byte | 0x20));
    (folded.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 49) as usize
}

impl Common {
    /// Counts the grams of `anchors` and of the usual words.
    pub fn new<'a>(anchors: impl Iterator<Item = &'a str>) -> Self {
        let mut counts = vec![0_u16; SLOTS];
        for (text, weight) in
            anchors.map(|anchor| (anchor, 1)).chain([ON_EVERY_LINE, COMMON].into_iter().zip(WEIGHTS))
        {
            for slot in text.as_bytes().windows(GRAM).map(slot) {
                counts[slot] = counts[slot].saturating_add(weight);
            }
        }
        Self(counts)
    }

    /// Where the rarest piece of each alignment starts. Ties go to the later one, since messages begin alike.
    pub fn rarest_pieces(&self, anchor: &[u8]) -> [usize; STRIDE] {
        let cost = |gram: &[u8]| {
            // A gram that spans two words is rarer than either word.
            let is_in_one_word = gram[1..GRAM - 1].iter().all(u8::is_ascii_alphabetic);
            let is_number = !gram.iter().any(u8::is_ascii_alphabetic);
            u32::from(self.0[slot(gram)])
                + 20 * u32::from(is_in_one_word)
                + u32::from(WEIGHTS[1]) * u32::from(is_number)
        };
        let costs: Vec<_> = anchor.windows(GRAM).map(cost).collect();
        // A piece's first gram is hashed whole, and the later ones in part or, past the anchor's end, not at all.
        let of_piece = |start: &usize| {
            let later =
                (1..=3).map(|shift| costs.get(start + shift).copied().unwrap_or(2 * u32::from(WEIGHTS[0])));
            3 * costs[*start] + later.sum::<u32>()
        };
        std::array::from_fn(|first| {
            (first..costs.len()).step_by(STRIDE).rev().min_by_key(of_piece).unwrap_or(first)
        })
    }
}
