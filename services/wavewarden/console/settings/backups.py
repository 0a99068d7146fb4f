"""Backup and restore. A backup holds secrets and a restore replaces the users, so both need a code."""

import asyncio
import io
import os
import tempfile
from datetime import datetime
from pathlib import Path
from typing import IO

from aiohttp import web
from aiohttp.http_exceptions import HttpProcessingError

from wavewarden.backup.archive import unpack_backup, write_backup
from wavewarden.backup.placing import SETTINGS
from wavewarden.backup.restore import restore
from wavewarden.config.loader import parse_config, read_text
from wavewarden.console.settings.calls import Calls, Json, WithCode, body_of
from wavewarden.console.settings.limits import limit_faults
from wavewarden.errors import WavewardenError

MAX_UPLOAD_BYTES = 100_000_000  # several times the backup of a house with the fullest history of walks


class BackupCalls(Calls):
    """The calls whose request or answer is a file."""

    async def backup(self, request: web.Request) -> web.Response:
        user = await self.permission.user_of((await body_of(request, WithCode)).code)
        config = await asyncio.to_thread(self.document().preview, [])
        await asyncio.to_thread(write_backup, config, packed := io.BytesIO())
        self.actor.notice("backup_made", "settings", f"{user} downloaded a backup")
        name = f"wavewarden-{datetime.fromtimestamp(self.actor.clock.wall(), config.zone_info):%Y-%m-%d}.zip"
        headers = {"Content-Disposition": f'attachment; filename="{name}"'}
        return web.Response(body=packed.getvalue(), content_type="application/zip", headers=headers)

    async def restore(self, request: web.Request) -> Json:
        """The body is a line of JSON with the code, and then the file. A new house has no code to ask for."""
        try:
            code = WithCode.model_validate_json(await request.content.readline()).code
        except (ValueError, HttpProcessingError):
            raise web.HTTPBadRequest(text="The request is malformed.") from None
        is_new = not (self.config.alarm or self.permission.has_users())
        user = "somebody" if is_new else await self.permission.allow_change(code)
        with tempfile.TemporaryFile() as upload:
            async for chunk in request.content.iter_any():
                if upload.write(chunk) and upload.tell() > MAX_UPLOAD_BYTES:
                    raise WavewardenError(f"the file is over {MAX_UPLOAD_BYTES:,} bytes", "is it a backup?")
            await asyncio.to_thread(self._check_limits, upload)
            self.actor.notice("settings_changed", "settings", f"{user} is restoring a backup")
            await asyncio.to_thread(restore, self.file, upload)
        return {"detail": "Restored. The alarm is disarmed, and the codes are those of the backup."}

    def _check_limits(self, upload: IO[bytes]) -> None:
        """A backup is a file that anyone can write, so it may do no more than the page."""
        with tempfile.TemporaryDirectory() as folder:
            unpack_backup(upload, Path(folder))
            config = parse_config(read_text(Path(folder, SETTINGS)), self.file, os.environ)
        if fault := next(limit_faults(config, self.config, self.file.parent), None):
            cause = f"the page cannot restore this backup, because of {'.'.join(map(str, fault.path))}"
            raise WavewardenError(cause, "restore it with `wavewarden restore`")
