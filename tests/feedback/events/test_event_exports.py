"""Shops' orders, trackers' events and access logs, as their makers write them."""
# ruff: noqa: E501

import json
import uuid
from collections import defaultdict

import polars as pl
import pytest

from seealso.errors import BadInput
from seealso.feedback.imports.event_files import read_events
from seealso.feedback.records import EVENT_KINDS
from seealso.sources.options import DEFAULTS

NOON = 1_709_294_400
BROWSER = "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/130.0"
VISITS = [(n, page) for n in (1, 2) for page in ("/teapot/", "/scarf/")]
CRAWLERS = (
    "Mozilla/5.0 (compatible; GoogleOther)", "meta-externalagent/1.1", "Scrapy/2.11", "curl/8.5.0",
    "Mozilla/5.0 HeadlessChrome/120.0", "python-requests/2.32",
)  # fmt: skip


def read(folder, content, said=None):
    file = folder / "export"
    if isinstance(content, pl.DataFrame):
        content.write_parquet(file)
    else:
        lines = [content] if isinstance(content, str) else content
        text = "\n".join(one if isinstance(one, str) else json.dumps(one) for one in lines)
        file.write_text(text)
    return pl.concat(read_events(file, DEFAULTS, ([] if said is None else said).append))


def taken(events):
    found = defaultdict(list)
    for row in events.iter_rows(named=True):
        found[row["user"] or row["session"]].append(row["item"] or row["title"])
    return dict(found)


def kinds(events):
    return [EVENT_KINDS[kind] for kind in events["kind"]]


ORDERS = {
    "Shopify's orders": """Name,Email,Financial Status,Created at,Lineitem name,Lineitem sku,Cancelled at,Id
b,,paid,2024-03-01 13:00:00 +0100,Teapot,,,51
b,,,,Scarf,,,
#2,a,partially_refunded,2024-03-01 13:00:00 +0100,Teapot,,,52
#2,,,2024-03-01 13:00:00 +0100,Scarf,,,
#3,c,refunded,2024-03-01 13:00:00 +0100,Teapot,,,53
#3,c,,2024-03-01 13:00:00 +0100,Lamp,,,
#4,d,paid,2024-03-01 13:00:00 +0100,Lamp,,2024-03-02,54""",
    "WooCommerce's orders, a line a row": """Order Number,Order Status,Order Date,Email (Billing),SKU,Item #,Item Name,Quantity (- Refund)
7,Completed,2024-03-01 12:00,a,12,1,Teapot,1
7,Completed,2024-03-01 12:00,a,,2,Scarf,2
7,Completed,2024-03-01 12:00,a,,3,Lamp,0
b,Processing,2024-03-01 12:00,,,1,Teapot,1
b,Processing,2024-03-01 12:00,,,2,Scarf,1
9,Cancelled,2024-03-01 12:00,c,,1,Lamp,1""",
    "WooCommerce's orders, a line a column": """order_id,order_date,status,customer_id,billing_email,line_item_1,line_item_2,line_item_3
7,2024-03-01 12:00:00,completed,0,a,name:Teapot|quantity:1,name:Scarf|quantity:1,
b,2024-03-01 12:00:00,completed,0,,name:x|product_id:Teapot,name:y|sku:Scarf,
9,2024-03-01 12:00:00,failed,4,c,name:Lamp,,""",
    "WooCommerce's orders, from its API": [
        {
            "id": order, "status": status, "customer_id": 0, "billing": {"email": email},
            "date_created_gmt": "2024-03-01T12:00:00",
            "line_items": [{"id": 1, "name": "Teapot"}, {"id": 2, "name": "Scarf"}],
        }
        for order, status, email in [(7, "completed", "a"), ("b", "on-hold", ""), (9, "refunded", "c")]
    ],
    "WooCommerce's report of orders": """Date,Order #,Status,Product(s),Items sold
2024-03-01 12:00:00,a,completed,"2× Teapot, 1× Scarf",3
2024-03-01 12:00:00,b,completed,"1× Teapot, 1× Scarf",2
2024-03-01 12:00:00,c,refunded,1× Lamp,1""",
}  # fmt: skip


@pytest.mark.parametrize("export", ORDERS)
def test_orders(tmp_path, export):
    said = []
    events = read(tmp_path, ORDERS[export], said)
    assert taken(events) == {"a": ["Teapot", "Scarf"], "b": ["Teapot", "Scarf"]}
    assert (set(kinds(events)), set(events["time"])) == ({"purchase"}, {NOON})
    assert said[0].endswith(f"read as {export.partition(',')[0]}")


def test_a_variant_counts_for_its_product(empty_shop, tmp_path):
    rows = "Name,Lineitem name,Lineitem sku\n#1,Gas stove - Red / Large,GS-9\n#2,Paper kite,"
    (tmp_path / "orders.csv").write_text(rows)
    assert empty_shop.add(tmp_path / "orders.csv").stored == 2


