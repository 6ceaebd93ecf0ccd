//! The page that Prometheus reads. It has a port of its own, which can stay private while the API is public.

use anyhow::{Context, Result};
use axum::Router;
use axum::routing::get;
use http::header::CONTENT_TYPE;
use tokio::net::TcpListener;

use crate::metrics::METRICS;

const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

/// Takes the port at once, and returns the work of serving on it.
pub(super) async fn bind(listen: &str) -> Result<impl Future<Output = std::io::Result<()>> + use<>> {
    let listener = TcpListener::bind(listen).await.with_context(|| format!("cannot listen on {listen} for metrics"))?;
    Ok(async {
        tracing::info!("metrics are at http://{}/metrics", listener.local_addr()?);
        let page = async || ([(CONTENT_TYPE, OPEN_METRICS)], METRICS.text());
        axum::serve(listener, Router::new().route("/metrics", get(page))).await
    })
}
