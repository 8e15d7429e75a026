from dataclasses import dataclass, field

from kiln.support import Site


@dataclass
class Reload:
    #: Seconds to wait for further edits before building again.
    delay: float = 0.2


@dataclass
class Server:
    """The preview server.

    Attributes:
        root: The folder to serve.
        port: The port to listen on.
    """

    root: str
    port: int = 8000
    hosts: list[str] = field(default_factory=lambda: ["localhost"], metadata={"help": "Host names to answer to."})
    reload: Reload = field(default_factory=Reload)


FEED_DEFAULTS = {
    # How many of the newest posts the feed holds.
    "length": 20,
    "full-text": False,  # Put whole posts in the feed, not summaries.
}


def feed(posts):
    newest = posts[: FEED_DEFAULTS["length"]]
    return newest if FEED_DEFAULTS["full-text"] else [post.partition("\n")[0] for post in newest]


def setup(site: Site):
    site.add_option("search-index", True, "Write an index for searching in the browser.")
    site.add_option("search-stemmer", "porter", "How words are reduced to their stems.", choices=["porter", "none"])
