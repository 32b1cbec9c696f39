"""A file as the whole body or as a form's field. It stays in memory, since it has not been screened."""

from collections.abc import Mapping
from io import BytesIO
from typing import IO, Any

from django.core.exceptions import SuspiciousOperation
from django.core.files.uploadhandler import MemoryFileUploadHandler
from django.http.multipartparser import MultiPartParser, MultiPartParserError
from rest_framework.exceptions import ParseError
from rest_framework.parsers import BaseParser

from memories.api.parsing import MOST_BODY_BYTES, BodyTooLarge


class UploadParser(BaseParser):
    media_type = "*/*"

    def parse(self, stream: IO[Any], media_type: str | None = None, context: Mapping[str, Any] | None = None) -> Any:
        body = stream.read(MOST_BODY_BYTES + 1)
        if len(body) > MOST_BODY_BYTES:
            raise BodyTooLarge
        if not (media_type or "").startswith("multipart/form-data"):
            return {"file": BytesIO(body)}
        headers = {"CONTENT_TYPE": media_type, "CONTENT_LENGTH": len(body)}
        try:
            fields, files = MultiPartParser(headers, BytesIO(body), [MemoryFileUploadHandler()], "utf-8").parse()
        except (MultiPartParserError, SuspiciousOperation):
            raise ParseError("The body is not a valid multipart form.") from None
        if len(files.getlist("file")) > 1:
            raise ParseError("Send one file at a time.")
        return {**fields.dict(), **files.dict()}
