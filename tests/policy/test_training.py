import numpy as np
import pytest
import torch

from viewshift.common.errors import ViewshiftError
from viewshift.common.formats import POLICY, WEIGHTS
from viewshift.data.cache import Cache
from viewshift.data.settings import Augmentation
from viewshift.evaluate.runner import GraphPolicy
from viewshift.policy import run, tensors
from viewshift.policy.batches import Batches, plain_batches
from viewshift.policy.export import export, load_policy
from viewshift.policy.pretrained import fetch_backbone
from viewshift.policy.settings import Network, Training
from viewshift.policy.trainer import Trainer

CROP = {0.0: Augmentation(probability=1, shift_px=80)}
SHORT = Training(steps=6, batch_size=4, checkpoints=2)


@pytest.fixture(scope="module")
def inputs(workspace):
    caches = [f"caches/fixed/translation_vp/{split}.h5" for split in ("train", "validation")]
    files = [*caches, "scenes/task.safetensors", "backbones/resnet18.tv_in1k.safetensors"]
    workspace.run(*files)
    return run.Inputs(*(workspace.results / file for file in files))


@pytest.fixture(scope="module")
def cache(inputs):
    return Cache(inputs.train)


def train(path, inputs, network=Network(), training=SHORT, seed=0):  # noqa: B008
    recipe = {"settings": [network.model_dump(), training.model_dump(), seed]}
    run.train_policy(path, inputs, network, training, CROP, seed, recipe)
    return WEIGHTS.check(path)


@pytest.fixture(scope="module")
def undisturbed(inputs, tmp_path_factory):
    path = tmp_path_factory.mktemp("run") / "weights.safetensors"
    return path, train(path, inputs)


@pytest.fixture
def interrupted(inputs, tmp_path, monkeypatch):
    """Where a run would have put its weights, had it not been stopped after step 4."""
    steps = Trainer.run

    def four_steps(self, batches):
        yield from (loss for _, loss in zip(range(4), steps(self, batches), strict=False))
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(run, "_SAVE_EVERY_S", 0)
        patch.setattr(Trainer, "run", four_steps)
        train(tmp_path / "weights.safetensors", inputs)
    return tmp_path / "weights.safetensors"


def test_training_resumes_bit_for_bit(inputs, undisturbed, interrupted, capsys):
    assert train(interrupted, inputs) == undisturbed[1]
    assert "resuming after step 4" in capsys.readouterr().err
    assert not run.resume_path(interrupted).exists()


def test_a_run_under_other_settings_is_not_resumed(inputs, undisturbed, interrupted, capsys):
    assert train(interrupted, inputs, seed=1)["sha256"] != undisturbed[1]["sha256"]
    assert "resuming" not in capsys.readouterr().err


def test_a_damaged_state_is_not_resumed(inputs, undisturbed, interrupted):
    with run.resume_path(interrupted).open("r+b") as file:
        file.truncate(1_000_000)
    assert train(interrupted, inputs) == undisturbed[1]


def test_a_nan_loss_fails_the_run(inputs, tmp_path):
    broken = tmp_path / "task.safetensors"
    tensors.save_tensors(broken, tensors.EMBEDDING, {"task": torch.full([512], torch.nan)}, {}, {})
    with pytest.raises(ViewshiftError, match="the loss is nan"):
        train(tmp_path / "w", run.Inputs(inputs.train, inputs.validation, broken, inputs.backbone))
    assert not (tmp_path / "w").exists()


def test_a_checkpoint_is_the_policy_that_was_validated(inputs, undisturbed):
    path, manifest = undisturbed
    losses = {point["step"]: point["validation_loss"] for point in manifest["about"]["curve"]}
    trainer = Trainer(load_policy(path, 3)[0], SHORT, 0, torch.device("cpu"))
    assert trainer.validate(plain_batches(Cache(inputs.validation), 4)) == pytest.approx(losses[3])
    assert losses[3] != losses[6]


def test_a_schedule_switches_at_its_share(cache):
    training = Training(steps=10, batch_size=4)
    curriculum = Batches(cache, CROP | {0.5: Augmentation()}, training, 0)
    plain = Batches(cache, {0.0: Augmentation()}, training, 0)
    same = [torch.equal(curriculum[step]["image"], plain[step]["image"]) for step in range(10)]
    assert same == [False] * 5 + [True] * 5


