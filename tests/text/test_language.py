import gzip
import json
from itertools import islice

import pytest

from seealso.errors import BadInput
from seealso.text.language import check_language, detect_language


@pytest.mark.parametrize(
    ("texts", "language"),
    [
        ([], "en"),
        (["", "!!!", "🙂", "2024"], "en"),
        (["otter river", "otter den", "tax form"], "en"),
        (["otter river holt", "otter holt map"] * 50, "en"),
        (["kiln"], "en"),
        (["The otter lives in a holt by the river."], "en"),
        (["kedi süt içer", "köpek havlar"], "tr"),
        (["IŞIK", "İstanbul", "ÖĞRENCİ"], "tr"),
        (["Ankara'da bir kedi var ve bu kedi cok guzel"], "tr"),
        (["Der Otter lebt am Fluss und frisst Fische."], "de"),
        (["La loutre vit près de la rivière."], "fr"),
        (["De otter leeft in de rivier en eet vis."], "nl"),
        (["Выдра живёт в реке."], "ru"),
        (["東京は日本の首都です。"], "ja"),
        (["北京是中国的首都，也是一座历史悠久的城市。"], "zh"),
    ],
)
def test_tiny_sites(texts, language):
    assert detect_language(texts) == language


@pytest.mark.parametrize(
    ("name", "language"), [("foldoc", "en"), ("wikispeedia", "en"), ("sozluk-entries", "tr")]
)
def test_real_sites(real_data, name, language):
    with gzip.open(real_data / f"{name}.jsonl.gz", "rt", encoding="utf-8") as lines:
        texts = [json.loads(line)["text"] for line in islice(lines, 500)]
    assert detect_language(texts) == language
    assert detect_language(texts[200:205]) == language


@pytest.mark.parametrize(("code", "language"), [("TR", "tr"), (" en-GB", "en"), ("pt_BR", "pt")])
def test_tags_become_codes(code, language):
    assert check_language(code) == language


@pytest.mark.parametrize("code", ["", "turkish", "tk1", "xx", "jp"])
def test_a_wrong_code_is_refused(code):
    with pytest.raises(BadInput, match="ISO 639-1"):
        check_language(code)
