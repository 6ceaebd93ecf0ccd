"""Where a server is, whether to speak TLS to it, and the API key to show it."""

import ipaddress
import os
import re
from pathlib import Path

import grpc

FilePath = str | os.PathLike[str]


class Target:
    def __init__(self, address: str, api_key: str | None, tls_ca: FilePath | None) -> None:
        self.address = address
        self.host_and_port = re.sub(r"^https?://(.*?)/?$", r"\1", address)
        self.is_loopback = _is_loopback(self.host_and_port.rpartition(":")[0].strip("[]"))

        self.tls: grpc.ChannelCredentials | None = None
        if address.startswith("https://"):
            self.tls = grpc.ssl_channel_credentials(_trusted(tls_ca or os.environ.get("CHAIN_REACTION_TLS_CA")))
        elif tls_ca:
            raise ValueError(f"tls_ca is for an address such as https://{self.host_and_port}")

        key = (os.environ.get("CHAIN_REACTION_API_KEY", "") if api_key is None else api_key).strip()
        # gRPC would refuse it too, but with the key in its message.
        if not re.fullmatch(r"[!-~]*", key):
            raise ValueError("the API key has a character that no key has")
        if key and self.host_and_port == address and not self.is_loopback:
            raise ValueError(
                "the API key would cross the network unencrypted: "
                f"write https://{address}, or http://{address} if you mean that"
            )
        self.metadata = (("authorization", f"Bearer {key}"),) if key else None


def _is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def _trusted(path: FilePath | None) -> bytes | None:
    """None leaves it to gRPC's own list of authorities."""
    if not path:
        return None
    pem = Path(path).read_bytes()
    if b"-----BEGIN CERTIFICATE-----" not in pem:
        raise ValueError(f"{os.fspath(path)} holds no PEM certificate")
    return pem
