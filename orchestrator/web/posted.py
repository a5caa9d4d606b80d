"""A form whose fields are known only when it is shown."""

from typing import Annotated

from fastapi import Depends, Request


async def _texts(request: Request) -> dict[str, str]:
    async with request.form() as form:
        return {name: value for name, value in form.items() if isinstance(value, str)}


Posted = Annotated[dict[str, str], Depends(_texts)]
