"""Where the benchmarks find programs and leave files."""

from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SOURCES = ROOT / "bench"
BUILD = ROOT / "build"
WORK = BUILD / "bench"
