"""One short file an experiment. Each states only what differs from its base."""
