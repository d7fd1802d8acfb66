//! Finds the hosts and versions that some logs have more often than chance allows.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::Standout;

/// A kind and a value.
pub type Trait = (Arc<str>, Arc<str>);

/// The chance of naming anything in one comparison, where nothing is to blame.
const FALSE_ALARMS: f64 = 0.01;
const LEAST_LOGS: usize = 3;
const MOST_NAMED: usize = 3;

/// How many logs have each trait, and how many have any of each kind.
#[derive(Default)]
pub struct Tally<'a> {
    values: BTreeMap<&'a Trait, usize>,
    kinds: BTreeMap<&'a str, usize>,
}

/// The logarithms of the factorials up to `most`.
pub struct Factorials(Vec<f64>);

impl Factorials {
    pub fn up_to(most: usize) -> Self {
        let sums = (1..=most).scan(0.0, |sum, next| {
            *sum += (next as f64).ln();
            Some(*sum)
        });
        Self([0.0].into_iter().chain(sums).collect())
    }

    fn choose(&self, all: usize, some: usize) -> f64 {
        self.0[all] - self.0[some] - self.0[all - some]
    }

    /// Fisher's exact test: the chance that so many of the logs with the value, or more, fall among these.
    fn fisher(&self, it: &Standout) -> f64 {
        let with = it.count + it.others;
        let term = |count| {
            self.choose(it.of, count) + self.choose(it.of_others, with - count)
                - self.choose(it.of + it.of_others, with)
        };
        (it.count..=with.min(it.of)).map(|count| term(count).exp()).sum()
    }

    /// The chance of so many or more, if each log had one of `values` at random.
    fn binomial(&self, it: &Standout, values: usize) -> f64 {
        let share = 1.0 / values as f64;
        let term = |count| {
            self.choose(it.of, count)
                + count as f64 * share.ln()
                + (it.of - count) as f64 * (1.0 - share).ln()
        };
        (it.count..=it.of).map(|count| term(count).exp()).sum()
    }
}

fn surest(mut tested: Vec<(f64, Standout)>, comparisons: usize) -> Vec<Standout> {
    tested.retain(|(chance, _)| chance * comparisons as f64 <= FALSE_ALARMS);
    tested.sort_by(|a, b| a.0.total_cmp(&b.0).then(b.1.count.cmp(&a.1.count)));
    // Packages change together, and must not crowd out the machine that is to be looked at.
    let is_named =
        |(index, it): &(usize, Standout)| *index < MOST_NAMED || ["host", "driver"].contains(&&*it.kind);
    tested
        .into_iter()
        .map(|(_, it)| it)
        .enumerate()
        .filter(is_named)
        .map(|(_, it)| it)
        .take(2 * MOST_NAMED)
        .collect()
}

impl<'a> Tally<'a> {
    /// Each log's traits come in order, and once each.
    pub fn of(logs: impl Iterator<Item = (&'a [Trait], Option<&'a Trait>)>) -> Self {
        let mut tally = Self::default();
        for (traits, folder) in logs {
            for same_kind in traits.chunk_by(|a, b| a.0 == b.0).chain(folder.map(std::slice::from_ref)) {
                *tally.kinds.entry(&same_kind[0].0).or_default() += 1;
                same_kind.iter().for_each(|it| *tally.values.entry(it).or_default() += 1);
            }
        }
        tally
    }

    /// Each value of these logs, against the rest of `all`.
    fn against(&self, all: &Self) -> impl Iterator<Item = Standout> {
        self.values.iter().filter(|(_, count)| **count >= LEAST_LOGS).map(|(found, &count)| {
            let (kind, value) = (found.0.to_string(), found.1.to_string());
            let of = self.kinds[&*found.0];
            Standout {
                count,
                of,
                others: all.values[found] - count,
                of_others: all.kinds[&*found.0] - of,
                kind,
                value,
            }
        })
    }

    /// What most of a group's logs have, and the rest of `all` mostly lack.
    pub fn common(&self, all: &Self, factorials: &Factorials) -> Vec<Standout> {
        let is_typical = |it: &Standout| it.count * 10 >= it.of * 7 && it.others * 2 <= it.of_others;
        surest(
            self.against(all).filter(is_typical).map(|it| (factorials.fisher(&it), it)).collect(),
            self.values.len(),
        )
    }

    /// What failed logs have at least twice the odds of, against the passing ones in `all`. Where no passing log
    /// names a host, also the hosts that have three times their share of the failures.
    pub fn suspects(&self, all: &Self, factorials: &Factorials) -> Vec<Standout> {
        let hosts = self.values.keys().filter(|it| &*it.0 == "host").count();
        let test = |it: Standout| match it.of_others {
            0 if it.kind == "host" && it.count * (hosts - 1) >= 3 * (it.of - it.count) && hosts >= 3 => {
                Some((factorials.binomial(&it, hosts), it))
            }
            1.. if it.count * (it.of_others - it.others) > 2 * it.others * (it.of - it.count) => {
                Some((factorials.fisher(&it), it))
            }
            _ => None,
        };
        surest(self.against(all).filter_map(test).collect(), self.values.len())
    }
}

#[test]
fn fishers_test_gives_the_tea_tasters_one_in_seventy() {
    let cups =
        Standout { kind: String::new(), value: String::new(), count: 4, of: 4, others: 0, of_others: 4 };
    assert!((Factorials::up_to(8).fisher(&cups) - 1.0 / 70.0).abs() < 1e-12);
}
