"""A queue on the Dask scheduler. Lines travel through these, so workers and coordinator need only reach that."""

from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from distributed import Client


class Mailbox:
    """It works in the client's event loop: no sender waits, and a call costs a third of one made from a thread.

    The scheduler drops the queue once all who opened it have closed it.
    """

    def __init__(self, name: str, client: "Client", on_error: Callable[[BaseException], object]) -> None:
        from distributed import Queue

        self.name, self._queue, self._loop, self._on_error = name, Queue(name, client), client.loop, on_error
        self._unsent: list[object] = []
        self._is_sending = self._is_closed = False

    def post(self, item: object) -> None:
        """Items arrive in order. None is for ending a `listen`."""
        self._soon(lambda: self._send([item]))

    def listen(self, take: Callable[..., object]) -> None:
        """Have `take`, which must not block, called with each item, up to and with the first None."""

        async def receive() -> None:
            while True:
                for item in await self._queue.get():
                    take(item)
                    if item is None:
                        return

        self._soon(receive)

    def close(self) -> None:
        """Once all that was posted is sent."""
        self._soon(lambda: self._send([], is_last=True))

    async def _send(self, items: list[object], *, is_last: bool = False) -> None:
        if self._is_closed:
            return
        self._unsent += items
        self._is_closed = is_last
        if self._is_sending:
            return
        self._is_sending = True
        while self._unsent:
            batch, self._unsent = self._unsent, []
            await self._queue.put(batch)
        self._is_sending = False
        if self._is_closed:
            self._queue.close()

    def _soon(self, work: Callable[[], Awaitable[None]]) -> None:
        async def guarded() -> None:
            try:
                await work()
            except Exception as error:
                self._on_error(error)

        self._loop.add_callback(guarded)
