//! Version ranges, written as pip writes them.

use std::fmt;
use std::str::FromStr;

use crate::condition::Operator;
use crate::version::Version;

/// Bounds joined by commas, such as `>=1.26,<2.1`. Like [`Version`], it looks at the numbers alone.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Range(Vec<Bound>);

#[derive(Clone, Debug, PartialEq, Eq)]
enum Bound {
    Compare(Operator, Version),
    /// `==2.4.*` if true, `!=2.4.*` if false.
    Prefix(bool, Version),
}

impl Range {
    /// Whether `version` meets every bound.
    pub fn contains(&self, version: &Version) -> bool {
        self.0.iter().all(|bound| match bound {
            Bound::Compare(operator, limit) => operator.accepts(version.cmp(limit)),
            Bound::Prefix(wanted, prefix) => version.extends(prefix) == *wanted,
        })
    }

    /// Every version that starts as `version` does.
    pub fn series(version: &Version) -> Self {
        Self(vec![Bound::Prefix(true, version.clone())])
    }

    /// The bounds of both.
    pub fn and(&self, other: &Self) -> Self {
        Self(self.0.iter().chain(other.0.iter().filter(|it| !self.0.contains(it))).cloned().collect())
    }

    /// Whether no version meets it. If one does, then so does zero, or one at or just after a bound.
    pub fn is_empty(&self) -> bool {
        let near = |(Bound::Compare(_, version) | Bound::Prefix(_, version)): &Bound| {
            let [a, b, c, d] = version.numbers().map(u64::from);
            [[a, b, c, d], [a, b, c, d + 1], [a, b, c + 1, 0], [a, b + 1, 0, 0], [a + 1, 0, 0, 0]]
        };
        let candidates = self.0.iter().flat_map(near).chain([[0; 4]]);
        !candidates
            .filter_map(|[a, b, c, d]| format!("{a}.{b}.{c}.{d}").parse().ok())
            .any(|it| self.contains(&it))
    }

    /// The one version that it allows, if it is a pin.
    pub fn pin(&self) -> Option<&Version> {
        self.0.iter().find_map(|bound| match bound {
            Bound::Compare(Operator::Equal, version) => Some(version),
            _ => None,
        })
    }
}

impl FromStr for Range {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let wrong = || format!("`{text}` is not a version range such as >=1.26,<2.1");
        let mut bounds = Vec::new();
        for part in text.split(',').map(str::trim).filter(|part| !part.is_empty()) {
            let (sign, rest) = part.split_at(part.find(|c| !"=!<>~".contains(c)).ok_or_else(wrong)?);
            let (number, wild) =
                rest.trim().strip_suffix(".*").map_or((rest.trim(), false), |number| (number, true));
            let version: Version = number.parse().map_err(|_| wrong())?;
            match (sign, wild) {
                ("==" | "!=", true) => bounds.push(Bound::Prefix(sign == "==", version)),
                ("===", false) => bounds.push(Bound::Compare(Operator::Equal, version)),
                ("~=", false) => {
                    let series =
                        number.split('.').take(version.precision() - 1).collect::<Vec<_>>().join(".");
                    bounds.push(Bound::Compare(Operator::AtLeast, version));
                    bounds.push(Bound::Prefix(true, series.parse().map_err(|_| wrong())?));
                }
                _ => bounds.push(Bound::Compare(sign.parse().map_err(|_| wrong())?, version)),
            }
        }
        Ok(Self(bounds))
    }
}

impl fmt::Display for Range {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let bounds = self.0.iter().map(|bound| match bound {
            Bound::Compare(operator, version) => format!("{operator}{version}"),
            Bound::Prefix(true, prefix) => format!("=={prefix}.*"),
            Bound::Prefix(false, prefix) => format!("!={prefix}.*"),
        });
        f.write_str(&bounds.collect::<Vec<_>>().join(","))
    }
}

stored_as_string!(Range);

#[cfg(test)]
mod tests {
    use super::*;

    fn allows(range: &str, version: &str) -> bool {
        range.parse::<Range>().unwrap().contains(&version.parse().unwrap())
    }

    #[test]
    fn every_bound_must_hold() {
        assert!(allows(">=1.26, <2.1", "2.0.2"));
        assert!(!allows(">=1.26, <2.1", "2.1.0"));
        assert!(allows("==2.4.1", "2.4.1+cu121"));
    }

    #[test]
    fn a_star_and_a_tilde_mean_a_series() {
        assert!(allows("==2.4.*", "2.4.1") && !allows("==2.4.*", "2.5.0"));
        assert!(!allows("!=3.14.*", "3.14.1"));
        assert!(allows("~=1.19.2", "1.19.5") && !allows("~=1.19.2", "1.20.0") && allows("~=1.19", "1.20.0"));
    }

    #[test]
    fn bounds_can_leave_no_version() {
        let is_empty = |range: &str| range.parse::<Range>().unwrap().is_empty();
        assert!(is_empty("<2,>=2") && is_empty("==2.4.*,>=2.5") && is_empty("==1,!=1.*"));
        assert!(
            !is_empty("") && !is_empty("<2") && !is_empty(">2.4.0,<2.4.1") && !is_empty(">=2.4,!=2.4.*,<3")
        );
    }

    #[test]
    fn a_bound_needs_its_sign() {
        for text in ["2.4", "=>2", ">=", "~=2"] {
            assert!(text.parse::<Range>().is_err(), "{text}");
        }
    }
}
