"""A form whose fields are known only when it is shown."""

from typing import Annotated

from fastapi import Depends, Request


async def _texts(request: Request) -> dict[str, str]:
    """Of a name that is sent twice, the last value. Some browsers send each line end as CR LF."""
    async with request.form() as form:
        return {name: lines(value) for name, value in form.items() if isinstance(value, str)}


def lines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


Posted = Annotated[dict[str, str], Depends(_texts)]
