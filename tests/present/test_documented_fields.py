"""The report's JSON is a public format, so its manual must keep up with it."""

import dataclasses
import re
import typing
from pathlib import Path

from cisift.model.overview import Overview
from cisift.model.report import Report


def field_names(kind):
    if not dataclasses.is_dataclass(kind):
        return {name for argument in typing.get_args(kind) for name in field_names(argument)}
    return {name for field in dataclasses.fields(kind) for name in (field.name, *field_names(field.type))}


def test_every_field_of_the_overview_is_documented():
    manual = (Path(__file__).parents[2] / "docs/overview.md").read_text(encoding="utf-8")
    assert field_names(Overview) - set(re.findall(r"`(\w+)`", manual)) == set()


def test_every_field_of_the_report_is_documented():
    manual = (Path(__file__).parents[2] / "docs/report.md").read_text(encoding="utf-8")
    fields = field_names(Report)
    assert {"schema", "gist", "run_id"} <= fields
    assert fields - set(re.findall(r"`(\w+)`", manual)) == set()
