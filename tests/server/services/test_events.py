import pytest

from seealso import build_index
from seealso_client import Client, errors
from support import shop_site
from support.running_server import serving


def test_events_go_in_and_lists_come_out(tmp_path):
    build_index(shop_site.pages(), tmp_path / "shop", language="en")
    camping = shop_site.KITS["Camping"]
    orders = [{"user": e.user, "item": e.item, "time": e.time} for e in shop_site.orders()]
    # A fit in the background would hold a snapshot, for which erasing has to wait.
    with serving(tmp_path / "shop", auto_rebuild=False) as server, Client(server.address) as client:
        assert client.add_events([*orders, {"session": 7, "item": "Teapot"}]).unknown == 1
        assert client.add_events(orders).repeated == 270
        with pytest.raises(errors.BadInput, match="kind"):
            client.add_events([{"user": "ada", "item": "Gas stove", "kind": "like"}])
        found = client.related(camping[0], model="together", k=3).related
        assert {each.title for each in found} == set(camping[1:])
        personal = client.recommend_from_events(recent=camping[:3], k=1)
        assert [each.title for each in personal] == [camping[3]]
        assert {each.title for each in client.trending(categories=["Camping"])} == set(camping)

        shown = {"page": camping[0], "shown": camping[1:]}
        client.add_impressions([{"user": 1, "clicked": camping[3:], **shown}, {"user": 2, **shown}])
        (model,) = client.click_through().models
        assert (model.model, model.rate, model.positions[2].clicked) == ("blend", 0.5, 1)
        assert client.erase_user("customer-0") == 3
        assert client.events_status().visitors == 89
