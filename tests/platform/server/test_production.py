"""What production refuses to start with."""

import subprocess

import pytest

from swaylab.server.checks import unsafe_settings
from swaylab.server.config import Config
from tests.support import services
from tests.support.site import Site

PUBLIC = "https://lab.example.org"


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"url": "http://lab.example.org", "allow_http": True}, "SWAYLAB_URL must start with"),
        ({"url": "http://192.168.1.20:8000"}, "SWAYLAB_ALLOW_HTTP=1"),
        ({"secret_key": "abcdefghijklmnop"}, "SWAYLAB_SECRET_KEY"),
        ({"secret_key": "ab" * 40}, "SWAYLAB_SECRET_KEY"),
        ({"metrics_token": "short"}, "SWAYLAB_METRICS_TOKEN"),
        ({"demo": True}, "SWAYLAB_DEMO"),
        ({"log_details": True}, "SWAYLAB_LOG_DETAILS"),
        ({"command_rate": 101}, "SWAYLAB_COMMAND_RATE"),
    ],
)
def test_each_unsafe_setting_is_named(tmp_path, changes, words):
    safe = {"url": PUBLIC, "data_dir": tmp_path / "data"}
    assert not list(unsafe_settings(Config(**safe)))
    (problem,) = unsafe_settings(Config(**safe | changes))
    assert words in problem


def test_a_data_folder_that_others_can_read_is_named(tmp_path):
    tmp_path.chmod(0o755)
    (problem,) = unsafe_settings(Config(url=PUBLIC, data_dir=tmp_path))
    assert "SWAYLAB_DATA_DIR" in problem


@pytest.mark.parametrize("url", ["http://192.168.1.20:8000", "http://lab-pc.local:8000"])
def test_a_local_network_may_go_without_tls_if_asked(tmp_path, url):
    assert not list(unsafe_settings(Config(url=url, allow_http=True, data_dir=tmp_path / "data")))


def refusal(site, module, *arguments):
    process = site.spawn(module, *arguments, stderr=subprocess.PIPE)
    _, error = process.communicate(timeout=120)
    assert process.returncode
    assert "Traceback" not in error
    return error


UVICORN = ("uvicorn", "swaylab.asgi:application", "--port", 0)


@pytest.mark.parametrize(
    "command", [("swaylab", "serve", "--port", 0), ("swaylab", "worker"), UVICORN], ids=str
)
def test_no_way_of_starting_gets_past_an_unsafe_setting(tmp_path, command):
    unsafe = {"SWAYLAB_DEMO": "1", "SWAYLAB_SECRET_KEY": "secret"}
    redis = f"redis://127.0.0.1:{services.free_port()}"
    with Site(tmp_path, SWAYLAB_URL=PUBLIC, REDIS_URL=redis, **unsafe) as site:
        lines = refusal(site, *command).splitlines()
    assert sorted(line.split()[1] for line in lines) == sorted(unsafe)


def test_a_database_that_could_lose_commits_is_refused(tmp_path, postgres):
    url = postgres.new_database()
    with Site(tmp_path, SWAYLAB_URL=PUBLIC, DATABASE_URL=url) as site:
        site.sql(f"ALTER DATABASE {url.rpartition('/')[2]} SET synchronous_commit = off")
        assert "synchronous_commit off" in refusal(site, *UVICORN)


def test_djangos_deployment_check_is_clean(tmp_path):
    with Site(tmp_path, SWAYLAB_URL=PUBLIC) as site:
        assert "no issues" in site.run("check", "--deploy", "--fail-level", "WARNING")
