"""The flows that change the store: uploads and jobs, and the keys that allow them."""

import json
import threading

import pytest
from playwright.sync_api import expect

from tests.support.jobs import SEARCH, drain
from tests.support.trained import network, upload
from wolfcast.settings import Settings

DROP = """(zone, text) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([text], "dropped.csv"));
    zone.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true, cancelable: true}));
}"""


def file(name, text):
    return {"name": name, "mimeType": "text/csv", "buffer": text.encode()}


def stored(client):
    days = client.get("/observations").json()["items"]
    return [(day["station"], day["date"], day["pm25"]) for day in days]


def test_files_are_previewed_before_they_are_stored_and_can_be_undone(client, page):
    page.goto("/")
    page.get_by_role("link", name="Upload files").click()
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Choose files").press("Enter")
    chooser.value.set_files(
        [
            file("days.csv", "station,date,pm25,<b>x</b>\nA,2024-01-01,12,1\nA,2024-01-02,lots,1"),
            file("where.csv", "station,name,latitude,longitude\nA,Harbour,45.4,9.1"),
        ]
    )
    days, places = (page.get_by_role("region", name=name) for name in ("days.csv", "where.csv"))
    expect(days.get_by_role("region", name="Problems")).to_contain_text("lots")
    expect(days.get_by_role("region", name="Preview")).to_contain_text("2024-01-01")
    expect(days).to_contain_text("Ignored columns: <b>x</b>")
    expect(places).to_contain_text("Harbour")
    assert not client.get("/stations").json()["items"]

    page.get_by_role("button", name="Store all").click()
    expect(page.get_by_text("Stored", exact=True)).to_have_count(2)
    assert stored(client) == [("A", "2024-01-01", 12)]
    assert client.get("/stations/A").json()["name"] == "Harbour"

    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Undo days.csv").click()
    expect(page.get_by_text("No observations have been imported yet")).to_be_visible()
    assert not stored(client)


def test_a_dropped_file_gets_the_options_that_its_refusals_ask_for(client, page):
    page.goto("/#/upload")
    page.locator(".drop").evaluate(DROP, "station,date,Grit\nA,01/02/2024,7")
    store = page.get_by_role("button", name="Store", exact=True)
    expect(page.get_by_text("Refused")).to_be_visible()
    expect(store).to_be_hidden()
    page.get_by_label("Columns").fill("Grit=pm25")
    page.get_by_label("Columns").press("Enter")
    page.get_by_role("button", name="Use date_format=%d/%m/%Y").click()
    expect(store).to_be_visible()

    # What is stored is what was previewed, so an edit calls for another look.
    page.get_by_label("Station", exact=True).fill("B")
    expect(store).to_be_hidden()
    page.get_by_role("button", name="Read again").click()
    store.click()
    expect(page.get_by_text("Stored", exact=True)).to_be_visible()
    assert stored(client) == [("B", "2024-02-01", 7)]


def test_a_job_is_refused_then_watched_and_cancelled_then_run_to_its_end(
    client, database, settings, page
):
    upload(client, *network())

    def fill_in(iterations):
        page.get_by_role("navigation").get_by_role("link", name="Jobs").click()
        form = page.locator("form").first
        form.get_by_text("More settings").click()
        form.get_by_label("Preset").select_option("paper")
        form.get_by_label("Population").fill("3")
        form.get_by_label("Iterations").fill(str(iterations))
        form.get_by_label("Parameters").fill(json.dumps(SEARCH["parameters"]))
        return form

    page.goto("/#/versions")
    form = fill_in(1000)
    start = page.get_by_role("button", name="Start training")
    form.get_by_label("Train until").fill("2024-03-10")
    start.click()
    expect(page.get_by_role("alert")).to_contain_text("Training needs 30 days")
    form.get_by_label("Train until").clear()
    start.click()
    expect(page.get_by_text("Queued", exact=True)).to_be_visible()

    worker = threading.Thread(target=drain, args=(database, settings))
    worker.start()
    expect(page.get_by_role("img", name="The best error of paper")).to_be_visible()
    page.get_by_role("button", name="Cancel the job").click()
    expect(page.get_by_text("The job was cancelled")).to_be_visible()
    worker.join()
    assert not client.get("/models").json()["items"]

    fill_in(2)
    start.click()
    expect(page.get_by_text("Queued", exact=True)).to_be_visible()
    drain(database, settings)
    page.get_by_role("link", name="See its report card").click()
    expect(page.get_by_role("columnheader", name="Version 1 (live)")).to_be_visible()


def test_a_comparison_shows_its_scores_and_opens_its_report(client, database, settings, page):
    upload(client, *network())
    page.goto("/#/jobs")
    page.get_by_text("Compare algorithms").click()
    for name in ("mgwo-dbn", "bgwo-dnn"):
        page.get_by_role("checkbox", name=name, exact=True).uncheck()
    page.get_by_role("button", name="Start comparing").click()
    expect(page.get_by_text("Queued", exact=True)).to_be_visible()
    drain(database, settings)
    (job,) = client.get("/jobs").json()["items"]
    (scores,) = job["result"]["scores"]
    rmse = page.get_by_role("row", name="random-forest").get_by_role("cell").nth(3)
    assert float(rmse.inner_text()) == pytest.approx(scores["rmse"], abs=0.0051)
    with page.expect_popup() as report:
        page.get_by_role("link", name="The full report").click()
    expect(report.value.get_by_role("heading", level=1)).to_contain_text("PM2.5")


class TestWithKeys:
    @pytest.fixture
    def settings(self, tmp_path):
        return Settings(data_dir=tmp_path, api_key="write-kéy", read_key="read-key")

    def test_a_key_is_typed_once_and_a_read_key_offers_no_change(self, page):
        def enter(key):
            page.get_by_label("Key").fill(key)
            page.keyboard.press("Enter")

        page.goto("/#/upload")
        enter("wrong")
        expect(page.get_by_role("alert")).to_have_text("That key is wrong.")
        enter("read-key")
        expect(page.get_by_text("You have read-only access")).to_be_visible()
        expect(page.get_by_role("button", name="Choose files")).to_be_hidden()

        page.get_by_role("link", name="enter the write key").click()
        enter("write-kéy")
        page.get_by_role("link", name="Upload files").click()
        page.locator("[type=file]").set_input_files([file("stations.csv", "station\n0101")])
        page.get_by_role("button", name="Store", exact=True).click()
        expect(page.get_by_text("Stored", exact=True)).to_be_visible()

        page.goto("/#/stations")
        page.reload()
        with page.expect_download() as download:
            page.get_by_role("link", name="Download as CSV").click()
        assert "0101,monitor" in download.value.path().read_text()

        page.get_by_role("link", name="Key").click()
        page.get_by_role("button", name="Forget the key").click()
        page.get_by_role("link", name="Stations").click()
        expect(page.get_by_role("heading", name="Enter the key")).to_be_visible()
