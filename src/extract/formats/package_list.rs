//! Installed packages, as pip, uv and conda list them.

use logdoc_rules::fact::Key;
use nom::branch::alt;
use nom::bytes::complete::{tag, take_till1};
use nom::character::complete::{char, one_of};
use nom::combinator::{eof, opt, peek};
use nom::sequence::{preceded, terminated};
use nom::{IResult, Parser};

use super::Format;
use super::tokens::{after_each, distribution, dotted, version};
use crate::extract::lines::Line;
use crate::extract::observation::Standing::{Derived, Stated};
use crate::extract::reader::{Claim, Reader};
use crate::knowledge::{Knowledge, normal_name};

pub const FORMAT: Format = Format {
    known_anchors,
    ..Format::new(
        &[
            "Successfully installed ",
            "Requirement already satisfied: ",
            "Build  Channel",
            "Build Channel",
            "pypi_0  ",
            "pypi_0 pypi",
            "[pip3] torch",
            "[pip] torch",
        ],
        read,
    )
};

/// How far a list is followed in each direction.
const EXTENT: usize = 1000;

/// A list in the middle of a long log is found by a framework in it, pinned or padded.
fn known_anchors(knowledge: &Knowledge) -> Vec<String> {
    let names = knowledge.tracked.iter().filter(|name| name.len() >= 5);
    names.flat_map(|name| [format!("\n{name}=="), format!("\n{name}  ")]).collect()
}

struct Entry<'a> {
    name: &'a str,
    version: &'a str,
    /// Conda's build string.
    build: Option<&'a str>,
}

fn entry(text: &str) -> IResult<&str, Entry<'_>> {
    let marker = alt((tag("[pip3] "), tag("[pip] "), tag("[conda] "), tag("+ "), tag("- ")));
    let word = || take_till1(|c| c == ' ');
    // `torch==2.4.0`, and `conda env export`'s `pytorch=2.4.0=py3.11_cuda12.1_cudnn9.1.0_0`
    let pinned =
        (distribution, preceded((char('='), opt(char('='))), version), opt(preceded(char('='), word())));
    // pip's `torch 2.4.0`, perhaps with a location; conda's `pytorch 2.4.0 BUILD CHANNEL`
    let columns = (
        distribution,
        preceded(char(' '), version),
        opt(preceded(char(' '), terminated(word(), opt((char(' '), word()))))),
    );
    let entry = terminated(alt((terminated(pinned, eof), columns)), eof);
    preceded(opt(marker), entry).map(|(name, version, build)| Entry { name, version, build }).parse(text)
}

fn is_header(text: &str) -> bool {
    text.starts_with("Package Version") || text.trim_start_matches("# ").starts_with("Name Version Build")
}

fn read(reader: &mut Reader, line: &Line) {
    if let Some(list) = after_each(&line.text, "Successfully installed ").next() {
        for (name, version) in list.split(' ').filter_map(|installed| installed.rsplit_once('-')) {
            reader.state_package(line, name, version, Stated);
        }
    } else if let Some((name, version)) = satisfied(&line.text).or_else(|| shown(reader, line)) {
        reader.state_package(line, &name, &version, Stated);
    } else if is_header(&line.text) || is_known_entry(reader, line) {
        return read_list(reader, line);
    } else {
        return;
    }
    reader.claim(line, Claim::Read);
}

/// `Requirement already satisfied: torch>=2 in /env/site-packages (from timm) (2.4.0)`
fn satisfied(text: &str) -> Option<(String, String)> {
    let (_, name) = distribution(text.strip_prefix("Requirement already satisfied: ")?).ok()?;
    let (_, installed) = terminated(version, (char(')'), eof)).parse(text.rsplit_once('(')?.1).ok()?;
    Some((name.into(), installed.into()))
}

/// `pip show`: `Name: torch`, then `Version: 2.4.0`
fn shown(reader: &Reader, line: &Line) -> Option<(String, String)> {
    let (_, name) = terminated(distribution, eof).parse(line.text.strip_prefix("Name: ")?).ok()?;
    let next = reader.lines.next_text(line)?;
    Some((name.into(), version(next.text.strip_prefix("Version: ")?).ok()?.1.into()))
}

/// Without a header, `loss 0.25` has the shape of an entry, so a list needs a name that is known.
fn is_known_entry(reader: &Reader, line: &Line) -> bool {
    let marked = line.text.starts_with('[');
    let listed = |entry: &Entry| {
        entry.build.is_none_or(|build| build.contains(|c: char| c.is_ascii_digit() || "/\\".contains(c)))
    };
    entry(&line.text)
        .is_ok_and(|(_, it)| marked || listed(&it) && reader.knowledge.is_package_name(&normal_name(it.name)))
}

