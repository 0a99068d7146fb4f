"""Reading a serial port."""

from contextlib import suppress

from wavewarden.csi_collector.packet_router import LinkFault, PacketRouter
from wavewarden.csi_collector.transports.stream import read_stream
from wavewarden.timing import Clock


async def read(router: PacketRouter, clock: Clock) -> None:
    import termios

    import serialx

    baud = router.baud
    try:
        stream, writer = await serialx.open_serial_connection(router.source.address, baudrate=baud)
    except (serialx.SerialException, termios.error, ValueError) as error:
        raise OSError(f"it does not work as a serial port at {baud} baud ({error})") from None
    fix = f"check the baud rate (`baud` is {baud}), the firmware's output format, and the transmitter's power"
    router.fault = None
    router.noise_fault = LinkFault("no_valid_lines", "bytes arrive but hold no valid CSI_DATA line", fix)
    try:
        await read_stream(router, clock, stream)
    finally:
        writer.close()
        with suppress(OSError):
            await writer.wait_closed()
    raise OSError("it was unplugged")
