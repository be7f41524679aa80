"""Sizes past which a request is refused at once, rather than exhaust the memory."""

from .errors import InputError

MAX_PARAMETERS = 10_000  # their Hessian takes 0.8 GB, and a fit holds several


def too_many_parameters(count: int, cure: str = "Use fewer columns.") -> InputError:
    return InputError(
        f"This model has {count:,} parameters, so its Hessian would take "
        f"{8e-9 * count**2:,.1f} GB of memory. The limit is {MAX_PARAMETERS:,} "
        f"parameters. {cure}"
    )


def check_parameter_count(count: int, cure: str = "Use fewer columns.") -> None:
    if count > MAX_PARAMETERS:
        raise too_many_parameters(count, cure)


def check_table_size(count: int, what: str, cure: str) -> None:
    """No table that a classifier keeps may outgrow the largest Hessian."""
    if count > MAX_PARAMETERS**2:
        raise InputError(
            f"{what} would take {8e-9 * count:,.1f} GB of memory. The limit is "
            f"{MAX_PARAMETERS**2:,} numbers. {cure}"
        )