fn read_list(reader: &mut Reader, line: &Line) {
    let lines = reader.lines;
    // pip freeze also has `name @ url` and `-e url`, and some versions are not dotted numbers.
    let in_list = |other: &Line| {
        other.text.split(' ').count() <= 5
            && !other.text.contains(": ")
            && !super::shell::is_prompt(&other.text)
    };
    let earlier = std::iter::successors(lines.previous_text(line), |line| lines.previous_text(line));
    let earlier = earlier.take(EXTENT).take_while(|other| {
        !is_header(&line.text) && entry(&other.text).is_ok() && reader.claim_on(other).is_none()
    });
    let mut misses = 0;
    let later =
        lines.after(line).filter(|other| !other.text.is_empty()).take(EXTENT).take_while(in_list).take_while(
            |other| {
                misses =
                    if entry(&other.text).is_ok() || other.text.contains(" @ ") { 0 } else { misses + 1 };
                misses <= 3
            },
        );
    let rows: Vec<_> = earlier.chain([line.clone()]).chain(later).collect();
    // Two or three lines such as `CUDA 11.8` and `torch 2.1` are a person's notes, which prose reads.
    let entries: Vec<_> = rows.iter().filter_map(|row| Some((row, entry(&row.text).ok()?.1))).collect();
    for (row, entry) in entries {
        let name = normal_name(entry.name);
        let is_note = entry.build.is_none()
            && ["cuda", "cudnn", "driver", "ubuntu", "macos", "windows"].contains(&name.as_str());
        if !is_note {
            state_entry(reader, row, &name, &entry);
            reader.claim(row, Claim::Read);
        }
    }
}

fn state_entry(reader: &mut Reader, line: &Line, name: &str, entry: &Entry) {
    match name {
        "python" => reader.state(line, Key::Python, entry.version, Stated),
        "cudnn" => reader.state(line, Key::SystemCudnn, entry.version, Stated),
        _ => reader.state_package(line, name, entry.version, Stated),
    }
    if name == "pytorch-cuda" {
        reader.state(line, Key::Runtime, entry.version, Derived);
    } else if let Some(build) = entry.build.filter(|_| name == "torch") {
        // `py3.8_cuda11.3_cudnn8.2.0_0`, `cuda118_py310h5d4f_200`, `py3.8_cpu_0`
        let cuda: Option<IResult<&str, _>> =
            after_each(build, "cuda").next().map(|rest| terminated(dotted, peek(one_of("_p"))).parse(rest));
        if !build.starts_with("pypi") && build.contains('_') {
            reader.state(line, Key::Installer, "conda", Derived);
        }
        match cuda {
            Some(Ok((_, cuda))) => reader.state(line, Key::Runtime, cuda, Derived),
            _ if build.contains("cpu") => reader.state(line, Key::CudaBuild, "no", Derived),
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::extract::testing::check;

    #[test]
    fn pip_list() {
        check(
            "Package            Version\n------------------ -------\nFoo_Bar            1.2\ntorch              2.4.0+cu121\nmine   0.1.0   /src/mine",
            "foo-bar==1.2; mine==0.1.0; torch==2.4.0+cu121",
        );
    }

    #[test]
    fn pip_freeze_and_uv() {
        check(
            "abc==1.0\ntorch==2.2.0.dev20231102+cu118\nx @ file:///x\nzipp==3.1",
            "abc==1.0; torch==2.2.0.dev20231102+cu118; zipp==3.1",
        );
        check("Installed 2 packages in 3ms\n + numpy==2.1.0\n + six==1.16.0", "numpy==2.1.0; six==1.16.0");
    }

    #[test]
    fn conda_list_gives_the_build_of_pytorch() {
        check(
            "# Name                    Version                   Build  Channel
python                    3.8.13               h12debd9_0
pytorch                   1.11.0          py3.8_cuda11.3_cudnn8.2.0_0    pytorch",
            "installer=conda; python=3.8.13; runtime=11.3; torch==1.11.0",
        );
        check("pytorch   2.1.0   py3.10_cpu_0   pytorch", "cuda_build=no; installer=conda; torch==2.1.0");
        check("  - pytorch=2.1.2=cuda118_py310h59774e7_301", "installer=conda; runtime=11.8; torch==2.1.2");
    }

    #[test]
    fn pip_install_and_pip_show() {
        check(
            "Successfully installed flash-attn-2.5.8 torch-2.3.0+cu118",
            "flash-attn==2.5.8; torch==2.3.0+cu118",
        );
        check("Requirement already satisfied: numpy>=1.17 in ./lib (from timm) (1.26.4)", "numpy==1.26.4");
        check("Name: jaxlib\nVersion: 0.4.30", "jaxlib==0.4.30");
    }

    #[test]
    fn metrics_are_no_list() {
        check("loss 0.25\naccuracy 0.91", "");
    }

    #[test]
    fn notes_beside_a_package_are_not_packages() {
        check("CUDA 11.8\ntorch 2.1.0\npython 3.10", "python=3.10; toolkit=11.8; torch==2.1.0");
    }
}