def ga4_event(name, user, page, items=()):
    parameters = [
        {"key": "page_location", "value": {"string_value": page, "int_value": None}},
        {"key": "ga_session_id", "value": {"string_value": None, "int_value": 5}},
    ]
    who = {"user_id": user, "user_pseudo_id": "b"}
    nested = {"event_params": parameters, "items": [{"item_id": item} for item in items]}
    return {"event_name": name, "event_timestamp": NOON * 10**6} | who | nested


@pytest.mark.parametrize("form", ["json", "parquet", "csv"])
def test_ga4s_events(tmp_path, form):
    rows = [
        ga4_event("first_visit", None, "/lamp/"),
        ga4_event("page_view", None, "/teapot/"),
        ga4_event("purchase", "a", "/thanks/", ["TP", "SC"]),
        ga4_event("view_item_list", "a", "/all/", ["LA"]),
    ]
    if form == "csv":
        cells = [r | {k: json.dumps({k: r[k]}) for k in ("event_params", "items")} for r in rows]
        rows = pl.DataFrame(cells).write_csv()
    events = read(tmp_path, pl.DataFrame(rows) if form == "parquet" else rows)
    assert taken(events) == {"b": ["/teapot/"], "a": ["TP", "SC"]}
    assert kinds(events) == ["view", "purchase", "purchase"]
    assert (set(events["session"]), set(events["time"])) == ({"5"}, {NOON})


def test_segments_calls(tmp_path):
    call = {"anonymousId": "b", "context": {"page": {"url": "/x/"}}, "timestamp": NOON}
    track = call | {"type": "track", "userId": "a"}
    products = {"products": [{"product_id": "TP"}, {"sku": "SC"}]}
    calls = [
        call | {"type": "identify", "traits": {"name": "Ada"}},
        call | {"type": "page", "userId": None, "properties": {"url": "/teapot/"}},
        track | {"event": "Product Added", "properties": {"product_id": "TP"}},
        track | {"event": "Order Completed", "properties": products},
        track | {"event": "Order Refunded", "properties": products},
        track | {"event": "Product List Viewed", "properties": products},
    ]
    events = read(tmp_path, calls)
    assert taken(events) == {"b": ["/teapot/"], "a": ["TP", "TP", "SC"]}
    assert kinds(events) == ["view", "cart", "purchase", "purchase"]


@pytest.mark.parametrize("shape", ["", "actionDetails_{0}_{1}", "{1} (actionDetails {0})"])
def test_matomos_visits(tmp_path, shape):
    actions = [("action", "/teapot/"), ("outlink", "/lamp/"), ("action", "/scarf/")]
    actions = [{"type": kind, "url": url, "timestamp": NOON} for kind, url in actions]
    visit = {"idVisit": 1, "visitorId": "a", "userId": None}
    wide = {shape.format(n, key): one[key] for n, one in enumerate(actions) for key in one}
    order = {"type": "ecommerceOrder", "itemDetails": [{"itemSKU": "TP"}, {"itemSKU": "SC"}]}
    nested = [[visit | {"actionDetails": [*actions, order]}]]
    events = read(tmp_path, pl.DataFrame([visit | wide]).write_csv() if shape else nested)
    assert taken(events) == {"a": ["/teapot/", "/scarf/", *["TP", "SC"] * (not shape)]}


LINE = '[01/Mar/2024:13:00:00 +0100] "GET {page} HTTP/1.1" {status} 5 "-" "{agent}"'
IIS = "#Software: IIS\n#Fields: date time cs-method cs-uri-stem cs-uri-query c-ip cs(User-Agent) sc-status"
LOGS = {
    "combined": ("", "{ip} - - " + LINE),
    "virtual host": ("", "shop.example:443 {ip} - ada " + LINE),
    "container": ("", "web-1  | {ip} - - " + LINE + ' "-" 0.003'),
    "proxy": ("", "10.0.0.5 - - " + LINE + ' "{ip}"'),
    "two proxies": ("", "10.0.0.5 - - " + LINE + ' "{ip}, 9.9.9.9"'),
    "forwarded first": ("", "{ip}, 10.0.0.5 - - " + LINE),
    "IIS": (IIS, "2024-03-01 12:00:00 GET {page} - {ip} {plus} {status}"),
    "CloudFront": (
        "#Version: 1.0\n#Fields: date time c-ip cs-method cs-uri-stem sc-status cs(User-Agent) x-forwarded-for",
        "2024-03-01\t12:00:00\t{ip}\tGET\t{page}\t{status}\t{quoted}\t-",
    ),
    "Caddy": (
        '{"level":"info","ts":1.5,"msg":"serving"}',
        '{{"level":"info","ts":1709294400.0,"msg":"handled request","user_id":"","status":{status},'
        '"request":{{"remote_ip":"10.0.0.5","client_ip":"10.0.0.5","method":"GET","uri":"{page}",'
        '"headers":{{"User-Agent":["{agent}"],"X-Forwarded-For":["{ip}"]}}}}}}',
    ),
    "nginx as JSON": (
        "",
        '{{"time_local":"01/Mar/2024:12:00:00 +0000","remote_addr":"{ip}","status":"{status}",'
        '"request":"GET {page} HTTP/2.0","http_user_agent":"{agent}"}}',
    ),
}  # fmt: skip


