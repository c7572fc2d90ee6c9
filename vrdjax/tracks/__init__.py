"""Files of tracks and detections. `forms` has the table of forms, each of which has a module."""
