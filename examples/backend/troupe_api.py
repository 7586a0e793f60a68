"""Just enough of a client for `troupe serve`, on the standard library."""

import http.client
import json
import time
import uuid
from collections.abc import Iterator
from contextlib import closing
from typing import Any
from urllib.parse import urlencode

Json = Any

ATTEMPTS = 5
TIMEOUT_SECONDS = 30


class Refused(Exception):
    def __init__(self, error: Json) -> None:
        super().__init__(error["message"])
        self.code: str = error["code"]


class Troupe:
    """The server at `address`, such as 127.0.0.1:8080, as one token's holder sees it."""

    def __init__(self, address: str, token: str) -> None:
        self.address = address
        self.headers = {"Authorization": f"Bearer {token}"}

    def get(self, path: str, **query: Json) -> Json:
        return self._ask("GET", f"{path}?{urlencode(query)}", None, self.headers)

    def change(self, method: str, path: str, **body: Json) -> Json:
        """Every attempt has the same key, so the change is made once however many of them reach the server."""
        return self._ask(method, path, json.dumps(body), self.headers | {"Idempotency-Key": str(uuid.uuid4())})

    def items(self, path: str, name: str) -> Iterator[Json]:
        """Those of every page of a list."""
        page = self.get(path)
        yield from page[name]
        while page["next"] is not None:
            page = self.get(path, after=page["next"])
            yield from page[name]

    def events(self, path: str) -> Iterator[tuple[str, Json]]:
        """Each event's name and data, until the stream ends."""
        with closing(self._connect()) as connection:
            connection.request("GET", path, headers=self.headers)
            with connection.getresponse() as response:
                if response.status != 200:
                    raise Refused(json.load(response)["error"])
                event = ""
                for line in response:
                    field, _, value = line.decode().partition(": ")
                    if field == "event":
                        event = value.strip()
                    elif field == "data" and value.endswith("\n"):
                        yield event, json.loads(value)

    def _connect(self) -> http.client.HTTPConnection:
        return http.client.HTTPConnection(self.address, timeout=TIMEOUT_SECONDS)

    def _ask(self, method: str, target: str, body: str | None, headers: dict[str, str], attempt: int = 1) -> Json:
        try:
            with closing(self._connect()) as connection:
                connection.request(method, target, body, headers)
                response = connection.getresponse()
                text = response.read()
            if response.status < 300:
                return json.loads(text) if text else None
            if response.status not in (429, 503) or attempt == ATTEMPTS:
                raise Refused(json.loads(text)["error"])
        except (OSError, http.client.HTTPException):
            if attempt == ATTEMPTS:
                raise
        time.sleep(0.1 * 2**attempt)
        return self._ask(method, target, body, headers, attempt + 1)
