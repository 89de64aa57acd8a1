"""Against a real WordPress, whose own export says what is right. The tests share one blog."""

import re
import shutil
import socket
from contextlib import contextmanager

import pytest
import requests

from seealso import Index, indexing
from seealso.errors import SourceUnavailable, UnknownTitle
from seealso.sources.live.web import wordpress, wordpress_api
from seealso.sources.live.web.fetcher import Fetcher
from seealso.sources.reading import read_pages
from support.databases import MariaDB
from support.doc_examples import ROOT
from support.real_sites import WordPress
from support.running_server import serving
from support.site_mirror import shown

pytestmark = pytest.mark.integration

KEY = "plug-in-0123456789"
POSTS = """
$mammals = ['post_category' => [wp_create_category('Mammals & co')]];
$eel = publish('Eel', 'The eel is a fish that the otter hunts in the river.');
publish('Stream', 'Water for the otter, the beaver and the eel.');
change('Stream', ['post_title' => 'River', 'post_name' => 'river']);
$otter = publish('Otter', "An otter hunts the <a href='/?p=$eel'>eel</a> in the
    <a href='/stream/'>river</a>, like the <a href='/mink/'>mink</a>.",
    $mammals + ['tags_input' => ['ışık'], 'post_excerpt' => 'All about otters.']);
update_post_meta($otter, '_thumbnail_id', wp_insert_attachment(
    ['post_title' => 'Photo', 'post_mime_type' => 'image/png'], 'otter.png', $otter));
publish('Beaver', 'A beaver builds a dam in the <a href="/river/">river</a>.', $mammals);
publish('Heron', 'A heron wades in the river for fish, as the <a href="/otter/">otter</a> does.');
publish('Draft', 'Not yet.', ['post_status' => 'draft']);
publish('Diary', 'Only mine.', ['post_status' => 'private']);
publish('Den', 'Where they live.', ['post_password' => 'holt']);
publish('About', 'We write about rivers.', ['post_type' => 'page']);
$guide = publish('Guide', 'How to watch.', ['post_type' => 'page']);
publish('Boots', 'Wear boots.', ['post_type' => 'page', 'post_parent' => $guide]);
publish('Soon', 'Tomorrow.', ['post_date' => '2099-01-01 00:00:00']);
for ($n = 0; $n < 8; $n++) publish("Pond $n", "Frogs and newts live in pond number $n.");
$GLOBALS['wpdb']->query("UPDATE wp_posts SET post_modified = '2020-01-01' + INTERVAL ID HOUR,
    post_modified_gmt = post_modified");
"""


@pytest.fixture(scope="module")
def blog(tmp_path_factory):
    with MariaDB() as database, WordPress(tmp_path_factory.mktemp("blog"), database) as site:
        site.run(POSTS)
        yield site


@pytest.fixture(autouse=True)
def short_listings(monkeypatch):
    monkeypatch.setattr(wordpress_api, "PAGE_SIZE", 4)
    monkeypatch.setattr(wordpress, "_NEWEST", 2)


def facts(pages):
    """WordPress shows quotes and dashes as a typesetter would, and exports them as typed."""
    for page in pages.values():
        (entry,) = page.entries
        words = re.findall(r"\w+", f"{page.title} {entry.text}")
        links = [link.target for link in entry.links]
        details = page.url, page.date, page.image, page.summary, page.disambiguation
        yield page.id, (words, links, sorted(page.categories), details)


def assert_in_step(mirror, blog):
    pages = mirror.sync()
    assert dict(facts(pages)) == dict(facts(shown(read_pages(blog.export()))))
    return {page.title: page for page in pages.values()}


