"""Removing expired projects, and what a killed server has left, at the start and then hourly."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from dalab.projects import store
from dalab.projects.limits import Limits
from dalab.ui import projects, server

SWEEP_SECONDS = 3600


def _sweep(limits: Limits) -> None:
    try:
        store.sweep(limits)
        projects.release_deleted()
    except Exception:
        logging.getLogger("dalab").exception("Old projects could not be removed.")


@asynccontextmanager
async def lifespan(app: object) -> AsyncIterator[None]:
    async def repeat() -> None:
        while True:
            await asyncio.sleep(min(SWEEP_SECONDS, store.DAY * limits.days))
            await asyncio.to_thread(_sweep, limits)

    _sweep(limits := server.limits())
    task = asyncio.create_task(repeat())
    try:
        yield
    finally:
        task.cancel()
