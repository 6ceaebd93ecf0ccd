//! The page that Prometheus reads. It has a port of its own, which can stay private while the API is public.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use axum::Router;
use axum::extract::State;
use axum::response::IntoResponse;
use axum::routing::get;
use http::header::CONTENT_TYPE;
use http::{StatusCode, Uri};
use tokio::net::TcpListener;

use crate::server::metrics::METRICS;
use crate::server::probes;
use crate::server::service::Service;

const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";
/// The page is needed most while the database is away, so it does not wait long for that.
const COUNTING_TIME: Duration = Duration::from_secs(1);

pub(super) async fn bind(listen: &str) -> Result<TcpListener> {
    TcpListener::bind(listen).await.with_context(|| format!("cannot listen on {listen} for metrics"))
}

pub(super) async fn serve(listener: TcpListener, service: Arc<Service>) -> std::io::Result<()> {
    tracing::info!("metrics are at http://{}/metrics", listener.local_addr()?);
    let probe = async |State(service): State<Arc<Service>>, uri: Uri| {
        probes::answer(uri.path(), &service).ok_or(StatusCode::NOT_FOUND)
    };
    axum::serve(listener, Router::new().route("/metrics", get(page)).fallback(get(probe)).with_state(service)).await
}

async fn page(State(service): State<Arc<Service>>) -> impl IntoResponse {
    if let Ok(Ok(games)) = tokio::time::timeout(COUNTING_TIME, service.live_games()).await {
        METRICS.games_live.set(games);
    }
    ([(CONTENT_TYPE, OPEN_METRICS)], METRICS.text())
}
