import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder of recorded data. Its absence skips a test on a user's machine and fails it in CI."""
    folder = Path(os.environ.get("ROADCAST_DATA", Path(__file__).parents[2] / "shared" / "data"))
    if not folder.is_dir():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"no recorded data in {folder}; set ROADCAST_DATA")
    return folder
