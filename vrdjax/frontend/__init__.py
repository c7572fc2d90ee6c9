"""From video to detections to tracklets (section 2 of the paper). No JAX."""
