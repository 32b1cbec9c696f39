"""The only I/O: two loops that do what an `Exchange` decides."""

import asyncio
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import aclosing, closing, contextmanager
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import IO, Any

import httpx

from memplatform_client.calls import Call
from memplatform_client.exchange import Exchange, next_page
from memplatform_client.settings import Settings


@dataclass(frozen=True)
class Sender:
    http: httpx.Client
    settings: Settings

    def send(self, call: Call[Any]) -> Any:
        exchange = Exchange(call, self.settings)
        while True:
            try:
                with closing(self.http.send(exchange.request(self.http), stream=True)) as response:
                    if call.save_to and response.is_success:
                        with _whole_file(call.save_to) as file:
                            file.writelines(response.iter_bytes())
                        return None
                    response.read()
            except httpx.RequestError as error:
                time.sleep(exchange.pause_after_failure(error))
                continue
            if exchange.is_settled_by(response):
                return exchange.result(response)
            time.sleep(exchange.pause_after_refusal(response))

    def results(self, call: Call[Any] | None) -> Iterator[Any]:
        while call:
            page = self.send(call)
            yield from page["results"]
            call = next_page(call, page)


@dataclass(frozen=True)
class AsyncSender:
    http: httpx.AsyncClient
    settings: Settings

    async def send(self, call: Call[Any]) -> Any:
        exchange = Exchange(call, self.settings)
        while True:
            try:
                async with aclosing(await self.http.send(exchange.request(self.http), stream=True)) as response:
                    if call.save_to and response.is_success:
                        with _whole_file(call.save_to) as file:
                            async for chunk in response.aiter_bytes():
                                file.write(chunk)
                        return None
                    await response.aread()
            except httpx.RequestError as error:
                await asyncio.sleep(exchange.pause_after_failure(error))
                continue
            if exchange.is_settled_by(response):
                return exchange.result(response)
            await asyncio.sleep(exchange.pause_after_refusal(response))

    async def results(self, call: Call[Any] | None) -> AsyncIterator[Any]:
        while call:
            page = await self.send(call)
            for result in page["results"]:
                yield result
            call = next_page(call, page)


@contextmanager
def _whole_file(destination: str | PathLike[str]) -> Iterator[IO[bytes]]:
    """Appears only when complete, readable by its owner alone."""
    file = NamedTemporaryFile(dir=Path(destination).parent, suffix=".part", delete=False)  # noqa: SIM115
    try:
        with file:
            yield file
        Path(file.name).replace(destination)
    finally:
        Path(file.name).unlink(missing_ok=True)
