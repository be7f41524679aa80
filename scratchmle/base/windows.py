"""Pieces of an image or a table, small enough that no temporary array is large."""

Window = tuple[slice, slice]
WINDOW_VALUES = 2**19  # 4 MB of float64


def windows(shape: tuple[int, ...], values_per_pixel: int) -> list[Window]:
    """Whole lines of pixels at a time, or pieces of a very long line, in order."""
    size = 128 * (WINDOW_VALUES // values_per_pixel // 128 + 1)
    lines = max(size // shape[1], 1)
    return [
        (slice(top, top + lines), slice(left, left + size))
        for top in range(0, shape[0], lines)
        for left in range(0, shape[1], size)
    ]
