import gzip
import json
import os
import random
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import islice

import pytest

from seealso.text.terms import terms_of
from seealso.text.turkish import lemmas
from seealso.text.turkish.analyser import Analyser
from seealso.text.words import forms

SAMPLE = """
Kitaplarımızdakilerden birini öğrencilere okutturamayacakmışsınız. Tıbbı, hakkı ve ağzı bana sana
onlara anlattı; zeytinyağları burada, içerde ve dışarda yiyorlar, diyecekler. Gözlükçülerin
saatleri geliyom gelicem değildi miydi suyu rengi ekmeği birbirlerine çoğumuz netflixte netflix
ankaradakiler guzellestirdik ogrencilerimiz çoook evdekilerinki 1923te yüzü yazar yazarlar
"""


def terms(text, known=None):
    found = forms(text, "tr")
    table = terms_of(Counter(found), "tr", known=known and set(known).intersection)
    return [table[form] for form in found]


@pytest.mark.parametrize(
    ("text", "term"),
    [
        ("kitap kitabı kitaplarımızdan", "kitap"),
        ("geldi geliyorlardı gelemeyecekmiş geliyom", "gelmek"),
        ("tıp tıbbı", "tıp"),
        ("ağız ağzı", "ağız"),
        ("zeytinyağı zeytinyağları", "zeytinyağı"),
        ("gözlük gözlükleri", "gözlük"),
        ("IŞIK ışık ışığı", "ışık"),
        ("İstanbul ISTANBUL istanbulda", "istanbul"),
        ("INTERNET İnternet internette", "internet"),
        ("Ankara Ankara'da Ankara’nın ankarada", "ankara"),
        ("öğrenci ogrenci OGRENCILER", "öğrenci"),
        ("kâğıt kağıdı", "kağıt"),
        ("çok çoook", "çok"),
        ("netflix netflixte NETFLIX'in netflixten", "netflix"),
        ("netflixte", "netflix"),
        ("tumblr tumblrda tumblrdaki", "tumblr"),
        ("Zırtapozyan zirtapozyan", "zirtapozyan"),
        ("1923 1923te 1923'te", "1923"),
        ("O'Reilly O’Reilly'nin", "o'reilly"),
    ],
)
def test_forms_meet_in_one_term(text, term):
    assert set(terms(text)) == {term}


def test_different_words_stay_apart():
    found = terms("sık sik öldü oldu göz gözlük bina binance C C++ C#")
    assert len(set(found)) == len(found)


def test_a_much_used_name_is_not_a_form_of_a_rare_word():
    assert terms_of({"roma": 200, "rom": 10}, "tr")["roma"] == "roma"
    assert terms_of({"ligi": 20, "lig": 100}, "tr")["ligi"] == "lig"


@pytest.mark.parametrize(
    ("form", "term"),
    [
        ("twitchde", "twitch"),
        ("netflixi", "netflix"),
        ("koyunu", "koy"),
        ("koyunu", "koyun"),
        ("hitlerin", "hitler"),
        ("hitlerin", "hit"),
    ],
)
def test_a_new_form_joins_its_relatives_in_the_index(form, term):
    assert terms(form, known={term, "kedi"}) == [term]


def test_any_form_gets_a_term():
    odd = ["a", "ı", "7", "c++", "東京", "ğğğ", "ler" * 16, "ki" * 24, "a" + "dırt" * 11, "ß'x"]
    table = terms_of(dict.fromkeys(odd, 1), "tr")
    assert set(table) == set(odd)
    assert all(table.values())
    assert terms_of({}, "tr") == {}


def test_order_threads_and_batches_change_nothing(monkeypatch):
    counts = Counter(forms(SAMPLE, "tr"))
    expected = terms_of(counts, "tr")

    def shuffled(seed):
        return terms_of(dict(random.Random(seed).sample(list(counts.items()), len(counts))), "tr")

    monkeypatch.setattr(lemmas, "_analyser", None)
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(shuffled, range(8))) == [expected] * 8
    monkeypatch.setattr(lemmas, "_FORMS_AT_ONCE", 7)
    assert terms_of(counts, "tr") == expected


