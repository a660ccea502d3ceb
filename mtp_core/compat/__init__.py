"""What exists only for programs written against elizaOS's meeting-transcription-proof."""
