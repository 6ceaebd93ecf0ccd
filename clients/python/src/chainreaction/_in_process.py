"""The native module where it is installed, and what the thin client says without it."""

from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from chainreaction.errors import NativeModuleError

__all__ = ["HAS_NATIVE", "State", "native", "require_native"]

HAS_NATIVE = find_spec("chainreaction._native") is not None


def require_native(what: str) -> None:
    if not HAS_NATIVE:
        raise NativeModuleError(
            f"{what} runs the rules in this process, and only the thin client is installed. Uninstall that, and "
            "install chain-reaction-engine: one of its wheels, or `pip install .` at the top of its repository."
        )


if TYPE_CHECKING or HAS_NATIVE:
    from chainreaction import _native as native
    from chainreaction._native import State
else:
    native = None

    class State:
        """A position with the rules and the engine. It needs the native module of chain-reaction-engine."""

        def __init__(self, *_: Any, **__: Any) -> None:
            require_native("State")
