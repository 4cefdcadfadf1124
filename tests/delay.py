"""A slow connection to a server on this machine. Its address outlasts the server's restarts."""

import asyncio
import threading
from contextlib import ExitStack, contextmanager, suppress

from browsing import DALAB, serving


class Site:
    """dalab behind a proxy that holds back everything, both ways, for `delay` seconds."""

    def __init__(self, folder, delay, arguments, environment):
        self.folder, self.delay, self.command = folder, delay, [*DALAB, *arguments]
        self.environment, self.server, self.url = environment, ExitStack(), ""

    def restart(self):
        """The server is killed."""
        self.server.close()
        url, self.process = self.server.enter_context(
            serving(self.command, self.folder, **self.environment)
        )
        self.port = int(url.rpartition(":")[2])

    async def connect(self, reader, writer):
        with suppress(OSError):
            inner = await asyncio.open_connection("127.0.0.1", self.port)
            await asyncio.gather(self.relay(reader, inner[1]), self.relay(inner[0], writer))
        writer.close()

    async def relay(self, reader, writer):
        loop, queue = asyncio.get_running_loop(), asyncio.Queue()

        async def deliver():
            while block := await queue.get():
                await asyncio.sleep(block[0] - loop.time())
                writer.write(block[1])
            writer.close()

        delivering = asyncio.create_task(deliver())
        with suppress(OSError):
            while content := await reader.read(2**20):
                queue.put_nowait((loop.time() + self.delay, content))
        queue.put_nowait(None)
        await delivering


@contextmanager
def site(folder, delay=0.0, *arguments, **environment):
    found, started, stop = Site(folder, delay, arguments, environment), threading.Event(), []

    async def listen():
        server = await asyncio.start_server(found.connect, "127.0.0.1", 0)
        found.url = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}"
        started.set()
        while not stop:
            await asyncio.sleep(0.05)
        server.close()

    with found.server:
        found.restart()
        threading.Thread(target=asyncio.run, args=(listen(),), daemon=True).start()
        started.wait()
        try:
            yield found
        finally:
            stop.append(True)
