//! The time, memory and output that hostile input costs, at full size and at a tenth of it.

mod support;

use std::io::{self, Write};

use flate2::Compression;
use flate2::write::GzEncoder;
use support::{Result, stream};

const ERROR: &str = "RuntimeError: CUDA error: an illegal memory access was encountered\n";
const FRAME: &str = "  File \"/srv/app/model.py\", line 12, in forward\n    return self.inner(x)\n";

type Generator = fn(&mut dyn Write, usize) -> io::Result<()>;

fn repeat(out: &mut dyn Write, text: &str, count: usize) -> io::Result<()> {
    (0..count).try_for_each(|_| out.write_all(text.as_bytes()))
}

fn random(out: &mut dyn Write, bytes: usize) -> io::Result<()> {
    let mut state = 1_u64;
    (0..bytes / 8).try_for_each(|_| {
        state ^= state << 13;
        state ^= state >> 7;
        state ^= state << 17;
        out.write_all(&state.to_le_bytes())
    })
}

fn frames(out: &mut dyn Write, count: usize) -> io::Result<()> {
    out.write_all(b"Traceback (most recent call last):\n")?;
    (0..count).try_for_each(|line| out.write_all(FRAME.replace("12", &line.to_string()).as_bytes()))?;
    out.write_all(ERROR.as_bytes())
}

fn gzip(bytes: &[u8]) -> io::Result<Vec<u8>> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(bytes)?;
    encoder.finish()
}

const INPUTS: [(&str, usize, Generator); 9] = [
    ("a 1 GB line of one letter", 1_000_000, |out, count| repeat(out, &"x".repeat(1000), count)),
    ("a 1 GB line of words", 25_000_000, |out, count| {
        repeat(out, "step 1200 | loss 2.3104 | lr 3.00e-04 | ", count)
    }),
    ("200 MB of random bytes", 200_000_000, random),
    ("2 million repeated errors", 2_000_000, |out, count| repeat(out, ERROR, count)),
    ("2 million different errors", 2_000_000, |out, count| {
        (0..count).try_for_each(|key| writeln!(out, "KeyError: 'layer{key:x}'"))
    }),
    ("2 million errors on one line", 2_000_000, |out, count| repeat(out, &ERROR.replace('\n', " "), count)),
    ("a traceback of 3 million frames", 3_000_000, frames),
    ("40 nested gzips", 40, |out, layers| {
        out.write_all(&(0..layers).try_fold(ERROR.as_bytes().to_vec(), |inner, _| gzip(&inner))?)
    }),
    ("a gzip bomb of 100 GB", 100_000, |out, megabytes| {
        out.write_all(&gzip(&gzip(&vec![b'\n'; 1_000_000])?.repeat(megabytes))?)
    }),
];

fn main() -> Result<()> {
    println!("{:32}{:>9}{:>9}{:>11}   against a tenth of it", "input", "time", "memory", "output");
    for (name, size, generate) in INPUTS {
        let (whole, tenth) = (stream(|out| generate(out, size))?, stream(|out| generate(out, size / 10))?);
        println!(
            "{name:32}{:7.2} s{:6.0} MB{:8.1} KB   {:4.1} times the time, {:.2} times the memory",
            whole.seconds,
            whole.megabytes,
            whole.output as f64 / 1e3,
            whole.seconds / tenth.seconds,
            whole.megabytes / tenth.megabytes
        );
    }
    Ok(())
}
