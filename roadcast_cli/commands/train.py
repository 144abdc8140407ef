"""`roadcast train MODEL [RECORDING...]`."""

import argparse

from roadcast_cli.model_commands import add_model_arguments, run_model_command


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_model_arguments(parser)


def run(args: argparse.Namespace) -> int:
    return run_model_command("train", args)
