"""The page that stands in the sidebar while the app cannot start, and says why."""

import html
import zlib
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from string import Template

from aiohttp import web

from wavewarden.errors import WavewardenError

_PAGE = Template("""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>Wavewarden is waiting</title>
<main style="font: 1.05rem/1.5 system-ui, sans-serif; max-width: 36rem; margin: 12vh auto; padding: 0 1.5rem">
  <h1>The alarm is not running yet</h1>
  <p style="white-space: pre-line"><strong>$cause.</strong></p>
  <p>$fix</p>
  <p>This page moves on by itself.</p>
</main>
<script>
  setInterval(async () => {  // not a plain refresh, which would end at the first error of the proxy
    const reply = await fetch("", { cache: "no-store" });
    if (reply.ok && reply.headers.get("X-Waiting") !== "$mark") location.reload();
  }, 2000);
</script>
</html>
""")


@asynccontextmanager
async def waiting_page(host: str, port: int, peer: str, reason: WavewardenError) -> AsyncIterator[None]:
    """Serve it in the console's place, and like the console only to Supervisor's address."""
    fix = f"{reason.fix[:1].upper()}{reason.fix[1:]}." if reason.fix else ""
    mark = str(zlib.crc32(str(reason).encode()))
    page = _PAGE.substitute(cause=html.escape(reason.cause), fix=html.escape(fix), mark=mark)
    headers = {"Cache-Control": "no-store", "X-Waiting": mark}

    async def answer(request: web.BaseRequest) -> web.Response:
        if request.remote != peer:
            return web.Response(status=403, text="Open Wavewarden from Home Assistant's sidebar.")
        return web.Response(text=page, content_type="text/html", headers=headers)

    runner = web.ServerRunner(web.Server(answer, access_log=None), shutdown_timeout=1)
    await runner.setup()
    try:
        await web.TCPSite(runner, host, port).start()
        yield
    finally:
        await runner.cleanup()
