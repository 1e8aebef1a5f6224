"""iotrace's and Darshan's logs as pandas frames, and named regions in a traced program.

`load` has the `iotrace` command read and analyse the logs. Only `load` needs pandas and pyarrow.
"""

from ._command import Error, LogWarning
from ._logs import Logs, load
from ._region import region

__all__ = ["Error", "LogWarning", "Logs", "load", "region"]
