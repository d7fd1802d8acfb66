//! What a job tells of itself beside its errors: its progress, its ranks and its tests.

use super::observation::Quote;

/// A line that shows the job at work.
#[derive(Clone, Debug)]
pub struct Progress {
    pub step: Option<u64>,
    pub loss: Option<String>,
    pub quote: Quote,
}

/// What a line tells of one rank.
#[derive(Clone, Debug, Default)]
pub struct RankNote {
    pub rank: u32,
    pub host: Option<String>,
    pub gpu: Option<u32>,
    /// Its number on its host.
    pub local: Option<u32>,
    /// How many ranks there are.
    pub world: Option<u32>,
    /// How many collectives it has started.
    pub enqueued: Option<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Runner {
    Pytest,
    Unittest,
    Ctest,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Test {
    pub runner: Runner,
    pub name: String,
}

/// What a test runner says of a test.
#[derive(Clone, Debug)]
pub enum TestMark {
    /// The output of a test that failed follows.
    Starts(Test),
    /// What follows belongs to no test.
    Ends,
    Failed(String),
    Passed(String),
    Flaky(String),
}

/// That a rank printed a copy of an event, which was not read again.
#[derive(Clone, Debug)]
pub struct Echo {
    pub rank: u32,
    pub signatures: std::sync::Arc<[usize]>,
    /// The event's key.
    pub key: u64,
}
