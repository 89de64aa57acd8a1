"""Ratings, or the items that visitors took, as arrays."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Array = NDArray[Any]

USERS_FOR_A_SCALE = 10  # Among fewer, an end of the scale that only one has used is no surprise.


@dataclass(frozen=True)
class UserItems:
    """A sparse users-by-items matrix, in the order of its users.

    Users and items are numbered from 0.
    """

    users: Array
    items: Array
    values: Array
    shape: tuple[int, int]

    def __len__(self) -> int:
        return len(self.values)

    @cached_property
    def starts(self) -> Array:
        """User u's ratings are those from `starts[u]` to `starts[u + 1]`."""
        return np.searchsorted(self.users, np.arange(self.shape[0] + 1))

    @cached_property
    def user_counts(self) -> Array:
        return np.diff(self.starts)

    @cached_property
    def item_counts(self) -> Array:
        return np.bincount(self.items, minlength=self.shape[1])

    def user_means(self, values: Array, damping: float = 0.0) -> Array:
        counts = np.maximum(self.user_counts + damping, 1)
        return np.bincount(self.users, values, self.shape[0]) / counts

    def of_user(self, user: int) -> slice:
        return slice(self.starts[user], self.starts[user + 1])

    def subset(self, keep: Array) -> "UserItems":
        return UserItems(self.users[keep], self.items[keep], self.values[keep], self.shape)

    def within_shared_scale(self) -> "UserItems":
        """The same, with ratings that only one user goes to drawn in to where a second one does."""
        firsts = self.starts[:-1][self.user_counts > 0]
        if len(firsts) < USERS_FOR_A_SCALE:
            return self
        lowest = np.sort(np.minimum.reduceat(self.values, firsts))[1]
        highest = np.sort(np.maximum.reduceat(self.values, firsts))[-2]
        return UserItems(self.users, self.items, self.values.clip(lowest, highest), self.shape)

    def matrix(self, values: Array) -> sparse.csr_array:
        """Users by items, holding one of `values` for each rating."""
        parts = (values.astype(np.float32), self.items.copy(), self.starts.astype(np.int32))
        return sparse.csr_array(parts, shape=self.shape)

    def history(self, user: int) -> "UserHistory":
        own = self.of_user(user)
        return UserHistory(self.items[own], self.values[own], self.values[own])


@dataclass(frozen=True)
class UserHistory:
    """One user's ratings. `fitted` holds what each was at the fit, or NaN."""

    items: Array
    values: Array
    fitted: Array

    def __len__(self) -> int:
        return len(self.values)
