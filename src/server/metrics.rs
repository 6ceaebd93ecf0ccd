//! What the server counts, for Prometheus. A process runs one server, so these are global.
//!
//! Label values are `&'static str`, so nothing that a caller sends can become one.

use std::sync::LazyLock;
use std::time::Instant;

use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::Histogram;
use prometheus_client::registry::{Metric, Registry};

type Labels<const N: usize> = [(&'static str, &'static str); N];

pub(crate) static METRICS: LazyLock<Metrics> = LazyLock::new(Metrics::new);

pub(crate) struct Metrics {
    pub calls: Family<Labels<2>, Counter>,
    pub call_seconds: Family<Labels<1>, Histogram>,
    pub limit_refusals: Family<Labels<1>, Counter>,
    pub connections: Gauge,
    pub streams: Family<Labels<1>, Gauge>,
    pub games_created: Counter,
    pub games_finished: Counter,
    pub games_live: Gauge,
    pub games_in_memory: Gauge,
    pub commit_seconds: Histogram,
    pub searches: SearchMetrics,
    pub stale_files: Gauge,
    registry: Registry,
}

/// What a search queue counts. The default is reported nowhere.
#[derive(Clone)]
pub(crate) struct SearchMetrics {
    pub running: Gauge,
    pub waiting: Gauge,
    pub cut_short: Counter,
    pub wait_seconds: Histogram,
}

impl Default for SearchMetrics {
    fn default() -> Self {
        Self {
            running: Gauge::default(),
            waiting: Gauge::default(),
            cut_short: Counter::default(),
            wait_seconds: seconds(),
        }
    }
}

fn seconds() -> Histogram {
    Histogram::new([
        0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1., 2.5, 10., 60.,
    ])
}

fn add<M: Metric + Clone>(registry: &mut Registry, name: &str, metric: M, help: &str) -> M {
    registry.register(name, help, metric.clone());
    metric
}

impl Metrics {
    fn new() -> Self {
        let mut registry = Registry::with_prefix("chain_reaction");
        let to = &mut registry;
        let by_method = Family::new_with_constructor(seconds as fn() -> Histogram);
        Self {
            calls: add(to, "calls", Family::default(), "Calls answered, and streams opened"),
            call_seconds: add(to, "call_seconds", by_method, "Time to answer a call, or to open a stream"),
            limit_refusals: add(to, "limit_refusals", Family::default(), "Calls and connections past a limit"),
            connections: add(to, "connections", Gauge::default(), "Open connections"),
            streams: add(to, "streams", Family::default(), "Open streams"),
            games_created: add(to, "games_created", Counter::default(), "Games created through this server"),
            games_finished: add(to, "games_finished", Counter::default(), "Games whose last step this server wrote"),
            games_live: add(to, "games_live", Gauge::default(), "Unfinished games in the store"),
            games_in_memory: add(to, "games_in_memory", Gauge::default(), "Games that are cached or in use"),
            commit_seconds: add(to, "commit_seconds", seconds(), "Time to make one step of a game durable"),
            searches: SearchMetrics {
                running: add(to, "searches_running", Gauge::default(), "Callers' searches that have a thread"),
                waiting: add(to, "searches_waiting", Gauge::default(), "Callers' searches in the queue"),
                cut_short: add(to, "searches_cut_short", Counter::default(), "Searches that gave way to others"),
                wait_seconds: add(to, "search_wait_seconds", seconds(), "Time that a search waited for a thread"),
            },
            stale_files: add(to, "stale_files", Gauge::default(), "Changes to keys or TLS files that cannot be used"),
            registry,
        }
    }

    /// In the OpenMetrics text format.
    pub fn text(&self) -> String {
        let mut text = String::new();
        let _ = prometheus_client::encoding::text::encode(&mut text, &self.registry);
        text
    }

    /// Notes that the limit which this flag sets has turned something away.
    pub fn refused(&self, flag: &'static str) {
        self.limit_refusals.get_or_create(&[("limit", flag)]).inc();
    }
}

pub(crate) async fn timed<T>(histogram: &Histogram, work: impl Future<Output = T>) -> T {
    let began = Instant::now();
    let result = work.await;
    histogram.observe(began.elapsed().as_secs_f64());
    result
}

/// Adds one to a gauge for as long as it lives.
pub(crate) struct Counted(Gauge);

impl Counted {
    pub fn new(gauge: &Gauge) -> Self {
        gauge.inc();
        Self(gauge.clone())
    }
}

impl Drop for Counted {
    fn drop(&mut self) {
        self.0.dec();
    }
}
