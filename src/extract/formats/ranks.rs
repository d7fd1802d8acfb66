//! What NCCL, c10d and torchrun tell of one rank: where it runs, and how far it got.

use nom::branch::alt;
use nom::bytes::complete::{tag, take_until};
use nom::character::complete::{u32, u64};
use nom::sequence::{delimited, preceded, terminated};
use nom::{IResult, Parser};

use super::Format;
use super::tokens::after_each;
use crate::extract::job::RankNote;
use crate::extract::lines::Line;
use crate::extract::observation::Observation;
use crate::extract::reader::Reader;

pub const FORMAT: Format =
    Format::new(&[" cudaDev ", "(local_rank: ", "enqueued work: ", "enqueued NCCL work: "], read)
        .anywhere()
        .with_clues(&["cudadev", "local_rank", "enqueued"]);

/// `node7:812:900 [2] NCCL INFO comm 0x1 rank 10 nranks 16 cudaDev 2`
fn communicator(text: &str) -> Option<RankNote> {
    let figures = |rest| {
        (u32::<_, ()>, preceded(tag(" nranks "), u32), preceded(tag(" cudaDev "), u32)).parse(rest).ok()
    };
    let (_, (rank, world, gpu)) = after_each(text, " rank ").find_map(figures)?;
    let host = text.split_once(" [")?.0.rsplit(' ').next()?.split(':').next().map(String::from);
    Some(RankNote { rank, world: Some(world), gpu: Some(gpu), host, ..RankNote::default() })
}

/// `rank : 10 (local_rank: 2)`, in torchrun's summary.
fn summary(text: &str) -> IResult<&str, (u32, u32)> {
    (preceded(tag("rank : "), u32), delimited(tag(" (local_rank: "), u32, tag(")"))).parse(text)
}

fn enqueued(text: &str) -> IResult<&str, u64> {
    preceded(
        (take_until("ast enqueued "), alt((tag("ast enqueued work: "), tag("ast enqueued NCCL work: ")))),
        u64,
    )
    .parse(text)
}

/// The rank that a line names as its own: `[Rank 3]`, `[rank: 3]`.
pub fn named(text: &str) -> Option<u32> {
    let closed = |rest| terminated(u32::<_, ()>, tag("]")).parse(rest).ok().map(|(_, rank)| rank);
    ["ank ", "ank: "].iter().find_map(|word| after_each(text, word).find_map(closed))
}

/// The rank that the line before a traceback speaks of.
pub fn announced(text: &str) -> Option<u32> {
    let words = ["rank ", "Rank ", "rank=", "-- Process "];
    words.iter().flat_map(|word| after_each(text, word)).find_map(|rest| Some(u32::<_, ()>(rest).ok()?.1))
}

fn read(reader: &mut Reader, line: &Line) {
    let text = line.text.as_str();
    let note = if let Ok((_, (rank, local))) = summary(text) {
        let host =
            reader.lines.previous_text(line).and_then(|it| Some(it.text.strip_prefix("host : ")?.into()));
        Some(RankNote { rank, local: Some(local), host, ..RankNote::default() })
    } else if let Ok((_, count)) = enqueued(text) {
        // Each process group counts its own collectives, and numbers its own ranks.
        let is_whole_world =
            !text.contains("[PG ") || ["[PG ID 0 ", "[PG 0 "].iter().any(|it| text.contains(it));
        let rank = line.rank.or_else(|| named(text)).filter(|_| is_whole_world);
        rank.map(|rank| RankNote { rank, enqueued: Some(count), ..RankNote::default() })
    } else {
        text.contains(" cudaDev ").then(|| communicator(text)).flatten()
    };
    let place = reader.place(line);
    reader.observations.extend(note.map(|note| Observation::Rank(place, note)));
}
