//! Reads a text's windows on one thread, extracts them on several, and hands the results over in order.

use std::collections::{BTreeMap, VecDeque};
use std::io::Read;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Mutex, mpsc};

use crate::extract::{Extract, Extractor};
use crate::input::{Loss, Raw, Windows, is_binary};
use crate::normalize::Window;

/// Beyond this, reading is slower than scanning, and more threads would only take memory.
const MOST_THREADS: usize = 16;
/// The windows that wait beyond one for each other thread, so that none runs dry while this one works.
const WAITING: usize = 6;
/// The windows, and the observations in them, that may be done while an earlier one is not.
const MOST_AHEAD: usize = 256;
const MOST_HELD: usize = 16_384;

pub struct Pipeline {
    threads: usize,
    /// The other threads, started by the first text that is large enough to share out.
    pool: Option<rayon::ThreadPool>,
    windows: Windows,
}

impl Pipeline {
    pub fn new(threads: usize) -> Self {
        Self { threads: threads.clamp(1, MOST_THREADS), pool: None, windows: Windows::default() }
    }

    /// Reads `text` to its end. Says so if it is no text.
    pub fn read(
        &mut self,
        text: &mut dyn Read,
        extractor: &Extractor,
        closely: bool,
        mut fold: impl FnMut(Extract),
    ) -> Option<Loss> {
        let mut raw = self.windows.next(text);
        let loss = match raw.bytes() {
            bytes if raw.is_last && bytes.trim_ascii().is_empty() => Some(Loss::Empty),
            bytes => is_binary(bytes).then_some(Loss::Binary),
        };
        // Text may still follow a binary start, but chance would find versions and names in the noise.
        let extract = |raw: &Raw| extractor.extract(Window::of(raw), closely && loss.is_none());
        if !raw.is_last && self.threads > 1 && self.pool.is_none() {
            self.pool = rayon::ThreadPoolBuilder::new().num_threads(self.threads - 1).build().ok();
        }
        if let Some(pool) = self.pool.as_ref().filter(|_| !raw.is_last) {
            share_out(pool, &mut self.windows, raw, text, &extract, fold);
            return loss;
        }
        loop {
            fold(extract(&raw));
            let is_last = raw.is_last;
            self.windows.reuse(raw);
            if is_last {
                return loss;
            }
            raw = self.windows.next(text);
        }
    }
}

/// The calling thread reads, since a reader need not be `Send`, and extracts whenever the others have enough waiting.
fn share_out(
    pool: &rayon::ThreadPool,
    windows: &mut Windows,
    first: Raw,
    text: &mut dyn Read,
    extract: &(impl Fn(&Raw) -> Extract + Sync),
    mut fold: impl FnMut(Extract),
) {
    let (others, waiting) = (pool.current_num_threads(), Mutex::new(VecDeque::<(usize, Raw)>::new()));
    let queue = || waiting.lock().expect("nothing panics while it holds the queue");
    let (finished, results) = mpsc::channel();
    let work = |(index, raw): (usize, Raw)| {
        // A panic must reach the thread that waits for this result.
        let result = panic::catch_unwind(AssertUnwindSafe(|| extract(&raw)));
        let _ = finished.send((index, raw, result));
    };
    pool.in_place_scope_fifo(|scope| {
        let (mut next, mut ended, mut read, mut folded, mut done) =
            (Some(first), false, 0, 0, BTreeMap::new());
        while !ended || folded < read {
            let held = done.values().map(|it: &Extract| it.observations.len()).sum::<usize>();
            let may_read = !ended && done.len() < MOST_AHEAD && held < MOST_HELD;
            let mut awaited = None;
            if may_read {
                let raw = next.take().unwrap_or_else(|| windows.next(text));
                ended = raw.is_last;
                if queue().len() < others + WAITING {
                    queue().push_back((read, raw));
                    scope.spawn_fifo(|_| {
                        let task = queue().pop_front();
                        task.into_iter().for_each(work);
                    });
                } else {
                    work((read, raw));
                }
                read += 1;
            } else {
                let task = queue().pop_back();
                task.into_iter().for_each(work);
                awaited = results.recv().ok();
            }
            for (index, raw, result) in awaited.into_iter().chain(results.try_iter()) {
                windows.reuse(raw);
                done.insert(index, result.unwrap_or_else(|panic| panic::resume_unwind(panic)));
            }
            while let Some(extract) = done.remove(&folded) {
                fold(extract);
                folded += 1;
            }
        }
    });
}
