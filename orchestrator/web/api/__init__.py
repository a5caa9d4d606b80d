"""One module a part of `/api`. Each has a `router`."""
