"""Records the checkout into a new folder."""

import json
import pickle
import sys
from pathlib import Path

import superfarmer_math as sf
from tests.release import files, games, manual, stored

if __name__ == "__main__":
    folder = Path(sys.argv[1])
    folder.mkdir()
    for preset in games.PRESETS:
        best = sf.solve(sf.Rules.preset(preset))
        for path, transcript in games.PATHS.items():
            (folder / f"{preset}_{path}.txt").write_text(transcript(best))
    for name, value in stored.values().items():
        (folder / f"{name}.pickle").write_bytes(pickle.dumps(value, protocol=4))
    files.write(folder)
    readings = {name: read(folder / name) for name, read in files.READERS.items()}
    (folder / "readings.json").write_text(json.dumps(readings, indent=1) + "\n")
    manual.write(folder / "manual")
