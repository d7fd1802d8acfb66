//! Versions that people and banners put after a name: "CUDA 11.8", "torch==2.1.0", "cuDNN VERSION: 7605".

use logdoc_rules::fact::Key;
use nom::branch::alt;
use nom::bytes::complete::{tag, take_till, take_while1};
use nom::character::complete::{char, satisfy};
use nom::combinator::{not, peek, recognize, verify};
use nom::multi::many_m_n;
use nom::sequence::terminated;
use nom::{IResult, Parser};

use super::Format;
use super::tokens::{dotted, version};
use crate::extract::lines::Line;
use crate::extract::observation::Standing;
use crate::extract::reader::Reader;
use crate::knowledge::normal_name;

pub const FORMAT: Format = Format::new(&[], read).loose();

/// A version this far beyond the newest known release is something else's.
const MAJORS_AHEAD: u32 = 4;

/// Words that may stand between a name and its version.
const JOINTS: [&str; 17] = [
    "version",
    "versions",
    "ver",
    "v",
    "is",
    "was",
    "now",
    "at",
    "toolkit",
    "runtime",
    "installed",
    "release",
    "used",
    "becomes",
    "nvidia",
    "package",
    "to",
];
/// Words which, earlier in a clause, make a version one that is wanted, tried or recalled, and not the one in use.
const HEDGES: [&str; 22] = [
    "requir",
    "need",
    "expect",
    "least",
    "minimum",
    "support",
    "should",
    "must",
    "before",
    "since",
    "deprecat",
    "removed",
    "upgrad",
    "downgrad",
    "recommend",
    "please",
    "works",
    "worked",
    "depends",
    "uninstall",
    "trained with",
    "successfully on",
];
const OPEN_ENDS: [&str; 7] =
    [" or ", " and above", " and later", " and newer", " is required", " onward", " (you have"];

/// What stands between a name and its version: punctuation, a few words, a remark in brackets.
fn joint(text: &str) -> IResult<&str, &str> {
    let punctuation = take_while1(|c| " :=*`'\"|_-：".contains(c));
    let word = verify(take_while1(|c: char| c.is_ascii_alphabetic()), |word: &str| JOINTS.contains(&word));
    let remark =
        recognize((char('('), not(satisfy(|c| c.is_ascii_digit())), take_till(|c| c == ')'), char(')')));
    let phrase = alt((tag("ver."), tag("with version")));
    let pieces = many_m_n(0, 8, alt((phrase, punctuation, word, remark, tag("("))));
    terminated(recognize(pieces), peek(satisfy(|c| c.is_ascii_digit()))).parse(text)
}

/// What a lower-case name is the name of.
fn subject(reader: &Reader, name: &str) -> Option<(Key, String)> {
    let key = match name {
        "cuda" | "cudatoolkit" | "nvcc" => Key::Toolkit,
        "cudnn" => Key::SystemCudnn,
        "driver" | "drivers" => Key::Driver,
        "python" | "py" => Key::Python,
        "capability" => Key::Capability,
        "tf" | "tf-gpu" => return Some((Key::PackageVersion, "tensorflow".into())),
        _ => {
            return Some(normal_name(name))
                .filter(|name| reader.knowledge.is_package_name(name))
                .map(|name| (Key::PackageVersion, name));
        }
    };
    Some((key, String::new()))
}

/// The end of `before`, from the start of its last clause.
fn clause(before: &str) -> &str {
    [". ", " but "].iter().fold(before, |text, start| text.rsplit(start).next().unwrap_or(text))
}

fn is_hedged(before: &str, after: &str) -> bool {
    // What one has upgraded to is in use.
    let clause = ["after upgrading", "since upgrading", "upgraded"].iter().fold(
        clause(before),
        |text, done| match text.rsplit_once(done) {
            Some((_, rest)) if !rest.contains("from ") || rest.contains(" to ") => rest,
            _ => text,
        },
    );
    let is_open = after.strip_prefix('+').is_some_and(|rest| !rest.starts_with(|c: char| c.is_alphabetic()));
    is_open
        || HEDGES.iter().any(|hedge| clause.contains(hedge))
        || OPEN_ENDS.iter().any(|end| after.starts_with(end))
}

