"""The data sets that have a reader, and where each is fetched from."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from mtp_core.base.tables import outline
from mtp_core.base.wording import check_choice
from mtp_core.datasets import meetingbank, qmsum, zoomgroupstats
from mtp_core.datasets.copies import Copy, DataRow
from mtp_core.measuring.network.vcapurdue import NO_AUDIO
from mtp_core.validation.shipped import DATASETS, NETWORK_QOE, shipped_document
from mtp_models.dicts.dataset_adapter import DatasetAdapter
from mtp_models.dicts.dataset_list import DatasetList, DatasetTerms


@dataclass(frozen=True, kw_only=True)
class DataSet:
    read: Callable[[Copy], Iterator[DataRow]] | None
    """None for a data set of calls, which has no meetings to read."""
    citation: str
    caveat: str
    revision: str | None = None
    """The commit of the contract's repository that is fetched."""
    file_url: str | None = None
    """Where the rows are, if the contract's source is only a site about them."""


CATALOG = {
    "qmsum": DataSet(
        read=qmsum.read,
        citation="Zhong et al., QMSum, NAACL 2021",
        caveat="It has no times and no action items. The contract's first ten rows are all academic meetings.",
        revision="83d7768c1f2b4dfeb091385d3dc7e239b8e5bb7e",
    ),
    "meetingbank": DataSet(
        read=meetingbank.read,
        citation="Hu et al., MeetingBank, ACL 2023",
        caveat="It has no agenda, and its transcripts are machine-made. The reader is untried on real files.",
        file_url="https://huggingface.co/datasets/huuuyeah/meetingbank/resolve/main/test.json",
    ),
    "zoomgroupstats": DataSet(
        read=zoomgroupstats.read,
        citation="Andrew P. Knight, zoomGroupStats",
        caveat="The three sample transcripts are one and the same.",
        revision="39e687fb1e7139467f0805994da5250593700cc6",
    ),
    "vcapurdue": DataSet(
        read=None,
        citation="Cherian, Prasad and Fahmy, PAM 2026",
        caveat=f"{NO_AUDIO}. The reader is untried on real files.",
    ),
}


def adapter_of(name: str) -> tuple[str, DatasetAdapter]:
    """The data set's short name and its part of the contract. `name` may also be its adapter's id.

    The adapter of a data set of calls has only the members that `terms_of` reads.
    """
    adapters = [*shipped_document(DATASETS)["adapters"], *shipped_document(NETWORK_QOE)["adapters"]]
    for short_name in CATALOG:
        if outline(name).startswith(short_name):
            name = short_name
    check_choice("data set", name, CATALOG)
    return name, next(adapter for adapter in adapters if outline(adapter["id"]).startswith(name))


def terms_of(name: str) -> DatasetTerms:
    name, adapter = adapter_of(name)
    return {
        "dataset": name,
        "adapter": adapter["id"],
        "source_url": adapter["source_url"],
        "row_count": adapter["row_selection"]["row_count"],
        "license": f"{adapter['license_access']['repo_license']}. {adapter['license_access']['notes']}",
        "use": adapter["training_eval_separation"]["note"],
        "citation": CATALOG[name].citation,
        "caveat": CATALOG[name].caveat,
    }


def list_datasets() -> DatasetList:
    """List each data set that can be prepared, with its licence and terms."""
    return DatasetList(kind="mtp.dataset_list.v1", datasets=[terms_of(name) for name in CATALOG])
