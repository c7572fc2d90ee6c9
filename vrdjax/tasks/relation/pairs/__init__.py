"""The pair head: every ordered pair of tracklets, judged by its geometry in short windows."""
