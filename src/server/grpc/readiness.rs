//! Failing health checks while the database is away or unusable, so that a load balancer sends its calls elsewhere.

use tonic_health::ServingStatus;
use tonic_health::server::HealthReporter;

use crate::api::pb::engine_service_server;
use crate::server::service::Service;

/// Never returns. `EngineService` stores nothing, so it stays up, and tells a live process from a dead one.
pub(super) async fn follow_store(service: &Service, health: &HealthReporter, names: &[&str]) {
    let mut readiness = service.readiness();
    loop {
        let is_ready = *readiness.borrow_and_update();
        let status = if is_ready { ServingStatus::Serving } else { ServingStatus::NotServing };
        for name in names.iter().filter(|&&name| name != engine_service_server::SERVICE_NAME) {
            health.set_service_status(name, status).await;
        }
        if readiness.changed().await.is_err() {
            break;
        }
    }
    std::future::pending().await
}
