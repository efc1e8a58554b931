"""An aiohttp application on a loopback port, in a thread of its own."""

import asyncio
import threading
from urllib.parse import urlencode

from aiohttp import web

from . import fetch


class Server:
    def __init__(self, make_app):
        self._make_app = make_app
        self.port = 0
        self.start()

    def start(self):
        """After a stop, it comes back on the same port."""
        self.loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self.loop.run_forever, daemon=True)
        self._thread.start()
        self._call(self._listen())
        self.url = f"http://127.0.0.1:{self.port}"

    async def _listen(self):
        self._runner = web.AppRunner(self._make_app(), shutdown_timeout=0.2, access_log=None)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", self.port).start()
        self.port = self._runner.addresses[0][1]

    async def _close(self):
        await self._runner.cleanup()
        others = asyncio.all_tasks() - {asyncio.current_task()}
        for task in others:
            task.cancel()
        await asyncio.gather(*others, return_exceptions=True)

    def _call(self, coroutine):
        return asyncio.run_coroutine_threadsafe(coroutine, self.loop).result(30)

    def stop(self):
        self._call(self._close())
        self.loop.call_soon_threadsafe(self.loop.stop)
        self._thread.join()
        self.loop.close()

    def ask(self, route, body=None, headers=None, **query):
        return fetch(f"{self.url}/session_memory/{route}?{urlencode(query)}", body, headers)

    def get(self, route, **query):
        status, body = self.ask(route, **query)
        assert status == 200, body
        return body

    def post(self, route, **body):
        status, answer = self.ask(route, body)
        assert status == 200, answer
        return answer
