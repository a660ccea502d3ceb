# Written by `make generate` from contracts/. Do not edit.


from typing import Literal

from typing_extensions import TypedDict

from .common import Count


class DatasetTerms(TypedDict):
    """
    A data set and the terms of its use.
    """

    dataset: str
    """
    Its short name.
    """
    adapter: str
    """
    Its id in the adapter contract.
    """
    source_url: str
    """
    Its home.
    """
    row_count: Count
    """
    The rows that are selected.
    """
    license: str
    """
    Its licence.
    """
    use: str
    """
    What it may be used for.
    """
    citation: str
    """
    Whom to credit.
    """
    caveat: str
    """
    What limits its worth.
    """


class DatasetList(TypedDict):
    """
    What `mtp dataset list --format json` prints.
    """

    kind: Literal["mtp.dataset_list.v1"]
    """
    Names this format.
    """
    datasets: list[DatasetTerms]
    """
    Each data set.
    """
