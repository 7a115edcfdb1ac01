"""Reads the tables in the docs, so that tests hold the service to what they say."""

from tests.brokers import ROOT


def table(page, heading):
    """The rows of the first table under a heading, without its header."""
    section = (ROOT / "docs" / page).read_text().split(f"## {heading}\n")[1]
    lines = next(block for block in section.split("\n\n") if block.startswith("|")).splitlines()
    return [[cell.strip().strip("`") for cell in line.split("|")[1:-1]] for line in lines[2:]]
