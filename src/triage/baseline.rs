//! An earlier run's JSON report, as far as a comparison needs it.

use serde::Deserialize;

use super::{Gone, Group, Trend};
use crate::InvalidValue;
use crate::report::SCHEMA;

/// The groups of an earlier triage.
#[derive(Clone, Debug)]
pub struct Baseline(Vec<Earlier>);

#[derive(Clone, Debug, Deserialize)]
struct Earlier {
    fingerprint: String,
    cause: Option<String>,
    count: usize,
    #[serde(default)]
    example: Quoted,
}

#[derive(Clone, Debug, Default, Deserialize)]
struct Quoted {
    message: String,
}

impl Baseline {
    /// Reads what [`super::Triage::to_json`] wrote.
    ///
    /// # Errors
    /// Where `json` is something else, or has a later schema.
    pub fn parse(json: &[u8]) -> Result<Self, InvalidValue> {
        #[derive(Deserialize)]
        struct Head {
            schema: u32,
        }
        #[derive(Deserialize)]
        struct Body {
            groups: Vec<Earlier>,
        }
        let invalid = |message| InvalidValue::new(message, Vec::new());
        let foreign =
            |error| invalid(format!("it is not the output of `logdoc triage --format json` ({error})"));
        let mut text = Vec::new();
        std::io::copy(&mut crate::input::decode(json), &mut text)
            .map_err(|error| invalid(error.to_string()))?;
        match serde_json::from_slice(&text).map_err(foreign)? {
            Head { schema: SCHEMA } => {
                Ok(Self(serde_json::from_slice::<Body>(&text).map_err(foreign)?.groups))
            }
            Head { schema } => {
                Err(invalid(format!("it has schema {schema}, and this release reads {SCHEMA}")))
            }
        }
    }

    /// Marks each group, and returns those that are gone. Causes play no part, since a later release may know better.
    pub(super) fn compare(&self, groups: &mut [Group]) -> Vec<Gone> {
        let mut counts = std::collections::BTreeMap::<String, (usize, usize)>::new();
        self.0.iter().for_each(|it| counts.entry(it.fingerprint.clone()).or_default().0 += it.count);
        groups.iter().for_each(|it| counts.entry(it.fingerprint.clone()).or_default().1 += it.count);
        for group in groups {
            let (was, now) = counts[&group.fingerprint];
            (group.new, group.was) = (was == 0, Some(was).filter(|it| *it > 0));
            group.trend = Some(match was {
                0 => Trend::New,
                _ if now > was => Trend::Grown,
                _ => Trend::Known,
            });
        }
        let gone = self.0.iter().filter(|it| counts[&it.fingerprint].1 == 0).cloned();
        gone.map(|it| Gone {
            fingerprint: it.fingerprint,
            cause: it.cause,
            message: it.example.message,
            was: it.count,
        })
        .collect()
    }
}