def test_every_change_ends_as_in_the_export(blog, mirror_of):
    mirror = mirror_of(blog.url)
    pages = assert_in_step(mirror, blog)
    assert len(pages["Otter"].entries[0].links) == 2 and pages["Otter"].image
    assert not {"Draft", "Diary", "Den", "Soon"} & pages.keys()
    mirror.sync()
    assert mirror.given == {}

    blog.run("publish('Mink', 'A mink hunts.'); change('Beaver', ['post_content' => 'It gnaws.']);")
    assert_in_step(mirror, blog)
    assert {page.title for page in mirror.given.values()} == {"Mink", "Beaver", "Otter"}

    blog.run(
        """change('Beaver', ['post_content' => 'A beaver gnaws aspen by the river.']);
        change('River', ['post_name' => 'watercourse']); change('Guide', ['post_name' => 'how']);
        change('Pond 0', ['post_status' => 'private']); change('Pond 1', ['post_password' => 'x']);
        change('Den', ['post_password' => '']); wp_trash_post(id_of('Pond 2'));
        $tag = get_term_by('name', 'ışık', 'post_tag');
        wp_update_term($tag->term_id, 'post_tag', ['name' => 'light']);"""
    )
    assert not {"Pond 0", "Pond 1", "Pond 2"} & assert_in_step(mirror, blog).keys()

    # The number of posts stays, and no time of modification changes.
    blog.run(
        """wp_delete_post(id_of('Pond 3'), true);
        $GLOBALS['wpdb']->query("UPDATE wp_posts SET post_date = UTC_TIMESTAMP(),
            post_date_gmt = post_date, post_status = 'publish' WHERE post_title = 'Soon'");"""
    )
    assert {"Pond 3", "Soon"} & assert_in_step(mirror, blog).keys() == {"Soon"}


def test_it_is_found_without_pretty_permalinks(blog, mirror_of):
    setting = "UPDATE wp_options SET option_value = '%s' WHERE option_name = 'permalink_structure'"
    blog.database.run(setting % "")
    try:
        assert all("/?p" in page.url for page in mirror_of(blog.url).sync().values())
    finally:
        blog.database.run(setting % "/%postname%/")


def test_a_path_means_a_part_of_the_blog(blog, mirror_of):
    def titles(address):
        return {page.title for page in mirror_of(address).sync().values()}

    assert titles(f"{blog.url}/category/mammals-co/") == {"Otter", "Beaver"}
    assert titles(blog.run("return get_permalink(id_of('Guide'));")) == {"Guide", "Boots"}


def test_a_closed_api_leaves_the_sitemap(blog, mirror_of):
    robots = blog.root / "robots.txt"
    rules = robots.read_text()
    robots.write_text(f"{rules}Disallow: /wp-json/\nSitemap: {blog.url}/wp-sitemap.xml\n")
    try:
        mirror = mirror_of(blog.url)
        assert mirror.sync()["otter/index.html"].title == "Otter"
    finally:
        robots.write_text(rules)
    assert "robots.txt" in mirror.warnings[0]


def test_a_blog_that_stops_loses_nothing_and_the_reading_goes_on(blog, mirror_of, monkeypatch):
    get, asked = Fetcher.get, []

    def stopping(self, url, *more, **named):
        if "content" in url and (asked.append(url) or len(asked) == 2):
            blog.stop()
        return get(self, url, *more, **named)

    monkeypatch.setattr(Fetcher, "get", stopping)
    monkeypatch.setattr(wordpress, "_SAME_MOMENT", -1)
    mirror = mirror_of(blog.url)
    with pytest.raises(SourceUnavailable, match="no whole answer"):
        mirror.sync()
    blog.start()
    assert_in_step(mirror, blog)
    assert asked[2] == asked[1]

    asked.clear()
    blog.run("for ($n = 0; $n < 5; $n++) publish(\"Marsh $n\", 'Reeds.');")
    with pytest.raises(SourceUnavailable, match="no whole answer"):
        mirror.sync()
    blog.start()
    assert_in_step(mirror, blog)


