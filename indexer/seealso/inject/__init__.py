"""Writing each page's list into a built site."""

from seealso.inject.box import heading_in, labels_of
from seealso.inject.built_site import Injection, inject

__all__ = ["Injection", "heading_in", "inject", "labels_of"]
