import random
from collections import Counter

import pytest

from seealso.changes import Block, Hide, Pin
from seealso.errors import BadInput
from seealso.index import engine_of
from seealso.queries import MODELS
from seealso.storage.study import StudyPair, StudyTables
from seealso.study.design import Design, create_study
from seealso.study.subtests import deal


def pairs_of(index, study):
    with engine_of(index).store.read() as snapshot:
        return [row.pair for row in StudyTables(snapshot).pairs(study.key, range(study.subtests))]


@pytest.mark.parametrize("all_pages", [False, True])
def test_the_pairs_are_the_models_lists_each_once(index, all_pages):
    study = create_study(index, Design(targets=20, all_pages=all_pages))
    pairs = pairs_of(index, study)
    targets = {pair.target for pair in pairs}
    assert len(targets) == study.targets == 20
    assert len({pair[:2] for pair in pairs}) == len(pairs)
    assert {(*pair[:2], model) for pair in pairs for model in pair.models} == {
        (target, page.id, model)
        for target in targets
        for model in MODELS
        for page in index.related(target, model=model, k=3, targets=not all_pages).related
    }


def test_the_seed_decides_the_draw(index):
    one, same, other = (create_study(index, Design(targets=5, seed=seed)) for seed in (1, 1, 2))
    assert pairs_of(index, one) == pairs_of(index, same) != pairs_of(index, other)
    assert [one.name, same.name] == ["study-1", "study-2"]


def test_pins_count_for_no_model_and_blocked_and_hidden_pages_stay_out(index):
    index.apply([Pin("Otter", "Kiln"), Block("Holt", "Otter"), Hide("Eel")])
    pairs = pairs_of(index, create_study(index, Design(models=("trm", "blend"), all_pages=True)))
    of_otter = {pair.other for pair in pairs if pair.target == "Otter"}
    assert len(of_otter) >= 3
    assert not of_otter & {"Kiln", "Holt"}
    assert not any("Eel" in pair[:2] for pair in pairs)


@pytest.mark.parametrize("seed", range(10))
def test_subtests_are_balanced_in_size_and_for_each_model(seed):
    chance = random.Random(seed)
    shares = {model: chance.uniform(0.02, 0.5) for model in MODELS}
    picks = [tuple(m for m in MODELS if chance.random() < shares[m]) for _ in range(1500)]
    pairs = [StudyPair(str(chance.randrange(100)), str(n), by) for n, by in enumerate(picks) if by]
    dealt = deal(pairs, 11)

    def spread(subtests):
        counts = Counter(subtests)
        return max(counts.values()) - min(counts[subtest] for subtest in range(11))

    assert spread(dealt) <= 2
    for model in MODELS:
        assert (
            spread(at for at, pair in zip(dealt, pairs, strict=True) if model in pair.models) <= 2
        )


def test_what_cannot_be_a_study_is_refused(index):
    for fields in ({"targets": 0}, {"per_model": 11}, {"subtests": -1}, {"models": ("best",)}):
        with pytest.raises(BadInput):
            Design(**fields)
    create_study(index, Design(targets=1), "spring")
    with pytest.raises(BadInput, match="already"):
        create_study(index, Design(targets=1), " spring ")
    index.apply([Hide(found.id) for found in list(index.export(k=1))[1:]])
    with pytest.raises(BadInput, match="recommend nothing"):
        create_study(index)
