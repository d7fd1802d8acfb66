//! What paths give away: the Python, the toolkit, the operating system and installed packages.

use logdoc_rules::fact::Key;
use nom::branch::alt;
use nom::bytes::complete::{tag, tag_no_case, take_till1};
use nom::character::complete::{char, digit1, one_of};
use nom::combinator::{opt, recognize};
use nom::sequence::{preceded, separated_pair, terminated};
use nom::{IResult, Parser};

use super::Format;
use super::tokens::{after_each, bare_words, dotted};
use crate::extract::lines::Line;
use crate::extract::observation::Standing::{self, Derived};
use crate::extract::reader::Reader;

pub const FORMAT: Format = Format::new(
    &[
        "site-packages",
        "dist-packages",
        "lib/python",
        "/usr/local/cuda-",
        "Toolkit\\CUDA\\v",
        "/usr/lib/wsl/",
    ],
    read,
)
.anywhere()
.with_clues(&["/", "\\", ".cpython-"]);

/// Folders that a Mac does not have.
const SERVER_ROOTS: [&str; 13] = [
    "/mnt/",
    "/data",
    "/scratch",
    "/workspace",
    "/app/",
    "/proc/",
    "/sys/",
    "/var/lib/",
    "/var/spool/",
    "/lib/",
    "/lib64/",
    "/usr/include/",
    "/tmp/tmp",
];
/// The folders in which a Mac may keep programs too.
const MAC_ROOTS: [&str; 7] = ["/usr/", "/opt/", "/private/", "/Volumes/", "/var/", "/System/", "/tmp/"];

/// The system that a path suggests, short of showing it.
fn likely_system(path: &str) -> Option<&'static str> {
    let starts = |roots: &[&str]| roots.iter().any(|root| path.starts_with(root));
    let is_script = |separator| path.ends_with(".py") && path.matches(separator).count() >= 3;
    // A Mac keeps its environments in a few known folders, so any other is likely Linux's.
    let is_environment = path.starts_with(['/', '~']) && path.contains("/lib/python");
    let is_linux = is_environment
        || starts(&SERVER_ROOTS)
        || is_script('/') && path.starts_with('/') && !starts(&MAC_ROOTS);
    is_linux.then_some("linux").or(is_script('\\').then_some("windows"))
}

/// The Python that a file or folder's name holds whole: `cpython-310`, `py3.10`, `python3-3.11.13-env`.
fn python_in(name: &str) -> Option<String> {
    let compiled = after_each(name, ".cpython-").chain(after_each(name, ".cp")).find_map(|tag| {
        let packed: IResult<&str, _> = terminated((one_of("23"), digit1), one_of("-m")).parse(tag);
        packed.ok().map(|(_, (major, minor))| format!("{major}.{minor}"))
    });
    let compiled = compiled.or_else(|| built_for(name));
    let spelt = ["python-", "python3-", "-py"].iter().flat_map(|lead| after_each(name, lead));
    let is_python = |it: &&str| it.starts_with("3.") || it.starts_with("2.7");
    let is_named = name.ends_with(".egg")
        || name.starts_with("python")
        || name.starts_with("cpython")
        || name.contains("-python3-");
    compiled.or_else(|| {
        spelt
            .filter_map(|rest| Some(dotted(rest).ok()?.1))
            .find(is_python)
            .filter(|_| is_named)
            .map(String::from)
    })
}

/// The Python of a setuptools build folder: `temp.win-amd64-cpython-310`, or `lib.linux-x86_64-3.8` in older releases.
fn built_for(folder: &str) -> Option<String> {
    let platform = folder.strip_prefix("temp.").or(folder.strip_prefix("lib."))?;
    let (platform, tag) = platform.rsplit_once('-')?;
    let (major, minor) =
        if platform.ends_with("-cpython") { tag.split_at_checked(1)? } else { tag.split_once('.')? };
    let is_platform = ["linux-", "win", "macosx-"].iter().any(|it| platform.starts_with(it));
    (is_platform && ["2", "3"].contains(&major) && minor.parse::<u8>().is_ok())
        .then(|| format!("{major}.{minor}"))
}

/// `python3.10` on Unix, `Python310` on Windows.
fn python(folder: &str) -> IResult<&str, String> {
    let unix = preceded(tag("python"), recognize((one_of("23"), char('.'), digit1))).map(String::from);
    let packed = preceded(tag_no_case("python"), (one_of("23"), digit1))
        .map(|(major, minor)| format!("{major}.{minor}"));
    alt((unix, packed)).parse(folder)
}

/// `torch-2.1.0.dist-info`, `apex-0.1-py3.8-linux-x86_64.egg`
fn installed(folder: &str) -> IResult<&str, (&str, &str)> {
    let version =
        take_till1(|c| c == '-').map(|it: &str| it.trim_end_matches(".dist").trim_end_matches(".egg"));
    terminated(separated_pair(take_till1(|c| c == '-'), char('-'), version), opt(char('-'))).parse(folder)
}

