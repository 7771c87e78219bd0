"""From a feed's folder to landed rows: manifests, digests, order and versions."""
