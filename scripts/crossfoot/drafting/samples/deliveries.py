"""Write a delivery as a well-behaved sender would."""

import csv
import hashlib
import json
from collections.abc import Mapping, Sequence
from pathlib import Path


def write_delivery(
    folder: Path, tables: Mapping[str, Sequence[Mapping[str, object]]], created: str, sequence: int
) -> None:
    """Write each table as a CSV file, then the manifest. The first row of a table gives its header."""
    folder.mkdir(parents=True, exist_ok=True)
    resources = []
    for name, rows in tables.items():
        path = folder / f"{name}.csv"
        with path.open("w", newline="", encoding="utf-8") as file:
            writer = csv.DictWriter(file, list(rows[0]), lineterminator="\n")
            writer.writeheader()
            writer.writerows(rows)
        digest = hashlib.sha256(path.read_bytes()).hexdigest()
        resources.append({"name": name, "path": path.name, "hash": f"sha256:{digest}", "rows": len(rows)})
    manifest = {"description": "Made-up sample data", "created": created, "sequence": sequence, "resources": resources}
    (folder / "datapackage.json").write_text(json.dumps(manifest, indent=2) + "\n", encoding="utf-8", newline="\n")
