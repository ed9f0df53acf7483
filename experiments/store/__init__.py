"""Result files and manifests, and the long table that is read from them."""
