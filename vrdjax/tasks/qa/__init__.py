"""Multiple-choice question answering about video (MMVRAC, track 1)."""
