"""The typed results of `fit` and `evaluate`. results.json is their serialised form.

Start at `study.FitResult` and `study.EvaluationResult`. Nothing here is slow to import.
"""
