import torch
from numpy.testing import assert_allclose
from torch.optim import lr_scheduler

import helpers as h


def from_torch(n, lr, scheduler_class, **options):
    optimizer = torch.optim.SGD([torch.zeros(1)], lr=lr)
    scheduler = scheduler_class(optimizer, **options)
    for _ in range(n):
        yield scheduler.get_last_lr()[0]
        optimizer.step()
        scheduler.step()


def test_schedules_match_torch(rng):
    n, period = rng.integers(2, 200, 2).tolist()
    low, high = sorted(rng.uniform(0, 1, 2))
    milestones = rng.integers(1, 200, 4).tolist()
    for ours, scheduler, options in [
        (h.constant_schedule(n, high), lr_scheduler.ConstantLR, {"factor": 1}),
        (
            h.multistep_schedule(n, high, 4, milestones),
            lr_scheduler.MultiStepLR,
            {"milestones": milestones, "gamma": 0.25},
        ),
        (
            h.cosine_schedule(n, low, high),
            lr_scheduler.CosineAnnealingLR,
            {"T_max": n, "eta_min": low},
        ),
        (
            h.cosine_restart_schedule(n, low, high, period),
            lr_scheduler.CosineAnnealingWarmRestarts,
            {"T_0": period, "eta_min": low},
        ),
    ]:
        assert_allclose(
            ours, list(from_torch(n, high, scheduler, **options)), atol=1e-13
        )
