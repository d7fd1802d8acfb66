//! What `nvcc -V` prints, and the architectures that an nvcc command asks for.

use logdoc_rules::fact::Key;
use nom::bytes::complete::{tag, take_until};
use nom::combinator::opt;
use nom::sequence::preceded;
use nom::{IResult, Parser};

use super::Format;
use super::tokens::{after_each, dotted};
use crate::extract::lines::Line;
use crate::extract::observation::Standing;
use crate::extract::reader::{Claim, Reader};

const BANNER: &str = "Cuda compilation tools, release ";
pub const FORMAT: Format =
    Format::new(&["Cuda compilation tools", "Build cuda_", "arch=compute_", "-arch=sm_"], read)
        .anywhere()
        .with_clues(&["release", "cuda_", "nvcc"]);

/// `Cuda compilation tools, release 11.6, V11.6.124`
fn release(text: &str) -> IResult<&str, &str> {
    let versions = preceded((take_until(BANNER), tag(BANNER)), (dotted, opt(preceded(tag(", V"), dotted))));
    versions.map(|(release, full)| full.unwrap_or(release)).parse(text)
}

/// `Build cuda_11.6.r11.6/compiler.31057947_0`
fn build(text: &str) -> IResult<&str, &str> {
    preceded(tag("Build cuda_"), dotted).parse(text)
}

/// The targets of `-gencode arch=...,code=...`, or of `-arch=sm_80`, which means its PTX too.
fn targets(text: &str) -> String {
    let word = |rest: &str| rest.split(' ').next().unwrap_or(rest).to_string();
    let shorthand = ["-arch=sm_", "-arch sm_"].into_iter().flat_map(|flag| after_each(text, flag)).map(word);
    let shorthand = shorthand.map(|number| format!("sm_{number} compute_{number}"));
    after_each(text, ",code=").map(word).chain(shorthand).collect::<Vec<_>>().join(" ")
}

fn read(reader: &mut Reader, line: &Line) {
    if let Ok((_, version)) = release(&line.text).or_else(|_| build(&line.text)) {
        reader.state(line, Key::Toolkit, version, Standing::Stated);
        reader.claim(line, Claim::Read);
    } else if line.text.contains("nvcc") {
        reader.state(line, Key::Architectures, &targets(&line.text), Standing::Derived);
    }
}

#[cfg(test)]
mod tests {
    use crate::extract::testing::check;

    #[test]
    fn the_full_version_is_preferred() {
        check(
            "nvcc: NVIDIA (R) Cuda compiler driver\nCuda compilation tools, release 10.1, V10.1.243",
            "toolkit=10.1.243",
        );
        check("Cuda compilation tools, release 12.4", "toolkit=12.4");
        check("Build cuda_12.1.r12.1/compiler.32415258_0", "toolkit=12.1");
    }

    #[test]
    fn a_command_gives_its_architectures() {
        check(
            "nvcc -gencode arch=compute_70,code=sm_70 -gencode=arch=compute_80,code=[sm_80,compute_80] a.cu",
            "architectures=sm_70 sm_80 compute_80",
        );
        check("nvcc -arch=sm_86 a.cu", "architectures=sm_86 compute_86");
    }
}
