"""`uptake demo`: everything at once, with nothing to set up."""

from streams.web.settings import DEFAULT_WEB, WebSettings


def demo(*, seconds: float | None = None, seed: int = 0, web: WebSettings = DEFAULT_WEB) -> None:
    """Run the whole service on an embedded broker and a synthetic stream.

    Parameters
    ----------
    seconds
        Stop after running this long. Otherwise, Ctrl-C stops it.
    seed
        Seeds the stream.
    """
    import asyncio
    import logging

    from streams.demo.show import run_demo
    from streams.logs import start_logging

    start_logging(logging.WARNING)
    print("Uptake on an embedded broker. The people and hashtags are synthetic.")
    print(f"The page is at {web.url} and metrics are at /metrics.")
    print("Starting. The first run after installing compiles the engine, which takes about half a minute.", flush=True)
    asyncio.run(run_demo(seconds, seed, web))
