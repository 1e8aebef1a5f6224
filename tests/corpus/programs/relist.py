"""Lists a folder of 2,000 samples anew for each batch."""

import os
import sys

names = None
for batch in range(40):
    if sys.argv[1] == "slow" or not names:
        names = sorted(os.listdir("samples"))
    with open(f"samples/{names[batch]}", "rb") as sample:
        sample.read()
