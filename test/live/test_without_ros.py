import pytest

from roadcast_cli.main import main


@pytest.fixture(autouse=True)
def no_ros(monkeypatch):
    monkeypatch.setattr("roadcast_runtime.live.supervisor.find_spec", lambda _: None)


def test_run_says_that_it_needs_ros(capsys):
    assert main(["run"]) == 1
    assert "need ROS 2" in capsys.readouterr().err


def test_the_demo_says_so_and_replays(tmp_path, capsys):
    assert main(["demo", "--output", str(tmp_path), "--duration", "8"]) == 0
    printed = capsys.readouterr().out
    assert "no ROS 2" in printed
    assert "cut-in from the left" in printed
    assert (tmp_path / "report.html").stat().st_size > 10_000
