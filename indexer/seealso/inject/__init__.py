"""Writing each page's list into a built site."""

from seealso.inject.built_site import Injection, inject

__all__ = ["Injection", "inject"]
