"""The routes for looking at runs and pictures, rating them, and ending a pause."""

from aiohttp import web

from ..model import limits
from ..model.errors import NotFound, Unreadable
from ..nodes.studio import Studio
from ..store import disk, new_pictures, original_files, previews, restoring, reviewing
from ..store.picture_files import RunFolder
from . import history, views
from .endpoints import SAFE_HEADERS, Arguments, attachment, json_response
from .views import Json


class ReviewRoutes:
    def __init__(self, studio: Studio) -> None:
        self._studio, self._library = studio, studio.library

    def run(self, given: Arguments) -> Json | web.Response:
        stored = given.session(self._library)
        try:
            sight = self._studio.sight if given.number("predicted", 0, 1, default=1) else None
            return views.run(stored, given.number("run") if "run" in given else None, sight)
        except Unreadable as error:
            return json_response(
                {"error": str(error), "code": error.code, "good_copy": restoring.has_good_copy(stored)}, 409
            )

    def _place(self, given: Arguments) -> tuple[RunFolder, int, int]:
        folder = RunFolder(given.session(self._library), given.number("run"))
        return folder, given.number("prompt"), given.number("image", 0)

    def image(self, given: Arguments) -> web.Response:
        folder, prompt, number = self._place(given)
        path = folder.existing(prompt, number, version=given.text("v", ""))
        with disk.disk_errors(path):
            body = previews.preview(path, given.number("size", 16, 1024)) if "size" in given else disk.read(path)
        return web.Response(body=body, content_type="image/jpeg", headers=_picture_headers(given))

    def original(self, given: Arguments) -> web.FileResponse:
        folder, prompt, number = self._place(given)
        found = original_files.find(folder.picture(prompt, number, given.text("v", "")))
        if found is None:
            raise NotFound(f"Image {number} of prompt {prompt} has no original any more. Use its thumbnail.")
        headers = {**_picture_headers(given), "Content-Type": found.media_type}
        if "download" in given:
            headers |= attachment(
                views.file_name(given.text("session"), given.number("run"), prompt, number, found.ending)
            )
        return web.FileResponse(found.path, headers=headers)

    def workflow(self, given: Arguments) -> web.Response:
        body = new_pictures.unpacked(*self._place(given), given.text("v", ""))
        return web.Response(body=body, content_type="application/json", headers=SAFE_HEADERS)

    def repeats(self, given: Arguments) -> Json:
        session = given.session(self._library).load()
        run = session.run(given.number("run"))
        found = history.rewordings(session, run, self._studio.sight) | history.repeats(session, run)
        return {"repeats": {number: views.place(earlier) for number, earlier in found.items()}}

    def unrated(self, given: Arguments) -> Json:
        run, prompt = given.number("run", 0, default=0), given.number("prompt", 0, default=0)
        after = (run, prompt, given.number("picture", 0, default=limits.RUN_NUMBER))
        found = history.next_unrated(given.session(self._library), after)
        return {"next": found and {"run": found[0], "number": found[1], "picture": None if found[2] < 0 else found[2]}}

    def feedback(self, given: Arguments) -> None:
        stored = given.session(self._library)
        edit = reviewing.Edit.read(given.given["edit"]) if "edit" in given else None
        reviewing.save_feedback(stored, given.number("run"), given.given.get("prompts"), given.run_id, edit)
        self._studio.passes.abandon(stored.name)

    def pauses(self, _: Arguments) -> Json:
        return {
            "pauses": [views.pause(self._library, pause) for pause in self._studio.pauses.current()],
            "batches": [views.batch(self._library, batch) for batch in self._studio.passes.underway()],
        }

    def resume(self, given: Arguments) -> None:
        self._studio.pauses.end(given.text("token"))

    def cancel(self, given: Arguments) -> None:
        self._studio.pauses.end(given.text("token"), cancel=True)


def _picture_headers(given: Arguments) -> dict[str, str]:
    """A URL with a version always means the same picture."""
    return SAFE_HEADERS | ({"Cache-Control": "private, max-age=31536000, immutable"} if "v" in given else {})
