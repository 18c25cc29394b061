"""The steps of tools/rebuild_bundle.py."""
