"""A panel as bytes, so that a job trains on the data as they stood when it began."""

import hashlib
import json
from collections.abc import Sequence
from datetime import date
from typing import Any

import numpy as np
from safetensors.numpy import load, save

from wolfcast.inference.panel import Panel, Places

_COORDINATES = ("latitude", "longitude", "elevation")
_LAYERS = ("daily", "hourly", "forecasts")
_DESCRIPTION = "description"


def pack_arrays(description: Any, arrays: dict[str, Any]) -> bytes:
    """Named arrays with a JSON description, as one safetensors file."""
    text = np.frombuffer(json.dumps(description).encode(), np.uint8)
    return save({k: np.ascontiguousarray(v) for k, v in arrays.items()} | {_DESCRIPTION: text})


def unpack_arrays(stored: bytes) -> tuple[Any, dict[str, Any]]:
    arrays = load(stored)
    return json.loads(arrays.pop(_DESCRIPTION).tobytes()), arrays


def store_places(places: Places) -> dict[str, Any]:
    return {f"stations/{name}": getattr(places, name) for name in _COORDINATES}


def load_places(names: Sequence[str], arrays: dict[str, Any]) -> Places:
    coordinates = (arrays[f"stations/{name}"].reshape(len(names)) for name in _COORDINATES)
    return Places(tuple(names), *coordinates)


def pack_panel(panel: Panel) -> bytes:
    layers = {layer: sorted(getattr(panel, layer)) for layer in _LAYERS}
    arrays = store_places(panel.stations)
    for layer, variables in layers.items():
        arrays |= {f"{layer}/{name}": getattr(panel, layer)[name] for name in variables}
    description = {
        "stations": panel.stations.names,
        "start": panel.start.isoformat(),
        "days": panel.days,
        "layers": layers,
        "sources": dict(sorted(panel.sources.items())),
    }
    return pack_arrays(description, arrays)


def unpack_panel(stored: bytes) -> Panel:
    description, arrays = unpack_arrays(stored)
    return Panel(
        load_places(description["stations"], arrays),
        date.fromisoformat(description["start"]),
        description["days"],
        sources={variable: tuple(names) for variable, names in description["sources"].items()},
        **{
            layer: {name: arrays[f"{layer}/{name}"] for name in variables}
            for layer, variables in description["layers"].items()
        },
    )


def fingerprint(panel: Panel) -> str:
    """Equal for equal stations, days, values and sources."""
    return hashlib.sha256(pack_panel(panel)).hexdigest()
