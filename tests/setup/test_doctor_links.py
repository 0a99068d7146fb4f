"""`wavewarden doctor` reading the links itself."""

import os
import pty

from tests.setup.doctor_report import doctor, radio, says
from tests.support.waiting import until
from wavewarden.csi_collector.link_health import NO_CSI_SECONDS


async def test_before_the_first_start_it_reads_the_links_itself(house):
    async with radio() as source:
        links = {
            "hall": {"source": source, "node": 1},
            "wrong_node": {"source": source, "node": 9},
            "unplugged": {"source": f"serial:{house.folder}/ttyUSB0"},
        }
        house.configure(links=links, alarm={})
        report = await doctor(house, seconds=NO_CSI_SECONDS + 2)
    expected = {
        "broker": ("note", "MQTT 5", "without a login"),
        "link hall": ("ok", "packets/s", "rejected: "),
        "link wrong_node": ("fail", "only other nodes", "`node`"),
        "link unplugged": ("fail", "plug the device in"),
        "users": ("fail", "wavewarden user add"),
        "services": ("fail", "wavewarden run"),
    }
    says(report, expected)
    assert list(house.folder.iterdir()) == [house.file]


async def test_a_collector_that_has_lost_the_broker_is_not_disturbed_or_blamed(house, deaf_port):
    keyboard, device = pty.openpty()
    house.configure(mqtt={"port": deaf_port}, links={"study": {"source": f"serial:{os.ttyname(device)}"}})
    collector = house.start("csi-collector")
    await until(lambda: "bytes arrive" in collector.log.read_text() or not os.write(keyboard, b"noise\n"))
    says(await doctor(house), {"link study": ("fail", "unless that is a csi-collector")})
    os.close(keyboard)
    os.close(device)
