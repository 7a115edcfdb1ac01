import polars as pl
import pytest

from models.communities.planted import planted


@pytest.fixture(scope="session")
def planted_files(tmp_path_factory):
    """An edge table and its true cover: 400 nodes, a tenth of them in two communities."""
    folder = tmp_path_factory.mktemp("planted")
    edges, truth = planted(400, 3200, sizes=(30, 60))
    pl.DataFrame({"source": edges.sources, "target": edges.targets}).write_csv(folder / "edges.csv")
    pl.DataFrame(dict(zip(("node", "community"), truth.nonzero(), strict=True))).write_csv(folder / "truth.csv")
    return folder / "edges.csv", folder / "truth.csv"
