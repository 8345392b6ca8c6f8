"""`python -m benchmarks [TOPIC…]` runs each module here that defines `run`, and prints a Markdown table."""

import importlib
import pkgutil
import sys

import benchmarks

topics = sys.argv[1:] or [found.name for found in pkgutil.iter_modules(benchmarks.__path__) if found.name[0] != "_"]
print("| Job | Earmark | Peer | Peer's figure | Peer ÷ Earmark |\n|---|--:|---|--:|--:|")
for topic in topics:
    for result in getattr(importlib.import_module(f"benchmarks.{topic}"), "run", list)():
        ratio = f"{result.peer / result.ours:.3g}×" if result.peer and result.ours else ""
        peer = f"{result.peer:.3g} {result.unit} | {ratio}" if result.peer else " | "
        print(f"| {result.job} | {result.ours:.3g} {result.unit} | {result.peer_name} | {peer} |", flush=True)
