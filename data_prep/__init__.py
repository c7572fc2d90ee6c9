"""One module a source of data. Each has `prepare`, which turns its files into records."""
