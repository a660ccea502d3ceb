"""The secrets that a system is given."""

from mtp_core.runner.secrets import masked as masked
from mtp_core.runner.secrets import secrets_given as secrets_given
