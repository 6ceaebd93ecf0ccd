//! Whatever queues up while one statement is with the database shares the next: one round trip, and one commit.

use tokio::sync::{mpsc, oneshot};

use crate::server::store::{StoreError, StoreResult};

/// The most in one statement. Callers past this many wait their turn.
const QUEUE: usize = 1024;

pub(super) struct Batcher<Q, A>(mpsc::Sender<(Q, oneshot::Sender<StoreResult<A>>)>);

impl<Q: Send + 'static, A: Send + 'static> Batcher<Q, A> {
    /// `run` gives an answer for each question, in order.
    pub fn spawn<F>(run: impl Fn(Vec<Q>) -> F + Send + 'static) -> Self
    where
        F: Future<Output = StoreResult<Vec<A>>> + Send,
    {
        let (sender, mut inbox) = mpsc::channel::<(Q, oneshot::Sender<_>)>(QUEUE);
        tokio::spawn(async move {
            let mut calls = Vec::new();
            while inbox.recv_many(&mut calls, QUEUE).await > 0 {
                let (questions, replies): (_, Vec<_>) = calls.drain(..).unzip();
                match run(questions).await {
                    Ok(answers) => replies.into_iter().zip(answers).for_each(|(to, answer)| drop(to.send(Ok(answer)))),
                    Err(error) => replies.into_iter().for_each(|to| drop(to.send(Err(error.clone())))),
                }
            }
        });
        Self(sender)
    }

    /// The statement that answers is sent after this is called, so it sees every write that came before.
    pub async fn ask(&self, question: Q) -> StoreResult<A> {
        let (reply, answer) = oneshot::channel();
        self.0.send((question, reply)).await.map_err(|_| StoreError::closed())?;
        answer.await.map_err(|_| StoreError::closed())?
    }
}
