"""What is wrong with a run comes as warnings and as data."""

import numpy as np
import pytest

import rig
import voxelscope as vs


@pytest.mark.filterwarnings("error")
def test_a_right_rig_has_no_findings(tmp_path):
    with vs.Pipeline(rig.film(tmp_path)) as pipeline:
        assert len(list(pipeline)) == rig.FRAMES
        assert pipeline.findings == ()


def test_a_black_camera_is_named_once_at_the_end():
    with pytest.warns(vs.SourceWarning, match='camera "b": its picture is black') as caught:
        with vs.Pipeline(rig.scene()) as pipeline:
            for index in range(rig.FRAMES):
                pipeline.push(rig.frames(index) * np.uint8([1, 0, 1])[:, None, None], index / rig.RATE)
            assert pipeline.findings == ()
            (finding,) = pipeline.conclude()
    assert len(caught) == 1
    assert (finding.kind, finding.camera, finding.is_fault) == ("blank", "b", False)


def test_track_warns_of_a_camera_that_shares_no_time(tmp_path):
    with pytest.warns(vs.SourceWarning, match='camera "c": it shares no time'):
        vs.track(rig.film(tmp_path).updated({"camera.c.time_offset": 100}))


def test_a_switch_is_sat_out_and_counted_as_not_watched():
    with vs.Pipeline(rig.scene()) as pipeline:
        states = []
        for index in range(rig.FRAMES):
            frames = rig.frames(index) + (index >= 20) * np.random.default_rng(0).integers(20, 60, (120, 160), np.uint8)
            moment = pipeline.push(frames.astype(np.uint8), index / rig.RATE)
            assert len(moment.detections) <= 3
            states.append((pipeline.is_watched, pipeline.blinded))
        assert states[19] == states[-1] == (True, {})
        assert states[20] == (False, dict.fromkeys("abc", "switched"))
        assert pipeline.unwatched == pytest.approx(sum(not watched for watched, _ in states) / rig.RATE)
        assert pipeline.dropped == dict.fromkeys(
            ["outside", "too_large", "too_fast", "too_few_cameras", "spots", "maxima"], 0
        )


@pytest.mark.filterwarnings("ignore::voxelscope.SourceWarning")
def test_a_knock_is_listed_with_its_camera_time_and_size():
    knocked_s, shift = 8, np.array([7.0, 0])
    random = np.random.default_rng(1)
    paces, phases = random.uniform(0.5, 1.1, (5, 3)), random.uniform(0, 6.3, (5, 3))
    with vs.Pipeline(rig.scene()) as pipeline:
        for time in np.arange(20 * rig.RATE) / rig.RATE:
            if time == knocked_s:
                assert pipeline.rig_changes == ()
            places = rig.MIDDLE + [4, 4, 3] * np.sin(paces * time + phases)
            seen = np.array([[rig.pixel(eye, place) for place in places] for eye in rig.EYES])
            seen[1] += (time >= knocked_s) * shift
            pipeline.push([vs.Points(pixels) for pixels in seen], time)
        change = pipeline.rig_changes[0]
    assert (change.camera, change.kind) == ("b", "knock")
    assert change.time == pytest.approx(knocked_s, abs=2)
    assert change.turned == pytest.approx(np.degrees(shift[0] / rig.FOCAL), rel=0.2)
    assert "knocked" in change.text
