//! Wheel names, and the folders of PyTorch's index.

use logdoc_rules::fact::Key;
use nom::bytes::complete::tag;
use nom::character::complete::{digit1, one_of};
use nom::sequence::preceded;
use nom::{IResult, Parser};

use super::Format;
use super::tokens::{after_each, bare_words};
use crate::extract::lines::Line;
use crate::extract::observation::Standing::{Derived, Mentioned};
use crate::extract::reader::Reader;

pub const FORMAT: Format =
    Format::new(&["x86_64.whl", "aarch64.whl", "amd64.whl", "arm64.whl", ".org/whl/"], read)
        .anywhere()
        .with_clues(&["whl"]);

/// `cp310` is Python 3.10.
fn python(text: &str) -> IResult<&str, String> {
    preceded(tag("cp"), (one_of("23"), digit1)).map(|(major, minor)| format!("{major}.{minor}")).parse(text)
}

fn read(reader: &mut Reader, line: &Line) {
    if !line.text.contains("whl") {
        return;
    }
    for file in bare_words(&line.text).filter_map(|word| {
        word.rsplit(['/', '\\']).next()?.trim_end_matches(".metadata").strip_suffix(".whl")
    }) {
        let file = file.replace("%2B", "+");
        let [name, version, .., interpreter, abi, platform] = file.split('-').collect::<Vec<_>>()[..] else {
            continue;
        };
        // pip names wheels that it then rejects, so a listing or a banner is believed first.
        reader.state_package(line, name, version, Mentioned);
        if let Some((_, python)) = python(interpreter).ok().filter(|_| abi != "abi3") {
            reader.state(line, Key::Python, &python, Mentioned);
        }
        let systems = [("linux", "linux"), ("win_", "windows"), ("macosx", "macos")];
        if let Some((_, os)) = systems.into_iter().find(|(part, _)| platform.contains(part)) {
            reader.state(line, Key::Os, os, Derived);
        }
    }
    for folder in after_each(&line.text, "pytorch.org/whl/") {
        let cuda: IResult<&str, _> = preceded(tag("cu"), digit1).parse(folder.trim_start_matches("nightly/"));
        if let Ok((_, cuda)) = cuda {
            reader.state(line, Key::Runtime, cuda, Mentioned);
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::extract::testing::check;

    #[test]
    fn a_wheel_gives_version_python_and_system() {
        check(
            "Downloading https://download.pytorch.org/whl/cu118/torch-2.1.0%2Bcu118-cp310-cp310-win_amd64.whl (2.7 GB)",
            "os=windows; python=3.10; runtime=11.8; torch==2.1.0+cu118",
        );
    }

    #[test]
    fn a_stable_abi_wheel_fits_many_pythons() {
        check("Using cached vllm-0.6.3-cp38-abi3-manylinux1_x86_64.whl", "os=linux; vllm==0.6.3");
    }
}
