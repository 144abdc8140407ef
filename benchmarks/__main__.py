"""Prints the tables of docs/performance.md, and writes the same figures as JSON."""

import argparse
import json
import os
import platform
import sys
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

from roadcast_cli.options import positive
from roadcast_runtime.live.supervisor import isolate

USUAL_PARTS = ["live", "can", "textbook", "commands"]
PARTS = [*USUAL_PARTS, "soak", "training"]
CORES = 2


def hardware() -> dict[str, object]:
    names = [
        line.partition(":")[2].strip()
        for line in Path("/proc/cpuinfo").read_text().splitlines()
        if "model name" in line
    ]
    return {
        "processor": names[0] if names else platform.machine(),
        "cores used": len(os.sched_getaffinity(0)),
        "load before the run": round(os.getloadavg()[0], 1),
        "Python": platform.python_version(),
        **{package: version(package) for package in ("numpy", "onnxruntime")},
    }


def rows_of(part: str, args: argparse.Namespace, folder: Path) -> Iterator[dict[str, object]]:
    """Imports only what the part needs: `live` runs without torch, and `commands` without ROS."""
    if part in ("live", "can", "soak"):
        from benchmarks import live

        if part == "can":
            return live.can_bus(min(args.seconds, 15), folder)
        return live.latency(args.sizes, args.seconds, folder) if part == "live" else live.soak(args.soak_minutes)
    if part == "textbook":
        from benchmarks.textbook.comparison import compare

        return compare(args.sizes, min(args.seconds, 8))
    from benchmarks import interfaces

    return (
        interfaces.commands(args.seconds, folder) if part == "commands" else interfaces.training(args.efforts, folder)
    )


def print_row(cells: list[object]) -> None:
    print("|", " | ".join(f"{cell:.1f}" if isinstance(cell, float) else str(cell) for cell in cells), "|", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=USUAL_PARTS)
    parser.add_argument("--sizes", nargs="+", type=int, default=[0, 16, 64, 256], help="numbers of road users")
    parser.add_argument("--seconds", type=positive, default=60.0, help="of each drive")
    parser.add_argument("--soak-minutes", type=positive, default=60.0)
    parser.add_argument("--efforts", nargs="+", type=positive, default=[0.05], help="of training")
    parser.add_argument("--output", type=Path, default=Path("out/bench.json"))
    args = parser.parse_args()

    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:CORES])  # the nodes inherit it
    isolate()
    results: dict[str, object] = {"hardware": (machine := hardware()), "arguments": sys.argv[1:]}
    print("; ".join(f"{name}: {value}" for name, value in machine.items()))
    args.output.parent.mkdir(parents=True, exist_ok=True)
    for part in args.parts:
        rows = results[part] = []
        print(f"\n{part}\n")
        with TemporaryDirectory() as folder:
            for row in rows_of(part, args, Path(folder)):
                if not rows:
                    print_row(list(row))
                    print("|---" * len(row) + "|")
                print_row(list(row.values()))
                rows.append(row)
    args.output.write_text(json.dumps(results, indent=1) + "\n")
    print(f"\nWrote {args.output}")


if __name__ == "__main__":
    main()
