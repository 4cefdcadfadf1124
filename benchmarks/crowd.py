"""Thirty visitors move sliders for five minutes: `python benchmarks/crowd.py [SECONDS]`.

They speak the browser's protocol, as thirty browsers would take the cores from the server.
"""

import asyncio
import random
import sys
import tempfile
import time
from functools import cache
from urllib.parse import urlencode

import numpy as np
from common import header, row

# isort: split
from browsing import DALAB, serving
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import connect

import dalab
from dalab.ui.parameters import stops_of

VISITORS, SECONDS = 30, float(sys.argv[1]) if sys.argv[1:] else 300


async def load(socket, run):
    """The accuracy that the page shows, or None if it shows an error."""
    ask = BackMsg()
    ask.rerun_script.query_string = urlencode(run.query(), doseq=True)
    await socket.send(ask.SerializeToString())
    shown, failed = None, False
    while not (message := ForwardMsg.FromString(await socket.recv())).HasField("script_finished"):
        element = message.delta.new_element
        failed |= element.HasField("exception") or element.HasField("alert")
        if element.metric.label == "Target accuracy":
            shown = element.metric.body
    return None if failed else shown


async def visitor(url, number, end, seen):
    draw, data = random.Random(number), dalab.load("digits")
    run = dalab.Run(data, *data.complete_task(), ["td-ddc", "jda", "icdav"][number % 3])
    sliders = [name for name, param in run.kind.parameters().items() if param.main]
    address = url.replace("http", "ws") + "/_stcore/stream"
    async with connect(
        address, subprotocols=["streamlit"], max_size=None, ping_interval=None, open_timeout=120
    ) as socket:
        while (start := time.monotonic()) < end:
            seen.append((run, await load(socket, run), time.monotonic() - start))
            await asyncio.sleep(draw.uniform(1, 5))
            stops = stops_of(run, name := draw.choice(sliders))
            notch = stops.index(run.settings[name]) + draw.choice([-1, 1])
            run = run.set(**{name: stops[int(np.clip(notch, 0, len(stops) - 1))]})


async def watch(process, seen):
    header("Seconds", "Pages", "Server memory (MB)")
    for step in range(1, 11):
        await asyncio.sleep(SECONDS / 10)
        row(int(step * SECONDS / 10), len(seen), process.memory_info().rss // 2**20)


async def crowd(url, process, seen):
    end = time.monotonic() + SECONDS
    await asyncio.gather(
        watch(process, seen), *(visitor(url, n, end, seen) for n in range(VISITORS))
    )


@cache
def accuracy(run):
    return f"{dalab.solve(run).accuracy:.1%}"


pages = []
with tempfile.TemporaryDirectory() as folder, serving(DALAB, folder) as server:
    asyncio.run(crowd(*server, pages))
runs, answers, waits = zip(*pages, strict=True)
header("Pages", "Settings", "Right", "Median wait (s)", "Longest (s)")
right = sum(accuracy(run) == shown for run, shown in zip(runs, answers, strict=True))
row(len(runs), len({*runs}), right, float(np.median(waits)), max(waits))
