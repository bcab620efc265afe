"""Workbooks as people keep them read as the clean one does."""

import openpyxl
import pytest
from network_files import plain, rows

from graphfill.errors import InputError

PIPES = "id,source,target / P1,s,j / P2,j,a / P3,j,b"
HEADER, DATA = ["Pipe", "06:00", "07:00"], [["P1", 100, 90], ["P2", 30, 20]]
METERS = [HEADER, *DATA]
READ_ME = [["Meter readings"], ["Column", "Name", "Value"], ["Pipe", "An id, such as", "P1"]]
NETWORK = [line.split(",") for line in PIPES.split(" / ")]


@pytest.fixture
def book(tmp_path):
    def save(**sheets):
        book = openpyxl.Workbook()
        for title, cells in sheets.items():
            sheet = book.create_sheet(title)
            sheet.sheet_state = "hidden" if title == "hidden" else "visible"
            for row in cells:
                sheet.append(row)
        book.save(tmp_path / "book.xlsx")
        return tmp_path / "book.xlsx"

    return save


@pytest.mark.parametrize(
    "cells",
    [
        [*METERS, ["Total", 130, 110]],
        [*METERS, [], ["TOTAL (L/s):", 130, 110], ["Average", 65, 55], ["Max", 100, 90]],
        [*METERS, [None, 130, 110]],
        [HEADER, ["All meters total", 130, 110], DATA[0], ["Subtotal", 100, 90], DATA[1]],
        [[*HEADER, "Total"], [*DATA[0], 190], [*DATA[1], 50], ["Total", 130, 110, 240]],
        [[None, "Night", "Morning"], *METERS],
        [["Meter", "Flow", None], *METERS],
        [["Meter", "Reading", "Reading"], *METERS],
        [["Pipe", "Morning", None], [None, "06:00", "07:00"], *DATA],
        [["Site", "North"], ["Date", "1 May"], [], *METERS],
        [[], *([None, *row] for row in [["Town"], ["Asset", "Flow"], *METERS])],
        [["Time", "P1", "P2", "Total"], ["06:00", 100, 30, 130], ["07:00", 90, 20, 110]],
        [["Time", "P1", "P2"], ["06:00", 100, 30], ["07:00", 90, 20], ["Mean", 95, 25]],
        [[None, "North", "South"], ["Time", "P1", "P2"], ["06:00", 100, 30], ["07:00", 90, 20]],
        [["Time", "Meters", None], [None, "P1", "P2"], ["06:00", 100, 30], ["07:00", 90, 20]],
    ],
)
def test_totals_and_group_names_change_nothing(read, book, cells):
    network, clean = read(PIPES, book(Meters=cells)), read(PIPES, book(Meters=METERS))
    assert list(map(plain, network.problem.flow)) == [[100, 30, None], [90, 20, None]]
    assert network.periods == clean.periods


@pytest.mark.parametrize(
    "first", [{"About": READ_ME}, {"Pipes": NETWORK}, {"hidden": [HEADER, ["P3", 1, 1]]}]
)
def test_the_readings_are_found_behind_another_sheet(read, book, first):
    assert read(PIPES, book(**first, Meters=METERS)).problem.flow[0, 0] == 100


def test_one_workbook_may_hold_everything(read, book):
    path = book(About=READ_ME, Meters=METERS, Pipes=NETWORK)
    assert rows(read(path, path)) == [("s", "j", 95), ("j", "a", 25), ("j", "b", None)]


def test_sheets_with_the_same_columns_need_a_choice(read, book):
    path = book(May=METERS, June=[HEADER, ["P1", 1, 2]])
    with pytest.raises(InputError, match=r"'May' and 'June' .*--values-sheet"):
        read(PIPES, path)
    assert read(PIPES, path, values_sheet="June").problem.flow[0, 0] == 1


def test_hours_that_recur_under_several_days_stay_apart(read, book):
    cells = [[None, "Mon", None, "Tue"], [*HEADER, *HEADER[1:]], ["P1", 1, 2, 3, 4]]
    network = read(PIPES, book(Meters=cells))
    assert network.periods == ("Mon 06:00", "Mon 07:00", "Tue 06:00", "Tue 07:00")


def test_an_edge_or_a_node_may_be_called_total(read):
    assert (
        len(read("id,from,to / P1,a,b / Total,b,c", "id,flow / P1,5 / Total,5").problem.readings)
        == 2
    )
    assert rows(read("from,to,flow / a,Max,5 / Max,7,5"))[1] == ("Max", "7", 5)
