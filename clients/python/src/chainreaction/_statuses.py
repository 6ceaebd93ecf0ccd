"""Turns a gRPC status into the exception named for it."""

from collections.abc import Iterable

import grpc
from google.protobuf.message import DecodeError
from google.rpc.error_details_pb2 import ErrorInfo
from google.rpc.status_pb2 import Status

from chainreaction.errors import CallError

_DOMAIN = "chainreaction"
_BY_CODE = {family.code: family for family in CallError.__subclasses__()}
_BY_REASON = {kind.reason: kind for family in _BY_CODE.values() for kind in family.__subclasses__() if kind.reason}

Trailers = Iterable[tuple[str, str | bytes]]


def to_exception(code: grpc.StatusCode, message: str | None, trailers: Trailers | None) -> CallError:
    info = _error_info(trailers or ())
    kind = _BY_REASON.get(info.reason) or _BY_CODE.get(code, CallError)
    error = kind(message or code.name, info.metadata)
    error.code, error.reason = code, info.reason
    return error


def _error_info(trailers: Trailers) -> ErrorInfo:
    packed = dict(list(trailers)).get("grpc-status-details-bin")
    try:
        for detail in Status.FromString(packed if isinstance(packed, bytes) else b"").details:
            info = ErrorInfo()
            if detail.Unpack(info) and info.domain == _DOMAIN:
                return info
    except DecodeError:
        pass  # The code and the message are still worth reporting.
    return ErrorInfo()
