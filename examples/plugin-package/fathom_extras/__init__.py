"""Plug-ins of each kind. They import only from `engine`."""
