from queue import Queue

from graphfill import show_progress
from graphfill.support.progress import stage, track


def test_a_line_names_the_work_under_way_from_the_outside_in():
    lines = Queue()
    with show_progress(lines.put, after=0, every=0.001), stage("Imputing"):
        for number in track(range(1, 2001), "Period"):
            if number == 1500:
                line = next(line for line in iter(lines.get, None) if "1,500" in line)
    assert line.endswith(" s] Imputing: Period 1,500/2,000")


def test_work_that_ends_before_the_first_line_is_silent(capsys):
    with show_progress(after=3600):
        assert list(track("abc", "Letter")) == ["a", "b", "c"]
    assert capsys.readouterr() == ("", "")
