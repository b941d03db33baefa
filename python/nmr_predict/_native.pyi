from collections.abc import Callable
from typing import TypedDict

from ._request import Request
from ._sources import Files, Memory

VERSION: str
FLAGS: list[str]
TENSOR_COLUMNS: list[str]
DESCRIPTION_COLUMNS: list[str]

class _Table(TypedDict):
    labels: list[tuple[str, int, str, str, str, str, str]]
    values: bytes
    notes: list[str]
    frame_numbers: list[int]
    frame_values: bytes

def main(words: list[str]) -> int: ...
def predict_files(request: Request, files: Files) -> _Table: ...
def predict_memory(request: Request, memory: Memory) -> _Table: ...
def count_frames(files: Files) -> tuple[int, list[str]]: ...
def visit_frames(files: Files, visit: Callable[[bytes], object]) -> None: ...
def is_periodic(files: Files) -> bool: ...
def describe(tensors: bytes) -> bytes: ...
