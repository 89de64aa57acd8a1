import gzip
import json

import pytest
from click.testing import CliRunner

from seealso.errors import BadInput
from seealso_cli.main import main
from support.shop_site import orders

PAIR = ("Glass vase", "Paper kite")
TABLES = {
    "session,item,time": "s{n},{title},2024-03-0{n} 10:00:00",
    "session,item": "s{n},{title}",
    "InvoiceNo;StockCode;Description;Quantity;InvoiceDate;CustomerID": (
        "53{n};X{size};{title};2;0{n}.03.2024 08:26;"
    ),
    "event_timestamp,event_name,user_pseudo_id,page_location": (
        "170928720000000{n},page_view,{n}.77,https://shop.example/{slug}/?utm_source=mail"
    ),
    "Order Number\tOrder Date\tItem Name": "#10{n}\t4535{n}\t{title}",
}


def run(*words, code=0):
    result = CliRunner().invoke(main, list(map(str, words)))
    assert result.exit_code == code, result.output
    return result


def rows(shape):
    return [
        shape.format(n=n, title=title, size=title[0], slug=title.lower().replace(" ", "-"))
        for n in (1, 2, 3)
        for title in PAIR
    ]


def assert_three_took_the_pair(events):
    (found,) = events.index.related(PAIR[0], model="together", k=1, reasons=True).related
    assert (found.title, found.reasons[0].count) == (PAIR[1], 3)


@pytest.mark.parametrize("header", TABLES)
def test_tables_as_they_are_exported(empty_shop, tmp_path, header):
    file = tmp_path / "events.csv"
    file.write_text("\r\n".join([header, *rows(TABLES[header])]), encoding="utf-8-sig")
    assert empty_shop.add(file).stored == 6
    assert empty_shop.add(file).repeated == 6
    assert_three_took_the_pair(empty_shop)


def test_rows_that_show_no_interest_are_left_out_and_counted(empty_shop, tmp_path):
    file, warnings = tmp_path / "events.csv", []
    lines = ["a,Gas stove,refund,1", "a,Gas stove,order,-1", "Total,,,9", ",Gas stove,view,1"]
    file.write_text("\n".join(["user,item,type,quantity", "a,Chain oil,add_to_cart,1", *lines]))
    assert empty_shop.add(file, warn=warnings.append).stored == 1
    assert "1 name no user or session, 1 name no item, 2 are returns" in warnings[0]


def test_an_access_log(empty_shop, tmp_path):
    line = (
        '8.8.4.{n} - - [01/Mar/2024:10:00:0{n} +0100] "GET /{slug}/ HTTP/1.1" 200 5 "-" "Firefox"'
    )
    one = line.format(n=4, slug="gas-stove")
    noise = [
        one.replace("Firefox", "Mozilla/5.0 (compatible; bingbot/2.0)"),
        one.replace(" 200 ", " 404 "),
        one.replace("GET", "POST"),
        one.replace("gas-stove/", "style.css?v=2"),
        "\xff cut off",
    ]
    file = tmp_path / "access.log.1.gz"
    file.write_bytes(gzip.compress("\n".join([*rows(line), *noise]).encode("latin-1")))
    receipt = empty_shop.add(file)
    assert (receipt.stored, receipt.unknown) == (6, 0)
    assert_three_took_the_pair(empty_shop)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("item,time\nGas stove,2024-01-01", "--column user=NAME"),
        ("user,item,time\na,Gas stove,2024-01-01\nb,Gas stove,soon", "line 3"),
        ("user,item\n" + "a,Teapot\n" * 30, "none of the 30 events"),
    ],
)
def test_a_bad_table_stores_nothing(empty_shop, tmp_path, text, message):
    (tmp_path / "bad.csv").write_text(text)
    with pytest.raises(BadInput, match=message):
        empty_shop.add(tmp_path / "bad.csv")
    assert empty_shop.status().events == 0


def test_the_commands(empty_shop, tmp_path):
    folder, file = empty_shop.store.folder, tmp_path / "orders.csv"
    lines = [f"{e.user},{e.item},{e.time}" for e in orders()]
    file.write_text("\n".join(["customer_id,product_id,date", *lines, "ada,Teapot,"]))
    added = run("ratings", "fit", folder, file)  # It has no ratings, so they are events.
    assert "Stored 270 events" in added.stdout and "'Teapot'" in added.stderr
    assert "270 were stored already" in run("events", "add", folder, file).stdout
    assert len(json.loads(run("trending", folder, "-k", 2, "--json").stdout)["items"]) == 2
    personal = run("events", "recommend", folder, "customer-0").stdout
    assert personal == run("ratings", "recommend", folder, "customer-0").stdout
    assert (
        "split between blend and trm"
        in run("events", "box", folder, "--on", "--compare", "blend", "trm").stdout
    )
    assert "No list" in run("events", "clicks", folder).stderr
    assert "Erased 3" in run("events", "erase", folder, "customer-0").stdout
    assert "267 events by 89 visitors" in run("events", "status", folder).stdout
