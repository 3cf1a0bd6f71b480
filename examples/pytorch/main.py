"""Builds blur.cu as a PyTorch extension, and calls it on a tensor. cuctor must be on the PATH."""

import os
import subprocess
from pathlib import Path

import torch
from torch.utils.cpp_extension import load

SOURCE = str(Path(__file__).with_name("blur.cu"))

os.environ["PYTORCH_NVCC"] = "cuctor nvcc"
runtime = subprocess.check_output(["cuctor", "--libs"], text=True)
load("blur", [SOURCE], extra_ldflags=[runtime], is_python_module=False)


def compare(sigma: float) -> None:
    signal = torch.rand(1000)
    weights = torch.exp(-0.5 * (torch.arange(-4, 5) / sigma) ** 2)
    wanted = torch.conv1d(signal[None], weights[None, None] / weights.sum(), padding="same")[0]
    torch.testing.assert_close(torch.ops.example.blur(signal.cuda()).cpu(), wanted)
    print(f"sigma {sigma}: the same as PyTorch's own convolution")


compare(1.0)
torch.ops.example.set_sigma(2.5)
compare(2.5)
