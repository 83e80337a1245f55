"""The frequency band and the time window that EEG trials are cut to."""

from nsl.errors import InputError


def check_band(band: tuple[float, float], rate: float) -> None:
    """Refuse a band that a signal sampled `rate` times a second cannot be filtered to."""
    if not 0 < band[0] < band[1] < rate / 2:
        raise InputError(
            f"band is {list(band)}; give a lower and a higher frequency in Hz, above 0 and below "
            f"{rate / 2:g}, which is half the sampling rate."
        )


def check_window(window: tuple[float, float], rate: float) -> None:
    """Refuse a window too short to have a variance."""
    if not (window[1] - window[0]) * rate >= 2:
        raise InputError(f"window is {list(window)}; give a start and a later end, in seconds.")
