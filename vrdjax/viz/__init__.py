"""Relations to look at: drawn on a video, or in a page."""
