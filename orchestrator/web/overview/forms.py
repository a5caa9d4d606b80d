"""A form's fields as they were typed."""

from typing import Annotated

from fastapi import Depends, Request


async def _sent(request: Request) -> dict[str, str]:
    """Of a name that is sent twice, the last value. Some browsers send each line end as CR LF."""
    return {name: lines(text) for name, text in (await request.form()).multi_items() if isinstance(text, str)}


def lines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


Sent = Annotated[dict[str, str], Depends(_sent)]
