//! Copies a log, and replaces its secrets and personal details on the way.

use std::collections::VecDeque;
use std::io::{self, Read, Write};
use std::ops::Range;

use super::finding::{Finding, Kind, Reach};
use super::pseudonyms::Pseudonyms;
use super::uncoloured::Uncoloured;
use super::{personal, secrets};
use crate::input::{Loss, is_binary, texts};

/// Blocks start at fixed offsets, so the result depends neither on the reads nor on the length of a line.
const BLOCK: usize = 256 * 1024;
/// What a block sees on each side. It exceeds the longest secret, which is a private key.
const MARGIN: usize = 16 * 1024;
/// The blocks that are held back, so that a name is also replaced before the line that gives it away.
const HELD: usize = 16;
/// The bytes by which a text is told from binary data.
const SAMPLE: u64 = 8192;

/// Rewrites logs so that they can be posted. A name gets the same pseudonym in all of them.
///
/// ```
/// let mut redactor = logdoc::Redactor::new();
/// let mut posted = Vec::new();
/// redactor.redact(&b"mkoch@gpu17:~$ ping 10.2.0.7 # from gpu17"[..], &mut posted)?;
/// assert_eq!(posted, b"anonuser1@anonhost1:~$ ping 198.18.0.1 # from anonhost1");
/// assert_eq!(redactor.replaced().hosts, 2);
/// # Ok::<(), std::io::Error>(())
/// ```
#[derive(Default)]
pub struct Redactor {
    pseudonyms: Pseudonyms,
    replaced: Replaced,
}

/// How many places a [`Redactor`] has changed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Replaced {
    /// Tokens, keys and passwords. Each line of a private key counts.
    pub secrets: u64,
    /// User names.
    pub users: u64,
    /// Host names.
    pub hosts: u64,
    /// IPv4, IPv6 and MAC addresses.
    pub addresses: u64,
    /// E-mail addresses.
    pub emails: u64,
}

struct Block {
    /// With its margins.
    text: Uncoloured,
    /// Where the text starts in the input.
    offset: u64,
    /// The raw text without the margins.
    own: Range<usize>,
    findings: Vec<Finding>,
}

impl Block {
    fn owns(&self, finding: &Finding) -> bool {
        self.own.contains(&self.text.raw_offset(finding.span.start))
    }
}

impl Redactor {
    /// A redactor that knows no name yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Copies `input` to `output` in bounded memory. All other bytes stay as they are, valid UTF-8 or not, except that
    /// compressed, archived and UTF-16 input comes out as plain text, with a heading before each file of an archive.
    ///
    /// The output trails the input by up to 4 MiB until the input ends.
    ///
    /// # Errors
    /// Those of `input` and `output`, and a part that is binary or cannot be unpacked, which is left out since its
    /// secrets cannot be seen. All that could be read is still written.
    pub fn redact(&mut self, input: impl Read, mut output: impl Write) -> io::Result<()> {
        let (mut written, mut binary) = (Ok(()), None);
        let (losses, read) = texts("", input, &mut |name, text| {
            let mut start = Vec::new();
            let _never_fails = text.take(SAMPLE).read_to_end(&mut start);
            if is_binary(&start) {
                binary.get_or_insert((name.to_string(), Loss::Binary));
            } else if written.is_ok() {
                let heading = if name.is_empty() { String::new() } else { format!("\n==> {name} <==\n") };
                written = self.copy(heading.as_bytes().chain(&start[..]).chain(text), &mut output);
            }
        });
        written.and(read)?;
        losses.into_iter().chain(binary).next().map_or(Ok(()), |(name, loss)| {
            let name = if name.is_empty() { "it" } else { &name };
            Err(io::Error::new(io::ErrorKind::InvalidData, loss.describe(name)))
        })
    }

    fn copy(&mut self, mut input: impl Read, mut output: impl Write) -> io::Result<()> {
        let (mut held, mut raw) = (VecDeque::new(), Vec::new());
        let (mut offset, mut start, mut written) = (0, 0, 0);
        let outcome = loop {
            let wanted = start + BLOCK + MARGIN;
            let outcome = input.by_ref().take((wanted - raw.len()) as u64).read_to_end(&mut raw);
            let is_last = raw.len() < wanted || outcome.is_err();
            let end = if is_last { raw.len() } else { start + BLOCK };
            let next = if is_last { Vec::new() } else { raw[end - MARGIN..].to_vec() };
            held.push_back(self.study(std::mem::replace(&mut raw, next), offset, start..end));
            if is_last {
                break outcome;
            }
            (offset, start) = (offset + (end - MARGIN) as u64, MARGIN);
            for block in held.drain(..held.len().saturating_sub(HELD)) {
                output.write_all(&self.rewrite(block, &mut written))?;
            }
        };
        for block in held {
            output.write_all(&self.rewrite(block, &mut written))?;
        }
        output.flush()?;
        outcome.map(drop)
    }

    /// What has been replaced so far, in all inputs.
    pub fn replaced(&self) -> Replaced {
        self.replaced
    }

    fn study(&mut self, raw: Vec<u8>, offset: u64, own: Range<usize>) -> Block {
        let mut block = Block { text: Uncoloured::new(raw), offset, own, findings: Vec::new() };
        let text = block.text.plain();
        let secrets = secrets::find(text);
        let mut findings = personal::find(text);
        findings.retain(|it| {
            let next = secrets.partition_point(|secret| secret.value.end <= it.span.start);
            secrets.get(next).is_none_or(|secret| it.span.end <= secret.value.start)
        });
        let secrets = secrets.into_iter();
        findings.extend(secrets.map(|it| Finding {
            span: it.value,
            kind: Kind::Secret,
            reach: Reach::Everywhere,
        }));
        findings.retain(|it| block.owns(it));
        self.pseudonyms.learn(text, &findings);
        block.findings = findings;
        block
    }

    /// `written` is how much of the input is done, which a replacement may carry past the end of a block.
    fn rewrite(&mut self, mut block: Block, written: &mut u64) -> Vec<u8> {
        let mut findings = std::mem::take(&mut block.findings);
        let (plain, raw) = (block.text.plain(), block.text.raw());
        findings.extend(self.pseudonyms.repeats(plain).into_iter().filter(|it| block.owns(it)));
        findings.sort_by_key(|it| (it.span.start, std::cmp::Reverse(it.span.end)));
        let mut output = Vec::with_capacity(block.own.len());
        let mut at = (*written - block.offset) as usize;
        for finding in findings {
            let start = block.text.raw_offset(finding.span.start);
            let end = block.text.raw_offset(finding.span.end - 1) + 1;
            let name = &plain[finding.span.clone()];
            let is_due = start >= at || finding.kind == Kind::Secret && end > at;
            let Some(pseudonym) = is_due.then(|| self.pseudonyms.of(name, &finding)).flatten() else {
                continue;
            };
            output.extend_from_slice(&raw[at..start.max(at)]);
            output.extend_from_slice(pseudonym.as_bytes());
            output.extend(block.text.colours_within(finding.span).flatten());
            at = end;
            *match finding.kind {
                Kind::Secret => &mut self.replaced.secrets,
                Kind::User => &mut self.replaced.users,
                Kind::Host | Kind::Domain => &mut self.replaced.hosts,
                Kind::Ipv4 | Kind::Ipv6 | Kind::Mac => &mut self.replaced.addresses,
                Kind::Email => &mut self.replaced.emails,
            } += 1;
        }
        output.extend_from_slice(&raw[at..block.own.end.max(at)]);
        *written = block.offset + block.own.end.max(at) as u64;
        output
    }
}
