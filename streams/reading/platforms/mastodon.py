"""Mastodon's statuses and boosts."""

from collections.abc import Sequence
from html.parser import HTMLParser

from msgspec import Struct

from streams.reading.posts import Mention, Post, Profile, Shape


class _Markup(HTMLParser):
    """The text of a status's HTML, and its links other than hashtags and mentions."""

    def __init__(self, markup: str) -> None:
        super().__init__()
        self._parts: list[str] = []
        self.links: list[str] = []
        self.feed(markup)
        self.close()
        self.text = "".join(self._parts).strip()

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        attributes = {name: value or "" for name, value in attrs}
        roles = f"{attributes.get('class', '')} {attributes.get('rel', '')}".split()
        if tag in ("p", "br"):
            self._parts.append("\n")
        elif tag == "a" and not {"mention", "hashtag", "tag"}.intersection(roles):
            self.links.append(attributes.get("href", ""))

    def handle_data(self, data: str) -> None:
        self._parts.append(data)


class Account(Struct, gc=False):
    acct: str
    url: str = ""
    display_name: str | None = None
    note: str | None = None
    followers_count: int | None = None
    following_count: int | None = None
    statuses_count: int | None = None

    def address(self) -> str:
        """Numeric ids are each server's own, and a server names its own accounts without itself."""
        if "@" in self.acct:
            return self.acct
        if not (server := self.url.partition("://")[2].partition("/")[0]):
            raise ValueError("the Mastodon account has no url to tell its server")
        return f"{self.acct}@{server}"

    def mention(self) -> Mention:
        return Mention(self.address(), self.address())

    def profile(self) -> Profile:
        counts = self.followers_count, self.following_count, self.statuses_count
        return Profile(self.display_name, self.note and _Markup(self.note).text, None, *counts)


class Tag(Struct, gc=False):
    name: str


class Status(Shape, kw_only=True):
    account: Account
    created_at: str
    content: str | None
    uri: str | None = None
    language: str | None = None
    tags: list[Tag] | None = None
    mentions: Sequence[Account] = ()
    reblog: "Status | None" = None

    def words(self) -> str:
        return _Markup(self.content or "").text

    def spoken(self) -> str | None:
        return self.language

    def tagged(self) -> Sequence[str]:
        return super().tagged() if self.tags is None else [tag.name for tag in self.tags]

    def linked(self) -> list[str]:
        return _Markup(self.content or "").links

    def mentioned(self) -> list[Mention]:
        return [account.mention() for account in self.mentions]

    def items(self) -> list[Post]:
        address, original = self.account.address(), self.reblog
        post = Post(address, self.created_at, self.uri, address, "mastodon", original or self, self.account)
        if original:
            post.repost, post.reposted = True, original.account.mention()
        return [post]
