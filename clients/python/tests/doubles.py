"""Servers that a test can make misbehave."""

import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import grpc
from google.rpc.error_details_pb2 import ErrorInfo
from google.rpc.status_pb2 import Status

from chainreaction._local_server import running


@contextmanager
def serving(binary, *flags):
    with running([binary, "serve", "--listen=127.0.0.1:0", "--db=memory", *flags]) as (_, address):
        yield address


class Restartable:
    """The real server on a file, which comes back at the same address."""

    def __init__(self, binary, db, cleanup):
        self.address = "127.0.0.1:0"
        self._command = [binary, "serve", f"--db={db}", "--heartbeat-ms=20", "--outage-grace=200ms"]
        self._cleanup = cleanup
        self.start()

    def start(self):
        command = [*self._command, f"--listen={self.address}"]
        self.process, self.address = self._cleanup.enter_context(running(command))

    def stop(self, signal):
        self.process.send_signal(signal)
        self.process.wait()


class Relay(grpc.GenericRpcHandler):
    """Passes calls on to the real server. `tamper[METHOD](answer, context)` returns the answer to send instead."""

    def __init__(self, upstream, cleanup):
        self.tamper = {}
        self.calls = []
        self.requests = []
        self._upstream = cleanup.enter_context(grpc.insecure_channel(upstream, [("grpc.enable_http_proxy", 0)]))
        server = grpc.server(cleanup.enter_context(ThreadPoolExecutor(4)), handlers=[self])
        self.address = f"127.0.0.1:{server.add_insecure_port('127.0.0.1:0')}"
        server.start()
        cleanup.callback(lambda: server.stop(None).wait())

    def service(self, handler_call_details):
        path = handler_call_details.method
        method = path.rpartition("/")[2]

        # On the wire, a unary answer is a stream of one.
        def forward(request, context):
            self.calls.append(method)
            self.requests.append(request)
            answers = self._upstream.unary_stream(path)(request)
            context.add_callback(answers.cancel)
            try:
                for answer in answers:
                    yield self.tamper.get(method, lambda answer, _: answer)(answer, context)
            except grpc.RpcError as error:
                context.set_trailing_metadata(error.trailing_metadata())
                context.abort(error.code(), error.details())

        return grpc.unary_stream_rpc_method_handler(forward)


def refuse(code, reason=None, **metadata):
    def tamper(answer, context):
        if reason:
            status = Status(code=code.value[0])
            status.details.add().Pack(ErrorInfo(domain="chainreaction", reason=reason, metadata=metadata))
            context.set_trailing_metadata([("grpc-status-details-bin", status.SerializeToString())])
        context.abort(code, "refused by the relay")

    return tamper


def every_other(tamper):
    """Tampers with the first answer, the third, and so on."""
    seen = []

    def sometimes(answer, context):
        seen.append(answer)
        return tamper(answer, context) if len(seen) % 2 else answer

    return sometimes


def after(count, tamper):
    """Lets the first `count` answers of each call through, and tampers with the rest."""
    seen = Counter()

    def later(answer, context):
        seen[context] += 1
        return tamper(answer, context) if seen[context] > count else answer

    return later


def eventually(condition):
    """Returns the condition's first true value."""
    give_up = time.monotonic() + 60
    while not (value := condition()):
        assert time.monotonic() < give_up
        time.sleep(0.01)
    return value


def first_legal_move(turn):
    return turn.legal_moves[0]