fn system(path: &str) -> Option<&'static str> {
    let starts = |roots: &[&str]| roots.iter().any(|root| path.starts_with(root));
    let drive = matches!(path.as_bytes(), [letter, b':', b'\\' | b'/', ..] if letter.is_ascii_alphabetic());
    // Programs that search for the driver print WSL's folders, with wildcards, on any Linux.
    if starts(&["/usr/lib/wsl/", "/mnt/c/"]) && !path.contains('*') {
        Some("wsl")
    } else if drive || path.contains("\\site-packages\\") {
        Some("windows")
    } else if starts(&["/Users/", "/opt/homebrew/", "/Library/", "/Applications/"]) {
        Some("macos")
    } else {
        let linux = starts(&[
            "/home/",
            "/root/",
            "/usr/local/cuda",
            "/usr/lib/python",
            "/usr/lib64/",
            "/opt/conda/",
            "/content/",
        ]);
        (linux || ["dist-packages", "-linux-gnu", ".so."].iter().any(|part| path.contains(part)))
            .then_some("linux")
    }
}

fn read(reader: &mut Reader, line: &Line) {
    let is_path = |word: &&str| {
        (memchr::memchr2(b'/', b'\\', word.as_bytes()).is_some() || word.contains(".cpython-"))
            && !word.contains("://")
    };
    // In a search path, the first toolkit is the one that is found.
    let mut toolkit = None;
    for path in bare_words(&line.text).filter(is_path).map(|word| word.rsplit('=').next().unwrap_or(word)) {
        // Frame after frame lies below one folder, which has nothing new to tell.
        let root = path
            .find("-packages")
            .map(|at| &path[..at])
            .filter(|_| !path.contains(".egg") && !path.contains("-info"));
        if root.is_some_and(|root| !reader.roots.insert(root.into())) {
            continue;
        }
        if let Some(os) = system(path) {
            reader.state(line, Key::Os, os, Derived);
        } else if let Some(os) = likely_system(path) {
            reader.state(line, Key::Os, os, Standing::Mentioned);
        }
        let mut parent = "";
        for folder in path.split(['/', '\\']).filter(|folder| !folder.is_empty()) {
            if let Some(version) = python_in(folder) {
                reader.state(line, Key::Python, &version, Standing::Mentioned);
            } else if [".pyenv/versions", "Python.framework/Versions"]
                .iter()
                .any(|it| parent.eq_ignore_ascii_case("versions") && path.contains(it))
                || parent == "Python" && path.contains("/Library/Python/")
            {
                reader.state(line, Key::Python, folder, Derived);
            }
            // An environment or a project may be called `python38` whatever it holds.
            let is_interpreters = ["lib", "lib64", "bin", "include", "Python", "Files"].contains(&parent)
                || parent.ends_with(':')
                || path.contains(&format!("{folder}/site-packages"));
            if let Some((_, version)) = python(folder).ok().filter(|_| is_interpreters) {
                reader.state(line, Key::Python, &version, Derived);
            } else if let Some(Ok((_, cuda))) = folder
                .strip_prefix("cuda")
                .map(|it| it.trim_start_matches('-'))
                .or(folder.strip_prefix('v').filter(|_| parent == "CUDA"))
                .map(dotted)
            {
                toolkit = toolkit.or(Some(cuda).filter(|cuda| cuda.contains('.')));
            } else if let Some((_, (name, version))) = (folder.ends_with(".dist-info")
                || folder.ends_with(".egg"))
            .then(|| installed(folder).ok())
            .flatten()
            {
                reader.state_package(line, name, version, Derived);
            }
            if (parent, folder) == ("uv", "python") {
                reader.state(line, Key::Installer, "uv", Derived);
            }
            parent = folder;
        }
    }
    if let Some(cuda) = toolkit {
        reader.state(line, Key::Toolkit, cuda, Derived);
    }
}

#[cfg(test)]
mod tests {
    use crate::extract::testing::check;

    #[test]
    fn a_library_path_gives_python_and_system() {
        check(
            "/home/a/env/lib/python3.10/site-packages/torch/x.py:3: UserWarning: hm",
            "os=linux; python=3.10",
        );
        check(
            r#"File "C:\Users\a\AppData\Local\Programs\Python\Python311\Lib\os.py", line 1"#,
            "os=windows; python=3.11",
        );
        check("/Users/a/.venv/lib/python3.13/site-packages/x.py", "os=macos; python=3.13");
    }

    #[test]
    fn a_macs_own_python_keeps_packages_under_its_version() {
        check("/Users/a/Library/Python/3.11/lib/python/site-packages/x.py", "os=macos; python=3.11");
    }

    #[test]
    fn a_build_folder_names_its_python() {
        check("build/temp.win-amd64-cpython-310/Release/a.obj", "python=3.10");
        check("build/lib.linux-x86_64-3.8/a.o", "os=linux; python=3.8");
        check("build/temp.run-3.8/a.o", "");
    }

    #[test]
    fn an_environments_name_says_nothing() {
        check("/srv/envs/python38/bin/tool", "");
    }

    #[test]
    fn the_first_toolkit_of_a_search_path_counts() {
        check("PATH=/usr/local/cuda-11.7/bin:/usr/local/cuda-10.2/bin", "os=linux; toolkit=11.7");
        check(r"C:\Program Files\NVIDIA GPU Computing Toolkit\CUDA\v12.1\bin", "os=windows; toolkit=12.1");
    }

    #[test]
    fn an_installed_packages_folder_gives_its_version() {
        check(
            "/e/site-packages/mmcv_full-1.4.0-py3.8-linux-x86_64.egg/mmcv/ops.py /e/torch-2.1.0.dist-info",
            "mmcv-full==1.4.0; os=linux; python=3.8; torch==2.1.0",
        );
    }
}
