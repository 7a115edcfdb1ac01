"""`uptake export`: the user vectors, for other tools."""

import re
import sys
from pathlib import Path
from urllib.parse import quote

from streams.errors import UptakeError


def export(out: Path, *, state: Path = Path("state")) -> None:
    """Write the user vectors, at unit length. A service may be running on the state.

    Parameters
    ----------
    out
        A .parquet file gets the columns user, handle, platform and vector. Any other is in the word2vec format that
        gensim's KeyedVectors.load_word2vec_format reads: binary if it ends in .bin, and otherwise text.
    state
        The state folder.
    """
    import polars as pl

    from models.engine.adoptions import UNKNOWN
    from streams.outputs import replacing
    from streams.state.folder import open_state

    engine = open_state(state)
    users, vectors = engine.user_vectors()
    if not users:
        raise UptakeError(f"{state} has no vectors yet: no two users have adopted a hashtag together")
    with replacing(out) as file:
        if out.suffix.lower() == ".parquet":
            handles, platforms = zip(*(engine.profiles.get(user, UNKNOWN) for user in users), strict=True)
            names = pl.DataFrame(
                {"user": users, "handle": handles, "platform": platforms},
                dict.fromkeys(("user", "handle", "platform"), pl.String),
            )
            names.with_columns(vector=vectors).write_parquet(file)
        else:
            # The format ends a key at white space, so that is percent-encoded, and the percent sign with it.
            keys = [re.sub(r"[\s%]", lambda found: quote(found[0]), user) for user in users]
            file.write(b"%d %d\n" % vectors.shape)
            if out.suffix.lower() == ".bin":
                file.writelines(
                    key.encode() + b" " + vector.tobytes() for key, vector in zip(keys, vectors, strict=True)
                )
            else:
                table = pl.DataFrame({"user": keys}).hstack(pl.from_numpy(vectors, orient="row"))
                table.write_csv(file, include_header=False, separator=" ", quote_style="never")
    print(f"Wrote {len(users):,} vectors of {vectors.shape[1]} dimensions to {out}.", file=sys.stderr)
