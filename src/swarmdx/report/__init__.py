"""Results in, figures and HTML out. Computes no statistic."""
