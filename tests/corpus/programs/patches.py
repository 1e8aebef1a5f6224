"""Writes 500 patches of 2 KiB to a file each, or to one archive."""

import io
import sys
import zipfile

if sys.argv[1] == "slow":
    for patch in range(500):
        with open(f"patch_{patch:04}.bin", "wb") as file:
            file.write(bytes(2048))
else:
    with open("patches.zip", "wb") as file, zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for patch in range(500):
            archive.writestr(f"patch_{patch:04}.bin", bytes(2048))
        archive.close()
        file.write(buffer.getvalue())
