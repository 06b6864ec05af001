"""The languages that kernels are written in. Each module here gives one `KernelLanguage`."""
