"""The web app: pages and an HTTP API over `Project`. Only `tokens` works without the `web` extra."""
