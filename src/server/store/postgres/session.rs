//! One connection to one address.

use std::future::poll_fn;
use std::sync::Once;

use anyhow::{Result, anyhow, ensure};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::sync::mpsc;
use tokio_postgres::config::SslMode;
use tokio_postgres::{AsyncMessage, Client, Config, Connection, Error, NoTls, Notification, Socket};
use tokio_util::task::AbortOnDropHandle;

use super::tls::{self, Tls};

const UNREAD_NOTIFICATIONS: usize = 64;

/// `ALTER DATABASE` and `ALTER ROLE` reach only new sessions, so an old one has to look their settings up.
const WRITABLE: &str = "
    SELECT pg_is_in_recovery(), current_setting('transaction_read_only')::boolean OR CASE
        WHEN (
            SELECT split_part(setting, '=', 2)::boolean FROM pg_db_role_setting, unnest(setconfig) AS setting
            WHERE setting LIKE 'default_transaction_read_only=%'
              AND setdatabase IN (0, (SELECT oid FROM pg_database WHERE datname = current_database()))
              AND setrole IN (0, (SELECT oid FROM pg_roles WHERE rolname = session_user))
            ORDER BY setrole DESC, setdatabase DESC LIMIT 1
        ) THEN (SELECT source <> 'client' FROM pg_settings WHERE name = 'default_transaction_read_only')
        ELSE false
    END";

pub(super) struct Session {
    pub client: Client,
    pub notifications: mpsc::Receiver<Notification>,
    /// Dropping it closes the socket, even if the server is frozen.
    pub driver: AbortOnDropHandle<Result<(), Error>>,
}

impl Session {
    /// Under `allow` and `prefer`, a server that refuses the first way is asked the other way.
    pub async fn open(config: &Config, tls: Option<&Tls>) -> Result<Self> {
        let Some(tls) = tls else { return Self::plain(config).await.map_err(|error| anyhow!(describe(&error))) };
        let attempt = tls.attempt();
        let encrypted = async |mode| config.clone().ssl_mode(mode).connect(attempt.clone()).await.map(Self::drive);
        let (with, without) = match tls.mode {
            tls::Mode::Require => return encrypted(SslMode::Require).await.map_err(|error| anyhow!(describe(&error))),
            tls::Mode::Allow => match Self::plain(config).await {
                Err(without) if without.as_db_error().is_some() => match encrypted(SslMode::Require).await {
                    Ok(session) => return Ok(session),
                    Err(with) => (with, without),
                },
                result => return result.map_err(|error| anyhow!(describe(&error))),
            },
            tls::Mode::Prefer => match encrypted(SslMode::Prefer).await {
                Err(with) if attempt.has_begun() && !tls::is_distrust(&with) => match Self::plain(config).await {
                    Ok(session) => {
                        static WARNING: Once = Once::new();
                        WARNING
                            .call_once(|| tracing::warn!(error = describe(&with), "the database is used without TLS"));
                        return Ok(session);
                    }
                    Err(without) => (with, without),
                },
                result => return result.map_err(|error| anyhow!(describe(&error))),
            },
        };
        let (with, without) = (describe(&with), describe(&without));
        Err(if with == without { anyhow!(with) } else { anyhow!("with TLS: {with}; without: {without}") })
    }

    async fn plain(config: &Config) -> Result<Self, Error> {
        config.clone().ssl_mode(SslMode::Disable).connect(NoTls).await.map(Self::drive)
    }

    fn drive<T>((client, mut connection): (Client, Connection<Socket, T>)) -> Self
    where
        T: AsyncRead + AsyncWrite + Unpin + Send + 'static,
    {
        let (sender, notifications) = mpsc::channel(UNREAD_NOTIFICATIONS);
        let driver = tokio::spawn(async move {
            while let Some(message) = poll_fn(|context| connection.poll_message(context)).await {
                if let AsyncMessage::Notification(news) = message? {
                    let _ = sender.send(news).await;
                }
            }
            Ok(())
        });
        Self { client, notifications, driver: AbortOnDropHandle::new(driver) }
    }

    /// The connection then lasts as long as the client.
    pub fn into_client(self) -> Client {
        self.driver.detach();
        self.client
    }

    pub async fn close(self) {
        drop(self.client);
        let _ = self.driver.await;
    }
}

/// A standby would not do even for reading: it could miss an acknowledged move.
pub(super) async fn check_writable(client: &Client) -> Result<()> {
    let row = client.query_typed_one(WRITABLE, &[]).await?;
    ensure!(!row.get::<_, bool>(0), "it is a read-only standby: name the primary in the URL");
    ensure!(!row.get::<_, bool>(1), "it is read-only: turn default_transaction_read_only off");
    Ok(())
}

/// In one line, with what to change where the driver's words leave that open.
fn describe(error: &Error) -> String {
    if let Some(advice) = tls::advice(error) {
        return advice;
    }
    let causes: Vec<_> = anyhow::Chain::new(error).map(ToString::to_string).collect();
    causes.join(": ").replace('\n', " ")
}
