//! Version numbers. Drivers and CUDA releases have types of their own, so one cannot stand for the other.

use std::cmp::Ordering;
use std::fmt;
use std::str::FromStr;

/// A dotted version as it was printed, such as `1.5.1+cu101`. It compares by its numbers alone.
#[derive(Clone, Debug)]
pub struct Version {
    numbers: [u32; 4],
    precision: usize,
    suffix_at: usize,
    text: Box<str>,
}

impl Version {
    /// The first four numbers, padded with zeros.
    pub fn numbers(&self) -> [u32; 4] {
        self.numbers
    }

    /// The first number.
    pub fn major(&self) -> u32 {
        self.numbers[0]
    }

    /// The second number, or zero.
    pub fn minor(&self) -> u32 {
        self.numbers[1]
    }

    /// How many numbers were printed.
    pub fn precision(&self) -> usize {
        self.precision
    }

    /// The part after `+`, which names the build.
    pub fn local(&self) -> Option<&str> {
        self.text.split_once('+').map(|(_, local)| local)
    }

    /// The same release, as the build with this tag.
    pub fn tagged(&self, tag: &str) -> Self {
        Self { text: format!("{}+{tag}", self.text).into(), ..self.clone() }
    }

    /// False for nightlies, release candidates and source builds, which no release table describes.
    pub fn is_release(&self) -> bool {
        let suffix = &self.text[self.suffix_at..];
        suffix.is_empty() || suffix.starts_with('+') || suffix.starts_with(".post")
    }

    /// The number after `.post`.
    pub fn post(&self) -> Option<u32> {
        self.text[self.suffix_at..].strip_prefix(".post")?.split('+').next()?.parse().ok()
    }

    /// True where this version spells out `other`: 12.1.105 extends 12.1.
    pub fn extends(&self, other: &Self) -> bool {
        self.numbers[..other.precision] == other.numbers[..other.precision]
    }

    /// The version as printed.
    pub fn as_str(&self) -> &str {
        &self.text
    }
}

impl FromStr for Version {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let wrong = || format!("`{text}` is not a version");
        let (mut numbers, mut precision, mut suffix_at) = ([0; 4], 0, 0);
        for part in text.as_bytes().split(|byte| *byte == b'.').take(4) {
            let digits = part.iter().take_while(|byte| byte.is_ascii_digit()).count();
            if digits == 0 {
                break;
            }
            let append =
                |number: u32, digit: &u8| number.checked_mul(10)?.checked_add(u32::from(digit - b'0'));
            numbers[precision] = part[..digits].iter().try_fold(0, append).ok_or_else(wrong)?;
            suffix_at += digits + usize::from(precision > 0);
            precision += 1;
            if digits < part.len() {
                break;
            }
        }
        // Versions go into suggested commands, so they hold nothing that a shell would act on.
        let plain = text.bytes().skip(suffix_at).all(|b| b.is_ascii_alphanumeric() || b".+-_".contains(&b));
        if precision == 0 || !plain || text.len() > 80 {
            return Err(wrong());
        }
        Ok(Self { numbers, precision, suffix_at, text: text.into() })
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl PartialEq for Version {
    fn eq(&self, other: &Self) -> bool {
        self.numbers == other.numbers
    }
}

impl Eq for Version {}

impl PartialOrd for Version {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Version {
    fn cmp(&self, other: &Self) -> Ordering {
        self.numbers.cmp(&other.numbers)
    }
}

/// A version of NVIDIA's driver.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Driver(pub Version);

impl Driver {
    /// The release branch: 535 for 535.129.03.
    pub fn branch(&self) -> u32 {
        self.0.major()
    }

    /// Whether it belongs to a later branch than `other`. Windows numbers a branch's updates upward from
    /// it, so that 470 reaches 475.
    pub fn is_past(&self, other: &Self) -> bool {
        self.branch() >= other.branch().saturating_add(10)
    }

    /// Whether this driver is `floor` or newer. A bare branch is given the benefit of the doubt.
    pub fn meets(&self, floor: &Self) -> bool {
        self >= floor || floor.0.extends(&self.0)
    }
}

impl FromStr for Driver {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        text.parse().map(Self)
    }
}

impl fmt::Display for Driver {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// A CUDA release, to its minor version.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Cuda {
    /// 11 for 11.6.
    pub major: u32,
    /// 6 for 11.6.
    pub minor: u32,
}

impl From<&Version> for Cuda {
    fn from(version: &Version) -> Self {
        Self { major: version.major(), minor: version.minor() }
    }
}

impl From<Cuda> for Version {
    fn from(cuda: Cuda) -> Self {
        let text = cuda.to_string();
        Self {
            numbers: [cuda.major, cuda.minor, 0, 0],
            precision: 2,
            suffix_at: text.len(),
            text: text.into(),
        }
    }
}

impl FromStr for Cuda {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let version = text.parse::<Version>().ok().filter(|version| version.precision() == 2);
        version.as_ref().map(Self::from).ok_or_else(|| format!("`{text}` is not a CUDA release such as 11.6"))
    }
}

impl fmt::Display for Cuda {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.major, self.minor)
    }
}

stored_as_string!(Version, Driver, Cuda);

#[cfg(test)]
mod tests {
    use super::*;

    fn version(text: &str) -> Version {
        text.parse().unwrap()
    }

    #[test]
    fn numbers_compare_as_numbers() {
        assert!(version("1.10.0") > version("1.9.1"));
        assert!(version("535.129.03") > version("535.54.03"));
        assert_eq!(version("2.4"), version("2.4.0+cu121"));
    }

    #[test]
    fn only_published_versions_are_releases() {
        for text in ["1.8.0", "1.5.1+cu101", "0.3.0.post4"] {
            assert!(version(text).is_release(), "{text}");
        }
        for text in ["1.13.0a0+git49444c3", "2.2.0.dev20231102+cu118", "2.2.0rc2"] {
            assert!(!version(text).is_release(), "{text}");
        }
    }

    #[test]
    fn shell_syntax_is_no_version() {
        for text in ["", "v", "1.0;rm", "1.0 2", "1$(x)", "99999999999"] {
            assert!(text.parse::<Version>().is_err(), "{text}");
        }
    }

    #[test]
    fn a_bare_branch_meets_every_floor_in_it() {
        let floor = Driver(version("450.80.02"));
        assert!(Driver(version("450")).meets(&floor));
        assert!(!Driver(version("450.51.06")).meets(&floor));
        assert!(!Driver(version("440")).meets(&floor));
    }
}
