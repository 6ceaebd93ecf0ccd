"""The render modes."""

from chainreaction._position import Position

RENDER_MODES = ("ansi", "human")


def checked_render_mode(mode: str | None) -> str | None:
    if mode is not None and mode not in RENDER_MODES:
        raise ValueError(f"render_mode is None or one of {RENDER_MODES}, not {mode!r}")
    return mode


def render(position: Position, mode: str | None) -> str | None:
    if mode == "human":
        print(position)
    return str(position) if mode == "ansi" else None
