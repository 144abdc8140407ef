import os
import shutil
import subprocess
import sys
import sysconfig
import venv
from xml.etree import ElementTree

from live.installs import PACKAGES, PROJECT, assert_complete, assert_replays_like_the_checkout

from roadcast_core.version import VERSION


def test_a_wheel_replays_a_bag_outside_the_checkout(tmp_path):
    source, environment = tmp_path / "source", tmp_path / "environment"
    for folder in (*PACKAGES, "msg"):
        shutil.copytree(PROJECT / folder, source / folder)
    for file in ("pyproject.toml", "setup.py", "MANIFEST.in", "LICENSE"):
        shutil.copy(PROJECT / file, source)
    pip = [sys.executable, "-m", "pip", "--quiet"]
    subprocess.run([*pip, "wheel", "--no-deps", "--no-build-isolation", "-w", tmp_path, source], check=True)
    shutil.rmtree(source)
    venv.create(environment, symlinks=True)
    [wheel] = tmp_path.glob(f"roadcast-{VERSION}-*.whl")
    subprocess.run([*pip, "--python", environment, "install", "--no-deps", wheel], check=True, env={})

    [site_packages] = environment.glob("lib/*/site-packages")
    assert_complete(site_packages)
    # The libraries are borrowed. A folder on PYTHONPATH brings no editable install with it.
    libraries = {"PYTHONPATH": f"{site_packages}:{sysconfig.get_path('purelib')}"}
    assert_replays_like_the_checkout(environment / "bin" / "roadcast", tmp_path, os.environ | libraries)


def test_the_manifest_and_the_code_give_one_version():
    assert ElementTree.parse(PROJECT / "package.xml").findtext("version") == VERSION
