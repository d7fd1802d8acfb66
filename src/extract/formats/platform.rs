//! The operating system and distribution, containers, and other vendors' GPUs, wherever they are named.

use logdoc_rules::fact::Key;

use super::Format;
use crate::extract::lines::Line;
use crate::extract::observation::Standing;
use crate::extract::reader::Reader;

pub const FORMAT: Format = Format::new(&["microsoft-standard"], read).loose().with_clues(&[
    "ubuntu",
    "debian",
    "proxmox",
    "redhat",
    "centos",
    "rhel",
    "rocky",
    "linux",
    "fedora",
    "manjaro",
    ":\\",
    "win1",
    "windows",
    "gentoo",
    "nixos",
    "unraid",
    "opensuse",
    "truenas",
    "dkms",
    "slurmstepd",
    "mac",
    "osx",
    "darwin",
    "wsl",
    "docker",
    "container",
    "pod",
    "radeon",
    "amd",
]);

pub const MARKS: Format = Format::new(&[], read_marks)
    .loose()
    .anywhere()
    .with_clues(&[".so", "nvrm: ", " nccl ", ".dll", "winerror", "win32", ".dylib"]);

/// Each name with the family of distributions whose package manager it uses.
const DISTRIBUTIONS: [(&str, &str); 12] = [
    ("ubuntu", "ubuntu"),
    ("kubuntu", "ubuntu"),
    ("debian", "debian"),
    ("proxmox", "debian"),
    ("redhat", "rhel"),
    ("centos", "rhel"),
    ("rhel", "rhel"),
    ("rocky", "rhel"),
    ("almalinux", "rhel"),
    ("fedora", "fedora"),
    ("archlinux", "arch"),
    ("manjaro", "arch"),
];

/// Text that only one system prints, even inside an error.
fn read_marks(reader: &mut Reader, line: &Line) {
    let marks = [
        (".so.", "linux"),
        (".so: ", "linux"),
        ("NVRM: ", "linux"),
        (" NCCL WARN ", "linux"),
        (" NCCL INFO ", "linux"),
        (".dll", "windows"),
        ("[WinError ", "windows"),
        (" on win32", "windows"),
        (".dylib", "macos"),
    ];
    for (_, os) in marks.into_iter().filter(|(mark, _)| line.text.contains(mark)) {
        reader.state(line, Key::Os, os, Standing::Mentioned);
    }
}

fn read(reader: &mut Reader, line: &Line) {
    // An issue form's example has a full stop in it.
    let sentences = line.text.split_inclusive(if line.text.contains("e.g.") { "\n" } else { ". " });
    sentences.for_each(|sentence| state(reader, line, sentence, Standing::Mentioned));
}

pub fn state(reader: &mut Reader, line: &Line, text: &str, standing: Standing) {
    // An issue form gives an example in brackets before the answer.
    let text =
        text.split_once("(e.g").and_then(|(_, rest)| rest.split_once(')')).map_or(text, |(_, answer)| answer);
    let lower = text.to_ascii_lowercase();
    let words: Vec<_> = lower
        .split(' ')
        .filter(|word| !word.contains("://") && !word.contains("/*") && !word.ends_with(".so*"))
        .flat_map(|it| it.split(|c: char| !c.is_ascii_alphanumeric()))
        .collect();
    let has = |names: &[&str]| words.iter().any(|word| names.contains(word));
    let distribution = DISTRIBUTIONS
        .iter()
        .find(|(name, _)| words.iter().any(|word| word.trim_matches(|c: char| c.is_ascii_digit()) == *name));
    // Attention has windows too, so the word needs its capital or a release after it.
    let windows = text.starts_with("PS ") && text.contains(":\\")
        || has(&["win10", "win11", "windows10", "windows11"])
        || has(&["windows"]) && (text.contains("Windows") || has(&["10", "11", "laptop", "pc", "machine"]));
    let named = [
        (
            "linux",
            distribution.is_some()
                || has(&["linux", "gentoo", "nixos", "unraid", "opensuse", "truenas", "dkms", "slurmstepd"]),
        ),
        ("windows", windows),
        (
            "macos",
            has(&["macos", "osx", "macbook", "darwin"])
                || ["a Mac", "my Mac", "on Mac"].iter().any(|it| text.contains(it) && has(&["mac"])),
        ),
    ];
    let mut systems = named.iter().filter(|(_, is_named)| *is_named).map(|(os, _)| *os);
    // A line that names two systems is a form's example, or a comparison.
    let os =
        if has(&["wsl", "wsl2"]) { Some("wsl") } else { systems.next().filter(|_| systems.next().is_none()) };
    let is_advice = standing == Standing::Mentioned
        && (has(&["supported", "support", "supports"])
            || ["e.g.", "only on ", "linux only", "windows only", "only available", "only work"]
                .iter()
                .any(|it| lower.contains(it)));
    if let Some(os) = os.filter(|_| !is_advice) {
        reader.state(line, Key::Os, os, standing);
        if let Some((_, family)) = distribution {
            reader.state(line, Key::Distro, family, standing);
        }
    }
    let is_inside = |pair: &[&str]| {
        ["in", "inside", "the", "my"].contains(&pair[0]) && ["docker", "container", "pod"].contains(&pair[1])
            || pair[0] == "docker" && ["image", "container"].contains(&pair[1])
    };
    if words.windows(2).any(is_inside) && !has(&["outside", "not", "without"]) {
        reader.state(line, Key::Container, "yes", Standing::Mentioned);
    }
    if has(&["radeon"]) || has(&["amd"]) && has(&["gpu", "rx", "card"]) && !has(&["nvidia", "rtx", "gtx"]) {
        reader.state(line, Key::OtherVendor, "amd", standing);
    }
}

#[cfg(test)]
mod tests {
    use crate::extract::testing::check;

    #[test]
    fn each_system() {
        check("My OS is Ubuntu 20.04.", "distro=ubuntu; os=linux");
        check("OS (e.g., Linux Ubuntu 16.04): Windows 11", "os=windows");
        check("Linux-5.15.90.1-microsoft-standard-WSL2-x86_64", "os=wsl");
        check("tool 2.1-3ubuntu0.1", "distro=ubuntu; os=linux");
        check("macOS 14.2 (arm64)", "os=macos");
    }

    #[test]
    fn other_uses_of_the_words() {
        check(
            "3 sliding windows\nIt runs on Linux and Windows\nhttps://example.org/linux/\nOnly Linux is supported",
            "",
        );
    }

    #[test]
    fn another_vendors_card() {
        check("I have an AMD RX 6750 XT", "other_vendor=amd");
    }
}
