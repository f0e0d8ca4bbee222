"""The last stages of a build: documents are rendered, in parallel where that pays, and committed together."""