def test_the_keypoint_moves_with_its_image_and_the_targets_do_not(cache, monkeypatch):
    def dot_at_keypoint(row):
        v, u = np.indices((56, 56)) - cache.columns["keypoint"][row][::-1, None, None]
        return np.dstack([255 * np.exp(-(u**2 + v**2) / 4)] * 3).astype(np.uint8)

    monkeypatch.setattr(cache, "image", dot_at_keypoint)
    warps = {0.0: Augmentation(probability=1, shift_px=30, rotation_deg=10, perspective=0.1)}
    batch, plain = (Batches(cache, s, Training(), 0)[0] for s in (warps, {0.0: Augmentation()}))
    inside = ((batch["keypoint"] > 3) & (batch["keypoint"] < 52)).all(dim=1)
    peaks = batch["image"][..., 0].flatten(1).argmax(dim=1)
    found = torch.stack([peaks % 56, peaks // 56], dim=1)
    assert inside.sum() > 20
    assert (found - batch["keypoint"])[inside].abs().max() < 1
    assert (batch["keypoint"] - plain["keypoint"]).abs().mean() > 1
    assert torch.equal(batch["targets"], plain["targets"])


@pytest.mark.parametrize(
    ("network", "needs", "seen"),
    [
        (Network(keypoint=True), "calibration", {"image", "keypoint"}),
        (
            Network(backbone="timm/vit_small_patch14_reg4_dinov2.lvd142m", frozen=True),
            "image",
            {"image"},
        ),
        (Network(backbone="resnet50.a1_in1k", frozen=True), "image", {"image"}),
        (Network(head="locate"), "image", {"image"}),
        (Network(head="locate", calibrated=True), "calibration", {"image", "camera_matrix"}),
        (Network(backbone=None), "nothing", set()),
    ],
    ids=["keypoint", "dinov2", "resnet50", "locate", "calibrated", "blind"],
)
def test_each_network_trains_and_exports(inputs, tmp_path, network, needs, seen):
    backbone = tmp_path / "backbone" if network.backbone else None
    if backbone:
        fetch_backbone(backbone, network.backbone, 56, {})
    files = run.Inputs(inputs.validation, inputs.validation, inputs.embedding, backbone)
    train(tmp_path / "weights", files, network, Training(steps=2, batch_size=4))
    validation = Cache(inputs.validation)
    export(tmp_path / "policy.onnx", tmp_path / "weights", 2, validation, {})

    graph, (trained, _) = (
        GraphPolicy(tmp_path / "policy.onnx", None),
        load_policy(tmp_path / "weights", 2),
    )
    assert set(graph.inputs) == {"eef_position", "gripper_width"} | seen
    assert POLICY.check(tmp_path / "policy.onnx")["about"]["needs"] == needs
    sample = {
        name: value[:1] for name, value in next(plain_batches(Cache(inputs.train), 1)).items()
    }
    chunk = graph.act({name: value[0].numpy for name, value in sample.items()})
    sample["memory"] = torch.zeros(1, *trained.memory_shape)
    assert chunk.targets == pytest.approx(trained(sample)["targets"][0].detach().numpy(), abs=1e-4)
    if backbone:
        before, after = (
            tensors.load_tensors(backbone, tensors.BACKBONE)[0],
            trained.backbone.state_dict(),
        )
        assert all(torch.equal(before[name], after[name]) for name in before) == network.frozen


def test_a_calibrated_policy_with_extra_views_needs_both(inputs, tmp_path):
    network = Network(head="locate", calibrated=True)
    manifest = train(tmp_path / "weights", inputs, network, Training(steps=1, batch_size=2))
    manifest["about"]["data"]["views"] = 2
    WEIGHTS.seal(tmp_path / "weights", manifest["about"], {})
    export(tmp_path / "policy.onnx", tmp_path / "weights", 1, Cache(inputs.validation), {})
    assert POLICY.check(tmp_path / "policy.onnx")["about"]["needs"] == "calibration+simulator"


def test_an_unknown_backbone_gets_a_suggestion(tmp_path):
    with pytest.raises(ViewshiftError, match='Did you mean "resnet18.tv_in1k"'):
        fetch_backbone(tmp_path / "backbone", "resnet18.tv_ink", 56, {})
