"""Solutions in the command's cache, which answer in less time than a proof takes to load.

Only a proved solution is sealed, and the seal covers every byte, what was asked and the package's
source. So a file whose seal holds is one that this very code has proved. Users' files have no seal.
"""

import io
from pathlib import Path

from superfarmer_math.solver import solution_file
from superfarmer_math.solver.solution import Solution, values_of
from superfarmer_math.support.caching import read_sealed, write_sealed


def store(solution: Solution, path: Path) -> None:
    """The name of the file must stand for all that was asked of `solve`."""
    solution_file.pack(values_of(solution), archive := io.BytesIO())
    write_sealed(path, archive.getvalue())


def fetch(path: Path) -> Solution | None:
    """The solution that `store` wrote under this name, unless the file is gone or changed."""
    archive = read_sealed(path)
    return Solution(solution_file.unpack(io.BytesIO(archive), len(archive))) if archive else None
