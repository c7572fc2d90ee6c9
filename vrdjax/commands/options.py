"""Types of option that several commands share."""


def natural(text: str) -> int:
    if int(text) < 0:
        raise ValueError
    return int(text)


def positive(text: str) -> int:
    return natural(str(int(text) - 1)) + 1


def size(text: str) -> tuple[int, int]:
    width, height = text.lower().split("x")
    return positive(width), positive(height)
