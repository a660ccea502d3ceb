"""Opening the engine that a judge's settings name."""

from pkgutil import resolve_name

from mtp_core.base.extras import require_extra
from mtp_core.judging.engines.endpoints import access_of
from mtp_core.judging.engines.own import OwnEngine
from mtp_core.judging.protocol import OpenEngine
from mtp_core.judging.settings import JudgeSettings


def open_engine(settings: JudgeSettings) -> OpenEngine:
    if not isinstance(settings.engine, str):
        return OwnEngine(settings.engine, settings.timeout_s)
    require_extra("judge", settings.spec.sdk, f"the `{settings.engine}` engine")
    engine_class = resolve_name(f"{__package__}.{settings.spec.implementation}")
    engine: OpenEngine = engine_class(settings, access_of(settings))
    return engine
