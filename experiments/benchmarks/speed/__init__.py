"""Time every command as a whole process and as a library call, at three sizes, beside its peer."""
