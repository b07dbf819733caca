"""Draws what nbodymark-report finds. It computes no statistic of its own."""
