"""Query parameters of the browsers' routes."""

from starlette.requests import Request

from seealso.errors import BadInput

_MOST_DIGITS = 15


def whole_number(request: Request, name: str, default: int = 0) -> int:
    text = request.query_params.get(name, str(default))
    if not (text.isascii() and text.isdigit() and len(text) <= _MOST_DIGITS):
        raise BadInput(f"{name} must be a whole number")
    return int(text)
