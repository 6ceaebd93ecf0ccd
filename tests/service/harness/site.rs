//! Running one test on both stores.

use super::*;

/// Each test takes a [`Store`], and runs once on a SQLite file and once on two replicas.
macro_rules! on_both_stores {
    ($($test:ident),+ $(,)?) => {
        mod sqlite {$(
            #[tokio::test]
            async fn $test() {
                super::$test(crate::harness::Store::Sqlite).await;
            }
        )+}

        mod replicas {$(
            #[tokio::test]
            #[ignore = "needs PostgreSQL: use tests/run"]
            async fn $test() {
                super::$test(crate::harness::Store::Replicas).await;
            }
        )+}
    };
}
pub(crate) use on_both_stores;

pub enum Store {
    Sqlite,
    Replicas,
}

/// The servers of one database. It dereferences to the first.
pub struct Site(Vec<Server>);

impl Store {
    pub async fn start(self) -> Site {
        self.start_with(|launch| launch).await
    }

    pub async fn start_with(self, mut configure: impl FnMut(Launch) -> Launch) -> Site {
        let launches = match self {
            Self::Sqlite => vec![Launch::on_disk()],
            Self::Replicas => {
                let database = Database::new().await;
                vec![database.launch(), database.launch()]
            }
        };
        Site(futures_util::future::join_all(launches.into_iter().map(|launch| configure(launch).start())).await)
    }
}

impl Site {
    /// Another replica, or on SQLite the same server.
    pub fn other(&self) -> &Server {
        self.0.last().unwrap()
    }

    pub async fn kill_and_restart(self) -> Self {
        let launches: Vec<_> = self.0.into_iter().map(Server::kill).collect();
        Self(futures_util::future::join_all(launches.into_iter().map(Launch::start)).await)
    }
}

impl std::ops::Deref for Site {
    type Target = Server;

    fn deref(&self) -> &Server {
        &self.0[0]
    }
}
