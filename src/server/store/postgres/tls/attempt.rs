//! Noticing whether a connection got as far as TLS, which the driver's errors do not say.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use tokio_postgres::Socket;
use tokio_postgres::tls::{MakeTlsConnect, TlsConnect};

#[derive(Clone)]
pub(in crate::server::store::postgres) struct Attempt<T> {
    inner: T,
    has_begun: Arc<AtomicBool>,
}

impl<T> Attempt<T> {
    pub(super) fn new(inner: T) -> Self {
        Self { inner, has_begun: Arc::default() }
    }

    pub fn has_begun(&self) -> bool {
        self.has_begun.load(Ordering::Relaxed)
    }
}

impl<T: MakeTlsConnect<Socket>> MakeTlsConnect<Socket> for Attempt<T> {
    type Stream = T::Stream;
    type TlsConnect = Attempt<T::TlsConnect>;
    type Error = T::Error;

    fn make_tls_connect(&mut self, host: &str) -> Result<Self::TlsConnect, T::Error> {
        Ok(Attempt { inner: self.inner.make_tls_connect(host)?, has_begun: self.has_begun.clone() })
    }
}

impl<T: TlsConnect<Socket>> TlsConnect<Socket> for Attempt<T> {
    type Stream = T::Stream;
    type Error = T::Error;
    type Future = T::Future;

    fn connect(self, socket: Socket) -> T::Future {
        self.has_begun.store(true, Ordering::Relaxed);
        self.inner.connect(socket)
    }
}
