"""A study on PostgreSQL and Redis."""

import redis

from tests.server import Installation
from tests.services import postgresql, redis_server
from tests.studies import crowd


def test_a_crowd_takes_a_study_and_its_export_comes_back(tmp_path):
    with postgresql() as database, redis_server() as broker:
        site = Installation(tmp_path / "home", DATABASE_URL=database, REDIS_URL=broker)
        try:
            stored = crowd.take_a_study(site.start(), tmp_path)
        finally:
            site.kill()
        site.run("study", "export", "crowd", "--out", tmp_path / "crowd.zip")
        site.run("study", "import", tmp_path / "crowd.zip", "--slug", "again")
        assert site.answers("again") == stored
        assert redis.Redis.from_url(broker).exists("_kombu.binding.audio")
    assert "ERROR" not in site.log.read_text()
    assert not (site.home / "earmark.sqlite3").exists()
