"""Action recognition in video, through a fisheye lens or a plain one (MMVRAC, track 3)."""
