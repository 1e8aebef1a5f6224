"""Packs an installed tree as the wheel iotrace-cli, with the Python package.

pip calls `build_wheel` (PEP 517). scripts/release runs this file: wheel_backend.py TREE FOLDER PLATFORM
"""

from __future__ import annotations

import base64
import hashlib
import os
import platform
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PACKAGE = ROOT / "python/iotrace"

METADATA = """\
Metadata-Version: 2.1
Name: iotrace-cli
Version: {version}
Summary: Find out what I/O a job did, why it was slow, and whether that got worse
License: MIT OR Apache-2.0
Provides-Extra: pandas
Requires-Dist: pandas>=1.5; extra == "pandas"
Requires-Dist: pyarrow>=14; extra == "pandas"
"""

WHEEL = """\
Wheel-Version: 1.0
Generator: iotrace
Root-Is-Purelib: false
Tag: {tag}
"""


def build_wheel(
    wheel_directory: str, config_settings: object = None, metadata_directory: str | None = None
) -> str:
    """Build for this machine."""
    if sys.platform != "linux" or not shutil.which("cargo"):
        sys.exit("Building iotrace needs Linux and Rust 1.94 or newer, from https://rustup.rs")
    target = ROOT / os.environ.get("CARGO_TARGET_DIR", "target")
    build = ["cargo", "build", "--release", "--locked", "--target-dir", str(target)]
    subprocess.run(build, cwd=ROOT, check=True)
    with tempfile.TemporaryDirectory() as tree:
        subprocess.run([str(target / "release/iotrace"), "install", "--prefix", tree], check=True)
        return pack(Path(tree), Path(wheel_directory), f"linux_{platform.machine()}")


def pack(tree: Path, folder: Path, platform_tag: str) -> str:
    """Write the wheel into `folder` and return its name. A wheel has no links, so each becomes a copy."""
    version = subprocess.check_output([str(tree / "bin/iotrace"), "--version"], text=True).split()[-1]
    stem, tag = f"iotrace_cli-{version}", f"py3-none-{platform_tag}"
    files = {
        f"{stem}.data/{place(path.relative_to(tree))}": (path.read_bytes(), path.stat().st_mode)
        for path in sorted(tree.rglob("*"))
        if path.is_file()
    }
    plain = 0o100644
    for source in sorted([*PACKAGE.glob("*.py"), PACKAGE / "py.typed"]):
        files[f"iotrace/{source.name}"] = source.read_bytes(), plain
    files[f"{stem}.dist-info/METADATA"] = METADATA.format(version=version).encode(), plain
    files[f"{stem}.dist-info/WHEEL"] = WHEEL.format(tag=tag).encode(), plain
    record = f"{stem}.dist-info/RECORD"
    rows = [f"{name},sha256={digest(data)},{len(data)}\n" for name, (data, _) in files.items()]
    files[record] = "".join([*rows, f"{record},,\n"]).encode(), plain

    wheel = folder / f"{stem}-{tag}.whl"
    with zipfile.ZipFile(wheel, "w") as archive:
        for name, (data, mode) in files.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = mode << 16
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED)
    return wheel.name


def place(path: Path) -> str:
    """Installers put `scripts` into the environment's bin folder, and `data` under its prefix."""
    return f"scripts/{path.name}" if path.parts[0] == "bin" else f"data/{path}"


def digest(data: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()


if __name__ == "__main__":
    tree, folder, platform_tag = sys.argv[1:]
    pack(Path(tree), Path(folder), platform_tag)
