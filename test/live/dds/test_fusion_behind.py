import pytest
import rclpy
from live.dds.suite import Listener

from benchmarks.scenes import as_messages, crowd_arrivals
from roadcast_core.codecs.stages import SCENE
from roadcast_core.parameters import Parameters
from roadcast_core.scene import Status
from roadcast_core.timebase import FRAME_NS
from roadcast_runtime.live import topics
from roadcast_runtime.live.fusion_node import FusionNode
from roadcast_runtime.live.player import Player


@pytest.fixture
def node():
    """In this process, so that the test decides when it gets to work."""
    rclpy.init()
    node = FusionNode(Parameters())
    node.subscribe()
    yield node
    rclpy.shutdown()


def test_after_a_second_without_work_it_goes_on_from_the_present(node):
    types, messages = as_messages(crowd_arrivals(4, 1.4))
    missed, later = messages[: 1 + 4 * 25], messages[1 + 4 * 25 :]
    with Player(types) as player:
        listener = Listener(player)
        listener.subscribe(topics.SCENE, SCENE.type)
        listener.until(lambda: node.ros.count_subscribers(topics.SCENE) and all(map(node.ros.count_publishers, types)))
        listener.hear(player.linger(1))
        listener.hear(player.play(missed))
        deliveries, now = node.inbox.take(0)
        node.work(deliveries, now)
        report = node.reports(now)[0]
        for message in later:
            player.publish(message)
            listener.hear(player.linger(0.01))
            node.work(*node.inbox.take(0))
        listener.hear(player.linger(0.2))
    scenes = [SCENE.decode(data).content for data in listener.heard[topics.SCENE]]
    assert scenes[0].stamp >= missed[-1][0] - 2 * FRAME_NS
    assert (scenes[-1].status, len(scenes[-1].users)) == (Status.OK, 4)
    assert report.values["dropped frames"] >= 10
    assert "fell behind and skipped messages on /camera/detections" in report.message
