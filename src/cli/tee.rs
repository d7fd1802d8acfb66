//! `--tee`: passes an input on as it arrives, and keeps doing so whatever happens to the analysis or the output.
//!
//! A job dies when it writes to a pipe that nobody reads, so nothing but the end of the input ends the reading.

use std::io::{self, Cursor, IsTerminal, Read, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use signal_hook::consts::{SIGINT, SIGTERM};

use super::terminal::{Input, say};

const CHUNK: usize = 64 << 10;
/// The chunks by which the analysis may lag before the job has to wait.
const LAG: usize = 64;
const POLL: Duration = Duration::from_millis(100);
/// How long a job has for its last words after a signal. Slurm and Kubernetes kill it 30 seconds after SIGTERM.
const AFTER_INTERRUPT: Duration = Duration::from_secs(2);
const AFTER_TERMINATE: Duration = Duration::from_secs(25);

/// The signals that ask for the report, in place of ending the process.
pub struct Signals {
    interrupted: Arc<AtomicBool>,
    terminated: Arc<AtomicBool>,
    /// Once one has come: until when the input may go on, if there is a limit.
    deadline: Option<Option<Instant>>,
}

impl Signals {
    pub fn catch() -> io::Result<Self> {
        let (interrupted, terminated) = Default::default();
        signal_hook::flag::register(SIGINT, Arc::clone(&interrupted))?;
        signal_hook::flag::register(SIGTERM, Arc::clone(&terminated))?;
        Ok(Self { interrupted, terminated, deadline: None })
    }

    fn say_stop(&mut self) -> bool {
        let [interrupted, terminated] =
            [&self.interrupted, &self.terminated].map(|it| it.swap(false, Ordering::Relaxed));
        let after = |wait| Some(Some(Instant::now() + wait));
        match self.deadline {
            Some(_) if interrupted || terminated => self.deadline = after(Duration::ZERO),
            None if terminated => self.deadline = after(AFTER_TERMINATE),
            // The job got the same Ctrl-C, and may take minutes to save its state.
            None if interrupted && io::stderr().is_terminal() => {
                say("logdoc: the report follows when the job ends; press Ctrl-C again to have it now");
                self.deadline = Some(None);
            }
            None if interrupted => self.deadline = after(AFTER_INTERRUPT),
            _ => {}
        }
        self.deadline.flatten().is_some_and(|deadline| Instant::now() >= deadline)
    }
}

pub struct Tee<'a> {
    chunks: mpsc::Receiver<io::Result<Vec<u8>>>,
    current: Cursor<Vec<u8>>,
    signals: &'a mut Signals,
}

impl<'a> Tee<'a> {
    pub fn new(input: Input, signals: &'a mut Signals) -> Self {
        let (sender, chunks) = mpsc::sync_channel(LAG);
        thread::spawn(move || pass_on(input, &sender));
        Self { chunks, current: Cursor::default(), signals }
    }

    /// Passes the rest on, and tells whether the last line lacks its end.
    pub fn finish(mut self) -> io::Result<bool> {
        io::copy(&mut self, &mut io::sink())?;
        Ok(self.current.get_ref().last().is_some_and(|byte| *byte != b'\n'))
    }
}

impl Read for Tee<'_> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        while self.current.position() == self.current.get_ref().len() as u64 {
            if self.signals.say_stop() {
                return Ok(0);
            }
            match self.chunks.recv_timeout(POLL) {
                Ok(chunk) => self.current = Cursor::new(chunk?),
                Err(mpsc::RecvTimeoutError::Timeout) => {}
                Err(mpsc::RecvTimeoutError::Disconnected) => return Ok(0),
            }
        }
        self.current.read(into)
    }
}

/// A fault in the analysis must not end the job either.
impl Drop for Tee<'_> {
    fn drop(&mut self) {
        let _ = io::copy(self, &mut io::sink());
    }
}

fn pass_on(mut input: Input, sender: &mpsc::SyncSender<io::Result<Vec<u8>>>) {
    let (mut buffer, mut has_complained) = (vec![0; CHUNK], false);
    loop {
        let chunk = match input.read(&mut buffer) {
            Ok(0) => return,
            Ok(count) => &buffer[..count],
            Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
            Err(error) => return drop(sender.send(Err(error))),
        };
        // A full disk may have room again later.
        match write_through(chunk) {
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe && !has_complained => {
                say(&format!("logdoc: cannot pass the input on: {error}"));
                has_complained = true;
            }
            _ => {}
        }
        let _ = sender.send(Ok(chunk.to_vec()));
    }
}

/// Another program on the same terminal or pipe may have made it non-blocking.
fn write_through(mut bytes: &[u8]) -> io::Result<()> {
    let mut stdout = io::stdout().lock();
    loop {
        let step =
            if bytes.is_empty() { stdout.flush().map(|()| None) } else { stdout.write(bytes).map(Some) };
        match step {
            Ok(None) => return Ok(()),
            Ok(Some(0)) => return Err(io::ErrorKind::WriteZero.into()),
            Ok(Some(count)) => bytes = &bytes[count..],
            Err(error) if matches!(error.kind(), io::ErrorKind::WouldBlock | io::ErrorKind::Interrupted) => {
                thread::sleep(POLL / 10)
            }
            Err(error) => return Err(error),
        }
    }
}
