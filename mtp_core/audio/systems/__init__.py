"""The products that `mtp run` can drive: commands, endpoints, functions and the built-in Whisper."""
