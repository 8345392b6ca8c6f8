"""What must hold when many listeners use a running server at once, whatever its database."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from tests.sounds import rating, study_file, tones
from tests.studies.listeners import PARTS, Visitor, start


def together(work, things):
    with ThreadPoolExecutor(8) as pool:
        return list(pool.map(work, things))


def take_a_study(site, folder):
    """Sixteen start at once and send every answer three times at once. Then four withdraw while four more start."""
    tones(folder / "audio", 12, 0.05)
    key = site.import_study(study_file(folder, "crowd", PARTS["questionnaire"], rating(trials=3), quota=16))
    starts = together(lambda _: start(key, site.url), range(20))
    assert Counter(response.status_code for response in starts) == {201: 16, 403: 4}
    visitors = [Visitor(key, site.url, response) for response in starts if response.ok]

    for position in range(4):
        sent = [visitor for visitor in visitors for _ in range(3)]
        codes = together(lambda visitor, at=position: visitor.answer(visitor.trials[at]).status_code, sent)
        assert all(sorted(codes[at : at + 3]) == [200, 200, 201] for at in range(0, len(codes), 3))
    assert all(visitor.reload()["answered"] == 4 for visitor in visitors)
    stored = site.answers("crowd")
    assert Counter(row["listener"] for row in stored) == {f"L{number:03}": 4 for number in range(1, 17)}
    assert Counter(row["clip"] for row in stored if row["clip"]) == {f"clip{number}.wav": 4 for number in range(12)}

    def replace(visitor):
        assert visitor.call("DELETE").status_code == 204
        return Visitor(key, site.url).finish()

    together(replace, visitors[:4])
    stored = site.answers("crowd")
    assert sorted(Counter(row["listener"] for row in stored).values()) == [4] * 16
    return stored
