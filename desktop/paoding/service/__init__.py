"""The watcher, the worker, and the one state snapshot that both front ends show."""