def test_maintenance_and_empty_listings_are_no_deletions(blog, mirror_of):
    mirror = mirror_of(blog.url)
    before = mirror.sync()
    (blog.root / ".maintenance").write_text("<?php $upgrading = time();")
    with pytest.raises(SourceUnavailable, match="503"):
        mirror.sync()
    (blog.root / ".maintenance").unlink()
    with plug_in(
        blog, "<?php add_filter('rest_post_query', fn() => ['post__in' => [0], 'paged' => 1]);"
    ):
        assert mirror.sync() == before
        mirror.notes.clear()
        assert mirror.sync().keys() == before.keys()


@contextmanager
def plug_in(blog, code):
    (folder := blog.root / "wp-content" / "mu-plugins").mkdir()
    (folder / "test.php").write_text(code)
    try:
        yield
    finally:
        shutil.rmtree(folder)


def connect(blog, url):
    settings = f"<?php define('SEEALSO_URL', '{url}'); define('SEEALSO_KEY', '{KEY}');"
    (blog.root / "more-settings.php").write_text(settings)


def box(blog, slug):
    """The titles in the list under a post."""
    page = requests.get(f"{blog.url}/{slug}/")
    assert page.status_code == 200 and "</html>" in page.text
    listed = "".join(re.findall(r'<nav class="seealso".*?</nav>', page.text))
    return re.findall(r'<a href="http[^"]+">(.*?)</a>', listed)


def test_the_plug_in_shows_lists_and_sends_changes(blog, tmp_path):
    folder = tmp_path / "index"
    indexing.build_index(blog.url, folder)
    shutil.copy(ROOT / "integrations/wordpress/seealso.php", blog.root / "wp-content/plugins")
    members = "<?php add_shortcode('club', fn($a, $text) => is_user_logged_in() ? $text : '');"
    with (
        serving(folder, keys=[f"read,write:{KEY}"], auto_rebuild=False) as server,
        Index(folder, keep_fresh=False) as index,
        plug_in(blog, members),
        socket.create_server(("127.0.0.1", 0)) as silent,
    ):
        connect(blog, server.url)
        assert blog.run("return activate_plugin('seealso.php');") is None
        assert "Eel" in box(blog, "otter")
        assert "seealso" not in requests.get(f"{blog.url}/wp-json/wp/v2/posts?slug=otter").text

        blog.run(
            """publish('Otter & eel', 'An <a href="/otter/">otter</a> hunts the eel in the river.
                [club]Its den is by the mill.[/club]'); wp_trash_post(id_of('Pond 4'));
            change('Beaver', ['post_content' => 'A beaver fells birch.']);"""
        )
        assert "Otter &#038; eel" in box(blog, "otter")
        assert "mill" not in index.page("Otter & eel").excerpt
        assert "birch" in index.page("Beaver").excerpt
        with pytest.raises(UnknownTitle):
            index.page("Pond 4")

        # While the server is away, one page waits for it, and lists lose what is withdrawn.
        connect(blog, f"http://127.0.0.1:{silent.getsockname()[1]}")
        assert box(blog, "heron") == []
        blog.run("change('Eel', ['post_password' => 'x']);")
        assert (listed := box(blog, "otter")) and "Eel" not in listed
        silent.setblocking(False)
        silent.accept()[0].close()
        with pytest.raises(BlockingIOError):
            silent.accept()
        connect(blog, server.url)
        assert blog.run(
            "$due = wp_next_scheduled('seealso_retry'); do_action('seealso_retry'); return $due;"
        )
        with pytest.raises(UnknownTitle):
            index.page("Eel")
        assert box(blog, "heron")

        # A sync takes over what the plug-in has sent, and notices a deletion that it has missed.
        indexing.sync(folder, blog.url)
        assert index.page("Beaver").entries == index.page("Otter & eel").entries == 1
        blog.run("change('Beaver', ['post_content' => 'A beaver fells alder.']);")
        blog.database.run("DELETE FROM wp_posts WHERE post_title RLIKE '^(Beaver|Otter &)'")
        assert indexing.sync(folder, blog.url).deleted == 2
    (blog.root / "more-settings.php").unlink()
