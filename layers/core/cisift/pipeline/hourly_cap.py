"""How many messages a route has had in the last hour."""

from dataclasses import dataclass, field

from cisift.pipeline import clock, storage
from cisift.pipeline.documents import Documents

HOUR = 3600

_HIGHEST_CAP = 3600  # chat services take about one message a second, so a higher cap is none


@dataclass(frozen=True, slots=True)
class _Admitted:
    times: dict[str, int] = field(default_factory=dict)  # by message id, so that a retry is not counted again


def admit(documents: Documents, route: str, cap: int, message_id: str) -> bool:
    if cap > _HIGHEST_CAP:
        return True
    now = int(clock.now())

    def with_message(known: _Admitted | None) -> _Admitted:
        recent = {each: time for each, time in (known.times if known else {}).items() if time > now - HOUR}
        return _Admitted({message_id: now} | recent if len(recent) < cap else recent)

    return message_id in documents.update(storage.cap_item(route), _Admitted, with_message).times
