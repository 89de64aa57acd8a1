"""Small invented sites, under the names and with the pages that the docs' examples use."""

import csv
import json
import shutil
import sqlite3
from contextlib import closing

from seealso import Index, build_index
from seealso.ratings import Ratings
from seealso.sources.options import ReadOptions
from seealso_cli.commands.demo import DATA
from support.source_files import write

BREAD = "Rye bread is baked from a sour dough of rye flour, and "
INSTALL = "Install the oven on a level floor, and "
NOTES = {
    "blog/rye-bread": BREAD + "keeps for a week.",
    "blog/crispbread": "Crispbread is a thin bread of rye flour and water.",
    "docs/1.0/install": INSTALL + "light it with wood.",
    "docs/2.0/install": INSTALL + "connect it to the mains.",
}
GOODS = {
    "Trail shoe": "A light running shoe with a deep tread.",
    "Road shoe": "A light running shoe with a soft sole.",
    "roses regency teacup and saucer": "A china teacup with roses.",
    "green regency teacup and saucer": "A green china teacup.",
    "white metal lantern": "A lantern for one candle.",
}
FILM_IDS = [1, 288, 242, *range(300, 312)]


def rows(name):
    return [json.loads(line) for line in (DATA / name).read_text("utf-8").splitlines()]


def write_table(path, header, lines):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([header.split(), *lines])


def write_site(folder):
    notes = {row["title"]: row["text"] for row in rows("wiki.jsonl")} | NOTES
    for path, text in notes.items():
        front = {"title": path, "permalink": f"/{path}/", "date": "2024-03-01"}
        write(folder / "content", {f"{path}.md": f"---\n{json.dumps(front)}\n---\n{text}\n"})
        page = f"<title>{path}</title><main><h1>{path}</h1><p>{text}</p></main>"
        write(folder / "public", {f"{path}/index.html": page})


def write_shop(folder):
    goods = [(title, text, 40, "Acme", "yes") for title, text in GOODS.items()]
    write_table(folder / "shop.csv", "title text price brand in_stock", goods)
    baskets = [list(GOODS)[start : start + 2] for start in (0, 2, 3)] * 10
    orders = [(n, title, "purchase") for n, basket in enumerate(baskets) for title in basket]
    write_table(folder / "orders.csv", "session item type", orders)


def write_films(folder):
    films = rows("films.jsonl")
    id_of = {film["title"]: number for film, number in zip(films, FILM_IDS, strict=True)}
    films[0]["title"], films[1]["title"] = "Toy Story", "Scream (1996)"
    write(folder, {"film-pages.jsonl": "".join(json.dumps(film) + "\n" for film in films)})
    titles = [film["title"] for film in films]
    write_table(folder / "movies.csv", "movieId title", zip(FILM_IDS, titles, strict=True))
    _, *ratings = csv.reader((DATA / "ratings.csv").read_text("utf-8").splitlines())
    numbered = [(195 + int(user[6:]), id_of[film], stars) for user, film, stars in ratings]
    write_table(folder / "ratings.csv", "userId movieId rating", numbered)
    write_table(folder / "fixes.csv", "item page", [(1, "Toy Story")])


def write_forum(folder):
    topics = [(n, row["title"], row["text"]) for n, row in enumerate(rows("wiki.jsonl"))]
    with closing(sqlite3.connect(folder / "forum.db")) as db, db:
        db.execute("CREATE TABLE topics (id, title, body, deleted)")
        db.executemany("INSERT INTO topics VALUES (?, ?, ?, 0)", topics)
        db.execute("CREATE TABLE replies AS SELECT id, id % 9 AS topic, body FROM topics")
        db.execute(
            """CREATE TABLE votes AS SELECT id % 7 AS user_id, id % 9 AS topic, 1 + id % 5 AS stars,
            datetime('now') AS created_at FROM topics"""
        )


def make_sites(folder, wiki):
    write_forum(folder)
    write_site(folder)
    write_shop(folder)
    write_films(folder)
    shutil.copytree(DATA, folder / "cli/seealso_cli/demo_data")
    shutil.copytree(wiki, folder / "wiki.index")
    shutil.copytree(wiki, folder / "seealso-demo/wiki")
    fields = ReadOptions(fields=("price", "brand", "in_stock"))
    build_index([folder / "shop.csv"], folder / "shop.index", language="en", read=fields)
    build_index([folder / "shop.csv"], folder / "shop", language="en")
    build_index([folder / "content"], folder / "site.index", language="en")
    build_index([folder / "film-pages.jsonl"], folder / "films", language="en")
    with Index(folder / "films") as index:
        Ratings(index).fit(folder / "ratings.csv", items=folder / "movies.csv")
