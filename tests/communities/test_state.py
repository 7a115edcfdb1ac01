import networkx as nx
import numpy as np
import polars as pl
from scipy import sparse

from models.communities.tastes import nearest_graph, typical_hashtags


def test_users_are_linked_to_their_nearest_by_cosine():
    angles = np.array([0, 0.1, 0.3, 3])
    edges = nearest_graph(np.column_stack([np.cos(angles), np.sin(angles)]).astype(np.float32), 1)
    assert edges.targets.tolist() == [1, 0, 1, 2]
    assert np.allclose(edges.weights, [np.cos(0.1), np.cos(0.1), np.cos(0.2), 0])


def test_a_typical_hashtag_is_common_inside_and_rare_outside():
    cover = sparse.csr_array([[1, 0]] * 3 + [[0, 1]] * 3)
    everyone, first_three, first_only, mostly_others = [1] * 6, [1, 1, 1, 0, 0, 0], [1] + [0] * 5, [1, 0, 0, 1, 1, 1]
    adopted = sparse.csr_array([everyone, first_three, first_only, mostly_others]).T.tocsr()
    assert [best.tolist() for best in typical_hashtags(cover, adopted, 2)] == [[1, 2], [3, 0]]


def test_a_stream_with_no_follower_graph_has_communities_named_by_their_hashtags(uptake, tmp_path):
    rng, interests = np.random.default_rng(0), ["chess", "jazz", "surf"]
    adoptions = [
        (f"{interests[number % 3]}-fan-{user}", f"{interests[number % 3]}{number}", 1_600_000_000 + 600 * number + step)
        for number in range(600)
        for step, user in enumerate(rng.choice(30, 10, replace=False))
    ]
    posts, state, out, summary, graphml = (tmp_path / name for name in ("p.csv", "state", "c.csv", "s.csv", "g.xml"))
    pl.DataFrame(adoptions, ["user", "hashtag", "timestamp"], orient="row").write_csv(posts)
    assert uptake("replay", posts, "--state", state, "--out", tmp_path / "predictions.jsonl").code == 0

    result = uptake("communities", "--state", state, "--out", out, "--summary", summary, "--graphml", graphml)
    cover, described = pl.read_csv(out), pl.read_csv(summary)
    assert described["size"].to_list() == [30, 30, 30]
    for node, hashtags in cover.join(described, on="community").select("node", "hashtags").rows():
        assert {hashtag.rstrip("0123456789") for hashtag in hashtags.split()} == {node.split("-")[0]}
    assert described["hashtags"][0] in result.out
    assert {hashtags for _, hashtags in nx.read_graphml(graphml).nodes.data("hashtags")} == set(described["hashtags"])


def test_a_folder_with_no_state_is_explained(uptake, tmp_path):
    result = uptake("communities", "--state", tmp_path)
    assert result.code == 1
    assert str(tmp_path) in result.err
