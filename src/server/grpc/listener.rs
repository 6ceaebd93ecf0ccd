//! Accepting connections, with or without TLS, up to a limit.

use std::io;
use std::net::SocketAddr;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::Duration;

use futures_util::stream::{self, Stream, StreamExt};
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio_rustls::TlsAcceptor;
use tonic::transport::server::Connected;

use super::access::{Access, Account};
use crate::server::metrics::{Counted, METRICS};

/// For the TLS handshake or, without TLS, the first byte.
const GREETING_TIME: Duration = Duration::from_secs(10);
/// Without it, running out of file descriptors would spin a core.
const PAUSE_AFTER_ERROR: Duration = Duration::from_secs(1);

pub(crate) struct Listener {
    pub socket: TcpListener,
    pub tls: Option<TlsAcceptor>,
}

impl Listener {
    async fn accept(&self) -> (TcpStream, SocketAddr, Option<TlsAcceptor>) {
        loop {
            match self.socket.accept().await {
                Ok((socket, peer)) => return (socket, peer, self.tls.clone()),
                Err(error) if error.kind() == io::ErrorKind::ConnectionAborted => {}
                Err(error) => {
                    tracing::warn!(%error, "cannot accept a connection");
                    tokio::time::sleep(PAUSE_AFTER_ERROR).await;
                }
            }
        }
    }
}

/// Dropping this closes the listeners.
pub(super) fn connections(listeners: Vec<Listener>, access: Arc<Access>) -> impl Stream<Item = io::Result<Connection>> {
    let places = Arc::new(Semaphore::new(access.limits.max_connections));
    let sockets = |listener| stream::unfold(listener, |from: Listener| async { Some((from.accept().await, from)) });
    let open = move |(socket, peer, tls): (_, SocketAddr, _)| {
        let (place, access) = (places.clone().try_acquire_owned(), access.clone());
        async move {
            let place = place.inspect_err(|_| METRICS.refused("max-connections")).ok()?;
            let _counted = Counted::new(&METRICS.connections);
            let greeted = tokio::time::timeout(GREETING_TIME, greet(socket, tls)).await.map_err(io::Error::from);
            let io = greeted.flatten().inspect_err(|error| tracing::debug!(%peer, %error, "no greeting")).ok()?;
            Some(Ok(Connection { io, anonymous: access.anonymous(peer.ip()), _place: place, _counted }))
        }
    };
    let sockets = stream::select_all(listeners.into_iter().map(|listener| sockets(listener).boxed()));
    // The places bound how many are being greeted.
    sockets.map(open).buffer_unordered(usize::MAX).filter_map(std::future::ready)
}

async fn greet(socket: TcpStream, tls: Option<TlsAcceptor>) -> io::Result<Pin<Box<dyn Io>>> {
    socket.set_nodelay(true)?;
    match tls {
        Some(tls) => Ok(Box::pin(tls.accept(socket).await?)),
        None => socket.peek(&mut [0]).await.map(|_| Box::pin(socket) as _),
    }
}

trait Io: AsyncRead + AsyncWrite + Send {}

impl<T: AsyncRead + AsyncWrite + Send> Io for T {}

pub(super) struct Connection {
    io: Pin<Box<dyn Io>>,
    anonymous: Arc<Account>,
    _place: OwnedSemaphorePermit,
    _counted: Counted,
}

impl Connected for Connection {
    type ConnectInfo = Arc<Account>;

    fn connect_info(&self) -> Arc<Account> {
        self.anonymous.clone()
    }
}

impl AsyncRead for Connection {
    fn poll_read(mut self: Pin<&mut Self>, cx: &mut Context<'_>, buffer: &mut ReadBuf<'_>) -> Poll<io::Result<()>> {
        self.io.as_mut().poll_read(cx, buffer)
    }
}

/// Without vectored writes, h2 gathers answers of up to 1 KiB into one system call. With them, each one over 256 bytes,
/// such as a move's, gets a call of its own.
impl AsyncWrite for Connection {
    fn poll_write(mut self: Pin<&mut Self>, cx: &mut Context<'_>, bytes: &[u8]) -> Poll<io::Result<usize>> {
        self.io.as_mut().poll_write(cx, bytes)
    }

    fn poll_flush(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.io.as_mut().poll_flush(cx)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.io.as_mut().poll_shutdown(cx)
    }
}
