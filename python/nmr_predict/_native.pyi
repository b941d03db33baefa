from collections.abc import Callable
from typing import TypedDict

from ._request import Request
from ._sources import Files, Memory, Slice, Start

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

class Header:
    lacks_box: bool
    has_parts: bool

def main(words: list[str]) -> int: ...
def predict_files(request: Request, files: Files) -> _Table: ...
def predict_memory(request: Request, memory: Memory) -> _Table: ...
def divide(files: Files, size: int) -> tuple[list[tuple[Slice, Start | None]], list[str]]: ...
def write_trr(files: Files, path: str) -> None: ...
def visit_frames(files: Files, visit: Callable[[bytes], object]) -> None: ...
def read_header(path: str) -> Header | None: ...
def describe(tensors: bytes) -> bytes: ...
def sigmas(rows: bytes) -> bytes: ...
