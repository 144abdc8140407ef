from types import SimpleNamespace

from hypothesis import given
from hypothesis import strategies as st

from roadcast_core.codecs.stages import Frame, StageMessage
from roadcast_core.scene import Status
from roadcast_runtime.live.backlog import Delivery, overtaken
from roadcast_runtime.live.join import MISSES_UNTIL_ABSENT, Join

WAIT, PERIOD = 60, 40


def scene(stamp, epoch=0):
    return SimpleNamespace(stamp=stamp, epoch=epoch)


def answer(stamp, epoch=0):
    return StageMessage(Frame(epoch, stamp), Status.OK, (epoch, stamp))


def released(join, now):
    return [(joined.scene.stamp, sorted(joined.answers)) for joined in join.release(now)]


def without_b():
    """A join whose stage b has been silent for long enough to be absent, and the time."""
    join = Join("ab", WAIT)
    for now in range(0, 100 * MISSES_UNTIL_ABSENT, 100):
        join.add_scene(scene(now), now)
        join.add_answer("a", answer(now), now)
        assert released(join, now + WAIT - 1) == []
        assert released(join, now + WAIT) == [(now, ["a"])]
    return join, now + 100


def test_a_scene_leaves_with_its_last_answer_even_if_one_came_before_it():
    join = Join("ab", WAIT)
    join.add_answer("a", answer(1), 0)
    join.add_scene(scene(1), 1)
    assert (released(join, 2), join.deadline) == ([], 1 + WAIT)
    join.add_answer("b", answer(1), 3)
    assert (released(join, 3), join.deadline) == ([(1, ["a", "b"])], None)


def test_a_skipped_scene_leaves_as_soon_as_the_next_is_answered():
    join = Join("a", WAIT)
    join.add_scene(scene(1), 0)
    join.add_scene(scene(2), PERIOD)
    join.add_answer("a", answer(2), PERIOD + 1)
    assert released(join, PERIOD + 1) == [(1, []), (2, ["a"])]


def test_an_answer_from_before_a_bag_looped_is_not_used():
    join = Join("a", WAIT)
    join.add_answer("a", answer(1, epoch=0), 0)
    join.add_scene(scene(1, epoch=1), 0)
    assert released(join, WAIT) == [(1, [])]


def test_nothing_waits_for_a_dead_stage_until_it_answers_in_time():
    join, now = without_b()
    join.add_scene(scene(now), now)
    join.add_answer("a", answer(now), now)
    assert released(join, now) == [(now, ["a"])]
    join.add_answer("b", answer(now), now + 5)
    assert not join.is_absent("b")
    join.add_scene(scene(now + PERIOD), now + PERIOD)
    join.add_answer("a", answer(now + PERIOD), now + PERIOD)
    assert released(join, now + PERIOD) == []


def test_a_stage_that_is_always_late_stays_absent():
    join, now = without_b()
    join.add_scene(scene(now), now)
    join.add_answer("b", answer(now), now + WAIT + 1)
    assert join.is_absent("b")


@given(st.lists(st.tuples(*[st.none() | st.integers(-10, 200)] * 2), min_size=1, max_size=50))
def test_every_scene_leaves_once_in_order_by_its_deadline_with_only_its_own_answers(delays):
    join, left = Join("ab", WAIT), []
    answers = {}
    for index, pair in enumerate(delays):
        for stage, delay in zip("ab", pair, strict=True):
            if delay is not None:
                answers.setdefault(index * PERIOD + delay, []).append((stage, index * PERIOD))
    stamps = range(0, len(delays) * PERIOD, PERIOD)
    for now in range(-10, stamps[-1] + WAIT + 1):
        if now in stamps:
            join.add_scene(scene(now), now)
        for stage, stamp in answers.get(now, []):
            join.add_answer(stage, answer(stamp), now)
        for joined in join.release(now):
            assert now <= joined.scene.stamp + WAIT
            assert all(joined.content(stage) in (None, (0, joined.scene.stamp)) for stage in "ab")
            left.append(joined.scene.stamp)
    assert left == list(stamps)


def test_only_an_old_message_with_a_newer_one_behind_it_is_overtaken():
    waiting = [Delivery(topic, b"", time, time) for topic, time in (("a", 0), ("b", 0), ("a", 70), ("a", 100))]
    assert overtaken(waiting, now=100, limit=WAIT) == [True, False, False, False]


def test_a_frozen_process_goes_by_the_senders_clock():
    waiting = [Delivery("a", b"", 5000, sent) for sent in (0, 40, 80, 120)]
    assert overtaken(waiting, now=5000, limit=WAIT) == [True, True, False, False]
