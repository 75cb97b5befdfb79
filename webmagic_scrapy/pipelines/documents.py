"""A page's results as the documents or rows of a database."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from webmagic_scrapy.pipelines.names import checked_key, document_id_for_key, key_of, request_name
from webmagic_scrapy.pipelines.text import attributes_of
from webmagic_scrapy.results import selectables_as_text

if TYPE_CHECKING:
    from webmagic_scrapy.request import Request
    from webmagic_scrapy.results import ResultItems
    from webmagic_scrapy.task import Task


@dataclass(frozen=True)
class Document:
    """One model of a page, or the fields of a page that has no models."""

    id: str
    """The same each time that the page is delivered."""
    fields: dict[str, Any]
    """A copy, with selectables as their text."""
    model: object | None
    request: Request
    task: Task


def documents_of(result_items: ResultItems, task: Task, id_field: str | None) -> Iterator[Document]:
    request = result_items.request
    page_name = request_name(request)
    models = result_items.models or ([None] if result_items else [])
    for position, model in enumerate(models):
        source = result_items if model is None else attributes_of(model)
        fields = {name: selectables_as_text(value) for name, value in source.items()}
        if id_field is None:
            key = key_of(model)
        else:
            key = checked_key(fields.get(id_field), f"the field {id_field!r}")
        document_id = f"{page_name}-{position}" if key is None else document_id_for_key(key)
        yield Document(document_id, fields, model, request, task)
