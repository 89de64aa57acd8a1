import time
from concurrent.futures import ThreadPoolExecutor

from seealso.cache import Cache, Lifetime, Slot

LASTING, CURRENT = Slot[list](Lifetime.GENERATION), Slot[list](Lifetime.STATE, most=2)


def test_a_change_ends_only_the_values_of_the_state():
    cache = Cache()
    lasting, current = cache.get(LASTING, list), cache.get(CURRENT, list)
    assert cache.get(CURRENT, list) is current
    cache.pages_changed()
    assert cache.peek(CURRENT) is None
    assert cache.get(LASTING, list) is lasting


def test_a_child_shares_only_what_lasts():
    parent = Cache()
    parent.get(CURRENT, list)
    child = Cache(parent)
    assert child.peek(CURRENT) is None
    assert child.get(LASTING, list) is parent.peek(LASTING)


def test_a_slot_holds_no_more_than_it_declares():
    cache = Cache()
    for key in range(5):
        cache.put(CURRENT, [key], key)
    assert [key for key in range(5) if cache.peek(CURRENT, key)] == [4]


def test_threads_make_a_lasting_value_once():
    cache, made = Cache(), []

    def make():
        time.sleep(0.02)
        made.append(1)
        return made

    with ThreadPoolExecutor(4) as threads:
        list(threads.map(lambda _: cache.get(LASTING, make), range(4)))
    assert made == [1]
