"""What was stored under printed rates that are not whole opens with the exchanges that it had."""

import pickle
from pathlib import Path

import pytest

import superfarmer_math as sf
from superfarmer_math.game.exchange import all_exchanges

FOLDER = Path(__file__).parent / "9e88cc8" / "uneven_rates"
HAD = ["1 sheep for 5 rabbits", "5 rabbits for 1 sheep"]


def unpickled(path):
    return pickle.loads(path.read_bytes())


OPEN = {
    "rules.toml": sf.Rules.from_file,
    "rules.pickle": unpickled,
    "game.txt": sf.Table.from_file,
    "expert.npz": sf.table.Expert.load,
    "solution.npz": sf.load,
    "solution.pickle": unpickled,
    "plan.pickle": unpickled,
}


@pytest.mark.parametrize("name", OPEN)
def test_each_format_opens_with_its_exchanges(name):
    opened = OPEN[name](FOLDER / name)
    rules = getattr(opened, "rules", opened)
    assert sorted(map(str, all_exchanges(rules))) == HAD
    assert rules == rules.replace() == sf.Rules.from_file(FOLDER / "rules.toml")


@pytest.mark.parametrize("name", ["solution.npz", "solution.pickle"])
def test_the_solution_keeps_its_answer(name):
    solution = OPEN[name](FOLDER / name)
    for each in solution, pickle.loads(pickle.dumps(solution)), sf.solve(solution.rules):
        assert each.expected_turns() == pytest.approx(93.04930320031656, rel=1e-10)


def test_the_plan_keeps_its_value():
    assert unpickled(FOLDER / "plan.pickle").value() == pytest.approx(101.52921601080826, rel=1e-10)


def test_a_typed_file_is_refused(tmp_path):
    (path := tmp_path / "house.toml").write_text('exchanges = "printed"\nworth.sheep = 5')
    with pytest.raises(sf.BadInput, match="list the exchanges"):
        sf.Rules.from_file(path)


def test_a_file_that_is_written_today_and_then_edited_is_refused(tmp_path):
    text = sf.Rules(exchanges="printed").to_toml().replace("sheep = 6\n", "sheep = 5\n")
    (path := tmp_path / "house.toml").write_text(text)
    with pytest.raises(sf.BadInput, match="list the exchanges"):
        sf.Rules.from_file(path)
