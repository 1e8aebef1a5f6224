"""Imports 400 modules from twelve folders of a shared environment, or from an archive of it on the node."""

import importlib
import os
import py_compile
import sys
import zipfile

names = [f"{a}{b}_part" for a in "ghijklmnopqrstuvwxyz" for b in "ghijklmnopqrstuvwxyz"]
folders, archive = [f"site/{letter}" for letter in "ghijklmnopqr"], os.environ["LOCAL"] + "/site.zip"
if sys.argv[1] == "make":
    with zipfile.PyZipFile(archive, "w") as packed:
        for number, name in enumerate(names):
            os.makedirs(folders[number % 12], exist_ok=True)
            with open(path := f"{folders[number % 12]}/{name}.py", "w") as module:
                module.write(f"value = {number}\n")
            py_compile.compile(path)
            packed.writepy(path)
    sys.exit()
sys.path[:0] = map(os.path.abspath, folders if sys.argv[1] == "slow" else [archive])
print(sum(importlib.import_module(name).value for name in names))
