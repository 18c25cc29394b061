"""SentiVAE and its baselines: from a converted table to a fused one."""
