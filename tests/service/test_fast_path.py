"""Lookups must take the quick way. This runs the application in the test's own process, to watch it."""

import asyncio

import httpx
import pytest
from fastapi import FastAPI

from nearword.lookups import Model
from nearword.settings import Settings
from nearword_app.http.access import Access
from nearword_app.server import create_app
from nearword_app.service.service import Service
from tests.support.planted import CLUSTERS

WORDS = [cluster[0] for cluster in CLUSTERS]


@pytest.fixture
def get_together(server):
    settings = Settings(data_dir=server.data_dir)
    service = Service(settings)
    service.models.open_ahead("default")
    transport = httpx.ASGITransport(create_app(service, Access(settings)))

    async def get(paths):
        async with httpx.AsyncClient(transport=transport, base_url="http://localhost") as client:
            return [
                reply.raise_for_status().json() for reply in await asyncio.gather(*map(client.get, paths))
            ]

    return lambda *paths: asyncio.run(get(paths))


def spy(monkeypatch, owner, name):
    calls, original = [], getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *given, **named: calls.append(given) or original(*given, **named))
    return calls


def test_lookups_skip_the_frameworks_routing(get_together, monkeypatch):
    calls = spy(monkeypatch, FastAPI, "__call__")
    get_together(f"/similar?word={WORDS[0]}", f"/vector?word={WORDS[0]}", f"/expand?q={WORDS[0]}")
    assert not calls
    get_together("/health")
    assert calls


def test_words_that_arrive_together_are_searched_together(get_together, monkeypatch, server):
    calls = spy(monkeypatch, Model, "neighbours")
    paths = [f"/similar?word={word}&k={2 + at % 2}" for at, word in enumerate(WORDS)]
    assert get_together(*paths) == [server.get(path).json() for path in paths]
    assert [len(call[1]) for call in calls] == [4, 4]
