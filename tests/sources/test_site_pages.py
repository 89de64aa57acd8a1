import json

import pytest

from seealso import Index, build_index
from seealso.changes import NeverRecommend
from seealso.overview import editors_choices
from support.source_files import by_id, read, write

FILLER = "Clause after clause goes by, and each one is as dull as the last. " * 40
WE = "We keep the address of an account for as long as our law demands. " * 40
BIZ = "Hesap bilgilerini yasaların gerektirdiği süre boyunca saklıyoruz. " * 40

ABOUT_THE_SITE = [
    ("privacy", "Privacy Policy", FILLER),
    ("privacy", "Privacy", WE),
    ("privacy", "Your data at the zoo", "This privacy notice applies to visitors. " + FILLER),
    ("legal/terms", "Terms & Conditions", FILLER),
    ("policies/privacy-and-cookie-policy", "The small print", FILLER),
    ("docs/v2/terms-of-service", "Terms of Service", WE),
    ("donate", "Keep the zoo open", FILLER),
    ("donate/thank-you", "You did it", FILLER),
    ("thanks-for-subscribing", "Welcome", FILLER),
    ("contact-2", "Write", FILLER),
    ("cart", "Cart", "Your cart is empty. " + FILLER),
    ("p17", "Cookie Policy", WE),
    ("gizlilik", "Gizlilik", BIZ),
    ("tr/kurumsal/gizlilik-ve-cerez-politikasi", "GİZLİLİK VE ÇEREZ POLİTİKASI", FILLER),
    ("kvkk", "KVKK Aydınlatma Metni", FILLER),
    ("bağış", "Bağış", "Bağışınız bir su samurunu doyurur. " + FILLER),
    ("mesafeli-satis-sozlesmesi", "Sözleşme", FILLER),
    ("tesekkurler", "Teşekkürler!", FILLER),
    ("de/datenschutz", "Datenschutzerklärung", FILLER),
    ("mentions-legales", "Mentions légales", FILLER),
    ("контакты", "Контакты", FILLER),
]
ARTICLES = [
    ("privacy", "Privacy", "Privacy is the state of being left alone."),
    ("privacy", "Privacy", FILLER),
    ("privacy", "Why privacy matters", WE),
    ("privacy-policy", "Privacy policy", "A privacy policy is a statement of intent. " + FILLER),
    ("wiki/Privacy_policy", "Privacy policy", WE),
    ("blog/thank-you", "Thank you", WE),
    ("2020/05/donate", "Donate", WE),
    ("docs/privacy", "Privacy", WE),
    ("docs/api/contact", "Contact", WE),
    ("contact", "Contact", "Contact is a film of 1997. " + FILLER),
    ("cookies", "Cookies", "We use cookies through <code>set_cookie</code>. " + WE),
    ("organ-donation", "Organ donation", WE),
    ("products/thank-you", "Thank you", WE),
    ("gizlilik", "Gizlilik", "Gizlilik, bir bilginin saklı tutulmasıdır. " + FILLER),
    ("iletisim", "iletişim", "hepimizin derdi. (bkz: empati)"),
    ("giris", "Giriş", "Bu kılavuzda kurulumu anlatıyoruz. " + BIZ),
]


def as_html(path, title, text):
    return {f"{path}/index.html": f"<!doctype html><main><h1>{title}</h1><p>{text}</p></main>"}


def as_markdown(path, title, text):
    return {f"{path}.md": f"# {title}\n\n{text}"}


def as_row(path, title, text, **more):
    row = {"title": title, "text": text, "url": f"https://zoo.example/{path}/?from=menu", **more}
    return {"pages.jsonl": json.dumps(row)}


def is_left_out(folder, files):
    write(folder, files)
    (page,) = by_id(read(folder / "pages.jsonl" if "pages.jsonl" in files else folder)).values()
    return page.disambiguation


@pytest.mark.parametrize("saved", [as_html, as_markdown, as_row])
def test_pages_about_the_site_are_told_from_articles(tmp_path, saved):
    pages = ABOUT_THE_SITE + ARTICLES
    found = [one for n, one in enumerate(pages) if is_left_out(tmp_path / str(n), saved(*one))]
    assert [one[:2] for one in found] == [one[:2] for one in ABOUT_THE_SITE]


@pytest.mark.parametrize(
    "more", [{"entry_id": "1"}, {"url": None}, {"date": "2020-01-02"}, {"disambiguation": False}]
)
def test_a_row_may_show_that_it_is_an_article(tmp_path, more):
    assert not is_left_out(tmp_path, as_row("privacy", "Privacy", WE, **more))


def test_an_owner_overrules_it_for_good(tmp_path):
    files = as_html("privacy", "Privacy Policy", WE) | as_html("accounts", "Accounts", WE[:200])
    site, folder = write(tmp_path / "site", files | as_html("eels", "Eels", "Fish")), tmp_path / "i"

    def listed(*changes):
        with Index(folder) as index:
            index.apply(changes)
            assert {one.kind for one in editors_choices(index, "", "", 9, 0)} <= {"never_recommend"}
            return [one.title for one in index.related("Accounts", model="trm").related]

    build_index(site, folder, language="en")
    assert listed() == []
    assert listed(NeverRecommend("Privacy Policy", False)) == ["Privacy Policy"]
    build_index(site, folder, replace=True)
    assert listed() == ["Privacy Policy"]
    assert listed(NeverRecommend("Privacy Policy")) == []
