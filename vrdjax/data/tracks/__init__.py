"""The forms in which detections and tracks are saved."""
