"""What Lambda's function URL does between a browser and a function."""

import base64
from collections.abc import Mapping
from typing import Any
from urllib.parse import quote

from werkzeug.wrappers import Request, Response


def event_of(request: Request, path: str) -> dict[str, Any]:
    """`path` is what follows the function's own address."""
    return {
        "version": "2.0",
        "rawPath": "/" + quote(path),
        "rawQueryString": request.query_string.decode("latin-1"),
        "queryStringParameters": {name: ",".join(values) for name, values in request.args.lists()},
        "headers": {name.lower(): value for name, value in request.headers},
        "requestContext": {"http": {"method": request.method}},
    }


def response_of(answer: Mapping[str, Any]) -> Response:
    body = base64.b64decode(answer["body"]) if answer["isBase64Encoded"] else answer["body"]
    return Response(body, answer["statusCode"], answer["headers"])
