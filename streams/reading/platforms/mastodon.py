"""Mastodon's statuses and boosts."""

import html
import re
from collections.abc import Sequence

from msgspec import Struct

from streams.reading.posts import Mention, Post, Profile, Shape

# Servers sanitise what they send down to a few plain tags, which needs no parser.
_BREAK = re.compile(r"<br ?/?>|</p>")
_TAG = re.compile(r"<[^<>]*>")
_HASHTAG_OR_MENTION = re.compile(r' (?:class|rel)="[^"]*\b(?:mention|hashtag|tag)\b')


def _text_of(markup: str) -> str:
    return html.unescape(_TAG.sub("", _BREAK.sub("\n", markup))).strip()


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
        return Profile(self.display_name, self.note and _text_of(self.note), None, *counts)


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
        return _text_of(self.content or "")

    def spoken(self) -> str | None:
        return self.language

    def tagged(self) -> Sequence[str]:
        return super().tagged() if self.tags is None else [tag.name for tag in self.tags]

    def linked(self) -> list[str]:
        links = (tag for tag in _TAG.findall(self.content or "") if not _HASHTAG_OR_MENTION.search(tag))
        return [html.unescape(url) for tag in links for url in re.findall(r' href="([^"]*)', tag)]

    def mentioned(self) -> list[Mention]:
        return [account.mention() for account in self.mentions]

    def items(self) -> list[Post]:
        address, original = self.account.address(), self.reblog
        post = Post(address, self.created_at, self.uri, address, "mastodon", original or self, self.account)
        if original:
            post.repost, post.reposted = True, original.account.mention()
        return [post]
