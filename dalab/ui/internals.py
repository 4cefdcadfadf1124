"""All uses of Streamlit's private API. They are tested in tests/browser/test_internals.py
and, for the order of actions, test_bursts.py."""

import asyncio
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from starlette.types import ASGIApp, Message, Receive, Scope, Send
from streamlit import runtime
from streamlit.delta_generator import DeltaGenerator
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.runtime.scriptrunner import get_script_run_ctx

Place = DeltaGenerator  # a container or a placeholder on the page

LONGEST_TURN = 60  # seconds


def _context() -> Any:
    return get_script_run_ctx()


def session_id() -> str:
    return _context().session_id


def came_by_history() -> bool:
    """Whether the browser's Back or Forward started this script run."""
    return _context().is_history_navigation


def free_uploads(files: Iterable[Any]) -> None:
    """Streamlit would hold their bytes until the tab is closed."""
    manager: Any = runtime.get_instance().uploaded_file_mgr
    for file in files:
        manager.remove_file(session_id(), file.file_id)
        file.close()


def free_session(session: str, on_screen_too: bool) -> None:
    """Drops the callbacks of widgets that are gone, and with `on_screen_too` all that the page's
    widgets, downloads and tables hold."""
    server: Any = runtime.get_instance()
    if found := server._session_mgr.get_session_info(session):
        widgets = found.session.session_state._new_widget_state
        for id_ in list(widgets.widget_metadata):
            if on_screen_too or id_ not in widgets.states:
                widgets.widget_metadata.pop(id_, None)
    if on_screen_too:
        server.uploaded_file_mgr.remove_session_files(session)
        server.dataframe_source_mgr.clear_all_for_session(session)
        server.media_file_mgr.clear_session_refs(session)
    for _ in range(2):  # the first time, a download is only marked
        server.media_file_mgr.remove_orphaned_files()


class ActionsInTurn:
    """Hands Streamlit a tab's next action only once the callbacks of the last one have run.

    Streamlit stops a script for each new action, and a press of a button whose callback has not
    ended by then is lost. Callbacks have ended when the new script draws its first element.
    """

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "websocket":
            return await self.app(scope, receive, send)
        ready, started = asyncio.Event(), False
        ready.set()

        async def receive_in_turn() -> Message:
            nonlocal started
            message = await receive()
            asked = BackMsg.FromString(message.get("bytes") or b"")
            if asked.HasField("rerun_script") and not asked.rerun_script.fragment_id:
                with suppress(TimeoutError):
                    await asyncio.wait_for(ready.wait(), LONGEST_TURN)
                started = False
                ready.clear()
            return message

        async def send_and_watch(message: Message) -> None:
            nonlocal started
            if not ready.is_set():
                kind = ForwardMsg.FromString(message.get("bytes") or b"").WhichOneof("type")
                started |= kind == "new_session"
                if started and kind in ("delta", "script_finished"):
                    ready.set()
            await send(message)

        await self.app(scope, receive_in_turn, send_and_watch)
