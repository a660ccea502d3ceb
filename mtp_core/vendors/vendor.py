"""A vendor: its account, and its two APIs."""

from collections.abc import Callable
from dataclasses import dataclass

from mtp_core.base.credentials import Access, Vendor
from mtp_core.vendors.batch import BatchApi
from mtp_core.vendors.interface import Stream


@dataclass(frozen=True, kw_only=True)
class SpeechVendor:
    account: Vendor
    """Its hosts, and the variable of its key."""
    key_header: str = "authorization"
    key_prefix: str = "Bearer "
    account_headers: Callable[[], dict[str, str]] = dict
    """What its own hosts get besides the key."""
    stream: type[Stream] | None = None
    batch: type[BatchApi]

    def headers(self, access: Access) -> dict[str, str]:
        headers = {self.key_header: self.key_prefix + access.sent_key}
        if access.is_vendor:
            return self.account_headers() | headers
        return headers
