"""These tests use real ROS 2 and real DDS, on loopback and in a domain of their own."""

import os

import pytest

from roadcast_runtime.live.supervisor import has_ros, isolate

os.environ["ROS_PYTHON_CHECK_FIELDS"] = "1"  # as Humble always does


def pytest_pycollect_makemodule():
    if not has_ros():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("no ROS 2 with roadcast's messages; run `make test`")


@pytest.fixture(scope="session", autouse=True)
def private_domain():
    isolate()
