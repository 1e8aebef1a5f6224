"""Turn a Darshan 3.41 log into its uncompressed form, in which a fuzzer's changes reach the decoders.

usage: uncompress.py < IN > OUT
"""

import struct
import sys
import zlib

HEADER_LEN = 1328
COMPRESSION_AT, UNCOMPRESSED = 16, 2
# The offset and length of the names, then those of 64 modules.
REGIONS_AT, REGIONS = 32, 65

log = sys.stdin.buffer.read()
out = bytearray(log[:HEADER_LEN] + zlib.decompress(log[HEADER_LEN:]))
out[COMPRESSION_AT] = UNCOMPRESSED
for at in range(REGIONS_AT, REGIONS_AT + 16 * REGIONS, 16):
    offset, length = struct.unpack_from("=QQ", log, at)
    region = zlib.decompress(log[offset : offset + length]) if length else b""
    struct.pack_into("=QQ", out, at, len(out), len(region))
    out += region
sys.stdout.buffer.write(out)
