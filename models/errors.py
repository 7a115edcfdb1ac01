"""The error that a group of settings raises for a bad value."""


class SettingError(ValueError):
    """The message names the option, so the command line shows it as it is."""
