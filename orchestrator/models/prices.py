"""What tokens cost."""

from .config import Price
from .response import Tokens


def configured_cost(price: Price, tokens: Tokens) -> float:
    cached_price = price.input if price.cached_input is None else price.cached_input
    prompt = (tokens.prompt - tokens.cached) * price.input + tokens.cached * cached_price
    return (prompt + tokens.completion * price.output) / 1e6


def listed_cost(base_url: str, model: str, tokens: Tokens) -> float | None:
    """In US dollars, if the host is a known provider. A model's name alone says nothing of who charges for it."""
    if not base_url.startswith("https://"):
        return None  # No provider uses plain HTTP, and the price list is slow to import.
    from genai_prices import Usage, calc_price

    usage = Usage(input_tokens=tokens.prompt, output_tokens=tokens.completion, cache_read_tokens=tokens.cached)
    try:
        return float(calc_price(usage, model, provider_api_url=base_url).total_price)
    except (LookupError, ValueError):
        return None
