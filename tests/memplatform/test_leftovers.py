import json

import pytest

from memplatform.embedded.process import Process, end_leftovers


@pytest.fixture
def sleeper(tmp_path):
    process = Process(name="sleeper", command=["sleep", "600"], records=tmp_path)
    process.start()
    yield process
    process.stop()


def test_a_recorded_process_that_still_runs_is_ended(sleeper, tmp_path):
    end_leftovers(tmp_path)
    assert sleeper.exit_status is not None


def test_a_stranger_that_inherited_the_process_id_is_spared(sleeper, tmp_path):
    path = tmp_path / "sleeper.process"
    record = json.loads(path.read_text())
    path.write_text(json.dumps(record | {"created": record["created"] - 60}))
    end_leftovers(tmp_path)
    assert sleeper.exit_status is None
    assert not path.exists()
