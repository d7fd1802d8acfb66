//! Finds the texts in an input, through any stack of compression and archives, and within limits.

use std::cell::{Cell, RefCell};
use std::io::{self, Read};

use super::ahead::Ahead;
use super::packing::{HEAD, Packing};
use super::{Loss, decode, tar, xz, zip, zstd};

pub const MOST_LAYERS: usize = 8;
pub const MOST_MEMBERS: usize = 50_000;
/// Decompression may yield this much, and `MOST_RATIO` bytes more for each one of the input.
pub const FREE_BYTES: u64 = 2 << 30;
pub const MOST_RATIO: u64 = 200;
/// The memory that xz's dictionary or zstd's window may take. Each one inside another gets a quarter.
const MOST_HISTORY: u32 = 129 << 20;
/// The end of a member's path that is kept.
const LONGEST_PATH: usize = 256;

/// What the layers of one input share.
#[derive(Default)]
struct Account {
    /// The bytes that decompressors have yielded, and that the input has paid for.
    spent: Cell<u64>,
    earned: Cell<u64>,
    members: Cell<usize>,
    /// The limit that ended the reading.
    stop: RefCell<Option<Loss>>,
    losses: RefCell<Vec<(String, Loss)>>,
}

/// Ends quietly at an error or a limit, so that what came before is analysed.
struct Guarded<'a, R> {
    inner: R,
    account: &'a Account,
    counter: &'a Cell<u64>,
    ended: Option<io::Result<()>>,
}

impl<R: Read> Read for Guarded<'_, R> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        let Account { spent, earned, stop, .. } = self.account;
        if spent.get() > FREE_BYTES + earned.get().saturating_mul(MOST_RATIO) {
            stop.borrow_mut().get_or_insert(Loss::TooLarge);
        }
        while self.ended.is_none() && stop.borrow().is_none() && !into.is_empty() {
            match self.inner.read(into) {
                Ok(0) => self.ended = Some(Ok(())),
                Ok(count) => {
                    self.counter.set(self.counter.get() + count as u64);
                    return Ok(count);
                }
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => self.ended = Some(Err(error)),
            }
        }
        Ok(0)
    }
}

/// A place in the stack of layers.
#[derive(Clone, Copy)]
pub struct Layer<'a> {
    account: &'a Account,
    name: &'a str,
    depth: usize,
    history: u32,
}

/// Takes a text's name and its bytes. Reading them never fails.
pub type Visit<'a> = dyn FnMut(&str, &mut dyn Read) + 'a;

/// Passes each text in `input` to `visit`; an archive's members are called `name/member`. Returns what could not
/// be read, by name, and any error of `input` itself.
pub fn texts(name: &str, input: impl Read, visit: &mut Visit) -> (Vec<(String, Loss)>, io::Result<()>) {
    let account = Account::default();
    let mut source = Guarded { inner: input, account: &account, counter: &account.earned, ended: None };
    Layer { account: &account, name, depth: 0, history: MOST_HISTORY }.open(&mut source, visit);
    let result = source.ended.unwrap_or(Ok(()));
    let stop = account.stop.into_inner().map(|loss| (name.to_string(), loss));
    (stop.into_iter().chain(account.losses.into_inner()).collect(), result)
}

impl Layer<'_> {
    pub fn open(self, source: &mut dyn Read, visit: &mut Visit) {
        let mut source = Ahead::new(source);
        let Some(packing) = Packing::of(source.ahead(HEAD)) else {
            return visit(self.name, &mut decode(source));
        };
        if self.depth == MOST_LAYERS {
            return self.lose(Loss::TooDeep);
        }
        let known = self.account.losses.borrow().len();
        let inner = Self { depth: self.depth + 1, ..self };
        let frugal = Self { history: self.history / 4, ..inner };
        let result = match packing {
            Packing::Gzip => inner.inflate(flate2::bufread::MultiGzDecoder::new(source), visit),
            Packing::Bzip2 => inner.inflate(bzip2::bufread::MultiBzDecoder::new(source), visit),
            Packing::Zstd => frugal.inflate(zstd::Frames::new(source, self.history), visit),
            Packing::Xz => frugal.inflate(xz::Streams::new(source, self.history), visit),
            Packing::Zip => zip::read(inner, source, visit),
            Packing::Tar => tar::read(inner, source, visit),
            Packing::Other(format) => return self.lose(Loss::Unsupported(format!("{format} data"))),
        };
        // One cut ends every layer around it early.
        let is_told =
            self.account.losses.borrow()[known..].iter().any(|(_, it)| matches!(it, Loss::Truncated(_)));
        if let Some(error) = result.err().filter(|_| !is_told) {
            self.lose(Loss::of(packing.name(), &error));
        }
    }

    /// Opens what a decompressor yields.
    pub fn inflate(self, decoder: impl Read, visit: &mut Visit) -> io::Result<()> {
        let account = self.account;
        let mut guarded = Guarded { inner: decoder, account, counter: &account.spent, ended: None };
        self.open(&mut guarded, visit);
        // An archive ends before its stream does, and the checksum comes last.
        io::copy(&mut guarded, &mut io::sink())?;
        guarded.ended.unwrap_or(Ok(()))
    }

    /// Runs `read` in the layer of an archive's member, unless a limit has ended the reading.
    pub fn member<T>(self, path: &[u8], read: impl FnOnce(Layer) -> T) -> Option<T> {
        let Account { members, stop, .. } = self.account;
        if members.replace(members.get() + 1) == MOST_MEMBERS {
            stop.borrow_mut().get_or_insert(Loss::TooMany);
        }
        let path = String::from_utf8_lossy(&path[path.len().saturating_sub(LONGEST_PATH)..]);
        let path = path.trim_start_matches("./");
        let name = if self.name.is_empty() { path.into() } else { format!("{}/{path}", self.name) };
        let goes_on = stop.borrow().is_none();
        goes_on.then(|| read(Layer { name: &name, ..self }))
    }

    pub fn lose(self, loss: Loss) {
        if self.account.stop.borrow().is_none() {
            self.account.losses.borrow_mut().push((self.name.into(), loss));
        }
    }
}