@pytest.mark.parametrize("server", LOGS)
def test_access_logs(tmp_path, server):
    head, shape = LOGS[server]

    def line(n, page, status=200, agent=BROWSER):
        agents = {"plus": agent.replace(" ", "+"), "quoted": agent.replace(" ", "%20")}
        address = "2001:db8::2" if n == 2 else f"8.8.4.{n}"
        return shape.format(ip=address, page=page, status=status, agent=agent, **agents)

    noise = [line(3, "/lamp/", 404), line(3, "/a.css"), line(3, "/lamp/").replace("GET", "POST")]
    noise += [line(3, "/lamp/", agent=agent) for agent in CRAWLERS]
    events = read(tmp_path, [head, *(line(*visit) for visit in VISITS), head, *noise])
    assert taken(events) == {ip: ["/teapot/", "/scarf/"] for ip in ("8.8.4.1", "2001:db8::2")}
    assert set(events["time"]) == {NOON}


def test_a_visitor_cannot_pose_as_many_by_a_header(tmp_path):
    line = "10.0.0.5 - - " + LINE.format(page="/a", status=200, agent=BROWSER) + ' "{}"'
    chains = ["8.8.4.1", "8.8.4.2", "8.8.4.3", "1.1.1.1, 8.8.4.3", "1.1.1.2, 8.8.4.3"]
    assert set(read(tmp_path, map(line.format, chains))["user"]) == set(chains[:3])


@pytest.mark.parametrize(
    "line",
    [
        'h2 2024-03-01T12:00:00Z app/x 8.8.4.1:51 10.0.0.1:80 200 "GET https://a.example/ HTTP/2.0" "a, b"',
        "8.8.4.1, -, 03/01/24, 12:00:00, W3SVC1, WEB, 10.0.0.1, 45, 163, 3223, 200, 0, GET, /a, -,",
        '2024/03/01 12:00:00 [error] 7#7: open() failed, client: 8.8.4.1, server: a',
        'Mar  1 12:00:00 web haproxy[7]: 8.8.4.1:51 [01/Mar/2024:12:00:00.1] a b/c 200 5 "GET /a"',
        '2024/03/01 12:00:00.000\tINFO\thttp.log.access\thandled request\t{"status": 200}',
        "8.8.4.1|2024-03-01T12:00:00|GET|/a|200",
        "host:8.8.4.1\tmethod:GET\turi:/a",
        "#Fields: date time c-ip",
    ],
)  # fmt: skip
def test_another_log_is_no_table(tmp_path, line):
    with pytest.raises(BadInput, match="a log of another format"):
        read(tmp_path, [line, line.lstrip("#")])


@pytest.mark.parametrize("nobody", ["", "NULL", "\\N", "null", "None", "guest", "0", "(not set)"])
@pytest.mark.parametrize("other", ["order_id", "anonymous_id"])
def test_guests_are_not_one_visitor(tmp_path, nobody, other):
    rows = [f"customer_id,{other},item,time", "a,1,x,NULL", f"{nobody},b,y,5", f"{nobody},c,z,\\N"]
    assert taken(read(tmp_path, rows)) == {"a": ["x"], "b": ["y"], "c": ["z"]}


@pytest.mark.parametrize(
    "header",
    [
        "order,SKU,Item #,Item Name",
        "order,colour,Item,Item Name",
        "order,page,url,colour",
        "order,item,date,created_at",
        "email,customer,item,colour",
    ],
)
def test_two_columns_for_one_role_are_asked_about(tmp_path, header):
    with pytest.raises(BadInput, match=r"ambiguous.*--column"):
        read(tmp_path, [header, "7,a,1,a", "7,b,2,b", "8,b,1,b"])


@pytest.mark.parametrize("again", ["user,item", '\ufeff"user","item"', "USER,Item"])
def test_joined_exports(tmp_path, again):
    assert taken(read(tmp_path, ["user,item", "a,x", again, "b,y"])) == {"a": ["x"], "b": ["y"]}
    with pytest.raises(BadInput, match="line 3: a second header"):
        read(tmp_path, ["user,item", "a,x", "item,user", "y,b"])


def test_parquets_typed_ids(tmp_path):
    user = uuid.UUID(int=2**127 + 1)
    frame = pl.DataFrame({"user_id": [user.bytes, b"ada"], "item_id": [30, 4]})
    events = read(tmp_path, frame.cast({"item_id": pl.Decimal(38, 9)}))
    assert taken(events) == {str(user): ["30"], "ada": ["4"]}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("user,item", "it holds no event"),
        ("user,item,type\na,Gas stove,refund", "no event; of its rows, 1 are returns"),
        ("user,item\na,Teapot", "none of the 1 events.*'Teapot'"),
        ("user,item\n" + "a,Gas stove\n" * 51, "all 51 events are by one visitor"),
    ],
)
def test_an_import_that_teaches_nothing_fails(empty_shop, tmp_path, text, message):
    (tmp_path / "events.csv").write_text(text)
    with pytest.raises(BadInput, match=message):
        empty_shop.add(tmp_path / "events.csv")
    assert empty_shop.status().events == 0
