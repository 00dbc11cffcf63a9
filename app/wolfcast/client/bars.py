"""Progress bars. They go to standard error, which leaves standard output to the result."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn
from rich.table import Column

from wolfcast.client.replies import Job


def bar(*, transient: bool = False) -> Progress:
    """A bar whose tasks have a `note`."""
    console = Console(stderr=True)
    return Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(bar_width=20),
        TaskProgressColumn(),
        TimeElapsedColumn(),
        TextColumn("{task.fields[note]}", markup=False, table_column=Column(no_wrap=True)),
        console=console,
        transient=transient,
        disable=transient and not console.is_interactive,
    )


@contextmanager
def job_bar() -> Iterator[Callable[[Job], None]]:
    """A function that shows a job's progress each time it is called."""
    with bar() as progress:
        task = progress.add_task("", total=1, note="")

        def show(job: Job) -> None:
            request = job["request"]
            title = f"{request.get('pollutant', '')} {request.get('algorithm') or job['kind']}"
            done = job["progress"]["fraction"]
            progress.update(task, description=title.strip(), completed=done, note=_note(job))

        yield show


def _note(job: Job) -> str:
    if job["state"] != "running":
        return "waiting for a worker" if job["state"] == "queued" else job["state"]
    progress = job["progress"]
    notes = []
    if (seconds := progress["eta_seconds"]) is not None:
        notes.append(f"{timedelta(seconds=round(seconds))} left")
    if (error := progress["best_error"]) is not None:
        notes.append(f"best error {error:.3g}")
    return ", ".join([*notes, progress["stage"]])