def run_python(code, given, **environment):
    done = subprocess.run(
        [sys.executable, "-c", code],
        input=json.dumps(given),
        env=os.environ | environment,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


FRESH_PROCESS = """
import csv, json, logging, sys
import numpy
from seealso.text.terms import stop_terms, terms_of

def state():
    modules = [m for m in sys.modules if m.startswith(("zemberek", "antlr", "pkg_resources"))]
    logs = logging.root.level, logging.root.handlers[:]
    return logs, numpy.geterr(), csv.field_size_limit(), modules

before = state()
stop_terms("tr")
assert "seealso.text.turkish" not in sys.modules
terms = terms_of(json.load(sys.stdin), "tr")
assert state() == before
json.dump(terms, sys.stdout)
"""


@pytest.mark.parametrize("seed", ["1", "2"])
def test_no_hash_seed_matters_and_no_global_state_changes(seed):
    counts = Counter(forms(SAMPLE, "tr"))
    assert run_python(FRESH_PROCESS, counts, PYTHONHASHSEED=seed) == terms_of(counts, "tr")


# Zemberek as published, with its own lexicon reader and search. Only the order of attributes is
# fixed, and stand-ins take the place of the modules that newer Pythons lack.
PLAIN_ZEMBEREK = """
import importlib.resources, json, sys, types, typing
sys.modules["typing.io"] = typing
sys.modules["pkg_resources"] = types.SimpleNamespace(
    resource_filename=lambda package, name: str(importlib.resources.files(package) / name)
)
from zemberek.morphology.analysis import attributes_helper
from zemberek.morphology.analysis.rule_based_analyzer import RuleBasedAnalyzer
from zemberek.morphology.lexicon.root_lexicon import DictionaryReader, RootLexicon
from zemberek.morphology.morphotactics import InformalTurkishMorphotactics

attributes_helper.deepcopy = set
text = (importlib.resources.files("zemberek") / "resources/lexicon.csv").read_text("utf-8")
rows = [line.split("\\t") for line in text.splitlines()]
items = {row[0]: DictionaryReader.make_dict_item_from_line(row) for row in reversed(rows)}
for row in rows:
    item = items[row[0]]
    item.reference_item = items.get(row[7])
    ordered = sorted(item.attributes, key=lambda a: (a.name != "Voicing", a.name))
    item.attributes = dict.fromkeys(ordered).keys()
analyzer = RuleBasedAnalyzer(InformalTurkishMorphotactics(RootLexicon(items.values())))
words = json.load(sys.stdin)
json.dump([sorted({a.item.root for a in analyzer.analyze(w)}) for w in words], sys.stdout)
"""


def test_the_automaton_finds_what_zemberek_finds():
    words = sorted(set(forms(SAMPLE, "tr")))
    stems = "ev kitab ağz gel oku başl di yi güzel su ban kendi saat ankara"
    endings = "ler ları ı i e a de ndaki yor ıyor iyordu ebilir mek ecek tur lik siz im dir ce ken"
    rng = random.Random(0)
    for _ in range(600):
        words.append("".join([rng.choice(stems.split()), *rng.sample(endings.split(), 2)]))
        words.append(rng.choice(stems.split()) + rng.choice(endings.split()))
    read = Analyser().readings(words)
    expected = run_python(PLAIN_ZEMBEREK, words)
    assert sum(map(bool, expected)) > 200
    for at, (word, roots) in enumerate(zip(words, expected, strict=True)):
        found = read.lemmas[read.words == at]
        assert {root_of(lemma) for lemma in found} == set(map(root_of, roots)), word


def root_of(lemma):
    return lemma.removesuffix("mak").removesuffix("mek")


def test_most_lemmas_of_a_treebank_are_right(real_data):
    with gzip.open(real_data / "tr_boun-ud-test.conllu.gz", "rt", encoding="utf-8") as lines:
        rows = [line.split("\t") for line in lines if line.split("\t")[0].isdigit()]
    gold = [
        (*forms(row[1], "tr"), "".join(forms(row[2], "tr"))) for row in rows if row[1].isalpha()
    ]
    counts = Counter(form for form, _ in gold)
    with gzip.open(real_data / "sozluk-entries.jsonl.gz", "rt", encoding="utf-8") as lines:
        for line in islice(lines, 200):
            counts.update(forms(json.loads(line)["text"], "tr"))
    table = terms_of(counts, "tr")
    right = [table[form] in (lemma, lemma + "mak", lemma + "mek") for form, lemma in gold]
    assert sum(right) / len(right) >= 0.88
