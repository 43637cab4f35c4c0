"""Arguments whose elements or layout the search cannot read in place."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def exactly(array: NDArray[Any], dtype: str, name: str) -> NDArray[Any]:
    """Copy `array` as `dtype` in C order, or raise an error if that would change a value."""
    if array.dtype == object:
        array = np.array(array.tolist())
    wanted = np.dtype(dtype)
    kinds, noun = {
        "b": ("biu", "booleans"),
        "i": ("iu", "integers"),
        "f": ("iuf", "real numbers"),
    }[wanted.kind]
    if array.size == 0:  # An empty list is float64, whatever it stands for.
        return np.empty(array.shape, wanted)
    if array.dtype.kind not in kinds:
        raise TypeError(f"{name} must hold {noun}, not {array.dtype}")
    # NumPy calls the cast from int64 to float64 safe, although it rounds.
    if array.dtype.kind == wanted.kind and array.itemsize <= wanted.itemsize:
        return array.astype(wanted, order="C")

    with np.errstate(all="ignore"):
        converted = array.astype(wanted, order="C")
        changed = (converted.astype(array.dtype) != array) | ((converted < 0) != (array < 0))
    if changed.any():
        place = tuple(np.argwhere(changed)[0].tolist())
        element = f"{name}{list(place)}" if place else name
        raise ValueError(f"{element} is {array[place]!s}, which {wanted} cannot hold exactly")
    return converted
