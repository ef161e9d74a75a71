"""The histology paper's multilayer perceptron on grey pixels. docs/methods.md explains the fast path."""
