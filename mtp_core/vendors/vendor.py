"""A vendor: its account, and its two APIs."""

import os
from dataclasses import dataclass, field

from mtp_core.base.credentials import Access, Vendor
from mtp_core.vendors.batch import BatchApi
from mtp_core.vendors.interface import Stream


@dataclass(frozen=True, kw_only=True)
class SpeechVendor:
    account: Vendor
    """Its hosts, and the variable of its key."""
    key_header: str = "authorization"
    key_prefix: str = "Bearer "
    account_headers: dict[str, str] = field(default_factory=dict)
    """The variable of each header that only its own hosts get."""
    stream: type[Stream] | None = None
    batch: type[BatchApi]

    def headers(self, access: Access) -> dict[str, str]:
        headers = {self.key_header: self.key_prefix + access.sent_key}
        if access.is_vendor:
            headers |= {name: os.environ[key] for name, key in self.account_headers.items() if os.environ.get(key)}
        return headers