pub fn read(reader: &mut Reader, line: &Line) {
    let mut text = line.text.to_ascii_lowercase();
    if text.contains("onnx runtime gpu") {
        text = text.replace("onnx runtime gpu", "onnxruntime-gpu");
    }
    let mut end = 0;
    for (start, _) in text.char_indices().filter(|(_, c)| c.is_ascii_alphabetic()) {
        let lead = text[..start].trim_end_matches('_');
        let inside = lead.ends_with(|c: char| c.is_ascii_alphanumeric() || "/\\.".contains(c));
        let hyphenated = lead.ends_with('-')
            && !lead.ends_with("nvidia-")
            && lead[..lead.len() - 1].ends_with(|c: char| c.is_ascii_alphanumeric());
        if start >= end && !inside && !hyphenated {
            end = mention(reader, line, &text, start).unwrap_or(end);
        }
    }
}

/// Reads a name and version at `start`, and returns where they end.
fn mention(reader: &mut Reader, line: &Line, text: &str, start: usize) -> Option<usize> {
    let word = &text[start
        ..start
            + text[start..]
                .bytes()
                .take(48)
                .take_while(|b| b.is_ascii_alphanumeric() || b"-_".contains(b))
                .count()];
    // The longest name first, so that `cupy-cuda116` is not CuPy.
    let splits = |at: &usize| word.as_bytes().get(*at).is_none_or(|next| !next.is_ascii_alphabetic());
    let (key, name, joint, rest) = (2..=word.len()).rev().filter(splits).find_map(|at| {
        let rest = &text[start + at..];
        let (rest, joint) = joint(rest.strip_prefix("/cudnn").unwrap_or(rest)).ok()?;
        subject(reader, &word[..at]).map(|(key, name)| (key, name, joint, rest))
    })?;
    let (after, number) = if key == Key::PackageVersion { version(rest) } else { dotted(rest) }.ok()?;
    let is_bare = !number.contains('.');
    let plausible = match key {
        // `cuda:0` is a device, and `python3 train.py` a command.
        Key::Toolkit => {
            !is_bare
                || joint != ":"
                    && number.parse().is_ok_and(|major: u32| (8..15).contains(&major) || major >= 8000)
        }
        Key::Python => !is_bare && number.starts_with(['2', '3']),
        Key::Capability => !is_bare,
        // "PyTorch (12.1)" gives its CUDA.
        Key::PackageVersion => {
            let newest = reader.knowledge.database().releases_of(&name).last().map(|it| it.version.major());
            let major = number.split('.').next().and_then(|it| it.parse::<u32>().ok());
            newest.zip(major).is_none_or(|(newest, major)| major <= newest + MAJORS_AHEAD)
        }
        _ => true,
    };
    let unit = after.starts_with(|c: char| c.is_ascii_alphabetic() || c == '%')
        || after.starts_with(".x") && key != Key::Toolkit;
    // "Built with CUDA 10.2" describes the program, and "built for torch 2.1" what it wants.
    let is_built = ["built", "compiled"].iter().any(|word| clause(&text[..start]).contains(word));
    if !plausible || unit || is_hedged(&text[..start], after) || is_built && key != Key::Toolkit {
        return None;
    }
    let labelled = joint.contains([':', '=']) || joint.contains("version") || start <= 4 && after.len() <= 2;
    let standing = if !labelled || text[..start].contains("install ") {
        Standing::Mentioned
    } else if word.starts_with("nvcc") {
        // Only nvcc tells its version, whereas a "CUDA version" beside it may be the driver's or a wheel's.
        Standing::Stated
    } else {
        Standing::Labelled
    };
    // People write a build's tag after a space.
    let build = after
        .strip_prefix(" cu")
        .and_then(|it| dotted(it).ok())
        .filter(|(_, it)| it.len() == 3 && !number.contains('+'));
    let tagged = build.map_or(number.into(), |(_, tag)| format!("{number}+cu{tag}"));
    match key {
        Key::PackageVersion => reader.state_package(line, &name, &tagged, standing),
        // cuDNN itself reports the one in use as an integer.
        Key::SystemCudnn if is_bare && number.len() >= 4 => reader.state(line, Key::Cudnn, number, standing),
        Key::Toolkit if is_built => {
            reader.state(line, Key::Runtime, number, Standing::Mentioned);
            if text[..start].contains("source") {
                reader.state(line, Key::Toolkit, number, Standing::Mentioned);
            }
        }
        Key::Toolkit => {
            let key = cuda_meant(reader, line, &text[..start], joint);
            reader.state(line, key, number, standing);
            // TensorFlow's issue form asks for `CUDA/cuDNN version: 10.1/7.6`.
            if let Some(Ok((_, cudnn))) =
                after.trim_start().strip_prefix('/').map(|it| dotted(it.trim_start()))
            {
                reader.state(line, Key::SystemCudnn, cudnn, standing);
            }
        }
        _ => reader.state(line, key, number, standing),
    }
    Some(text.len() - after.len())
}

