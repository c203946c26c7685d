"""Trains and exports the identifier's network. Needs the train extra."""

import warnings

# PyTorch Geometric trips this when it is imported, and no user can act on it.
warnings.filterwarnings("ignore", "`torch.jit.script` is deprecated")
