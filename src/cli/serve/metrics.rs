//! The Prometheus metrics.

use prometheus_client::encoding::text::encode;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::registry::Registry;

type Counters = Family<Vec<(&'static str, String)>, Counter>;

pub struct Metrics {
    registry: Registry,
    requests: Counters,
    jobs: Counters,
    polls: Counters,
    waiting: Gauge,
}

impl Metrics {
    pub fn new() -> Self {
        let (mut registry, [requests, jobs, polls]) =
            (Registry::with_prefix("logdoc"), <[Counters; 3]>::default());
        let waiting = Gauge::default();
        registry.register("requests", "Requests answered", requests.clone());
        registry.register("jobs", "Turns of the worker", jobs.clone());
        registry.register("polls", "Catch-up polls", polls.clone());
        registry.register("queue_jobs", "Threads and commits waiting or in work", waiting.clone());
        Self { registry, requests, jobs, polls, waiting }
    }

    pub fn request(&self, route: String, status: u16) {
        self.requests.get_or_create(&vec![("route", route), ("status", status.to_string())]).inc();
    }

    pub fn job(&self, outcome: &str) {
        self.jobs.get_or_create(&vec![("outcome", outcome.into())]).inc();
    }

    pub fn poll(&self, outcome: &str) {
        self.polls.get_or_create(&vec![("outcome", outcome.into())]).inc();
    }

    pub fn text(&self, waiting: i64) -> String {
        self.waiting.set(waiting);
        let mut text = String::new();
        encode(&mut text, &self.registry).expect("writing to a string cannot fail");
        text
    }
}
