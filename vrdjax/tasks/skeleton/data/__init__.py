"""Skeleton sequences: their graphs, the files they come in, and their records."""
