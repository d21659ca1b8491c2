"""Parquet pages, written straight from ids."""
