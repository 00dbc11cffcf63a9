import csv
import io
from datetime import date

import pytest
from fastapi import FastAPI
from fastapi.testclient import TestClient

from wolfcast.errors import InvalidError
from wolfcast.web.lists import csv_response, decode_cursor, encode_cursor, page


def fetch(response):
    app = FastAPI()
    app.get("/")(lambda: response)
    return TestClient(app).get("/")


def test_a_full_last_page_has_no_cursor():
    assert page([1, 2], 2, str).next is None
    first = page([1, 2, 3], 2, lambda item: item)
    assert (first.items, decode_cursor(first.next, int)) == ([1, 2], 2)


def test_a_cursor_keeps_its_key():
    key = ("万寿/西宫?", date(2020, 2, 29))
    assert decode_cursor(encode_cursor(key), tuple[str, date]) == key


@pytest.mark.parametrize("cursor", ["x", "é", "!!!", encode_cursor("text")])
def test_a_foreign_cursor_is_refused(cursor):
    with pytest.raises(InvalidError, match="cursor"):
        decode_cursor(cursor, int)


def test_csv_keeps_formulas_as_text_and_numbers_as_numbers():
    chunks = [[("=1+1", -2.5), ("@A1", None)], [], [('a,"b"\nc', 3)]]
    reply = fetch(csv_response(["station", "pm25"], chunks, 'a"\r\n.csv'))
    assert list(csv.reader(io.StringIO(reply.text))) == [
        ["station", "pm25"],
        ["'=1+1", "-2.5"],
        ["'@A1", ""],
        ['a,"b"\nc', "3"],
    ]
    assert reply.headers["content-disposition"].endswith("a%22%0D%0A.csv")


def test_an_empty_list_still_has_its_header():
    assert fetch(csv_response(["station"], [], "a.csv")).text == "station\r\n"
