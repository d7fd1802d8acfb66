//! The C++ exception that ends a PyTorch process, with the frames that c10 prints after it.

use nom::bytes::complete::{tag, take_until};
use nom::character::complete::{char, digit1};
use nom::combinator::rest;
use nom::sequence::{delimited, preceded};
use nom::{IResult, Parser};

use super::{Format, traceback};
use crate::extract::frame::{Frame, Origin};
use crate::extract::lines::Line;
use crate::extract::observation::{Event, Exception, Observation};
use crate::extract::reader::{Claim, Reader};

const OPENING: &str = "terminate called after throwing an instance of '";
pub const FORMAT: Format = Format::new(&[OPENING], read).with_clues(&["terminate called"]);

/// How far the frames are looked for.
const EXTENT: usize = 24;

fn thrown(text: &str) -> IResult<&str, &str> {
    delimited((take_until(OPENING), tag(OPENING)), take_until("'"), char('\'')).parse(text)
}

/// `frame #0: c10::Error::Error(...) + 0x57 (0x7f01 in /env/site-packages/torch/lib/libc10.so)`
fn frame(text: &str) -> IResult<&str, &str> {
    let library = rest.map(|call: &str| call.rsplit(" in ").next().unwrap_or(call).trim_end_matches(')'));
    preceded((tag("frame #"), digit1, char(':')), library).parse(text)
}

fn read(reader: &mut Reader, line: &Line) {
    let Ok((_, kind)) = thrown(&line.text) else { return };
    reader.claim(line, Claim::Read);
    let what = reader.lines.after(line).take(4).find(|next| next.text.starts_with("what():"));
    let first = what.as_ref().unwrap_or(line);
    let text = first.text.strip_prefix("what():").map_or(first.text.clone(), |what| format!("{kind}:{what}"));
    let mut exception = Exception {
        kind: kind.into(),
        has_stack: true,
        quote: reader.quote(first, &text),
        ..Exception::default()
    };
    // Frame 0 is the innermost.
    let frames = reader.lines.after(first).take(EXTENT);
    exception.frames = frames.filter_map(|next| Some(Frame::in_file(frame(&next.text).ok()?.1))).collect();
    exception.frames.retain(|it| it.module().is_some());
    exception.frames.reverse();
    if exception.frames.is_empty() && kind.starts_with("c10::") {
        exception.frames.push(Frame::of(Origin::Library("torch".into())));
    }
    traceback::message(reader, first, &mut reader.lines.after(first).peekable(), &mut exception);
    reader.observations.push(Observation::Event(Event::Raised(vec![exception])));
}

#[cfg(test)]
mod tests {
    use crate::extract::observation::Observation;
    use crate::extract::testing::observe;

    #[test]
    fn the_message_and_the_library_that_threw_it_are_read() {
        let log = "terminate called after throwing an instance of 'c10::Error'
  what():  CUDA error: invalid device ordinal
Exception raised from check at CUDAException.cpp:44 (most recent call first):
frame #0: c10::Error::Error() + 0x57 (0x7f01 in /env/site-packages/torch/lib/libc10.so)";
        let [Observation::Event(event)] = &observe(log)[..1] else { panic!("no event") };
        assert_eq!(event.exceptions()[0].quote.text, "c10::Error: CUDA error: invalid device ordinal");
        assert_eq!(event.modules().collect::<Vec<_>>(), ["torch.lib.libc10"]);
        assert_eq!(event.matches().count(), 1);
    }
}
