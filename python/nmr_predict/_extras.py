"""Says how to install what an optional part of the package needs."""

from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def needs(extra: str) -> Iterator[None]:
    """Goes around the imports that this extra provides."""
    try:
        yield
    except ModuleNotFoundError as error:
        message = f'{error.name} is missing. To add it, run: pip install "nmr-predict[{extra}]"'
        raise ModuleNotFoundError(message, name=error.name) from None
