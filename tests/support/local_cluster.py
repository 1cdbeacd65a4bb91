"""The options of a quiet Dask cluster that listens on loopback alone."""

import logging

LOCAL_CLUSTER = {
    "host": "127.0.0.1",
    "dashboard_address": None,
    "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"},
    "silence_logs": logging.CRITICAL,
}
