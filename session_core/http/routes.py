"""The HTTP API's table of routes. docs/http-api.md is its reference."""

from aiohttp import web

from ..nodes.studio import Studio
from . import adding_routes
from .endpoints import Arguments, Function, endpoint, urgently, with_errors
from .history_routes import HistoryRoutes
from .import_routes import ImportRoutes
from .review_routes import ReviewRoutes
from .session_routes import SessionRoutes
from .taste_routes import TasteRoutes
from .views import PREFIX
from .web_files import web_file


def build(studio: Studio) -> list[web.RouteDef]:
    review, taste, sessions = ReviewRoutes(studio), TasteRoutes(studio), SessionRoutes(studio)
    history = HistoryRoutes(studio)
    imports = ImportRoutes(studio)
    reads: dict[str, Function] = {
        "run": review.run,
        "image": review.image,
        "original": review.original,
        "workflow": review.workflow,
        "history": history.history,
        "outline": history.outline,
        "prompts": history.prompts,
        "export_preview": history.export_preview,
        "export_selection": history.export_selection,
        "repeats": review.repeats,
        "unrated": review.unrated,
        "pauses": review.pauses,
        "taste": taste.taste,
        "model": taste.model,
        "sessions": sessions.sessions,
        "space": sessions.space,
        "trash": sessions.trash,
        "export_rated": sessions.export_rated,
        "folders": imports.folders,
        "jobs": imports.jobs,
        "skipped": imports.skipped,
        "page": lambda _: web_file(Arguments({"path": "page/index.html"})),
        "web/{path:.+}": web_file,
    }
    writes: dict[str, Function] = {
        "resume": review.resume,
        "cancel": review.cancel,
        "briefing": taste.briefing,
        "model": taste.fetch_model,
        "rule": taste.rule,
        "dismiss": taste.dismiss,
        "focus": taste.focus,
        "inherit": taste.inherit,
        "rename": sessions.rename,
        "duplicate": sessions.duplicate,
        "delete_session": sessions.delete_session,
        "delete_run": sessions.delete_run,
        "delete_image": sessions.delete_image,
        "restore": sessions.restore,
        "empty_trash": sessions.empty_trash,
        "recover": sessions.recover,
        "import_pictures": imports.import_pictures,
        "cancel_job": imports.cancel_job,
        "dismiss_job": imports.dismiss_job,
        "additions": adding_routes.plan,
    }
    return [
        *(web.get(PREFIX + name, endpoint(function)) for name, function in reads.items()),
        *(web.post(PREFIX + name, endpoint(function)) for name, function in writes.items()),
        web.post(PREFIX + "feedback", urgently(endpoint(review.feedback))),
        web.get(PREFIX + "export", with_errors(sessions.export_zip)),
        web.post(PREFIX + "import", with_errors(sessions.import_zip)),
        web.post(PREFIX + "upload_picture", with_errors(imports.upload_picture)),
    ]
