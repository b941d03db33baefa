"""What the benchmarks on a shift corpus share: its entries, and the command."""

import io
import json
import os
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import pandas as pd

NMR = os.environ.get("NMR", "target/release/nmr")
SITE = ["residue_number", "atom"]
BACKBONE = ["H", "HA", "N", "CA", "CB", "C"]


def entries(manifest: Path, *splits: str) -> list[Any]:
    """With paths that can be opened from here."""
    table = pd.read_csv(manifest)
    table[["structure", "shifts"]] = table[["structure", "shifts"]].map(lambda own: str(manifest.parent / own))
    return list(table[table["split"].isin(splits)].itertuples())


def run(*words: object) -> str:
    """`NMR_MODEL` names another model than the default."""
    model = (
        ["--model", os.environ["NMR_MODEL"]] if "NMR_MODEL" in os.environ and words[0] in ("shift", "compare") else []
    )
    return subprocess.run([NMR, *map(str, words), *model], capture_output=True, text=True, check=True).stdout


def table(*words: object) -> pd.DataFrame:
    return pd.read_csv(io.StringIO(run(*words)))


def by_site(own: pd.DataFrame, columns: Any, sites: pd.DataFrame) -> Any:
    """Some columns of a table, in the rows of a list. The first of the atoms that share a peak stands for it."""
    wanted = pd.MultiIndex.from_arrays([sites["residue_number"], sites["atom"].str.replace("%", "1")])
    return own.drop_duplicates(SITE).set_index(SITE)[columns].reindex(wanted).to_numpy()


def compare(structure: str, shifts: pd.DataFrame) -> dict[str, Any]:
    with tempfile.NamedTemporaryFile(suffix=".csv") as file:
        shifts.to_csv(file.name, index=False)
        return json.loads(run("compare", structure, "--shifts", file.name, "--json"))
