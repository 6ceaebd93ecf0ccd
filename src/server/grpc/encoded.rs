//! Answers that can be megabytes long. They are encoded off the async threads, and count against their caller until read.

use std::pin::Pin;
use std::sync::{Arc, LazyLock, Mutex};
use std::task::{Context, Poll, ready};

use futures_util::stream::{self, BoxStream, Stream, StreamExt};
use http_body::Frame;
use prost::Message;
use prost::bytes::{BufMut, Bytes};
use tokio::sync::watch;
use tonic::Status;
use tonic::body::Body;

use super::Reply;
use crate::game::Caller;
use crate::search::Stop;
use crate::server::service::{Admission, Lane, SharedByKey, lock};

/// While a caller has this much that they have not read, no further large answer is worked out for them.
const MAX_UNREAD_BYTES: usize = 32 << 20;

type Unread = watch::Sender<usize>;

static UNREAD: LazyLock<SharedByKey<Caller, Unread>> = LazyLock::new(SharedByKey::default);

/// Adds a message as gRPC frames it.
pub(super) fn frame(message: &impl Message, out: &mut Vec<u8>) {
    let length = message.encoded_len();
    out.reserve(5 + length);
    out.put_u8(0);
    out.put_u32(length as u32);
    message.encode_raw(out);
}

/// Bytes that hold on to `guard` until the transport has sent or dropped them.
pub(super) fn guarded(bytes: Vec<u8>, guard: impl Send + 'static) -> Bytes {
    struct Guarded<G> {
        bytes: Vec<u8>,
        _guard: G,
    }

    impl<G> AsRef<[u8]> for Guarded<G> {
        fn as_ref(&self) -> &[u8] {
            &self.bytes
        }
    }

    Bytes::from_owner(Guarded { bytes, _guard: guard })
}

/// A call's turn to make its answer.
pub(super) struct LargeAnswer {
    admission: Admission,
    unread: Arc<Unread>,
}

impl LargeAnswer {
    pub async fn admit(lane: Lane, caller: &Caller) -> Result<Self, Status> {
        let (admission, unread) = (lane.admit(caller).await?, UNREAD.get(caller.clone(), Unread::default));
        let _ = unread.subscribe().wait_for(|&bytes| bytes < MAX_UNREAD_BYTES).await;
        Ok(Self { admission, unread })
    }

    pub async fn reply<T: Message + Default>(
        self,
        answer: impl FnOnce(Stop<'_>) -> Result<T, Status> + Send + 'static,
    ) -> Reply<T> {
        let unread = self.unread;
        let encode = move |stop: Stop<'_>| {
            let mut bytes = Vec::new();
            frame(&answer(stop)?, &mut bytes);
            let charge = Charge::new(unread, bytes.len());
            Ok(guarded(bytes, charge))
        };
        let bytes: Result<_, Status> = self.admission.run(encode).await?;
        Ok(with_frames(T::default(), stream::iter([Ok(bytes?)])))
    }
}

struct Charge(Arc<Unread>, usize);

impl Charge {
    fn new(unread: Arc<Unread>, bytes: usize) -> Self {
        unread.send_modify(|unread| *unread += bytes);
        Self(unread, bytes)
    }
}

impl Drop for Charge {
    fn drop(&mut self) {
        self.0.send_modify(|unread| *unread -= self.1);
    }
}

/// Tonic's encoder copies each message into a buffer that stays as large as the largest. So a handler gives tonic only a
/// placeholder, and the real frames travel beside it to [`send_frames`].
pub(super) fn with_frames<T>(
    placeholder: T,
    frames: impl Stream<Item = Result<Bytes, Status>> + Send + 'static,
) -> tonic::Response<T> {
    let mut response = tonic::Response::new(placeholder);
    response.extensions_mut().insert(Replacement(Arc::new(Mutex::new(Frames(Some(frames.boxed()))))));
    response
}

/// For an answer that may be long in coming. The headers go out at once, so that a proxy sees that the call is alive.
pub(super) fn answer_later<T: Message + Default>(
    answer: impl Future<Output = Result<T, Status>> + Send + 'static,
) -> tonic::Response<T> {
    let encode = async {
        let mut bytes = Vec::new();
        frame(&answer.await?, &mut bytes);
        Ok(bytes.into())
    };
    with_frames(T::default(), stream::once(encode))
}

pub(super) fn send_frames(mut response: http::Response<Body>) -> http::Response<Body> {
    if let Some(Replacement(frames)) = response.extensions_mut().remove() {
        *response.body_mut() = Body::new(Frames(lock(&frames).0.take()));
    }
    response
}

/// An extension has to be `Clone` and `Sync`.
#[derive(Clone)]
struct Replacement(Arc<Mutex<Frames>>);

/// `None` once the trailers have been sent.
struct Frames(Option<BoxStream<'static, Result<Bytes, Status>>>);

impl http_body::Body for Frames {
    type Data = Bytes;
    type Error = Status;

    fn poll_frame(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<Result<Frame<Bytes>, Status>>> {
        let Some(frames) = &mut self.0 else { return Poll::Ready(None) };
        let status = match ready!(frames.poll_next_unpin(context)) {
            Some(Ok(bytes)) => return Poll::Ready(Some(Ok(Frame::data(bytes)))),
            Some(Err(status)) => status,
            None => Status::ok(""),
        };
        self.0 = None;
        Poll::Ready(Some(trailers(&status)))
    }

    fn is_end_stream(&self) -> bool {
        self.0.is_none()
    }
}

pub(super) fn trailers(status: &Status) -> Result<Frame<Bytes>, Status> {
    let mut trailers = http::HeaderMap::new();
    status.add_header(&mut trailers).map(|()| Frame::trailers(trailers))
}
