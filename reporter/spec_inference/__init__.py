"""`reporter init`: a commented spec, inferred from the data files and validated against them."""

from reporter.spec_inference.generator import Draft, draft_spec

__all__ = ["Draft", "draft_spec"]
