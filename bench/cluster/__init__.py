"""stator on a cluster, beside a program that uses the same cluster directly."""