/// Beside the driver's version, "CUDA Version" is copied from nvidia-smi, and is the driver's ceiling.
fn cuda_meant(reader: &Reader, line: &Line, before: &str, joint: &str) -> Key {
    let previous =
        || reader.lines.previous_text(line).map(|it| it.text.to_ascii_lowercase()).unwrap_or_default();
    let from_smi = joint.contains("version")
        && (before.contains("driver version")
            || before.is_empty() && previous().starts_with("driver version"));
    // In the other order, only nvidia-smi's own spelling shows that both were copied from it.
    let is_copied = joint == " version: "
        && ["CUDA Version: ", "Driver Version: "].iter().all(|it| line.text.contains(it));
    if from_smi || is_copied || before.contains("nvidia-smi") {
        Key::DriverCuda
    } else if before.trim_end().ends_with("torch") {
        Key::Runtime
    } else {
        Key::Toolkit
    }
}

#[cfg(test)]
mod tests {
    use crate::extract::testing::check;

    #[test]
    fn a_sentence() {
        check(
            "I run PyTorch 1.13.1 with cuda11.7, cudnn8 and Python 3.9 on driver 515.65.01.",
            "driver=515.65.01; python=3.9; system_cudnn=8; toolkit=11.7; torch==1.13.1",
        );
        check("pip3 freeze | grep cupy gave cupy-cuda11x==12.2.0", "cupy-cuda11x==12.2.0");
    }

    #[test]
    fn a_form() {
        check(
            "- **TensorFlow version (use command below)**: v2.2.0\n- CUDA/cuDNN version: 10.1 / 7.6.5\n- `transformers` version: 4.40.0",
            "system_cudnn=7.6.5; tensorflow==2.2.0; toolkit=10.1; transformers==4.40.0",
        );
    }

    #[test]
    fn a_banner() {
        check(
            "__Python VERSION: 3.7.4 (default)\n__pyTorch VERSION: 1.7.1\n__CUDNN VERSION: 8005",
            "cudnn=8.0.5; python=3.7.4; torch==1.7.1",
        );
        check("Tool 8.0 Python-3.10.12 torch-2.0.1+cu118 CUDA:0", "python=3.10.12; torch==2.0.1+cu118");
        check("tf version 2.2.0rc2", "tensorflow==2.2.0rc2");
        check("CUDA Version 8.0.61", "toolkit=8.0.61");
    }

    #[test]
    fn the_cuda_version_beside_the_drivers_is_its_ceiling() {
        check("Driver Version: 550.54.15\nCUDA Version: 12.4", "driver=550.54.15; driver_cuda=12.4");
        check("CUDA Version: 12.4, Driver Version: 550.54.15", "driver=550.54.15; driver_cuda=12.4");
        check("cuda version: 11.8, driver version: 550.54.15", "driver=550.54.15; toolkit=11.8");
    }

    #[test]
    fn words_between_a_name_and_its_version() {
        check("driver: nvidia 550.54.15", "driver=550.54.15");
        check("ONNX Runtime GPU package installed with version: 1.17.1", "onnxruntime-gpu==1.17.1");
    }

    #[test]
    fn a_version_that_is_wanted_is_not_the_one_in_use() {
        check("This requires CUDA 12.3 but I have CUDA 11.8", "toolkit=11.8");
        check("Use torch 2.1 or later, torch>=2.2, python 3.10+\nIt worked with torch 1.9", "");
    }

    #[test]
    fn a_source_build_used_the_toolkit_that_it_names() {
        check(
            "It was built from source with CUDA 11.3, and built for torch 1.9",
            "runtime=11.3; toolkit=11.3",
        );
    }

    #[test]
    fn other_numbers_are_no_versions() {
        check("python3 train.py on cuda:0 and cuda:8 with CUDA error 35, driver 2, torch 3 times", "");
    }
}
