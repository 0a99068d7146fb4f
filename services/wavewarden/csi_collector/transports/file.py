"""Playing a file once, in real time."""

from pathlib import Path

from wavewarden.csi_collector.csi_file import CsiFile
from wavewarden.csi_collector.packet_router import LinkFault, PacketRouter
from wavewarden.errors import WavewardenError
from wavewarden.timing import Clock


async def read(router: PacketRouter, clock: Clock) -> None:
    file = CsiFile(Path(router.source.address))
    file.path.stat()  # a file that is not there yet is waited for
    file.rejected, router.fault = router.rejected, None
    start = clock.now()
    try:
        for packet in file.packets():
            await clock.sleep(start + packet.time - clock.now())
            router.take(packet)
    except WavewardenError as error:
        router.fault = LinkFault("bad_file", error.cause, error.fix)
    else:
        cut = f"; {file.cut}" if file.cut else ""
        router.fault = LinkFault("file_ended", f"{file.path} has played to its end{cut}")
