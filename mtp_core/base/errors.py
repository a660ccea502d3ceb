"""The two ways in which a call fails: the data is at fault, or the call could not run."""


class MtpError(Exception):
    """The base of every exception that mtp raises on purpose."""


class DataError(MtpError, ValueError):
    """The input is invalid or damaged. The command exits with 1."""


class UsageError(MtpError, ValueError):
    """The call cannot run as it was made. The command exits with 2."""


class ProviderError(UsageError):
    """A judge's provider cannot be used: it has no key, cannot be reached, or refuses every request."""
