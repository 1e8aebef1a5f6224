"""Runs each argument as a query in DuckDB, and prints the rows of all as JSON."""

import json
import sys

import duckdb

print(json.dumps([duckdb.sql(query).fetchall() for query in sys.argv[1:]], default=str))
