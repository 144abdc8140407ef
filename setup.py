"""The one build step that pyproject.toml cannot express: the wheel takes its own copy of msg/."""

from pathlib import Path

from setuptools import setup
from setuptools.command.build_py import build_py


class BuildWithMessages(build_py):
    def run(self) -> None:
        super().run()
        self.copy_tree("msg", str(Path(self.build_lib, "roadcast_core", "msg")))


setup(cmdclass={"build_py": BuildWithMessages})
