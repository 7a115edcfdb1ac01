"""`uptake serve`: the page and the API, with no stream."""

from pathlib import Path

from streams.web.settings import DEFAULT_WEB, WebSettings


def serve(*, state: Path = Path("state"), web: WebSettings = DEFAULT_WEB) -> None:
    """Serve the page and the API from a saved state, and from each later checkpoint that appears there.

    Parameters
    ----------
    state
        The state folder. It is only read, so a service may be running on it.
    """
    import asyncio

    from streams.logs import start_logging
    from streams.web.saved import serve_saved

    start_logging()
    asyncio.run(serve_saved(state, web))
