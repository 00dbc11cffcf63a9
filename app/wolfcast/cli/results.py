"""A job and its result, in words."""

from typing import TYPE_CHECKING, Any

from wolfcast.cli.output import print_json, say

if TYPE_CHECKING:
    from wolfcast.client.replies import Job


def print_job(job: "Job") -> None:
    result, progress = job["result"], job["progress"]
    if failure := job["error"]:
        say(f"Job {job['id']} {job['state']}. {failure['detail']}")
    elif result is None:
        done = f": {progress['fraction']:.0%}, {progress['stage']}" * (job["state"] == "running")
        say(f"Job {job['id']} is {job['state']}{done}.")
    elif job["kind"] == "optimize":
        print_version(job["request"]["pollutant"], result)
    else:
        print_json(result)


def print_version(pollutant: str, result: dict[str, Any]) -> None:
    outcome = "is live" if result["promoted"] else "is stored, but not live"
    say(f"{pollutant} version {result['version']} {outcome}. {result['reason']}")
    for warning in result.get("warnings", ()):
        say(f"Warning: {warning}", err=True)
