"""A pickle holds the package's inner workings, so only the same version may load it."""

from typing import Any

from .errors import InputError

VERSION = "0.3.0"


class Stamp:
    """First in a pickle's state, so that it is checked before the rest is looked up."""

    def __init__(self, version: str = VERSION) -> None:
        if version != VERSION:
            raise InputError(
                f"This pickle was written by scratchmle {version}, and this is "
                f"{VERSION}. Fit the model again; or load it with {version}, and save "
                "result_.to_frame()."
            )

    def __reduce__(self) -> tuple[type, tuple[str]]:
        return Stamp, (VERSION,)


def stamped_state(instance: object) -> dict[str, Any]:
    return {"_stamp": Stamp(), **vars(instance)}


def restore_state(instance: object, state: dict[str, Any]) -> None:
    if "_stamp" not in state:
        Stamp("0.1.0")  # the only version that wrote none
    vars(instance).update(state)
    del vars(instance)["_stamp"]
